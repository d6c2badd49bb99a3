//! Adding a state, and dropping one.

use super::candidate::Candidate;
use super::lookahead::{Slots, emissions};
use super::problem::Problem;
use crate::log::Symbol;
use crate::models::automaton::cells::Cell;
use crate::models::automaton::routes::{Guard, Routes, StateId};

/// A transition that is fired less often cannot pay for a state.
const LEAST_VISITS: usize = 4;
/// This many of the moves that look best at a glance are judged exactly.
const SHORTLIST: usize = 48;

/// A transition that could have a state of its own.
pub(super) struct Growth {
    state: StateId,
    symbol: Symbol,
    cell: Cell,
    pub target: StateId,
    /// The evidence gained by parting its successors from the rest of its target's, before paying for the state.
    pub gain: f64,
}

/// The transitions whose successors fit their target worst, worst first.
pub(super) fn growths(problem: &Problem, candidate: &Candidate) -> Vec<Growth> {
    let (slots, emissions) = (Slots::new(problem, candidate, usize::MAX), emissions(problem, candidate));
    let mut part = vec![0; problem.row_length()];
    let recount = |part: &mut [u32], slot: usize| {
        part.fill(0);
        slots.positions(slot).iter().for_each(|&at| part[problem.column_at(at as usize + 1)] += 1);
    };
    let mut glances: Vec<(f64, usize)> = (0..slots.all.len())
        .filter(|&slot| {
            slots.positions(slot).len() >= LEAST_VISITS && Some(slots.all[slot].state) != candidate.pricing.sink
        })
        .map(|slot| {
            recount(&mut part, slot);
            let in_target = emissions[slots.all[slot].target as usize..].iter().step_by(candidate.states());
            let now: f64 = part.iter().zip(in_target).map(|(&count, &ln)| f64::from(count) * f64::from(ln)).sum();
            (candidate.evidence(problem, &part) - now, slot)
        })
        .collect();
    glances.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut growths: Vec<Growth> = (glances.into_iter().take(SHORTLIST))
        .filter_map(|(_, index)| {
            let (slot, whole) = (slots.all[index], candidate.row(slots.all[index].target));
            recount(&mut part, index);
            let rest: Vec<u32> = whole.iter().zip(&part).map(|(whole, part)| whole - part).collect();
            let gain = candidate.evidence(problem, &part) + candidate.evidence(problem, &rest)
                - candidate.evidence(problem, whole);
            (part != whole).then_some(Growth {
                state: slot.state,
                symbol: slot.symbol,
                cell: slot.first_cell,
                target: slot.target,
                gain,
            })
        })
        .collect();
    growths.sort_by(|one, other| other.gain.total_cmp(&one.gain));
    growths
}

/// The routes with a new state for each of `growths`, which goes on as the old target does.
pub(super) fn grown(candidate: &Candidate, growths: &[&Growth]) -> Routes {
    let mut routes = candidate.routes.clone();
    for growth in growths {
        let new = routes.copy_state(growth.target);
        let mut guards: Vec<Guard> = routes.guards(growth.state, growth.symbol).collect();
        let fired = guards.partition_point(|guard| guard.first_cell <= growth.cell) - 1;
        guards[fired].value = new;
        routes.set_guards(growth.state, growth.symbol, &guards);
    }
    routes
}

/// Two states that could be one.
pub(super) struct Union {
    pub kept: StateId,
    pub dropped: StateId,
    /// The evidence gained by pooling their counts, and the nats saved in naming targets.
    pub gain: f64,
}

/// Each state with the one most like it, the most alike first.
pub(super) fn unions(problem: &Problem, candidate: &Candidate) -> Vec<Union> {
    let (states, emissions) = (candidate.states(), emissions(problem, candidate));
    let own: Vec<f64> = candidate.rows().map(|row| candidate.evidence(problem, row)).collect();
    let mut pairs: Vec<(usize, usize)> = (candidate.rows().enumerate())
        .filter_map(|(state, row)| {
            let mut fits = vec![0.0; states];
            for (&count, column) in row.iter().zip(emissions.chunks_exact(states)).filter(|(count, _)| **count > 0) {
                fits.iter_mut().zip(column).for_each(|(fit, ln)| *fit += count as f32 * ln);
            }
            let likest =
                (0..states).filter(|&other| other != state).max_by(|&one, &other| fits[one].total_cmp(&fits[other]))?;
            Some((state.min(likest), state.max(likest)))
        })
        .collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs.retain(|&(one, other)| candidate.pricing.sink.is_none_or(|sink| ![one, other].contains(&(sink as usize))));
    let mut unions: Vec<Union> = (pairs.into_iter())
        .map(|(kept, dropped)| {
            let rows = [kept, dropped].map(|state| candidate.row(state as StateId));
            let pooled: Vec<u32> = rows[0].iter().zip(rows[1]).map(|(one, other)| one + other).collect();
            let [one, other, both] = [rows[0], rows[1], &pooled].map(|row| problem.counts(row).events.count());
            let saved = (one + other - both) as f64 * (states as f64).min(candidate.pricing.targets + 1.0).ln();
            let gain = candidate.evidence(problem, &pooled) - own[kept] - own[dropped] + saved;
            Union { kept: kept as StateId, dropped: dropped as StateId, gain }
        })
        .collect();
    unions.sort_by(|one, other| other.gain.total_cmp(&one.gain));
    unions
}

/// The routes with each of `unions` made. For each symbol, the state that read it more often decides the way on.
pub(super) fn united(problem: &Problem, candidate: &Candidate, unions: &[&Union]) -> Routes {
    let mut routes = candidate.routes.clone();
    let mut targets: Vec<StateId> = (0..candidate.states() as StateId).collect();
    for &&Union { kept, dropped, .. } in unions {
        targets[dropped as usize] = kept;
        for symbol in problem.symbols() {
            let count = |state: StateId| problem.count_of(candidate.row(state), symbol);
            if count(dropped) > count(kept) {
                routes.set_guards(kept, symbol, &candidate.routes.guards(dropped, symbol).collect::<Vec<_>>());
            }
        }
    }
    routes.map_values(|target| targets[target as usize]);
    routes
}
