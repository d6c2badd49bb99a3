//! From a learned structure to [`State`]s: count what the cases do in it, and place its guards on the delay axis.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::cells::Cells;
use super::routes::{MISSING, Routes, StateId};
use super::states::{Move, State, Transition, usual_targets};
use crate::log::times::NO_DELAY;
use crate::log::{Symbol, Unit};
use crate::models::cases::{Cases, Step};
use crate::models::encoding::Encoding;

/// A move while it is being counted.
#[derive(Serialize, Deserialize)]
struct Tallied {
    state: StateId,
    found: Move,
    /// The least and greatest delay that fired each transition.
    extremes: Vec<[i64; 2]>,
}

/// What some cases did in a structure. Those of separate cases add up.
#[derive(Serialize, Deserialize)]
pub(crate) struct StructureCounts {
    moves: Vec<Tallied>,
    ends: Vec<u32>,
    starts: u32,
}

/// The least delay and the target of each transition that a state has for an event. A target may be `MISSING`.
type Guards<'a> = &'a dyn Fn(StateId, Symbol) -> Vec<(i64, StateId)>;

struct Counter<'a> {
    cases: &'a Cases<'a>,
    guards: Guards<'a>,
    /// States × symbols: the index in the tally's moves, or `MISSING`.
    places: Vec<u32>,
    tally: StructureCounts,
    usual_targets: Vec<Option<StateId>>,
}

/// Runs `cases` through `structure`. Only what they visit is kept, with the states in breadth-first order.
pub(super) fn count(structure: &Routes, cells: &Cells, cases: &Cases) -> Vec<State> {
    let guards = |state, event| {
        structure.guards(state, event).map(|guard| (cells.least_delay(guard.first_cell), guard.value)).collect()
    };
    let mut counter = Counter::new(cases, &guards, structure.states(), Vec::new());
    counter.run(false);
    if cases.spans.iter().any(|span| span.censoring.open_start) {
        counter.usual_targets = usual_targets(&counter.tally.states(cases.encoding), cases.shape());
        counter.run(true);
    }
    counter.tally.finish(cases.encoding)
}

/// Runs `cases` through the `states` of an automaton that was learned from a sample.
pub(crate) fn recount(states: &[State], cases: &Cases) -> StructureCounts {
    let guards = |state: StateId, event| match states[state as usize].find(event) {
        Some(at) => {
            states[state as usize].moves[at].transitions.iter().map(|known| (known.min_delay, known.to)).collect()
        }
        None => vec![(NO_DELAY, MISSING)],
    };
    let mut counter = Counter::new(cases, &guards, states.len(), usual_targets(states, cases.shape()));
    counter.run(false);
    counter.run(true);
    counter.tally
}

impl StructureCounts {
    pub(super) fn plus(mut self, other: Self) -> Self {
        self.starts += other.starts;
        self.ends.iter_mut().zip(other.ends).for_each(|(sum, ends)| *sum += ends);
        self.moves.extend(other.moves);
        self.moves.sort_by_key(|tallied| (tallied.state, tallied.found.event));
        self.moves.dedup_by(|next, kept| {
            if (next.state, next.found.event) != (kept.state, kept.found.event) {
                return false;
            }
            kept.found.delays.iter_mut().zip(&next.found.delays).for_each(|(sum, count)| *sum += count);
            kept.found
                .transitions
                .iter_mut()
                .zip(&next.found.transitions)
                .for_each(|(sum, more)| sum.count += more.count);
            kept.extremes
                .iter_mut()
                .zip(&next.extremes)
                .for_each(|(both, more)| *both = [both[0].min(more[0]), both[1].max(more[1])]);
            true
        });
        self
    }

    fn states(&self, encoding: &Encoding) -> Vec<State> {
        let unit = encoding.timing.as_ref().map(|timing| timing.unit);
        let mut states: Vec<State> = self.ends.iter().map(|&ends| State { ends, ..State::default() }).collect();
        for tallied in &self.moves {
            let found = Move {
                transitions: fired_transitions(tallied, unit),
                delays: tallied.found.delays.clone(),
                ..tallied.found
            };
            states[tallied.state as usize].moves.push(found);
        }
        states.iter_mut().for_each(|state| state.moves.sort_unstable_by_key(|found| found.event));
        states
    }

    pub(super) fn finish(self, encoding: &Encoding) -> Vec<State> {
        let mut states = self.states(encoding);
        states[0].starts = self.starts;
        in_reading_order(states)
    }
}

