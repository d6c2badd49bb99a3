//! Where a line's time is, and where its message starts.

use crate::formats::time::{Stamp, minutes_and_seconds};
use crate::log::Severity;
use crate::log::decimal::Decimal;
use crate::log::record::Typed;

/// The time is looked for in this many words, and the header is no longer.
const HEADER_WORDS: usize = 10;
/// The share of the lines that must agree on a field of the header.
const AGREED: f64 = 0.9;

/// How the lines of a log write their times.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineClock {
    Stamp,
    /// Seconds or milliseconds since 1970.
    Epoch,
    /// Such as a kernel's `[   12.500000]`.
    Seconds,
    /// Such as a game's `104:05`.
    Timer,
    /// Such as `09:05`.
    Minutes,
}

pub struct LineLayout {
    /// How many words may come before the time. None if lines have no time.
    time_within: Option<usize>,
    clock: LineClock,
    /// Whether all lines are indented, so that it says nothing.
    is_padded: bool,
    /// What stands between the fields, if not spaces.
    separator: Option<char>,
    /// The number of fields between the time and the message.
    pub fields: usize,
}

pub struct Parts<'a> {
    pub time: &'a str,
    /// The time's value, if that needs no other line.
    pub moment: Option<Typed>,
    pub level: &'a str,
    pub header: &'a str,
    pub message: &'a str,
}

/// Where each of the first words starts, also after an opening bracket or a bar.
fn word_starts(line: &str) -> impl Iterator<Item = usize> {
    let bytes = line.as_bytes();
    let follows_break = move |&at: &usize| at == 0 || b" \t[(|=\"<>".contains(&bytes[at - 1]);
    (0..bytes.len()).filter(follows_break).filter(move |&at| bytes[at].is_ascii_alphanumeric()).take(HEADER_WORDS)
}

/// The length of the time that `text` starts with, and its value if that needs no other line.
fn time_length(text: &str, clock: LineClock) -> Option<(usize, Option<Typed>)> {
    let run =
        |others: &[u8]| &text[..text.bytes().take_while(|byte| byte.is_ascii_digit() || others.contains(byte)).count()];
    let length = match clock {
        // Hours and minutes alone could be an address or a score.
        LineClock::Stamp => {
            return Stamp::at_start(text)
                .filter(|(stamp, length)| stamp.time.is_some() && *length >= 7)
                .map(|(stamp, length)| (length, stamp.moment()));
        }
        LineClock::Epoch => Some(run(b".")).filter(|number| {
            number.split('.').next().is_some_and(|whole| [10, 13].contains(&whole.len()))
                && number.starts_with(['1', '2'])
        }),
        LineClock::Seconds => Some(run(b".")).filter(|number| {
            number.contains('.') && Decimal::parse(number).is_some() && text[number.len()..].starts_with(']')
        }),
        LineClock::Timer | LineClock::Minutes => {
            Some(run(b".:").trim_end_matches(':')).filter(|time| minutes_and_seconds(time).is_some())
        }
    };
    let seconds = |time| match clock {
        LineClock::Seconds => Decimal::parse(time),
        LineClock::Timer => minutes_and_seconds(time),
        _ => None,
    };
    length.map(|time| (time.len(), seconds(time).map(Typed::Seconds)))
}

/// The clock that most of `lines` start with, if it is one that could be mistaken and so must also run forwards.
fn leading_clock(lines: &[&str]) -> Option<LineClock> {
    [LineClock::Seconds, LineClock::Timer].into_iter().find_map(|clock| {
        let times: Vec<&str> = lines.iter().filter_map(|line| Some(&line[find_time(line, 1, clock)?.bytes])).collect();
        let seconds = |time: &str| minutes_and_seconds(time).or_else(|| Decimal::parse(time)).map(Decimal::nanos);
        let forwards = times.windows(2).filter(|pair| seconds(pair[0]) <= seconds(pair[1])).count();
        if 2 * times.len() <= lines.len() || times.len() < 2 || (forwards as f64) < AGREED * (times.len() - 1) as f64 {
            return None;
        }
        // A time of day has no fraction and no hour past 23, and a log seldom starts just after midnight.
        let is_of_day = |time: &&str| !time.contains('.') && Stamp::parse(time).is_some();
        let is_timer = times[0].starts_with("0:") || times[0].starts_with("00:0") || !times.iter().all(is_of_day);
        Some(if clock == LineClock::Timer && !is_timer { LineClock::Minutes } else { clock })
    })
}

/// Whether most of `lines` start with a clock that is no date or time of day with seconds.
pub fn has_leading_clock(lines: &[&str]) -> bool {
    leading_clock(lines).is_some()
}

struct FoundTime {
    /// Counted from 0.
    word: usize,
    bytes: std::ops::Range<usize>,
    value: Option<Typed>,
}

fn find_time(line: &str, words: usize, clock: LineClock) -> Option<FoundTime> {
    word_starts(line).take(words).enumerate().find_map(|(word, at)| {
        time_length(&line[at..], clock).map(|(length, value)| FoundTime { word, bytes: at..at + length, value })
    })
}

pub fn is_stamped(line: &str) -> bool {
    find_time(line, HEADER_WORDS, LineClock::Stamp).is_some()
}

/// Whether it reads like a message, and not like a list of symbols.
pub fn is_prose(line: &str) -> bool {
    let is_marked = line.contains(": ")
        || line.split(' ').take(4).any(|word| {
            word.starts_with(['[', '(']) || (is_level(word) && word.len() > 1 && !word.contains(char::is_lowercase))
        });
    line.trim().contains(' ') && (is_marked || find_time(line, HEADER_WORDS, LineClock::Epoch).is_some())
}

