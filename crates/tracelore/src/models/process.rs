//! The questions that every generative model answers.

use std::ops::AddAssign;

use rayon::prelude::*;

use super::cases::{Cases, Encoded, Span, Step};
use super::encoding::Encoding;
use super::graph::Graph;
use super::step_delays::StepDelays;
use crate::Table;
use crate::log::Symbol;

/// A log-probability, in natural logarithms, as the sum of its parts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Terms {
    /// That this event comes next, and not another or the end.
    pub event: f64,
    /// That its delay falls in the bin that it does.
    pub delay: f64,
    /// That the case stops where it does.
    pub ending: f64,
}

impl Terms {
    /// The sum of the three.
    pub fn total(self) -> f64 {
        self.event + self.delay + self.ending
    }
}

impl AddAssign for Terms {
    fn add_assign(&mut self, other: Self) {
        self.event += other.event;
        self.delay += other.delay;
        self.ending += other.ending;
    }
}

/// A source of timed events. Scores, predictions and samples are all made from these few methods.
pub(crate) trait Process: Sync {
    /// All that the model keeps of a case's past.
    type Cursor: Clone;

    /// Whether a delay may depend on more than the events at its two ends.
    const HAS_SITUATIONS: bool = true;

    /// The cursor before a case's first event. An `open` case may have begun before the log did.
    fn start(&self, open: bool) -> Self::Cursor;

    /// Moves past `step`, and returns its terms.
    fn advance(&self, cursor: &mut Self::Cursor, step: Step) -> Terms;

    /// The log-probability that the case stops here.
    fn ending(&self, cursor: &Self::Cursor) -> f64;

    /// The probability of each outcome.
    fn next_outcomes(&self, cursor: &Self::Cursor) -> Vec<f64>;

    /// A number for the cursor's state, if that is all that the next outcome depends on.
    fn finite_state(&self, _cursor: &Self::Cursor) -> Option<usize> {
        None
    }

    /// The probability of each bin, given that `symbol` comes next.
    fn next_bins(&self, cursor: &Self::Cursor, symbol: Symbol) -> Vec<f64>;

    /// A number for what the past says about the delay of `symbol`: by default, the bin of its expected median.
    fn situation(&self, cursor: &Self::Cursor, symbol: Symbol) -> u32 {
        let mut below = 0.0;
        let is_median = |chance: &f64| {
            below += chance;
            below >= 0.5
        };
        self.next_bins(cursor, symbol).iter().position(is_median).unwrap_or(0) as u32
    }

    /// The state in which each event of `cases` is waited for, if the drawing gives the waits in states.
    fn waiting_states(&self, _cases: &Cases) -> Option<Vec<u32>> {
        None
    }

    /// The state of each event of `cases`, case after case.
    fn states(&self, cases: &Cases) -> Vec<u32>;

    fn state_name(&self, _encoding: &Encoding, state: u32) -> String {
        state.to_string()
    }

    /// Words for each state, where a number alone says nothing.
    fn state_descriptions(&self, _encoding: &Encoding) -> Option<Vec<String>> {
        None
    }

    /// For each event, the probability of each state, where states are hidden.
    fn posteriors(&self, _encoded: &Encoded, _span: Span) -> Option<Vec<Vec<f64>>> {
        None
    }

    fn graph(&self, encoding: &Encoding, delays: &StepDelays) -> Graph;

    /// The model's parameters, a row for each transition.
    fn table<'a>(&'a self, encoding: &'a Encoding) -> Table<'a>;

    /// The kind of model and its size, in a phrase.
    fn describe(&self) -> String;

    /// Passes each event's terms to `visit`, and returns the cursor after the last.
    #[inline]
    fn walk(&self, encoded: &Encoded, span: Span, mut visit: impl FnMut(&Self::Cursor, Terms)) -> Self::Cursor {
        let mut cursor = self.start(span.censoring.open_start);
        for (index, step) in encoded.steps(span).enumerate() {
            let terms = self.advance(&mut cursor, step);
            visit(&cursor, if index == 0 && span.censoring.open_start { Terms::default() } else { terms });
        }
        cursor
    }

    /// Passes each event's terms to `visit`, and returns their sum with the ending.
    #[inline]
    fn score_case(&self, encoded: &Encoded, span: Span, mut visit: impl FnMut(Terms)) -> Terms {
        let mut sum = Terms::default();
        let cursor = self.walk(encoded, span, |_, terms| {
            sum += terms;
            visit(terms);
        });
        Terms { ending: if span.censoring.open_end { 0.0 } else { self.ending(&cursor) }, ..sum }
    }

    /// The terms of each case.
    fn score(&self, cases: &Cases) -> Vec<Terms> {
        cases.spans.par_iter().with_min_len(64).map(|&span| self.score_case(cases.encoded, span, |_| ())).collect()
    }

    /// The log-probability of each case, which may be quicker to find than its terms.
    fn log_probabilities(&self, cases: &Cases) -> Vec<f64> {
        self.score(cases).into_iter().map(Terms::total).collect()
    }

    /// The log-probability of all `cases`, added in a fixed order.
    fn log_likelihood(&self, cases: &Cases) -> f64 {
        self.log_probabilities(cases).into_iter().sum()
    }

    /// The states of a model that always knows which one it is in.
    fn states_at_cursor(&self, cases: &Cases, state: impl Fn(&Self::Cursor) -> u32) -> Vec<u32> {
        let mut states = Vec::with_capacity(cases.event_count());
        cases.spans.iter().for_each(|&span| _ = self.walk(cases.encoded, span, |cursor, _| states.push(state(cursor))));
        states
    }
}
