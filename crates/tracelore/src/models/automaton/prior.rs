//! The Dirichlet priors on a state's distributions, and the evidence for a state under them.

use serde::{Deserialize, Serialize};

use crate::models::background::Background;
use crate::models::encoding::Symbol;
use crate::stats::{best_weight, ln_rising};

/// An outcome in one state, with its count and its delays by bin.
pub(super) type Tallied<'a> = (Symbol, u32, &'a [u32]);

/// The priors' strengths in pseudo-counts. Their means are the log's overall shares.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Weights {
    pub outcomes: f64,
    /// For delays that all events of a state share.
    pub state_delays: f64,
    /// For the delays of one event in a state.
    pub event_delays: f64,
}

impl Weights {
    pub const fn all(weight: f64) -> Self {
        Self { outcomes: weight, state_delays: weight, event_delays: weight }
    }

    pub fn is_sound(self) -> bool {
        [self.outcomes, self.state_delays, self.event_delays].iter().all(|weight| (1e-6..=1e6).contains(weight))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Prior<'a> {
    pub background: &'a Background,
    pub weights: Weights,
    /// Whether a state may give each event its own delays, which the paper does not.
    pub allows_event_delays: bool,
}

/// The log-probability of a sequence with these counts, over all distributions that the prior allows.
#[inline]
fn marginal(counts: impl Iterator<Item = (u32, f64)>, weight: f64) -> f64 {
    let (mut sum, mut total) = (0.0, 0);
    for (count, mean) in counts {
        sum += ln_rising(weight * mean, count);
        total += count;
    }
    sum - ln_rising(weight, total)
}

impl Prior<'_> {
    /// The log marginal likelihood of all that happened in a state.
    pub fn evidence<'t>(self, state: impl Iterator<Item = Tallied<'t>> + Clone) -> f64 {
        self.outcome_evidence(state.clone()) + self.delay_evidence(state).0
    }

    fn outcome_evidence<'t>(self, state: impl Iterator<Item = Tallied<'t>>) -> f64 {
        marginal(
            state.map(|(symbol, count, _)| (count, self.background.outcomes[usize::from(symbol)])),
            self.weights.outcomes,
        )
    }

    /// The evidence for a state's delays under the better of the two forms, and whether that is the one by event.
    pub fn delay_evidence<'t>(self, state: impl Iterator<Item = Tallied<'t>>) -> (f64, bool) {
        let (mut shared, mut by_event) = (vec![0; self.background.bins.len()], 0.0);
        for (symbol, _, delays) in state.filter(|(_, _, delays)| !delays.is_empty()) {
            shared.iter_mut().zip(delays).for_each(|(sum, count)| *sum += count);
            let means = self.background.bins_of(symbol).iter().copied();
            by_event += marginal(delays.iter().copied().zip(means), self.weights.event_delays);
        }
        let shared = marginal(shared.into_iter().zip(self.background.bins.iter().copied()), self.weights.state_delays);
        if self.allows_event_delays && by_event > shared { (by_event, true) } else { (shared, false) }
    }

    /// The weights under which `states` are likeliest, searched for from the present ones.
    pub fn fitted<'t, S: Iterator<Item = Tallied<'t>>>(mut self, states: impl Iterator<Item = S> + Clone) -> Weights {
        let with = |prior: Self, weights: Weights| Self { weights, ..prior };
        let delays = |prior: Self| states.clone().map(|state| prior.delay_evidence(state).0).sum();
        self.weights.outcomes = best_weight(self.weights.outcomes, |outcomes| {
            states.clone().map(|state| with(self, Weights { outcomes, ..self.weights }).outcome_evidence(state)).sum()
        });
        self.weights.state_delays = best_weight(self.weights.state_delays, |state_delays| {
            delays(with(self, Weights { state_delays, ..self.weights }))
        });
        self.weights.event_delays = best_weight(self.weights.event_delays, |event_delays| {
            delays(with(self, Weights { event_delays, ..self.weights }))
        });
        self.weights
    }
}
