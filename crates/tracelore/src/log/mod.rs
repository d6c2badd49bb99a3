//! A [`Log`]: cases of events, in flat columns.

pub(crate) mod attributes;
pub(crate) mod decimal;
mod edges;
mod event_table;
mod grouping;
pub(crate) mod label;
mod masking;
pub(crate) mod names;
mod reading;
pub(crate) mod record;
mod selection;
mod story;
mod summary;
pub(crate) mod times;
pub(crate) mod unit;
mod windows;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

pub(crate) use edges::{ENDLESS, Edges, LongPauses, PAUSE_SAMPLE, Pauses};
pub use reading::{Columns, DateOrder, Format, Reading, RuleText, Source, TextReading};
pub use story::{Absence, Certainty, Gap, Link, LinkKind, Marks, Story};
pub use summary::Summary;
pub use times::Clock;
pub use unit::Unit;
pub use windows::Window;

use crate::words::{plain, quoted};
use crate::{Error, Result};
use attributes::Attributes;
use masking::MaskedTwin;
use names::Strings;
use times::{NO_DELAY, Times};

/// Events grouped into cases.
///
/// Cases are numbered from 0 in order of first appearance. Events are numbered from 0 through the whole log, case
/// after case, and within a case by time, with ties in file order.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// The event types, sorted.
    pub(crate) alphabet: Strings,
    /// Each event's index in `alphabet`.
    pub(crate) events: Vec<u32>,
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
    pub(crate) masked: MaskedTwin,
    pub(crate) story: Option<Arc<Story>>,
    /// For a shard, the edges of its cases as they were judged in the whole log.
    pub(crate) known_edges: Option<Vec<Edges>>,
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
    pub fn case_name(&self, case: usize) -> &str {
        self.case_names.get(case)
    }

    /// The events of `case`.
    pub fn case_events(&self, case: usize) -> Range<usize> {
        between_ends(&self.case_ends, case)
    }

    /// The case that `event` belongs to.
    pub fn case_of(&self, event: usize) -> usize {
        self.case_ends.partition_point(|&end| end as usize <= event)
    }

    /// The events of each case in turn.
    pub fn cases(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        (0..self.case_count()).map(|case| self.case_events(case))
    }

    /// Every event with its case, as `(case, event)`.
    pub fn cases_and_events(&self) -> impl Iterator<Item = (usize, usize)> {
        self.cases().enumerate().flat_map(|(case, events)| events.map(move |event| (case, event)))
    }

    /// The events in the order of their lines, or as they are if the log has no lines.
    pub fn events_by_line(&self) -> Vec<u32> {
        let mut events: Vec<u32> = (0..self.event_count() as u32).collect();
        if !self.lines.is_sorted() {
            events.par_sort_by_key(|&event| self.lines[event as usize]);
        }
        events
    }

    /// The label of `case`, in a labelled log.
    pub fn label(&self, case: usize) -> Option<&str> {
        (case < self.labels.len()).then(|| self.labels.get(case))
    }

    /// The type of `event`.
    pub fn event_name(&self, event: usize) -> &str {
        self.alphabet.get(self.events[event] as usize)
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
    pub fn time(&self, event: usize) -> Option<String> {
        self.instants().map(|times| times.text(event))
    }

    /// A key that sorts events of any cases by time, and then by their lines.
    pub(crate) fn moment_of(&self, event: usize) -> (i64, u32, usize) {
        let times = self.instants();
        (times.map_or(0, |times| times.ticks[event]), self.lines.get(event).copied().unwrap_or(0), event)
    }

    /// The ticks from the previous event of `case` to `event`. With times, the first event has no delay.
    #[inline]
    pub fn delay(&self, case: usize, event: usize) -> Option<i64> {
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
    pub fn delay_text(&self, case: usize, event: usize) -> Option<String> {
        Some(self.times.as_ref()?.unit.number(self.delay(case, event)?))
    }

    /// The file that `event` came from and its line there, from 1. None in a log that was not read from files.
    pub fn origin(&self, event: usize) -> Option<(&Source, u32)> {
        let source = &self.sources[self.source_of(event)?];
        Some((source, self.lines[event] - source.lines_before))
    }

    /// The index of the file that `event` came from.
    pub(crate) fn source_of(&self, event: usize) -> Option<usize> {
        let line = *self.lines.get(event)?;
        self.sources.partition_point(|source| source.lines_before < line).checked_sub(1)
    }

    /// Where to find `event`, in words: "line 7", with the file if there are several.
    pub(crate) fn place(&self, event: usize) -> Option<String> {
        self.origin(event).map(|(source, line)| match self.sources.len() {
            1 => format!("line {line}"),
            // Reasons end up in pages that get passed around, so folders are left out.
            _ => format!("{}, line {line}", source.short_name),
        })
    }

    /// The refusal of `event`, naming its file and line.
    pub(crate) fn error_at(&self, event: usize, problem: String) -> Error {
        let origin = self.origin(event);
        let file = origin.map_or_else(String::new, |(source, _)| source.name.clone());
        Error::Input { file, line: origin.map(|(_, line)| line.into()), problem }
    }

    /// The names of the other fields that events have.
    pub fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.attributes.names().iter()
    }

    /// The other fields of `event`: the index of each among [`Log::attribute_names`], and its value.
    pub fn attributes(&self, event: usize) -> impl Iterator<Item = (usize, &str)> {
        self.attributes.of(self.records.get(event).map_or(event, |&record| record as usize))
    }

    /// The index of the attribute `name`, in any letter case and with or without XES's `case:`.
    pub(crate) fn attribute_index(&self, name: &str) -> Result<usize> {
        let loosely = |other: &str| is_loosely(other, name);
        (self.attribute_names().position(|other| other == name).or_else(|| self.attribute_names().position(loosely)))
            .ok_or_else(|| Error::Unsuitable(format!("the log has no attribute {}", quoted(name))))
    }

    /// The value that `event` has for the attribute with this `index`.
    pub(crate) fn attribute(&self, event: usize, index: usize) -> Option<&str> {
        self.attributes(event).find(|(other, _)| *other == index).map(|(_, value)| value)
    }

    /// Each case's number in the attribute `name`, on which its events must agree. An empty case gets 1.
    pub fn case_numbers(&self, name: &str) -> Result<Vec<f64>> {
        let column = self.attribute_index(name)?;
        let number = |case: usize| {
            let values = self.case_events(case).filter_map(|event| self.attribute(event, column));
            let mut numbers = values.map(|text| text.parse::<f64>().ok());
            let first = numbers.next().flatten().filter(|&first| numbers.all(|other| other == Some(first)));
            first.or(self.case_events(case).is_empty().then_some(1.0)).ok_or_else(|| {
                let (case, name) = (quoted(self.case_name(case)), quoted(name));
                Error::Unsuitable(format!("case {case} needs one and the same number in {name}; mend it"))
            })
        };
        (0..self.case_count()).map(number).collect()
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

/// Whether `attribute` is `name`, in any letter case and with or without XES's `case:`.
pub(crate) fn is_loosely(attribute: &str, name: &str) -> bool {
    [attribute, attribute.trim_start_matches("case:")].iter().any(|attribute| plain(attribute) == plain(name))
}

/// The range with this `index`, among ranges that follow each other from 0 and have these `ends`.
#[inline]
pub(crate) fn between_ends(ends: &[u32], index: usize) -> Range<usize> {
    index.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[index] as usize
}
