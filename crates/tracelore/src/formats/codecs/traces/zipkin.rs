//! Zipkin's second format: an array of spans, or an array of those.

use serde::Deserialize;

use super::{Span, SpanKeys, attribute_key, opens_with, since_1970};
use crate::formats::codecs::json::array::{JsonArray, each_object};
use crate::formats::codecs::json::documents::{Borrowed, Members, broken, scalar};
use crate::formats::codecs::{Codec, Evidence, Parser, Reader};
use crate::formats::source::{Block, Fault};
use crate::log::decimal::Decimal;
use crate::log::record::RecordSink;

pub const CODEC: Codec = Codec {
    evidence: &[(Evidence::Opening, |head| opens_with(head, '[', &["traceId", "id", "localEndpoint"]))],
    reader: Reader::Text(|_| Ok(Box::new(Zipkin))),
    ..Codec::DEFAULT
};

struct Zipkin;

/// Times are in microseconds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    trace_id: Borrowed<'a>,
    id: Borrowed<'a>,
    parent_id: Option<Borrowed<'a>>,
    name: Borrowed<'a>,
    timestamp: Option<i64>,
    duration: Option<i64>,
    local_endpoint: Endpoint<'a>,
    annotations: Vec<Annotation>,
    tags: Members<'a>,
    /// Whether it is a server's half of a call, which has the id of the client's half.
    shared: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Endpoint<'a> {
    service_name: Borrowed<'a>,
}

#[derive(Deserialize)]
struct Annotation {
    timestamp: i64,
}

impl Parser for Zipkin {
    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        JsonArray.boundary(bytes)
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let keys = SpanKeys::new(sink);
        each_object(block, |text, line| {
            let record: Record = serde_json::from_str(text).map_err(|error| broken(line, &error))?;
            // A fragment with no time only adds tags to a span that was reported before.
            let Some(start) = record.timestamp.or(record.annotations.first().map(|first| first.timestamp)) else {
                sink.other_lines(1, true);
                return Ok(());
            };
            for (name, value) in &record.tags {
                let key = attribute_key(name, sink);
                sink.field(key, &scalar(value)).map_err(Fault::at(line))?;
            }
            let own_id = record.shared.then(|| format!("{}-server", record.id.0));
            let span = Span {
                trace: &record.trace_id.0,
                id: own_id.as_deref().unwrap_or(&record.id.0),
                parent: if record.shared { &record.id.0 } else { record.parent_id.as_ref().map_or("", |id| &id.0) },
                service: &record.local_endpoint.service_name.0,
                operation: &record.name.0,
                start: since_1970(start, 6),
                duration: record.duration.map(|length| Decimal::new(length, 6)),
                has_failed: record.tags.contains_key("error"),
            };
            keys.write(&span, line, sink).map_err(Fault::at(line))
        })
    }
}
