//! The command line's grammar and help.

mod causes;
mod detect;
mod generate;
mod input;
mod label;
mod learn;

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use tracelore::DEFAULT_SEED;
use tracelore::log::Format;
use tracelore::models::{Endings, SampleOptions};
use tracelore::report::ExportFormat;

pub use causes::{Causes, Why};
pub use detect::{Detect, Judging, Profiling, Watch};
pub use generate::Generate;
pub use input::{Input, Reading};
pub use label::{LabelFlags, LstmFlags};
pub use learn::{Kind, Modelling};

/// Learns how a system behaves from its event log, then shows what happened and what was unusual.
#[derive(Parser)]
#[command(name = "tracelore", version, after_help = "Start with:\n  tracelore debrief events.csv")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "Resources", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write one page that shows what happened, why, and what was unusual
    #[command(after_help = "Example:\n  tracelore debrief today.csv --baseline last-week.csv -o today.html")]
    Debrief {
        /// The page to write [default: report.html]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        judging: Judging,
        #[command(flatten)]
        modelling: Modelling,
        #[command(flatten)]
        input: Input,
    },
    /// Say how a log is read and what is in it
    #[command(after_help = "Example:\n  tracelore inspect events.xes.gz --json")]
    Inspect {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        input: Input,
    },
    /// Write a log in another format
    #[command(after_help = "Example:\n  tracelore convert events.xes.gz -o events.csv")]
    Convert {
        #[command(flatten)]
        output: LogOutput,
        #[command(flatten)]
        input: Input,
    },
    /// Give the causal graph that rules make of a log
    #[command(after_help = "Example:\n  tracelore causes jobs.log --rules jobs.rules -o graph.json")]
    Causes(Causes),
    /// Show what led to one event, and what it led to
    #[command(after_help = "Example:\n  tracelore why examples/exercise.jsonl --line 452")]
    Why(Why),
    /// List the built-in rule packs, print one, or check a rule file
    #[command(after_help = "Example:\n  tracelore rules exercise > mine.rules")]
    Rules {
        /// The pack to print, or the file to check
        #[arg(value_name = "NAME|FILE")]
        rules: Option<PathBuf>,
    },
    /// Learn a model and save it
    #[command(subcommand, after_help = "Example:\n  tracelore learn automaton events.csv -o model.json")]
    Learn(Kind),
    /// Give the log-probability of each case under a model
    #[command(after_help = "Example:\n  tracelore score model.json today.csv --events")]
    Score {
        /// Give a row for each event
        #[arg(long)]
        events: bool,
        /// Whose endings to score; all takes every case as whole [default: as the model was learned]
        #[arg(long, value_parser = one_of::<Endings>(Endings::NAMES))]
        endings: Option<Endings>,
        #[command(flatten)]
        applied: Applied,
    },
    /// Give the likeliest next events of each case, and their delays
    #[command(after_help = "Example:\n  tracelore predict model.json running.csv --top 1")]
    Predict {
        /// The number of rows for each case
        #[arg(long, value_name = "N", default_value_t = 3)]
        top: usize,
        #[command(flatten)]
        applied: Applied,
    },
    /// Give each event's label or state, or an acceptor's verdict
    #[command(after_help = "Example:\n  tracelore decode model.json today.csv")]
    Decode {
        /// Give only the last row of each case
        #[arg(long)]
        last: bool,
        /// Add the probability of each state, given the whole case
        #[arg(long)]
        confidence: bool,
        #[command(flatten)]
        applied: Applied,
    },
    /// Make a random timed automaton, as in the RTI+ paper's experiment
    #[command(
        after_help = "Example:\n  tracelore generate -o true.json && tracelore sample true.json -n 2000 -o strings.rti"
    )]
    Generate(Generate),
    /// Draw a log from a model
    #[command(after_help = "Example:\n  tracelore sample model.json -n 1000 -o synthetic.csv")]
    Sample {
        /// A file from `tracelore learn`
        model: PathBuf,
        /// The number of cases
        #[arg(short = 'n', long, value_name = "N", default_value_t = SampleOptions::default().cases)]
        cases: usize,
        /// The most events in a case; for a model without endings, the exact number
        #[arg(long, value_name = "N")]
        length: Option<usize>,
        #[command(flatten)]
        seed: Seed,
        #[command(flatten)]
        output: LogOutput,
    },
    /// Draw a model, or list its transitions
    #[command(after_help = "Example:\n  tracelore export model.json -o model.svg")]
    Export {
        /// A file from `tracelore learn`
        model: PathBuf,
        /// The form [default: by the output's name, or else csv]
        #[arg(long, value_parser = one_of::<ExportFormat>(ExportFormat::NAMES))]
        to: Option<ExportFormat>,
        /// Draw only this many of the busiest transitions [default: 80 for svg, all for dot]
        #[arg(long, value_name = "N")]
        max_edges: Option<usize>,
        /// Export an HMM's training and validation curves instead
        #[arg(long, conflicts_with = "max_edges")]
        curves: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Score each case, and say which are unusual and why
    #[command(after_help = "Example:\n  tracelore detect today.csv --baseline last-week.csv")]
    Detect(Detect),
    /// List the transitions and delays that differ significantly between two logs
    #[command(after_help = "Example:\n  tracelore compare last-week.csv today.csv")]
    Compare {
        /// The earlier log
        before: PathBuf,
        /// The later log
        after: PathBuf,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        reading: Reading,
    },
    /// Judge events as they come, and write alerts as JSON Lines
    #[command(after_help = "Example:\n  tracelore watch normal.json /var/log/jobs.jsonl")]
    Watch(Watch),
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = "Example:\n  echo 'source <(tracelore completions bash)' >> ~/.bashrc")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Output {
    /// The file to write; - is standard output
    #[arg(short = 'o', long = "output", value_name = "FILE", default_value = "-")]
    pub path: PathBuf,
}

#[derive(Args)]
pub struct LogOutput {
    #[command(flatten)]
    pub file: Output,
    /// The format to write [default: by the output's name, or else csv]
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Format>(&Format::written_names()))]
    pub to: Option<Format>,
}

#[derive(Args)]
pub struct Seed {
    /// Fixes every random choice
    #[arg(long = "seed", value_name = "N", default_value_t = DEFAULT_SEED)]
    pub value: u64,
}

#[derive(Args)]
pub struct Secrets {
    /// Do not mask passwords, tokens and their like
    #[arg(long = "keep-secrets")]
    pub keep: bool,
}

/// A model, and a log to apply it to.
#[derive(Args)]
pub struct Applied {
    /// A file from `tracelore learn`
    pub model: PathBuf,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub input: Input,
}

impl Applied {
    pub fn check_output(&self) -> tracelore::Result<()> {
        tracelore::check_output(&self.output.path, self.input.files().chain([&self.model]))
    }
}

/// Parses one of the library's named choices, and lists them in the help.
fn one_of<T>(names: &[&'static str]) -> impl TypedValueParser<Value = T> + use<T>
where
    T: FromStr<Err = tracelore::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}
