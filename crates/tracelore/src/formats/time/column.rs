//! A column of times or delays, from text to ticks on one decimal scale.

use jiff::civil::{self, Date};
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::calendar::{self, Calendar, OrderHints, day_number};
use super::stamp::{Day, LEAP_YEAR, Stamp};
use super::zone::Zone;
use crate::causes::TimeStyle;
use crate::log::decimal::{Decimal, MAX_DECIMALS, power_of_ten};
use crate::log::record::Problem;
use crate::log::times::{NO_DELAY, Times, offset_minutes};
use crate::log::unit::{DAY, parse_duration};
use crate::log::{Clock, DateOrder, Unit};
use crate::words::quoted;

const MISSING: i64 = i64::MIN;

/// The way that a column's values are written. A log has just one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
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
        format!("this event has {this} but an earlier one has {earlier}; write all times alike, or pass ⟨no_time⟩")
    }
}

/// What stands before a number's decimals.
#[derive(Clone, Copy)]
enum Mark {
    Comma,
    /// One that might as well stand between thousands.
    DoubtfulComma,
    Point,
}

/// What is known of the times from outside the column.
#[derive(Clone, Default)]
pub struct TimeHints {
    /// What they count, if a few are read at a time and so cannot tell.
    pub unit: Option<Unit>,
    pub order: OrderHints,
    /// Whether the column is named as one of dates, or held them in an earlier log.
    pub has_dates: bool,
    pub calendar: Calendar,
    /// That of dates with no offset.
    pub zone: Option<Zone>,
}

/// Settled times and the order of their dates, or else the record at fault.
pub type Finished = Result<(Option<Times>, Option<DateOrder>), (usize, Problem)>;

