//! The states of a fitted automaton, with the counts that its probabilities come from.

use serde::{Deserialize, Serialize};

use super::prior::{Counts, Tallied};
use super::routes::StateId;
use crate::log::Symbol;
use crate::log::times::NO_DELAY;
use crate::models::encoding::Shape;
use crate::words::count;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    /// The number of cases that read their first event here.
    pub starts: u32,
    /// The number of cases that ended here after an event.
    pub ends: u32,
    /// Whether each event has its own distribution of delays, or all share the state's.
    pub delays_by_event: bool,
    /// What happened here, in order of symbol.
    pub moves: Vec<Move>,
}

/// One event in one state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Move {
    pub event: Symbol,
    /// Its delays by bin.
    pub delays: Vec<u32>,
    /// In order of delay. The last has no upper end.
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Transition {
    /// The least delay that fires it. -1 takes in events that have no delay.
    pub min_delay: i64,
    pub to: StateId,
    pub count: u32,
}

impl State {
    pub fn visits(&self) -> f64 {
        self.moves.iter().map(|found| f64::from(found.count())).sum::<f64>() + f64::from(self.ends)
    }

    /// The delays of all its events, by bin.
    pub fn delays(&self, bins: usize) -> Vec<u32> {
        (0..bins).map(|bin| self.moves.iter().fold(0, |sum, found| found.delays[bin].saturating_add(sum))).collect()
    }

    #[inline]
    pub fn find(&self, symbol: Symbol) -> Option<usize> {
        self.moves.binary_search_by_key(&symbol, |found| found.event).ok()
    }

    pub(super) fn counts(&self) -> Counts<impl Iterator<Item = Tallied<'_>> + Clone> {
        let events = self.moves.iter().map(|found| (found.event, found.count(), &found.delays[..]));
        Counts { events, starts: self.starts, ends: self.ends }
    }

    /// Whether `states`, as read from a file, make an automaton of this shape.
    pub fn all_sound(states: &[Self], shape: Shape) -> bool {
        !states.is_empty() && states.iter().all(|state| state.is_sound(shape, states.len()))
    }

    fn is_sound(&self, shape: Shape, states: usize) -> bool {
        let is_sound = |found: &Move| {
            found.event < shape.unseen()
                && found.delays.len() == shape.bins
                && found.transitions.first().is_some_and(|first| (NO_DELAY..=0).contains(&first.min_delay))
                && found.transitions.is_sorted_by(|one, next| one.min_delay < next.min_delay)
                && found.transitions.iter().all(|transition| (transition.to as usize) < states && transition.count > 0)
        };
        self.moves.is_sorted_by(|one, next| one.event < next.event)
            && self.moves.iter().all(is_sound)
            && (shape.has_endings || self.ends == 0)
    }
}

impl Move {
    pub fn count(&self) -> u32 {
        self.transitions.iter().fold(0, |sum, transition| transition.count.saturating_add(sum))
    }

    /// The state that `delay` leads to. If no event here ever lacked a delay, one that does goes the commonest way.
    #[inline]
    pub fn target(&self, delay: i64) -> StateId {
        let fired = self.transitions.iter().rfind(|transition| transition.min_delay <= delay);
        fired
            .or_else(|| self.transitions.iter().max_by_key(|transition| transition.count))
            .map_or(0, |transition| transition.to)
    }

    /// Each transition with the greatest delay that fires it, if there is one.
    pub fn bounded(&self) -> impl Iterator<Item = (&Transition, Option<i64>)> {
        let next = |index: usize| self.transitions.get(index + 1).map(|next| next.min_delay - 1);
        self.transitions.iter().enumerate().map(move |(index, transition)| (transition, next(index)))
    }
}

/// No case ends before its first event, so the search saves a state by ending cases in the start. If none goes on
/// from there, that would only look like a loop, and the end gets a state of its own.
pub(super) fn part_end_from_start(states: &mut Vec<State>) {
    let ([goes, ends], end) = (states[0].counts().goes_and_ends(), states.len() as StateId);
    if goes > 0 || ends == 0 {
        return;
    }
    let transitions = states.iter_mut().flat_map(|state| &mut state.moves).flat_map(|found| &mut found.transitions);
    transitions.filter(|transition| transition.to == 0).for_each(|transition| transition.to = end);
    states[0].ends = 0;
    states.push(State { ends, ..State::default() });
}

/// The numbers of states and transitions, in words.
pub(super) fn size(states: &[State]) -> String {
    let transitions = states.iter().flat_map(|state| &state.moves).map(|found| found.transitions.len()).sum();
    format!("{} and {}", count(states.len(), "state"), count(transitions, "transition"))
}

/// For each symbol, the state that it most often leads to. A case that has left the automaton comes back in there.
pub(super) fn usual_targets(states: &[State], shape: Shape) -> Vec<Option<StateId>> {
    let mut arrivals: Vec<(Symbol, StateId, u32)> = (states.iter().flat_map(|state| &state.moves))
        .flat_map(|found| found.transitions.iter().map(|transition| (found.event, transition.to, transition.count)))
        .collect();
    arrivals.sort_unstable();
    let mut best = vec![(0, None); shape.outcomes()];
    for same in arrivals.chunk_by(|one, next| (one.0, one.1) == (next.0, next.1)) {
        let (total, best) = (same.iter().map(|arrival| u64::from(arrival.2)).sum(), &mut best[usize::from(same[0].0)]);
        if total > best.0 {
            *best = (total, Some(same[0].1));
        }
    }
    best.into_iter().map(|(_, state)| state).collect()
}
