//! The flags of the commands that judge cases.

use std::path::PathBuf;

use clap::Args;
use tracelore::detect::{DetectMethod, DetectOptions, MonitorOptions, ProfileOptions};
use tracelore::watch::WatchOptions;

use super::{Input, Output, Reading, Seed, one_of};

#[derive(Args)]
pub struct Judging {
    /// A log of normal behaviour, or its profile [default: the log itself]
    #[arg(long, value_name = "LOG|PROFILE")]
    pub baseline: Vec<PathBuf>,
    /// The share of flagged cases that may be false alarms, such as 0.01 or 1%
    #[arg(long, value_name = "SHARE", default_value_t = DetectOptions::default().false_alarms, value_parser = DetectOptions::parse_share)]
    false_alarms: f64,
    #[command(flatten)]
    profiling: Profiling,
    /// How to score cases
    #[arg(long, default_value_t, value_parser = one_of::<DetectMethod>(DetectMethod::NAMES))]
    method: DetectMethod,
    /// For box-plot, the log-probability per event below which a case is unusual [default: the fence]
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true)]
    threshold: Option<f64>,
}

impl Judging {
    pub fn options(&self, seed: u64) -> DetectOptions {
        let Self { method, false_alarms, threshold, .. } = *self;
        DetectOptions { method, false_alarms, profile: self.profiling.options(seed), threshold }
    }
}

#[derive(Args)]
pub struct Profiling {
    /// Compare each case only with those that share this attribute, or none [default: as the rules say]
    #[arg(long, value_name = "ATTRIBUTE")]
    group_by: Option<String>,
    /// Also judge by an LSTM, which is slower and sees further back in a case
    #[arg(long)]
    lstm: bool,
}

impl Profiling {
    pub fn options(&self, seed: u64) -> ProfileOptions {
        ProfileOptions { group_by: self.group_by.clone(), lstm: self.lstm, seed, ..ProfileOptions::default() }
    }
}

#[derive(Args)]
pub struct Detect {
    #[command(flatten)]
    pub judging: Judging,
    #[command(flatten)]
    pub seed: Seed,
    /// List only the unusual cases, the oddest first
    #[arg(long)]
    pub unusual: bool,
    /// A table of cases and whether each is abnormal, to measure the verdicts against
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
pub struct Watch {
    /// A file from `tracelore learn profile`
    pub profile: PathBuf,
    /// The file to follow; - is standard input
    #[arg(default_value = "-")]
    pub log: PathBuf,
    /// How many of 1,000 normal cases may get an alert
    #[arg(long, value_name = "N", default_value_t = MonitorOptions::default().false_alarms)]
    false_alarms: f64,
    /// How long an event waits for earlier ones that may come after it
    #[arg(long, value_name = "TIME", default_value_t = WatchOptions::default().reorder)]
    reorder: String,
    /// The most cases to hold open
    #[arg(long, value_name = "N", default_value_t = MonitorOptions::default().max_cases)]
    max_cases: usize,
    /// Stop at the end of the file
    #[arg(long)]
    no_follow: bool,
    #[command(flatten)]
    pub reading: Reading,
}

impl Watch {
    pub fn options(&self) -> WatchOptions {
        let monitor = MonitorOptions { false_alarms: self.false_alarms, max_cases: self.max_cases };
        WatchOptions { monitor, reorder: self.reorder.clone(), follow: !self.no_follow }
    }
}
