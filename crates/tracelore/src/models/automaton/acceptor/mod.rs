//! Deterministic real-time automata with accepting states, learned from labelled cases.

mod evidence;
mod exceptions;
mod learn;
mod rti;
mod suffixes;

pub use learn::AcceptorOptions;

use super::states::{State, size};
use super::views;
use crate::log::Log;
use crate::models::cases::Encoded;
use crate::models::encoding::Encoding;
use crate::models::graph::Graph;
use crate::{Cell, Progress, Table};

/// An automaton that accepts or rejects each case. It prints as its size.
///
/// A case is rejected if it fires no transition at some point, or ends where no accepted case did.
#[derive(Clone, Debug)]
pub struct Acceptor {
    pub(crate) encoding: Encoding,
    /// A state's `ends` are the accepted cases that ended in it.
    pub(crate) states: Vec<State>,
}

impl Acceptor {
    /// None if `states` do not fit the encoding.
    pub(crate) fn load(states: Vec<State>, encoding: Encoding) -> Option<Self> {
        State::all_sound(&states, encoding.shape()).then_some(Self { encoding, states })
    }

    /// The start state, then the state after each event of `case`, which is None once it has left the automaton.
    fn path(&self, encoded: &Encoded, case: usize) -> Vec<Option<usize>> {
        let after = encoded.steps(encoded.spans[case]).scan(Some(0), |state: &mut Option<usize>, step| {
            let from = state.map(|state| &self.states[state]);
            *state = from.and_then(|from| Some(from.moves[from.find(step.symbol)?].target(step.delay) as usize));
            Some(*state)
        });
        [Some(0)].into_iter().chain(after).collect()
    }

    fn ends_well(&self, path: &[Option<usize>]) -> bool {
        path.last().copied().flatten().is_some_and(|state| self.states[state].ends > 0)
    }

    /// Whether each case of `log` is accepted.
    pub fn accepts(&self, log: &Log, progress: &dyn Progress) -> Vec<bool> {
        let encoded = self.encoding.encode(log, progress);
        (0..log.case_count()).map(|case| self.ends_well(&self.path(&encoded, case))).collect()
    }

    /// The share of the labelled cases of `log` that are judged as their labels say.
    ///
    /// # Errors
    ///
    /// `Error::Unsuitable` if the cases have no labels that it knows.
    pub fn accuracy(&self, log: &Log, options: &AcceptorOptions, progress: &dyn Progress) -> crate::Result<f64> {
        let (labelled, accepts) = (learn::verdicts(log, options)?, self.accepts(log, progress));
        Ok(labelled.iter().filter(|&&(case, wanted)| accepts[case] == wanted).count() as f64 / labelled.len() as f64)
    }

    /// A row for each event, with its state and its case's verdict. An empty case gets one row.
    pub(crate) fn state_table<'a>(&'a self, log: &'a Log, last_only: bool, progress: &dyn Progress) -> Table<'a> {
        let encoded = self.encoding.encode(log, progress);
        log.active().event_table(&["state", "label"], last_only, move |case| {
            let path = self.path(&encoded, case);
            let (label, skipped) =
                (if self.ends_well(&path) { "accept" } else { "reject" }, usize::from(path.len() > 1));
            path.into_iter().skip(skipped).map(move |state| [Cell::from(state), label.into()])
        })
    }

    pub(crate) fn graph(&self) -> Graph {
        views::acceptor_graph(&self.states, &self.encoding)
    }

    pub(crate) fn table(&self) -> Table<'_> {
        views::acceptor_table(&self.states, &self.encoding)
    }
}

impl std::fmt::Display for Acceptor {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "acceptor with {}", size(&self.states))
    }
}
