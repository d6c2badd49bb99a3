//! OpenTelemetry's protocol as JSON, with spans or with log records.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Span, SpanKeys, attribute_key, opens_with, since_1970};
use crate::formats::codecs::json::documents::{Borrowed, Document, Documents, Places, scalar};
use crate::formats::codecs::text::{NO_CASE, shown_message};
use crate::formats::codecs::{Codec, Evidence, Reader};
use crate::formats::source::Fault;
use crate::log::decimal::Decimal;
use crate::log::record::{Key, Problem, RecordSink};

pub const CODEC: Codec = Codec {
    evidence: &[(Evidence::Opening, |head| {
        [&["resourceSpans"][..], &["resourceLogs"], &["batches", "resource"]]
            .iter()
            .any(|keys| opens_with(head, '{', keys))
    })],
    reader: Reader::Text(|head| Ok(Box::new(Documents::new(Otlp { has_traces: has_trace_id(head.block.text) }, head)))),
    ..Codec::DEFAULT
};

pub(super) const LOG_FIELDS: [&str; 3] = ["log_time", "level", "message"];
/// Each has four severity numbers, from 1.
const LEVELS: [&str; 6] = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"];
const SERVICE: &str = "service.name";

/// Some exporters write an empty id where there is none.
fn has_trace_id(text: &str) -> bool {
    text.split("\"traceId\"")
        .skip(1)
        .any(|rest| rest.trim_start_matches([':', ' ', '"']).starts_with(char::is_alphanumeric))
}

struct Otlp {
    /// Whether log records belong to traces. If none does, the log has no cases.
    has_traces: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Export<'a> {
    #[serde(borrow, default, alias = "batches")]
    resource_spans: Vec<Batch<'a>>,
    #[serde(borrow, default)]
    resource_logs: Vec<Batch<'a>>,
}

#[derive(Deserialize)]
struct Batch<'a> {
    #[serde(borrow)]
    resource: Option<Resource<'a>>,
    #[serde(borrow, default, rename = "scopeSpans", alias = "scopeLogs", alias = "instrumentationLibrarySpans")]
    scopes: Vec<Scope<'a>>,
}

#[derive(Deserialize)]
struct Resource<'a> {
    #[serde(borrow, default)]
    attributes: Vec<Attribute<'a>>,
}

#[derive(Deserialize)]
struct Scope<'a> {
    #[serde(borrow, default, rename = "spans", alias = "logRecords")]
    records: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Attribute<'a> {
    #[serde(borrow)]
    key: Borrowed<'a>,
    #[serde(borrow, default)]
    value: AnyValue<'a>,
}

#[derive(Default, Deserialize)]
struct AnyValue<'a> {
    #[serde(borrow, rename = "stringValue", alias = "intValue", alias = "doubleValue", alias = "boolValue")]
    #[serde(alias = "bytesValue", alias = "arrayValue", alias = "kvlistValue")]
    raw: Option<&'a RawValue>,
}

/// A span or a log record. The protocol leaves out whatever has its default value.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    trace_id: Borrowed<'a>,
    span_id: Borrowed<'a>,
    parent_span_id: Borrowed<'a>,
    name: Borrowed<'a>,
    #[serde(alias = "timeUnixNano")]
    start_time_unix_nano: Option<&'a RawValue>,
    #[serde(alias = "observedTimeUnixNano")]
    end_time_unix_nano: Option<&'a RawValue>,
    attributes: Vec<Attribute<'a>>,
    status: Status<'a>,
    severity_number: Option<&'a RawValue>,
    severity_text: Borrowed<'a>,
    body: AnyValue<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Status<'a> {
    code: Option<&'a RawValue>,
    message: Borrowed<'a>,
}

fn text(value: Option<&RawValue>) -> Cow<'_, str> {
    value.map(scalar).unwrap_or_default()
}

impl Record<'_> {
    /// Its start and its end, or when it happened and when it was seen.
    fn times(&self) -> [Option<i64>; 2] {
        [self.start_time_unix_nano, self.end_time_unix_nano]
            .map(|time| text(time).parse().ok().filter(|&nanoseconds| nanoseconds > 0))
    }

    fn as_span(&self, service: &str, keys: &SpanKeys, line: u64, sink: &mut impl RecordSink) -> Result<(), Problem> {
        let [start, end] = self.times();
        let start = start.ok_or("this span has no startTimeUnixNano")?;
        if !self.status.message.0.is_empty() {
            let key = sink.key("status_message");
            sink.field(key, &self.status.message.0)?;
        }
        let span = Span {
            trace: &self.trace_id.0,
            id: &self.span_id.0,
            parent: &self.parent_span_id.0,
            service,
            operation: &self.name.0,
            start: since_1970(start, 9),
            duration: end.filter(|&end| end >= start).map(|end| Decimal::new(end - start, 9)),
            has_failed: matches!(&*text(self.status.code), "2" | "STATUS_CODE_ERROR"),
        };
        keys.write(&span, line, sink)
    }

    fn as_log(&self, service: &str, has_traces: bool, line: u64, sink: &mut impl RecordSink) -> Result<(), Problem> {
        let ([time, level, message], [happened, seen]) = (LOG_FIELDS.map(|name| sink.key(name)), self.times());
        sink.typed(time, since_1970(happened.or(seen).ok_or("this record has no timeUnixNano")?, 9))?;
        let number =
            text(self.severity_number).parse::<usize>().ok().and_then(|number| LEVELS.get(number.checked_sub(1)? / 4));
        sink.field(level, number.copied().unwrap_or(&self.severity_text.0))?;
        let body = text(self.body.raw);
        sink.field(message, shown_message(&body))?;
        let trace = if self.trace_id.0.is_empty() { NO_CASE } else { &self.trace_id.0 };
        for (name, value) in [("service", service), ("span_id", &self.span_id.0)]
            .into_iter()
            .chain(has_traces.then_some(("trace_id", trace)))
        {
            let key = sink.key(name);
            sink.field(key, value)?;
        }
        sink.end_record(line)
    }
}

impl Document for Otlp {
    type Parsed<'a> = Export<'a>;

    fn records<'a>(
        &self,
        export: Export<'a>,
        places: &mut Places<'a>,
        sink: &mut impl RecordSink,
    ) -> Result<(), Fault> {
        let span_keys = (!export.resource_spans.is_empty()).then(|| SpanKeys::new(sink));
        let spans = export.resource_spans.iter().map(|batch| (batch, span_keys.as_ref()));
        for (batch, span_keys) in spans.chain(export.resource_logs.iter().map(|batch| (batch, None))) {
            let resource = || batch.resource.iter().flat_map(|resource| &resource.attributes);
            let service = text(resource().find(|found| found.key.0 == SERVICE).and_then(|found| found.value.raw));
            let others = resource().filter(|found| found.key.0 != SERVICE);
            let shared: Vec<(Key, Cow<str>)> =
                others.map(|found| (attribute_key(&found.key.0, sink), text(found.value.raw))).collect();
            for raw in batch.scopes.iter().flat_map(|scope| &scope.records) {
                let (record, line): (Record, _) = places.parse(raw.get())?;
                let mut write = || {
                    shared.iter().try_for_each(|(key, value)| sink.field(*key, value))?;
                    for Attribute { key, value } in &record.attributes {
                        let key = attribute_key(&key.0, sink);
                        sink.field(key, &text(value.raw))?;
                    }
                    match span_keys {
                        Some(keys) => record.as_span(&service, keys, line, sink),
                        None => record.as_log(&service, self.has_traces, line, sink),
                    }
                };
                write().map_err(Fault::at(line))?;
            }
        }
        Ok(())
    }
}