impl<'a> Counter<'a> {
    fn new(cases: &'a Cases<'a>, guards: Guards<'a>, states: usize, usual_targets: Vec<Option<StateId>>) -> Self {
        let starts = cases.spans.iter().filter(|span| !span.censoring.open_start && span.len() > 0).count() as u32;
        let tally = StructureCounts { moves: Vec::new(), ends: vec![0; states], starts };
        Self { cases, guards, places: vec![MISSING; states * cases.shape().symbols], tally, usual_targets }
    }

    /// Counts the cases whose start is open, or the others.
    fn run(&mut self, open_start: bool) {
        for &span in self.cases.spans.iter().filter(|span| span.censoring.open_start == open_start && span.len() > 0) {
            let mut state = (!open_start).then_some(0);
            for step in self.cases.encoded.steps(span) {
                state = match state {
                    Some(state) => Some(self.add(state, step)),
                    None => self.usual_targets[step.symbol.index()],
                };
            }
            if let Some(state) = state.filter(|_| !span.censoring.open_end) {
                self.tally.ends[state as usize] += 1;
            }
        }
    }

    #[inline]
    fn add(&mut self, state: StateId, step: Step) -> StateId {
        let index = state as usize * self.cases.encoding.events.len() + step.symbol.index();
        if self.places[index] == MISSING {
            self.places[index] = self.tally.moves.len() as u32;
            self.tally.moves.push(self.new_move(state, step.symbol));
        }
        let Tallied { found, extremes, .. } = &mut self.tally.moves[self.places[index] as usize];
        if let Some(bin) = step.bin() {
            found.delays[bin] += 1;
        }
        let fired = found.transitions[1..].iter().filter(|transition| transition.min_delay <= step.delay).count();
        extremes[fired] = [extremes[fired][0].min(step.delay), extremes[fired][1].max(step.delay)];
        found.transitions[fired].count += 1;
        found.transitions[fired].to
    }

    #[cold]
    fn new_move(&self, state: StateId, event: Symbol) -> Tallied {
        let usual = self.usual_targets.get(usize::from(event)).copied().flatten().unwrap_or(state);
        let transition =
            |(min_delay, to)| Transition { min_delay, to: if to == MISSING { usual } else { to }, count: 0 };
        let transitions: Vec<Transition> = (self.guards)(state, event).into_iter().map(transition).collect();
        let extremes = vec![[i64::MAX, NO_DELAY]; transitions.len()];
        Tallied { state, found: Move { event, delays: vec![0; self.cases.shape().bins], transitions }, extremes }
    }
}

/// The transitions that were fired, each cut from the one before at a round number between their delays.
fn fired_transitions(tallied: &Tallied, unit: Option<Unit>) -> Vec<Transition> {
    let (mut fired, mut greatest): (Vec<Transition>, i64) = (Vec::new(), NO_DELAY);
    for (transition, &[least, most]) in
        tallied.found.transitions.iter().zip(&tallied.extremes).filter(|(one, _)| one.count > 0)
    {
        match (fired.last_mut(), unit) {
            (Some(last), _) if last.to == transition.to => last.count += transition.count,
            (Some(_), Some(unit)) if greatest != NO_DELAY => {
                // Keeping near the middle of the gap leaves room for delays not yet seen on either side.
                // A gap that is just the grain of the clock, as between whole days, has no such delays in it.
                let is_grain = unit.seconds && greatest % (least - greatest) == 0;
                let margin = if is_grain { 0 } else { (0.4 * (least - greatest - 1) as f64) as i64 };
                fired.push(Transition {
                    min_delay: unit.roundest(greatest + margin, least - 1 - margin) + 1,
                    ..*transition
                });
            }
            _ => fired.push(Transition { min_delay: least.min(0), ..*transition }),
        }
        greatest = most;
    }
    fired
}

/// Renumbers the states that can be reached from the start, busier transitions first.
fn in_reading_order(mut states: Vec<State>) -> Vec<State> {
    let (mut order, mut numbers) = (vec![0], vec![None; states.len()]);
    numbers[0] = Some(0);
    let mut ordered = Vec::new();
    while let Some(&old) = order.get(ordered.len()) {
        let mut state = std::mem::take(&mut states[old]);
        let mut transitions: Vec<&mut Transition> =
            state.moves.iter_mut().flat_map(|found| &mut found.transitions).collect();
        transitions.sort_by_key(|transition| Reverse(transition.count));
        for transition in transitions {
            transition.to = *numbers[transition.to as usize].get_or_insert_with(|| {
                order.push(transition.to as usize);
                order.len() as StateId - 1
            });
        }
        ordered.push(state);
    }
    ordered
}
