//! Markov chains (the thesis, section 3.1), with delays and endings.

mod chain;
mod counts;
mod grams;
mod views;

use rayon::prelude::*;

pub(crate) use chain::Chain;
pub(crate) use counts::SavedChain;

use super::cases::Cases;
use super::encoding::{Encoding, Shape};
use super::kinds::Kind;
use super::process::Process;
use crate::{Error, Progress, Result};
use counts::Counts;

const MAX_ORDER: usize = 16;
/// The search for an order goes no higher than this.
const MAX_CHOSEN_ORDER: usize = 8;
const FOLDS: usize = 5;
/// The order is chosen on a sample of about this many events.
pub(crate) const SAMPLED_EVENTS: usize = 300_000;

/// How to learn a Markov chain.
#[derive(Clone, Debug, Default)]
pub struct MarkovOptions {
    /// The number of earlier events that the next depends on, up to 16. None chooses it on held-out cases.
    pub order: Option<usize>,
}

impl MarkovOptions {
    /// The order that was given, or else the one that `choose` gives.
    pub(crate) fn order_or(&self, choose: impl FnOnce() -> Result<usize>) -> Result<usize> {
        match self.order {
            Some(order) if order > MAX_ORDER => Err(Error::Usage(format!("the order can be at most {MAX_ORDER}"))),
            order => order.map_or_else(choose, Ok),
        }
    }
}

impl Kind for Chain {
    type Options = MarkovOptions;
    type Saved = SavedChain;

    fn learn(cases: &Cases, options: &MarkovOptions, seed: u64, progress: &dyn Progress) -> Result<Self> {
        let order = options.order_or(|| choose_order(&cases.sample(SAMPLED_EVENTS, seed), seed, progress))?;
        Ok(from_counts(vec![count(cases, order)], cases.shape()))
    }

    fn save(&self) -> SavedChain {
        self.counts.save()
    }

    fn load(saved: SavedChain, encoding: &Encoding) -> Option<Self> {
        Self::of_saved(saved, encoding.shape())
    }
}

pub(crate) fn count(cases: &Cases, order: usize) -> SavedChain {
    Counts::of(cases, order).save()
}

/// The chain of the counts of one or more sets of cases.
pub(crate) fn from_counts(parts: Vec<SavedChain>, shape: Shape) -> Chain {
    // Passing through the saved form numbers the grams as loading will, so that both round alike.
    parts
        .into_iter()
        .reduce(SavedChain::plus)
        .and_then(|sum| Chain::of_saved(sum, shape))
        .expect("counted rows fit their shape")
}

/// The order with the best held-out likelihood. The search ends when three orders in a row bring no gain.
pub(crate) fn choose_order(cases: &Cases, seed: u64, progress: &dyn Progress) -> Result<usize> {
    let folds = cases.folds(FOLDS, seed);
    if folds.is_empty() {
        return Ok(1);
    }
    progress.begin("Choosing the chain's order", None);
    let (mut best_order, mut best) = (0, f64::NEG_INFINITY);
    for order in 0..=MAX_CHOSEN_ORDER {
        let fit = |train: &Cases| Chain::new(Counts::of(train, order), cases.shape());
        let scores: Vec<f64> = folds.par_iter().map(|fold| fit(&fold.train).log_likelihood(&fold.test)).collect();
        let score: f64 = scores.into_iter().sum();
        // Deeper back-off makes a certain step a little more certain, which is no reason for a longer memory.
        if score - best > 0.002 * cases.event_count() as f64 + 1.0 {
            (best_order, best) = (order, score);
        } else if order >= best_order + 3 {
            break;
        }
        progress.step(1)?;
    }
    Ok(best_order)
}
