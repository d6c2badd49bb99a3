//! Minimising a smooth loss with L2 and L1 penalties: L-BFGS, and Andrew and Gao's OWL-QN where there is an L1 term.
//!
//! The history is kept in single precision, since it only steers, and reading it is most of the cost.

use std::collections::VecDeque;

use crate::{Progress, Result};

const HISTORY: usize = 8;
/// Progress is measured over this many iterations.
const PERIOD: usize = 10;
const HALVINGS: usize = 40;
const SUFFICIENT_DECREASE: f64 = 1e-4;

/// The objective is the loss, plus `l1` times the sum of the weights' sizes, plus `l2` times that of their squares.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lbfgs {
    pub l1: f64,
    pub l2: f64,
    pub iterations: usize,
    /// It stops when [`PERIOD`] iterations lower the objective by less than this share.
    pub tolerance: f64,
    /// A lower objective counts as this much, since a share of next to nothing is never reached.
    pub floor: f64,
}

/// One step, the change of the gradient over it, and their product.
struct Pair {
    step: Vec<f32>,
    change: Vec<f32>,
    curvature: f64,
}

/// The sum of `term` over three slices, in lanes so that it is vectorised and yet the same on every machine.
#[inline]
fn sum<A: Copy, B: Copy, C: Copy>(slices: (&[A], &[B], &[C]), term: impl Fn(A, B, C) -> f64) -> f64 {
    let (a, b, c) = (slices.0.as_chunks::<8>(), slices.1.as_chunks::<8>(), slices.2.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for ((a, b), c) in a.0.iter().zip(b.0).zip(c.0) {
        (0..8).for_each(|lane| lanes[lane] += term(a[lane], b[lane], c[lane]));
    }
    lanes.into_iter().chain(a.1.iter().zip(b.1).zip(c.1).map(|((&a, &b), &c)| term(a, b, c))).sum()
}

fn dot(one: &[f32], other: &[f32]) -> f64 {
    sum((one, other, other), |one, other, _| f64::from(one * other))
}

fn add_scaled(sums: &mut [f32], values: &[f32], factor: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor as f32 * value);
}

/// Multiplies `direction` by the estimate of the inverse Hessian, which starts from the diagonal `scales`.
fn steer(direction: &mut [f32], history: &VecDeque<Pair>, scales: &[f32]) {
    let mut shares = Vec::new();
    for pair in history.iter().rev() {
        shares.push(dot(&pair.step, direction) / pair.curvature);
        add_scaled(direction, &pair.change, -shares[shares.len() - 1]);
    }
    let spread = |change: &[f32]| sum((change, change, scales), |change, _, scale| f64::from(change * change * scale));
    let size = history.back().map_or(1.0, |pair| pair.curvature / spread(&pair.change)) as f32;
    direction.iter_mut().zip(scales).for_each(|(value, scale)| *value *= size * scale);
    for (pair, share) in history.iter().zip(shares.into_iter().rev()) {
        add_scaled(direction, &pair.step, share - dot(&pair.change, direction) / pair.curvature);
    }
}

impl Lbfgs {
    pub fn penalty(&self, weights: &[f64]) -> f64 {
        sum((weights, weights, weights), |weight, _, _| self.l1 * weight.abs() + self.l2 * weight * weight)
    }

    /// The slope of the whole objective, which at a kink is that of the side that descends, if one does.
    #[inline]
    fn steepest(&self, weight: f64, slope: f64) -> f64 {
        if weight == 0.0 { slope - slope.clamp(-self.l1, self.l1) } else { slope + self.l1.copysign(weight) }
    }

