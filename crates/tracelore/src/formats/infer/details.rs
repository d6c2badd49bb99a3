//! Which fields say how long an event took, what it was part of, and how bad it was.

use super::column_sample::ColumnSample;
use super::header::{DURATION, LIFECYCLE, is_in};
use super::{Header, Preview};
use crate::log::Columns;
use crate::words::plain;

/// What a field says of its event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    /// The name of a logging level.
    Level,
    /// A syslog priority, from 0 to 7.
    Priority,
    /// An HTTP status, or a span's.
    Status,
    /// It has a value only if the event failed.
    Failure,
    End,
    /// A number, of which so many make a second.
    Duration(f64),
    /// A length of time with its unit, such as `15ms`.
    WrittenDuration,
    Span,
    Parent,
    /// `start` or `complete`, as XES has them.
    Lifecycle,
}

const LEVELS: &str = "level severity loglevel levelname severitytext lvl";
const STATUSES: &str =
    "statuscode otelstatuscode httpstatus httpstatuscode httpresponsestatuscode responsecode responsestatus scstatus";
/// Beside one of these, a plain `status` is that of a request or a span.
const REQUEST_SIGNS: &str = "method httpmethod requestmethod url uri requesturi spanid";
const STARTS: &str =
    "start starttime starttimestamp timestampstart startdate startedat started begin begintime starttimeunixnano";
const ENDS: &str = "end endtime endtimestamp timestampend enddate endedat ended finish finishtime finishedat completetime \
    completetimestamp completedat endtimeunixnano";
const LENGTHS: [&str; 7] = ["duration", "elapsed", "latency", "took", "timetaken", "responsetime", "requesttime"];
const UNITS: [(&str, f64); 4] = [
    ("s sec secs seconds", 1.0),
    ("ms msec millis milliseconds", 1e3),
    ("us µs usec micros microseconds", 1e6),
    ("ns nano nanos nanoseconds", 1e9),
];

/// The details among the fields of a file. If it has starts and ends and the time `is_open`, the start becomes the time.
pub fn find_details(preview: &Preview, columns: &mut Columns, is_open: bool) -> Vec<(String, Detail)> {
    let header = Header(&preview.names);
    let plain_names: Vec<String> = header.0.iter().map(|name| plain(name)).collect();
    let named = |names: &str| plain_names.iter().position(|name| is_in(names, name)).map(|at| header.0[at].clone());
    let status = named(STATUSES).or_else(|| named(REQUEST_SIGNS).and(named("status")));
    let span = named("spanid");
    let parent = span.as_ref().and_then(|_| named("parentspanid parentid parent"));
    let lifecycle = header.find(LIFECYCLE).or_else(|| header.find("lifecycle"));
    let mut details: Vec<(String, Detail)> = [
        (named(LEVELS), Detail::Level),
        (status, Detail::Status),
        (span, Detail::Span),
        (parent, Detail::Parent),
        (lifecycle, Detail::Lifecycle),
    ]
    .into_iter()
    .filter_map(|(name, detail)| Some((name?, detail)))
    .collect();
    let known = header.producer().map_or(&[][..], |producer| producer.details);
    details.extend(known.iter().map(|&(name, detail)| (name.to_owned(), detail)));
    if let Some(end) = named(STARTS).and_then(|start| end_of(preview, columns, start, named(ENDS), is_open)) {
        details.push((end, Detail::End));
    }
    let length = |(name, plain): (&String, &String)| {
        let unit = LENGTHS.iter().find_map(|length| plain.strip_prefix(length))?;
        let detail = match UNITS.iter().find(|(names, _)| is_in(names, unit.trim_start_matches("in"))) {
            Some(&(_, in_a_second)) => Detail::Duration(in_a_second),
            None if header.is_own() && name == DURATION => Detail::Duration(1.0),
            // A plain number with no unit in its name could count anything.
            None => unit.is_empty().then_some(Detail::WrittenDuration)?,
        };
        (!columns.has_role(name)).then(|| (name.clone(), detail))
    };
    if !details.iter().any(|(_, detail)| matches!(detail, Detail::Duration(_))) {
        details.extend(header.0.iter().zip(&plain_names).find_map(length));
    }
    details
}

/// The field that ends what `start` starts: the `end`, or else the time.
fn end_of(
    preview: &Preview,
    columns: &mut Columns,
    start: String,
    end: Option<String>,
    is_open: bool,
) -> Option<String> {
    let end = end.or_else(|| columns.time.clone().filter(|time| *time != start))?;
    let is_one_of_them = columns.time.as_ref().is_none_or(|time| [&start, &end].contains(&time));
    if !is_one_of_them || columns.delay.is_some() || columns.date.is_some() {
        return None;
    }
    let sample = ColumnSample::new(preview.sample(), columns.case.as_deref());
    // A start that never changes within a case is that of the case. A time of day does not say how many days it took.
    if is_open && sample.is_filled(&start) && !sample.never_changes(&start) && sample.has_moments(&start) {
        columns.time = Some(start.clone());
    }
    (columns.time == Some(start) && sample.has_moments(&end)).then_some(end)
}
