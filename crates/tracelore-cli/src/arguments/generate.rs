//! The flags of `generate`.

use clap::Args;
use tracelore::models::RandomAutomaton;

use super::{Output, Seed};

#[derive(Args)]
pub struct Generate {
    /// The number of states
    #[arg(long, value_name = "N", default_value_t = RandomAutomaton::default().states)]
    states: usize,
    /// The number of event types
    #[arg(long, value_name = "N", default_value_t = RandomAutomaton::default().symbols)]
    symbols: usize,
    /// The number of transitions that a guard splits in two
    #[arg(long, value_name = "N", default_value_t = RandomAutomaton::default().splits)]
    splits: usize,
    /// The number of possible delays, from 0
    #[arg(long, value_name = "N", default_value_t = RandomAutomaton::default().delays)]
    delays: usize,
    /// The number of equal bins for the delays
    #[arg(long, value_name = "N", default_value_t = RandomAutomaton::default().bins)]
    bins: usize,
    /// The mean number of events in a sampled case
    #[arg(long, value_name = "N", default_value_t = RandomAutomaton::default().mean_length)]
    mean_length: f64,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    pub output: Output,
}

impl Generate {
    pub fn options(&self) -> RandomAutomaton {
        let Self { states, symbols, splits, delays, bins, mean_length, .. } = *self;
        RandomAutomaton { states, symbols, splits, delays, bins, mean_length, seed: self.seed.value }
    }
}
