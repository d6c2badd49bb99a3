//! The states that a model puts a log's events in.

use std::sync::Arc;

use super::kinds::with_process;
use super::process::Process;
use super::run::Run;
use crate::{Cell, Table};

/// What to give when decoding.
#[derive(Clone, Copy, Debug, Default)]
pub struct DecodeOptions {
    /// Only the last row of each case.
    pub last_only: bool,
    /// The probability of each state, given the whole case.
    pub confidence: bool,
}

impl<'a> Run<'a> {
    /// The state of every event of the log: the one that it leads to or, in an HMM, is emitted in on the likeliest path.
    ///
    /// A passive event has none, and gets `u32::MAX`.
    pub fn states(&self) -> Vec<u32> {
        self.with_passive.with_passive(self.active_states(), u32::MAX)
    }

    pub(crate) fn active_states(&self) -> Vec<u32> {
        with_process!(&self.model.fitted, process => process.states(&self.cases()))
    }

    /// What tables call `state`: its number, or a chain's context.
    fn state_name(&self, state: u32) -> String {
        with_process!(&self.model.fitted, process => process.state_name(&self.model.encoding, state))
    }

    /// For each event of `case`, the probability of each hidden state. None if the model's states are not hidden.
    pub fn posteriors(&self, case: usize) -> Option<Vec<Vec<f64>>> {
        with_process!(&self.model.fitted, process => process.posteriors(&self.encoded, self.encoded.spans[case]))
    }

    /// A row for each event, with its state.
    pub(crate) fn into_state_table(self, options: DecodeOptions) -> Table<'a> {
        let descriptions =
            with_process!(&self.model.fitted, process => process.state_descriptions(&self.model.encoding));
        let columns =
            [Some("state"), descriptions.is_some().then_some("state_name"), options.confidence.then_some("confidence")];
        let (states, log) = (self.active_states(), self.log);
        // Shared, so that the rows of a long case are made one at a time.
        let shared = Arc::new((self, states, descriptions));
        log.event_table(&columns.into_iter().flatten().collect::<Vec<_>>(), options.last_only, move |case| {
            let (posteriors, shared) = (options.confidence.then(|| shared.0.posteriors(case)), shared.clone());
            log.case_events(case).enumerate().map(move |(at, event)| {
                let (run, states, descriptions) = &*shared;
                let state = states[event];
                let description = descriptions.as_ref().map(|names| Cell::from(names[state as usize].clone()));
                let confidence =
                    posteriors.as_ref().map(|known| known.as_ref().map_or(1.0, |rows| rows[at][state as usize]).into());
                [Some(run.state_name(state).into()), description, confidence].into_iter().flatten()
            })
        })
    }
}
