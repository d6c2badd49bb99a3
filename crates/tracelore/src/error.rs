//! What can go wrong, in words that say what to do about it.

use std::io;

use crate::words::thousands;

/// The result of anything in Tracelore that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job was not done. Its text names options in angle brackets, which [`spell_options`](crate::spell_options) replaces.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A log's contents cannot be read.
    #[error("{file}{}: {problem}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Input {
        /// The file's name as it was given.
        file: String,
        /// The line at fault, from 1, if one line is.
        line: Option<u64>,
        /// The cause and the remedy.
        problem: String,
    },
    /// The system refused to read or write a file.
    #[error("{file}: {source}")]
    Io {
        /// The file's name as it was given.
        file: String,
        /// The system's reason.
        source: io::Error,
    },
    /// A model file is damaged, or comes from a newer release.
    #[error("{file}: {problem}")]
    Model {
        /// The file's name as it was given.
        file: String,
        /// The cause and the remedy.
        problem: String,
    },
    /// An option has a value that makes no sense.
    #[error("{0}")]
    Usage(String),
    /// The log was read, but the job cannot be done with it.
    #[error("{0}")]
    Unsuitable(String),
    /// The job is larger than Tracelore takes on.
    #[error("there are {} {what}, and the limit is {}; {remedy}", thousands(found), thousands(limit))]
    Limit {
        /// What there are too many of.
        what: &'static str,
        /// How many there would be.
        found: usize,
        /// How many there may be.
        limit: usize,
        /// How to get under it.
        remedy: &'static str,
    },
    /// The job needs a causal graph, and the log has none.
    #[error(
        "no rules were applied to this log and its events share no ids, so it has no causes; name a pack or a rule file with ⟨rules⟩"
    )]
    NoCauses,
    /// The job needs probabilities of cases, and the model is of a kind that gives none.
    #[error("this {kind} has no probabilities for cases; decode the log with it instead")]
    NotGenerative {
        /// `acceptor` or `labeller`.
        kind: &'static str,
    },
    /// [`Progress::cancelled`](crate::Progress::cancelled) asked for a stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Fails if more of `what` were `found` than the `limit`.
    pub(crate) fn check_limit(found: usize, limit: usize, what: &'static str, remedy: &'static str) -> Result<()> {
        if found > limit { Err(Self::Limit { what, found, limit, remedy }) } else { Ok(()) }
    }

    pub(crate) fn io(file: impl ToString) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { file: file.to_string(), source }
    }
}
