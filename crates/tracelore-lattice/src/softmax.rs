//! From rows of scores to weights, probabilities and losses.

use std::f64::consts::{LN_2, LOG2_E};
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch, f64x8};
use fearless_simd_macros::simd;

use crate::{LANES, Matrix};

/// Lower scores are raised to this, which keeps weights above the lattice's floor.
const LOWEST: f64 = -110.0;

/// e to the power `x`, which is at most zero, to a few parts in 10¹³.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    // Adding this leaves the nearest whole number, plus the exponent's bias, in the lowest bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0 + 1023.0;
    let x = x.max(LOWEST).min(0.0);
    let shifted = x * LOG2_E + ROUNDER;
    let (rest, mut series) = (x - (shifted - ROUNDER) * LN_2, f64x8::splat(simd, 1.0 / 3_628_800.0));
    for factorial in [362_880.0, 40_320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series.mul_add(rest, 1.0 / factorial);
    }
    series * f64x8::from_bits(shifted.to_bits() << 52)
}

/// Replaces the rows `among` the `scores` by their exponentials, scaled so that the highest in each `group` of rows
/// is one over their number. A square group then never makes a forward pass grow. Returns the logarithm of what each group was divided by.
pub fn exponentiate(scores: &mut Matrix, among: Range<usize>, group: usize) -> Vec<f64> {
    dispatch!(Level::new(), simd => exponentiate_with(simd, scores, among, group))
}

#[simd]
fn exponentiate_with<S: Simd>(simd: S, scores: &mut Matrix, among: Range<usize>, group: usize) -> Vec<f64> {
    let (last, mut tops) = ((scores.columns() - 1) / LANES, Vec::with_capacity(among.len() / group));
    let is_used: [f64; LANES] = std::array::from_fn(|lane| f64::from(last * LANES + lane < scores.columns()));
    let is_used = f64x8::load_array_ref(simd, &is_used);
    let ln_group = (group as f64).ln();
    for first in among.step_by(group) {
        let mut top = f64x8::splat(simd, f64::MIN);
        for row in first..first + group {
            for (at, vector) in scores.vectors(row).iter().enumerate() {
                let vector = f64x8::load_array_ref(simd, vector);
                top = top.max(if at == last { vector + (is_used - 1.0) * f64::MAX } else { vector });
            }
        }
        let top = top.reduce_max() + ln_group;
        for row in first..first + group {
            for (at, vector) in scores.vectors_mut(row).iter_mut().enumerate() {
                let weights = exp(simd, f64x8::load_array_ref(simd, vector) - top);
                (if at == last { weights * is_used } else { weights }).store_array(vector);
            }
        }
        tops.push(top);
    }
    tops
}

/// Turns the rows `among` the `scores` into probabilities.
pub fn normalise(scores: &mut Matrix, among: Range<usize>) {
    exponentiate(scores, among.clone(), 1);
    for row in among {
        let scale = scores.row(row).iter().sum::<f64>().recip();
        scores.row_mut(row).iter_mut().for_each(|weight| *weight *= scale);
    }
}

/// Minus the log-probability of the `targets` of each row, each a column with a weight. `scores` become its slopes.
pub fn cross_entropy<I: Iterator<Item = (usize, f64)>>(scores: &mut Matrix, targets: impl Fn(usize) -> I) -> f64 {
    let rows = 0..scores.rows();
    let wanted = |row: usize| targets(row).map(|(column, weight)| weight * scores.row(row)[column]).sum::<f64>();
    let mut loss = -rows.clone().map(wanted).sum::<f64>();
    for (row, top) in exponentiate(scores, rows, 1).into_iter().enumerate() {
        let slopes = scores.row_mut(row);
        let (total, mass): (f64, f64) = (slopes.iter().sum(), targets(row).map(|(_, weight)| weight).sum());
        loss += mass * (top + total.ln());
        slopes.iter_mut().for_each(|slope| *slope *= mass / total);
        targets(row).for_each(|(column, weight)| slopes[column] -= weight);
    }
    loss
}

/// The first of the highest `probabilities`.
pub fn likeliest(probabilities: &[f64]) -> usize {
    probabilities.iter().copied().enumerate().fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best }).0
}
