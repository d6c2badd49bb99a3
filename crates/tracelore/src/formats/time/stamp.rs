//! Dates and times of day in their usual spellings, other than ISO 8601.

use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use super::zone::{AMBIGUOUS_ZONES, ZONE_ENDINGS, ZONES};
use crate::log::record::Typed;
use crate::log::times::{EPOCH, offset_minutes};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Stands for a missing year, since it has every day.
pub(super) const LEAP_YEAR: i16 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Day {
    Known(Date),
    /// What it is if the day, the month or the year comes first.
    Either([Option<Date>; 3]),
    /// The same for one with dots, whose day comes first unless something says otherwise.
    Dotted([Option<Date>; 3]),
    /// In [`LEAP_YEAR`].
    NoYear(Date),
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub day: Day,
    pub time: Option<Time>,
    pub offset: Option<Offset>,
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    /// Runs `read`, and moves on only if it succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(length);
        taken
    }

    fn run(&mut self, belongs: impl Fn(&u8) -> bool) -> &'a str {
        self.take(self.0.bytes().take_while(belongs).count())
    }

    /// A number and its count of digits, which is one of `lengths`.
    fn number(&mut self, lengths: &[usize]) -> Option<(i32, usize)> {
        let digits = self.run(u8::is_ascii_digit);
        lengths
            .contains(&digits.len())
            .then(|| (digits.bytes().fold(0, |sum, digit| 10 * sum + i32::from(digit - b'0')), digits.len()))
    }

    fn small(&mut self) -> Option<i8> {
        self.number(&[1, 2]).map(|(number, _)| number as i8)
    }

    fn sign(&mut self, any: &[u8]) -> Option<u8> {
        self.0.bytes().next().filter(|next| any.contains(next)).inspect(|_| self.0 = &self.0[1..])
    }

    fn skip(&mut self, any: &[u8]) {
        self.run(|next| any.contains(next));
    }

    /// The number, from 1, of the name that the next word is or abbreviates.
    fn named(&mut self, names: &[&str]) -> Option<i8> {
        let word = self.run(u8::is_ascii_alphabetic);
        let is_it = |name: &&str| {
            word.len() >= 3 && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        names.iter().position(is_it).map(|index| index as i8 + 1)
    }

    fn numeric_date(&mut self) -> Option<Day> {
        // The time may follow with nothing between.
        let is_joined = self.0.bytes().take_while(u8::is_ascii_digit).count() == 14;
        let (first, length) = if is_joined { Self(self.take(8)).number(&[8])? } else { self.number(&[1, 2, 4, 6, 8])? };
        if length > 4 {
            let year = if length == 6 { century(first / 10_000) } else { first / 10_000 };
            return date(year, first / 100 % 100, first % 100)
                .filter(|date| (1900..2100).contains(&date.year()))
                .map(Day::Known);
        }
        let (separator, (second, _)) = (self.sign(b"-/.")?, self.number(&[1, 2])?);
        let Some((third, third_length)) =
            self.attempt(|ahead| ahead.sign(&[separator]).and_then(|_| ahead.number(&[1, 2, 4])))
        else {
            return date(LEAP_YEAR.into(), first, second).filter(|_| length == 2).map(Day::NoYear);
        };
        let year = if third_length == 4 { third } else { century(third) };
        let readings = [
            date(year, second, first),
            date(year, first, second),
            date(century(first), second, third).filter(|_| third_length == 2 && length == 2),
        ];
        match length {
            4 => date(first, second, third).map(Day::Known),
            _ if separator == b'.' => (readings != [None; 3]).then_some(Day::Dotted(readings)),
            _ => (readings != [None; 3] && third_length > 1).then_some(Day::Either(readings)),
        }
    }

    /// The month and the day after the letter that gives a level, as klog and glog write them: `I0328`.
    fn lettered_date(&mut self) -> Option<Day> {
        let (number, length) =
            self.sign(b"IWEF").and_then(|_| self.number(&[4, 8])).filter(|_| self.0.starts_with(' '))?;
        let (month, day) = (number / 100 % 100, number % 100);
        if length == 4 {
            date(LEAP_YEAR.into(), month, day).map(Day::NoYear)
        } else {
            date(number / 10_000, month, day).map(Day::Known)
        }
    }

    fn named_date(&mut self) -> Option<Day> {
        let day = |ahead: &mut Self| {
            let day = ahead.small()?;
            ahead.attempt(|ahead| ["st", "nd", "rd", "th"].contains(&ahead.run(u8::is_ascii_lowercase)).then_some(()));
            Some(day)
        };
        let day_first = self.attempt(day);
        self.skip(b" -/.");
        let month = self.named(&MONTHS)?;
        let day = day_first.or_else(|| {
            self.skip(b" -/.");
            day(self)
        })?;
        let year = self.attempt(|ahead| {
            ahead.skip(b" -/.,");
            let (year, length) = ahead.number(&[2, 4])?;
            if length == 4 { Some(year) } else { (!ahead.0.starts_with(':')).then(|| century(year)) }
        });
        let date = date(year.unwrap_or(LEAP_YEAR.into()), month.into(), day.into())?;
        Some(if year.is_some() { Day::Known(date) } else { Day::NoYear(date) })
    }

    /// Digits alone, or with dots between, are a time only `after_date`, and four digits only `after_t`.
    fn time(&mut self, after_date: bool, after_t: bool) -> Option<Time> {
        let (first, length) = self.number(if after_t {
            &[1, 2, 4, 6]
        } else if after_date {
            &[1, 2, 6]
        } else {
            &[1, 2]
        })?;
        let (mut hour, minute, second) = if length >= 4 {
            let first = if length == 4 { 100 * first } else { first };
            ((first / 10_000) as i8, (first / 100 % 100) as i8, (first % 100) as i8)
        } else {
            let separator = self.sign(if after_date { b":." } else { b":" })?;
            (
                first as i8,
                self.small()?,
                self.attempt(|ahead| ahead.sign(&[separator]).and_then(|_| ahead.small())).unwrap_or(0),
            )
        };
        let nanoseconds = self.attempt(|ahead| {
            let (separator, (digits, length)) = (ahead.sign(b".,:")?, ahead.number(&[1, 2, 3, 4, 5, 6, 7, 8, 9])?);
            // After a colon it is one more field, a count of milliseconds that may lack its leading zeros.
            Some(digits * 10_i32.pow(9 - if separator == b':' { length.max(3) } else { length } as u32))
        });
        let is_afternoon = self.attempt(|ahead| {
            ahead.0 = ahead.0.trim_start_matches([' ', '\u{202f}']);
            let word = ahead.run(u8::is_ascii_alphabetic);
            ["am", "pm"].iter().position(|half| half.eq_ignore_ascii_case(word)).filter(|_| (1..=12).contains(&hour))
        });
        hour = is_afternoon.map_or(hour, |half| hour % 12 + 12 * half as i8);
        Time::new(hour, minute, second, nanoseconds.unwrap_or(0)).ok()
    }

    /// A zone's name, with its seconds ahead of UTC unless several countries use it.
    fn zone_name(&mut self) -> Option<Option<i32>> {
        self.skip(b" ");
        let word = Some(self.run(u8::is_ascii_uppercase))
            .filter(|word| word.ends_with(ZONE_ENDINGS) && !self.0.starts_with(char::is_lowercase))?;
        let known = ZONES.iter().find(|(name, _)| *name == word).map(|&(_, minutes)| 60 * i32::from(minutes));
        (known.is_some() || AMBIGUOUS_ZONES.contains(&word)).then_some(known)
    }

    fn numeric_offset(&mut self) -> Option<i32> {
        let is_apart = self.sign(b" ").is_some();
        let (sign, (number, length)) = (self.sign(b"+-")?, self.number(&[1, 2, 4])?);
        let minutes = if length == 4 {
            Some(number % 100)
        } else {
            self.attempt(|ahead| Some(ahead.sign(b":").and(ahead.small())?.into()))
        };
        let hours = if length == 4 { number / 100 } else { number };
        // Hours alone after a space could be the first word of a message, such as -12.
        let is_marked = !is_apart || (length == 2 && (number < 10 || sign == b'+'));
        let is_sound = hours <= 14 && minutes.map_or(is_marked, |minutes| minutes < 60 && minutes % 15 == 0);
        is_sound.then(|| (3600 * hours + 60 * minutes.unwrap_or(0)) * if sign == b'-' { -1 } else { 1 })
    }

    fn offset(&mut self) -> Option<Offset> {
        let (named, numeric) = (self.attempt(Self::zone_name), self.attempt(Self::numeric_offset));
        if named.is_none() && numeric.is_some() {
            // Go writes the zone's name after the offset, or the offset again if the zone has no name.
            let repeated = |ahead: &mut Self| ahead.numeric_offset().filter(|&again| Some(again) == numeric).map(Some);
            self.attempt(Self::zone_name).or_else(|| self.attempt(repeated));
        }
        Offset::from_seconds(numeric.or(named.flatten())?).ok()
    }
}

