//! The test of a merge: the sum, over the pairs of states that it would join, of the evidence that they differ.

use std::borrow::Cow;

use super::state_counts::StateCounts;
use super::{ENOUGH, Tester};
use crate::models::automaton::frontier::{EdgeId, Frontier};
use crate::models::automaton::routes::{MISSING, StateId};
use crate::stats::GTest;

/// A merge is dropped at once if its first pair of states has a lower log p-value than this.
const HOPELESS: f64 = -25.0;

/// What some of the blue suffixes would be joined with.
enum Partner<'a> {
    Red(StateId),
    Tree(Cow<'a, [u32]>),
}

impl Tester {
    /// The red state that `edge` can be merged into with the highest p-value, and the logarithm of that.
    pub(super) fn best_merge(&mut self, frontier: &Frontier<StateCounts>, edge: EdgeId) -> Option<(StateId, f64)> {
        self.root.recount(frontier.corpus, frontier.edge(edge).suffixes.iter().copied());
        let mut best: Option<(StateId, f64)> = None;
        for (red, tally) in (0..).zip(&frontier.states) {
            let mut test = tally.compare(&self.root);
            if test.ln_p() > HOPELESS {
                test += self.below(frontier, edge, red);
                let ln_p = test.ln_p();
                if best.is_none_or(|(_, highest)| ln_p > highest) {
                    best = Some((red, ln_p));
                }
            }
        }
        best
    }

    /// The evidence from all pairs but the first.
    pub(super) fn below(&mut self, frontier: &Frontier<StateCounts>, edge: EdgeId, red: StateId) -> GTest {
        let corpus = frontier.corpus;
        let mut test = GTest::default();
        let mut pairs = vec![(Partner::Red(red), Cow::Borrowed(&frontier.edge(edge).suffixes[..]), 1)];
        while let Some((partner, suffixes, level)) = pairs.pop() {
            if level > 1 {
                self.first.recount(corpus, suffixes.iter().copied());
                let other = match &partner {
                    Partner::Red(state) => &frontier.states[*state as usize],
                    Partner::Tree(others) => {
                        self.second.recount(corpus, others.iter().copied());
                        &self.second
                    }
                };
                if self.first.total.min(other.total) < ENOUGH {
                    continue;
                }
                test += other.compare(&self.first);
            }
            if level == self.levels {
                continue;
            }
            let going_on = |positions: &'_ [u32]| -> Vec<u32> {
                positions.iter().copied().filter(|&at| corpus.is_event(corpus.at(at))).collect()
            };
            let is_large = |(_, group): &(u32, Vec<u32>)| group.len() >= ENOUGH as usize;
            match partner {
                Partner::Red(state) => {
                    let by_edge =
                        going_on(&suffixes).into_iter().map(|at| (frontier.routes.get(state, corpus.at(at)), at + 1));
                    for (id, group) in
                        self.grouper.group(by_edge.filter(|&(id, _)| id != MISSING)).into_iter().filter(is_large)
                    {
                        let next = frontier.edge(id);
                        let target = if id == edge { Some(red) } else { next.target };
                        pairs.push((
                            target.map_or(Partner::Tree(Cow::Borrowed(&next.suffixes)), Partner::Red),
                            group.into(),
                            level + 1,
                        ));
                    }
                }
                Partner::Tree(others) => {
                    let mut by_symbol = |positions: &[u32]| {
                        let mut groups = self
                            .grouper
                            .group(going_on(positions).into_iter().map(|at| (corpus.at(at).symbol().into(), at + 1)));
                        groups.retain(is_large);
                        groups
                    };
                    let mut other_groups = by_symbol(&others);
                    for (symbol, group) in by_symbol(&suffixes) {
                        if let Some(place) = other_groups.iter().position(|(other, _)| *other == symbol) {
                            pairs.push((
                                Partner::Tree(other_groups.swap_remove(place).1.into()),
                                group.into(),
                                level + 1,
                            ));
                        }
                    }
                }
            }
        }
        test
    }
}
