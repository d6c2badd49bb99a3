//! How to learn a labeller.

use super::features::{MAX_OFFSET, Templates};
use crate::models::LstmOptions;
use crate::stats::DEFAULT_SEED;
use crate::words::named_enum;
use crate::{Error, Result};

pub(super) const MAX_STATES: usize = 32;

named_enum! {
    /// A way to label events.
    #[derive(Default)]
    pub enum LabelMethod {
        /// Logistic regression on the events around each one.
        Window = "window",
        /// The same, which also sees its last three predictions.
        RecurrentWindow = "recurrent-window",
        /// A hidden Markov model whose states are the labels, counted from them.
        Hmm = "hmm",
        /// A maximum-entropy Markov model.
        Memm = "memm",
        /// An input-output HMM.
        Iohmm = "iohmm",
        /// A linear-chain conditional random field.
        #[default]
        Crf = "crf",
        /// A recurrent network.
        Lstm = "lstm",
    }
}

impl LabelMethod {
    /// What users give for a method to have them all compared.
    pub const ALL: &str = "all";
}

/// How to learn a labeller.
#[derive(Clone, Debug)]
pub struct LabelOptions {
    /// The attribute that holds the labels. None is `label`, or the last column of a CoNLL file.
    pub column: Option<String>,
    /// The method.
    pub method: LabelMethod,
    /// The features. None uses the event, the delay and every attribute that is not an id.
    pub templates: Option<Templates>,
    /// How many events on each side the default features see. None chooses on held-out events.
    pub context: Option<usize>,
    /// The penalty on the sizes of the weights, which sets many to zero.
    pub c1: f64,
    /// The penalty on their squares. None chooses on held-out events.
    pub c2: Option<f64>,
    /// The most iterations of the optimiser.
    pub iterations: usize,
    /// An IOHMM's hidden states. None is as many as labels, within 2 to 8.
    pub states: Option<usize>,
    /// An LSTM's size and training.
    pub lstm: LstmOptions,
    /// Whether an LSTM also reads each case backwards.
    pub bidirectional: bool,
    /// Fixes every random choice.
    pub seed: u64,
    /// Stores passwords, tokens and their like as they are, and not masked.
    pub keep_secrets: bool,
}

impl Default for LabelOptions {
    fn default() -> Self {
        Self {
            column: None,
            method: LabelMethod::default(),
            templates: None,
            context: None,
            c1: 0.0,
            c2: None,
            iterations: 500,
            states: None,
            lstm: LstmOptions::default(),
            bidirectional: true,
            seed: DEFAULT_SEED,
            keep_secrets: false,
        }
    }
}

impl LabelOptions {
    pub(super) fn check(&self) -> Result<()> {
        let problem = if ![self.c1, self.c2.unwrap_or(0.0)].iter().all(|penalty| (0.0..=1e9).contains(penalty)) {
            "c1 and c2 must lie between 0 and 1e9".to_owned()
        } else if self.context.is_some() && self.templates.is_some() {
            "templates fix the context; drop one of the two".to_owned()
        } else if self.context.is_some_and(|context| context > MAX_OFFSET) {
            format!("the context can be at most {MAX_OFFSET} events")
        } else if self.states.is_some_and(|states| !(1..=MAX_STATES).contains(&states)) {
            format!("an IOHMM has 1 to {MAX_STATES} states")
        } else if self.iterations == 0 {
            "there must be at least one iteration".to_owned()
        } else {
            return self.lstm.shape(0, 0).map(drop);
        };
        Err(Error::Usage(problem))
    }
}
