//! The model file.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::any::AnyModel;
use super::automaton::Acceptor;
use super::encoding::Encoding;
use super::kinds::{Fitted, Saved};
use super::label::Labeller;
use super::model::Model;
use super::step_delays::StepDelays;
use crate::stored::Envelope;
use crate::{Error, Result, input, write_file};

const FILE: Envelope = Envelope { kind: "model", migrations: &[to_version_2] };

/// Version 2 keeps each step's own delays. An older model has none, and goes by its bins as it always did. Nor has an
/// older labeller masked any secrets.
fn to_version_2(file: &mut Map<String, Value>) {
    file.insert("delays".to_owned(), json!({ "steps": [], "situations": [], "events": [], "states": [] }));
    let about = file.get_mut("model").and_then(|model| model.pointer_mut("/labeller/about")?.as_object_mut());
    about.into_iter().for_each(|about| _ = about.insert("is_masked".to_owned(), false.into()));
}

#[derive(Serialize, Deserialize)]
struct Contents {
    /// A labeller has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<Encoding>,
    model: Saved,
    delays: StepDelays,
}

fn write_json(encoding: Option<&Encoding>, model: Saved, delays: StepDelays, out: &mut dyn Write) -> io::Result<()> {
    FILE.write(&Contents { encoding: encoding.cloned(), model, delays }, out)
}

impl Model {
    /// Writes the text of a model file.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write_json(Some(&self.encoding), self.fitted.save(), (*self.delays).clone(), out)
    }

    /// Reads a model file as [`AnyModel::load`] does, and refuses one that has no probabilities.
    ///
    /// # Errors
    ///
    /// `Error::Io` if the file cannot be read, and `Error::Model` if it is damaged or from a newer release.
    pub fn load(path: &Path) -> Result<Self> {
        let (name, json) = input::read_all(path)?;
        Self::from_json(&name, &json)
    }

    /// Reads the text of a generative model's file. `name` appears in messages.
    ///
    /// # Errors
    ///
    /// `Error::Model` if it is damaged or from a newer release.
    pub fn from_json(name: &str, json: &[u8]) -> Result<Self> {
        match AnyModel::from_json(name, json)? {
            AnyModel::Generative(model) => Ok(model),
            other => other
                .generative()
                .cloned()
                .map_err(|error| Error::Model { file: name.to_owned(), problem: error.to_string() }),
        }
    }
}

impl AnyModel {
    /// Writes the text of a model file.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Generative(model) => model.write_json(out),
            Self::Acceptor(acceptor) => write_json(
                Some(&acceptor.encoding),
                Saved::Acceptor(acceptor.states.clone()),
                StepDelays::default(),
                out,
            ),
            Self::Labeller(labeller) => {
                write_json(None, Saved::Labeller(labeller.save().into()), StepDelays::default(), out)
            }
        }
    }

    /// Writes the model to `path`, which is left as it was if that fails.
    ///
    /// # Errors
    ///
    /// `Error::Io` if the file cannot be written.
    pub fn save(&self, path: &Path) -> Result<()> {
        write_file(path, |out| self.write_json(out))
    }

    /// Reads a model file, which may be compressed with gzip. `-` is standard input.
    ///
    /// # Errors
    ///
    /// `Error::Io` if the file cannot be read, and `Error::Model` if it is damaged or from a newer release.
    pub fn load(path: &Path) -> Result<Self> {
        let (name, json) = input::read_all(path)?;
        Self::from_json(&name, &json)
    }

    /// Reads the text of a model file. `name` appears in messages.
    ///
    /// # Errors
    ///
    /// `Error::Model` if it is damaged or from a newer release.
    pub fn from_json(name: &str, json: &[u8]) -> Result<Self> {
        FILE.read(name, json, |Contents { encoding, model, delays }| {
            let encoding = encoding.filter(Encoding::is_sound);
            let fitted = match model {
                Saved::Labeller(saved) => return Labeller::load(*saved).map(Self::Labeller),
                Saved::Acceptor(states) => return Acceptor::load(states, encoding?).map(Self::Acceptor),
                saved => Fitted::load(saved, encoding.as_ref()?)?,
            };
            delays.is_sound().then_some(Self::Generative(Model { fitted, encoding: encoding?, delays: delays.into() }))
        })
    }
}
