//! A fitted probabilistic deterministic real-time automaton (PDRTA).

use serde::{Deserialize, Serialize};

use super::count::StructureCounts;
use super::prior::{Means, Prior, Weights};
use super::routes::StateId;
use super::states::{Move, State, size, usual_targets};
use super::{Method, views};
use crate::Table;
use crate::log::Symbol;
use crate::models::cases::{Cases, Step};
use crate::models::encoding::{Encoding, Shape};
use crate::models::graph::Graph;
use crate::models::process::{Process, Terms};
use crate::models::step_delays::StepDelays;
use crate::stats::posterior;

/// The paper's probabilities are the counts' shares. This much smoothing only keeps unseen events finite.
const PAPER_WEIGHTS: Weights = Weights::all(0.01);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedAutomaton {
    method: Method,
    weights: Weights,
    /// The number of cases that had no events.
    empty_cases: u32,
    /// State 0 is the start.
    pub(super) states: Vec<State>,
}

#[derive(Clone, Debug)]
pub(crate) struct Automaton {
    pub saved: SavedAutomaton,
    shape: Shape,
    means: Means,
    /// The log-probabilities that a case has events, and that it has none.
    ln_emptiness: [f64; 2],
    logarithms: Vec<Logarithms>,
    /// What to take from a bin's log-probability to get that of one delay in it. Zero but for `rti-plus`.
    ln_widths: Vec<f64>,
    usual_targets: Vec<Option<StateId>>,
}

/// A state's log-probabilities.
#[derive(Clone, Debug)]
struct Logarithms {
    /// That of each move's event, given that the case goes on.
    events: Vec<f64>,
    /// Those of going on and of ending.
    endings: [f64; 2],
    /// The share left to the background, for events not seen here.
    left_over: f64,
    /// Those of the bins, for each move in turn if delays go by event.
    bins: Vec<f64>,
}

/// Where a case is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cursor {
    /// Before its first event.
    Start,
    In(StateId),
    /// Its start is open, and it has not yet shown where it is.
    Lost,
}

impl Cursor {
    /// `u32::MAX` if it is lost.
    fn state(self) -> u32 {
        match self {
            Self::Start => 0,
            Self::In(state) => state,
            Self::Lost => u32::MAX,
        }
    }
}

impl Automaton {
    /// Smooths counted `states` as `method` calls for.
    pub(super) fn fit(mut states: Vec<State>, method: Method, empty_cases: u32, encoding: &Encoding) -> Self {
        let mut weights = PAPER_WEIGHTS;
        if method != Method::RtiPlus {
            let means = &Means::of(encoding.shape(), states.iter().map(State::counts));
            let prior = Prior { means, weights: Weights::all(2.0), allows_event_delays: method != Method::Greedy };
            weights = prior.fitted(states.iter().map(State::counts));
            for state in &mut states {
                let (_, by_event) = Prior { weights, ..prior }.delay_evidence(state.counts().events);
                state.delays_by_event = by_event;
            }
        }
        Self::new(SavedAutomaton { method, weights, empty_cases, states }, encoding)
    }

    pub fn structure(&self) -> &[State] {
        &self.saved.states
    }

    /// The same structure, with the counts of some `tallies` of it in place of its own.
    pub fn refitted(&self, tallies: Vec<StructureCounts>, encoding: &Encoding) -> Self {
        let states = tallies
            .into_iter()
            .reduce(StructureCounts::plus)
            .map_or_else(|| self.saved.states.clone(), |sum| sum.finish(encoding));
        Self::fit(states, self.saved.method, self.saved.empty_cases, encoding)
    }

    /// None if `saved` does not fit the encoding.
    pub fn of_saved(saved: SavedAutomaton, encoding: &Encoding) -> Option<Self> {
        (State::all_sound(&saved.states, encoding.shape()) && saved.weights.is_sound())
            .then(|| Self::new(saved, encoding))
    }

    fn new(saved: SavedAutomaton, encoding: &Encoding) -> Self {
        let (shape, weights) = (encoding.shape(), saved.weights);
        let means = Means::of(shape, saved.states.iter().map(State::counts));
        let (background, prior) = (&means.background, Prior { means: &means, weights, allows_event_delays: true });
        let logarithms = (saved.states.iter())
            .map(|state| {
                let total = state.visits() - f64::from(state.ends) + weights.events;
                let ln_event = |found: &Move| {
                    ((f64::from(found.count()) + weights.events * background.outcomes[usize::from(found.event)])
                        / total)
                        .ln()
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
                    events: state.moves.iter().map(ln_event).collect(),
                    endings: prior.endings(state.counts().goes_and_ends()).map(f64::ln),
                    left_over: (weights.events / total).ln(),
                    bins,
                }
            })
            .collect();
        let ln_emptiness = shape.emptiness(saved.states[0].starts.into(), saved.empty_cases.into()).map(f64::ln);
        let divides = encoding.timing.as_ref().filter(|_| saved.method == Method::RtiPlus);
        let ln_widths = (0..shape.bins).map(|bin| divides.map_or(0.0, |timing| timing.width(bin).ln())).collect();
        Self {
            usual_targets: usual_targets(&saved.states, shape),
            saved,
            shape,
            means,
            ln_emptiness,
            logarithms,
            ln_widths,
        }
    }

