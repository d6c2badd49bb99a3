//! How a model sees delays: their unit, their bins, and how they are spread within each bin.

use serde::{Deserialize, Serialize};

use super::options::{BinChoice, BinRule, MAX_BINS};
use crate::log::Unit;
use crate::stats::{Bins, rank};

/// The spread within a bin is kept as this many quantiles.
const KNOTS: usize = 9;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Timing {
    pub unit: Unit,
    pub bins: Bins,
    /// For each bin, evenly spaced quantiles of its delays from the least to the greatest.
    knots: Vec<Vec<i64>>,
    /// Whether a case's first event has a delay.
    pub first_delays: bool,
}

impl Timing {
    /// Fits bins to a `sample` of delays that includes the longest.
    pub fn fit(unit: Unit, mut sample: Vec<i64>, choice: &BinChoice, first_delays: bool) -> Self {
        sample.sort_unstable();
        let sorted = &sample[..];
        let bins = match &choice.0 {
            BinRule::Count(count) => Bins::by_share(sorted, *count, |low, high| unit.roundest(low, high)),
            BinRule::Edges(edges) => Bins::new(edges.iter().map(|edge| edge.ticks_at_least(unit.decimals))),
        };
        let knots = (0..bins.len())
            .map(|bin| {
                let from = |bin: usize| sorted.partition_point(|&delay| bins.index(delay) < bin);
                match &sorted[from(bin)..from(bin + 1)] {
                    [] => vec![bins.edges()[bin]; 2],
                    inside => (0..KNOTS).map(|knot| rank(inside, knot as f64 / (KNOTS - 1) as f64)).collect(),
                }
            })
            .collect();
        Self { unit, bins, knots, first_delays }
    }

    /// Delays up to `longest`, equally likely within each of `bins`.
    pub fn flat(unit: Unit, bins: Bins, longest: i64) -> Self {
        let mut timing = Self { unit, knots: vec![vec![longest]; bins.len()], bins, first_delays: true };
        timing.flatten();
        timing
    }

    /// The least and greatest delay of `bin`. The last bin is taken to end at the longest delay seen.
    fn bounds(&self, bin: usize) -> [i64; 2] {
        let (edges, longest) = (self.bins.edges(), self.knots[bin][self.knots[bin].len() - 1]);
        [edges[bin], edges.get(bin + 1).map_or(longest, |next| next - 1)]
    }

    /// The number of different delays in `bin`.
    pub fn width(&self, bin: usize) -> f64 {
        let [least, greatest] = self.bounds(bin);
        (greatest - least) as f64 + 1.0
    }

    /// Makes all delays within a bin equally likely, as in the RTI+ paper.
    pub fn flatten(&mut self) {
        self.knots = (0..self.bins.len()).map(|bin| self.bounds(bin).to_vec()).collect();
    }

    /// The delay that has `share` of the probability below it, when the bins have these `weights`.
    pub fn quantile(&self, weights: &[f64], share: f64) -> i64 {
        let mut left = share * weights.iter().sum::<f64>();
        let mut bin = 0;
        while bin + 1 < weights.len() && left >= weights[bin] {
            left -= weights[bin];
            bin += 1;
        }
        let knots = &self.knots[bin];
        let place = (left / weights[bin]).clamp(0.0, 1.0 - 1e-9) * (knots.len() - 1) as f64;
        let (low, high) = (knots[place as usize], knots[place as usize + 1]);
        low.saturating_add((place.fract() * ((high - low) as f64 + 1.0)) as i64).min(high)
    }

    /// The probability of a delay less than `delay`, when the bins have these `shares` and are flat.
    pub fn share_below(&self, shares: &[f64], delay: i64) -> f64 {
        let bin = self.bins.index(delay);
        shares[..bin].iter().sum::<f64>()
            + shares[bin] * ((delay - self.bins.edges()[bin]) as f64 / self.width(bin)).min(1.0)
    }

    /// A median delay in words, rounded for reading. A model that lacks its `own` goes by its `counts` in the bins.
    pub fn typical(&self, own: Option<i64>, counts: &[impl Into<f64> + Copy]) -> Option<String> {
        if let Some(median) = own {
            return Some(self.unit.near_phrase(median));
        }
        let weights: Vec<f64> = counts.iter().map(|&count| count.into()).collect();
        let median = weights.iter().any(|&weight| weight > 0.0).then(|| self.quantile(&weights, 0.5))?;
        Some(self.unit.rough_phrase(median))
    }

    pub fn is_sound(&self) -> bool {
        let fits_bin = |(bin, knots): (usize, &Vec<i64>)| {
            knots.len() >= 2 && knots.is_sorted() && knots.iter().all(|&knot| knot >= 0 && self.bins.index(knot) == bin)
        };
        self.unit.is_sound()
            && self.bins.len() <= MAX_BINS
            && self.knots.len() == self.bins.len()
            && self.knots.iter().enumerate().all(fits_bin)
    }
}
