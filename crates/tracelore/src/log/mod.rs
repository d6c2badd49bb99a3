//! A [`Log`]: cases of events, in flat columns.

mod alphabet;
pub(crate) mod attributes;
mod causes;
mod censoring;
pub(crate) mod decimal;
mod details;
mod event_table;
mod grouping;
mod ids;
pub(crate) mod label;
mod masking;
pub(crate) mod names;
mod reading;
pub(crate) mod record;
mod selection;
mod summary;
pub(crate) mod times;
pub(crate) mod unit;
mod value;
mod windows;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

pub use crate::formats::Format;
pub(crate) use alphabet::Alphabet;
pub use attributes::{Attribute, AttributeKind};
pub(crate) use attributes::{is_id_name, is_loosely};
pub(crate) use causes::Causes;
pub use causes::{Absence, CausalGraph, Certainty, Gap, Link, LinkKind, Marks};
pub(crate) use censoring::{Censoring, ENDLESS, LongPauses, PAUSE_SAMPLE, Pauses};
pub use details::Severity;
pub use ids::{CaseId, EventId, Symbol};
pub use reading::{Columns, DateOrder, Reading, RuleText, Source, TextReading};
pub use summary::Summary;
pub use times::Clock;
pub use unit::Unit;
pub use value::Value;
pub use windows::Window;

use crate::Error;
use crate::secrets::Masker;
use attributes::Attributes;
pub(crate) use details::Details;
use names::Strings;
use times::{NO_DELAY, Times};

/// What is worked out from a log when it is first needed. A clone starts afresh, since clones are made to be changed.
#[derive(Debug, Default)]
pub(crate) struct Derived {
    /// Its active events, if any others are passive, and their ids in it.
    active: OnceLock<Option<(Box<Log>, Vec<EventId>)>>,
    /// Its copy with secrets masked, if it has any.
    masked: OnceLock<Option<Box<Log>>>,
    /// In that copy itself, what was masked in making it.
    pub masker: Masker,
    /// Which of its cases are cut off, and its long pauses.
    censoring: OnceLock<censoring::Judged>,
}

/// The contents of `cell`, which `make` gives if it has none.
///
/// `OnceLock::get_or_init` could deadlock, since a thread that shares out work may take up a job that asks again.
fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}

impl Clone for Derived {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Events grouped into cases.
///
/// Its methods take a [`CaseId`] or an [`EventId`], or a plain index for one, and panic if the log has no such case or
/// event. Under rules, its events are the actions that they made.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// The event types, sorted.
    pub(crate) alphabet: Strings,
    /// Each event's index in `alphabet`.
    pub(crate) events: Vec<Symbol>,
    pub(crate) times: Option<Times>,
    pub(crate) case_names: Strings,
    /// For each case, the event after its last.
    pub(crate) case_ends: Vec<u32>,
    /// What `case_ends` was before the cases were cut into windows.
    pub(crate) uncut_ends: Vec<u32>,
    /// Each case's label, or nothing if the log has none.
    pub(crate) labels: Strings,
    /// Each event's line, counted on through all `sources`. Empty if there are none.
    pub(crate) lines: Vec<u32>,
    /// Each event's place in file order, by which `attributes` know it. Empty if that is its own number.
    pub(crate) records: Vec<u32>,
    pub(crate) attributes: Arc<Attributes>,
    pub(crate) sources: Vec<Source>,
    pub(crate) notes: Vec<String>,
    /// Those of the notes that are about parts of the files that are not in the log.
    pub(crate) omissions: Vec<String>,
    pub(crate) causes: Option<Arc<Causes>>,
    pub(crate) details: Details,
    /// For a shard, which of its cases are cut off, as that was judged in the whole log.
    pub(crate) known_censoring: Option<Vec<Censoring>>,
    pub(crate) derived: Derived,
}

impl Log {
    /// The number of cases.
    pub fn case_count(&self) -> usize {
        self.case_ends.len()
    }

    /// The number of events in all cases.
    pub fn event_count(&self) -> usize {
        self.events.len()
    }

    /// The distinct names of events, sorted.
    pub fn event_types(&self) -> impl Iterator<Item = &str> {
        self.alphabet.iter()
    }

    /// What the log calls `case`. Cases without names are numbered from 1.
    pub fn case_name(&self, case: impl Into<CaseId>) -> &str {
        self.case_names.get(case.into().index())
    }

    /// The indices of the events of `case`.
    pub fn case_events(&self, case: impl Into<CaseId>) -> Range<usize> {
        let case = case.into().index();
        between_ends(&self.case_ends, case)
    }

    /// The case that `event` belongs to.
    pub fn case_of(&self, event: impl Into<EventId>) -> CaseId {
        let event = event.into().index();
        self.case_ends.partition_point(|&end| end as usize <= event).into()
    }

    /// Every event in turn.
    pub fn event_ids(&self) -> impl DoubleEndedIterator<Item = EventId> + Clone + use<> {
        (0..self.event_count()).map(EventId::new)
    }

    /// The indices of the events of each case in turn.
    pub fn cases(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        (0..self.case_count()).map(|case| self.case_events(case))
    }

    /// Every event with its case, as `(case, event)`.
    pub fn cases_and_events(&self) -> impl Iterator<Item = (usize, usize)> {
        self.cases().enumerate().flat_map(|(case, events)| events.map(move |event| (case, event)))
    }

    /// The events in the order of their lines, or as they are if the log has no lines.
    pub fn events_by_line(&self) -> Vec<EventId> {
        let mut events: Vec<EventId> = self.event_ids().collect();
        if !self.lines.is_sorted() {
            events.par_sort_by_key(|&event| self.lines[event]);
        }
        events
    }

