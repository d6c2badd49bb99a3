//! A fitted probabilistic deterministic real-time automaton (PDRTA).

use serde::{Deserialize, Serialize};

use super::prior::{Prior, Weights};
use super::routes::StateId;
use super::states::{State, usual_targets};
use super::{Method, views};
use crate::Table;
use crate::models::background::Background;
use crate::models::cases::{Encoded, Span, Step};
use crate::models::encoding::{Encoding, Shape, Symbol};
use crate::models::graph::Graph;
use crate::models::process::{Process, Terms};
use crate::stats::posterior;
use crate::words::count;

/// The paper's probabilities are the counts' shares. This much smoothing only keeps unseen events finite.
const PAPER_WEIGHTS: Weights = Weights::all(0.01);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedAutomaton {
    method: Method,
    weights: Weights,
    /// State 0 is the start.
    pub(super) states: Vec<State>,
}

#[derive(Clone, Debug)]
pub(crate) struct Automaton {
    pub saved: SavedAutomaton,
    shape: Shape,
    background: Background,
    logarithms: Vec<Logarithms>,
    /// What to take from a bin's log-probability to get that of one delay in it. Zero but for `rti-plus`.
    ln_widths: Vec<f64>,
    usual_targets: Vec<Option<StateId>>,
}

/// A state's log-probabilities.
#[derive(Clone, Debug)]
struct Logarithms {
    /// That of each move's event.
    events: Vec<f64>,
    ending: f64,
    /// The share left to the background, for events not seen here.
    left_over: f64,
    /// Those of the bins, for each move in turn if delays go by event.
    bins: Vec<f64>,
}

fn background_of(states: &[State], shape: Shape) -> Background {
    Background::new(shape, states.iter().flat_map(|state| state.tallies(shape)))
}

impl Automaton {
    /// Smooths counted `states` as `method` calls for.
    pub(super) fn fit(mut states: Vec<State>, method: Method, encoding: &Encoding) -> Self {
        let (shape, mut weights) = (encoding.shape(), PAPER_WEIGHTS);
        if method != Method::RtiPlus {
            let background = &background_of(&states, shape);
            let prior = Prior { background, weights: Weights::all(2.0), allows_event_delays: method != Method::Greedy };
            weights = prior.fitted(states.iter().map(|state| state.tallies(shape)));
            for state in &mut states {
                state.delays_by_event = Prior { weights, ..prior }.delay_evidence(state.tallies(shape)).1;
            }
        }
        Self::new(SavedAutomaton { method, weights, states }, encoding)
    }

    /// None if `saved` does not fit the encoding.
    pub fn load(saved: SavedAutomaton, encoding: &Encoding) -> Option<Self> {
        let states_are_sound = saved.states.iter().all(|state| state.is_sound(encoding.shape(), saved.states.len()));
        (states_are_sound && !saved.states.is_empty() && saved.weights.is_sound()).then(|| Self::new(saved, encoding))
    }

    fn new(saved: SavedAutomaton, encoding: &Encoding) -> Self {
        let (shape, weights) = (encoding.shape(), saved.weights);
        let background = background_of(&saved.states, shape);
        let logarithms = (saved.states.iter())
            .map(|state| {
                let total = state.visits() + weights.outcomes;
                let ln_outcome = |symbol: Symbol, count: u32| {
                    ((f64::from(count) + weights.outcomes * background.outcomes[usize::from(symbol)]) / total).ln()
                };
                let bins = if state.delays_by_event {
                    let moves = state.moves.iter();
                    moves
                        .flat_map(|found| {
                            posterior(&found.delays, background.bins_of(found.event), weights.event_delays)
                        })
                        .map(f64::ln)
                        .collect()
                } else {
                    posterior(&state.delays(shape.bins), &background.bins, weights.state_delays).map(f64::ln).collect()
                };
                Logarithms {
                    events: state.moves.iter().map(|found| ln_outcome(found.event, found.count())).collect(),
                    ending: ln_outcome(shape.end(), state.ends),
                    left_over: (weights.outcomes / total).ln(),
                    bins,
                }
            })
            .collect();
        let divides = encoding.timing.as_ref().filter(|_| saved.method == Method::RtiPlus);
        let ln_widths = (0..shape.bins).map(|bin| divides.map_or(0.0, |timing| timing.width(bin).ln())).collect();
        Self { usual_targets: usual_targets(&saved.states, shape), saved, shape, background, logarithms, ln_widths }
    }

