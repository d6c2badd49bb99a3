//! Normal behaviour as tables of counts.
//!
//! A [`TableIndex`] fixes what is counted, once for all cases. Leaving some cases out is then a subtraction of tallies,
//! which is what makes it cheap to score every case by a model that has not seen it.

mod counts;
mod delays;
mod order;

use serde::{Deserialize, Serialize};

pub(super) use counts::{CountModel, level_range};
pub(super) use delays::DelayModel;
pub(super) use order::{Context, Grams, Move, OrderModel, SURPRISE_CAP};

use super::encoded::{Trace, Vocabulary};
use crate::log::Symbol;
use crate::log::times::NO_DELAY;
use counts::CountLayout;
use delays::DelayLayout;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TableIndex {
    pub grams: Grams,
    pub delays: DelayLayout,
    pub counts: CountLayout,
    /// As Good and Turing have it, new types come about as often as types that just one case has. This is their
    /// number, and that of the cases. All tallies share it, or a new type would not look alike to all of them.
    novelty: [f32; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CountTables {
    cases: [u32; 1],
    pub symbols: Vec<u32>,
    /// For each symbol, the cases that have it.
    holders: Vec<u32>,
    /// For each symbol, its events that had a gap.
    gaps: Vec<u32>,
    pub pairs: Vec<u32>,
    triples: Vec<u32>,
    delays: Vec<u32>,
    counts: Vec<u32>,
}

impl TableIndex {
    pub fn of(traces: &[Trace], vocabulary: &Vocabulary) -> Self {
        let grams = Grams::of(traces, vocabulary.events.unseen());
        let (mut bag, mut holders) = (Bag::new(grams.symbol_count()), vec![0; grams.symbol_count()]);
        for trace in traces {
            bag.fill(trace);
            bag.present.iter().for_each(|&symbol| holders[symbol] += 1);
        }
        let (delays, counts) = rayon::join(|| DelayLayout::of(traces, &grams), || CountLayout::of(traces, &holders));
        let novelty = [holders.iter().filter(|&&cases| cases == 1).count() as f32 + 0.5, traces.len() as f32 + 1.0];
        Self { grams, delays, counts, novelty }
    }

    pub fn tally<'a>(&self, traces: impl IntoIterator<Item = &'a Trace<'a>>) -> CountTables {
        let symbols = vec![0; self.grams.symbol_count()];
        let mut tally = CountTables {
            cases: [0],
            holders: symbols.clone(),
            gaps: symbols.clone(),
            pairs: vec![0; self.grams.pairs.len()],
            triples: vec![0; self.grams.triple_count()],
            delays: vec![0; self.delays.cell_count()],
            counts: vec![0; self.counts.cell_count()],
            symbols,
        };
        let mut bag = Bag::new(self.grams.symbol_count());
        for trace in traces {
            self.grams.walk(trace, |at, step| {
                tally.symbols[step.symbol] += 1;
                step.pair.into_iter().for_each(|pair| tally.pairs[pair as usize] += 1);
                step.triple.into_iter().for_each(|triple| tally.triples[triple as usize] += 1);
                let delay = trace.steps.get(at).map_or(NO_DELAY, |step| step.delay);
                self.delays.cell(step.pair, delay).into_iter().for_each(|cell| tally.delays[cell] += 1);
            });
            trace.steps.iter().for_each(|step| tally.gaps[step.symbol] += u32::from(step.has_gap));
            bag.fill(trace);
            bag.present.iter().for_each(|&symbol| tally.holders[symbol] += 1);
            tally.cases[0] += 1;
            if trace.is_countable {
                self.counts.cells(&bag).for_each(|(_, cell)| tally.counts[cell] += 1);
            }
        }
        tally
    }

    /// Whether `tally` and this, as read from a file, fit together and fit the vocabulary.
    pub fn is_sound(&self, tally: &CountTables, vocabulary: &Vocabulary) -> bool {
        let empty = || self.tally([]);
        let lengths = |tally: &mut CountTables| tally.parts().map(|part| part.len());
        self.novelty.iter().all(|&count| count > 0.0)
            && self.grams.is_sound(vocabulary.events.unseen())
            && self.delays.is_sound(self.grams.pairs.len())
            && self.counts.is_sound(self.grams.symbol_count())
            && lengths(&mut empty()) == lengths(&mut tally.clone())
    }
}

impl CountTables {
    fn parts(&mut self) -> [&mut [u32]; 8] {
        let Self { cases, symbols, holders, gaps, pairs, triples, delays, counts } = self;
        [cases, symbols, holders, gaps, pairs, triples, delays, counts]
    }

    /// The tally without some of its cases.
    pub fn without(&self, mut some: Self) -> Self {
        let mut rest = self.clone();
        for (rest, some) in rest.parts().into_iter().zip(some.parts()) {
            rest.iter_mut().zip(some).for_each(|(rest, some)| *rest -= *some);
        }
        rest
    }
}

/// How often a case has each symbol. Reused from case to case.
pub(super) struct Bag {
    pub counts: Vec<u32>,
    pub present: Vec<Symbol>,
}

impl Bag {
    pub fn new(symbols: usize) -> Self {
        Self { counts: vec![0; symbols], present: Vec::new() }
    }

    pub fn fill(&mut self, trace: &Trace) {
        self.present.drain(..).for_each(|symbol| self.counts[symbol] = 0);
        for step in trace.steps {
            self.present.extend((self.counts[step.symbol] == 0).then_some(step.symbol));
            self.counts[step.symbol] += 1;
        }
    }
}

/// The probabilities that one tally gives.
#[derive(Clone, Debug)]
pub(super) struct Normal {
    pub order: OrderModel,
    pub delays: DelayModel,
    pub counts: CountModel,
    /// For each symbol, the chance that its event has a gap.
    pub gap_rates: Vec<f32>,
}

impl Normal {
    pub fn new(layout: &TableIndex, tally: &CountTables) -> Self {
        let rate = |(&gaps, &events): (&u32, &u32)| ((gaps as f32 + 0.05) / (events as f32 + 1.0)).min(0.99);
        Self {
            order: OrderModel::new(&layout.grams, tally, layout.novelty[0]),
            delays: DelayModel::new(&layout.delays, &tally.delays),
            counts: CountModel::new(tally, layout.novelty[0] / layout.novelty[1]),
            gap_rates: tally.gaps.iter().zip(&tally.symbols).map(rate).collect(),
        }
    }
}