    /// Improves `weights`, and returns the objective. `loss(weights, gradient)` sets the gradient.
    ///
    /// `scales` guess at the inverse of the second derivative by each weight.
    pub fn minimise(
        &self,
        weights: &mut Vec<f64>,
        scales: &[f32],
        mut loss: impl FnMut(&[f64], &mut [f64]) -> f64,
        progress: &dyn Progress,
    ) -> Result<f64> {
        let mut evaluate = |weights: &[f64], gradient: &mut [f64]| {
            let value = loss(weights, gradient) + self.penalty(weights);
            gradient.iter_mut().zip(weights).for_each(|(slope, weight)| *slope += 2.0 * self.l2 * weight);
            value
        };
        let (mut gradient, mut next, mut next_gradient) = (weights.clone(), weights.clone(), weights.clone());
        let (mut values, mut history) = (vec![evaluate(weights, &mut gradient)], VecDeque::<Pair>::new());
        let (mut descent, mut direction) = (Vec::new(), Vec::new());
        'search: for iteration in 0..self.iterations {
            descent.clear();
            descent.extend(weights.iter().zip(&gradient).map(|(&weight, &slope)| -self.steepest(weight, slope) as f32));
            direction.clone_from(&descent);
            steer(&mut direction, &history, scales);
            let mut length = if history.is_empty() { dot(&direction, &direction).sqrt().recip().min(1.0) } else { 1.0 };
            for halving in 0.. {
                for (((next, &weight), &direction), &descent) in
                    next.iter_mut().zip(&*weights).zip(&direction).zip(&descent)
                {
                    let moved = weight + length * f64::from(direction);
                    // With an L1 term, a step stays in the orthant where the slope holds.
                    let side = if weight == 0.0 { descent.into() } else { weight };
                    *next = if self.l1 > 0.0 && moved * side <= 0.0 { 0.0 } else { moved };
                }
                let expected =
                    sum((&next, weights, &descent), |next, weight, descent| (next - weight) * f64::from(descent));
                if halving == HALVINGS || expected.abs() <= 1e-14 * values[iteration].abs() {
                    break 'search;
                }
                let value = evaluate(&next, &mut next_gradient);
                progress.step(0)?;
                if expected > 0.0 && value <= values[iteration] - SUFFICIENT_DECREASE * expected {
                    values.push(value);
                    break;
                }
                length /= 2.0;
            }
            let oldest = (history.len() == HISTORY).then(|| history.pop_front()).flatten();
            let (mut step, mut change) = oldest.map(|pair| (pair.step, pair.change)).unwrap_or_default();
            for (difference, after, before) in [(&mut step, &next, &*weights), (&mut change, &next_gradient, &gradient)]
            {
                difference.clear();
                difference.extend(after.iter().zip(before).map(|(after, before)| (after - before) as f32));
            }
            let curvature = dot(&step, &change);
            history.extend((curvature > 1e-30).then_some(Pair { step, change, curvature }));
            std::mem::swap(weights, &mut next);
            std::mem::swap(&mut gradient, &mut next_gradient);
            progress.step(1)?;
            if let Some([earlier, .., latest]) = values.last_chunk::<{ PERIOD + 1 }>()
                && earlier - latest <= self.tolerance * latest.abs().max(self.floor)
            {
                break;
            }
        }
        Ok(values[values.len() - 1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Silent;

    const EXACT: Lbfgs = Lbfgs { l1: 0.0, l2: 0.0, iterations: 1000, tolerance: 1e-14, floor: 1.0 };

    #[test]
    fn the_bottom_of_rosenbrocks_valley_is_found() {
        let valley = |at: &[f64], gradient: &mut [f64]| {
            let (along, across) = (1.0 - at[0], at[1] - at[0] * at[0]);
            gradient.copy_from_slice(&[-2.0 * along - 400.0 * at[0] * across, 200.0 * across]);
            along * along + 100.0 * across * across
        };
        let mut at = vec![-1.2, 1.0];
        EXACT.minimise(&mut at, &[1.0; 2], valley, &Silent).unwrap();
        assert!(at.iter().all(|at| (at - 1.0).abs() < 1e-4), "{at:?}");
    }

    #[test]
    fn the_penalties_shrink_a_squared_distance_as_the_closed_form_says() {
        let targets: Vec<f64> = (-10..=10).map(|step| f64::from(step) * 0.3).collect();
        let distance = |at: &[f64], gradient: &mut [f64]| {
            gradient.iter_mut().zip(at).zip(&targets).for_each(|((slope, at), target)| *slope = at - target);
            gradient.iter().map(|slope| slope * slope / 2.0).sum()
        };
        let mut at = vec![0.5; targets.len()];
        Lbfgs { l1: 1.0, l2: 0.25, ..EXACT }.minimise(&mut at, &[1.0; 21], distance, &Silent).unwrap();
        for (at, target) in at.into_iter().zip(&targets) {
            let wanted = (target.abs() - 1.0).max(0.0).copysign(*target) / 1.5;
            assert!((at - wanted).abs() < 1e-6 && (at == 0.0) == (wanted == 0.0), "{at} {wanted}");
        }
    }
}
