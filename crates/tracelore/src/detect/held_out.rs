//! Scoring each case by a model that has not seen it.

use foldhash::HashMap;
use rayon::prelude::*;

use super::normal::{Layout, Normal};
use super::tape::Trace;
use super::views::{Scorer, Scores};

const FOLDS: usize = 10;

/// The scores of `traces`, which `layout` was made of. Only those that are `trusted` are learned from.
pub(super) fn held_out(layout: &Layout, traces: &[Trace], trusted: impl Fn(usize) -> bool + Sync) -> Vec<Scores> {
    // Multiples of the golden ratio keep step with no period in the order of cases.
    let fold_of = |case: usize| ((u64::from((case as u32).wrapping_mul(0x9e37_79b9)) * FOLDS as u64) >> 32) as usize;
    let members = |fold: usize| {
        (0..traces.len()).filter(move |&case| if traces.len() <= FOLDS { case } else { fold_of(case) } == fold)
    };
    let tally = |cases: &mut dyn Iterator<Item = usize>| {
        layout.tally(cases.filter(|&case| trusted(case)).map(|case| &traces[case]))
    };
    let whole = tally(&mut (0..traces.len()));
    let score_fold = |fold: usize| {
        let normal = Normal::new(layout, &whole.without(tally(&mut members(fold))));
        let mut scorer = Scorer::new(layout);
        members(fold).map(|case| (case, scorer.score(layout, &normal, &traces[case]))).collect::<Vec<_>>()
    };
    let mut scores: Vec<(usize, Scores)> = (0..FOLDS).into_par_iter().flat_map_iter(score_fold).collect();
    scores.par_sort_unstable_by_key(|(case, _)| *case);
    // Cases that are the same must get the same verdict, whichever folds they fell in.
    let mut firsts: HashMap<&Trace, usize> = HashMap::default();
    traces.iter().enumerate().map(|(case, trace)| scores[*firsts.entry(trace).or_insert(case)].1).collect()
}
