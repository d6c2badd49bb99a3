//! The model file. It holds counts, from which probabilities are remade.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::automaton::{Acceptor, Automaton, SavedAutomaton, State};
use super::encoding::Encoding;
use super::hmm::{Hmm, SavedHmm};
use super::markov::{Chain, SavedChain};
use super::model::{Fitted, Model};
use super::stored::AnyModel;
use crate::stored::Envelope;
use crate::{Error, Result, input, write_file};

const FILE: Envelope = Envelope { kind: "model", version: 1, maker: "`tracelore learn`" };

#[derive(Serialize, Deserialize)]
struct Contents {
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
    FILE.write(&Contents { encoding: encoding.clone(), model }, out)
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
        FILE.read(name, json, |Contents { encoding, model }| {
            let generative = |fitted: Fitted| Self::Generative(Model { fitted, encoding: encoding.clone() });
            match model {
                _ if !encoding.is_sound() => None,
                Saved::Automaton(saved) => Automaton::load(saved, &encoding).map(Fitted::Automaton).map(generative),
                Saved::Markov(saved) => Chain::load(saved, encoding.shape()).map(Fitted::Markov).map(generative),
                Saved::Hmm(saved) => Hmm::load(*saved, encoding.shape()).map(Fitted::Hmm).map(generative),
                Saved::Acceptor(states) => Acceptor::load(states, encoding).map(Self::Acceptor),
            }
        })
    }
}
