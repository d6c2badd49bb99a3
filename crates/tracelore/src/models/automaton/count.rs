//! From a learned structure to [`State`]s: count what the cases do in it, and place its guards on the delay axis.

use std::cmp::Reverse;

use super::cells::Cells;
use super::routes::{MISSING, Routes, StateId};
use super::states::{Move, State, Transition, usual_targets};
use crate::log::Unit;
use crate::log::times::NO_DELAY;
use crate::models::cases::{Cases, Step};
use crate::models::encoding::Symbol;

/// A move while it is being counted.
struct Tallied {
    state: StateId,
    found: Move,
    /// The least and greatest delay that fired each transition.
    extremes: Vec<[i64; 2]>,
}

struct Counter<'a> {
    cases: &'a Cases<'a>,
    structure: &'a Routes,
    cells: &'a Cells,
    /// States × symbols: the index in `moves`, or `MISSING`.
    places: Vec<u32>,
    moves: Vec<Tallied>,
    ends: Vec<u32>,
    usual_targets: Vec<Option<StateId>>,
}

/// Runs `cases` through `structure`. Only what they visit is kept, with the states in breadth-first order.
pub(super) fn count(structure: &Routes, cells: &Cells, cases: &Cases) -> Vec<State> {
    let shape = cases.shape();
    let (places, ends) = (vec![MISSING; structure.states() * shape.symbols], vec![0; structure.states()]);
    let mut counter = Counter { cases, structure, cells, places, moves: Vec::new(), ends, usual_targets: Vec::new() };
    counter.run(false);
    if cases.spans.iter().any(|span| span.edges.open_start) {
        counter.usual_targets = usual_targets(&counter.states(), shape);
        counter.run(true);
    }
    let mut states = counter.states();
    states[0].starts = cases.spans.iter().filter(|span| !span.edges.open_start && span.len() > 0).count() as u32;
    in_reading_order(states)
}

impl Counter<'_> {
    /// Counts the cases whose start is open, or the others.
    fn run(&mut self, open_start: bool) {
        for &span in self.cases.spans.iter().filter(|span| span.edges.open_start == open_start && span.len() > 0) {
            let mut state = (!open_start).then_some(0);
            for step in self.cases.encoded.steps(span) {
                state = match state {
                    Some(state) => Some(self.add(state, step)),
                    None => self.usual_targets[usize::from(step.symbol)],
                };
            }
            if let Some(state) = state.filter(|_| !span.edges.open_end) {
                self.ends[state as usize] += 1;
            }
        }
    }

    #[inline]
    fn add(&mut self, state: StateId, step: Step) -> StateId {
        let index = state as usize * self.cases.encoding.events.len() + usize::from(step.symbol);
        if self.places[index] == MISSING {
            self.places[index] = self.moves.len() as u32;
            self.moves.push(self.new_move(state, step.symbol));
        }
        let Tallied { found, extremes, .. } = &mut self.moves[self.places[index] as usize];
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
        let transitions: Vec<Transition> = (self.structure.guards(state, event))
            .map(|guard| Transition {
                min_delay: self.cells.least_delay(guard.first_cell),
                to: if guard.value == MISSING { usual } else { guard.value },
                count: 0,
            })
            .collect();
        let extremes = vec![[i64::MAX, NO_DELAY]; transitions.len()];
        Tallied { state, found: Move { event, delays: vec![0; self.cases.shape().bins], transitions }, extremes }
    }

    fn states(&self) -> Vec<State> {
        let unit = self.cases.encoding.timing.as_ref().map(|timing| timing.unit);
        let mut states: Vec<State> = self.ends.iter().map(|&ends| State { ends, ..State::default() }).collect();
        for &place in self.places.iter().filter(|&&place| place != MISSING) {
            let tallied = &self.moves[place as usize];
            let transitions = fired_transitions(tallied, unit);
            states[tallied.state as usize].moves.push(Move {
                transitions,
                delays: tallied.found.delays.clone(),
                ..tallied.found
            });
        }
        states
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
