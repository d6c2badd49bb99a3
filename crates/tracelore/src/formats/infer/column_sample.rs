//! What a table's first records show of its columns, where their names do not say enough.

use foldhash::HashMap;

use super::Sample;
use crate::formats::time::Stamp;

/// So many records are looked at, or all of the first block if their cases seldom come twice.
const RECORDS: usize = 500;
/// It takes this many steps within cases to say that a column never changes, or has no order.
const TELLING_STEPS: usize = 20;
/// A column is in order if no more than this share of its steps go against the others.
const STRAY_SHARE: f64 = 0.05;
/// A step of more hours than this passes midnight.
const LONGEST_STEP_HOURS: i64 = 18;

pub struct ColumnSample<'a> {
    sample: &'a Sample,
    records: usize,
    /// The records that follow each other in a case.
    steps: Vec<[usize; 2]>,
}

impl<'a> ColumnSample<'a> {
    pub fn new(sample: &'a Sample, case: Option<&str>) -> Self {
        let of_first = |records: usize| {
            let (cases, mut latest) = (sample.column(case.unwrap_or_default()).take(records), HashMap::default());
            let steps = cases.enumerate().filter_map(|(record, case)| Some([latest.insert(case, record)?, record]));
            Self { sample, records, steps: steps.collect() }
        };
        Some(of_first(RECORDS.min(sample.record_count())))
            .filter(Self::can_tell)
            .unwrap_or_else(|| of_first(sample.record_count()))
    }

    fn column(&self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.sample.column(name).take(self.records)
    }

    fn pairs(&self, name: &str) -> impl Iterator<Item = [&str; 2]> {
        let column: Vec<&str> = self.column(name).collect();
        self.steps.iter().map(move |step| step.map(|record| column[record]))
    }

    /// Whether it shows enough of any cases.
    pub fn can_tell(&self) -> bool {
        self.steps.len() >= TELLING_STEPS
    }

    /// Whether the column describes whole cases, and not their events.
    pub fn is_steady(&self, name: &str) -> bool {
        self.can_tell() && self.never_changes(name)
    }

    /// The same, however few steps there are to go by.
    pub fn never_changes(&self, name: &str) -> bool {
        !self.steps.is_empty() && self.pairs(name).all(|[before, after]| before == after)
    }

    pub fn is_filled(&self, name: &str) -> bool {
        self.sample.column(name).all(|value| !value.is_empty())
    }

    /// Whether all its values are numbers or have a date.
    pub fn has_moments(&self, name: &str) -> bool {
        let is_moment = |value: &str| value.parse::<f64>().is_ok() || Stamp::parse(value).is_some_and(Stamp::has_day);
        self.column(name).filter(|value| !value.is_empty()).all(is_moment)
    }

    /// Whether nine values in ten pass `test`, which leaves room for a total or a note that is reported later.
    fn holds(&self, name: &str, test: impl Fn(Stamp) -> bool) -> bool {
        let fitting = self.column(name).filter(|value| Stamp::parse(value).is_some_and(&test)).count();
        10 * fitting > 9 * self.records
    }

    /// Whether the column holds dates, with a time of day or without.
    pub fn has_dates(&self, name: &str) -> bool {
        // Digits alone may well be an id, and two dots a version.
        let is_written_out = |value: &str| value.is_empty() || value.len() >= 8 && value.parse::<f64>().is_err();
        self.holds(name, Stamp::has_day) && self.column(name).all(is_written_out)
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
