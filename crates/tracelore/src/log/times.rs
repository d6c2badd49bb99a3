//! When a log's events happened.

use jiff::tz::Offset;
use jiff::{SignedDuration, civil};
use serde::{Deserialize, Serialize};

use super::decimal::power_of_ten;
use super::unit::Unit;

/// Stands for the delay of an event that has none, which is not a delay of zero.
pub(crate) const NO_DELAY: i64 = -1;
/// Stands for the offset of a time that was written without one.
pub(crate) const NO_OFFSET: i16 = i16::MIN;
pub(crate) const EPOCH: civil::DateTime = civil::DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// What a log's ticks count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Clock {
    /// Time since 1970 began.
    Calendar,
    /// Time since some moment that the log does not name.
    Number,
    /// Time since the previous event of the case.
    Delay,
}

/// A number of ticks for each event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Times {
    pub clock: Clock,
    pub unit: Unit,
    pub ticks: Vec<i64>,
    /// Each calendar time's offset from UTC in minutes, so that it is shown as it was written. May be empty.
    pub offsets: Vec<i16>,
}

impl Times {
    /// Moves to a scale with so many `decimals`.
    pub fn rescale(&mut self, decimals: u8) {
        let (old, clock) = (self.unit, self.clock);
        self.unit.decimals = decimals;
        let changed =
            self.ticks.iter_mut().filter(|ticks| old != self.unit && (clock != Clock::Delay || **ticks != NO_DELAY));
        changed.for_each(|ticks| *ticks = old.convert(*ticks, self.unit));
    }

    /// The time of a calendar or number clock's `event`, in a form that reads back the same.
    pub fn text(&self, event: usize) -> String {
        time_text(self.clock, self.unit, self.ticks[event], self.offsets.get(event).copied())
    }
}

/// An offset in the form that [`Times`] keeps.
pub(crate) fn offset_minutes(offset: Option<Offset>) -> i16 {
    offset.map_or(NO_OFFSET, |offset| (offset.seconds() / 60) as i16)
}

/// A moment as it is written at this `offset`.
pub(crate) fn time_text(clock: Clock, unit: Unit, ticks: i64, offset: Option<i16>) -> String {
    if clock != Clock::Calendar {
        return unit.number(ticks);
    }
    let one = power_of_ten(unit.decimals);
    let nanoseconds = ticks.rem_euclid(one) * power_of_ten(9 - unit.decimals);
    let offset = offset.filter(|&minutes| minutes != NO_OFFSET).map(i64::from);
    let since_epoch = SignedDuration::new(ticks.div_euclid(one) + 60 * offset.unwrap_or(0), nanoseconds as i32);
    let local = EPOCH.saturating_add(since_epoch);
    match offset {
        None => local.to_string(),
        Some(0) => format!("{local}Z"),
        Some(minutes) => {
            format!("{local}{}{:02}:{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60)
        }
    }
}