    /// The state at the cursor, with the place of `symbol` among its moves.
    #[inline]
    fn locate(&self, cursor: Cursor, symbol: Symbol) -> Option<(usize, Option<usize>)> {
        let state = match cursor {
            Cursor::Start => 0,
            Cursor::In(state) => state as usize,
            Cursor::Lost => return None,
        };
        Some((state, self.saved.states[state].find(symbol)))
    }

    /// The log-probabilities of going on and of ending.
    #[inline]
    fn ln_endings(&self, cursor: Cursor) -> [f64; 2] {
        match cursor {
            Cursor::Start => self.ln_emptiness,
            Cursor::In(state) => self.logarithms[state as usize].endings,
            Cursor::Lost => self.means.endings.map(f64::ln),
        }
    }

    #[inline]
    fn ln_event(&self, place: Option<(usize, Option<usize>)>, symbol: Symbol) -> f64 {
        let overall = || self.means.background.outcomes[symbol.index()].ln();
        match place {
            Some((state, Some(found))) => self.logarithms[state].events[found],
            Some((state, None)) => self.logarithms[state].left_over + overall(),
            None => overall(),
        }
    }

    #[inline]
    fn ln_bin(&self, place: Option<(usize, Option<usize>)>, symbol: Symbol, bin: usize) -> f64 {
        match place {
            Some((state, _)) if !self.saved.states[state].delays_by_event => self.logarithms[state].bins[bin],
            Some((state, Some(found))) => self.logarithms[state].bins[found * self.shape.bins + bin],
            _ => self.means.background.bins_of(symbol)[bin].ln(),
        }
    }
}

impl Process for Automaton {
    type Cursor = Cursor;

    fn start(&self, open: bool) -> Cursor {
        if open { Cursor::Lost } else { Cursor::Start }
    }

    #[inline]
    fn advance(&self, cursor: &mut Cursor, step: Step) -> Terms {
        let place = self.locate(*cursor, step.symbol);
        let event = self.ln_endings(*cursor)[0] + self.ln_event(place, step.symbol);
        let target = match place {
            Some((state, Some(found))) => Some(self.saved.states[state].moves[found].target(step.delay)),
            // A known event says where the case is. An unknown one is passed over.
            _ => self.usual_targets[step.symbol.index()].or(place.map(|(state, _)| state as StateId)),
        };
        *cursor = target.map_or(Cursor::Lost, Cursor::In);
        let delay = step.bin().map_or(0.0, |bin| self.ln_bin(place, step.symbol, bin) - self.ln_widths[bin]);
        Terms { event, delay, ending: 0.0 }
    }

    fn ending(&self, cursor: &Cursor) -> f64 {
        self.ln_endings(*cursor)[1]
    }

    fn next_outcomes(&self, cursor: &Cursor) -> Vec<f64> {
        let [going_on, ending] = self.ln_endings(*cursor);
        let events = Symbol::first(self.shape.symbols + 1)
            .map(|symbol| going_on + self.ln_event(self.locate(*cursor, symbol), symbol));
        events.chain([ending]).map(f64::exp).collect()
    }

    fn finite_state(&self, cursor: &Cursor) -> Option<usize> {
        match *cursor {
            Cursor::Start => Some(0),
            Cursor::In(state) => Some(state as usize + 1),
            Cursor::Lost => None,
        }
    }

    fn next_bins(&self, cursor: &Self::Cursor, symbol: Symbol) -> Vec<f64> {
        let place = self.locate(*cursor, symbol);
        (0..self.shape.bins).map(|bin| self.ln_bin(place, symbol, bin).exp()).collect()
    }

    fn situation(&self, cursor: &Cursor, _: Symbol) -> u32 {
        cursor.state()
    }

    fn waiting_states(&self, cases: &Cases) -> Option<Vec<u32>> {
        let mut states = Vec::with_capacity(cases.event_count());
        for &span in cases.spans.iter() {
            let mut before = self.start(span.censoring.open_start);
            self.walk(cases.encoded, span, |&after, _| states.push(std::mem::replace(&mut before, after).state()));
        }
        Some(states)
    }

    fn states(&self, cases: &Cases) -> Vec<u32> {
        self.states_at_cursor(cases, |cursor| cursor.state())
    }

    fn state_name(&self, _: &Encoding, state: u32) -> String {
        if state == u32::MAX { String::new() } else { state.to_string() }
    }

    fn graph(&self, encoding: &Encoding, delays: &StepDelays) -> Graph {
        views::graph(&self.saved.states, encoding, delays)
    }

    fn table<'a>(&'a self, encoding: &'a Encoding) -> Table<'a> {
        views::table(&self.saved.states, encoding)
    }

    fn describe(&self) -> String {
        let timed = if self.shape.bins > 0 { "timed " } else { "" };
        format!("{timed}automaton with {}", size(&self.saved.states))
    }
}
