//! RTI+ (Verwer, de Weerdt and Witteveen, 2010, Algorithm 1), as published and with its tests corrected.

mod merge;
mod split;
mod state_counts;
#[cfg(test)]
mod tests;

use super::corpus::Corpus;
use super::frontier::{EdgeId, Frontier, Grouper};
use super::routes::{Routes, StateId};
use crate::stats::POOLED_BELOW;
use crate::{Progress, Result};
use state_counts::StateCounts;

/// Below the first pair, states are compared only if both were visited this often. Fewer would all be pooled.
const ENOUGH: u32 = POOLED_BELOW;
/// The paper sets no limit to the depth of a test. This one only keeps long identical cases from taking cubic time.
const PAPER_LEVELS: usize = 100;
/// Deeper levels add more noise than evidence.
const CORRECTED_LEVELS: usize = 3;
/// A true merge is tested once for every transition, and each false refusal adds a state.
const MERGE_STRICTNESS: f64 = 50.0;

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub significance: f64,
    /// Whether to allow for the number of tests made.
    pub corrected: bool,
    pub max_states: usize,
}

/// Scratch space for the tests.
struct Tester {
    levels: usize,
    root: StateCounts,
    first: StateCounts,
    second: StateCounts,
    grouper: Grouper,
}

impl Tester {
    fn new(corpus: &Corpus, levels: usize) -> Self {
        let blank = || StateCounts::new(corpus);
        Self { levels, root: blank(), first: blank(), second: blank(), grouper: Grouper::default() }
    }

    /// The red state that best predicts what follows `edge`, for when a test cannot decide.
    fn likeliest(&mut self, frontier: &Frontier<StateCounts>, edge: EdgeId) -> StateId {
        self.root.recount(frontier.corpus, frontier.edge(edge).suffixes.iter().copied());
        let scores = (0..).zip(&frontier.states).map(|(state, tally)| (state, tally.predicts(&self.root)));
        scores.reduce(|best, next| if next.1 > best.1 { next } else { best }).map_or(0, |(state, _)| state)
    }
}

pub(super) fn learn(corpus: &Corpus, rules: Rules, progress: &dyn Progress) -> Result<Routes> {
    let mut frontier = Frontier::new(corpus, StateCounts::new(corpus));
    frontier.states[0].starts = corpus.starts.len() as u32;
    let mut tester = Tester::new(corpus, if rules.corrected { CORRECTED_LEVELS } else { PAPER_LEVELS });
    let ln_level = |tests: f64| (rules.significance / if rules.corrected { tests } else { 1.0 }).ln();
    let mut settled = 0;
    while let Some(edge) = frontier.most_visited() {
        let is_full = frontier.states.len() >= rules.max_states;
        if is_full || (rules.corrected && frontier.edge(edge).suffixes.len() < ENOUGH as usize) {
            let target = tester.likeliest(&frontier, edge);
            frontier.merge(edge, target);
        } else if let Some(split) =
            tester.best_split(&frontier, edge).filter(|split| split.ln_p < ln_level(split.tried as f64))
        {
            frontier.split(edge, split.first_cell);
        } else if let Some((red, _)) =
            tester.best_merge(&frontier, edge).filter(|&(_, ln_p)| ln_p > ln_level(MERGE_STRICTNESS))
        {
            frontier.merge(edge, red);
        } else {
            frontier.colour(edge);
        }
        let now: u64 = frontier.states.iter().map(|tally| u64::from(tally.total)).sum();
        progress.step(now - std::mem::replace(&mut settled, now))?;
    }
    Ok(frontier.structure())
}
