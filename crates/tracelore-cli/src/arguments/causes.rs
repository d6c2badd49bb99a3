//! The flags of `causes` and `why`.

use clap::Args;
use tracelore::debrief::WHY_LIMIT;
use tracelore::report::GraphFormat;

use super::{Input, Output, Seed, one_of};

#[derive(Args)]
pub struct Causes {
    /// The form [default: by the output's name, or else csv]
    #[arg(long, value_parser = one_of::<GraphFormat>(GraphFormat::NAMES))]
    pub to: Option<GraphFormat>,
    /// Fold each run of a phase into one episode
    #[arg(long)]
    pub episodes: bool,
    /// List the actions or episodes instead of the edges
    #[arg(long, conflicts_with = "to")]
    pub nodes: bool,
    /// List the missing premises instead of the edges
    #[arg(long, conflicts_with_all = ["to", "episodes", "nodes"])]
    pub gaps: bool,
    #[command(flatten)]
    pub seed: Seed,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
pub struct Why {
    /// The line on which the event's record starts
    #[arg(long, value_name = "N")]
    pub line: u32,
    /// The file that the line is in, if there are several
    #[arg(long)]
    pub file: Option<String>,
    /// The most actions to show in each direction
    #[arg(long, value_name = "N", default_value_t = WHY_LIMIT)]
    pub limit: usize,
    #[command(flatten)]
    pub input: Input,
}
