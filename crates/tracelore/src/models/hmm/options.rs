//! How to learn a hidden Markov model.

use std::str::FromStr;

use super::parameters::Parameters;
use crate::models::Model;
use crate::{Error, Result};
use tracelore_lattice::MAX_STATES;

/// The numbers of states to choose among. It parses from `5` or from `2..11`, which includes both ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateRange {
    /// The fewest.
    pub least: usize,
    /// The most.
    pub most: usize,
}

impl StateRange {
    /// The thesis's range.
    pub(crate) const USUAL: Self = Self { least: 2, most: 11 };
}

impl FromStr for StateRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (least, most) = text.split_once("..").unwrap_or((text, text));
        let range = least.trim().parse().ok().zip(most.trim_start_matches('=').trim().parse().ok());
        range
            .map(|(least, most)| Self { least, most })
            .ok_or_else(|| Error::Usage("states are a number such as 5, or a range such as 2..11".to_owned()))
    }
}

/// How to learn a hidden Markov model.
#[derive(Clone, Debug)]
pub struct HmmOptions {
    /// One number skips cross-validation. None is 2 to 11, widened as far as 32 while the best lies at the top.
    pub states: Option<StateRange>,
    /// The number of folds for cross-validation.
    pub folds: usize,
    /// The number of starts for each fit. All get a few iterations, and the best goes on.
    pub restarts: usize,
    /// The most iterations in a fit.
    pub iterations: usize,
    /// A fit has converged when an iteration gains fewer nats per event. At 0 every iteration is plain Baum-Welch,
    /// and all are run.
    pub tolerance: f64,
    /// Added to every expected count.
    pub pseudo_count: f64,
    /// The share of the old parameters that each iteration keeps, from 0 to below 1.
    pub inertia: f64,
    /// Lets the next state depend on the event too, which needs far fewer states for some sources.
    pub emits_on_transitions: bool,
    /// How many times each case of the log counts.
    pub weights: Option<Vec<f64>>,
    /// An HMM to go on from, in place of random starts. Its states, events and bins are kept.
    pub start: Option<Box<Model>>,
}

impl Default for HmmOptions {
    fn default() -> Self {
        Self {
            states: None,
            folds: 10,
            restarts: 6,
            iterations: 300,
            tolerance: 1e-5,
            pseudo_count: 0.02,
            inertia: 0.0,
            emits_on_transitions: false,
            weights: None,
            start: None,
        }
    }
}

impl HmmOptions {
    pub(crate) fn start_parameters(&self) -> Result<Option<Parameters>> {
        let refusal = || Error::Usage("the model to start from must be an HMM".to_owned());
        let parameters = |start: &Model| start.fitted.as_hmm().map(|hmm| hmm.parameters().clone());
        self.start.as_deref().map(|start| parameters(start).ok_or_else(refusal)).transpose()
    }

    pub(super) fn check(&self) -> Result<()> {
        let StateRange { least, most } = self.states.unwrap_or(StateRange::USUAL);
        let is_amount = |value: &f64| (0.0..=1e12).contains(value);
        let problem = if least == 0 || least > most || most > MAX_STATES {
            format!("the number of states must lie between 1 and {MAX_STATES}, and a range must ascend")
        } else if !(2..=100).contains(&self.folds) || !(1..=1000).contains(&self.restarts) {
            "there must be 2 to 100 folds, and 1 to 1,000 restarts".to_owned()
        } else if !is_amount(&self.tolerance) || !is_amount(&self.pseudo_count) {
            "the tolerance and the pseudo-count must lie between 0 and 1e12".to_owned()
        } else if !(0.0..1.0).contains(&self.inertia) {
            "the inertia must be at least 0 and below 1".to_owned()
        } else if self
            .weights
            .as_ref()
            .is_some_and(|weights| !weights.iter().all(is_amount) || weights.iter().all(|&weight| weight == 0.0))
        {
            "weights must lie between 0 and 1e12, and not all be zero".to_owned()
        } else if self.start.is_some() && (self.states.is_some() || self.emits_on_transitions) {
            "a model to start from fixes the states and what they emit; drop ⟨states⟩ and ⟨emit_on_transitions⟩"
                .to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Usage(problem))
    }
}
