//! Dates that only a whole column can settle: which comes first of day and month, and which year or day it is.

use jiff::civil::Date;

use super::stamp::{Day, LEAP_YEAR};
use crate::log::DateOrder;
use crate::log::record::Problem;
use crate::log::times::EPOCH;

const ORDERS: [DateOrder; 3] = [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst];
/// Stands for the year of dates that have none, unless one of them is 29 February.
const COMMON_YEAR: i16 = 2001;

pub(super) fn day_number(date: Date) -> i64 {
    date.duration_since(EPOCH.date()).as_hours() / 24
}

/// What settles the dates. `told` is the user's word, and `earlier` an earlier log's.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::formats) struct OrderHints {
    pub told: Option<DateOrder>,
    pub earlier: Option<DateOrder>,
    /// Whether the records run in time order over a short period, as a program writes them.
    pub is_journal: bool,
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
            Err((record, format!("this is no date in the order {told}; check --date-order")))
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
                    "this date could be {one} or {other}, and no other date tells which; pass --date-order dmy or --date-order mdy"
                ),
            ))
        }
    }
}

/// The number of each of `days`. One that lacks its year or date is taken to come after the one before.
///
/// `share` gives the part of its day that has passed at a record.
pub(super) fn day_numbers(days: &[(usize, Day)], order: Option<DateOrder>, share: impl Fn(usize) -> f64) -> Vec<i64> {
    let is_leap = days.iter().any(|(_, day)| matches!(day, Day::NoYear(date) if (date.month(), date.day()) == (2, 29)));
    let (mut turns, mut before) = (0, None);
    let number = |&(record, day): &(usize, Day)| {
        let (place, period) = match day {
            Day::Known(date) => return day_number(date),
            Day::Either(readings) => return order.and_then(|order| readings[order as usize]).map_or(0, day_number),
            Day::NoYear(date) => (f64::from(date.day_of_year()), 366.0),
            Day::Absent => (share(record), 1.0),
        };
        // A step back by most of the period is a step forwards into the next, and the reverse is a line that is late.
        let step = before.replace(place).map_or(0.0, |before| (place - before) / period);
        turns += i64::from(step < -0.75) - i64::from(step > 0.98);
        let Day::NoYear(date) = day else { return turns };
        let year = i64::from(if is_leap { LEAP_YEAR } else { COMMON_YEAR }) + turns.clamp(-100, 100);
        Date::new(year as i16, date.month(), 1).map_or(0, day_number) + i64::from(date.day()) - 1
    };
    days.iter().map(number).collect()
}
