//! The evidence for merging and splitting: how much likelier the labels become.
//!
//! Cases that end in the same state should share a label. Without time they must, each agreement is worth one bit,
//! and this is EDSM's score. With time they may differ below a blue transition, where a split may yet part them.

use std::f64::consts::LN_2;

use foldhash::HashMap;

use super::suffixes::{Suffixes, Verdicts};
use crate::log::Symbol;
use crate::models::automaton::cells::Cell;
use crate::models::automaton::corpus::{Corpus, Token};
use crate::models::automaton::frontier::{EdgeId, Frontier, Summary};
use crate::models::automaton::routes::{MISSING, StateId};
use crate::stats::ln_rising;

/// The chance assumed that a transition has no guard waiting to be found.
const UNGUARDED: f64 = 0.88;
/// A tolerant learner's chance that a red state has both labels.
const TOLERATED: f64 = 0.1;

impl Summary for Verdicts {
    #[inline]
    fn add(&mut self, corpus: &Corpus, token: Token) {
        if !corpus.is_event(token) {
            self[usize::from(token.symbol() == corpus.shape.end())] += 1;
        }
    }
}

/// The log-probability of the labels of cases that end together, if with the chance `doubt` they may differ.
fn ln_labels([rejected, accepted]: Verdicts, doubt: f64) -> f64 {
    let ln_mixed =
        || doubt.ln() + ln_rising(0.5, rejected) + ln_rising(0.5, accepted) - ln_rising(1.0, rejected + accepted);
    match (rejected.min(accepted), rejected + accepted) {
        (_, 0) => 0.0,
        (0, total) if total == 1 || doubt == 0.0 => -LN_2,
        (0, _) => ((1.0 - doubt) / 2.0 + ln_mixed().exp()).ln(),
        _ => ln_mixed(),
    }
}

/// The labels below one blue edge.
#[derive(Default)]
struct Subtree {
    /// How many of the edge's suffixes have been counted.
    counted: usize,
    by_symbols: HashMap<u32, Verdicts>,
    by_tokens: HashMap<u32, Verdicts>,
}

/// Where a case ends up: in a red state, or below the transition of a red state and token.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Red(StateId),
    Below { state: StateId, symbol: Symbol, edge: EdgeId, suffix: u32 },
}

pub(super) struct Judge<'a> {
    suffixes: &'a Suffixes,
    is_timed: bool,
    /// Whether a red state may have both labels, for a later stage to sort out.
    is_tolerant: bool,
    subtrees: Vec<Subtree>,
    /// Each suffix of a merge on trial: its place, the number of its tokens, and its position.
    arrivals: Vec<(Place, u32, u32)>,
}

impl<'a> Judge<'a> {
    pub fn new(corpus: &Corpus, suffixes: &'a Suffixes, is_tolerant: bool) -> Self {
        Self { suffixes, is_timed: corpus.cells.len() > 1, is_tolerant, subtrees: Vec::new(), arrivals: Vec::new() }
    }

    /// Must be called when an edge loses suffixes.
    pub fn forget(&mut self, edge: EdgeId) {
        self.subtrees.get_mut(edge as usize).map(std::mem::take);
    }

    fn subtree(&mut self, frontier: &Frontier<Verdicts>, edge: EdgeId) -> &Subtree {
        self.subtrees.resize_with(frontier.edges.len(), Subtree::default);
        let (subtree, positions) = (&mut self.subtrees[edge as usize], &frontier.edge(edge).suffixes);
        for &at in &positions[std::mem::replace(&mut subtree.counted, positions.len())..] {
            subtree.by_symbols.entry(self.suffixes.by_symbols[at as usize]).or_default()[self.suffixes.side(at)] += 1;
            subtree.by_tokens.entry(self.suffixes.by_tokens[at as usize - 1]).or_default()[self.suffixes.side(at)] += 1;
        }
        subtree
    }

    /// The chance that one of so many `transitions` has a guard.
    fn doubt(&self, transitions: u32) -> f64 {
        if self.is_timed { 1.0 - UNGUARDED.powi(transitions.min(100) as i32) } else { 0.0 }
    }

    /// The log-probability of the labels below `edge`, once it is known that the edge itself has no guard.
    pub fn apart(&self, frontier: &Frontier<Verdicts>, edge: EdgeId) -> f64 {
        self.groups(frontier, edge).1.iter().map(|&(verdicts, doubt)| ln_labels(verdicts, doubt)).sum()
    }

    /// The group of each of the edge's suffixes, and each group's labels and doubt.
    fn groups(&self, frontier: &Frontier<Verdicts>, edge: EdgeId) -> (Vec<usize>, Vec<(Verdicts, f64)>) {
        let (mut numbers, mut groups) = (HashMap::default(), Vec::new());
        let members = frontier.edge(edge).suffixes.iter().map(|&at| {
            let group = *numbers.entry(self.suffixes.by_symbols[at as usize]).or_insert_with(|| {
                // A little doubt even for cases that end at once keeps their evidence finite.
                groups.push(([0, 0], self.doubt(self.suffixes.lengths[at as usize]).max(self.doubt(1) / 4.0)));
                groups.len() - 1
            });
            groups[group].0[self.suffixes.side(at)] += 1;
            group
        });
        (members.collect(), groups)
    }

