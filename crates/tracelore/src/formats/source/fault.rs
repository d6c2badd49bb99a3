//! Errors that do not yet know their file.

use std::io;

use crate::Error;
use crate::log::record::Problem;

/// Why a file cannot be read, before its name is added.
#[derive(Debug)]
pub enum Fault {
    Content {
        line: Option<u64>,
        problem: Problem,
    },
    Io(io::Error),
    /// Something that is not about this file.
    Other(Error),
}

impl Fault {
    pub fn at(line: u64) -> impl Fn(Problem) -> Self {
        move |problem| Self::Content { line: Some(line), problem }
    }

    pub fn in_named(self, name: &str) -> Error {
        match self {
            Self::Content { line, problem } => Error::Input { file: name.to_owned(), line, problem },
            Self::Io(source) => Error::io(name)(source),
            Self::Other(error) => error,
        }
    }

    pub fn in_file(problem: impl Into<Problem>) -> Self {
        Self::Content { line: None, problem: problem.into() }
    }
}
