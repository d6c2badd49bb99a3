//! Choosing the number of states on held-out cases (the thesis, section 4.2).

use rayon::prelude::*;

use super::baum_welch::Fit;
use super::corpus::{CaseRows, Corpus};
use super::curves::Trial;
use super::layout::Layout;
use super::options::HmmOptions;
use super::parameters::Parameters;
use super::starts::Race;
use crate::models::cases::Fold;
use crate::progress::Quiet;
use crate::{Progress, Result};

/// The sizes that were tried, with each fold's fitted parameters.
#[derive(Default)]
pub(super) struct Selection {
    pub trials: Vec<Trial>,
    pub fitted: Vec<Vec<Parameters>>,
    /// The work done, in events times states squared.
    pub work: f64,
}

/// Fits every fold at each size that `next_size` asks for, given the results so far.
pub(super) fn cross_validate(
    folds: &[Fold],
    layout: Layout,
    options: &HmmOptions,
    seed: u64,
    next_size: impl Fn(&Selection) -> Option<usize>,
    progress: &dyn Progress,
) -> Result<Selection> {
    let rows: Vec<[CaseRows; 2]> =
        folds.iter().map(|fold| [&fold.train, &fold.test].map(|cases| CaseRows::new(cases, layout))).collect();
    let corpora: Vec<[Corpus; 2]> = rows.par_iter().map(|rows| rows.each_ref().map(Corpus::new)).collect();
    let (mut selection, mut latest): (Selection, Vec<Fit>) = Default::default();
    while let Some(states) = next_size(&selection) {
        progress.begin(&format!("Trying HMMs with {states} states"), Some(folds.len() as u64));
        let fit = |fold: usize| {
            let [corpus, held_out] = &corpora[fold];
            let race =
                Race { corpus, held_out: Some(held_out), options, seed: seed.wrapping_add((fold as u64 + 1) << 32) };
            race.best_fit(states, latest.get(fold), &Quiet::new(progress)).inspect(|_| progress.advance(1))
        };
        latest = (0..folds.len()).into_par_iter().with_max_len(1).map(fit).collect::<Result<_>>()?;
        let passes = latest.iter().zip(&corpora).map(|(fit, [corpus, _])| (fit.iterations() * corpus.size()) as f64);
        selection.work += passes.sum::<f64>() * states.pow(2) as f64;
        selection.trials.push(Trial { states, folds: latest.iter().map(|fit| fit.curve.clone()).collect() });
        selection.fitted.push(latest.iter().map(|fit| fit.parameters.clone()).collect());
    }
    Ok(selection)
}
