//! The random PDRTAs of the RTI+ paper's section 4.

use rand::RngExt;
use rand::seq::index;

use super::routes::StateId;
use super::states::{Move, State, Transition};
use super::{Automaton, Method};
use crate::log::{Alphabet, Symbol, Unit};
use crate::models::encoding::Encoding;
use crate::models::kinds::Fitted;
use crate::models::options::MAX_BINS;
use crate::models::timing::Timing;
use crate::models::{Endings, Model};
use crate::stats::{Bins, DEFAULT_SEED, Random, seeded};
use crate::{Error, Result};

/// A model file holds counts, so probabilities are kept as shares of this many visits to each state.
const VISITS: f64 = 1e8;
const MAX_TRANSITIONS: usize = 1_000_000;

/// The size of a random automaton. The default is the paper's.
#[derive(Clone, Debug)]
pub struct RandomAutomaton {
    /// The number of states, all of which can be reached.
    pub states: usize,
    /// The number of event types.
    pub symbols: usize,
    /// The number of transitions that are split in two by a guard.
    pub splits: usize,
    /// The number of possible delays, which run from zero.
    pub delays: usize,
    /// The number of equal bins that the delays fall in.
    pub bins: usize,
    /// The mean number of events in a sampled case.
    pub mean_length: f64,
    /// Fixes the draw.
    pub seed: u64,
}

impl Default for RandomAutomaton {
    fn default() -> Self {
        Self { states: 8, symbols: 4, splits: 4, delays: 100, bins: 10, mean_length: 10.0, seed: DEFAULT_SEED }
    }
}

impl RandomAutomaton {
    /// Draws the automaton. Each probability is a uniform number, normalised within its distribution.
    ///
    /// # Errors
    ///
    /// `Error::Usage` if a size is out of range.
    pub fn generate(&self) -> Result<Model> {
        self.check()?;
        let random = &mut seeded(self.seed, 0);
        let bins = Bins::new((0..self.bins).map(|bin| (bin * self.delays).div_ceil(self.bins) as i64));
        let timing = Timing::flat(Unit { decimals: 0, seconds: false }, bins, self.delays as i64 - 1);
        let name = |symbol: usize| match self.symbols {
            ..=26 => char::from(b'a' + symbol as u8).to_string(),
            symbols => format!("e{symbol:0width$}", width = symbols.to_string().len()),
        };
        let events = Alphabet((0..self.symbols).map(name).collect());
        let encoding = Encoding {
            events,
            timing: Some(timing),
            endings: Endings::None,
            mean_length: self.mean_length,
            reading: None,
            others: None,
        };
        let states =
            self.transitions(random).chunks(self.symbols).map(|row| self.state(row, &encoding, random)).collect();
        Ok(Model {
            fitted: Fitted::Automaton(Automaton::fit(states, Method::RtiPlus, 0, &encoding)),
            encoding,
            delays: Box::default(),
        })
    }

    fn check(&self) -> Result<()> {
        let transitions = self.states.saturating_mul(self.symbols);
        let problem = if !(1..=MAX_TRANSITIONS).contains(&transitions) || self.symbols > 10_000 {
            "states times symbols must lie between 1 and a million, with at most 10,000 symbols"
        } else if self.splits > transitions || (self.splits > 0 && self.states.min(self.delays) < 2) {
            "each split needs a transition of its own, two states and two delays"
        } else if !(1..=self.delays.min(MAX_BINS)).contains(&self.bins) || self.delays > u32::MAX as usize {
            "there must be from 1 to 250 bins, and from as many to 4 billion delays"
        } else if !(1.0..=1e6).contains(&self.mean_length) {
            "the mean length must lie between 1 and a million"
        } else {
            return Ok(());
        };
        Err(Error::Usage(problem.to_owned()))
    }

    /// States × symbols: the transitions, with no counts yet.
    fn transitions(&self, random: &mut Random) -> Vec<Vec<Transition>> {
        let mut targets: Vec<usize> =
            (0..self.states * self.symbols).map(|_| random.random_range(0..self.states)).collect();
        // Each state is entered from an earlier one. Drawing until all are reached would take for ever with many states.
        let mut free: Vec<usize> = Vec::new();
        for state in 1..self.states {
            free.extend((state - 1) * self.symbols..state * self.symbols);
            targets[free.swap_remove(random.random_range(0..free.len()))] = state;
        }
        let to = |min_delay: usize, to: usize| Transition { min_delay: min_delay as i64, to: to as StateId, count: 0 };
        let mut transitions: Vec<Vec<Transition>> = targets.iter().map(|&target| vec![to(0, target)]).collect();
        for split in index::sample(random, targets.len(), self.splits) {
            let other = (targets[split] + random.random_range(1..self.states)) % self.states;
            transitions[split].push(to(random.random_range(1..self.delays), other));
        }
        transitions
    }

    fn state(&self, row: &[Vec<Transition>], encoding: &Encoding, random: &mut Random) -> State {
        let [events, bins] = [self.symbols, self.bins].map(|size| {
            let weights: Vec<f64> = (0..size).map(|_| random.random()).collect();
            let total: f64 = weights.iter().sum();
            weights.iter().map(|weight| weight / total).collect::<Vec<f64>>()
        });
        let below = |delay: i64| encoding.timing.as_ref().map_or(0.0, |timing| timing.share_below(&bins, delay));
        let moves = Symbol::all().zip(row).zip(events).map(|((event, transitions), chance): ((Symbol, _), f64)| {
            let count = |share: f64| (VISITS * chance * share).ceil().max(1.0) as u32;
            let mut found = Move {
                event,
                delays: bins.iter().map(|&share| count(share)).collect(),
                transitions: transitions.clone(),
            };
            let shares: Vec<f64> = found
                .bounded()
                .map(|(transition, most)| most.map_or(1.0, |most| below(most + 1)) - below(transition.min_delay))
                .collect();
            found.transitions.iter_mut().zip(shares).for_each(|(transition, share)| transition.count = count(share));
            found
        });
        State { moves: moves.collect(), ..State::default() }
    }
}
