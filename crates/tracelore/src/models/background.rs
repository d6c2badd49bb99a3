//! What is expected with no regard to context. Every kind of model falls back on this.

use super::encoding::Shape;
use crate::log::Symbol;
use crate::stats::posterior;

/// The count that every possible outcome starts with.
const PSEUDO_COUNT: f64 = 0.5;

#[derive(Clone, Debug)]
pub(crate) struct Background {
    /// The probability of each outcome.
    pub outcomes: Vec<f64>,
    /// The probability of each bin.
    pub bins: Vec<f64>,
    bins_by_outcome: Vec<f64>,
}

impl Background {
    /// Adds up `tallies`, each an outcome with its count and its counts of delays by bin.
    pub fn new<'a>(shape: Shape, tallies: impl IntoIterator<Item = (Symbol, u32, &'a [u32])>) -> Self {
        let mut outcomes = vec![PSEUDO_COUNT; shape.outcomes()];
        let (mut bins, mut by_outcome) = (vec![PSEUDO_COUNT; shape.bins], vec![0_u32; shape.outcomes() * shape.bins]);
        for (symbol, count, delays) in tallies {
            outcomes[symbol.index()] += f64::from(count);
            for (bin, &count) in delays.iter().enumerate() {
                bins[bin] += f64::from(count);
                let cell = &mut by_outcome[symbol.index() * shape.bins + bin];
                *cell = cell.saturating_add(count);
            }
        }
        if !shape.has_endings {
            outcomes[shape.end().index()] = 0.0;
        }
        for shares in [&mut outcomes, &mut bins] {
            let total: f64 = shares.iter().sum();
            shares.iter_mut().for_each(|share| *share /= total);
        }
        let weight = PSEUDO_COUNT * shape.bins as f64;
        let bins_by_outcome =
            by_outcome.chunks(shape.bins.max(1)).flat_map(|counts| posterior(counts, &bins, weight)).collect();
        Self { outcomes, bins, bins_by_outcome }
    }

    /// The probability of each bin, given the event.
    #[inline]
    pub fn bins_of(&self, symbol: Symbol) -> &[f64] {
        &self.bins_by_outcome[symbol.index() * self.bins.len()..][..self.bins.len()]
    }
}
