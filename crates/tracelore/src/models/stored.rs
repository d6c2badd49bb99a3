//! A model of whichever sort a file holds.

use super::automaton::Acceptor;
use super::decode::DecodeOptions;
use super::graph::Graph;
use super::model::Model;
use crate::formats::ReadOptions;
use crate::log::Log;
use crate::{Progress, Table};

/// Anything that can be learned and saved. It prints as its kind and size.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a program holds only a few")]
pub enum AnyModel {
    /// A model that gives cases probabilities.
    Generative(Model),
    /// A model that accepts or rejects them.
    Acceptor(Acceptor),
}

impl AnyModel {
    /// `options`, set to read a log in the way that this model's own was read.
    pub fn read_options(&self, options: ReadOptions) -> ReadOptions {
        match self {
            Self::Generative(model) => model.read_options(options),
            Self::Acceptor(acceptor) => acceptor.encoding.read_options(options),
        }
    }

    /// The states and transitions, to draw.
    pub fn graph(&self) -> Graph {
        match self {
            Self::Generative(model) => model.graph(),
            Self::Acceptor(acceptor) => acceptor.graph(),
        }
    }

    /// The transitions, a row for each.
    pub fn table(&self) -> Table<'_> {
        match self {
            Self::Generative(model) => model.table(),
            Self::Acceptor(acceptor) => acceptor.table(),
        }
    }

    /// A row for each event of `log`, with its state and any verdict.
    pub fn decode<'a>(&'a self, log: &'a Log, options: DecodeOptions, progress: &dyn Progress) -> Table<'a> {
        match self {
            Self::Generative(model) => model.run(log, progress).into_state_table(options),
            Self::Acceptor(acceptor) => acceptor.state_table(log, options.last_only, progress),
        }
    }
}

impl std::fmt::Display for AnyModel {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Generative(model) => model.fmt(out),
            Self::Acceptor(acceptor) => acceptor.fmt(out),
        }
    }
}
