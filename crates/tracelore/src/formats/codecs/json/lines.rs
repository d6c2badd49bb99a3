//! JSON Lines. Nested objects give dotted names, and arrays stay as their text.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserializer;
use serde::de::{self, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::documents::Borrowed;
use super::plain::plain_members;
use crate::formats::codecs::Parser;
use crate::formats::codecs::rows::Rows;
use crate::formats::infer::{DELAY, OWN_FIELDS};
use crate::formats::source::{Block, Fault};
use crate::log::record::{Key, Problem, RecordSink};
use crate::log::{Clock, Log};

const MAX_NESTING: usize = 64;

pub struct JsonLines;

/// Passes the members of one object on to a sink.
struct Object<'a, S> {
    sink: &'a mut S,
    /// The names of the enclosing objects, each followed by a dot.
    path: &'a mut String,
    depth: usize,
    /// The sink's reason for stopping, which is not a fault in the JSON.
    refusal: &'a mut Option<Problem>,
}

impl<S: RecordSink> Object<'_, S> {
    fn read(self, text: &str) -> serde_json::Result<()> {
        let mut json = serde_json::Deserializer::from_str(text);
        json.deserialize_map(self)?;
        json.end()
    }

    fn member(&mut self, name: &str, raw: &str) -> Result<(), Problem> {
        let prefix = self.path.len();
        if raw.starts_with('{') {
            if self.depth == MAX_NESTING {
                return Err(format!("objects are nested deeper than the limit of {MAX_NESTING}; flatten them"));
            }
            self.path.extend([name, "."]);
            let read =
                Object { sink: self.sink, path: self.path, depth: self.depth + 1, refusal: self.refusal }.read(raw);
            self.path.truncate(prefix);
            return read.map_err(|error| self.refusal.take().unwrap_or_else(|| error.to_string()));
        }
        let key = if prefix == 0 {
            self.sink.key(name)
        } else {
            self.path.push_str(name);
            let key = self.sink.key(self.path);
            self.path.truncate(prefix);
            key
        };
        match raw.strip_circumfix('"', '"') {
            Some(text) if !text.contains('\\') => self.sink.field(key, text),
            Some(_) => {
                let text: String =
                    serde_json::from_str(raw).map_err(|_| "a string has a broken \\u escape; mend it")?;
                self.sink.field(key, &text)
            }
            None if raw == "null" => Ok(()),
            None => self.sink.field(key, raw),
        }
    }
}

impl<'de, S: RecordSink> Visitor<'de> for Object<'_, S> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        // Values are taken raw, so that numbers keep their digits.
        while let Some((Borrowed(name), raw)) = members.next_entry::<Borrowed, &RawValue>()? {
            if let Err(problem) = self.member(&name, raw.get()) {
                *self.refusal = Some(problem);
                return Err(de::Error::custom("refused"));
            }
        }
        Ok(())
    }
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. They are taken for missing values.
fn without_non_numbers(text: &str) -> Cow<'_, str> {
    static STRING_OR_NON_NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|(NaN|-?Infinity)"#).expect("the pattern is sound"));
    if !(text.contains("NaN") || text.contains("Infinity")) {
        return text.into();
    }
    STRING_OR_NON_NUMBER
        .replace_all(text, |found: &Captures| if found.get(1).is_some() { "null" } else { &found[0] }.to_owned())
}

/// Reads one object after another as records.
#[derive(Default)]
pub struct Objects<'a> {
    path: String,
    refusal: Option<Problem>,
    members: Vec<(&'a str, &'a str)>,
    /// The name and key that each place had last, since most objects repeat them.
    keys: Vec<(&'a str, Key)>,
}

impl<'a> Objects<'a> {
    #[inline]
    pub fn read(&mut self, text: &'a str, line: u64, sink: &mut impl RecordSink) -> Result<(), Fault> {
        if plain_members(text, &mut self.members).is_some() {
            for (at, &(name, value)) in self.members.iter().enumerate() {
                match self.keys.get_mut(at) {
                    Some((known, _)) if *known == name => {}
                    Some(other) => *other = (name, sink.key(name)),
                    None => self.keys.push((name, sink.key(name))),
                }
                sink.field(self.keys[at].1, value).map_err(Fault::at(line))?;
            }
            return sink.end_record(line).map_err(Fault::at(line));
        }
        let text = &*without_non_numbers(text);
        let read =
            Object { sink, path: &mut self.path, depth: 0, refusal: &mut self.refusal }.read(text).map_err(|error| {
                self.refusal.take().unwrap_or_else(|| {
                    let reason = error.to_string().replace(" at line 1 column ", " at column ");
                    format!("this is not a JSON object ({reason}); each line must hold one whole object")
                })
            });
        read.and_then(|()| sink.end_record(line)).map_err(Fault::at(line))
    }
}

impl Parser for JsonLines {
    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let mut objects = Objects::default();
        block.lines().try_for_each(|(line, text)| objects.read(text, line, sink))
    }
}

pub fn write(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    let rows = Rows::of(log);
    let numeric_time = matches!(log.clock(), Some((Clock::Number, _)));
    let is_number = |name: &str| name == OWN_FIELDS[3] || name == DELAY || (name == OWN_FIELDS[2] && numeric_time);
    let write = |values: &[&str], out: &mut Vec<u8>| {
        for (column, (name, value)) in rows.names.iter().zip(values).enumerate() {
            if value.is_empty() && column >= rows.first_attribute {
                continue;
            }
            out.write_all(if column == 0 { b"{" } else { b"," })?;
            serde_json::to_writer(&mut *out, name)?;
            out.write_all(b":")?;
            match *value {
                "" => out.write_all(b"null")?,
                number if is_number(name) => out.write_all(number.as_bytes())?,
                text => serde_json::to_writer(&mut *out, text)?,
            }
        }
        out.write_all(b"}\n")
    };
    rows.write(out, |events, bytes| rows.for_each(events, |values| write(values, bytes)))
}
