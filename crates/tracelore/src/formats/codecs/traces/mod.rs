//! Distributed traces. Every format gives its spans the same fields, so that they can be compared.

mod chrome;
mod jaeger;
mod otlp;
mod zipkin;

pub use chrome::CODEC as CHROME;
pub use jaeger::CODEC as JAEGER;
pub use otlp::CODEC as OTLP;
pub use zipkin::CODEC as ZIPKIN;

use super::Head;
use crate::log::decimal::Decimal;
use crate::log::record::{Key, Problem, RecordSink, Typed};

const SPAN_FIELDS: [&str; 8] =
    ["trace_id", "span_id", "parent_span_id", "service", "operation", "start_time", "duration_s", "status_code"];
/// The keys that tell a format are looked for in this many bytes.
const TELLING_BYTES: usize = 4096;

struct Span<'a> {
    trace: &'a str,
    id: &'a str,
    parent: &'a str,
    service: &'a str,
    operation: &'a str,
    start: Typed,
    duration: Option<Decimal>,
    has_failed: bool,
}

/// The keys of [`SPAN_FIELDS`].
struct SpanKeys([Key; 8]);

impl SpanKeys {
    fn new(sink: &mut impl RecordSink) -> Self {
        Self(SPAN_FIELDS.map(|name| sink.key(name)))
    }

    /// Gives `sink` the fields of `span`, and ends its record.
    fn write(&self, span: &Span, line: u64, sink: &mut impl RecordSink) -> Result<(), Problem> {
        let [trace, id, parent, service, operation, start, duration, status] = self.0;
        let name = if span.operation.trim().is_empty() { "(unnamed span)" } else { span.operation };
        let outcome = if span.has_failed { "ERROR" } else { "OK" };
        let texts = [
            (trace, span.trace),
            (id, span.id),
            (parent, span.parent),
            (service, span.service),
            (operation, name),
            (status, outcome),
        ];
        texts.into_iter().try_for_each(|(key, text)| sink.field(key, text))?;
        sink.typed(start, span.start)?;
        span.duration.map_or(Ok(()), |length| sink.typed(duration, Typed::Seconds(length)))?;
        sink.end_record(line)
    }
}

/// The key of a span's own attribute, which must not pass for one of its standard fields.
fn attribute_key(name: &str, sink: &mut impl RecordSink) -> Key {
    if SPAN_FIELDS.contains(&name) || otlp::LOG_FIELDS.contains(&name) {
        sink.key(&format!("attribute.{name}"))
    } else {
        sink.key(name)
    }
}

fn since_1970(ticks: i64, decimals: u8) -> Typed {
    Typed::Moment { ticks, decimals, offset: Some(0) }
}

/// Whether `head` opens with `bracket`, and has all these `keys` near its start.
fn opens_with(head: &Head, bracket: char, keys: &[&str]) -> bool {
    let text = head.block.text.trim_start();
    let start = &text[..text.floor_char_boundary(TELLING_BYTES)];
    text.starts_with(bracket) && keys.iter().all(|key| start.contains(&format!("\"{key}\"")))
}
