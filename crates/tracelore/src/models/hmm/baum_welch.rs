//! One fit by expectation maximisation (the thesis, section 3.3).
//!
//! The objective is the log-likelihood plus the log prior that the pseudo-counts stand for. Unless plain Baum-Welch is
//! asked for, steps are lengthened for as long as that raises it, and one that would lower it is taken back.

use super::corpus::Corpus;
use super::curves::Curve;
use super::options::HmmOptions;
use super::parameters::Parameters;
use crate::{Progress, Result};
use tracelore_lattice::FLOOR;

/// Each step that succeeds is followed by one this much longer.
const LENGTHENING: f64 = 1.25;
const LONGEST_STEP: f64 = 8.0;

/// The cases that a fit learns from.
pub(super) trait Evidence: Sync {
    /// Their number of events, by weight.
    fn events(&self) -> f64;

    /// The E-step: their log-likelihood, and the expected counts.
    fn counts(&self, parameters: &Parameters) -> (f64, Parameters);
}

impl Evidence for Corpus<'_> {
    fn events(&self) -> f64 {
        self.events
    }

    fn counts(&self, parameters: &Parameters) -> (f64, Parameters) {
        self.expect(&self.layout.lattice(parameters))
    }
}

#[derive(Clone)]
pub(super) struct Fit<'a> {
    corpus: &'a dyn Evidence,
    held_out: Option<&'a Corpus<'a>>,
    options: &'a HmmOptions,
    pub parameters: Parameters,
    /// Expected under `parameters`.
    pub counts: Parameters,
    /// Per event.
    pub objective: f64,
    pub curve: Curve,
    step: f64,
    pub has_converged: bool,
}

impl<'a> Fit<'a> {
    pub fn new(
        corpus: &'a dyn Evidence,
        held_out: Option<&'a Corpus<'a>>,
        options: &'a HmmOptions,
        start: Parameters,
    ) -> Self {
        let (counts, objective) = (start.clone(), f64::NEG_INFINITY);
        let mut fit = Self {
            corpus,
            held_out,
            options,
            parameters: start.clone(),
            counts,
            objective,
            curve: Curve::default(),
            step: 1.0,
            has_converged: false,
        };
        fit.move_to(start, f64::NEG_INFINITY);
        fit
    }

    pub fn iterations(&self) -> usize {
        self.curve.training.len() - 1
    }

    /// Iterates until it has converged, or has had `limit` iterations in all.
    pub fn run(mut self, limit: usize, progress: &dyn Progress) -> Result<Self> {
        let HmmOptions { tolerance, pseudo_count, inertia, .. } = *self.options;
        while !self.has_converged && self.iterations() < limit.min(self.options.iterations) {
            let mut next = self.counts.clone().combine(&self.parameters, |count, _| count + pseudo_count);
            if inertia > 0.0 {
                next = next.combine(&self.parameters, |new, old| (1.0 - inertia) * new + inertia * old);
            }
            let (before, step) = (self.objective, self.step);
            let further = |new: f64, old: f64| new * (new.max(FLOOR) / old.max(FLOOR)).clamp(0.2, 5.0).powf(step - 1.0);
            let went_further = step > 1.0 && self.move_to(next.clone().combine(&self.parameters, further), before);
            if !went_further {
                self.move_to(next, f64::NEG_INFINITY);
            }
            if tolerance > 0.0 {
                // A long step may gain little by overshooting, so only a plain one can show convergence.
                let is_slight = self.objective - before < tolerance;
                self.has_converged = is_slight && !went_further && self.iterations() > 3;
                self.step = if is_slight || inertia > 0.0 {
                    1.0
                } else {
                    (if went_further { step } else { 1.0 } * LENGTHENING).min(LONGEST_STEP)
                };
            }
            progress.step(1)?;
        }
        Ok(self)
    }

    /// Adopts `parameters` if their objective is at least `least`, and says whether it was.
    fn move_to(&mut self, parameters: Parameters, least: f64) -> bool {
        let (log_likelihood, counts) = self.corpus.counts(&parameters);
        let ln_prior: f64 =
            parameters.parts().iter().flat_map(|rows| &rows.values).map(|value| value.max(FLOOR).ln()).sum();
        let objective = (log_likelihood + self.options.pseudo_count * ln_prior) / self.corpus.events();
        if objective < least {
            return false;
        }
        self.curve.training.push(log_likelihood / self.corpus.events());
        self.curve.validation.extend(
            self.held_out
                .map(|held_out| held_out.log_likelihood(&held_out.layout.lattice(&parameters)) / held_out.events),
        );
        (self.parameters, self.counts, self.objective) = (parameters, counts, objective);
        true
    }
}
