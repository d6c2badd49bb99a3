//! What all generative learners can be told.

use std::str::FromStr;

use crate::log::Censoring;
use crate::log::decimal::Decimal;
use crate::stats::DEFAULT_SEED;
use crate::words::named_enum;
use crate::{Error, Result};

/// The most bins that delays can be sorted into.
pub(super) const MAX_BINS: usize = 250;

named_enum! {
    /// Which cases' endings are learned and scored.
    #[derive(Default)]
    pub enum Endings {
        /// Those of cases that were not cut off by the edge of the log.
        #[default]
        Auto = "auto",
        /// All: every case is whole.
        All = "all",
        /// None: the model says nothing of when a case stops.
        None = "none",
    }
}

impl Endings {
    /// The censoring of a case that is not judged by the log's times.
    pub(crate) fn unjudged(self) -> Censoring {
        Censoring { open_start: false, open_end: self == Self::None }
    }
}

/// How delays are sorted into bins. It parses from a count such as `10`, or from edges such as `0,2.5,60`.
#[derive(Clone, Debug, PartialEq)]
pub struct BinChoice(pub(super) BinRule);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum BinRule {
    Count(usize),
    Edges(Vec<Decimal>),
}

impl Default for BinChoice {
    fn default() -> Self {
        Self(BinRule::Count(10))
    }
}

impl FromStr for BinChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let rule = if text.contains(',') {
            let edges: Option<Vec<Decimal>> = text.split(',').map(|edge| Decimal::parse(edge.trim())).collect();
            let ascend = |edges: &[Decimal]| edges.is_sorted_by(|low, high| low.nanos() < high.nanos());
            edges.filter(|edges| edges.len() < MAX_BINS && edges[0].digits >= 0 && ascend(edges)).map(BinRule::Edges)
        } else {
            text.parse().ok().filter(|count| (1..=MAX_BINS).contains(count)).map(BinRule::Count)
        };
        rule.map(Self).ok_or_else(|| {
            Error::Usage(format!("bins are a count from 1 to {MAX_BINS}, or fewer ascending edges such as 0,10,60"))
        })
    }
}

/// Settings that mean the same for every kind of model, so that kinds can be compared.
#[derive(Clone, Debug)]
pub struct LearnOptions {
    /// Which endings to model.
    pub endings: Endings,
    /// The bins for delays.
    pub bins: BinChoice,
    /// Fixes every random choice.
    pub seed: u64,
    /// Stores passwords, tokens and their like as they are, and not masked.
    pub keep_secrets: bool,
}

impl Default for LearnOptions {
    fn default() -> Self {
        Self { endings: Endings::default(), bins: BinChoice::default(), seed: DEFAULT_SEED, keep_secrets: false }
    }
}
