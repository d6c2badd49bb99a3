//! Choosing the number of states on held-out cases (the thesis, section 4.2).

use rayon::prelude::*;

use super::baum_welch::Fit;
use super::corpus::{CaseRows, Corpus};
use super::curves::Trial;
use super::layout::LatticeLayout;
use super::options::HmmOptions;
use super::parameters::Parameters;
use super::starts::Race;
use crate::models::cases::Fold;
use crate::progress::Quiet;
use crate::{Progress, Result};

/// The sizes that were tried, with each fold's fitted parameters.
pub(super) struct Selection {
    pub trials: Vec<Trial>,
    pub fitted: Vec<Vec<Parameters>>,
}

/// Fits every fold at each size that `next_size` asks for, given the trials and the work so far.
///
/// Work is counted in events times states squared. With more than two restarts, each size is then also tried as a
/// merger of the next larger.
pub(super) fn cross_validate(
    folds: &[Fold],
    layout: LatticeLayout,
    options: &HmmOptions,
    seed: u64,
    next_size: impl Fn(&[Trial], f64) -> Option<usize>,
    progress: &dyn Progress,
) -> Result<Selection> {
    let rows: Vec<[CaseRows; 2]> =
        folds.iter().map(|fold| [&fold.train, &fold.test].map(|cases| CaseRows::new(cases, layout))).collect();
    let corpora: Vec<[Corpus; 2]> = rows.par_iter().map(|rows| rows.each_ref().map(Corpus::new)).collect();
    let race = |fold: usize| {
        let [corpus, held_out] = &corpora[fold];
        Race { corpus, held_out: Some(held_out), options, seed: seed.wrapping_add((fold as u64 + 1) << 32) }
    };
    // For each size, the fit of each fold.
    let (mut fits, mut trials, mut work): (Vec<Vec<Fit>>, Vec<Trial>, f64) = Default::default();
    let quiet = &Quiet::new(progress);
    while let Some(states) = next_size(&trials, work) {
        progress.begin(&format!("Trying HMMs with {states} states"), Some(folds.len() as u64));
        let fit = |fold: usize| {
            race(fold)
                .best_fit(states, fits.last().map(|smaller| &smaller[fold]), quiet)
                .inspect(|_| progress.advance(1))
        };
        let latest: Vec<Fit> = (0..folds.len()).into_par_iter().with_max_len(1).map(fit).collect::<Result<_>>()?;
        work += latest
            .iter()
            .zip(&corpora)
            .map(|(fit, [corpus, _])| (fit.iterations() * corpus.size() * states.pow(2)) as f64)
            .sum::<f64>();
        trials.push(trial_of(&latest));
        fits.push(latest);
    }
    for larger in (1..fits.len())
        .rev()
        .filter(|&larger| options.restarts > 2 && trials[larger].states == trials[larger - 1].states + 1)
    {
        let smaller = std::mem::take(&mut fits[larger - 1]).into_par_iter().with_max_len(1).enumerate();
        fits[larger - 1] =
            smaller.map(|(fold, fit)| race(fold).improved(fit, &fits[larger][fold], quiet)).collect::<Result<_>>()?;
    }
    let trials = fits.iter().map(|fits| trial_of(fits)).collect();
    Ok(Selection {
        trials,
        fitted: fits.into_iter().map(|fits| fits.into_iter().map(|fit| fit.parameters).collect()).collect(),
    })
}

fn trial_of(folds: &[Fit]) -> Trial {
    Trial { states: folds[0].parameters.states(), folds: folds.iter().map(|fit| fit.curve.clone()).collect() }
}
