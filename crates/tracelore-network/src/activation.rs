//! The nonlinear functions, a line at a time. Scalar ones would cost many times the products.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16};

use crate::grid::LINE;

pub(crate) type Line<S> = f32x16<S>;

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32], line: usize) -> Line<S> {
    Line::from_slice(simd, &values[line * LINE..][..LINE])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(value: Line<S>, values: &mut [f32], line: usize) {
    value.store_slice(&mut values[line * LINE..][..LINE]);
}

/// Adds `values` to `sums`. Left to itself, the compiler does this with gathers, at ten times the cost.
#[inline(always)]
pub(crate) fn add<S: Simd>(simd: S, sums: &mut [f32], values: &[f32]) {
    for (sums, values) in sums.as_chunks_mut::<LINE>().0.iter_mut().zip(values.as_chunks::<LINE>().0) {
        store(load(simd, sums, 0) + load(simd, values, 0), sums, 0);
    }
}

/// 2 to the power `x`, to a few parts in a million. It stays clear of zero, denormal numbers and infinity.
#[inline(always)]
fn exp2<S: Simd>(simd: S, x: Line<S>) -> Line<S> {
    // Adding this leaves the nearest whole number, plus the exponent's bias, in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    let x = x.max(-80.0).min(80.0);
    let shifted = x + ROUNDER;
    let rest = (x - (shifted - ROUNDER)) * LN_2;
    let mut series = Line::splat(simd, 1.0 / 120.0);
    for coefficient in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    series * Line::from_bits(shifted.to_bits() << 23)
}

#[inline(always)]
pub(crate) fn sigmoid<S: Simd>(simd: S, x: Line<S>) -> Line<S> {
    Line::splat(simd, 1.0) / (exp2(simd, x * -LOG2_E) + 1.0)
}

#[inline(always)]
pub(crate) fn tanh<S: Simd>(simd: S, x: Line<S>) -> Line<S> {
    Line::splat(simd, 2.0) / (exp2(simd, x * (-2.0 * LOG2_E)) + 1.0) - 1.0
}

/// The slope of [`tanh`] where it has this `value`.
#[inline(always)]
pub(crate) fn tanh_slope<S: Simd>(simd: S, value: Line<S>) -> Line<S> {
    Line::splat(simd, 1.0) - value * value
}

/// The slope of [`sigmoid`] where it has this `value`.
#[inline(always)]
pub(crate) fn sigmoid_slope<S: Simd>(value: Line<S>) -> Line<S> {
    value - value * value
}

/// Turns the first `count` of `scores` into weights in proportion to their softmax, and the padding into zeros.
/// Returns the sum, in double precision so that the shares add up to one.
#[inline(always)]
pub(crate) fn exponentiate<S: Simd>(simd: S, scores: &mut [f32], count: usize) -> f64 {
    let lines = scores.len() / LINE;
    let places = Line::from_fn(simd, |lane| lane as f32);
    let mut top = Line::splat(simd, f32::MIN);
    for line in 0..lines {
        let is_real = places.simd_lt((count - line * LINE) as f32);
        top = top.max(is_real.select(load(simd, scores, line), top));
    }
    let (top, mut sums) = (top.reduce_max(), [0.0; LINE / 2]);
    for line in 0..lines {
        let is_real = places.simd_lt((count - line * LINE) as f32);
        let weights = is_real.select(exp2(simd, (load(simd, scores, line) - top) * LOG2_E), Line::splat(simd, 0.0));
        store(weights, scores, line);
        let weights = weights.to_array();
        for lane in 0..LINE / 2 {
            sums[lane] += f64::from(weights[lane]) + f64::from(weights[lane + LINE / 2]);
        }
    }
    sums.iter().sum()
}
