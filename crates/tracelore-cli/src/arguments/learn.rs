//! The kinds that `learn` takes, and their flags.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use tracelore::detect::ProfileOptions;
use tracelore::models::{
    AcceptorOptions, AutomatonOptions, BinChoice, Endings, HmmOptions, LearnOptions, Learner, MarkovOptions, Method,
    StateRange,
};
use tracelore::{LearningTask, Model, Result};

use super::{Input, LabelFlags, LstmFlags, Profiling, Secrets, Seed, one_of};

#[derive(Subcommand)]
pub enum Kind {
    /// All that detect and watch need to know of normal behaviour
    #[command(after_help = "Example:\n  tracelore learn profile last-month.csv -o normal.json")]
    Profile {
        #[command(flatten)]
        profiling: Profiling,
        #[command(flatten)]
        seed: Seed,
        #[command(flatten)]
        secrets: Secrets,
        #[command(flatten)]
        files: Files,
    },
    /// A timed automaton, or without time a probabilistic DFA
    #[command(
        after_help = "Example:\n  tracelore learn automaton strings.rti --method rti-plus --bins 0,10,20 -o model.json"
    )]
    Automaton {
        /// How to find the structure
        #[arg(long, default_value_t, value_parser = one_of::<Method>(Method::NAMES))]
        method: Method,
        /// The level of the likelihood-ratio tests
        #[arg(long, value_name = "P", default_value_t = AutomatonOptions::default().significance)]
        significance: f64,
        /// The most states that the automaton may have
        #[arg(long, value_name = "N")]
        max_states: Option<usize>,
        /// How many tries in a row to escape a local optimum may fail; 0 climbs once
        #[arg(long, value_name = "N", default_value_t = AutomatonOptions::default().patience)]
        patience: usize,
        #[command(flatten)]
        learning: Learning,
    },
    /// A Markov chain
    #[command(after_help = "Example:\n  tracelore learn markov events.csv --order 2 -o model.json")]
    Markov {
        /// The number of earlier events that the next depends on [default: chosen on held-out cases]
        #[arg(long, value_name = "N")]
        order: Option<usize>,
        #[command(flatten)]
        learning: Learning,
    },
    /// A hidden Markov model, its size chosen by cross-validation
    #[command(after_help = "Example:\n  tracelore learn hmm events.csv --states 2..6 -o model.json")]
    Hmm {
        #[command(flatten)]
        hmm: HmmFlags,
        #[command(flatten)]
        learning: Learning,
    },
    /// Whichever of the three above best predicts held-out cases
    #[command(after_help = "Example:\n  tracelore learn auto events.csv -o model.json")]
    Auto(Learning),
    /// A recurrent network that predicts the next event and its delay
    #[command(after_help = "Example:\n  tracelore learn lstm events.csv --layers 2 -o model.json")]
    Lstm {
        #[command(flatten)]
        lstm: LstmFlags,
        #[command(flatten)]
        learning: Learning,
    },
    /// A model that labels events, from some that have a label
    #[command(
        after_help = "Example:\n  tracelore learn labeller missions.csv --label phase -o phases.json\n  tracelore decode phases.json missions.csv"
    )]
    Labeller(LabelFlags),
    /// An automaton that accepts or rejects cases, from labelled ones
    #[command(
        after_help = "Example:\n  tracelore learn acceptor runs.csv --label outcome --positive passed -o model.json"
    )]
    Acceptor {
        /// The label of the cases to accept [default: 1, true, yes and their like]
        #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
        positive: Option<String>,
        #[command(flatten)]
        seed: Seed,
        #[command(flatten)]
        secrets: Secrets,
        #[command(flatten)]
        files: Files,
    },
}

impl Kind {
    /// The log to learn from, and the file to write.
    pub fn files(&self) -> (&Input, Option<&Path>) {
        let files = match self {
            Self::Labeller(flags) => return (&flags.input, flags.output.as_deref()),
            Self::Profile { files, .. } | Self::Acceptor { files, .. } => files,
            Self::Automaton { learning, .. }
            | Self::Markov { learning, .. }
            | Self::Hmm { learning, .. }
            | Self::Lstm { learning, .. }
            | Self::Auto(learning) => &learning.files,
        };
        (&files.input, Some(&files.output))
    }

