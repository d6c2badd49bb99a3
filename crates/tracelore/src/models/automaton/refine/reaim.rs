//! Choosing anew the targets and guards of each state and symbol, with all others held as they are.

use super::candidate::{Candidate, cut_length};
use super::lookahead::{Slot, Slots, gains};
use super::problem::Problem;
use crate::log::Symbol;
use crate::models::automaton::routes::{Guard, Routes, StateId};

/// A change must promise more than this many nats.
const LEAST_GAIN: f32 = 0.05;

pub(super) struct Change {
    state: StateId,
    symbol: Symbol,
    guards: Vec<Guard>,
    pub gain: f32,
}

/// The candidate's routes with `changes` made.
pub(super) fn changed(candidate: &Candidate, changes: &[Change]) -> Routes {
    let mut routes = candidate.routes.clone();
    changes.iter().for_each(|change| routes.set_guards(change.state, change.symbol, &change.guards));
    routes
}

/// Every change that promises a gain, the most promising first.
pub(super) fn proposals(problem: &Problem, candidate: &Candidate) -> Vec<Change> {
    let slots = Slots::finest(problem, candidate);
    let (gains, cut, mut changes) = (gains(problem, candidate, &slots), cut_length(problem) as f32, Vec::new());
    for (along, own_gains) in
        slots.by_transition(&gains).filter(|(along, _)| Some(along[0].state) != candidate.pricing.sink)
    {
        let Slot { state, symbol, .. } = along[0];
        let present: Vec<Guard> = candidate.routes.guards(state, symbol).collect();
        let prices = candidate.target_prices(symbol, &present);
        let paid = present.iter().map(|guard| prices[guard.value as usize] + cut).sum::<f32>() - cut;
        let (guards, worth) = best_guards(along, own_gains, &prices, cut);
        if worth + paid > LEAST_GAIN {
            changes.push(Change { state, symbol, guards, gain: worth + paid });
        }
    }
    changes.sort_by(|one, other| other.gain.total_cmp(&one.gain));
    changes
}

/// The guards with the highest gain less price, and that figure, by a dynamic programme along the delay axis.
fn best_guards(slots: &[Slot], gains: &[f32], prices: &[f32], cut: f32) -> (Vec<Guard>, f32) {
    let states = prices.len();
    let highest = |values: &[f32]| values.iter().fold(f32::MIN, |best, &value| if value > best { value } else { best });
    // Slots × states: the best worth of the slots so far, if the last goes to that state.
    let (mut worths, mut bests) = (gains.to_vec(), Vec::with_capacity(slots.len()));
    worths.iter_mut().zip(prices).for_each(|(worth, price)| *worth -= price);
    for slot in 1..slots.len() {
        let (before, here) = worths[(slot - 1) * states..].split_at_mut(states);
        let best = highest(before);
        bests.push(best);
        for ((worth, &staying), price) in here.iter_mut().zip(&*before).zip(prices) {
            let cutting = best - cut - price;
            *worth += if staying >= cutting { staying } else { cutting };
        }
    }
    let row = |slot: usize| &worths[slot * states..][..states];
    let leader = |slot: usize, best: f32| row(slot).iter().position(|&worth| worth == best).unwrap_or(0);
    let worth = highest(row(slots.len() - 1));
    let (mut target, mut guards) = (leader(slots.len() - 1, worth), Vec::new());
    for slot in (1..slots.len()).rev() {
        if row(slot - 1)[target] < bests[slot - 1] - cut - prices[target] {
            guards.push(Guard { first_cell: slots[slot].first_cell, value: target as StateId });
            target = leader(slot - 1, bests[slot - 1]);
        }
    }
    guards.push(Guard { first_cell: 0, value: target as StateId });
    guards.reverse();
    (guards, worth)
}
