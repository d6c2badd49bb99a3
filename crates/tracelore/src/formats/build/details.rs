//! The durations, parents and severities of records, from the fields that give them.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::num::NonZeroU64;

use foldhash::HashMap;

use crate::formats::infer::Detail;
use crate::formats::time::{TimeColumn, TimeHints};
use crate::log::times::Times;
use crate::log::unit::parse_duration;
use crate::log::{Details, EventId, Log, Severity};

/// The hash of a span's id.
type SpanKey = NonZeroU64;

#[derive(Clone, Copy, PartialEq)]
enum Transition {
    Start,
    Complete,
}

/// A column may stop short of the last record.
#[derive(Default)]
pub struct DetailColumns {
    severities: Vec<Option<Severity>>,
    durations: Vec<Option<f64>>,
    spans: Vec<Option<SpanKey>>,
    parents: Vec<Option<SpanKey>>,
    transitions: Vec<Option<Transition>>,
    /// Runs of ends, each with its first record.
    ends: Vec<(usize, TimeColumn)>,
}

fn set<T: Copy>(column: &mut Vec<Option<T>>, record: usize, value: Option<T>) {
    if value.is_some() {
        column.resize(record, None);
        column.push(value);
    }
}

fn get<T: Copy>(column: &[Option<T>], record: usize) -> Option<T> {
    *column.get(record)?
}

fn append<T: Copy>(column: &mut Vec<Option<T>>, before: usize, more: Vec<Option<T>>) {
    if !more.is_empty() {
        column.resize(before, None);
        column.extend(more);
    }
}

/// A column that has a value for some record has a place for each of them.
fn filled<T: Copy>(mut column: Vec<Option<T>>, records: usize) -> Vec<Option<T>> {
    column.resize(if column.iter().any(Option::is_some) { records } else { 0 }, None);
    column
}

/// None for the ways in which tracers write that there is no span.
fn span_key(id: &str) -> Option<SpanKey> {
    let is_none = id.bytes().all(|byte| byte == b'0') || matches!(id, "root" | "null" | "-" | "-1");
    NonZeroU64::new(foldhash::quality::FixedState::with_seed(0).hash_one(id)).filter(|_| !is_none)
}

impl DetailColumns {
    /// Takes the `value` that a field has in `record`. One that is not what it should be says nothing.
    pub fn take(&mut self, detail: Detail, record: usize, value: &str) {
        match detail {
            Detail::Level => self.raise(record, Severity::of_level(value)),
            Detail::Priority => self.raise(record, value.parse().ok().map(Severity::of_priority)),
            Detail::Status => self.raise(record, Severity::of_status(value)),
            Detail::Failure => self.raise(record, Some(Severity::Error)),
            Detail::Duration(in_a_second) => {
                let length = value.parse::<f64>().ok().filter(|length| (0.0..f64::INFINITY).contains(length));
                set(&mut self.durations, record, length.map(|length| length / in_a_second));
            }
            Detail::WrittenDuration => {
                let has_unit = value.ends_with(char::is_alphabetic) || value.matches(':').count() == 2;
                let length = has_unit.then(|| parse_duration(value)).flatten();
                set(&mut self.durations, record, length.map(|length| length.nanos() as f64 / 1e9));
            }
            Detail::Span => set(&mut self.spans, record, span_key(value)),
            Detail::Parent => set(&mut self.parents, record, span_key(value)),
            Detail::Lifecycle => {
                let known = [("start", Transition::Start), ("complete", Transition::Complete)];
                let transition = known.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
                set(&mut self.transitions, record, transition.map(|(_, transition)| transition));
            }
            Detail::End => {
                if self.ends.is_empty() {
                    self.ends.push((0, TimeColumn::default()));
                }
                let ends = &mut self.ends[0].1;
                (ends.len()..record).for_each(|_| ends.push_missing());
                if ends.len() == record && ends.push_time(value).is_err() {
                    ends.truncate(record);
                }
            }
        }
    }

    pub fn severity(&self, record: usize) -> Option<Severity> {
        get(&self.severities, record)
    }

    /// A record is as bad as the worst that is said of it.
    pub fn raise(&mut self, record: usize, severity: Option<Severity>) {
        let worst = self.severity(record).max(severity);
        set(&mut self.severities, record, worst);
    }

    pub fn truncate(&mut self, records: usize) {
        self.severities.truncate(records);
        self.durations.truncate(records);
        self.spans.truncate(records);
        self.parents.truncate(records);
        self.transitions.truncate(records);
        self.ends.iter_mut().for_each(|(_, ends)| ends.truncate(records));
    }

    /// Adds those of a batch, which comes after so many records.
    pub fn append(&mut self, before: usize, batch: Self) {
        append(&mut self.severities, before, batch.severities);
        append(&mut self.durations, before, batch.durations);
        append(&mut self.spans, before, batch.spans);
        append(&mut self.parents, before, batch.parents);
        append(&mut self.transitions, before, batch.transitions);
        self.ends.extend(batch.ends.into_iter().map(|(first, ends)| (before + first, ends)));
    }

