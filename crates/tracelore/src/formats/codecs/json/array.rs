//! A JSON array of objects. Blocks end after an object, so each is a list of whole ones.

use serde_json::value::RawValue;

use super::documents::{Places, broken};
use super::lines::Objects;
use crate::formats::codecs::Parser;
use crate::formats::source::{Block, Fault};
use crate::log::record::RecordSink;

pub struct JsonArray;

impl Parser for JsonArray {
    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        let (mut last, mut depth, mut in_string, mut escaped) = (None, 0_usize, false, false);
        for (at, &byte) in bytes.iter().enumerate() {
            match byte {
                _ if escaped => escaped = false,
                b'\\' => escaped = true,
                b'"' => in_string = !in_string,
                b'{' if !in_string => depth += 1,
                b'}' if !in_string => {
                    depth = depth.saturating_sub(1);
                    last = if depth == 0 { Some(at + 1) } else { last };
                }
                _ => {}
            }
        }
        last
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let mut objects = Objects::default();
        each_object(block, |text, line| objects.read(text, line, sink))
    }
}

/// Calls `read` with each object of a block of an array, and its line.
pub fn each_object<'a>(block: Block<'a>, mut read: impl FnMut(&'a str, u64) -> Result<(), Fault>) -> Result<(), Fault> {
    let (mut rest, mut places) = (block.text, Places::new(block));
    loop {
        let next = rest.trim_start_matches(['[', ']', ',', ' ', '\t', '\n']);
        let line = places.line_of(next);
        let Some(object) = serde_json::Deserializer::from_str(next).into_iter::<&RawValue>().next() else {
            let problem = "the array is not closed, so the file was cut short; copy or export it again";
            return if block.is_last && !rest.contains(']') {
                Err(Fault::at(line)(problem.to_owned()))
            } else {
                Ok(())
            };
        };
        let text = object.map_err(|error| broken(line, &error))?.get();
        read(text, line)?;
        rest = &next[text.len()..];
    }
}
