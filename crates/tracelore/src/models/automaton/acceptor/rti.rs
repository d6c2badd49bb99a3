//! RTI: red-blue merging and splitting, driven by the evidence of labels. Without time it is blue-fringe EDSM.

use super::evidence::Judge;
use super::suffixes::{Suffixes, Verdicts};
use crate::models::automaton::cells::Cell;
use crate::models::automaton::corpus::Corpus;
use crate::models::automaton::frontier::{EdgeId, Frontier};
use crate::models::automaton::routes::{Routes, StateId};
use crate::{Progress, Result};

/// Merges are compared among this many of the busiest blue edges, as long as that costs no more than [`PAIRS`] tests.
const FRINGE: usize = 128;
const PAIRS: usize = 40_000;

enum Move {
    Split(Cell),
    Merge(StateId),
    Colour,
}

/// A structure in which no state has both labels, unless it is `tolerant`. That one stops at `max_states`.
pub(super) fn learn(
    corpus: &Corpus,
    suffixes: &Suffixes,
    tolerant: bool,
    max_states: usize,
    progress: &dyn Progress,
) -> Result<Routes> {
    let (mut frontier, mut judge) =
        (Frontier::new(corpus, Verdicts::default()), Judge::new(corpus, suffixes, tolerant));
    let mut settled = 0;
    while frontier.states.len() < max_states
        && let Some((edge, chosen)) = choose(&mut frontier, &mut judge)
    {
        judge.forget(edge);
        match chosen {
            Move::Split(first_cell) => frontier.split(edge, first_cell),
            Move::Merge(red) => frontier.merge(edge, red),
            Move::Colour => frontier.colour(edge),
        }
        let now: u64 = frontier.states.iter().flatten().map(|&cases| u64::from(cases)).sum();
        progress.step(now - std::mem::replace(&mut settled, now))?;
    }
    Ok(frontier.structure())
}

/// A split or a new state where one is called for, and otherwise the merge with the most evidence.
fn choose(frontier: &mut Frontier<Verdicts>, judge: &mut Judge) -> Option<(EdgeId, Move)> {
    let is_timed = frontier.corpus.cells.len() > 1;
    let states = frontier.states.len();
    // A rare transition seems to need a state of its own when it only lacks the cases that would show its guard.
    let fringe =
        frontier.fringe(if is_timed { 1 } else { (PAIRS / states / (1 + states / 256).pow(2)).clamp(1, FRINGE) });
    let mut best: Option<(f64, EdgeId, StateId)> = None;
    for edge in fringe {
        let split = if is_timed { judge.best_split(frontier, edge) } else { None };
        if let Some((cell, _)) = split.filter(|&(_, evidence)| evidence > 0.0 || judge.is_torn(frontier, edge)) {
            return Some((edge, Move::Split(cell)));
        }
        let apart = judge.apart(frontier, edge);
        let merges = (0..states as StateId).map(|red| (judge.merged(frontier, edge, red) - apart, edge, red));
        let merge = merges.reduce(|best, next| if next.0 > best.0 + 1e-9 { next } else { best })?;
        // A new state costs the naming of its transitions, so slight evidence against a merge is not enough.
        if merge.0 < -(states as f64 + 1.0).ln() {
            return Some((edge, Move::Colour));
        }
        best = best.filter(|best| best.0 + 1e-9 >= merge.0).or(Some(merge));
    }
    best.map(|(_, edge, red)| (edge, Move::Merge(red)))
}