    /// The log-probability of the labels below `edge` if it is merged into `red`, given all other labels.
    ///
    /// Minus infinity if cases with different labels could then never be parted.
    pub fn merged(&mut self, frontier: &Frontier<Verdicts>, edge: EdgeId, red: StateId) -> f64 {
        let (corpus, suffixes, mut arrivals) = (frontier.corpus, self.suffixes, std::mem::take(&mut self.arrivals));
        arrivals.clear();
        for &start in &frontier.edge(edge).suffixes {
            let (mut state, mut at) = (red, start);
            let arrival = loop {
                let token = corpus.at(at);
                if !corpus.is_event(token) {
                    break (Place::Red(state), 0, at);
                }
                let next = frontier.routes.get(state, token);
                at += 1;
                match if next == edge {
                    Some(red)
                } else {
                    frontier.edges.get(next as usize).and_then(|edge| edge.target)
                } {
                    Some(target) => state = target,
                    None => {
                        let place = Place::Below {
                            state,
                            symbol: token.symbol(),
                            edge: next,
                            suffix: suffixes.by_symbols[at as usize],
                        };
                        break (place, suffixes.by_tokens[at as usize - 1], at);
                    }
                }
            };
            // Most merges are wrong, and show it within a few cases.
            if !self.is_tolerant && self.present(frontier, arrival).1[1 - suffixes.side(at)] > 0 {
                self.arrivals = arrivals;
                return f64::NEG_INFINITY;
            }
            arrivals.push(arrival);
        }
        arrivals.sort_unstable();
        let mut sum = 0.0;
        for together in arrivals.chunk_by(|one, next| one.0 == next.0) {
            let clash = together
                .windows(2)
                .any(|pair| pair[0].1 == pair[1].1 && suffixes.side(pair[0].2) != suffixes.side(pair[1].2));
            let before = self.present(frontier, together[0]).0;
            let mut after = before;
            together.iter().for_each(|arrival| after[suffixes.side(arrival.2)] += 1);
            let doubt = match together[0] {
                (Place::Red(_), ..) => f64::from(self.is_tolerant) * TOLERATED,
                (.., at) => self.doubt(suffixes.lengths[at as usize] + 1),
            };
            sum += if clash && !self.is_tolerant {
                f64::NEG_INFINITY
            } else {
                ln_labels(after, doubt) - ln_labels(before, doubt)
            };
        }
        self.arrivals = arrivals;
        sum
    }

    /// The labels that are at a place already, and those of them that no split could part from the newcomer.
    fn present(
        &mut self,
        frontier: &Frontier<Verdicts>,
        (place, tokens, _): (Place, u32, u32),
    ) -> (Verdicts, Verdicts) {
        match place {
            Place::Red(state) => (frontier.states[state as usize], frontier.states[state as usize]),
            Place::Below { edge: MISSING, .. } => Default::default(),
            Place::Below { edge, suffix, .. } => {
                let subtree = self.subtree(frontier, edge);
                let find = |labels: &HashMap<u32, Verdicts>, key: u32| labels.get(&key).copied().unwrap_or_default();
                (find(&subtree.by_symbols, suffix), find(&subtree.by_tokens, tokens))
            }
        }
    }

    /// The first cell of the later side of the best split of `edge`, and its evidence less the cost of choosing it.
    pub fn best_split(&self, frontier: &Frontier<Verdicts>, edge: EdgeId) -> Option<(Cell, f64)> {
        let (members, groups) = self.groups(frontier, edge);
        let mut by_cell: Vec<(Cell, usize, usize)> = frontier
            .edge(edge)
            .suffixes
            .iter()
            .zip(members)
            .map(|(&at, group)| (frontier.corpus.at(at - 1).cell, group, self.suffixes.side(at)))
            .collect();
        by_cell.sort_unstable();
        let (mut earlier, mut evidence, mut splits) = (vec![[0, 0]; groups.len()], 0.0, Vec::new());
        for (&(cell, group, side), &(next_cell, ..)) in by_cell.iter().zip(&by_cell[1..]) {
            let (all, doubt) = groups[group];
            let parted =
                |part: Verdicts| ln_labels(part, doubt) + ln_labels([all[0] - part[0], all[1] - part[1]], doubt);
            evidence -= parted(earlier[group]);
            earlier[group][side] += 1;
            evidence += parted(earlier[group]);
            splits.extend((next_cell != cell).then_some((next_cell, evidence)));
        }
        let cost = (splits.len() as f64 / (1.0 - UNGUARDED)).ln();
        splits
            .into_iter()
            .max_by(|one, other| one.1.total_cmp(&other.1))
            .map(|(cell, evidence)| (cell, evidence - cost))
    }

    /// Whether two cases with different labels differ in nothing after `edge`, so that it must be split.
    pub fn is_torn(&self, frontier: &Frontier<Verdicts>, edge: EdgeId) -> bool {
        let mut sides = HashMap::default();
        let mut clashes = |&at: &u32| {
            *sides.entry(self.suffixes.by_tokens[at as usize]).or_insert(self.suffixes.side(at))
                != self.suffixes.side(at)
        };
        !self.is_tolerant && frontier.edge(edge).suffixes.iter().any(&mut clashes)
    }
}
