//! A model of whichever sort a file holds.

use super::automaton::Acceptor;
use super::decode::DecodeOptions;
use super::graph::Graph;
use super::label::Labeller;
use super::model::Model;
use crate::formats::ReadOptions;
use crate::log::Log;
use crate::{Error, Progress, Result, Table};

/// Anything that can be learned and saved. It prints as its kind and size.
#[derive(Clone, Debug)]
pub enum AnyModel {
    /// A model that gives cases probabilities.
    Generative(Model),
    /// A model that accepts or rejects them.
    Acceptor(Acceptor),
    /// A model that labels their events.
    Labeller(Labeller),
}

impl AnyModel {
    /// The model, unless it is of a sort that has no probabilities for cases.
    ///
    /// # Errors
    ///
    /// `Error::NotGenerative` for an acceptor or a labeller.
    pub fn generative(&self) -> Result<&Model> {
        if let Self::Generative(model) = self { Ok(model) } else { Err(Error::NotGenerative { kind: self.kind() }) }
    }

    /// What `learn` calls its kind.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Generative(model) => model.fitted.kind(),
            Self::Acceptor(_) => "acceptor",
            Self::Labeller(_) => "labeller",
        }
    }

    /// `options`, set to read a log in the way that this model's own was read.
    pub fn read_options(&self, options: ReadOptions) -> ReadOptions {
        match self {
            Self::Generative(model) => model.read_options(options),
            Self::Acceptor(acceptor) => acceptor.encoding.read_options(options),
            Self::Labeller(labeller) => labeller.read_options(options),
        }
    }

    /// The states and transitions, to draw.
    pub fn graph(&self) -> Graph {
        match self {
            Self::Generative(model) => model.graph(),
            Self::Acceptor(acceptor) => acceptor.graph(),
            Self::Labeller(labeller) => labeller.graph(),
        }
    }

    /// The transitions, a row for each.
    pub fn table(&self) -> Table<'_> {
        match self {
            Self::Generative(model) => model.table(),
            Self::Acceptor(acceptor) => acceptor.table(),
            Self::Labeller(labeller) => labeller.table(),
        }
    }

    /// A row for each event of `log`, with its state, verdict or label.
    ///
    /// # Errors
    ///
    /// If the log lacks an attribute that the labeller needs.
    pub fn decode<'a>(&'a self, log: &'a Log, options: DecodeOptions, progress: &dyn Progress) -> Result<Table<'a>> {
        Ok(match self {
            Self::Generative(model) => model.run(log, progress).into_state_table(options),
            Self::Acceptor(acceptor) => acceptor.state_table(log, options.last_only, progress),
            Self::Labeller(labeller) => labeller.label(log, progress)?.into_table(options.last_only),
        })
    }
}

impl std::fmt::Display for AnyModel {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Generative(model) => model.fmt(out),
            Self::Acceptor(acceptor) => acceptor.fmt(out),
            Self::Labeller(labeller) => labeller.fmt(out),
        }
    }
}