    /// The label of `case`, in a labelled log.
    pub fn label(&self, case: impl Into<CaseId>) -> Option<&str> {
        let case = case.into().index();
        (case < self.labels.len()).then(|| self.labels.get(case))
    }

    /// The type of `event`.
    pub fn event_name(&self, event: impl Into<EventId>) -> &str {
        let event = event.into().index();
        self.alphabet.get(self.events[event].index())
    }

    /// What the log's times count and in which unit, if it has times.
    pub fn clock(&self) -> Option<(Clock, Unit)> {
        self.times.as_ref().map(|times| (times.clock, times.unit))
    }

    /// The times, unless they are only delays.
    pub(crate) fn instants(&self) -> Option<&Times> {
        self.times.as_ref().filter(|times| times.clock != Clock::Delay)
    }

    /// The earliest and the latest of [`Log::instants`].
    pub(crate) fn period(&self) -> Option<[i64; 2]> {
        let ticks = self.instants()?.ticks.iter().map(|&ticks| [ticks; 2]);
        ticks.reduce(|[first, last], [ticks, _]| [first.min(ticks), last.max(ticks)])
    }

    /// When `event` happened, as an ISO 8601 time or a number. None if the log has only delays, or no time.
    pub fn time(&self, event: impl Into<EventId>) -> Option<String> {
        let event = event.into().index();
        self.instants().map(|times| times.text(event))
    }

    /// A key that sorts events of any cases by time, and then by their lines.
    pub(crate) fn time_order(&self, event: impl Into<EventId>) -> (i64, u32, EventId) {
        let event = event.into().index();
        let times = self.instants();
        (times.map_or(0, |times| times.ticks[event]), self.lines.get(event).copied().unwrap_or(0), event.into())
    }

    /// The ticks from the previous event of `case` to `event`. With times, the first event has no delay.
    #[inline]
    pub fn delay(&self, case: impl Into<CaseId>, event: impl Into<EventId>) -> Option<i64> {
        let case = case.into().index();
        let event = event.into().index();
        let times = self.times.as_ref()?;
        match times.clock {
            Clock::Delay => Some(times.ticks[event]).filter(|&ticks| ticks != NO_DELAY),
            _ if event == self.case_events(case).start => None,
            _ => Some(times.ticks[event].saturating_sub(times.ticks[event - 1])),
        }
    }

    /// Every event's delay, or `NO_DELAY`. Empty without time.
    pub(crate) fn delays(&self) -> Vec<i64> {
        let Some(times) = &self.times else { return Vec::new() };
        if times.clock == Clock::Delay {
            return times.ticks.clone();
        }
        self.cases_and_events().map(|(case, event)| self.delay(case, event).unwrap_or(NO_DELAY)).collect()
    }

    /// [`Log::delay`] as an exact number of seconds, or of the log's own unit.
    pub fn delay_text(&self, case: impl Into<CaseId>, event: impl Into<EventId>) -> Option<String> {
        let case = case.into().index();
        let event = event.into().index();
        Some(self.times.as_ref()?.unit.number(self.delay(case, event)?))
    }

    /// The file that `event` came from and its line there, from 1. None in a log that was not read from files.
    pub fn origin(&self, event: impl Into<EventId>) -> Option<(&Source, u32)> {
        let event = event.into().index();
        let source = &self.sources[self.source_of(event)?];
        Some((source, self.lines[event] - source.lines_before))
    }

    /// The index of the file that `event` came from.
    pub(crate) fn source_of(&self, event: impl Into<EventId>) -> Option<usize> {
        let event = event.into().index();
        let line = *self.lines.get(event)?;
        self.sources.partition_point(|source| source.lines_before < line).checked_sub(1)
    }

    /// Where to find `event`, in words: "line 7", with the file if there are several.
    pub(crate) fn place(&self, event: impl Into<EventId>) -> Option<String> {
        let event = event.into().index();
        self.origin(event).map(|(source, line)| match self.sources.len() {
            1 => format!("line {line}"),
            // Reasons end up in pages that get passed around, so folders are left out.
            _ => format!("{}, line {line}", source.short_name),
        })
    }

    /// The refusal of `event`, naming its file and line.
    pub(crate) fn error_at(&self, event: impl Into<EventId>, problem: String) -> Error {
        let event = event.into().index();
        let origin = self.origin(event);
        let file = origin.map_or_else(String::new, |(source, _)| source.name.clone());
        Error::Input { file, line: origin.map(|(_, line)| line.into()), problem }
    }

    /// The files that the log was read from.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// How the log was read, going by its first file.
    pub(crate) fn reading(&self) -> Option<&Reading> {
        self.sources.first().map(|source| &source.reading)
    }

    /// What was inferred or noticed while reading.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn note_omission(&mut self, note: String) {
        if !self.omissions.contains(&note) {
            self.notes.push(note.clone());
            self.omissions.push(note);
        }
    }
}

/// The range with this `index`, among ranges that follow each other from 0 and have these `ends`.
#[inline]
pub(crate) fn between_ends(ends: &[u32], index: usize) -> Range<usize> {
    index.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[index] as usize
}

/// Where cases of these `lengths` lie among so many `events`.
pub(crate) fn ranges_of_lengths(lengths: &[usize], events: usize) -> crate::Result<impl Iterator<Item = Range<usize>>> {
    if lengths.iter().try_fold(0_usize, |sum, &length| sum.checked_add(length)) != Some(events) {
        return Err(crate::Error::Usage(format!("the lengths must add up to the number of symbols, {events}")));
    }
    Ok(lengths.iter().scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end)))
}
