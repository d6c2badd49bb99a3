//! What a table's first records show of its columns, where their names do not say enough.

use foldhash::HashMap;

use super::parser::Parser;
use super::text::Block;
use super::times::Stamp;
use crate::log::names::Names;
use crate::log::record::{Key, Problem, RecordSink};

/// So many records are looked at, or all of the first block if their cases seldom come twice.
const RECORDS: usize = 500;
/// It takes this many steps within cases to say that a column never changes, or has no order.
const TELLING_STEPS: usize = 20;
/// A column is in order if no more than this share of its steps go against the others.
const STRAY_SHARE: f64 = 0.05;
/// A step of more hours than this passes midnight.
const LONGEST_STEP_HOURS: i64 = 18;

/// The values of some records. A missing one is empty.
#[derive(Default)]
pub(super) struct Glance {
    names: Names,
    columns: Vec<Vec<String>>,
    records: usize,
    limit: usize,
    /// The records that follow each other in a case.
    steps: Vec<[usize; 2]>,
}

impl Glance {
    pub fn at(parser: &impl Parser, first: Block, case: Option<&str>) -> Self {
        let glance = Self::of(parser, first, case, RECORDS);
        if glance.records < RECORDS || glance.can_tell() { glance } else { Self::of(parser, first, case, usize::MAX) }
    }

    fn of(parser: &impl Parser, first: Block, case: Option<&str>, limit: usize) -> Self {
        let mut glance = Self { limit, ..Self::default() };
        // It stops by failing, and a real fault is reported when the file is read.
        let _ = parser.parse(first, &mut glance);
        glance.columns.iter_mut().for_each(|column| column.resize(glance.records, String::new()));
        let (cases, mut latest) = (case.map_or(&[][..], |case| glance.column(case)), HashMap::default());
        let steps = (0..glance.records).filter_map(|record| Some([latest.insert(cases.get(record), record)?, record]));
        Self { steps: steps.collect(), ..glance }
    }

    fn column(&self, name: &str) -> &[String] {
        self.names.strings().iter().position(|other| other == name).map_or(&[], |index| &self.columns[index])
    }

    fn pairs(&self, name: &str) -> impl Iterator<Item = [&str; 2]> {
        let column = self.column(name);
        self.steps.iter().filter_map(|step| Some([column.get(step[0])?.as_str(), column.get(step[1])?]))
    }

    /// Whether it shows enough of any cases.
    pub fn can_tell(&self) -> bool {
        self.steps.len() >= TELLING_STEPS
    }

    /// Whether the column describes whole cases, and not their events.
    pub fn is_steady(&self, name: &str) -> bool {
        self.can_tell() && self.pairs(name).all(|[before, after]| before == after)
    }

    /// Whether nine values in ten pass `test`, which leaves room for a total or a note that is reported later.
    fn holds(&self, name: &str, test: impl Fn(Stamp) -> bool) -> bool {
        let fitting = self.column(name).iter().filter(|value| Stamp::parse(value).is_some_and(&test)).count();
        10 * fitting > 9 * self.records
    }

    /// Whether the column holds dates, with a time of day or without.
    pub fn has_dates(&self, name: &str) -> bool {
        // Digits alone may well be an id, and two dots a version.
        let is_written_out = |value: &String| value.is_empty() || value.len() >= 8 && value.parse::<f64>().is_err();
        self.holds(name, Stamp::has_day) && self.column(name).iter().all(is_written_out)
    }

    pub fn has_bare_dates(&self, name: &str) -> bool {
        self.has_dates(name) && self.holds(name, |stamp| stamp.time.is_none_or(|time| time == jiff::civil::Time::MIN))
    }

    pub fn has_times_of_day(&self, name: &str) -> bool {
        self.holds(name, |stamp| !stamp.has_day())
    }

    /// Whether the times of day in a column go both ways within cases, as lengths of time would. With a column of
    /// `dates`, only steps within a day count.
    pub fn is_disordered(&self, name: &str, dates: Option<&str>) -> bool {
        let is_same_day = dates.into_iter().flat_map(|dates| self.pairs(dates)).map(|[one, other]| one == other);
        let steps = self.pairs(name).zip(is_same_day.chain(std::iter::repeat(true))).filter(|(_, is_same)| *is_same);
        let time = |value: &str| Stamp::parse(value)?.time;
        let lengths = steps.filter_map(|([before, after], _)| Some(time(after)?.duration_since(time(before)?)));
        let [up, down] = (lengths.filter(|length| length.as_hours().abs() < LONGEST_STEP_HOURS))
            .fold([0, 0], |[up, down], length| {
                [up + usize::from(length.is_positive()), down + usize::from(length.is_negative())]
            });
        up + down >= TELLING_STEPS && up.min(down) as f64 > STRAY_SHARE * (up + down) as f64
    }
}

impl RecordSink for Glance {
    fn key(&mut self, name: &str) -> Key {
        let key = self.names.intern(name);
        self.columns.resize(self.names.len(), Vec::new());
        Key(key)
    }

    fn begin_case(&mut self, _: Option<&str>) {}

    fn field(&mut self, key: Key, value: &str) -> Result<(), Problem> {
        let column = &mut self.columns[key.0 as usize];
        column.resize(self.records, String::new());
        column.push(value.trim().to_owned());
        Ok(())
    }

    fn end_record(&mut self, _: u64) -> Result<(), Problem> {
        self.records += 1;
        if self.records < self.limit { Ok(()) } else { Err(Problem::new()) }
    }
}
