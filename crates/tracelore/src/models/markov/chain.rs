//! A fitted Markov chain. Probabilities are the counts' shares, backed off as Witten and Bell do.

use foldhash::HashMap;

use super::counts::{Counts, SavedChain};
use super::grams::{GramId, ROOT, start_symbol};
use crate::Table;
use crate::log::Symbol;
use crate::models::background::Background;
use crate::models::cases::{Cases, Step};
use crate::models::encoding::{Encoding, Shape};
use crate::models::graph::Graph;
use crate::models::process::{Process, Terms};
use crate::models::step_delays::StepDelays;
use crate::stats::{WittenBell, posterior};
use crate::words::count;

#[derive(Clone, Debug)]
pub(crate) struct Chain {
    pub(super) counts: Counts,
    shape: Shape,
    background: Background,
    /// For each gram, the log-probability of its last symbol after its prefix.
    ln_probability: Vec<f64>,
    /// For each gram as a context, the logarithm of the share that it leaves to its suffix.
    ln_left_over: Vec<f64>,
    ln_delays: HashMap<(Symbol, Symbol), Vec<f64>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    context: GramId,
    previous: Symbol,
}

impl Chain {
    pub(super) fn new(counts: Counts, shape: Shape) -> Self {
        let grams = &counts.grams.all;
        let outcomes = counts.grams.counted().map(|(_, gram)| (gram.last, gram.count, &[][..]));
        let delays = counts.delays.iter().map(|(&(_, symbol), bins)| (symbol, 0, &bins[..]));
        let background = Background::new(shape, outcomes.chain(delays));

        // An occurrence of a run is one of each of its suffixes too.
        let mut occurrences: Vec<f64> = grams.iter().map(|gram| gram.count.into()).collect();
        for (id, gram) in grams.iter().enumerate().skip(1).rev() {
            occurrences[gram.suffix as usize] += occurrences[id];
        }
        let prefixes = grams.iter().map(|gram| gram.prefix as usize);
        let smoothing = WittenBell::new(grams.len(), prefixes.zip(occurrences.iter().copied()).skip(1));
        let left_over = |id: usize| if id == 0 { 1.0 } else { smoothing.left_over(id) };
        let mut probability = vec![0.0; grams.len()];
        for (id, gram) in grams.iter().enumerate().skip(1) {
            probability[id] = if gram.prefix == ROOT {
                background.outcomes.get(gram.last.index()).copied().unwrap_or(0.0)
            } else {
                smoothing.probability(gram.prefix as usize, occurrences[id], probability[gram.suffix as usize])
            };
        }
        let ln_delays = (counts.delays.iter())
            .map(|(&key, bins)| {
                let kinds = bins.iter().filter(|&&count| count > 0).count() as f64;
                (key, posterior(bins, background.bins_of(key.1), kinds).map(f64::ln).collect())
            })
            .collect();
        let ln_left_over = (0..grams.len()).map(|id| left_over(id).ln()).collect();
        let ln_probability = probability.into_iter().map(f64::ln).collect();
        Self { counts, shape, background, ln_probability, ln_left_over, ln_delays }
    }

    pub fn of_saved(saved: SavedChain, shape: Shape) -> Option<Self> {
        Some(Self::new(Counts::load(saved, shape)?, shape))
    }

    /// The log-probability of `outcome` after `context`, and the context that it leads to.
    #[inline]
    fn follow(&self, mut context: GramId, outcome: Symbol) -> (f64, GramId) {
        let (grams, mut ln_share) = (&self.counts.grams, 0.0);
        loop {
            if let Some(id) = grams.find(context, outcome) {
                return (ln_share + self.ln_probability[id as usize], grams.get(id).context);
            }
            if context == ROOT {
                return (ln_share + self.background.outcomes[outcome.index()].ln(), ROOT);
            }
            ln_share += self.ln_left_over[context as usize];
            context = grams.get(context).suffix;
        }
    }

    #[inline]
    fn ln_bin(&self, previous: Symbol, symbol: Symbol, bin: usize) -> f64 {
        let seen = self.ln_delays.get(&self.counts.delay_key(previous, symbol));
        seen.map_or_else(|| self.background.bins_of(symbol)[bin].ln(), |ln_bins| ln_bins[bin])
    }
}

impl Process for Chain {
    type Cursor = Cursor;

    const HAS_SITUATIONS: bool = false;

    fn start(&self, open: bool) -> Cursor {
        Cursor { context: if open { ROOT } else { self.counts.grams.start }, previous: start_symbol(self.shape) }
    }

    #[inline]
    fn advance(&self, cursor: &mut Cursor, step: Step) -> Terms {
        let (event, context) = self.follow(cursor.context, step.symbol);
        let delay = step.bin().map_or(0.0, |bin| self.ln_bin(cursor.previous, step.symbol, bin));
        *cursor = Cursor { context, previous: step.symbol };
        Terms { event, delay, ending: 0.0 }
    }

    fn ending(&self, cursor: &Cursor) -> f64 {
        self.follow(cursor.context, self.shape.end()).0
    }

    fn next_outcomes(&self, cursor: &Cursor) -> Vec<f64> {
        Symbol::first(self.shape.outcomes()).map(|outcome| self.follow(cursor.context, outcome).0.exp()).collect()
    }

    fn finite_state(&self, cursor: &Cursor) -> Option<usize> {
        Some(cursor.context as usize)
    }

    fn next_bins(&self, cursor: &Cursor, symbol: Symbol) -> Vec<f64> {
        (0..self.shape.bins).map(|bin| self.ln_bin(cursor.previous, symbol, bin).exp()).collect()
    }

    fn states(&self, cases: &Cases) -> Vec<u32> {
        self.states_at_cursor(cases, |cursor| cursor.context)
    }

    fn state_name(&self, encoding: &Encoding, state: u32) -> String {
        self.context_name(encoding, state)
    }

    fn graph(&self, encoding: &Encoding, delays: &StepDelays) -> Graph {
        self.drawing(encoding, delays)
    }

    fn table<'a>(&'a self, encoding: &'a Encoding) -> Table<'a> {
        self.transition_table(encoding)
    }

    fn describe(&self) -> String {
        let grams = &self.counts.grams;
        format!("Markov chain of order {} with {}", grams.order, count(grams.counted().count(), "transition"))
    }
}
