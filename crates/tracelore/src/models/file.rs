//! The model file: JSON that names its format and version. It holds counts, from which probabilities are remade.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::automaton::{Acceptor, Automaton, SavedAutomaton, State};
use super::encoding::Encoding;
use super::hmm::{Hmm, SavedHmm};
use super::markov::{Chain, SavedChain};
use super::model::{Fitted, Model};
use super::stored::AnyModel;
use crate::{Error, Result, input, write_file};

const FORMAT: &str = "tracelore-model";
const VERSION: u64 = 1;

/// The part that every version has.
#[derive(Deserialize)]
struct Preamble {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    format: String,
    version: u64,
    encoding: Encoding,
    model: Saved,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Saved {
    Automaton(SavedAutomaton),
    Markov(SavedChain),
    Hmm(Box<SavedHmm>),
    Acceptor(Vec<State>),
}

fn write_json(encoding: &Encoding, model: Saved, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(
        &mut *out,
        &Contents { format: FORMAT.to_owned(), version: VERSION, encoding: encoding.clone(), model },
    )?;
    writeln!(out)
}

impl Model {
    /// Writes the text of a model file.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let model = match &self.fitted {
            Fitted::Automaton(automaton) => Saved::Automaton(automaton.saved.clone()),
            Fitted::Markov(chain) => Saved::Markov(chain.save()),
            Fitted::Hmm(hmm) => Saved::Hmm(hmm.saved.clone().into()),
        };
        write_json(&self.encoding, model, out)
    }

    /// Reads a model file as [`AnyModel::load`] does, and refuses one that has no probabilities.
    pub fn load(path: &Path) -> Result<Self> {
        let (name, json) = input::read_all(path)?;
        Self::from_json(&name, &json)
    }

    /// Reads the text of a generative model's file. `name` appears in messages.
    pub fn from_json(name: &str, json: &[u8]) -> Result<Self> {
        match AnyModel::from_json(name, json)? {
            AnyModel::Generative(model) => Ok(model),
            AnyModel::Acceptor(_) => Err(Error::Model {
                file: name.to_owned(),
                problem: "this is an acceptor, which has no probabilities; `tracelore decode` gives its verdicts"
                    .to_owned(),
            }),
        }
    }
}

impl AnyModel {
    /// Writes the model to `path`, which is left as it was if that fails.
    pub fn save(&self, path: &Path) -> Result<()> {
        write_file(path, |out| match self {
            Self::Generative(model) => model.write_json(out),
            Self::Acceptor(acceptor) => write_json(&acceptor.encoding, Saved::Acceptor(acceptor.states.clone()), out),
        })
    }

    /// Reads a model file, which may be compressed with gzip. `-` is standard input.
    pub fn load(path: &Path) -> Result<Self> {
        let (name, json) = input::read_all(path)?;
        Self::from_json(&name, &json)
    }

    /// Reads the text of a model file. `name` appears in messages.
    pub fn from_json(name: &str, json: &[u8]) -> Result<Self> {
        let refuse = |problem: String| Error::Model { file: name.to_owned(), problem };
        let damaged = |reason: &dyn std::fmt::Display| {
            refuse(format!("the model file is damaged ({reason}); restore it, or learn it again"))
        };
        match serde_json::from_slice::<Preamble>(json) {
            Ok(Preamble { format, version }) if format == FORMAT && version > VERSION => {
                return Err(refuse(format!(
                    "the model file has version {version}, and this release reads up to {VERSION}; use a newer Tracelore"
                )));
            }
            _ if memchr::memmem::find(json, FORMAT.as_bytes()).is_none() => {
                return Err(refuse("this is not a Tracelore model; `tracelore learn` makes one".to_owned()));
            }
            _ => {}
        }
        let Contents { format, version, encoding, model } =
            serde_json::from_slice(json).map_err(|error| damaged(&error))?;
        let generative = |fitted: Fitted| Self::Generative(Model { fitted, encoding: encoding.clone() });
        let loaded = match model {
            _ if format != FORMAT || version != VERSION || !encoding.is_sound() => None,
            Saved::Automaton(saved) => Automaton::load(saved, &encoding).map(Fitted::Automaton).map(generative),
            Saved::Markov(saved) => Chain::load(saved, encoding.shape()).map(Fitted::Markov).map(generative),
            Saved::Hmm(saved) => Hmm::load(*saved, encoding.shape()).map(Fitted::Hmm).map(generative),
            Saved::Acceptor(states) => Acceptor::load(states, encoding).map(Self::Acceptor),
        };
        loaded.ok_or_else(|| damaged(&"its parts do not fit together"))
    }
}
