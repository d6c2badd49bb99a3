//! A structure with its counts and its score.
//!
//! The score is the log marginal likelihood under Dirichlet priors, less the length of the structure's description.

use super::problem::{Goal, Problem};
use crate::log::Symbol;
use crate::models::automaton::prior::{Prior, Weights, marginal};
use crate::models::automaton::routes::{Guard, Routes, StateId};
use crate::stats::{best_weight, ln_rising};

/// What a cut costs beyond naming its place and its target: most transitions have none.
const CUT_SURCHARGE: f64 = 1.5;

/// The weight of the prior on a state's labels. It is low, since they should all be the same.
pub(super) const LABEL_WEIGHT: f64 = 0.3;

/// What it costs to lead somewhere other than the sink, beyond naming the state.
const TARGET_SURCHARGE: f64 = 2.0;

/// A state that is never left, and that takes every transition whose target is not yet known.
///
/// One wrong target spoils the counts of all states after it, until none stands out enough to be recognised. Cases
/// that fall into the sink spoil nothing, so a small true core can grow outwards.
pub(super) type Sink = Option<StateId>;

/// The terms on which a structure is scored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pricing {
    pub weights: Weights,
    /// The weight of the prior on targets. It is low where an event nearly always leads to the same state, as in
    /// most real logs, and such targets are then cheap.
    pub targets: f64,
    pub sink: Sink,
}

impl Default for Pricing {
    fn default() -> Self {
        Self { weights: Weights::all(4.0), targets: 8.0, sink: None }
    }
}

impl Pricing {
    /// A start state that leads only to a sink, and the pricing to go with it.
    pub fn with_sink(problem: &Problem, like: Self) -> (Routes, Self) {
        let mut routes = Routes::new(2, problem.corpus);
        problem.symbols().for_each(|symbol| (0..2).for_each(|state| routes.set(state, symbol, 1)));
        (routes, Self { sink: Some(1), ..like })
    }
}

#[derive(Clone)]
pub(super) struct Candidate {
    /// Has a target for every state and symbol. Every state is visited.
    pub routes: Routes,
    pub pricing: Pricing,
    /// The state in which each position is read.
    pub path: Vec<u16>,
    /// States × the problem's row length.
    counts: Vec<u32>,
    /// Symbols × states: the transitions on each symbol into each state.
    arrivals: Vec<u32>,
    cuts: usize,
    pub score: f64,
}

impl Candidate {
    /// Runs the corpus through `routes`. A missing transition leads to the start.
    pub fn new(problem: &Problem, mut routes: Routes, mut pricing: Pricing) -> Self {
        let (corpus, row_length) = (problem.corpus, problem.row_length());
        let (mut path, mut counts) = (Vec::with_capacity(corpus.tokens.len()), vec![0; routes.states() * row_length]);
        let mut state = 0;
        routes.fill_missing(0);
        path.extend(corpus.tokens.iter().zip(&problem.kind_at).map(|(&token, &kind)| {
            counts[state as usize * row_length + problem.columns[kind as usize] as usize] += 1;
            let next = if corpus.is_event(token) { routes.get(state, token) } else { 0 };
            std::mem::replace(&mut state, next) as u16
        }));
        counts[row_length - 1] = corpus.starts.len() as u32;
        let mut visited: Vec<bool> = counts.chunks(row_length).map(|row| row.iter().any(|&count| count > 0)).collect();
        visited[0] = true;
        if visited.contains(&false) {
            let numbers;
            (routes, numbers) = routes.retain(&visited);
            pricing.sink = pricing.sink.filter(|&sink| visited[sink as usize]).map(|sink| numbers[sink as usize]);
            path.iter_mut().for_each(|state| *state = numbers[usize::from(*state)] as u16);
            counts = counts
                .chunks(row_length)
                .zip(&visited)
                .filter(|(_, visited)| **visited)
                .flat_map(|(row, _)| row)
                .copied()
                .collect();
        }
        let mut candidate = Self { routes, pricing, path, counts, arrivals: Vec::new(), cuts: 0, score: 0.0 };
        candidate.complete_routes(problem);
        candidate.score = candidate.total(problem);
        candidate
    }

