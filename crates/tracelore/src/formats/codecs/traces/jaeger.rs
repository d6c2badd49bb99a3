//! Traces as Jaeger's interface exports them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Span, SpanKeys, attribute_key, opens_with, since_1970};
use crate::formats::codecs::json::documents::{Borrowed, Document, Documents, Places, scalar};
use crate::formats::codecs::{Codec, Evidence, Reader};
use crate::formats::source::Fault;
use crate::log::decimal::Decimal;
use crate::log::record::RecordSink;

pub const CODEC: Codec = Codec {
    evidence: &[(Evidence::Opening, |head| {
        opens_with(head, '{', &["traceID"]) && ["spans", "processes"].iter().any(|key| opens_with(head, '{', &[key]))
    })],
    reader: Reader::Text(|head| Ok(Box::new(Documents::new(Jaeger, head)))),
    ..Codec::DEFAULT
};

struct Jaeger;

/// One trace, or a search's result with several in `data`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Trace<'a> {
    data: Option<Vec<Trace<'a>>>,
    spans: Vec<&'a RawValue>,
    processes: BTreeMap<String, Process<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Process<'a> {
    service_name: Borrowed<'a>,
    tags: Option<Vec<Tag<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Tag<'a> {
    key: Borrowed<'a>,
    value: &'a RawValue,
}

/// Times are in microseconds.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    #[serde(rename = "traceID")]
    trace: Borrowed<'a>,
    #[serde(rename = "spanID")]
    id: Borrowed<'a>,
    operation_name: Borrowed<'a>,
    references: Option<Vec<Reference<'a>>>,
    start_time: i64,
    duration: i64,
    tags: Option<Vec<Tag<'a>>>,
    #[serde(rename = "processID", default)]
    process_id: Borrowed<'a>,
    process: Option<Process<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Reference<'a> {
    ref_type: Borrowed<'a>,
    #[serde(rename = "spanID")]
    id: Borrowed<'a>,
}

impl Document for Jaeger {
    type Parsed<'a> = Trace<'a>;

    fn records<'a>(
        &self,
        document: Trace<'a>,
        places: &mut Places<'a>,
        sink: &mut impl RecordSink,
    ) -> Result<(), Fault> {
        let keys = SpanKeys::new(sink);
        for trace in document.data.iter().flatten().chain([&document]) {
            for raw in &trace.spans {
                let (record, line): (Record, _) = places.parse(raw.get())?;
                let (process, mut has_failed) =
                    (record.process.as_ref().or(trace.processes.get(&*record.process_id.0)), false);
                for Tag { key, value } in
                    process.into_iter().flat_map(|process| &process.tags).chain(&record.tags).flatten()
                {
                    let value = scalar(value);
                    has_failed |= matches!((&*key.0, &*value), ("error", "true") | ("otel.status_code", "ERROR"));
                    let key = attribute_key(&key.0, sink);
                    sink.field(key, &value).map_err(Fault::at(line))?;
                }
                // A span that only follows from another was still set off by it.
                let parent =
                    record.references.iter().flatten().min_by_key(|reference| reference.ref_type.0 != "CHILD_OF");
                let span = Span {
                    trace: &record.trace.0,
                    id: &record.id.0,
                    parent: parent.map_or("", |parent| &parent.id.0),
                    service: process.map_or("", |process| &process.service_name.0),
                    operation: &record.operation_name.0,
                    start: since_1970(record.start_time, 6),
                    duration: Some(Decimal::new(record.duration, 6)),
                    has_failed,
                };
                keys.write(&span, line, sink).map_err(Fault::at(line))?;
            }
        }
        Ok(())
    }
}
