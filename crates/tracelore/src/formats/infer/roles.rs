//! Checking the roles that columns got by their names against what is in them.

use super::Header;
use super::column_sample::ColumnSample;
use crate::formats::ReadOptions;
use crate::log::Columns;
use crate::log::record::Problem;
use crate::words::{plain, quoted};

/// Words in the name of a column of lengths of time, which look like times of day.
const LENGTH_WORDS: [&str; 10] =
    ["duration", "elapsed", "spent", "taken", "wait", "total", "lead", "cycle", "response", "downtime"];

/// The columns of one file, and what was made of them.
struct Review<'a> {
    columns: &'a mut Columns,
    header: &'a Header<'a>,
    sample: &'a ColumnSample<'a>,
    remarks: Vec<String>,
}

/// Mends the choice of `columns`, and says how. What the user or an earlier log chose stands.
pub fn infer_roles(
    columns: &mut Columns,
    header: &Header,
    sample: &ColumnSample,
    options: &ReadOptions,
) -> Result<Vec<String>, Problem> {
    let earlier = options.like.as_ref().map(|like| &like.columns);
    let is_event_open =
        options.columns.event.is_empty() && earlier.is_none_or(|earlier| earlier.event != columns.event);
    let is_time_open = options.columns.time.is_none() && earlier.is_none_or(|earlier| earlier.time != columns.time);
    let mut review = Review { columns, header, sample, remarks: Vec::new() };
    if is_event_open {
        review.event();
    }
    if !options.no_time && review.columns.delay.is_none() {
        review.time(is_time_open)?;
    }
    Ok(review.remarks)
}

impl Review<'_> {
    fn event(&mut self) {
        let (Some(case), [event]) = (&self.columns.case, &self.columns.event[..]) else { return };
        let rival = self.header.rival_events(event).find(|other| !self.sample.is_steady(other));
        let [case, name] = [case, event].map(|name| quoted(name));
        match rival {
            Some(other) if self.sample.is_steady(event) => {
                self.remarks
                    .push(format!("The event is {}, since {name} never changes within a case.", quoted(&other)));
                self.columns.event = vec![other];
            }
            Some(other) if !self.sample.can_tell() => {
                self.remarks.push(format!("The event is {name}. If it is {}, say so with ⟨event⟩.", quoted(&other)));
            }
            None if self.sample.is_steady(event) && self.header.0.len() > 3 => {
                self.remarks
                    .push(format!("At first {name} never changes within a case of {case}. Check ⟨case⟩ and ⟨event⟩."));
            }
            _ => {}
        }
    }

    /// The one column with no role that passes `test`.
    fn only(&self, test: impl Fn(&str) -> bool) -> Option<String> {
        let mut found = self.header.0.iter().filter(|name| !self.columns.has_role(name) && test(name));
        found.next().filter(|_| found.next().is_none()).cloned()
    }

    fn time(&mut self, is_open: bool) -> Result<(), Problem> {
        let sample = self.sample;
        if self.columns.time.is_none() {
            self.columns.time = self.only(|name| sample.has_dates(name) && !sample.is_steady(name));
            self.remarks.extend(
                self.columns.time.iter().map(|time| format!("The time is {}, the only column of dates.", quoted(time))),
            );
        }
        let Some(time) = self.columns.time.clone() else { return Ok(()) };
        let halves = match (self.columns.date.clone(), sample.has_times_of_day(&time)) {
            // The date is that of the start, and an end may be past midnight.
            (Some(date), true) if is_open && plain(&time).contains("end") => {
                Some(date).zip(self.only(|name| plain(name).contains("start") && sample.has_times_of_day(name)))
            }
            (Some(_), _) => None,
            (None, true) => {
                self.only(|name| sample.has_bare_dates(name) && !sample.is_steady(name)).zip(Some(time.clone()))
            }
            (None, false) => {
                sample.has_bare_dates(&time).then(|| time.clone()).zip(self.only(|name| self.is_clock(name, &time)))
            }
        };
        if let Some((date, clock)) = halves {
            self.remarks.push(format!("Dates from {} are joined with times from {}.", quoted(&date), quoted(&clock)));
            (self.columns.date, self.columns.time) = (Some(date), Some(clock));
        } else if is_open
            && self.columns.date.is_none()
            && sample.has_times_of_day(&time)
            && sample.is_disordered(&time, None)
        {
            return Err(format!(
                "the times in {} have no date and often run backwards within a case; name the column with ⟨delay⟩ if they are lengths of time, or with ⟨time⟩ if they are all of one day",
                quoted(&time)
            ));
        }
        Ok(())
    }

    /// Whether the column `name` holds the times of day that go with `dates`.
    fn is_clock(&self, name: &str, dates: &str) -> bool {
        let says = |word: &&str| plain(name).contains(word);
        self.sample.has_times_of_day(name)
            && !LENGTH_WORDS.iter().any(says)
            && (says(&"time") || !self.sample.is_disordered(name, Some(dates)))
    }
}
