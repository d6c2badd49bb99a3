//! Hill climbing: a move is kept only if the score, computed anew, rises.

use super::candidate::{Candidate, Pricing};
use super::problem::Problem;
use super::reaim::{changed, proposals};
use super::resize::{grown, growths, unions, united};
use crate::Progress;
use crate::models::automaton::routes::Routes;

/// A rise in score smaller than this is rounding.
const RISE: f64 = 1e-3;
/// Single moves of each kind that are tried before giving up.
const SINGLE_TRIES: usize = 3;
/// A state is dropped on trial only if that looks no worse than this, in nats.
const LEAST_PROMISE: f64 = -10.0;
/// States are added several at a time only if each promises more nats than this.
const SURE_GROWTH: f64 = 25.0;
/// How often a structure that has gained or lost a state may be re-aimed before it is judged.
const TRIAL_REAIMS: usize = 2;
/// The work allowed to a climber, in positions times states. A billion take about a second.
const BUDGET: f64 = 4e9;
/// Running the corpus through a structure costs as much as this many states do in a backward pass.
const PASS_OVERHEAD: usize = 8;

pub(super) struct Climber<'a> {
    pub problem: &'a Problem<'a>,
    progress: &'a dyn Progress,
    /// The work left, in positions times states. It is counted, not timed, so that results repeat.
    budget: f64,
}

impl<'a> Climber<'a> {
    pub fn new(problem: &'a Problem<'a>, progress: &'a dyn Progress) -> Self {
        Self { problem, progress, budget: BUDGET }
    }

    pub fn is_spent(&self) -> bool {
        self.budget <= 0.0 || self.progress.cancelled()
    }

    /// Lets one more climb finish, even if the budget is spent.
    pub fn grant_last_climb(&mut self) {
        self.budget = self.budget.max(BUDGET / 4.0);
    }

    fn pay(&mut self, states: usize, columns: usize) {
        self.budget -= (self.problem.kind_at.len() * states + 4 * self.problem.row_length() * columns) as f64;
    }

    fn evaluate(&mut self, routes: Routes, pricing: Pricing) -> Candidate {
        self.pay(PASS_OVERHEAD, routes.states());
        Candidate::new(self.problem, routes, pricing)
    }

    /// Climbs until no move helps.
    pub fn climb_from(&mut self, routes: Routes, pricing: Pricing) -> Candidate {
        let mut best = self.evaluate(routes, pricing);
        best.tune(self.problem);
        loop {
            while self.reaim(&mut best, SINGLE_TRIES) {}
            let resized = self.drop_states(&mut best) | self.grow_states(&mut best);
            if self.is_spent() || (best.tune(self.problem) < 1.0 && !resized) {
                return best;
            }
        }
    }

    /// Makes all promising changes of target, or failing that the better half, and so on. Says whether any helped.
    fn reaim(&mut self, best: &mut Candidate, single_tries: usize) -> bool {
        if self.is_spent() {
            return false;
        }
        self.pay(best.states() + 2 * PASS_OVERHEAD, 4 * best.states());
        let changes = proposals(self.problem, best);
        for part in batches(changes.len(), single_tries) {
            let next = self.evaluate(changed(best, &changes[part]), best.pricing);
            if next.score > best.score + RISE {
                *best = next;
                return true;
            }
        }
        false
    }

    fn grow_states(&mut self, best: &mut Candidate) -> bool {
        let room = self.problem.max_states.saturating_sub(best.states());
        if room == 0 || self.is_spent() {
            return false;
        }
        self.pay(2 * PASS_OVERHEAD, 16 * best.states());
        let growths = growths(self.problem, best);
        let mut is_taken = vec![false; best.states()];
        let mut promising: Vec<_> = growths.iter().filter(|growth| growth.gain > 0.0).collect();
        promising.retain(|growth| {
            Some(growth.target) == best.pricing.sink || !std::mem::replace(&mut is_taken[growth.target as usize], true)
        });
        let sure = promising.iter().take(room).take_while(|growth| growth.gain > SURE_GROWTH).count();
        let parts = batches(sure, 0).chain((0..promising.len().min(SINGLE_TRIES)).map(|one| one..one + 1));
        parts.into_iter().any(|part| self.attempt(grown(best, &promising[part]), best))
    }

    fn drop_states(&mut self, best: &mut Candidate) -> bool {
        if self.is_spent() {
            return false;
        }
        self.pay(0, 8 * best.states());
        let unions = unions(self.problem, best);
        let mut is_taken = vec![false; best.states()];
        let mut promising: Vec<_> = unions.iter().filter(|union| union.gain > LEAST_PROMISE).collect();
        promising.retain(|union| {
            let both = [union.kept, union.dropped].map(|state| state as usize);
            let is_free = both.iter().all(|&state| !is_taken[state]);
            both.into_iter().for_each(|state| is_taken[state] |= is_free);
            is_free
        });
        let sure = promising.iter().take_while(|union| union.gain > 0.0).count();
        let parts = batches(sure, 0).chain((0..promising.len().min(SINGLE_TRIES)).map(|one| one..one + 1));
        parts.into_iter().any(|part| self.attempt(united(self.problem, best, &promising[part]), best))
    }

    /// Takes `routes` if they beat `best` after a little re-aiming.
    fn attempt(&mut self, routes: Routes, best: &mut Candidate) -> bool {
        let mut next = self.evaluate(routes, best.pricing);
        for _ in 0..TRIAL_REAIMS {
            if next.score > best.score + RISE || !self.reaim(&mut next, 1) {
                break;
            }
        }
        let is_better = next.score > best.score + RISE;
        if is_better {
            *best = next;
        }
        is_better
    }
}

/// Of `count` moves: all, the first half, the first quarter and so on, then the first few one at a time.
fn batches(count: usize, singles: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let halves = std::iter::successors(Some(count), |count| Some(count / 2)).take_while(|&count| count > 1);
    halves.map(|count| 0..count).chain((0..count.min(singles)).map(|one| one..one + 1))
}
