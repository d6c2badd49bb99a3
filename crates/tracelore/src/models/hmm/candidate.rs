//! The HMMs that `learn auto` enters, where only the likelihood matters.

use super::curves::{self, History, Trial};
use super::final_fit::FinalFit;
use super::layout::LatticeLayout;
use super::parameters::Parameters;
use super::select::{Selection, cross_validate};
use super::{Hmm, HmmOptions, SavedHmm};
use crate::models::cases::{Cases, Fold};
use crate::{Progress, Result};

/// The sizes that are tried.
const LADDER: [usize; 12] = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96];
/// That climb starts no new size after this much work, in events times states squared.
const LADDER_WORK: f64 = 6e10;
/// Nor does it try a model whose transitions would not stay in a core's cache.
const LADDER_TRANSITIONS: usize = 1 << 16;

/// The best HMM on the `folds` that `learn auto` compares kinds on, ready to be fitted to all cases.
pub(crate) struct Candidate {
    layout: LatticeLayout,
    trials: Vec<Trial>,
    fitted: Vec<Parameters>,
}

impl Candidate {
    /// Climbs through ever larger sizes until they stop getting better. None if the alphabet is too large.
    pub fn search(
        folds: &[Fold],
        emits_on_transitions: bool,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Option<Self>> {
        let layout = LatticeLayout { shape: folds[0].train.shape(), emits_on_transitions };
        let next_size = |trials: &[Trial], work: f64| {
            // A small size that fails may just have been unlucky, and another try costs little.
            let patience = if work < LADDER_WORK / 10.0 { 2 } else { 1 };
            let is_promising = trials.len() <= curves::best(trials) + patience && work < LADDER_WORK;
            LADDER
                .get(trials.len())
                .copied()
                .filter(|&states| is_promising && layout.transition_count(states) <= LADDER_TRANSITIONS)
        };
        let Selection { trials, mut fitted } =
            cross_validate(folds, layout, &Self::options(), seed, next_size, progress)?;
        Ok((!trials.is_empty()).then(|| Self { layout, fitted: fitted.swap_remove(curves::best(&trials)), trials }))
    }

    fn options() -> HmmOptions {
        HmmOptions { restarts: 2, ..HmmOptions::default() }
    }

    /// The model that was fitted to the training cases of `fold`, which is at `place` among the folds.
    pub fn of_fold(&self, place: usize, fold: &Fold) -> Hmm {
        Hmm::new(
            SavedHmm::new(self.fitted[place].clone(), Vec::new(), &fold.train, History::default()),
            self.layout.shape,
        )
    }

    pub fn finish(self, cases: &Cases, seed: u64, progress: &dyn Progress) -> Result<Hmm> {
        FinalFit { cases, options: &Self::options(), progress, seed }.resume(self.fitted, self.trials)
    }
}
