//! Plain numbers that turn out to be dates.

use std::borrow::Cow;

use jiff::SignedDuration;
use jiff::civil::{self, Date};

use super::column::TimeColumn;
use crate::log::decimal::{MAX_DECIMALS, power_of_ten};
use crate::log::record::Problem;
use crate::log::times::EPOCH;
use crate::log::unit::{DAY, EPOCH_SECONDS};

/// A spreadsheet's numbers for 1 January 1970, and for the days from 1990 to 2060.
const SERIAL_EPOCH: i64 = 25_569;
const SERIAL_DAYS: std::ops::Range<i64> = 32_874..58_441;
/// With fewer decimals than a spreadsheet writes, such numbers could well be seconds.
const SERIAL_DECIMALS: u8 = 5;

/// A date that stands beside a time of day, in a form that the time can be put after.
pub fn date_alone(text: &str) -> Cow<'_, str> {
    let serial = text.parse().ok().filter(|days| SERIAL_DAYS.contains(days));
    let date = |days: i64| EPOCH.saturating_add(SignedDuration::from_secs((days - SERIAL_EPOCH) * DAY)).date();
    serial.map_or(text.trim_end_matches("T00:00:00").into(), |days| date(days).to_string().into())
}

impl TimeColumn {
    pub(super) fn read_as_epoch(&mut self, notes: &mut Vec<String>) -> Result<bool, (usize, Problem)> {
        let units =
            [(0, "seconds"), (3, "milliseconds"), (6, "microseconds"), (9, "nanoseconds")].map(|(finer, name)| {
                let second = 10_i128.pow((self.decimals + finer).into());
                (second * i128::from(EPOCH_SECONDS.start)..second * i128::from(EPOCH_SECONDS.end), finer, name)
            });
        let unit_of = |ticks: i64| {
            units
                .iter()
                .find(|(range, finer, _)| self.decimals + finer <= MAX_DECIMALS && range.contains(&ticks.into()))
        };
        let Some(&(ref range, finer, name)) = unit_of(self.ticks[0]) else { return Ok(false) };
        if let Some(record) = self.ticks.iter().position(|&ticks| !range.contains(&ticks.into())) {
            let other =
                unit_of(self.ticks[record]).filter(|_| self.ticks.iter().all(|&ticks| unit_of(ticks).is_some()));
            let Some((.., other)) = other else { return Ok(false) };
            return Err((
                record,
                format!("this time is in {other} since 1970, but earlier ones are in {name}; write all alike"),
            ));
        }
        self.decimals += finer;
        self.drop_idle_decimals();
        self.offsets = vec![0; self.ticks.len()];
        notes.push(format!("Times are read as {name} since 1970, going by their size."));
        Ok(true)
    }

    /// The same instants get the same ticks, however they were written.
    fn drop_idle_decimals(&mut self) {
        while self.decimals > 0 && self.ticks.iter().all(|ticks| ticks % 10 == 0) {
            self.ticks.iter_mut().for_each(|ticks| *ticks /= 10);
            self.decimals -= 1;
        }
    }

    /// A spreadsheet saves a date whose cell has lost its format as days since 1899. Unless they are known to be
    /// dates, such numbers must show it by falling on whole seconds or milliseconds.
    pub(super) fn read_as_serial_days(&mut self, are_dates: bool, notes: &mut Vec<String>) -> bool {
        let one = power_of_ten(self.decimals);
        let seconds = |ticks: i64| (ticks - SERIAL_EPOCH * one) as f64 / one as f64 * DAY as f64;
        // Half of the last decimal, and a little for the floats.
        let slack = 0.501 * DAY as f64 / one as f64 + 1e-5;
        let fall_on = |step: f64| {
            self.ticks.iter().all(|&ticks| (seconds(ticks) - (seconds(ticks) / step).round() * step).abs() <= slack)
        };
        if !self.ticks.iter().all(|ticks| SERIAL_DAYS.contains(&(ticks / one))) {
            return false;
        }
        let are_whole = fall_on(1.0);
        let show_it = are_whole && self.decimals >= SERIAL_DECIMALS || self.decimals == MAX_DECIMALS && fall_on(0.001);
        if !(are_dates || show_it) {
            return false;
        }
        self.decimals = if are_whole { 0 } else { 3 };
        let scale = power_of_ten(self.decimals) as f64;
        self.ticks.iter_mut().for_each(|ticks| *ticks = (seconds(*ticks) * scale).round() as i64);
        self.drop_idle_decimals();
        notes.push("Times are read as a spreadsheet's dates, which count days since 1899.".to_owned());
        true
    }

    /// Dates such as 20240331 and 20240331140500 pass for numbers, whose differences would be nonsense.
    pub(super) fn read_as_compact_dates(&mut self, notes: &mut Vec<String>) -> bool {
        let one = power_of_ten(self.decimals);
        let ticks = |&ticks: &i64| {
            let number = ticks / one;
            let (day, time) = match number {
                ..1_000_000_000_000 if one > 1 => return None,
                ..100_000_000 => (number, 0),
                100_000_000..1_000_000_000_000 => (number / 10_000, number % 10_000 * 100),
                _ => (number / 1_000_000, number % 1_000_000),
            };
            let parts = |number: i64| (number / 10_000, (number / 100 % 100) as i8, (number % 100) as i8);
            let ((year, month, day), (hour, minute, second)) = (parts(day), parts(time));
            let date = Date::new((1900..2100).contains(&year).then_some(year as i16)?, month, day).ok()?;
            let time = civil::Time::new(hour as i8, minute, second, 0).ok()?;
            Some(date.to_datetime(time).duration_since(EPOCH).as_secs() * one + ticks % one)
        };
        let dates: Option<Vec<i64>> = self.ticks.iter().map(ticks).collect();
        let Some(dates) = dates else { return false };
        let form = if dates.iter().all(|ticks| ticks % (DAY * one) == 0) { "YYYYMMDD" } else { "YYYYMMDDhhmm[ss]" };
        notes.push(format!("Times are read as dates of the form {form}."));
        self.ticks = dates;
        true
    }
}