    pub fn states(&self) -> usize {
        self.routes.states()
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, u32> {
        self.counts.chunks_exact(self.counts.len() / self.states())
    }

    pub fn row(&self, state: StateId) -> &[u32] {
        self.rows().nth(state as usize).expect("the state exists")
    }

    pub fn prior<'a>(&self, problem: &'a Problem) -> Prior<'a> {
        Prior { means: &problem.means, weights: self.pricing.weights, allows_event_delays: true }
    }

    /// The log marginal likelihood of a `row` of counts.
    pub fn evidence(&self, problem: &Problem, row: &[u32]) -> f64 {
        match problem.goal {
            Goal::Events => self.prior(problem).evidence(problem.counts(row)),
            Goal::Labels => marginal(problem.mark_columns().into_iter().map(|column| (row[column], 0.5)), LABEL_WEIGHT),
        }
    }

    pub fn arrivals(&self, symbol: Symbol) -> &[u32] {
        &self.arrivals[symbol.index() * self.states()..][..self.states()]
    }

    /// Where `symbol` leads from a state that has not read it.
    pub fn usual_target(&self, symbol: Symbol) -> StateId {
        let commonest =
            || (0..self.states()).rev().max_by_key(|&state| self.arrivals(symbol)[state]).unwrap_or(0) as StateId;
        self.pricing.sink.unwrap_or_else(commonest)
    }

    /// Counts the transitions in use, and sends each of the others where its symbol usually leads.
    fn complete_routes(&mut self, problem: &Problem) {
        let states = self.states();
        self.arrivals = vec![0; problem.symbols().len() * states];
        let mut unused = Vec::new();
        for symbol in problem.symbols() {
            for state in 0..states as StateId {
                if problem.count_of(self.row(state), symbol) == 0 {
                    unused.push(state);
                    continue;
                }
                for (place, guard) in self.routes.guards(state, symbol).enumerate() {
                    self.arrivals[symbol.index() * states + guard.value as usize] += 1;
                    self.cuts += usize::from(place > 0);
                }
            }
            let usual = self.usual_target(symbol);
            unused.drain(..).for_each(|state| self.routes.set(state, symbol, usual));
        }
    }

    /// The nats needed to name each target for a state and `symbol` whose guards are now `present`.
    pub fn target_prices(&self, symbol: Symbol, present: &[Guard]) -> Vec<f32> {
        if let Some(sink) = self.pricing.sink {
            return (0..self.states() as StateId)
                .map(|state| if state == sink { 0.0 } else { self.price_beside_sink() as f32 })
                .collect();
        }
        let (mut others, strength) = (self.arrivals(symbol).to_vec(), self.pricing.targets as f32);
        present.iter().for_each(|guard| others[guard.value as usize] -= 1);
        let (total, share) = (others.iter().sum::<u32>() as f32 + strength, strength / others.len() as f32);
        let of_none = (total / share).ln();
        others
            .into_iter()
            .map(|count| if count == 0 { of_none } else { (total / (count as f32 + share)).ln() })
            .collect()
    }

    fn price_beside_sink(&self) -> f64 {
        (self.states() as f64).ln() + TARGET_SURCHARGE
    }

    fn total(&self, problem: &Problem) -> f64 {
        let evidence: f64 = self.rows().map(|row| self.evidence(problem, row)).sum();
        evidence - self.targets_length(self.pricing.targets) - self.cuts as f64 * cut_length(problem)
    }

    /// The nats needed to name all targets, each symbol's being drawn from a distribution of its own.
    fn targets_length(&self, strength: f64) -> f64 {
        if let Some(sink) = self.pricing.sink {
            let named: u32 =
                self.arrivals.chunks(self.states()).map(|row| row.iter().sum::<u32>() - row[sink as usize]).sum();
            return f64::from(named) * self.price_beside_sink();
        }
        let share = strength / self.states() as f64;
        let length = |row: &[u32]| {
            ln_rising(strength, row.iter().sum()) - row.iter().map(|&count| ln_rising(share, count)).sum::<f64>()
        };
        self.arrivals.chunks(self.states()).map(length).sum()
    }

    /// Fits the priors' weights to the counts, and returns the gain in score.
    pub fn tune(&mut self, problem: &Problem) -> f64 {
        let weights = match problem.goal {
            Goal::Events => self.prior(problem).fitted(self.rows().map(|row| problem.counts(row))),
            Goal::Labels => self.pricing.weights,
        };
        self.pricing = Pricing {
            weights,
            targets: best_weight(self.pricing.targets, |strength| -self.targets_length(strength)),
            ..self.pricing
        };
        let before = self.score;
        self.score = self.total(problem);
        self.score - before
    }
}

/// The nats needed to say that there is a cut, and where.
pub(super) fn cut_length(problem: &Problem) -> f64 {
    (problem.corpus.cells.len() as f64).ln() + CUT_SURCHARGE
}