#[derive(Clone, Default)]
pub struct TimeColumn {
    style: TimeStyle,
    spelling: Option<Spelling>,
    pub(super) decimals: u8,
    pub(super) ticks: Vec<i64>,
    pub(super) offsets: Vec<i16>,
    has_time_of_day: bool,
    /// Whether its numbers were written as minutes and seconds.
    is_elapsed: bool,
    /// Whether the first time is such as `0:05`, which may be minutes and seconds.
    starts_like_timer: bool,
    /// The records whose day is not yet known. Their ticks count from midnight.
    open_days: Vec<(usize, Day)>,
    /// The first record with each [`Mark`].
    marks: [Option<usize>; 3],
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
        self.open_days.pop_if(|(record, _)| *record >= len);
    }

    pub fn len(&self) -> usize {
        self.ticks.len()
    }

    /// What files must share for their times to be settled together.
    pub(super) fn form(&self) -> (Option<Spelling>, bool) {
        (self.spelling, self.lacks_year())
    }

    pub(super) fn lacks_year(&self) -> bool {
        self.open_days.iter().any(|(_, day)| matches!(day, Day::NoYear(_) | Day::Absent))
    }

    pub(super) fn may_be_dates(&self) -> bool {
        self.spelling.is_some_and(|spelling| spelling != Spelling::Delay)
    }

    /// Gives the records that have no time that of another, and says which they were.
    pub fn fill_gaps(&mut self) -> Vec<bool> {
        let any = self.ticks.iter().copied().find(|&ticks| ticks != MISSING).unwrap_or(MISSING);
        self.ticks
            .iter_mut()
            .map(|ticks| std::mem::replace(ticks, if *ticks == MISSING { any } else { *ticks }) == MISSING)
            .collect()
    }

    pub fn push_missing(&mut self) {
        self.ticks.push(MISSING);
    }

    #[inline]
    pub fn push_delay(&mut self, text: &str) -> Result<(), Problem> {
        match self.number(text).or_else(|| parse_duration(text).inspect(|_| self.style = TimeStyle::Seconds)) {
            Some(delay) if delay.digits >= 0 => self.push(Spelling::Delay, delay),
            _ => {
                Err(format!("{} is not a delay; write it like 90, 1.5 min or 0:01:30, and not negative", quoted(text)))
            }
        }
    }

    #[inline]
    pub fn push_time(&mut self, text: &str) -> Result<(), Problem> {
        if let TimeStyle::Formatted(format) = &self.style {
            let misfit = |cause: String| format!("{} is not a time of the form {format}{cause}", quoted(text));
            if matches!(format.as_str(), "%M:%S" | "%M:%S%.f") {
                return self.push_seconds(minutes_and_seconds(text).ok_or_else(|| misfit(String::new()))?);
            }
            return self.push_stamp(formatted(format, text).map_err(|error| misfit(format!(" ({error})")))?);
        }
        let looks_like_date = text.as_bytes().get(4) == Some(&b'-');
        if !looks_like_date && let Some(number) = self.number(text) {
            return self.push(Spelling::Number, number);
        }
        if let Some(pieces) = looks_like_date.then(|| Pieces::parse(text).ok()).flatten() {
            let (date, time) = (pieces.date(), pieces.time().unwrap_or(civil::Time::MIN));
            let offset = match pieces.to_numeric_offset() {
                None if text.ends_with(']') => {
                    let zone =
                        pieces.to_time_zone().map_err(|_| format!("{} names no known time zone", quoted(text)))?;
                    zone.and_then(|zone| Some(zone.to_zoned_datetime(date.to_datetime(time)).ok()?.offset()))
                }
                offset => offset,
            };
            return self.push_date(date, time, offset);
        }
        if let Some(seconds) = minutes_and_seconds(text).filter(|_| text.contains('.')) {
            return self.push_seconds(seconds);
        }
        self.starts_like_timer |= self.ticks.is_empty() && text.len() == 4 && text.starts_with("0:");
        if let Some(stamp) = Stamp::parse(text) {
            return self.push_stamp(stamp);
        }
        let forms =
            "write it like 2024-03-31T14:05:00+02:00 or as a plain number, or choose another column with ⟨time⟩";
        let number = self.number(text).ok_or_else(|| format!("{} is not a time; {forms}", quoted(text)))?;
        self.push(Spelling::Number, number)
    }

    fn push_seconds(&mut self, seconds: Decimal) -> Result<(), Problem> {
        self.is_elapsed = true;
        self.push(Spelling::Number, seconds)
    }

    /// Adds a number as a time, or `as_delay`. False if it is better read as text, for a format or for the error.
    #[inline]
    pub fn push_number(&mut self, number: Decimal, as_delay: bool) -> Result<bool, Problem> {
        if matches!(self.style, TimeStyle::Formatted(_)) || (as_delay && number.digits < 0) {
            return Ok(false);
        }
        self.push(if as_delay { Spelling::Delay } else { Spelling::Number }, number).map(|()| true)
    }

    /// Notes that its numbers are known to count seconds.
    pub fn count_seconds(&mut self) {
        self.style = TimeStyle::Seconds;
    }

    /// Reads a number with a decimal point or comma, and notes which.
    #[inline]
    fn number(&mut self, text: &str) -> Option<Decimal> {
        let (number, mark) = match Decimal::parse(text) {
            Some(number) if number.decimals == 0 => return Some(number),
            Some(number) => (number, Mark::Point),
            None => {
                let (whole, fraction) = text.split_once(',')?;
                let is_doubtful = fraction.len() == 3 && whole.len() <= 3 && !whole.starts_with('0');
                (
                    Decimal::parse(&format!("{whole}.{fraction}"))?,
                    if is_doubtful { Mark::DoubtfulComma } else { Mark::Comma },
                )
            }
        };
        self.marks[mark as usize].get_or_insert(self.ticks.len());
        Some(number)
    }

    fn push_stamp(&mut self, Stamp { day, time, offset }: Stamp) -> Result<(), Problem> {
        let date = if let Day::Known(date) = day { date } else { Date::constant(1970, 1, 1) };
        self.push_date(date, time.unwrap_or(civil::Time::MIN), offset)?;
        self.open_days.extend((!matches!(day, Day::Known(_))).then(|| (self.ticks.len() - 1, day)));
        Ok(())
    }

    fn push_date(&mut self, date: Date, time: civil::Time, offset: Option<Offset>) -> Result<(), Problem> {
        let midnight = match self.latest_date {
            Some((latest, seconds)) if latest == date => seconds,
            _ => self.latest_date.insert((date, day_number(date) * DAY)).1,
        };
        let of_day = 3600 * i64::from(time.hour()) + 60 * i64::from(time.minute()) + i64::from(time.second());
        let offset = offset.map(|offset| offset_minutes(Some(offset)));
        let seconds = midnight + of_day - 60 * i64::from(offset.unwrap_or(0));
        self.push_instant(seconds, time.subsec_nanosecond().into(), offset)
    }

    /// Adds a time since 1970 in seconds with so many `decimals`. Without an `offset` in minutes it is local.
    #[inline]
    pub fn push_moment(&mut self, ticks: i64, decimals: u8, offset: Option<i16>) -> Result<(), Problem> {
        let one = power_of_ten(decimals);
        self.push_instant(ticks.div_euclid(one), ticks.rem_euclid(one) * power_of_ten(MAX_DECIMALS - decimals), offset)
    }

    #[inline]
    fn push_instant(&mut self, seconds: i64, nanoseconds: i64, offset: Option<i16>) -> Result<(), Problem> {
        self.has_time_of_day |=
            nanoseconds != 0 || seconds.saturating_add(60 * i64::from(offset.unwrap_or(0))) % DAY != 0;
        self.offsets.extend(offset);
        let spelling = if offset.is_some() { Spelling::WithOffset } else { Spelling::Local };
        let fraction = Decimal::new(nanoseconds, if nanoseconds == 0 { 0 } else { MAX_DECIMALS });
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
        if !matches!(other.style, TimeStyle::Usual) {
            self.style = other.style;
        }
        let before = self.ticks.len();
        self.open_days.extend(other.open_days.into_iter().map(|(record, day)| (before + record, day)));
        self.marks = [0, 1, 2].map(|mark| self.marks[mark].or(other.marks[mark].map(|record| before + record)));
        self.ticks.extend(other.ticks);
        self.offsets.extend(other.offsets);
        self.has_time_of_day |= other.has_time_of_day;
        self.is_elapsed |= other.is_elapsed;
        self.starts_like_timer |= before == 0 && other.starts_like_timer;
        Ok(())
    }

    /// Settles what the ticks mean. None if no record has a time; the error names the record at fault.
    pub fn finish(mut self, hints: &mut TimeHints, notes: &mut Vec<String>) -> Finished {
        match self.marks {
            [None, Some(record), _] => {
                let problem = "the comma here could mark decimals or thousands; write times with a decimal point and nothing between thousands";
                return Err((record, problem.to_owned()));
            }
            [Some(comma), _, Some(point)] => {
                return Err((
                    comma.max(point),
                    "some times have a decimal comma and some a point; write all alike".to_owned(),
                ));
            }
            _ => {}
        }
        if self.starts_like_timer && hints.order.is_journal {
            let problem = "this time could be hours and minutes, or minutes and seconds; rules say which with `time is time as \"%M:%S\"` or `\"%H:%M\"`";
            return Err((0, problem.to_owned()));
        }
        calendar::settle_dotted(&mut self.open_days, hints.order);
        let order = calendar::order(&self.open_days, hints.order)?;
        let day = scaled(DAY, self.decimals).map_err(|problem| (0, problem))?;
        let numbers =
            hints.calendar.day_numbers(&self.open_days, order, |record| self.ticks[record] as f64 / day as f64);
        for (&(record, _), number) in self.open_days.iter().zip(numbers) {
            self.ticks[record] = self.ticks[record]
                .saturating_add(scaled(number * DAY, self.decimals).map_err(|problem| (record, problem))?);
        }
        notes.extend(order.map(|order| format!("Dates are read in the order {order}.")));
        if self.lacks_year() && hints.calendar.knows_year() {
            notes.push("Times that lack their year or date take that of the other files.".to_owned());
        } else if self.lacks_year() {
            notes.push(
                "Times lack their year or date, so one is made up, and it moves on where they start over.".to_owned(),
            );
        }
        let is_local = self.offsets.is_empty();
        let mut times = self.settle(hints, notes)?;
        let local =
            times.as_mut().filter(|times| is_local && times.clock == Clock::Calendar && times.offsets.is_empty());
        local.zip(hints.zone.as_ref()).into_iter().for_each(|(times, zone)| zone.localise(times));
        Ok((times, order))
    }

    fn settle(mut self, hints: &TimeHints, notes: &mut Vec<String>) -> Result<Option<Times>, (usize, Problem)> {
        let known = hints.unit;
        let Some(spelling) = self.spelling else { return Ok(None) };
        let unit =
            Unit { decimals: self.decimals, seconds: self.is_elapsed || matches!(self.style, TimeStyle::Seconds) };
        if spelling == Spelling::Delay {
            self.ticks.iter_mut().for_each(|ticks| *ticks = NO_DELAY.max(*ticks));
            return Ok(Some(Times { clock: Clock::Delay, unit, ticks: self.ticks, offsets: Vec::new() }));
        }
        if let Some(record) = self.ticks.iter().position(|&ticks| ticks == MISSING) {
            return Err((
                record,
                "this event has no time, though others do; fill it in, remove the record if it is a total or a note, or pass ⟨no_time⟩ to ignore all times"
                    .to_owned(),
            ));
        }
        let mut are_dates = true;
        if spelling == Spelling::Number {
            let may_be_dates = known.is_none_or(|known| known.seconds);
            are_dates = may_be_dates
                && (self.read_as_epoch(notes)?
                    || self.read_as_compact_dates(notes)
                    || !unit.seconds && self.read_as_serial_days(hints.has_dates || known.is_some(), notes));
        } else if !self.has_time_of_day && known.is_none() && spelling == Spelling::WithOffset {
            let offsets = std::mem::take(&mut self.offsets);
            self.ticks.iter_mut().zip(offsets).for_each(|(ticks, minutes)| *ticks += 60 * i64::from(minutes));
            notes.push("Every time is a midnight, so delays count calendar days.".to_owned());
        }
        let clock = if are_dates { Clock::Calendar } else { Clock::Number };
        let unit = Unit { decimals: self.decimals, seconds: unit.seconds || are_dates };
        Ok(Some(Times { clock, unit, ticks: self.ticks, offsets: self.offsets }))
    }
}

