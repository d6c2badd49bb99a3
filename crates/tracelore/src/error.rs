//! What can go wrong, in words that say what to do about it.

use std::io;

/// The result of anything in Tracelore that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job was not done.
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
    /// [`Progress::cancelled`](crate::Progress::cancelled) asked for a stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn io(file: impl ToString) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { file: file.to_string(), source }
    }
}
