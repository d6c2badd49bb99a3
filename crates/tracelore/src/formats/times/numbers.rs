//! Plain numbers that turn out to be dates.

use jiff::civil::{self, Date};

use super::column::TimeColumn;
use crate::log::decimal::MAX_DECIMALS;
use crate::log::record::Problem;
use crate::log::times::EPOCH;
use crate::log::unit::DAY;

/// Plain numbers are taken as seconds since 1970 if they all lie between 1990 and 2100.
const EPOCH_SECONDS: std::ops::Range<i64> = 631_152_000..4_102_444_800;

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
        // The same instants get the same ticks, however they were written.
        while self.decimals > 0 && self.ticks.iter().all(|ticks| ticks % 10 == 0) {
            self.ticks.iter_mut().for_each(|ticks| *ticks /= 10);
            self.decimals -= 1;
        }
        self.offsets = vec![0; self.ticks.len()];
        notes.push(format!("Times are read as {name} since 1970, going by their size."));
        Ok(true)
    }

    /// Dates such as 20240331 and 20240331140500 pass for numbers, whose differences would be nonsense.
    pub(super) fn read_as_compact_dates(&mut self, notes: &mut Vec<String>) -> bool {
        let seconds = |&number: &i64| {
            let (day, time) = match number {
                ..100_000_000 => (number, 0),
                100_000_000..1_000_000_000_000 => (number / 10_000, number % 10_000 * 100),
                _ => (number / 1_000_000, number % 1_000_000),
            };
            let parts = |number: i64| (number / 10_000, (number / 100 % 100) as i8, (number % 100) as i8);
            let ((year, month, day), (hour, minute, second)) = (parts(day), parts(time));
            let date = Date::new((1900..2100).contains(&year).then_some(year as i16)?, month, day).ok()?;
            let time = civil::Time::new(hour as i8, minute, second, 0).ok()?;
            Some(date.to_datetime(time).duration_since(EPOCH).as_secs())
        };
        let dates: Option<Vec<i64>> = self.ticks.iter().map(seconds).collect();
        let Some(dates) = dates.filter(|_| self.decimals == 0) else { return false };
        let form = if dates.iter().all(|seconds| seconds % DAY == 0) { "YYYYMMDD" } else { "YYYYMMDDhhmm[ss]" };
        notes.push(format!("Times are read as dates of the form {form}."));
        self.ticks = dates;
        true
    }
}
