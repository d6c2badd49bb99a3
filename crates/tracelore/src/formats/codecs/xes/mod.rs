//! XES (IEEE 1849). A trace's attributes reach each of its events with `case:` before their names, as in pm4py.

mod classifiers;
mod read;
mod write;

pub use classifiers::Classifiers;

use super::{Codec, Evidence, Reader, Writer};

pub const CODEC: Codec = Codec {
    extensions: &["xes"],
    evidence: &[
        (Evidence::Opening, |head| ["<?xml", "<log", "<!"].iter().any(|start| head.first_line().starts_with(start))),
        Evidence::BY_NAME,
    ],
    reader: Reader::Text(|head| Ok(Box::new(read::Xes(Classifiers::declared_in(head.block.text))))),
    writer: Some(Writer { write: |log, _, out| write::write(log, out), losses: |_, _| Vec::new() }),
    ..Codec::DEFAULT
};

const NAME: &str = "concept:name";
const TIME: &str = "time:timestamp";
const CASE_PREFIX: &str = "case:";
/// The field that holds the name of an event's trace.
const TRACE_NAME: &str = "case:concept:name";
