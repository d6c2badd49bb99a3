//! The labels that a log's events were given, and how well they agree with any that it had.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use super::examples::{are_chunk_tags, is_label};
use super::labeller::About;
use crate::log::{EventId, Log, Value};
use crate::words::count;
use crate::{Cell, Table};

/// A label for every event of a log. Made by [`Labeller::label`](super::Labeller::label).
pub struct Labelling<'a> {
    /// The events that have labels, which leaves out passive ones.
    log: &'a Log,
    with_passive: &'a Log,
    labels: &'a [String],
    /// The attribute with the log's own labels.
    given: Option<usize>,
    chosen: Vec<(u8, f64)>,
}

/// The chunks that tags such as `B-NP`, `I-NP` and `O` mark among `events`: their ranges and types.
fn chunks<'a>(events: Range<usize>, tag: impl Fn(usize) -> &'a str) -> BTreeSet<(usize, usize, &'a str)> {
    let mut found: Vec<(usize, usize, &str)> = Vec::new();
    for event in events {
        match (tag(event).split_once('-'), found.last_mut()) {
            (Some(("I", kind)), Some(open)) if open.1 == event && open.2 == kind => open.1 += 1,
            (Some((_, kind)), _) => found.push((event, event + 1, kind)),
            (None, _) => {}
        }
    }
    found.into_iter().collect()
}

impl<'a> Labelling<'a> {
    pub(super) fn new(log: &'a Log, about: &'a About, chosen: Vec<(u8, f64)>) -> Self {
        Self {
            log: log.active(),
            with_passive: log,
            labels: &about.labels,
            given: log.attribute_index(&about.column).ok(),
            chosen,
        }
    }

    /// The label of `event`, and its probability. A passive event has an empty label.
    pub fn of(&self, event: impl Into<EventId>) -> (&'a str, f64) {
        self.with_passive.in_active(event.into()).map_or(("", 0.0), |event| self.chosen(event))
    }

    fn chosen(&self, event: usize) -> (&'a str, f64) {
        (&self.labels[usize::from(self.chosen[event].0)], self.chosen[event].1)
    }

    fn given(&self, event: usize) -> Option<Cow<'a, str>> {
        self.log.attribute(event, self.given?).map(Value::text).filter(|text| is_label(text))
    }

    /// The share of the log's own labels that were chosen, and their number. None if it has none.
    pub fn accuracy(&self) -> Option<(f64, usize)> {
        let matches = (0..self.chosen.len()).filter_map(|event| Some(self.given(event)? == self.chosen(event).0));
        let (right, all) = matches.fold((0, 0), |(right, all), is_right| (right + usize::from(is_right), all + 1));
        (all > 0).then(|| (right as f64 / all as f64, all))
    }

    /// The F1 of whole chunks in the cases that are labelled throughout, if labels are tags such as `B-NP` and `O`.
    pub fn chunk_f1(&self) -> Option<f64> {
        let (mut shared, mut all, are_tags) = (0, 0, are_chunk_tags(self.labels));
        for events in self.log.cases().filter(|_| are_tags) {
            let Some(given) = events.clone().map(|event| self.given(event)).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let (wanted, found) = (
                chunks(events.clone(), |event| &given[event - events.start]),
                chunks(events.clone(), |event| self.chosen(event).0),
            );
            (shared, all) = (shared + wanted.intersection(&found).count(), all + wanted.len() + found.len());
        }
        (all > 0).then(|| 2.0 * shared as f64 / all as f64)
    }

    pub(super) fn agreement(&self) -> Option<String> {
        let (share, all) = self.accuracy()?;
        let chunks = self.chunk_f1().map(|f1| format!(" The F1 of chunks is {:.2}%.", 100.0 * f1)).unwrap_or_default();
        Some(format!("This agrees with {:.2}% of the {} that the log has.{chunks}", 100.0 * share, count(all, "label")))
    }

    /// A row for each event, or for the last of each case: its label, the confidence, and any label that it had.
    pub(crate) fn into_table(self, last_only: bool) -> Table<'a> {
        let (log, width) = (self.log, 2 + usize::from(self.given.is_some()));
        log.event_table(&["label", "confidence", "given"][..width], last_only, move |case| {
            let cells = |event| {
                [
                    self.chosen(event).0.into(),
                    self.chosen(event).1.into(),
                    self.given(event).map_or(Cell::Empty, Cell::Text),
                ]
                .into_iter()
                .take(width)
            };
            log.case_events(case).map(cells).collect::<Vec<_>>().into_iter()
        })
    }
}
