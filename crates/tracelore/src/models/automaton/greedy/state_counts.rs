//! What followed in one state: the counts that the likelihood-ratio test compares.

use crate::log::Symbol;
use crate::models::automaton::corpus::{Corpus, Token};
use crate::models::automaton::frontier::Summary;
use crate::stats::GTest;

#[derive(Clone, Debug)]
pub(super) struct StateCounts {
    pub outcomes: Vec<u32>,
    /// The outcomes that have been counted, so that a large alphabet costs nothing where few of it occur.
    pub seen: Vec<Symbol>,
    /// Delays by bin, then the events with no delay.
    pub bins: Vec<u32>,
    pub total: u32,
    /// Cases that ended here. They are in `total`, but not among the outcomes.
    pub ends: u32,
    /// Events that were their case's first, and so had no chance to be an ending.
    pub starts: u32,
}

impl StateCounts {
    pub fn new(corpus: &Corpus) -> Self {
        Self {
            outcomes: vec![0; corpus.shape.outcomes()],
            seen: Vec::new(),
            bins: vec![0; corpus.shape.bins + 1],
            total: 0,
            ends: 0,
            starts: 0,
        }
    }

    /// Forgets all counts, and counts the tokens at `positions`.
    pub fn recount(&mut self, corpus: &Corpus, positions: impl IntoIterator<Item = u32>) {
        self.seen.drain(..).for_each(|symbol| self.outcomes[symbol.index()] = 0);
        self.bins.fill(0);
        (self.total, self.ends) = (0, 0);
        positions.into_iter().for_each(|position| self.add(corpus, corpus.at(position)));
    }

    pub fn delays(&self) -> &[u32] {
        &self.bins[..self.bins.len() - 1]
    }

    /// Tests whether `other` has the same distributions of symbols and of delays.
    pub fn compare(&self, other: &Self) -> GTest {
        let only_other = other.seen.iter().filter(|&&symbol| self.outcomes[symbol.index()] == 0);
        self.test(other, self.seen.iter().chain(only_other), |own, other| (own, other))
    }

    /// Tests whether `part`, which is some of these counts, is distributed as the rest are.
    pub fn compare_part(&self, part: &Self) -> GTest {
        self.test(part, self.seen.iter(), |whole, part| (whole - part, part))
    }

    #[inline]
    fn test<'a>(
        &self,
        other: &Self,
        symbols: impl Iterator<Item = &'a Symbol>,
        sides: impl Fn(u32, u32) -> (u32, u32),
    ) -> GTest {
        let mut test =
            GTest::of(symbols.map(|&symbol| sides(self.outcomes[symbol.index()], other.outcomes[symbol.index()])));
        test += GTest::of(self.delays().iter().zip(other.delays()).map(|(&own, &other)| sides(own, other)));
        let goes = |tally: &Self| tally.total - tally.ends - tally.starts;
        test += GTest::of([sides(goes(self), goes(other)), sides(self.ends, other.ends)]);
        test
    }

    /// How well these counts, smoothed, would have predicted those of `other`.
    pub fn predicts(&self, other: &Self) -> f64 {
        let ln_share = |count: u32, total: u32, kinds: usize| {
            ((f64::from(count) + 1.0 / kinds as f64) / (f64::from(total) + 1.0)).ln()
        };
        let delays = self.delays().iter().sum();
        let outcomes = other.seen.iter().map(|&symbol| symbol.index());
        let outcomes = outcomes
            .map(|at| f64::from(other.outcomes[at]) * ln_share(self.outcomes[at], self.total, self.outcomes.len()));
        let bins = self.delays().iter().zip(other.delays()).filter(|(_, other)| **other > 0);
        let endings = f64::from(other.ends) * ln_share(self.ends, self.total, 2);
        outcomes
            .chain([endings])
            .chain(bins.map(|(&own, &other)| f64::from(other) * ln_share(own, delays, self.bins.len())))
            .sum()
    }
}

impl Summary for StateCounts {
    #[inline]
    fn add(&mut self, corpus: &Corpus, token: Token) {
        if !corpus.is_event(token) {
            let has_ended = u32::from(token.symbol() == corpus.shape.end());
            (self.total, self.ends) = (self.total + has_ended, self.ends + has_ended);
            return;
        }
        let count = &mut self.outcomes[token.symbol().index()];
        if *count == 0 {
            self.seen.push(token.symbol());
        }
        *count += 1;
        self.bins[corpus.cells.bin(token.cell)] += 1;
        self.total += 1;
    }
}
