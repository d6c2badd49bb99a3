//! Encoded cases, and subsets of them for sampling and cross-validation.

use std::borrow::Cow;
use std::ops::Range;

use rand::seq::SliceRandom;

use super::encoding::{Encoding, Shape};
use crate::log::times::NO_DELAY;
use crate::log::{Censoring, Symbol};
use crate::stats::seeded;

/// The bin of an event that has no delay.
pub(crate) const NO_BIN: u8 = u8::MAX;

/// One event, as models see it.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Step {
    pub symbol: Symbol,
    /// In the model's ticks, or `NO_DELAY`.
    pub delay: i64,
    pub bin: u8,
}

impl Step {
    pub fn bin(self) -> Option<usize> {
        (self.bin != NO_BIN).then_some(self.bin.into())
    }
}

/// A case, or a stretch of one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    start: u32,
    end: u32,
    pub censoring: Censoring,
    /// How many times it counts. Only HMMs heed this.
    pub weight: f64,
}

impl Span {
    pub fn new(events: Range<usize>, censoring: Censoring) -> Self {
        Self { start: events.start as u32, end: events.end as u32, censoring, weight: 1.0 }
    }

    pub fn events(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn len(self) -> usize {
        self.events().len()
    }

    /// Equal stretches of at most `length` events, open where they were cut.
    pub fn pieces(self, length: usize) -> impl Iterator<Item = Self> {
        let count = self.len().div_ceil(length).max(1);
        let cut = move |piece: usize| self.start as usize + self.len() * piece / count;
        (0..count).map(move |piece| {
            let (open_start, open_end) =
                (self.censoring.open_start || piece > 0, self.censoring.open_end || piece + 1 < count);
            Self { weight: self.weight, ..Self::new(cut(piece)..cut(piece + 1), Censoring { open_start, open_end }) }
        })
    }
}

/// A log in the terms of an [`Encoding`]. Events keep the numbers that they have in the log.
#[derive(Default)]
pub(crate) struct Encoded {
    pub symbols: Vec<Symbol>,
    /// Empty without time.
    pub delays: Vec<i64>,
    /// Empty without time.
    pub bins: Vec<u8>,
    pub spans: Vec<Span>,
}

impl Encoded {
    /// Adds a case.
    pub fn push(&mut self, steps: Vec<Step>, censoring: Censoring, has_time: bool) {
        self.spans.push(Span::new(self.symbols.len()..self.symbols.len() + steps.len(), censoring));
        self.symbols.extend(steps.iter().map(|step| step.symbol));
        self.delays.extend(steps.iter().filter(|_| has_time).map(|step| step.delay));
        self.bins.extend(steps.iter().filter(|_| has_time).map(|step| step.bin));
    }

    #[inline]
    pub fn step(&self, event: usize) -> Step {
        let (delay, bin) = self.bins.get(event).map_or((NO_DELAY, NO_BIN), |&bin| (self.delays[event], bin));
        Step { symbol: self.symbols[event], delay, bin }
    }

    #[inline]
    pub fn steps(&self, span: Span) -> impl DoubleEndedIterator<Item = Step> + ExactSizeIterator {
        span.events().map(|event| self.step(event))
    }
}

/// Some of the cases of an [`Encoded`] log.
#[derive(Clone)]
pub(crate) struct Cases<'a> {
    pub encoding: &'a Encoding,
    pub encoded: &'a Encoded,
    pub spans: Cow<'a, [Span]>,
}

/// Cases to learn from, and others to test on.
pub(crate) struct Fold<'a> {
    pub train: Cases<'a>,
    pub test: Cases<'a>,
}

impl<'a> Cases<'a> {
    pub fn all(encoding: &'a Encoding, encoded: &'a Encoded) -> Self {
        Self { encoding, encoded, spans: Cow::Borrowed(&encoded.spans) }
    }

    pub fn with_spans(&self, spans: impl IntoIterator<Item = Span>) -> Self {
        Self { spans: spans.into_iter().collect(), ..*self }
    }

    pub fn shape(&self) -> Shape {
        self.encoding.shape()
    }

    pub fn event_count(&self) -> usize {
        self.spans.iter().map(|span| span.len()).sum()
    }

    /// Those of the cases that count and have events.
    pub fn with_events(&self) -> Self {
        self.with_spans(self.spans.iter().copied().filter(|span| span.len() > 0 && span.weight > 0.0))
    }

    pub fn empty_count(&self) -> u32 {
        self.spans.iter().filter(|span| span.len() == 0 && !span.censoring.open_end).count() as u32
    }

    /// The cases in random order, with any that is longer than `longest` cut into pieces.
    fn shuffled(&self, longest: usize, seed: u64) -> Vec<Span> {
        let mut spans: Vec<Span> = self.spans.iter().flat_map(|span| span.pieces(longest.max(1))).collect();
        spans.shuffle(&mut seeded(seed, 0));
        spans
    }

    /// Random cases with about `events` events in all, or every case if there are no more.
    pub fn sample(&self, events: usize, seed: u64) -> Self {
        if self.event_count() <= events {
            return self.clone();
        }
        let mut taken = 0;
        let mut spans = self.shuffled(events / 10, seed);
        spans.retain(|span| {
            let has_room = taken < events;
            taken += span.len();
            has_room
        });
        spans.sort_unstable_by_key(|span| (span.start, span.end));
        self.with_spans(spans)
    }

    /// At most `count` folds, and none if there is too little to share out. Few cases are cut into blocks.
    pub fn folds(&self, count: usize, seed: u64) -> Vec<Fold<'a>> {
        let longest =
            if self.spans.len() < 2 * count { self.event_count() / (2 * count) } else { self.event_count() / count };
        let spans = self.shuffled(longest.max(8), seed);
        let count = if spans.len() < 2 { 0 } else { count.min(spans.len()) };
        let part = |fold: usize, is_test: bool| {
            let mut part: Vec<Span> =
                (0..spans.len()).filter(|index| (index % count == fold) == is_test).map(|index| spans[index]).collect();
            part.sort_unstable_by_key(|span| (span.start, span.end));
            self.with_spans(part)
        };
        (0..count).map(|fold| Fold { train: part(fold, false), test: part(fold, true) }).collect()
    }
}
