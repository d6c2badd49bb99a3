//! The red-blue framework: a finished core of red states, and the transitions that lead out of it.
//!
//! No prefix tree is built. A blue transition holds the positions on the corpus at which its cases go on, and its
//! subtree is those suffixes, grouped only when a test needs them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cells::Cell;
use super::corpus::{Corpus, Token};
use super::routes::{Guard, MISSING, Routes, StateId};
use crate::log::Symbol;

pub(super) type EdgeId = u32;

pub(super) struct Edge {
    from: StateId,
    symbol: Symbol,
    /// The red state that it enters. None while it is blue.
    pub target: Option<StateId>,
    /// While it is blue, the position after each event that fires it.
    pub suffixes: Vec<u32>,
}

/// What a learner keeps for each red state.
pub(super) trait Summary: Clone {
    /// Takes note of a token that was read in this state.
    fn add(&mut self, corpus: &Corpus, token: Token);
}

pub(super) struct Frontier<'a, S> {
    pub corpus: &'a Corpus<'a>,
    pub states: Vec<S>,
    pub edges: Vec<Edge>,
    /// Gives the edge of a state and token.
    pub routes: Routes,
    blank: S,
    /// Blue edges by their number of suffixes. An entry is stale once that has changed.
    queue: BinaryHeap<(usize, Reverse<EdgeId>)>,
    changed: Vec<EdgeId>,
    is_changed: Vec<bool>,
}

impl<'a, S: Summary> Frontier<'a, S> {
    /// A red start state that all cases of the `corpus` have entered. `blank` is the summary of no tokens.
    pub fn new(corpus: &'a Corpus<'a>, blank: S) -> Self {
        let (routes, states, queue) = (Routes::new(1, corpus), vec![blank.clone()], BinaryHeap::new());
        let mut frontier = Self {
            corpus,
            states,
            edges: Vec::new(),
            routes,
            blank,
            queue,
            changed: Vec::new(),
            is_changed: Vec::new(),
        };
        corpus.starts.iter().for_each(|&start| frontier.push(0, start));
        frontier
    }

    #[inline]
    pub fn edge(&self, id: EdgeId) -> &Edge {
        &self.edges[id as usize]
    }

    /// The blue edge that is fired most often. It must be merged, split or coloured before the next call.
    pub fn most_visited(&mut self) -> Option<EdgeId> {
        for id in self.changed.drain(..) {
            self.is_changed[id as usize] = false;
            let visits = self.edges[id as usize].suffixes.len();
            self.queue.extend((visits > 0).then_some((visits, Reverse(id))));
        }
        std::iter::from_fn(|| self.queue.pop())
            .find(|&(visits, id)| self.edges[id.0 as usize].suffixes.len() == visits)
            .map(|(_, id)| id.0)
    }

    /// The `count` blue edges that are fired most often. Unlike the most visited, they may be left as they are.
    pub fn fringe(&mut self, count: usize) -> Vec<EdgeId> {
        let mut edges: Vec<EdgeId> = std::iter::from_fn(|| self.most_visited()).take(count).collect();
        edges.dedup();
        edges.iter().for_each(|&edge| self.touch(edge));
        edges
    }

    /// Sends a blue edge to the red state `target`, and its suffixes on from there.
    pub fn merge(&mut self, id: EdgeId, target: StateId) {
        let edge = &mut self.edges[id as usize];
        edge.target = Some(target);
        std::mem::take(&mut edge.suffixes).into_iter().for_each(|position| self.push(target, position));
    }

    /// Makes the state that a blue edge enters red.
    pub fn colour(&mut self, id: EdgeId) {
        self.states.push(self.blank.clone());
        let state = self.routes.add_state();
        self.merge(id, state);
    }

    /// Gives the cells of a blue edge from `first_cell` on to a new one.
    pub fn split(&mut self, id: EdgeId, first_cell: Cell) {
        let Edge { from, symbol, ref mut suffixes, .. } = self.edges[id as usize];
        let later = suffixes.extract_if(.., |position| self.corpus.at(*position - 1).cell >= first_cell).collect();
        let new = self.add_edge(from, symbol, later);
        let mut guards: Vec<Guard> = self.routes.guards(from, symbol).collect();
        guards.insert(guards.partition_point(|guard| guard.first_cell < first_cell), Guard { first_cell, value: new });
        self.routes.set_guards(from, symbol, &guards);
        self.touch(id);
        self.touch(new);
    }

    /// The red states' transitions. Edges that are still blue are missing.
    pub fn structure(&self) -> Routes {
        let mut structure = Routes::new(self.states.len(), self.corpus);
        for edge in &self.edges {
            let target = |guard: Guard| Some(Guard { value: self.edge(guard.value).target?, ..guard });
            let guards: Vec<Guard> = self.routes.guards(edge.from, edge.symbol).filter_map(target).collect();
            structure.set_guards(edge.from, edge.symbol, &guards);
        }
        structure
    }

    /// Runs a suffix through the red states, until it ends or stops at a blue edge.
    #[inline]
    fn push(&mut self, mut state: StateId, mut position: u32) {
        loop {
            let token = self.corpus.at(position);
            self.states[state as usize].add(self.corpus, token);
            if !self.corpus.is_event(token) {
                return;
            }
            position += 1;
            let mut id = self.routes.get(state, token);
            if id == MISSING {
                id = self.add_edge(state, token.symbol(), Vec::new());
                self.routes.set(state, token.symbol(), id);
            }
            let edge = &mut self.edges[id as usize];
            let Some(target) = edge.target else {
                edge.suffixes.push(position);
                return self.touch(id);
            };
            state = target;
        }
    }

    fn add_edge(&mut self, from: StateId, symbol: Symbol, suffixes: Vec<u32>) -> EdgeId {
        self.edges.push(Edge { from, symbol, target: None, suffixes });
        self.is_changed.push(false);
        self.edges.len() as EdgeId - 1
    }

    #[inline]
    fn touch(&mut self, id: EdgeId) {
        if !std::mem::replace(&mut self.is_changed[id as usize], true) {
            self.changed.push(id);
        }
    }
}

/// Sorts items into groups by a small number. Reused, so that a call costs nothing for the numbers that are absent.
#[derive(Default)]
pub(super) struct Grouper {
    places: Vec<u32>,
}

impl Grouper {
    /// The groups in order of first appearance, each with its items in their order.
    pub fn group<T>(&mut self, items: impl IntoIterator<Item = (u32, T)>) -> Vec<(u32, Vec<T>)> {
        let mut groups: Vec<(u32, Vec<T>)> = Vec::new();
        for (key, item) in items {
            if self.places.len() <= key as usize {
                self.places.resize(key as usize + 1, 0);
            }
            let place = &mut self.places[key as usize];
            if *place == 0 {
                groups.push((key, Vec::new()));
                *place = groups.len() as u32;
            }
            groups[*place as usize - 1].1.push(item);
        }
        groups.iter().for_each(|(key, _)| self.places[*key as usize] = 0);
        groups
    }
}
