//! A fitted hidden Markov model.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::corpus::CaseRows;
use super::curves::History;
use super::layout::LatticeLayout;
use super::parameters::Parameters;
use super::views;
use crate::Table;
use crate::log::Symbol;
use crate::models::cases::{Cases, Encoded, NO_BIN, Span, Step};
use crate::models::encoding::{Encoding, Shape};
use crate::models::graph::Graph;
use crate::models::process::{Process, Terms};
use crate::models::step_delays::StepDelays;
use crate::words::count;
use tracelore_lattice::{FLOOR, Lattice, Sequence};

/// Cases are scored and decoded in runs of about this many events.
const RUN_EVENTS: usize = 1 << 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedHmm {
    pub(super) parameters: Parameters,
    /// The expected number of events in each state.
    pub(super) visits: Vec<f64>,
    /// The numbers of cases that had events, and that had none.
    pub(super) cases: [f64; 2],
    pub history: History,
}

impl SavedHmm {
    pub(super) fn new(parameters: Parameters, visits: Vec<f64>, cases: &Cases, history: History) -> Self {
        let weight = |is_empty: bool| {
            cases.spans.iter().filter(|span| (span.len() == 0) == is_empty).map(|span| span.weight).sum::<f64>() + 0.0
        };
        Self { parameters, visits, cases: [false, true].map(weight), history }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Hmm {
    pub saved: SavedHmm,
    layout: LatticeLayout,
    lattice: Lattice,
    /// The chances that a case has events, and that it has none.
    emptiness: [f64; 2],
}

#[derive(Clone)]
pub(crate) struct Cursor {
    /// The chance that the case goes on in each state.
    next: Vec<f64>,
    ending: f64,
}

impl Hmm {
    pub(super) fn new(saved: SavedHmm, shape: Shape) -> Self {
        let layout = LatticeLayout::of(&saved.parameters, shape);
        Self {
            lattice: layout.lattice(&saved.parameters),
            layout,
            emptiness: shape.emptiness(saved.cases[0], saved.cases[1]),
            saved,
        }
    }

    pub fn parameters(&self) -> &Parameters {
        &self.saved.parameters
    }

    /// None if `saved` does not fit `shape`.
    pub fn of_saved(saved: SavedHmm, shape: Shape) -> Option<Self> {
        let are_counts = saved.visits.iter().chain(&saved.cases).all(|count| (0.0..1e30).contains(count));
        (saved.parameters.is_sound(shape) && saved.visits.len() == saved.parameters.states() && are_counts)
            .then(|| Self::new(saved, shape))
    }

    pub fn state_count(&self) -> usize {
        self.saved.parameters.states()
    }

    /// The chance of being in each state and emitting `symbol` there, with a delay in `bin` or with any.
    fn emitting(&self, cursor: &Cursor, symbol: Symbol, bin: u8) -> impl Iterator<Item = f64> {
        cursor.next.iter().zip(self.lattice.emission(self.layout.row(symbol, bin))).map(|(here, chance)| here * chance)
    }

    /// Applies `work` to runs of cases side by side, giving it their spans and the sequences of those with events.
    fn in_runs<T: Send>(&self, cases: &Cases, work: impl Fn(&[Span], &[Sequence]) -> Vec<T> + Sync) -> Vec<T> {
        let length = (RUN_EVENTS * cases.spans.len() / cases.event_count().max(1)).max(16);
        let run = |spans: &[Span]| {
            work(spans, &CaseRows::new(&cases.with_spans(spans.iter().copied()), self.layout).sequences())
        };
        cases
            .spans
            .par_chunks(length)
            .map(run)
            .collect::<Vec<_>>()
            .into_iter()
            .reduce(|mut all, next| {
                all.extend(next);
                all
            })
            .unwrap_or_default()
    }
}

impl Process for Hmm {
    type Cursor = Cursor;

    fn start(&self, open: bool) -> Cursor {
        let start = self.saved.parameters.start.values.iter();
        let next = start
            .map(|chance| if open { 1.0 / self.state_count() as f64 } else { self.emptiness[0] * chance.max(FLOOR) });
        Cursor { next: next.collect(), ending: if open { 0.0 } else { self.emptiness[1] } }
    }

    fn advance(&self, cursor: &mut Cursor, step: Step) -> Terms {
        let (parameters, event) = (&self.saved.parameters, self.emitting(cursor, step.symbol, NO_BIN).sum::<f64>());
        let here: Vec<f64> = self.emitting(cursor, step.symbol, step.bin).collect();
        let (both, first_row) = (here.iter().sum::<f64>(), parameters.block_after(step.symbol) * here.len());
        cursor.next.fill(0.0);
        cursor.ending = 0.0;
        for (row, here) in (first_row..).zip(here) {
            cursor.ending += here / both * parameters.endings.row(row).get(1).map_or(0.0, |ending| ending.max(FLOOR));
            cursor
                .next
                .iter_mut()
                .zip(self.lattice.transitions_from(row))
                .for_each(|(next, chance)| *next += here / both * chance);
        }
        Terms { event: event.ln(), delay: (both / event).ln(), ending: 0.0 }
    }

    fn ending(&self, cursor: &Cursor) -> f64 {
        cursor.ending.ln()
    }

    fn next_outcomes(&self, cursor: &Cursor) -> Vec<f64> {
        let events =
            Symbol::first(self.layout.shape.symbols + 1).map(|symbol| self.emitting(cursor, symbol, NO_BIN).sum());
        events.chain([cursor.ending]).collect()
    }

    fn next_bins(&self, cursor: &Cursor, symbol: Symbol) -> Vec<f64> {
        let joint: Vec<f64> =
            (0..self.layout.shape.bins).map(|bin| self.emitting(cursor, symbol, bin as u8).sum()).collect();
        let total: f64 = joint.iter().sum();
        joint.into_iter().map(|chance| chance / total).collect()
    }

    fn log_probabilities(&self, cases: &Cases) -> Vec<f64> {
        let [ln_filled, ln_empty] = self.emptiness.map(f64::ln);
        self.in_runs(cases, |spans, sequences| {
            let mut scores = self.lattice.log_likelihoods(sequences).into_iter();
            let score = |span: &Span| match cases.encoded.steps(*span).next() {
                None if span.censoring.open_end => 0.0,
                None => ln_empty,
                Some(first) if span.censoring.open_start => {
                    scores.next().unwrap_or(0.0) - self.advance(&mut self.start(true), first).total()
                }
                Some(_) => scores.next().unwrap_or(0.0) + ln_filled,
            };
            spans.iter().map(score).collect()
        })
    }

    fn states(&self, cases: &Cases) -> Vec<u32> {
        self.in_runs(cases, |_, sequences| {
            let mut states = Vec::with_capacity(sequences.iter().map(|sequence| sequence.rows.len()).sum());
            self.lattice
                .best_paths(sequences)
                .into_iter()
                .for_each(|path| states.extend(path.into_iter().map(u32::from)));
            states
        })
    }

    fn waiting_states(&self, cases: &Cases) -> Option<Vec<u32>> {
        Some(self.states(cases))
    }

    fn state_descriptions(&self, encoding: &Encoding) -> Option<Vec<String>> {
        Some(views::names(&self.saved.parameters, encoding))
    }

    fn posteriors(&self, encoded: &Encoded, span: Span) -> Option<Vec<Vec<f64>>> {
        let mut rows = Vec::new();
        self.layout.push_rows(encoded, span, &mut rows);
        let posteriors = (!rows.is_empty()).then(|| self.lattice.posteriors(&[self.layout.sequence(span, &rows)]));
        Some(posteriors.iter().flat_map(|matrix| (0..rows.len()).map(|at| matrix.row(at).to_vec())).collect())
    }

    fn graph(&self, encoding: &Encoding, delays: &StepDelays) -> Graph {
        views::graph(&self.saved, encoding, delays)
    }

    fn table<'a>(&'a self, encoding: &'a Encoding) -> Table<'a> {
        views::table(&self.saved.parameters, encoding)
    }

    fn describe(&self) -> String {
        let variant = if self.layout.emits_on_transitions { " that emits on transitions" } else { "" };
        format!("hidden Markov model with {}{variant}", count(self.state_count(), "state"))
    }
}
