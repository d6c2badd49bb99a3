//! The fields of a log's events, as columns.

use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::log::Log;
use crate::log::names::{Names, Strings};
use crate::log::times::NO_DELAY;
use crate::secrets::Masker;
use crate::words::quoted;
use crate::{Error, Result};

/// Something that is known about each event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::models::label) enum Field {
    Event,
    Delay,
    Attribute(String),
}

impl fmt::Display for Field {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Event => "event",
            Self::Delay => "delay",
            Self::Attribute(name) => name,
        })
    }
}

/// One column: some values, and which of them each event has.
pub(in crate::models::label) struct Values {
    /// Empty for delays.
    pub words: Strings,
    /// NaN where a value is no number.
    pub numbers: Vec<f64>,
    pub ids: Vec<u32>,
}

pub(in crate::models::label) struct Sheet {
    pub fields: Vec<Field>,
    pub values: Vec<Values>,
}

impl Values {
    fn of_words(words: Strings, ids: Vec<u32>) -> Self {
        let parse = |text: &str| {
            text.parse().ok().or_else(|| text.contains(',').then(|| text.replace(',', ".").parse().ok())?)
        };
        let numbers =
            words.iter().map(|text| parse(text).filter(|number: &f64| number.is_finite()).unwrap_or(f64::NAN));
        Self { numbers: numbers.collect(), words, ids }
    }
}

impl Sheet {
    pub fn has_secrets(&self) -> bool {
        let masker = Masker::of_names();
        for (name, values) in self.fields.iter().map(Field::to_string).zip(&self.values) {
            values.words.iter().for_each(|word| _ = masker.field(&name, word));
        }
        masker.count() > 0
    }

    /// Masks the secrets among its words, which merges those that differ in nothing else.
    pub fn mask(&mut self, masker: &Masker) {
        for (field, values) in self.fields.iter().zip(&mut self.values).filter(|(field, _)| **field != Field::Delay) {
            let (name, mut names) = (field.to_string(), Names::<()>::default());
            let numbers: Vec<u32> = values.words.iter().map(|word| names.intern(&masker.field(&name, word))).collect();
            *values =
                Values::of_words(names.into_strings(), values.ids.iter().map(|&id| numbers[id as usize]).collect());
        }
    }

    /// Fails if the log lacks one of `fields`.
    pub fn read(log: &Log, fields: Vec<Field>) -> Result<Self> {
        let lacks = |what: &str| {
            Error::Unsuitable(format!("the labeller uses {what}, which this log lacks; add it, or learn without it"))
        };
        let values = |field: &Field| match field {
            Field::Event => {
                Ok(Values::of_words(log.alphabet.clone(), log.events.iter().map(|&event| u32::from(event)).collect()))
            }
            Field::Delay => {
                let (_, unit) = log.clock().ok_or_else(|| lacks("the time"))?;
                let number = |delay: i64| if delay == NO_DELAY { f64::NAN } else { unit.as_float(delay) };
                let (numbers, ids) = log.uncut_delays().into_iter().map(number).zip(0..).unzip();
                Ok(Values { words: Strings::default(), numbers, ids })
            }
            Field::Attribute(name) => {
                // A column may be there and blank throughout, and formats with no header leave such a column out.
                let is_blank = log.attributes.offered().iter().any(|other| other == name)
                    || log.sources().iter().any(|source| source.reading.format.leaves_out_blanks());
                let index = log.attribute_index(name).ok();
                if index.is_none() && !is_blank {
                    return Err(lacks(&format!("the column {}", quoted(name))));
                }
                let (words, ids) = log.attribute_codes(index);
                Ok(Values::of_words(words, ids))
            }
        };
        Ok(Self {
            values: fields.par_iter().map(values).collect::<Vec<_>>().into_iter().collect::<Result<_>>()?,
            fields,
        })
    }
}
