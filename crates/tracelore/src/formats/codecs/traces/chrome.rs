//! Chrome's trace events. A thread is a case, and an event's parent is the one that it lies within.

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Span, SpanKeys, attribute_key, opens_with};
use crate::formats::codecs::json::array::each_object;
use crate::formats::codecs::json::documents::{Borrowed, Places, broken, members, scalar};
use crate::formats::codecs::{Codec, Conventions, Evidence, Parser, Reader};
use crate::formats::source::{Block, Fault};
use crate::log::decimal::Decimal;
use crate::log::record::{RecordSink, Typed};

pub const CODEC: Codec = Codec {
    evidence: &[(Evidence::Opening, |head| {
        opens_with(head, '{', &["traceEvents"]) || opens_with(head, '[', &["ph", "pid"])
    })],
    reader: Reader::Text(|_| Ok(Box::new(Chrome))),
    ..Codec::DEFAULT
};

struct Chrome;

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow, rename = "traceEvents")]
    events: &'a RawValue,
}

/// Times are in microseconds.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    name: Borrowed<'a>,
    cat: Borrowed<'a>,
    ph: Borrowed<'a>,
    ts: f64,
    dur: Option<f64>,
    pid: Option<&'a RawValue>,
    tid: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    args: Option<&'a RawValue>,
}

struct Slice<'a> {
    record: Record<'a>,
    line: u64,
    thread: String,
    /// In nanoseconds.
    start: i64,
    end: Option<i64>,
    parent: Option<usize>,
}

fn nanoseconds(microseconds: f64) -> i64 {
    (microseconds * 1e3).round() as i64
}

/// The events that last or mark a moment, in order of time, with each end joined to its beginning.
fn slices(mut records: Vec<(Record<'_>, u64)>) -> Vec<Slice<'_>> {
    records.sort_by(|one, other| one.0.ts.total_cmp(&other.0.ts));
    let (mut slices, mut open) = (Vec::<Slice>::new(), HashMap::<String, Vec<usize>>::default());
    for (record, line) in records {
        let [pid, tid, id] = [record.pid, record.tid, record.id].map(|value| value.map(scalar).unwrap_or_default());
        let (thread, start) = (format!("{pid}:{tid}"), nanoseconds(record.ts));
        let track =
            || if matches!(&*record.ph.0, "B" | "E") { thread.clone() } else { format!("{pid} {} {id}", record.cat.0) };
        match &*record.ph.0 {
            "E" | "e" => {
                open.entry(track()).or_default().pop().into_iter().for_each(|begun| slices[begun].end = Some(start));
                continue;
            }
            "B" | "b" => open.entry(track()).or_default().push(slices.len()),
            "X" | "i" | "I" | "n" => {}
            _ => continue,
        }
        let end = record.dur.map(|length| start.saturating_add(nanoseconds(length)));
        slices.push(Slice { record, line, thread, start, end, parent: None });
    }
    slices.sort_by_key(|slice| (slice.start, std::cmp::Reverse(slice.end)));
    slices
}

/// Asynchronous events do not nest with those of their thread.
fn nest(slices: &mut [Slice]) {
    let mut stacks: HashMap<String, Vec<(usize, i64)>> = HashMap::default();
    for (at, slice) in slices.iter_mut().enumerate().filter(|(_, slice)| !matches!(&*slice.record.ph.0, "b" | "n")) {
        let stack = stacks.entry(slice.thread.clone()).or_default();
        while stack.pop_if(|(_, end)| *end <= slice.start || *end < slice.end.unwrap_or(slice.start)).is_some() {}
        slice.parent = stack.last().map(|&(parent, _)| parent);
        stack.extend(slice.end.map(|end| (at, end)));
    }
}

impl Parser for Chrome {
    fn boundary(&self, _: &[u8]) -> Option<usize> {
        None
    }

    fn holds_documents(&self) -> bool {
        true
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            notes: vec!["Counters, flows, samples and metadata are no events.".to_owned()],
            ..Conventions::default()
        }
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let mut places = Places::new(block);
        let text = if block.text.trim_start().starts_with('{') {
            places.parse::<File>(block.text)?.0.events.get()
        } else {
            block.text
        };
        let mut records = Vec::new();
        // The format lets a bare array go unclosed.
        each_object(Block { text, first_line: places.line_of(text), is_last: false, ..block }, |text, line| {
            serde_json::from_str(text).map(|record| records.push((record, line))).map_err(|error| broken(line, &error))
        })?;
        let mut slices = slices(records);
        nest(&mut slices);
        let (keys, category) = (SpanKeys::new(sink), sink.key("category"));
        for (at, Slice { record, line, thread, start, end, parent }) in slices.iter().enumerate() {
            let arguments = record.args.and_then(|raw| members(raw.get())).unwrap_or_default();
            let [id, parent] = [Some(at), *parent].map(|at| at.map(|at| (at + 1).to_string()).unwrap_or_default());
            let span = Span {
                trace: thread,
                id: &id,
                parent: &parent,
                service: "",
                operation: &record.name.0,
                start: Typed::Seconds(Decimal::new(*start, 9)),
                duration: end.map(|end| Decimal::new(end.saturating_sub(*start), 9)),
                has_failed: false,
            };
            let mut write = || {
                for (name, value) in &arguments {
                    let key = attribute_key(name, sink);
                    sink.field(key, &scalar(value))?;
                }
                sink.field(category, &record.cat.0).and_then(|()| keys.write(&span, *line, sink))
            };
            write().map_err(Fault::at(*line))?;
        }
        Ok(())
    }
}
