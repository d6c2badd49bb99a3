//! JSON documents that hold many records: one in a file, or one on each line.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::formats::codecs::{Head, Parser};
use crate::formats::source::{Block, Fault, LineCounter, after_last_line};
use crate::log::record::RecordSink;

/// A kind of document.
pub trait Document: Sync {
    type Parsed<'a>: Deserialize<'a>;

    /// Gives `sink` the records of one document.
    fn records<'a>(
        &self,
        document: Self::Parsed<'a>,
        places: &mut Places<'a>,
        sink: &mut impl RecordSink,
    ) -> Result<(), Fault>;
}

/// Finds the lines of the parts of a block, which must be asked for in order.
pub struct Places<'a> {
    block: Block<'a>,
    lines: LineCounter<'a>,
}

impl<'a> Places<'a> {
    pub fn new(block: Block<'a>) -> Self {
        Self { block, lines: LineCounter::new(block) }
    }

    pub fn line_of(&mut self, part: &str) -> u64 {
        self.lines.line_at(self.block.text.substr_range(part).map_or(0, |place| place.start))
    }

    /// What a `part` holds, and its line.
    pub fn parse<T: Deserialize<'a>>(&mut self, part: &'a str) -> Result<(T, u64), Fault> {
        let line = self.line_of(part);
        serde_json::from_str(part).map(|parsed| (parsed, line)).map_err(|error| broken(line, &error))
    }
}

/// The refusal of JSON that starts on `line`.
pub fn broken(line: u64, error: &serde_json::Error) -> Fault {
    let reason = error.to_string().split(" at line ").next().unwrap_or_default().to_owned();
    Fault::at(line + error.line().max(1) as u64 - 1)(match error.is_eof() {
        true => "the JSON ends before it is closed, so the file was cut short; copy or export it again".to_owned(),
        false => format!("the JSON is broken ({reason}); mend it, or export the log again"),
    })
}

/// A string that is copied only if it has escapes.
#[derive(Default, Deserialize)]
pub struct Borrowed<'a>(#[serde(borrow)] pub Cow<'a, str>);

pub type Members<'a> = BTreeMap<String, &'a RawValue>;

/// The members of `text`, if it is one whole object.
pub fn members(text: &str) -> Option<Members<'_>> {
    text.starts_with('{').then(|| serde_json::from_str(text).ok()).flatten()
}

/// The text of a string, or any other value as it was written. Null is empty.
pub fn scalar(value: &RawValue) -> Cow<'_, str> {
    match value.get().strip_circumfix('"', '"') {
        Some(text) if text.contains('\\') => serde_json::from_str(value.get()).map_or(text.into(), Cow::Owned),
        Some(text) => text.into(),
        None => if value.get() == "null" { "" } else { value.get() }.into(),
    }
}

pub fn is_whole_value(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Reads a file of documents.
pub struct Documents<D> {
    kind: D,
    is_by_line: bool,
}

impl<D> Documents<D> {
    pub fn new(kind: D, head: &Head) -> Self {
        Self { kind, is_by_line: head.content_lines().nth(1).is_none() || is_whole_value(head.first_line()) }
    }
}

impl<D: Document> Parser for Documents<D> {
    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        self.is_by_line.then(|| after_last_line(bytes)).flatten()
    }

    fn holds_documents(&self) -> bool {
        true
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let mut places = Places::new(block);
        for document in serde_json::Deserializer::from_str(block.text).into_iter() {
            self.kind.records(document.map_err(|error| broken(block.first_line, &error))?, &mut places, sink)?;
        }
        Ok(())
    }
}
