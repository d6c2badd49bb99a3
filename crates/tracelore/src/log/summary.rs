//! What is in a log, and how it was read.

use std::cmp::Reverse;
use std::fmt;

use serde::Serialize;

use super::{Attribute, AttributeKind, Format, Log, Reading};
use crate::stats::rank;
use crate::words::{count, percent, printable, thousands};

/// The text form lists no more event types than this.
const LISTED_TYPES: usize = 30;

/// A description of a [`Log`]. It prints as text, and serialises with these fields' names.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The number of cases.
    pub cases: usize,
    /// The number of events.
    pub events: usize,
    /// The number of distinct event names.
    pub event_types: usize,
    /// Each file's name, and how it was read.
    pub files: Vec<FileSummary>,
    /// The fewest, median and most events in a case.
    pub case_length: [usize; 3],
    /// The earliest and the latest time, if events have times.
    pub period: Option<[String; 2]>,
    /// The shortest, median and longest delay in words, if events have delays.
    pub delay: Option<[String; 3]>,
    /// The number of cases that may have begun before the log did.
    pub open_starts: usize,
    /// The number of cases that may have gone on after the log stopped.
    pub open_ends: usize,
    /// The names of the other fields.
    pub attributes: Vec<String>,
    /// What each of them is like.
    pub attribute_kinds: Vec<Attribute>,
    /// Each event type and its number of events, commonest first.
    pub event_counts: Vec<(String, usize)>,
    /// What was inferred or noticed while reading.
    pub notes: Vec<String>,
}

/// One file of a [`Summary`].
#[derive(Clone, Debug, Serialize)]
pub struct FileSummary {
    /// The name that it was given by.
    pub name: String,
    /// How it was read.
    #[serde(flatten)]
    pub reading: Reading,
}

/// The least, median and greatest of `values`.
fn spread<T: Ord + Copy>(mut values: Vec<T>) -> Option<[T; 3]> {
    let (least, greatest, middle) = (*values.iter().min()?, *values.iter().max()?, values.len() / 2);
    values.select_nth_unstable(middle);
    Some([least, rank(&values, 0.5), greatest])
}

impl Log {
    /// Describes the log.
    pub fn summary(&self) -> Summary {
        let mut event_counts: Vec<(String, usize)> = self.event_types().map(|name| (name.to_owned(), 0)).collect();
        self.events.iter().for_each(|&event| event_counts[event].1 += 1);
        event_counts.sort_by_key(|(_, count)| Reverse(*count));
        let period = self.instants().and_then(|times| {
            let events = || (0..self.event_count()).map(|event| (times.ticks[event], event));
            Some([events().min()?, events().max()?].map(|(_, event)| times.text(event)))
        });
        let delays = || {
            let (_, unit) = self.clock()?;
            let delays = self.cases_and_events().filter_map(|(case, event)| self.delay(case, event));
            Some(spread(delays.collect())?.map(|ticks| unit.phrase(ticks)))
        };
        let (censoring, delay) = rayon::join(|| self.censoring(), delays);
        Summary {
            cases: self.case_count(),
            events: self.event_count(),
            event_types: event_counts.len(),
            files: (self.sources.iter())
                .map(|source| FileSummary { name: source.name.clone(), reading: source.reading.clone() })
                .collect(),
            case_length: spread(self.cases().map(|events| events.len()).collect()).unwrap_or_default(),
            period,
            delay,
            open_starts: censoring.iter().filter(|censoring| censoring.open_start).count(),
            open_ends: censoring.iter().filter(|censoring| censoring.open_end).count(),
            attributes: self.attribute_names().map(str::to_owned).collect(),
            attribute_kinds: self.describe_attributes(),
            event_counts,
            notes: self.notes.clone(),
        }
    }
}

impl Summary {
    /// The counts of cases, events and event types in a phrase.
    pub fn size(&self) -> String {
        let (cases, events) = (count(self.cases, "case"), count(self.events, "event"));
        format!("{cases}, {events} of {}", count(self.event_types, "type"))
    }

    /// Everything but the size and the event types, as headings with their text.
    pub(crate) fn facts(&self) -> Vec<(&'static str, String)> {
        let mut facts = Vec::new();
        for FileSummary { name, reading: Reading { format, columns, rules, .. } } in &self.files {
            let event = (!columns.event.is_empty()).then(|| columns.event.join(" + "));
            let roles = [
                ("case", &columns.case),
                ("event", &event),
                ("date", &columns.date),
                ("time", &columns.time),
                ("delay", &columns.delay),
            ];
            let said = |(role, column): &(&str, &Option<String>)| {
                Some(format!(", {role} from {}", column.as_ref().filter(|_| *format != Format::Text)?))
            };
            let used: String = roles.iter().filter_map(said).collect();
            let rules = rules.as_ref().map_or_else(String::new, |rules| format!(", with the rules {}", rules.name));
            facts.push(("File", format!("{name} (read as {format}{used}{rules})")));
        }
        let range = |[least, median, most]: &[String; 3]| format!("{least} to {most}, median {median}");
        facts.push(("Events in a case", range(&self.case_length.map(thousands))));
        facts.extend(self.period.iter().map(|[first, last]| ("Period", format!("{first} to {last}"))));
        facts.push(("Delays", self.delay.as_ref().map_or("none".to_owned(), range)));
        if self.open_starts + self.open_ends > 0 {
            let (starts, ends) = (count(self.open_starts, "case"), thousands(self.open_ends));
            facts.push(("Cut off", format!("{starts} may have begun before the log, and {ends} may go on after it")));
        }
        if !self.attributes.is_empty() {
            let describe = |Attribute { name, kind, describes_cases }: &Attribute| match (kind, describes_cases) {
                (AttributeKind::Category, false) => name.clone(),
                (AttributeKind::Category, true) => format!("{name} (of the case)"),
                (kind, true) => format!("{name} ({kind} of the case)"),
                (kind, false) => format!("{name} ({kind})"),
            };
            facts.push(("Attributes", self.attribute_kinds.iter().map(describe).collect::<Vec<_>>().join(", ")));
        }
        facts.extend(self.notes.iter().map(|note| ("Note", note.clone())));
        facts
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}\n", self.size())?;
        for (heading, text) in self.facts() {
            writeln!(out, "{heading:18}{}", printable(&text))?;
        }
        writeln!(out)?;
        for (name, events) in self.event_counts.iter().take(LISTED_TYPES) {
            let share = percent(*events as f64 / self.events as f64);
            writeln!(out, "{:>10} {share:>5}  {}", thousands(events), printable(name))?;
        }
        match self.event_types.saturating_sub(LISTED_TYPES) {
            0 => Ok(()),
            more => writeln!(out, "{:18}and {}", "", count(more, "rarer type")),
        }
    }
}