fn bare(field: &str) -> &str {
    field.trim_matches(|c: char| !c.is_ascii_alphanumeric())
}

fn is_level(field: &str) -> bool {
    let word = bare(field);
    matches!(field, "V" | "D" | "I" | "W" | "E" | "F") || word.len() > 1 && Severity::of_level(word).is_some()
}

/// The first field of `text` and the rest. Brackets keep a field together.
fn next_field(text: &str, separator: Option<char>) -> (&str, &str) {
    let (text, mut depth) = (text.trim_start(), 0);
    let ends = |byte: u8| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        separator.map_or(depth <= 0 && byte.is_ascii_whitespace(), |separator| char::from(byte) == separator)
    };
    text.bytes().position(ends).map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}

impl LineLayout {
    /// The layout of the `sample`, with a number of `fields` if that is known.
    pub fn of(sample: &[&str], fields: Option<usize>) -> Self {
        let is_flush = |line: &&str| !line.starts_with([' ', '\t']);
        let flush = sample.iter().copied().filter(is_flush).count();
        let words = |clock: LineClock| {
            // An indented line starts an entry only if every line is indented.
            let lines = sample.iter().copied().filter(|line| flush == 0 || is_flush(line));
            let mut words: Vec<usize> =
                lines.filter_map(|line| find_time(line, HEADER_WORDS, clock)).map(|found| found.word).collect();
            words.sort_unstable();
            // A time that starts its line in most of them must do so in all, or a quoted time would start an entry.
            (4 * words.len() > if flush == 0 { sample.len() } else { flush })
                .then(|| crate::stats::rank(&words, 0.5))
                .map(|word| (Some(if word == 0 { 1 } else { HEADER_WORDS }), clock))
        };
        let found = words(LineClock::Stamp)
            .or_else(|| words(LineClock::Epoch))
            .or_else(|| Some((Some(1), leading_clock(sample)?)));
        let (time_within, clock) = found.unwrap_or((None, LineClock::Stamp));
        let mut layout = Self { time_within, clock, is_padded: flush == 0, separator: None, fields: 0 };
        let firsts: Vec<&str> =
            sample.iter().copied().filter(|line| time_within.is_some() || flush == 0 || is_flush(line)).collect();
        let rests: Vec<&str> =
            firsts.iter().filter_map(|line| layout.after_time(line)).map(|(.., rest)| rest).collect();
        let is_agreed = |test: &dyn Fn(&str) -> bool| {
            rests.iter().filter(|rest| test(rest)).count() as f64 >= AGREED * rests.len().max(1) as f64
        };
        layout.separator = ['|', '\t', ';']
            .into_iter()
            .find(|&separator| is_agreed(&|rest| rest.trim_start_matches(' ').starts_with(separator)));
        let has = |at: usize, test: &dyn Fn(&str) -> bool| {
            is_agreed(&|rest| {
                let (field, after) = (0..=at).fold(("", rest), |(_, rest), _| next_field(rest, layout.separator));
                !after.is_empty() && test(field)
            })
        };
        let found = || {
            if layout.separator.is_some() {
                return (0..HEADER_WORDS).take_while(|&at| has(at, &|_| true)).count();
            }
            let level = (0..6).find(|&at| has(at, &is_level)).map_or(0, |at| at + 1);
            let is_tag = |field: &str| {
                let is_source = field.trim_matches('.').contains('.') && field.starts_with(char::is_alphabetic);
                is_source || (field.starts_with('[') && field.ends_with(']')) || !field.contains(char::is_alphabetic)
            };
            let tagged = level + (level..HEADER_WORDS).take_while(|&at| has(at, &is_tag)).count();
            // A name and a colon end the header, if they come at once or after the name of a host.
            (level..=tagged.max(level + 1))
                .find(|&at| has(at, &|field| field.ends_with(':')))
                .map_or(tagged, |at| at + 1)
        };
        layout.fields = fields.unwrap_or_else(found);
        layout
    }

    pub fn is_timed(&self) -> bool {
        self.time_within.is_some()
    }

    /// The time of a line that starts an entry, its value, and what follows it.
    fn after_time<'a>(&self, line: &'a str) -> Option<(&'a str, Option<Typed>, &'a str)> {
        let is_indented = !self.is_padded && line.starts_with([' ', '\t']);
        let Some(words) = self.time_within else { return (!is_indented).then_some(("", None, line)) };
        let FoundTime { bytes: time, value, .. } = find_time(line, if is_indented { 1 } else { words }, self.clock)?;
        Some((&line[time.clone()], value, line[time.end..].trim_start_matches([']', ')', '>', ',', ':', '"'])))
    }

    /// None if the line only carries on the entry above.
    pub fn split<'a>(&self, line: &'a str) -> Option<Parts<'a>> {
        let (time, moment, mut message) = self.after_time(line)?;
        // A level may stand before the time, or be the letter that klog puts before the date.
        let before = line.substr_range(time).map_or("", |place| &line[..place.start]);
        let mut level = match time.as_bytes() {
            [b'I' | b'W' | b'E' | b'F', b'0'..=b'9', ..] => &time[..1],
            _ if before.len() < 2 => "",
            _ => before.split_ascii_whitespace().find(|word| is_level(word)).map_or("", bare),
        };
        for _ in 0..self.fields {
            let (field, rest) = next_field(message, self.separator);
            if rest.trim_start().is_empty() {
                break;
            }
            if level.is_empty() && is_level(field.trim()) {
                level = bare(field);
            }
            message = rest;
        }
        Some(Parts { time, moment, level, header: &line[..line.len() - message.len()], message: message.trim() })
    }
}
