//! A log as rows of text, for the formats that have named fields.

use std::io::{self, Write};
use std::ops::Range;

use crate::formats::infer::{DELAY, DURATION, OWN_FIELDS, OWN_LABEL};
use crate::log::{Clock, Format, Log, Value};
use crate::table::{PART_ROWS, in_order};
use crate::words::count;

/// A format with a row for each event loses the cases that have none.
pub fn losses(log: &Log, format: Format) -> Vec<String> {
    let empty = log.cases().filter(|events| events.is_empty()).count();
    Vec::from_iter(
        (empty > 0)
            .then(|| format!("The {format} format has no place for the {} with no events.", count(empty, "case"))),
    )
}

type DetailText = fn(&Log, usize) -> Option<String>;

const DETAILS: [(&str, DetailText); 3] = [
    (DURATION, |log, event| log.duration(event).map(|length| length.to_string())),
    ("parent_line", |log, event| Some(log.origin(log.parent(event)?)?.1.to_string())),
    ("severity", |log, event| log.severity(event).map(|severity| severity.to_string())),
];

pub struct Rows<'a> {
    log: &'a Log,
    /// `case`, `event`, `time` and `line`, then `delay`, the label, `file` and the details where they apply, then the attributes.
    pub names: Vec<String>,
    /// The index of the first attribute in `names`.
    pub first_attribute: usize,
    has_delays: bool,
    details: Vec<DetailText>,
    /// The column of each attribute, unless it only repeats a detail.
    columns: Vec<Option<usize>>,
}

impl<'a> Rows<'a> {
    pub fn of(log: &'a Log) -> Self {
        let has_delays = matches!(log.clock(), Some((Clock::Delay, _)));
        let optional = [(DELAY, has_delays), (OWN_LABEL, log.label(0).is_some()), ("file", log.sources().len() > 1)];
        let own = OWN_FIELDS.into_iter().chain(optional.into_iter().filter_map(|(name, used)| used.then_some(name)));
        let mut names: Vec<String> = own.map(str::to_owned).collect();
        let events = 0..log.event_count();
        let details: Vec<_> =
            DETAILS.into_iter().filter(|(_, text)| events.clone().any(|event| text(log, event).is_some())).collect();
        names.extend(details.iter().map(|&(name, _)| name.to_owned()));
        let (first_attribute, mut columns) = (names.len(), Vec::new());
        for (index, name) in log.attribute_names().enumerate() {
            let is_same = |text: DetailText| {
                events
                    .clone()
                    .all(|event| log.attribute(event, index).map(Value::text).as_deref() == text(log, event).as_deref())
            };
            let repeats = details.iter().any(|&(detail, text)| detail == name && is_same(text));
            columns.push((!repeats).then_some(names.len()));
            if repeats {
                continue;
            }
            let mut name = name.to_owned();
            // A `delay` would be read back with a role that it never had.
            while names.contains(&name) || name == DELAY {
                name.push('_');
            }
            names.push(name);
        }
        Self {
            log,
            names,
            first_attribute,
            has_delays,
            details: details.into_iter().map(|(_, text)| text).collect(),
            columns,
        }
    }

    /// Writes what `encode` makes of each run of events, on all threads. A log with no events has one empty run.
    pub fn write(
        &self,
        out: &mut dyn Write,
        encode: impl Fn(Range<usize>, &mut Vec<u8>) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        let (events, parts) = (self.log.event_count(), self.log.event_count().div_ceil(PART_ROWS).max(1));
        let part = |part: usize| {
            let mut bytes = Vec::new();
            encode(part * PART_ROWS..events.min((part + 1) * PART_ROWS), &mut bytes).map(|()| bytes)
        };
        in_order(parts, part, |bytes| out.write_all(&bytes?))
    }

    /// Calls `write` with the values of each of `events`, in the order of `names`. An absent value is empty.
    pub fn for_each(&self, events: Range<usize>, mut write: impl FnMut(&[&str]) -> io::Result<()>) -> io::Result<()> {
        let (log, mut case) = (self.log, self.log.case_of(events.start).index());
        let mut spelled = Vec::new();
        for event in events {
            while log.case_events(case).end <= event {
                case += 1;
            }
            let (time, origin) = (log.time(event).unwrap_or_default(), log.origin(event));
            let mut digits = itoa::Buffer::new();
            let line = origin.map_or("", |(_, line)| digits.format(line));
            let delay = self.has_delays.then(|| log.delay_text(case, event).unwrap_or_default());
            spelled.clear();
            spelled
                .extend(log.attributes(event).filter_map(|(index, value)| Some((self.columns[index]?, value.text()))));
            let first_detail = self.first_attribute - self.details.len();
            spelled.extend(
                (first_detail..)
                    .zip(&self.details)
                    .filter_map(|(column, text)| Some((column, text(log, event)?.into()))),
            );
            let mut values = Vec::with_capacity(self.names.len());
            values.extend([log.case_name(case), log.event_name(event), &time, line]);
            values.extend(delay.as_deref());
            values.extend(log.label(case));
            values.extend(origin.filter(|_| log.sources().len() > 1).map(|(source, _)| source.name.as_str()));
            values.resize(self.names.len(), "");
            spelled.iter().for_each(|(column, value)| values[*column] = value);
            write(&values)?;
        }
        Ok(())
    }
}
