//! Markov chains (the thesis, section 3.1), with delays and endings.

mod chain;
mod counts;
mod grams;
mod views;

use rayon::prelude::*;

pub(crate) use chain::Chain;
pub(crate) use counts::SavedChain;

use super::cases::Cases;
use super::process::Process;
use crate::{Error, Progress, Result};
use counts::Counts;

const MAX_ORDER: usize = 16;
/// The search for an order goes no higher than this.
const MAX_CHOSEN_ORDER: usize = 8;
const FOLDS: usize = 5;
/// The order is chosen on a sample of about this many events.
const SAMPLED_EVENTS: usize = 300_000;

/// How to learn a Markov chain.
#[derive(Clone, Debug, Default)]
pub struct MarkovOptions {
    /// The number of earlier events that the next depends on, up to 16. None chooses it on held-out cases.
    pub order: Option<usize>,
}

pub(crate) fn learn(cases: &Cases, options: &MarkovOptions, seed: u64, progress: &dyn Progress) -> Result<Chain> {
    let order = match options.order {
        Some(order) if order > MAX_ORDER => return Err(Error::Usage(format!("the order can be at most {MAX_ORDER}"))),
        Some(order) => order,
        None => choose_order(&cases.sample(SAMPLED_EVENTS, seed), seed, progress)?,
    };
    // Passing through the saved form numbers the grams as loading will, so that both round alike.
    Ok(Chain::load(Counts::of(cases, order).save(), cases.shape()).expect("counted rows fit their shape"))
}

/// The order with the best held-out likelihood. The search ends when three orders in a row bring no gain.
fn choose_order(cases: &Cases, seed: u64, progress: &dyn Progress) -> Result<usize> {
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
