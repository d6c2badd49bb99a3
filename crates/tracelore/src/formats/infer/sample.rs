//! A file's first records, by which its columns and rules are chosen.

use std::cell::OnceCell;

use crate::causes::Rules;
use crate::formats::Format;
use crate::formats::codecs::{AnyParser, AnyTable, Conventions};
use crate::formats::source::{Block, Fault};
use crate::log::between_ends;
use crate::log::names::{Names, Strings};
use crate::log::record::{Key, Problem, RecordSink};

/// A part of a table can be far longer than a block of text, so only this many of its rows are sampled.
const TABLE_ROWS: usize = 1000;

/// So can a block of text that is longer than this.
const DOCUMENT_BYTES: usize = 1 << 20;

/// Records as text. Empty values are left out.
#[derive(Default)]
pub struct Sample {
    names: Names,
    keys: Vec<Key>,
    values: Strings,
    /// For each record, the value after its last.
    ends: Vec<u32>,
    limit: Option<usize>,
}

impl Sample {
    /// The records that `parse` gives before it ends or fails.
    pub fn of(parse: impl FnOnce(&mut Self) -> Result<(), Fault>) -> (Self, Result<(), Fault>) {
        let mut sample = Self::default();
        let outcome = parse(&mut sample);
        (sample, outcome)
    }

    pub fn names(&self) -> Vec<String> {
        self.names.strings().iter().map(str::to_owned).collect()
    }

    pub fn record_count(&self) -> usize {
        self.ends.len()
    }

    pub fn record(&self, index: usize) -> impl Iterator<Item = (Key, &str)> {
        between_ends(&self.ends, index).map(|at| (self.keys[at], self.values.get(at)))
    }

    /// Each record's value of the field `name`, or an empty one.
    pub fn column(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let key = self.names.find(name).map(Key);
        let value =
            move |index| self.record(index).filter(|field| Some(field.0) == key).last().map_or("", |field| field.1);
        (0..self.record_count()).map(value)
    }

    /// Whether at least half of the records are as `rules` declare them, and one is of a type that they look for.
    pub fn fits(&self, rules: &Rules, type_field: &str) -> bool {
        let slots: Vec<Option<usize>> = self.names.strings().iter().map(|name| rules.slot_of(name)).collect();
        let fitting = self.column(type_field).enumerate().filter_map(|(index, name)| {
            let has = |slot: usize| self.record(index).any(|(key, _)| slots[key.0 as usize] == Some(slot));
            rules.type_named(name).filter(|&kind| rules.required(kind).all(|field| has(field.slot)))
        });
        let kinds: Vec<usize> = fitting.collect();
        2 * kinds.len() >= self.record_count() && kinds.iter().any(|&kind| rules.types[kind].is_sign)
    }
}

impl RecordSink for Sample {
    fn key(&mut self, name: &str) -> Key {
        Key(self.names.intern(name))
    }

    fn field(&mut self, key: Key, value: &str) -> Result<(), Problem> {
        if !value.trim().is_empty() {
            self.keys.push(key);
            self.values.push(value.trim());
        }
        Ok(())
    }

    /// Fails in order to stop the parser once the sample is full.
    fn end_record(&mut self, _: u64) -> Result<(), Problem> {
        self.ends.push(self.keys.len() as u32);
        if Some(self.ends.len()) == self.limit { Err(Problem::new()) } else { Ok(()) }
    }
}

/// What is known of a file before it is read.
pub struct Preview<'a> {
    pub format: Format,
    pub conventions: Conventions,
    /// The names of its fields.
    pub names: Vec<String>,
    sample: OnceCell<Sample>,
    take_sample: Box<dyn Fn() -> Sample + 'a>,
}

impl<'a> Preview<'a> {
    /// Of a text file that starts with the block `first`.
    pub fn of_text(format: Format, parser: &'a dyn AnyParser, first: Block<'a>) -> Result<Self, Fault> {
        let parse = move || {
            let mut sample =
                Sample { limit: (first.text.len() > DOCUMENT_BYTES).then_some(TABLE_ROWS), ..Sample::default() };
            let outcome = parser.fill_sample(first, &mut sample);
            let is_full = Some(sample.record_count()) == sample.limit;
            (sample, if is_full { Ok(()) } else { outcome })
        };
        let mut preview = Self::new(format, parser.conventions(), Box::new(move || parse().0));
        if preview.conventions.header.is_none() && format.has_columns() {
            let (sample, outcome) = parse();
            outcome?;
            (preview.names, preview.sample) = (sample.names(), sample.into());
        }
        Ok(preview)
    }

    pub fn of_table(format: Format, table: &'a dyn AnyTable) -> Self {
        let take_sample = || {
            let mut sample = Sample { limit: Some(TABLE_ROWS), ..Sample::default() };
            // A real fault is reported when the file is read.
            let _ = (0..table.part_count()).try_for_each(|part| table.fill_sample(part, &mut sample));
            sample
        };
        Self::new(format, table.conventions(), Box::new(take_sample))
    }

    fn new(format: Format, conventions: Conventions, take_sample: Box<dyn Fn() -> Sample + 'a>) -> Self {
        let (format, names) = (conventions.format.unwrap_or(format), conventions.header.clone().unwrap_or_default());
        Self { format, conventions, names, sample: OnceCell::new(), take_sample }
    }

    /// Parsed only when it is first needed.
    pub fn sample(&self) -> &Sample {
        self.sample.get_or_init(&self.take_sample)
    }
}