    pub fn task(&self) -> Result<LearningTask> {
        let model = |learner, learning: &Learning| LearningTask::Model(learner, learning.modelling.options());
        Ok(match self {
            &Self::Automaton { method, significance, max_states, patience, ref learning } => {
                model(Learner::Automaton(AutomatonOptions { method, significance, max_states, patience }), learning)
            }
            Self::Markov { order, learning } => model(Learner::Markov(MarkovOptions { order: *order }), learning),
            Self::Hmm { hmm, learning } => {
                LearningTask::hmm(hmm.options()?, learning.modelling.options(), hmm.weight.clone())
            }
            Self::Lstm { lstm, learning } => model(Learner::Lstm(lstm.options()), learning),
            Self::Auto(learning) => LearningTask::BestModel(learning.modelling.options()),
            Self::Labeller(flags) if flags.compares() => LearningTask::BestLabeller(flags.options()?),
            Self::Labeller(flags) => LearningTask::Labeller(flags.options()?),
            Self::Acceptor { positive, seed, secrets, .. } => LearningTask::Acceptor(AcceptorOptions {
                positive: positive.clone(),
                seed: seed.value,
                keep_secrets: secrets.keep,
            }),
            Self::Profile { profiling, seed, secrets, .. } => {
                LearningTask::Profile(ProfileOptions { keep_secrets: secrets.keep, ..profiling.options(seed.value) })
            }
        })
    }
}

#[derive(Args)]
pub struct HmmFlags {
    /// A number of states, or a range to choose from [default: 2..11, widened if need be]
    #[arg(long, value_name = "N|N..M")]
    states: Option<StateRange>,
    /// The number of folds for cross-validation
    #[arg(long, value_name = "N", default_value_t = HmmOptions::default().folds)]
    folds: usize,
    /// The number of starts for each fit
    #[arg(long, value_name = "N", default_value_t = HmmOptions::default().restarts)]
    restarts: usize,
    /// The most iterations in a fit
    #[arg(long, value_name = "N", default_value_t = HmmOptions::default().iterations)]
    iterations: usize,
    /// Stop when an iteration gains less than this per event; 0 runs them all
    #[arg(long, value_name = "NATS", default_value_t = HmmOptions::default().tolerance)]
    tolerance: f64,
    /// Added to every expected count
    #[arg(long, value_name = "COUNT", default_value_t = HmmOptions::default().pseudo_count)]
    pseudo_count: f64,
    /// The share of the old parameters that each iteration keeps
    #[arg(long, value_name = "SHARE", default_value_t = HmmOptions::default().inertia)]
    inertia: f64,
    /// Let the next state depend on the event too
    #[arg(long)]
    emit_on_transitions: bool,
    /// The column that says how many times each case counts
    #[arg(long, value_name = "COLUMN")]
    pub weight: Option<String>,
    /// Go on from this HMM, keeping its states, events, bins and endings
    #[arg(long, value_name = "MODEL")]
    start: Option<PathBuf>,
}

impl HmmFlags {
    fn options(&self) -> Result<HmmOptions> {
        Ok(HmmOptions {
            states: self.states,
            folds: self.folds,
            restarts: self.restarts,
            iterations: self.iterations,
            tolerance: self.tolerance,
            pseudo_count: self.pseudo_count,
            inertia: self.inertia,
            emits_on_transitions: self.emit_on_transitions,
            weights: None,
            start: self.start.as_deref().map(Model::load).transpose()?.map(Box::new),
        })
    }
}

#[derive(Args)]
pub struct Learning {
    #[command(flatten)]
    pub modelling: Modelling,
    #[command(flatten)]
    pub files: Files,
}

#[derive(Args)]
pub struct Files {
    /// The model file to write
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
pub struct Modelling {
    /// Whose endings to learn: auto leaves out cases cut off by the edge of the log
    #[arg(long, default_value_t, value_parser = one_of::<Endings>(Endings::NAMES))]
    endings: Endings,
    /// Bins for delays: a count, or lower edges such as 0,10,60 [default: 10, from the data]
    #[arg(long, value_name = "COUNT|EDGES")]
    bins: Option<BinChoice>,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    secrets: Secrets,
}

impl Modelling {
    pub fn options(&self) -> LearnOptions {
        LearnOptions {
            endings: self.endings,
            bins: self.bins.clone().unwrap_or_default(),
            seed: self.seed.value,
            keep_secrets: self.secrets.keep,
        }
    }
}
