//! Dates that only a whole column can settle: which comes first of day and month, and which year or day it is.

use jiff::SignedDuration;
use jiff::civil::Date;

use super::stamp::{Day, LEAP_YEAR};
use crate::log::decimal::power_of_ten;
use crate::log::record::Problem;
use crate::log::times::EPOCH;
use crate::log::{DateOrder, Unit};

const ORDERS: [DateOrder; 3] = [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];
/// Stands for the year of dates that have none, unless one of them is 29 February.
const COMMON_YEAR: i16 = 2001;

pub(super) fn day_number(date: Date) -> i64 {
    date.duration_since(EPOCH.date()).as_hours() / 24
}

/// What settles the dates. `told` is the user's word, and `earlier` an earlier log's.
#[derive(Clone, Copy, Debug, Default)]
pub struct OrderHints {
    pub told: Option<DateOrder>,
    pub earlier: Option<DateOrder>,
    /// Whether the records run in time order over a short period, as a program writes them.
    pub is_journal: bool,
}

/// Takes dates with dots to have their day first, unless `hints` or one of them says otherwise.
pub(super) fn settle_dotted(days: &mut [(usize, Day)], hints: OrderHints) {
    let is_open =
        hints.told.or(hints.earlier).is_some() || days.iter().any(|(_, day)| matches!(day, Day::Dotted([None, ..])));
    for (_, day) in days {
        if let Day::Dotted(readings) = *day {
            *day = readings[0].filter(|_| !is_open).map_or(Day::Either(readings), Day::Known);
        }
    }
}

/// The order in which `days`, each with its record, are written.
pub(super) fn order(days: &[(usize, Day)], hints: OrderHints) -> Result<Option<DateOrder>, (usize, Problem)> {
    let readings = || {
        days.iter()
            .filter_map(|&(record, day)| if let Day::Either(readings) = day { Some((record, readings)) } else { None })
    };
    let Some((first, example)) = readings().next() else { return Ok(None) };
    let misfit = |order: DateOrder| {
        readings().find(|(_, readings)| readings[order as usize].is_none()).map(|(record, _)| record)
    };
    if let Some(told) = hints.told {
        return misfit(told).map_or(Ok(Some(told)), |record| {
            Err((record, format!("this is no date in the order {told}; check ⟨date_order⟩")))
        });
    }
    let span = |order: &DateOrder| {
        let numbers = || readings().filter_map(|(_, readings)| readings[*order as usize]).map(day_number);
        numbers().max().zip(numbers().min()).map(|(last, first)| last - first)
    };
    let mut fitting: Vec<DateOrder> = ORDERS.into_iter().filter(|&order| misfit(order).is_none()).collect();
    if let Some(earlier) = hints.earlier.filter(|earlier| fitting.contains(earlier)) {
        return Ok(Some(earlier));
    }
    if hints.is_journal {
        fitting = fitting.into_iter().rev().min_by_key(span).into_iter().collect();
    }
    match fitting[..] {
        [] => Err((
            ORDERS.into_iter().filter_map(misfit).max().unwrap_or(first),
            "this date has its day and month in another order than an earlier one; write all dates alike".to_owned(),
        )),
        // People who write a year of two digits first do not use spreadsheets.
        [only] | [only, DateOrder::YearFirst] => Ok(Some(only)),
        _ if readings().all(|(_, readings)| readings[0] == readings[1]) => Ok(Some(DateOrder::DayFirst)),
        _ => {
            let (record, example) =
                readings().find(|(_, readings)| readings[0] != readings[1]).unwrap_or((first, example));
            let [one, other] = [0, 1]
                .map(|order| example[order].map(|date| date.strftime("%-d %B %Y").to_string()).unwrap_or_default());
            Err((
                record,
                format!(
                    "this date could be {one} or {other}, and no other date tells which; pass ⟨date_order=dmy⟩ or ⟨date_order=mdy⟩"
                ),
            ))
        }
    }
}

/// The days that are made up for times without a year or a date. A stream keeps it from one piece to the next.
#[derive(Clone, Debug, Default)]
pub struct Calendar {
    /// How often the year or the day has started over, and the latest place in it.
    turns: i64,
    latest: Option<f64>,
    starts_in_leap_year: bool,
    /// A day of another file of the log, which the first day is near.
    near: Option<Date>,
    /// The made-up years that turned out to have a 29 February too many.
    stretched: Vec<i64>,
}

impl Calendar {
    /// Has days with no year start near the moment `ticks`, unless they are to start near another.
    pub(super) fn keep_near(&mut self, ticks: i64, unit: Unit) {
        let seconds = ticks.div_euclid(power_of_ten(unit.decimals));
        self.near.get_or_insert(EPOCH.saturating_add(SignedDuration::from_secs(seconds)).date());
    }

    pub(super) fn knows_year(&self) -> bool {
        self.near.is_some()
    }

    /// The number of each of `days`. One that lacks its year or date is taken to come after the one before.
    ///
    /// `share` gives the part of its day that has passed at a record.
    pub(super) fn day_numbers(
        &mut self,
        days: &[(usize, Day)],
        order: Option<DateOrder>,
        share: impl Fn(usize) -> f64,
    ) -> Vec<i64> {
        self.starts_in_leap_year |=
            self.latest.is_none() && days.iter().any(|(_, day)| matches!(day, Day::NoYear(date) if is_leap_day(*date)));
        let number = |&(record, day): &(usize, Day)| match day {
            Day::Known(date) => day_number(date),
            Day::Either(readings) | Day::Dotted(readings) => {
                order.and_then(|order| readings[order as usize]).map_or(0, day_number)
            }
            Day::NoYear(date) => self.with_year(date),
            Day::Absent => self.turns_at(share(record)) + self.near.map_or(0, day_number),
        };
        days.iter().map(number).collect()
    }

    /// Moves to a `place` in the year or the day, from 0 to 1.
    fn turns_at(&mut self, place: f64) -> i64 {
        // A step back by most of the period is a step forwards into the next, and the reverse is a line that is late.
        let step = self.latest.replace(place).map_or(0.0, |latest| place - latest);
        self.turns += i64::from(step < -0.75) - i64::from(step > 0.98);
        self.turns
    }

    fn with_year(&mut self, date: Date) -> i64 {
        // The year is entered from the day that it is near, by the shorter way.
        if let Some(near) = self.near.filter(|_| self.latest.is_none()) {
            self.turns = (f64::from(near.day_of_year() - date.day_of_year()) / 366.0).round() as i64;
        }
        let turns = self.turns_at(f64::from(date.day_of_year()) / 366.0).clamp(-100, 100);
        let made_up = if self.starts_in_leap_year { LEAP_YEAR } else { COMMON_YEAR };
        let year = i64::from(self.near.map_or(made_up, Date::year)) + turns;
        let Ok(first) = Date::new(year as i16, date.month(), 1) else { return 0 };
        if is_leap_day(date) && !first.in_leap_year() && !self.stretched.contains(&year) {
            self.stretched.push(year);
        }
        let added = self.stretched.iter().filter(|&&stretched| (stretched, 2) < (year, date.month())).count();
        day_number(first) + i64::from(date.day()) - 1 + added as i64
    }
}

fn is_leap_day(date: Date) -> bool {
    (date.month(), date.day()) == (2, 29)
}