/// The seconds in a time such as `104:05` or `1:30.5`.
pub fn minutes_and_seconds(text: &str) -> Option<Decimal> {
    let (minutes, seconds) =
        text.split_once(':').filter(|(_, seconds)| seconds.split('.').next().is_some_and(|whole| whole.len() == 2))?;
    let seconds = Decimal::parse(seconds).filter(|seconds| (0..60).contains(&seconds.ticks_at_most(0)))?;
    let whole = scaled(60 * i64::from(minutes.parse::<u32>().ok()?), seconds.decimals).ok()?;
    Some(Decimal::new(whole.checked_add(seconds.digits)?, seconds.decimals))
}

/// The time that `text` has in this `format`, which may leave out the year or the whole date.
fn formatted(format: &str, text: &str) -> Result<Stamp, jiff::Error> {
    let mut parts = strtime::parse(format, text)?;
    let day = match parts.to_date() {
        Ok(date) => Day::Known(date),
        Err(_) if parts.year().or(parts.month().map(i16::from)).or(parts.day().map(i16::from)).is_none() => Day::Absent,
        Err(error) if parts.year().is_some() => return Err(error),
        Err(_) => parts.set_year(Some(LEAP_YEAR)).and_then(|()| parts.to_date()).map(Day::NoYear)?,
    };
    Ok(Stamp { day, time: Some(parts.to_time()?), offset: parts.offset() })
}

#[inline]
fn scaled(digits: i64, by: u8) -> Result<i64, Problem> {
    let product = if by == 0 { Some(digits) } else { digits.checked_mul(power_of_ten(by)) };
    product.filter(|&ticks| ticks != MISSING).ok_or_else(|| {
        "the times are too large for their number of decimals, needing over 18 digits; round them".to_owned()
    })
}
