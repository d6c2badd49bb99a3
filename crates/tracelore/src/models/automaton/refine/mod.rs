//! The default learner: a search for the structure with the best penalised likelihood.
//!
//! It climbs from the greedy learner's result. If that leaves something unexplained, two longer searches run side by
//! side: one goes on from there, and one builds a structure from nothing with a [sink](candidate::Sink). Each is
//! shaken out of its local optima. A large log is searched on a sample, and the result climbs on ever larger ones.

mod candidate;
mod climb;
mod lookahead;
mod problem;
mod reaim;
mod resize;
mod shake;

use super::cells::Cells;
use super::corpus::Corpus;
use super::greedy::{self, Rules};
use super::routes::{Routes, StateId};
use super::{AutomatonOptions, anchored};
use crate::models::cases::Cases;
use crate::progress::Quiet;
use crate::stats::seeded;
use crate::{Progress, Result};
use candidate::{Candidate, Pricing};
use climb::Climber;
use problem::{Goal, Problem};

const MAX_STATES: usize = 512;
/// A very large alphabet gets fewer states, so that their counts are no more than this many.
const MAX_COUNTS: usize = 4 << 20;
/// The first sample has about this many events, and each later one [`SAMPLE_GROWTH`] times as many.
const FIRST_SAMPLE: usize = 300_000;
const SAMPLE_GROWTH: usize = 8;
const LARGEST_SAMPLE: usize = 4_000_000;

/// The most states that the search can give `corpus`.
pub(super) fn state_limit(corpus: &Corpus) -> usize {
    (MAX_COUNTS / problem::row_length(corpus)).clamp(2, MAX_STATES)
}

/// `patience` is the number of shakes in a row that may fail before a search gives up.
pub(super) fn learn(
    cases: &Cases,
    cells: &Cells,
    rules: Rules,
    patience: usize,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Routes> {
    let (mut size, mut found) = (FIRST_SAMPLE, None);
    loop {
        let corpus = Corpus::new(&anchored(&cases.sample(size, seed)), cells);
        let problem = Problem::new(&corpus, Goal::Events, rules.max_states.min(state_limit(&corpus)));
        let mut climber = Climber::new(&problem, progress);
        let best = if let Some((routes, pricing)) = found {
            climber.climb_from(routes, pricing)
        } else {
            let greedy =
                greedy::learn(&corpus, Rules { max_states: problem.max_states, ..rules }, &Quiet::new(progress))?;
            search(&problem, climber.climb_from(greedy, Pricing::default()), patience, seed, progress)
        };
        progress.step(0)?;
        if size >= cases.event_count().min(LARGEST_SAMPLE) {
            return Ok(best.routes);
        }
        (size, found) = ((size * SAMPLE_GROWTH).min(LARGEST_SAMPLE), Some((best.routes, best.pricing)));
    }
}

/// Searches from `routes` for the structure that best tells accepted cases from rejected ones.
pub(super) fn fit_labels(corpus: &Corpus, routes: Routes, seed: u64, progress: &dyn Progress) -> Result<Routes> {
    let problem = Problem::new(corpus, Goal::Labels, state_limit(corpus));
    let first = Climber::new(&problem, progress).climb_from(routes, Pricing::default());
    let best = search(&problem, first, AutomatonOptions::default().patience, seed, progress);
    progress.step(0).map(|()| best.routes)
}

fn search(problem: &Problem, first: Candidate, patience: usize, seed: u64, progress: &dyn Progress) -> Candidate {
    if patience == 0 || problem.max_states < 2 || shake::explains_all(problem, &first) {
        return first;
    }
    let pricing = first.pricing;
    let go_on = || {
        let mut climber = Climber::new(problem, progress);
        let start = better(first, climber.climb_from(chain(problem), pricing));
        shake::search(&mut climber, start, patience, &mut seeded(seed, 1))
    };
    let afresh = || {
        let (mut climber, (routes, pricing)) = (Climber::new(problem, progress), Pricing::with_sink(problem, pricing));
        let start = climber.climb_from(routes, pricing);
        let sunk = shake::search(&mut climber, start, patience, &mut seeded(seed, 2));
        climber.grant_last_climb();
        climber.climb_from(sunk.routes, Pricing { sink: None, ..sunk.pricing })
    };
    let (one, other) = rayon::join(go_on, afresh);
    better(one, other)
}

fn better(one: Candidate, other: Candidate) -> Candidate {
    if other.score > one.score { other } else { one }
}

/// A first-order chain as an automaton: a state after each symbol, or after each of the commonest and one for the rest.
fn chain(problem: &Problem) -> Routes {
    let shares = &problem.means.background.outcomes;
    let mut symbols: Vec<_> = problem.symbols().collect();
    symbols.sort_by(|&one, &other| shares[usize::from(other)].total_cmp(&shares[usize::from(one)]));
    let states = (symbols.len() + 1).min(problem.max_states);
    let mut routes = Routes::new(states, problem.corpus);
    for (rank, symbol) in symbols.into_iter().enumerate() {
        (0..states).for_each(|state| routes.set(state as StateId, symbol, (rank + 1).min(states - 1) as StateId));
    }
    routes
}
