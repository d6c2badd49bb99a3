//! A column of times or delays, from text to ticks on one decimal scale.

use jiff::civil::{self, Date};
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::causes::TimeStyle;
use crate::log::decimal::{Decimal, MAX_DECIMALS, power_of_ten};
use crate::log::record::Problem;
use crate::log::times::{EPOCH, NO_DELAY, NO_OFFSET, Times, offset_minutes};
use crate::log::unit::DAY;
use crate::log::{Clock, Unit};
use crate::words::quoted;

/// Plain numbers are taken as seconds since 1970 if they all lie between 1990 and 2100.
const EPOCH_SECONDS: std::ops::Range<i64> = 631_152_000..4_102_444_800;
const MISSING: i64 = i64::MIN;

/// The way that a column's values are written. A log has just one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Spelling {
    Delay,
    Number,
    Local,
    WithOffset,
}

impl Spelling {
    fn clash(self, earlier: Self) -> Problem {
        let [this, earlier] = [self, earlier].map(|spelling| match spelling {
            Self::Delay => "a delay",
            Self::Number => "a plain number",
            Self::Local => "a date with no UTC offset",
            Self::WithOffset => "a date with a UTC offset",
        });
        format!("this event has {this} but an earlier one has {earlier}; write all times alike, or pass --no-time")
    }
}

#[derive(Default)]
pub(super) struct TimeColumn {
    style: TimeStyle,
    spelling: Option<Spelling>,
    decimals: u8,
    ticks: Vec<i64>,
    offsets: Vec<i16>,
    has_time_of_day: bool,
    /// The latest date and its seconds since the epoch, since neighbouring rows mostly share one.
    latest_date: Option<(Date, i64)>,
}

impl TimeColumn {
    pub fn new(style: &TimeStyle) -> Self {
        Self { style: style.clone(), ..Self::default() }
    }

    pub fn truncate(&mut self, len: usize) {
        self.ticks.truncate(len);
        self.offsets.truncate(len);
    }

    pub fn len(&self) -> usize {
        self.ticks.len()
    }

    pub fn push_missing(&mut self) {
        self.ticks.push(MISSING);
    }

    #[inline]
    pub fn push_delay(&mut self, text: &str) -> Result<(), Problem> {
        match Decimal::parse(text) {
            Some(delay) if delay.digits >= 0 => self.push(Spelling::Delay, delay),
            _ => Err(format!("{} is not a delay; delays are numbers that are not negative", quoted(text))),
        }
    }

    #[inline]
    pub fn push_time(&mut self, text: &str) -> Result<(), Problem> {
        if let TimeStyle::Formatted(format) = &self.style {
            let parsed = strtime::parse(format, text).and_then(|parts| Ok((parts.to_datetime()?, parts.offset())));
            let (moment, offset) =
                parsed.map_err(|error| format!("{} is not a time of the form {format} ({error})", quoted(text)))?;
            return self.push_date(moment.date(), moment.time(), offset);
        }
        let looks_like_date = text.as_bytes().get(4) == Some(&b'-');
        if !looks_like_date && let Some(number) = Decimal::parse(text) {
            return self.push(Spelling::Number, number);
        }
        match Pieces::parse(text) {
            Ok(pieces) => {
                self.push_date(pieces.date(), pieces.time().unwrap_or(civil::Time::MIN), pieces.to_numeric_offset())
            }
            Err(_) => self.push(
                Spelling::Number,
                Decimal::parse(text).ok_or_else(|| {
                    let forms =
                        "write the date and time in one column, like 2024-03-31T14:05:00+02:00 or as plain numbers";
                    format!("{} is not a time; {forms}, or choose another column with --time", quoted(text))
                })?,
            ),
        }
    }

    fn push_date(&mut self, date: Date, time: civil::Time, offset: Option<Offset>) -> Result<(), Problem> {
        let midnight = match self.latest_date {
            Some((latest, seconds)) if latest == date => seconds,
            _ => self.latest_date.insert((date, date.duration_since(EPOCH.date()).as_secs())).1,
        };
        self.has_time_of_day |= time != civil::Time::MIN;
        let offset = offset_minutes(offset);
        let of_day = 3600 * i64::from(time.hour()) + 60 * i64::from(time.minute()) + i64::from(time.second());
        let (spelling, seconds) = if offset == NO_OFFSET {
            (Spelling::Local, midnight + of_day)
        } else {
            self.offsets.push(offset);
            (Spelling::WithOffset, midnight + of_day - 60 * i64::from(offset))
        };
        let fraction = match time.subsec_nanosecond() {
            0 => Decimal::new(0, 0),
            nanoseconds => Decimal::new(nanoseconds.into(), MAX_DECIMALS),
        };
        let digits = scaled(seconds, fraction.decimals)?.saturating_add(fraction.digits);
        self.push(spelling, Decimal { digits, ..fraction })
    }