    /// The details of records that have these `cases` and `times`, and what is left to do once they are in order.
    pub fn finish(mut self, cases: &[u32], times: Option<&Times>, hints: &TimeHints) -> (Details, Lifecycles) {
        self.durations.resize(if self.ends.is_empty() { self.durations.len() } else { cases.len() }, None);
        for (first, ends) in std::mem::take(&mut self.ends) {
            for (record, length) in times.map(|times| lengths(times, first, ends, hints)).unwrap_or_default() {
                self.durations[record] = Some(length);
            }
        }
        let details = Details {
            parents: filled(self.resolve_parents(cases), cases.len()),
            durations: filled(self.durations, cases.len()),
            severities: filled(self.severities, cases.len()),
        };
        (details, Lifecycles(self.transitions))
    }

    /// A span's parent is the span that it names. So is that of a log line, which has no parent or duration of its own.
    fn resolve_parents(&self, cases: &[u32]) -> Vec<Option<EventId>> {
        let is_span = |record: usize| get(&self.parents, record).is_some() || get(&self.durations, record).is_some();
        let mut owners: HashMap<(u32, SpanKey), usize> =
            HashMap::with_capacity_and_hasher(self.spans.len(), Default::default());
        for (record, key) in self.spans.iter().enumerate().filter_map(|(record, key)| Some((record, (*key)?))) {
            let owner = owners.entry((cases[record], key)).or_insert(record);
            if !is_span(*owner) && is_span(record) {
                *owner = record;
            }
        }
        let parent = |record: usize| {
            let owner = |key| owners.get(&(cases[record], key)).copied();
            match get(&self.parents, record) {
                Some(key) => owner(key),
                None if is_span(record) => None,
                None => owner(get(&self.spans, record)?).filter(|&owner| is_span(owner)),
            }
        };
        let mut parents: Vec<_> =
            (0..self.spans.len().max(self.parents.len())).map(|record| parent(record).map(EventId::new)).collect();
        break_cycles(&mut parents);
        parents
    }
}

/// The time from each start to its end, for the records from `first` on that have an end no earlier than their start.
fn lengths(starts: &Times, first: usize, mut ends: TimeColumn, hints: &TimeHints) -> Vec<(usize, f64)> {
    let gaps = ends.fill_gaps();
    let settled = ends.finish(&mut hints.clone(), &mut Vec::new()).ok().and_then(|(ends, _)| ends);
    let Some(ends) = settled.filter(|ends| ends.clock == starts.clock) else { return Vec::new() };
    let unit = if ends.unit.decimals > starts.unit.decimals { ends.unit } else { starts.unit };
    let length = |(record, &end): (usize, &i64)| {
        let ticks = ends.unit.convert(end, unit).checked_sub(starts.unit.convert(starts.ticks[record], unit))?;
        // An end with no zone is in that of its start.
        let ahead = starts
            .offsets
            .get(record)
            .filter(|_| ends.offsets.is_empty())
            .map_or(0.0, |&minutes| 60.0 * f64::from(minutes));
        Some((record, unit.as_float(ticks) - ahead)).filter(|&(_, length)| length >= 0.0 && !gaps[record - first])
    };
    (first..).zip(&ends.ticks).filter_map(length).collect()
}

/// Damaged ids can make a span its own ancestor.
fn break_cycles(parents: &mut [Option<EventId>]) {
    let mut reached_from = vec![usize::MAX; parents.len()];
    for start in 0..parents.len() {
        let mut at = start;
        while reached_from[at] == usize::MAX {
            reached_from[at] = start;
            match parents[at].map(EventId::index) {
                Some(parent) if reached_from[parent] == start => parents[at] = None,
                Some(parent) => at = parent,
                None => {}
            }
        }
    }
}

/// Which records start or complete an activity.
pub struct Lifecycles(Vec<Option<Transition>>);

impl Lifecycles {
    /// Gives each completion the time since the earliest open start of its activity in its case.
    pub fn add_durations(&self, log: &mut Log) {
        let Some(times) = log.instants().filter(|_| self.0.contains(&Some(Transition::Start))) else { return };
        let mut durations = log.details.durations.clone();
        durations.resize(log.event_count(), None);
        let mut open: HashMap<&str, VecDeque<i64>> = HashMap::default();
        let has_suffix = log
            .reading()
            .is_some_and(|reading| reading.columns.event.iter().skip(1).any(|part| part.contains("lifecycle")));
        for events in log.cases() {
            open.clear();
            for event in events {
                let (name, record) =
                    (log.event_name(event), log.records.get(event).map_or(event, |&record| record as usize));
                let activity = name.rsplit_once('+').filter(|_| has_suffix).map_or(name, |(activity, _)| activity);
                match get(&self.0, record) {
                    Some(Transition::Start) => open.entry(activity).or_default().push_back(times.ticks[event]),
                    Some(Transition::Complete) => {
                        let start = open.get_mut(activity).and_then(VecDeque::pop_front);
                        let length = start.map(|start| times.unit.as_float(times.ticks[event].saturating_sub(start)));
                        durations[event] = durations[event].or(length);
                    }
                    None => {}
                }
            }
        }
        log.details.durations = filled(durations, log.event_count());
    }
}