    /// The state at the cursor, with the place of `symbol` among its moves.
    #[inline]
    fn locate(&self, cursor: Option<StateId>, symbol: Symbol) -> Option<(usize, Option<usize>)> {
        cursor.map(|state| (state as usize, self.saved.states[state as usize].find(symbol)))
    }

    #[inline]
    fn ln_event(&self, place: Option<(usize, Option<usize>)>, symbol: Symbol) -> f64 {
        let overall = || self.background.outcomes[usize::from(symbol)].ln();
        match place {
            Some((state, Some(found))) => self.logarithms[state].events[found],
            Some((state, None)) if symbol == self.shape.end() => self.logarithms[state].ending,
            Some((state, None)) => self.logarithms[state].left_over + overall(),
            None => overall(),
        }
    }

    #[inline]
    fn ln_bin(&self, place: Option<(usize, Option<usize>)>, symbol: Symbol, bin: usize) -> f64 {
        match place {
            Some((state, _)) if !self.saved.states[state].delays_by_event => self.logarithms[state].bins[bin],
            Some((state, Some(found))) => self.logarithms[state].bins[found * self.shape.bins + bin],
            _ => self.background.bins_of(symbol)[bin].ln(),
        }
    }
}

impl Process for Automaton {
    /// None until a case whose start is open has shown where it is.
    type Cursor = Option<StateId>;

    fn start(&self, open: bool) -> Self::Cursor {
        (!open).then_some(0)
    }

    #[inline]
    fn advance(&self, cursor: &mut Self::Cursor, step: Step) -> Terms {
        let place = self.locate(*cursor, step.symbol);
        *cursor = match place {
            Some((state, Some(found))) => Some(self.saved.states[state].moves[found].target(step.delay)),
            // A known event says where the case is. An unknown one is passed over.
            _ => self.usual_targets[usize::from(step.symbol)].or(*cursor),
        };
        let delay = step.bin().map_or(0.0, |bin| self.ln_bin(place, step.symbol, bin) - self.ln_widths[bin]);
        Terms { event: self.ln_event(place, step.symbol), delay, ending: 0.0 }
    }

    fn ending(&self, cursor: &Self::Cursor) -> f64 {
        self.ln_event(cursor.map(|state| (state as usize, None)), self.shape.end())
    }

    fn next_outcomes(&self, cursor: &Self::Cursor) -> Vec<f64> {
        (0..=self.shape.end()).map(|symbol| self.ln_event(self.locate(*cursor, symbol), symbol).exp()).collect()
    }

    fn next_bins(&self, cursor: &Self::Cursor, symbol: Symbol) -> Vec<f64> {
        let place = self.locate(*cursor, symbol);
        (0..self.shape.bins).map(|bin| self.ln_bin(place, symbol, bin).exp()).collect()
    }

    fn states(&self, _: &Encoding, encoded: &Encoded, span: Span) -> Vec<String> {
        let mut names = Vec::with_capacity(span.len());
        self.walk(encoded, span, |cursor, _| names.push(cursor.map_or_else(String::new, |state| state.to_string())));
        names
    }

    fn graph(&self, encoding: &Encoding) -> Graph {
        views::graph(&self.saved.states, encoding)
    }

    fn table<'a>(&'a self, encoding: &'a Encoding) -> Table<'a> {
        views::table(&self.saved.states, encoding)
    }

    fn describe(&self) -> String {
        let states = &self.saved.states;
        let transitions = states.iter().flat_map(|state| &state.moves).map(|found| found.transitions.len()).sum();
        let timed = if self.shape.bins > 0 { "timed " } else { "" };
        format!("{timed}automaton with {} and {}", count(states.len(), "state"), count(transitions, "transition"))
    }
}
