//! Baum-Welch whose E-steps are taken on other machines.

use std::sync::OnceLock;

use super::baum_welch::{Evidence, Fit};
use super::corpus::{CaseRows, Corpus, OwnedCorpus};
use super::final_fit::FinalFit;
use super::layout::LatticeLayout;
use super::{Hmm, HmmOptions, Parameters};
use crate::models::cases::Cases;
use crate::{Error, Progress, Result};

/// The log-likelihood and the expected counts of each shard.
type Ask<'a> = &'a (dyn Fn(&Parameters) -> Result<Vec<(f64, Parameters)>> + Sync);

/// One shard's cases, made ready once for all its E-steps.
pub(crate) fn prepare(cases: &Cases, parameters: &Parameters) -> OwnedCorpus {
    Corpus::new(&CaseRows::new(cases, LatticeLayout::of(parameters, cases.shape()))).into_owned()
}

impl OwnedCorpus {
    /// One shard's E-step.
    pub fn expect(&self, parameters: &Parameters) -> (f64, Parameters) {
        self.borrowed().counts(parameters)
    }
}

struct Remote<'a> {
    ask: Ask<'a>,
    events: f64,
    failure: OnceLock<Error>,
    progress: &'a dyn Progress,
}

impl Evidence for Remote<'_> {
    fn events(&self) -> f64 {
        self.events
    }

    fn counts(&self, parameters: &Parameters) -> (f64, Parameters) {
        let add = |(total, mut sums): (f64, Parameters), (part, counts): (f64, Parameters)| {
            for (sums, counts) in sums.parts_mut().into_iter().zip(counts.parts()) {
                sums.values.iter_mut().zip(&counts.values).for_each(|(sum, count)| *sum += count);
            }
            (total + part, sums)
        };
        let parts = (self.ask)(parameters).map_err(|error| self.failure.set(error));
        parts.into_iter().flatten().reduce(add).unwrap_or_else(|| (0.0, parameters.clone()))
    }
}

/// A failed E-step cancels the fit.
impl Progress for Remote<'_> {
    fn advance(&self, steps: u64) {
        self.progress.advance(steps);
    }

    fn cancelled(&self) -> bool {
        self.failure.get().is_some() || self.progress.cancelled()
    }
}

/// Goes on from `start`. Of `cases`, only the spans are at hand.
pub(crate) fn resume(
    start: Parameters,
    cases: &Cases,
    options: &HmmOptions,
    ask: Ask,
    progress: &dyn Progress,
) -> Result<Hmm> {
    options.check()?;
    progress.begin("Fitting the HMM", None);
    let remote = Remote { ask, events: cases.event_count() as f64, failure: OnceLock::new(), progress };
    let fit = Fit::new(&remote, None, options, start).run(usize::MAX, &remote);
    let hmm = fit.map(|fit| FinalFit { cases, options, seed: 0, progress }.model(fit, Vec::new()));
    remote.failure.into_inner().map_or(hmm, Err)
}