/// As POSIX reads a year of two digits.
fn century(year: i32) -> i32 {
    year + if year < 69 { 2000 } else { 1900 }
}

fn date(year: i32, month: i32, day: i32) -> Option<Date> {
    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

impl Stamp {
    /// The date or time that `text` starts with, and its length.
    pub fn at_start(text: &str) -> Option<(Self, usize)> {
        let mut cursor = Cursor(text);
        cursor.attempt(|ahead| ahead.named(&WEEKDAYS).inspect(|_| ahead.skip(b"., ")));
        let forms = [Cursor::numeric_date, Cursor::lettered_date, Cursor::named_date];
        let mut day = forms.into_iter().find_map(|form| cursor.attempt(form)).unwrap_or(Day::Absent);
        let time = cursor.attempt(|ahead| {
            let after_t = day != Day::Absent && ahead.0.starts_with('T');
            if day != Day::Absent {
                ahead.skip(b" \t,T_:-");
                ahead.0 = ahead.0.strip_prefix("at ").unwrap_or(ahead.0);
            }
            ahead.time(day != Day::Absent, after_t)
        });
        let offset = time.and_then(|_| cursor.offset());
        // C's `ctime` puts the year last.
        if let (Day::NoYear(known), true) = (day, text.bytes().take(2).all(|byte| byte.is_ascii_alphabetic())) {
            let year = |ahead: &mut Cursor| {
                ahead.sign(b" ").and(ahead.number(&[4])).filter(|(year, _)| (1970..2100).contains(year))
            };
            day = cursor
                .attempt(year)
                .and_then(|(year, _)| date(year, known.month().into(), known.day().into()))
                .map_or(day, Day::Known);
        }
        let is_whole = !cursor.0.starts_with(|next: char| next.is_ascii_alphanumeric());
        (is_whole && (time.is_some() || !matches!(day, Day::Absent | Day::NoYear(_))))
            .then(|| (Self { day, time, offset }, text.len() - cursor.0.len()))
    }

    /// The moment, if it has a whole date and fits in nanoseconds since 1970.
    pub fn moment(self) -> Option<Typed> {
        let (Day::Known(date), Some(time)) = (self.day, self.time) else { return None };
        let offset = self.offset.map(|offset| offset_minutes(Some(offset)));
        let seconds = date.to_datetime(time).duration_since(EPOCH).as_secs() - 60 * i64::from(offset.unwrap_or(0));
        let ticks = seconds.checked_mul(1_000_000_000)?.checked_add(time.subsec_nanosecond().into())?;
        Some(Typed::Moment { ticks, decimals: 9, offset })
    }

    pub fn has_day(self) -> bool {
        self.day != Day::Absent
    }

    /// Whether `text` is a time of day that needs a date before it.
    pub fn is_time_of_day(text: &str) -> bool {
        let mut cursor = Cursor(text);
        (text.contains(':') || text.len() == 6)
            && cursor.time(true, false).map(|_| cursor.offset()).is_some()
            && cursor.0.is_empty()
    }

    /// The stamp that is all of `text`.
    pub fn parse(text: &str) -> Option<Self> {
        // Go adds the reading of its monotonic clock.
        Self::at_start(text)
            .filter(|&(_, length)| length == text.len() || text[length..].starts_with(" m="))
            .map(|(stamp, _)| stamp)
    }
}
