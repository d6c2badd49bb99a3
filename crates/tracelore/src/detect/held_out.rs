//! Scoring each case by a model that has not seen it.

use foldhash::HashMap;
use rayon::prelude::*;

use super::encoded::Trace;
use super::normal::{CountTables, Normal, TableIndex};
use super::scorers::{CaseScorer, LocatedScores};
use crate::stats::scattered;

const FOLDS: usize = 10;

/// The scores of the `wanted` among `traces`, which `layout` was made of. Only the `trusted` are learned from, and
/// their tally comes too.
pub(super) fn held_out(
    layout: &TableIndex,
    traces: &[Trace],
    trusted: impl Fn(usize) -> bool + Sync,
    wanted: impl Fn(&usize) -> bool,
) -> (Vec<LocatedScores>, CountTables) {
    let fold_of = |case: usize| match traces.len() {
        ..=FOLDS => case,
        _ => ((u64::from(scattered(case)) * FOLDS as u64) >> 32) as usize,
    };
    // Cases that are the same must get the same verdict, whichever folds they fell in.
    let (mut places, mut by_fold) = (HashMap::<&Trace, (usize, usize)>::default(), [const { Vec::new() }; FOLDS]);
    let place = |case: usize| {
        *places.entry(&traces[case]).or_insert_with(|| {
            by_fold[fold_of(case)].push(case);
            (fold_of(case), by_fold[fold_of(case)].len() - 1)
        })
    };
    let places: Vec<(usize, usize)> = (0..traces.len()).filter(wanted).map(place).collect();
    let tally = |is_in: &dyn Fn(usize) -> bool| {
        layout.tally((0..traces.len()).filter(|&case| is_in(case) && trusted(case)).map(|case| &traces[case]))
    };
    let whole = tally(&|_| true);
    let score_fold = |fold: usize| {
        let normal = Normal::new(layout, &whole.without(tally(&|case| fold_of(case) == fold)));
        let mut case_scorer = CaseScorer::new(layout);
        by_fold[fold].iter().map(|&case| case_scorer.score(layout, &normal, &traces[case])).collect()
    };
    let scores: Vec<Vec<LocatedScores>> = (0..FOLDS)
        .into_par_iter()
        .map(|fold| if by_fold[fold].is_empty() { Vec::new() } else { score_fold(fold) })
        .collect();
    (places.into_iter().map(|(fold, at)| scores[fold][at]).collect(), whole)
}