    #[inline]
    fn push(&mut self, spelling: Spelling, value: Decimal) -> Result<(), Problem> {
        if self.spelling != Some(spelling) || value.decimals > self.decimals {
            self.adopt(Some(spelling), value.decimals)?;
        }
        self.ticks.push(scaled(value.digits, self.decimals - value.decimals)?);
        Ok(())
    }

    /// Makes room for values of this spelling with this many decimals.
    fn adopt(&mut self, spelling: Option<Spelling>, decimals: u8) -> Result<(), Problem> {
        match (self.spelling, spelling) {
            (Some(earlier), Some(new)) if earlier != new => return Err(new.clash(earlier)),
            _ => self.spelling = self.spelling.or(spelling),
        }
        if decimals > self.decimals {
            for ticks in self.ticks.iter_mut().filter(|ticks| **ticks != MISSING) {
                *ticks = scaled(*ticks, decimals - self.decimals)?;
            }
            self.decimals = decimals;
        }
        Ok(())
    }

    pub fn append(&mut self, mut other: Self) -> Result<(), Problem> {
        self.adopt(other.spelling, other.decimals)?;
        other.adopt(None, self.decimals)?;
        self.style = other.style;
        self.ticks.extend(other.ticks);
        self.offsets.extend(other.offsets);
        self.has_time_of_day |= other.has_time_of_day;
        Ok(())
    }

    /// Settles what the ticks mean. None if no record has a time; the error names the record at fault.
    pub fn finish(mut self, known: Option<Unit>, notes: &mut Vec<String>) -> Result<Option<Times>, (usize, Problem)> {
        let Some(spelling) = self.spelling else { return Ok(None) };
        let mut unit = Unit { decimals: self.decimals, seconds: false };
        if spelling == Spelling::Delay {
            self.ticks.iter_mut().for_each(|ticks| *ticks = NO_DELAY.max(*ticks));
            return Ok(Some(Times { clock: Clock::Delay, unit, ticks: self.ticks, offsets: Vec::new() }));
        }
        if let Some(record) = self.ticks.iter().position(|&ticks| ticks == MISSING) {
            return Err((
                record,
                "this event has no time, though others do; fill it in, or pass --no-time to go by file order"
                    .to_owned(),
            ));
        }
        if spelling == Spelling::Number {
            let may_be_dates = known.is_none_or(|known| known.seconds);
            unit.seconds = may_be_dates && (self.read_as_epoch(notes)? || self.read_as_compact_dates(notes));
            unit.decimals = self.decimals;
        } else {
            unit.seconds = true;
            if !self.has_time_of_day && known.is_none() && spelling == Spelling::WithOffset {
                let offsets = std::mem::take(&mut self.offsets);
                self.ticks.iter_mut().zip(offsets).for_each(|(ticks, minutes)| *ticks += 60 * i64::from(minutes));
                notes.push("Every time is a midnight, so delays count calendar days.".to_owned());
            }
        }
        let clock = if unit.seconds { Clock::Calendar } else { Clock::Number };
        unit.seconds |= matches!(self.style, TimeStyle::Seconds);
        Ok(Some(Times { clock, unit, ticks: self.ticks, offsets: self.offsets }))
    }

    fn read_as_epoch(&mut self, notes: &mut Vec<String>) -> Result<bool, (usize, Problem)> {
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
    fn read_as_compact_dates(&mut self, notes: &mut Vec<String>) -> bool {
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

#[inline]
fn scaled(digits: i64, by: u8) -> Result<i64, Problem> {
    let product = if by == 0 { Some(digits) } else { digits.checked_mul(power_of_ten(by)) };
    product.filter(|&ticks| ticks != MISSING).ok_or_else(|| {
        "the times are too large for their number of decimals, needing over 18 digits; round them".to_owned()
    })
}
