//! The flags of the labeller and of LSTMs.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use tracelore::Result;
use tracelore::models::{LabelMethod, LabelOptions, LstmOptions, Templates};

use super::{Input, Secrets, Seed};

const LSTM: &str = "The LSTM";

#[derive(Args)]
pub struct LabelFlags {
    /// How to label; all cross-validates every method, and saves the best
    #[arg(long, default_value_t = LabelMethod::default().to_string(), value_parser = PossibleValuesParser::new(LabelMethod::NAMES.iter().chain([&LabelMethod::ALL])))]
    method: String,
    /// A file of CRF++ feature templates [default: the event, its delay and its attributes]
    #[arg(long, value_name = "FILE")]
    pub template: Option<PathBuf>,
    /// How many events on each side the default features see [default: chosen on held-out events]
    #[arg(long, value_name = "N")]
    context: Option<usize>,
    /// The L1 penalty, which sets many weights to zero
    #[arg(long, value_name = "NUMBER", default_value_t = LabelOptions::default().c1)]
    c1: f64,
    /// The L2 penalty [default: chosen on held-out events]
    #[arg(long, value_name = "NUMBER")]
    c2: Option<f64>,
    /// The most iterations of the optimiser
    #[arg(long, value_name = "N", default_value_t = LabelOptions::default().iterations)]
    iterations: usize,
    /// The IOHMM's hidden states [default: as many as labels, within 2 to 8]
    #[arg(long, value_name = "N")]
    states: Option<usize>,
    /// The model file to write; --method all needs none
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    secrets: Secrets,
    /// Read each case forwards only, and not backwards too
    #[arg(long, help_heading = LSTM)]
    one_way: bool,
    #[command(flatten)]
    lstm: LstmFlags,
    #[command(flatten)]
    pub input: Input,
}

impl LabelFlags {
    pub fn compares(&self) -> bool {
        self.method == LabelMethod::ALL
    }

    pub fn options(&self) -> Result<LabelOptions> {
        let Self { context, c1, c2, iterations, states, .. } = *self;
        Ok(LabelOptions {
            column: self.input.reading.label.clone(),
            method: self.method.parse().unwrap_or_default(),
            templates: self.template.as_deref().map(Templates::load).transpose()?,
            context,
            c1,
            c2,
            iterations,
            states,
            lstm: self.lstm.options(),
            bidirectional: !self.one_way,
            seed: self.seed.value,
            keep_secrets: self.secrets.keep,
        })
    }
}

#[derive(Args)]
pub struct LstmFlags {
    /// The units in each layer, rounded up to a multiple of 16
    #[arg(long, help_heading = LSTM, value_name = "N", default_value_t = LstmOptions::default().hidden)]
    hidden: usize,
    /// The number of stacked layers
    #[arg(long, help_heading = LSTM, value_name = "N", default_value_t = LstmOptions::default().layers)]
    layers: usize,
    /// The most passes over the cases, without weight noise and again with it
    #[arg(long, help_heading = LSTM, value_name = "N", default_value_t = LstmOptions::default().epochs)]
    epochs: usize,
    /// How many rounds of 100 to 250 batches in a row may bring no gain on held-out cases
    #[arg(long, help_heading = LSTM, value_name = "N", default_value_t = LstmOptions::default().patience)]
    patience: usize,
    /// The noise on the weights once plain training has stopped; 0 skips that phase
    #[arg(long, help_heading = LSTM, value_name = "SD", default_value_t = LstmOptions::default().weight_noise)]
    weight_noise: f64,
}

impl LstmFlags {
    pub fn options(&self) -> LstmOptions {
        let Self { hidden, layers, epochs, patience, weight_noise } = *self;
        LstmOptions { hidden, layers, epochs, patience, weight_noise }
    }
}
