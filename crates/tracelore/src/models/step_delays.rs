//! How long each step really takes.
//!
//! Models score a delay by its bin, and all steps share the bins, so one bin may hold both an hour and ten days. Delays
//! that are predicted, sampled or drawn come from here instead: from those that the step itself had in the log.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cases::{Cases, Span};
use super::process::Process;
use crate::log::Symbol;
use crate::stats::{Bucket, Distribution, Sketches};

/// Each table keeps its busiest entries, up to this many ranges in all. That bounds the size of a model's file.
const MOST_RANGES: usize = 100_000;
/// Situations are told apart on about this many events, and one needs this many delays of a step to have its own.
const SITUATED_EVENTS: usize = 100_000;
const FEWEST_SITUATED: f64 = 10.0;
/// Cases are shared among threads in runs of about this many events.
const RUN_EVENTS: usize = 1 << 18;

/// An event, after the one before it in its case if there is one.
pub(crate) type StepKey = (Option<Symbol>, Symbol);

/// The delays of the log that a model was learned from. Each table is sorted. All are empty if there was no such log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StepDelays {
    steps: Vec<(StepKey, Distribution)>,
    /// Those of a step in one of the model's [situations](Process::situation).
    situations: Vec<((u32, StepKey), Distribution)>,
    /// Those of an event, whatever came before.
    events: Vec<(Symbol, Distribution)>,
    /// The median wait in each state.
    states: Vec<(u32, i64)>,
}

/// Sketches what `visit` adds for each case, given the number of events in the cases before it.
fn sketch<K: Copy + Ord + std::hash::Hash + Send>(
    cases: &Cases,
    run_events: usize,
    visit: impl Fn(Span, usize, &mut dyn FnMut(K, Bucket)) + Sync,
) -> Sketches<K> {
    let placed = cases.spans.iter().scan(0, |end, &span| Some((span, std::mem::replace(end, *end + span.len()))));
    let placed: Vec<(Span, usize)> = placed.filter(|(span, _)| span.weight > 0.0).collect();
    let runs = placed.par_chunk_by(|one, next| one.1 / run_events == next.1 / run_events);
    let of_run =
        |run: &[(Span, usize)]| Sketches::collect(|add| run.iter().for_each(|&(span, at)| visit(span, at, add)));
    Sketches::sum(runs.map(of_run).collect())
}

/// The delays of every step of `cases`.
pub(crate) fn sketch_steps(cases: &Cases) -> Sketches<StepKey> {
    sketch(cases, RUN_EVENTS, |span, _, add| {
        let mut previous = None;
        for step in cases.encoded.steps(span) {
            if step.bin().is_some() {
                add((previous, step.symbol), Bucket::of(step.delay, span.weight));
            }
            previous = Some(step.symbol);
        }
    })
}

fn find<K: Ord, V>(sorted: &[(K, V)], key: K) -> Option<&V> {
    sorted.binary_search_by(|(other, _)| other.cmp(&key)).ok().map(|at| &sorted[at].1)
}

impl StepDelays {
    pub fn of_steps(steps: &Sketches<StepKey>) -> Self {
        Self {
            steps: steps.distributions(MOST_RANGES, |_, _| true),
            events: steps.grouped(|(_, event)| event).distributions(usize::MAX, |_, _| true),
            ..Self::default()
        }
    }

    /// Adds the waits in the states of `process`.
    pub fn add_states(&mut self, process: &impl Process, cases: &Cases) {
        let Some(states) = process.waiting_states(cases) else { return };
        let waits = sketch(cases, RUN_EVENTS, |span, first, add| {
            let timed = cases.encoded.steps(span).zip(&states[first..]).filter(|(step, _)| step.bin().is_some());
            timed.for_each(|(step, &state)| add(state, Bucket::of(step.delay, span.weight)));
        });
        let waits = waits.distributions(usize::MAX, |_, _| true);
        self.states = waits.into_iter().map(|(state, delays)| (state, delays.quantile(0.5))).collect();
    }

    /// Adds the delays of the steps that `process` meets in several situations.
    pub fn add_situations<P: Process>(&mut self, process: &P, cases: &Cases, seed: u64) {
        if !P::HAS_SITUATIONS {
            return;
        }
        let sample = cases.sample(SITUATED_EVENTS, seed);
        let situated = sketch(&sample, SITUATED_EVENTS / 8, |span, _, add| {
            let (mut cursor, mut previous) = (process.start(span.censoring.open_start), None);
            for step in sample.encoded.steps(span) {
                if step.bin().is_some() {
                    let key = (process.situation(&cursor, step.symbol), (previous, step.symbol));
                    add(key, Bucket::of(step.delay, span.weight));
                }
                process.advance(&mut cursor, step);
                previous = Some(step.symbol);
            }
        });
        let whole = situated.grouped(|(_, step)| step).distributions(usize::MAX, |_, _| true);
        let is_part = |step: StepKey, weight: f64| find(&whole, step).is_some_and(|all| weight < all.weight());
        self.situations =
            situated.distributions(MOST_RANGES, |(_, step), weight| weight >= FEWEST_SITUATED && is_part(step, weight));
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// The delays of `step` or, if it was not seen, of its event.
    pub fn of_step(&self, step: StepKey) -> Option<&Distribution> {
        find(&self.steps, step).or_else(|| self.of_event(step.1))
    }

    pub fn of_event(&self, event: Symbol) -> Option<&Distribution> {
        find(&self.events, event)
    }

    /// The delays to expect if `step` comes after `cursor`.
    pub fn expected<P: Process>(&self, process: &P, cursor: &P::Cursor, step: StepKey) -> Option<&Distribution> {
        let situation = (!self.situations.is_empty()).then(|| process.situation(cursor, step.1));
        situation.and_then(|situation| find(&self.situations, (situation, step))).or_else(|| self.of_step(step))
    }

    pub fn has_states(&self) -> bool {
        !self.states.is_empty()
    }

    pub fn median_in(&self, state: usize) -> Option<i64> {
        find(&self.states, state as u32).copied()
    }

    /// The same, for a model whose states have changed.
    pub fn without_states(&self) -> Self {
        Self { situations: Vec::new(), states: Vec::new(), ..self.clone() }
    }

    pub fn is_sound(&self) -> bool {
        self.steps.iter().all(|(_, delays)| delays.is_sound())
            && self.situations.iter().all(|(_, delays)| delays.is_sound())
            && self.events.iter().all(|(_, delays)| delays.is_sound())
            && self.states.iter().all(|&(_, median)| median >= 0)
    }
}
