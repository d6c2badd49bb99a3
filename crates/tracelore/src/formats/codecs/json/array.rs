//! A JSON array of objects. Blocks end after an object, so each is a list of whole ones.

use serde_json::value::RawValue;

use super::lines::Objects;
use crate::formats::codecs::Parser;
use crate::formats::source::{Block, Fault, LineCounter};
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
        let (mut rest, mut lines, mut objects) = (block.text, LineCounter::new(block), Objects::default());
        loop {
            let next = rest.trim_start_matches(['[', ']', ',', ' ', '\t', '\n']);
            let line = lines.line_at(block.text.len() - next.len());
            let Some(object) = serde_json::Deserializer::from_str(next).into_iter::<&RawValue>().next() else {
                let problem = "the array is not closed, so the file was cut short; copy or export it again";
                return if block.is_last && !rest.contains(']') {
                    Err(Fault::at(line)(problem.to_owned()))
                } else {
                    Ok(())
                };
            };
            let broken = |error: serde_json::Error| {
                let reason = error.to_string().split(" at line ").next().unwrap_or_default().to_owned();
                Fault::at(line + error.line().max(1) as u64 - 1)(format!(
                    "the JSON is broken ({reason}); mend it, or export the log again"
                ))
            };
            let text = object.map_err(broken)?.get();
            objects.read(text, line, sink)?;
            rest = &next[text.len()..];
        }
    }
}
