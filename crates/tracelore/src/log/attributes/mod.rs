//! The fields of an event other than its case, type and time, as typed columns.

mod chunk;
mod store;

use foldhash::HashSet;
use serde::Serialize;

pub(crate) use store::{Attributes, BlockBuilder};

use super::names::{Names, Strings};
use super::{EventId, Log, Value};
use crate::stats::thinned;
use crate::words::{named_enum, plain, quoted};
use crate::{Error, Result};

/// What an attribute is like is judged on so many events from the start of so many cases, or more events of fewer.
const SAMPLED_CASES: usize = 400;
const SAMPLED_EVENTS: usize = 20;
/// With fewer values than this, there is no telling whether they will repeat.
const TELLING_VALUES: usize = 20;

named_enum! {
    /// What the values of an attribute are.
    pub enum AttributeKind {
        /// Amounts or measurements.
        Number = "number",
        /// Words that recur.
        Category = "category",
        /// Names of single things, such as requests.
        Id = "id",
        /// Sentences that seldom recur.
        Text = "text",
    }
}

/// What one attribute of a log is like.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Attribute {
    /// The name of its field.
    pub name: String,
    /// What its values are.
    pub kind: AttributeKind,
    /// Whether nine cases in ten have one value of it throughout.
    pub describes_cases: bool,
}

/// Whether the field `name` is called an id, as `request_id` and `jobId` are.
pub(crate) fn is_id_name(name: &str) -> bool {
    let last = name.rsplit(['_', '.', ' ', '-', ':']).next().unwrap_or_default();
    ["id", "uuid", "guid", "ref", "key"].iter().any(|word| last.eq_ignore_ascii_case(word))
        || last.ends_with("Id")
        || last.ends_with("ID")
}

/// Whether `attribute` is `name`, in any letter case and with or without XES's `case:`.
pub(crate) fn is_loosely(attribute: &str, name: &str) -> bool {
    [attribute, attribute.trim_start_matches("case:")].iter().any(|attribute| plain(attribute) == plain(name))
}

/// The kind of the attribute `name`, given some `values` of it, none of which repeats the one before it in its case.
fn kind(name: &str, values: &[Value]) -> AttributeKind {
    let is_usual =
        |test: fn(&Value) -> bool| 10 * values.iter().filter(|value| test(value)).count() >= 9 * values.len();
    let distinct = values.iter().map(|value| value.text()).collect::<HashSet<_>>().len();
    let seldom_recurs = values.len() >= TELLING_VALUES && 2 * distinct > values.len();
    match () {
        () if is_id_name(name) => AttributeKind::Id,
        () if is_usual(|value| value.number().is_some()) => AttributeKind::Number,
        () if !seldom_recurs => AttributeKind::Category,
        () if is_usual(|value| !value.text().contains(' ')) => AttributeKind::Id,
        () => AttributeKind::Text,
    }
}

impl Log {
    /// The names of the attributes that events have.
    pub fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.attributes.names().iter()
    }

    #[inline]
    fn record_of(&self, event: EventId) -> usize {
        self.records.get(event.index()).map_or(event.index(), |&record| record as usize)
    }

    /// The attributes of `event`: the index of each among [`Log::attribute_names`], and its value.
    #[inline]
    pub fn attributes(&self, event: impl Into<EventId>) -> impl Iterator<Item = (usize, Value<'_>)> {
        self.attributes.of(self.record_of(event.into()))
    }

    /// The value that `event` has for the attribute with this `index`.
    #[inline]
    pub fn attribute(&self, event: impl Into<EventId>, index: usize) -> Option<Value<'_>> {
        self.attributes.get(self.record_of(event.into()), index)
    }

    /// The index of the attribute `name`, in any letter case and with or without XES's `case:`.
    ///
    /// # Errors
    ///
    /// If the log has no such attribute.
    pub fn attribute_index(&self, name: &str) -> Result<usize> {
        let loosely = |other: &str| is_loosely(other, name);
        (self.attribute_names().position(|other| other == name).or_else(|| self.attribute_names().position(loosely)))
            .ok_or_else(|| Error::Unsuitable(format!("the log has no attribute {}", quoted(name))))
    }

    /// An attribute as one dictionary, whose first word is empty, and a code for each event.
    pub(crate) fn attribute_codes(&self, index: Option<usize>) -> (Strings, Vec<u32>) {
        let (mut words, mut text) = (Names::<()>::default(), String::new());
        words.intern("");
        let code = |event: usize| {
            text.clear();
            index
                .and_then(|index| self.attribute(event, index))
                .into_iter()
                .for_each(|value| value.append_to(&mut text));
            words.intern(&text)
        };
        let codes = (0..self.event_count()).map(code).collect();
        (words.into_strings(), codes)
    }

    /// What each of [`Log::attribute_names`] is like, going by a sample of the cases.
    pub fn describe_attributes(&self) -> Vec<Attribute> {
        let cases: Vec<usize> = (0..self.case_count()).filter(thinned(self.case_count(), SAMPLED_CASES)).collect();
        // For each attribute: its values, the latest case to have one, and how many cases have just one.
        let mut seen = vec![(Vec::new(), None, 0); self.attributes.names().len()];
        let mut changed = vec![None; seen.len()];
        for &case in &cases {
            let events = self.case_events(case).take(SAMPLED_EVENTS * SAMPLED_CASES / cases.len());
            for (index, value) in events.flat_map(|event| self.attributes(event)) {
                let (values, latest, steady) = &mut seen[index];
                if latest.replace(case) != Some(case) {
                    *steady += 1;
                } else if values.last() == Some(&value) {
                    continue;
                } else if changed[index].replace(case) != Some(case) {
                    *steady -= 1;
                }
                values.push(value);
            }
        }
        let describe = |(name, (values, _, steady)): (&str, (Vec<Value>, _, usize))| Attribute {
            name: name.to_owned(),
            kind: if values.is_empty() { AttributeKind::Category } else { kind(name, &values) },
            describes_cases: 10 * steady >= 9 * cases.len(),
        };
        self.attribute_names().zip(seen).map(describe).collect()
    }

    /// Each case's number in the attribute `name`. An empty case gets 1.
    ///
    /// # Errors
    ///
    /// If the log has no such attribute, or the events of a case do not agree on one number.
    pub fn case_numbers(&self, name: &str) -> Result<Vec<f64>> {
        let column = self.attribute_index(name)?;
        let number = |case: usize| {
            let mut numbers =
                self.case_events(case).filter_map(|event| self.attribute(event, column)).map(Value::number);
            let first = numbers.next().flatten().filter(|&first| numbers.all(|other| other == Some(first)));
            first.or(self.case_events(case).is_empty().then_some(1.0)).ok_or_else(|| {
                let (case, name) = (quoted(self.case_name(case)), quoted(name));
                Error::Unsuitable(format!("case {case} needs one and the same number in {name}; mend it"))
            })
        };
        (0..self.case_count()).map(number).collect()
    }
}
