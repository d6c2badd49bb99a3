//! Where a line's time is, and where its message starts.

use crate::formats::time::Stamp;

/// The time is looked for in this many words, and the header is no longer.
const HEADER_WORDS: usize = 10;
const LEVELS: [&str; 17] = [
    "trace",
    "debug",
    "info",
    "notice",
    "warn",
    "warning",
    "error",
    "err",
    "severe",
    "fatal",
    "critical",
    "crit",
    "alert",
    "emerg",
    "fine",
    "verbose",
    "information",
];
/// The share of the lines that must agree on a field of the header.
const AGREED: f64 = 0.9;

pub struct LineLayout {
    /// How many words may come before the time. None if lines have no time.
    time_within: Option<usize>,
    is_epoch: bool,
    /// What stands between the fields, if not spaces.
    separator: Option<char>,
    /// The number of fields between the time and the message.
    pub fields: usize,
}

pub struct Parts<'a> {
    pub time: &'a str,
    pub level: &'a str,
    pub header: &'a str,
    pub message: &'a str,
}

/// Where each of the first words starts, also after an opening bracket or a bar.
fn word_starts(line: &str) -> impl Iterator<Item = usize> {
    let bytes = line.as_bytes();
    let follows_break = move |&at: &usize| at == 0 || b" \t[(|=\">".contains(&bytes[at - 1]);
    (0..bytes.len()).filter(follows_break).filter(move |&at| bytes[at].is_ascii_alphanumeric()).take(HEADER_WORDS)
}

/// The length of the time that `text` starts with.
fn time_length(text: &str, is_epoch: bool) -> Option<usize> {
    if is_epoch {
        let number = &text[..text.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count()];
        return ([10, 13].contains(&number.split('.').next()?.len()) && number.starts_with(['1', '2']))
            .then_some(number.len());
    }
    // Hours and minutes alone could be an address or a score.
    Stamp::at_start(text).filter(|(stamp, length)| stamp.time.is_some() && *length >= 7).map(|(_, length)| length)
}

/// The time's word, counted from 0, and its bytes.
fn find_time(line: &str, words: usize, is_epoch: bool) -> Option<(usize, std::ops::Range<usize>)> {
    word_starts(line)
        .take(words)
        .enumerate()
        .find_map(|(word, at)| Some((word, at..at + time_length(&line[at..], is_epoch)?)))
}

pub fn is_stamped(line: &str) -> bool {
    find_time(line, HEADER_WORDS, false).is_some()
}

/// Whether it reads like a message, and not like a list of symbols.
pub fn is_prose(line: &str) -> bool {
    let is_marked = line.contains(": ")
        || line.split(' ').take(4).any(|word| {
            word.starts_with(['[', '(']) || (is_level(word) && word.len() > 1 && !word.contains(char::is_lowercase))
        });
    line.trim().contains(' ') && (is_marked || find_time(line, HEADER_WORDS, true).is_some())
}

fn is_level(field: &str) -> bool {
    let word = field.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    matches!(field, "V" | "D" | "I" | "W" | "E" | "F")
        || word.starts_with(char::is_alphabetic) && LEVELS.iter().any(|level| level.eq_ignore_ascii_case(word))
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
        let firsts: Vec<&str> = sample.iter().copied().filter(|line| !line.starts_with([' ', '\t'])).collect();
        let words = |is_epoch: bool| {
            let mut words: Vec<usize> = firsts
                .iter()
                .filter_map(|line| find_time(line, HEADER_WORDS, is_epoch))
                .map(|(word, _)| word)
                .collect();
            words.sort_unstable();
            // A time that starts its line in most of them must do so in all, or a quoted time would start an entry.
            (4 * words.len() > firsts.len())
                .then(|| crate::stats::rank(&words, 0.5))
                .map(|word| if word == 0 { 1 } else { HEADER_WORDS })
        };
        let (time_within, is_epoch) = words(false).map_or_else(|| (words(true), true), |words| (Some(words), false));
        let mut layout = Self { time_within, is_epoch, separator: None, fields: 0 };
        let rests: Vec<&str> = firsts.iter().filter_map(|line| layout.after_time(line)).map(|(_, rest)| rest).collect();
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

    /// The time of a line that starts an entry, and what follows it.
    fn after_time<'a>(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        let is_indented = line.starts_with([' ', '\t']);
        let Some(words) = self.time_within else { return (!is_indented).then_some(("", line)) };
        let (_, time) = find_time(line, if is_indented { 1 } else { words }, self.is_epoch)?;
        Some((&line[time.clone()], line[time.end..].trim_start_matches([']', ')', ',', ':', '"'])))
    }

    /// None if the line only carries on the entry above.
    pub fn split<'a>(&self, line: &'a str) -> Option<Parts<'a>> {
        let ((time, mut message), mut level) = (self.after_time(line)?, "");
        for _ in 0..self.fields {
            let (field, rest) = next_field(message, self.separator);
            if rest.trim_start().is_empty() {
                break;
            }
            if level.is_empty() && is_level(field.trim()) {
                level = field.trim_matches(|c: char| !c.is_alphanumeric());
            }
            message = rest;
        }
        Some(Parts { time, level, header: &line[..line.len() - message.len()], message: message.trim() })
    }
}
