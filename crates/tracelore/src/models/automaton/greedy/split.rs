//! The test of a split: the evidence that the subtrees on the two sides of a threshold differ.
//!
//! Each state of the subtree is swept once in order of delay, which scores every threshold.

use super::state_counts::StateCounts;
use super::{ENOUGH, Tester};
use crate::models::automaton::cells::Cell;
use crate::models::automaton::frontier::{EdgeId, Frontier, Summary};
use crate::stats::GTest;

pub(super) struct Split {
    /// The first cell of the later part.
    pub first_cell: Cell,
    pub ln_p: f64,
    /// The number of thresholds that this was the best of.
    pub tried: usize,
}

impl Tester {
    /// The split of `edge` with the lowest p-value.
    pub(super) fn best_split(&mut self, frontier: &Frontier<StateCounts>, edge: EdgeId) -> Option<Split> {
        let (corpus, suffixes) = (frontier.corpus, &frontier.edge(edge).suffixes);
        if corpus.cells.len() == 1 || suffixes.len() < ENOUGH as usize {
            return None;
        }
        let mut by_cell = self.grouper.group(suffixes.iter().map(|&at| (corpus.at(at - 1).cell.into(), at)));
        by_cell.sort_unstable_by_key(|(cell, _)| *cell);
        // Each suffix with the rank of its cell. Threshold r lies just above rank r.
        let ranked = (0..).zip(&by_cell).flat_map(|(rank, (_, group))| group.iter().map(move |&at| (rank, at)));
        let mut states: Vec<(Vec<(u32, u32)>, usize)> = vec![(ranked.collect(), 1)];
        // A state's evidence holds for a range of thresholds, and is noted where that starts and stops.
        let (mut starts, mut stops) = (vec![GTest::default(); by_cell.len()], vec![GTest::default(); by_cell.len()]);
        while let Some((members, level)) = states.pop() {
            let (whole, earlier) = (&mut self.first, &mut self.second);
            whole.recount(corpus, members.iter().map(|&(_, at)| at));
            earlier.recount(corpus, []);
            for (&(rank, at), &(next_rank, _)) in members.iter().zip(&members[1..]) {
                earlier.add(corpus, corpus.at(at));
                if next_rank != rank && (level == 1 || earlier.total.min(whole.total - earlier.total) >= ENOUGH) {
                    let test = whole.compare_part(earlier);
                    starts[rank as usize] += test;
                    stops[next_rank as usize] += test;
                }
            }
            if level < self.levels {
                let going_on = members.into_iter().filter(|&(_, at)| corpus.is_event(corpus.at(at)));
                let groups =
                    self.grouper.group(going_on.map(|(rank, at)| (corpus.at(at).symbol().into(), (rank, at + 1))));
                states.extend(
                    groups
                        .into_iter()
                        .filter(|(_, group)| group.len() >= 2 * ENOUGH as usize)
                        .map(|(_, group)| (group, level + 1)),
                );
            }
        }
        let (mut test, mut best, tried) = (GTest::default(), None::<Split>, by_cell.len() - 1);
        for threshold in 0..tried {
            test += starts[threshold];
            test -= stops[threshold];
            // Below its mean the statistic cannot be significant, and the p-value is the costly part.
            let ln_p = if test.statistic > f64::from(test.freedom) { test.ln_p() } else { 0.0 };
            if best.as_ref().is_none_or(|best| ln_p < best.ln_p) {
                best = Some(Split { first_cell: by_cell[threshold + 1].0 as Cell, ln_p, tried });
            }
        }
        best
    }
}
