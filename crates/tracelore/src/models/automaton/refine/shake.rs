//! The way out of local optima: disturb the best structure, climb again, and keep the result if it is better.

use rand::RngExt;

use super::candidate::Candidate;
use super::climb::Climber;
use super::problem::{Goal, Problem};
use super::resize::{grown, growths};
use crate::models::automaton::routes::{Routes, StateId};
use crate::stats::Random;

/// The share of the transitions, or of the best places for a new state, that a shake changes.
const SHAKEN: f64 = 0.3;
const PLACES_FOR_STATES: usize = 24;
/// Fewer nats than this can be gained by chance.
const WORTHWHILE: f64 = 5.0;

/// Whether more search would find nothing: no transition's successors differ from the rest of its target's, or
/// no state has both labels.
pub(super) fn explains_all(problem: &Problem, candidate: &Candidate) -> bool {
    if problem.goal == Goal::Labels {
        return candidate.rows().all(|row| problem.mark_columns().iter().any(|&column| row[column] == 0));
    }
    growths(problem, candidate).iter().map(|growth| growth.gain.max(0.0)).sum::<f64>() < WORTHWHILE
}

/// Shakes until `patience` shakes in a row have failed, or the climber's budget is spent.
pub(super) fn search(climber: &mut Climber, mut best: Candidate, patience: usize, random: &mut Random) -> Candidate {
    let (problem, mut failures) = (climber.problem, 0);
    while failures < patience && !climber.is_spent() {
        let has_room = best.states() < problem.max_states;
        let shaken = if has_room && failures % 2 == 0 {
            overgrown(problem, &best, random)
        } else {
            forgetful(problem, &best, random)
        };
        let next = climber.climb_from(shaken, best.pricing);
        failures = if next.score > best.score + WORTHWHILE { 0 } else { failures + 1 };
        if next.score > best.score {
            best = next;
        }
    }
    best
}

/// With states added that do not yet pay for themselves.
fn overgrown(problem: &Problem, candidate: &Candidate, random: &mut Random) -> Routes {
    let growths = growths(problem, candidate);
    let chosen = growths.iter().take(PLACES_FOR_STATES).filter(|_| random.random_bool(SHAKEN));
    grown(candidate, &chosen.take(problem.max_states - candidate.states()).collect::<Vec<_>>())
}

/// With some transitions sent where an unseen one would go.
fn forgetful(problem: &Problem, candidate: &Candidate, random: &mut Random) -> Routes {
    let mut routes = candidate.routes.clone();
    for symbol in problem.symbols() {
        let usual = candidate.usual_target(symbol);
        (0..candidate.states() as StateId)
            .filter(|_| random.random_bool(SHAKEN))
            .for_each(|state| routes.set(state, symbol, usual));
    }
    routes
}
