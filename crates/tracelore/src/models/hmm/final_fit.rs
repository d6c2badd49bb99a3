//! The last fit, on all cases, and the model that comes of it.

use rayon::prelude::*;

use super::baum_welch::Fit;
use super::corpus::{CaseRows, Corpus};
use super::curves::{History, Trial};
use super::layout::LatticeLayout;
use super::parameters::Parameters;
use super::starts::{Race, best_of};
use super::{Hmm, HmmOptions, SavedHmm, views};
use crate::models::cases::Cases;
use crate::{Progress, Result};

pub(super) struct FinalFit<'a> {
    pub cases: &'a Cases<'a>,
    pub options: &'a HmmOptions,
    pub seed: u64,
    pub progress: &'a dyn Progress,
}

impl FinalFit<'_> {
    /// Fits `states` states from random starts.
    pub fn afresh(&self, layout: LatticeLayout, states: usize) -> Result<Hmm> {
        let rows = self.begin(layout);
        let race = Race { corpus: &Corpus::new(&rows), held_out: None, options: self.options, seed: self.seed };
        Ok(self.model(race.best_fit(states, None, self.progress)?, Vec::new()))
    }

    /// Goes on from the best of `starts`, which came of these `trials`.
    pub fn resume(&self, starts: Vec<Parameters>, trials: Vec<Trial>) -> Result<Hmm> {
        let rows = self.begin(LatticeLayout::of(&starts[0], self.cases.shape()));
        let corpus = Corpus::new(&rows);
        let begun = starts.into_par_iter().map(|start| Fit::new(&corpus, None, self.options, start)).collect();
        Ok(self.model(best_of(begun).run(usize::MAX, self.progress)?, trials))
    }

    fn begin(&self, layout: LatticeLayout) -> CaseRows {
        self.progress.begin("Fitting the HMM", None);
        CaseRows::new(self.cases, layout)
    }

    pub fn model(&self, fit: Fit, trials: Vec<Trial>) -> Hmm {
        let HmmOptions { tolerance, iterations, ref start, .. } = *self.options;
        if !fit.has_converged && tolerance > 0.0 {
            let remark =
                format!("The fit was still improving after {iterations} iterations; ⟨iterations⟩ allows more.");
            self.progress.remark(&remark);
        }
        let order = if start.is_some() {
            (0..fit.parameters.states()).collect()
        } else {
            views::reading_order(&fit.parameters)
        };
        let visits = order.iter().map(|&state| fit.counts.events.row(state).iter().sum()).collect();
        let mut history = History { trials, final_fit: fit.curve, converged: fit.has_converged };
        history.round();
        Hmm::new(SavedHmm::new(fit.parameters.rearranged(&order), visits, self.cases, history), self.cases.shape())
    }
}
