//! Numbers, names and choices as people read and type them.

pub(crate) mod ids;
pub(crate) mod options;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// What stands before a case's first event, and after its last.
pub(crate) const START: &str = "(start)";
pub(crate) const END: &str = "(end)";
/// What stands for the event types that a model does not know.
pub(crate) const UNSEEN: &str = "(unseen event)";

/// An event's `name`, in quotes if it could pass for the start, the end or an unseen event.
pub(crate) fn unlike_marks(name: &str) -> &str {
    match name {
        START => "\"(start)\"",
        END => "\"(end)\"",
        UNSEEN => "\"(unseen event)\"",
        _ => name,
    }
}

/// What stands for a value in a mined event type.
pub(crate) const WILDCARD: &str = "<*>";
/// A state or phase is named after its commonest events, until they cover this much or number [`NAMING_EVENTS`].
const NAMING_SHARE: f64 = 0.7;
const NAMING_EVENTS: usize = 3;

/// A whole number with commas between thousands.
pub(crate) fn thousands(number: impl ToString) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// "1 case" or "1,200 cases".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(number), if number == 1 { "" } else { "s" })
}

/// "once" or "1,200 times".
pub(crate) fn times(count: usize) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        count => format!("{} times", thousands(count)),
    }
}

/// A probability as a percentage that never rounds to a false 0% or 100%.
pub(crate) fn percent(share: f64) -> String {
    match share * 100.0 {
        value if value > 0.0 && value < 0.1 => "<0.1%".to_owned(),
        value if value > 0.0 && value < 1.0 => format!("{value:.1}%"),
        value if value > 99.0 && value < 100.0 => ">99%".to_owned(),
        value => format!("{value:.0}%"),
    }
}

/// The name of a mix of events, which are `ranked` heaviest first and weigh `total` in all.
pub(crate) fn name_after<'a>(ranked: impl Iterator<Item = (&'a str, f64)>, total: f64) -> String {
    let (mut names, mut covered) = (Vec::new(), 0.0);
    for (name, weight) in ranked.take(NAMING_EVENTS) {
        if covered < NAMING_SHARE * total {
            names.push(name);
        }
        covered += weight;
    }
    names.join(" / ")
}

/// `text` cut to `limit` characters, the last being an ellipsis if any were lost.
pub(crate) fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return text.into();
    }
    text.chars().take(limit - 1).chain(['…']).collect::<String>().into()
}

/// `text` without a terminal's colour codes, and with plain spaces.
pub(crate) fn without_colours(text: &str) -> Cow<'_, str> {
    static NOISE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[A-Za-z]|(\u{a0})").expect("the pattern is sound"));
    if memchr::memchr2(0x1b, 0xa0, text.as_bytes()).is_none() {
        return text.into();
    }
    NOISE.replace_all(text, |found: &Captures| if found.get(1).is_some() { " " } else { "" })
}

/// `name` without case, spaces or punctuation.
pub(crate) fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The length of the quoted text that `rest` starts with, in which a backslash escapes.
pub(crate) fn quoted_length(rest: &str) -> Option<usize> {
    let (quote, mut escaped) = (rest.chars().next().filter(char::is_ascii)?, false);
    let close = rest[1..].find(|c| {
        let closes = c == quote && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    })?;
    Some(close + 2)
}

/// The last part of a path.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(std::path::is_separator).next().unwrap_or(path)
}

/// Each of `paths` without its folders, but for those that it takes to tell it from the others.
pub fn short_paths(paths: &[&str]) -> Vec<String> {
    fn tails(path: &str) -> impl Iterator<Item = &str> {
        let path = path.trim_end_matches(std::path::is_separator);
        path.rmatch_indices(std::path::is_separator).map(|(at, _)| &path[at + 1..]).chain([path])
    }
    let mut owners = foldhash::HashMap::<&str, usize>::default();
    let distinct: foldhash::HashSet<&str> = paths.iter().filter_map(|path| tails(path).last()).collect();
    distinct.into_iter().flat_map(tails).for_each(|tail| *owners.entry(tail).or_default() += 1);
    let shortest = |path| tails(path).find(|tail| owners[tail] == 1).or(tails(path).last());
    paths.iter().map(|path| shortest(path).unwrap_or(path).to_owned()).collect()
}

/// About so many letters are kept at each end of a long name.
const SPOKEN_HALF: usize = 30;

/// An event's name as part of a sentence. One that is a sentence itself is shortened and put in quotes.
pub(crate) fn spoken(name: &str) -> Cow<'_, str> {
    if !name.contains(WILDCARD) && name.split(' ').count() < 5 {
        return name.into();
    }
    let name = name.replace(WILDCARD, "…");
    let words: Vec<&str> = name.trim_matches(['…', ' ', ':']).split(' ').collect();
    // A message often starts with its source and ends with its point, so it is the middle that goes.
    let fitting = |words: &mut dyn Iterator<Item = &&str>| {
        let ends = words.scan(0, |length, word| Some(std::mem::replace(length, *length + word.len() + 1)));
        ends.take_while(|&length| length < SPOKEN_HALF).count()
    };
    let (head, tail) = (fitting(&mut words.iter()), words.len() - fitting(&mut words.iter().rev()));
    let kept = if head + 1 < tail { [&words[..head], &["…"], &words[tail..]].concat() } else { words };
    format!("“{}”", shorten(&kept.join(" ").replace("… …", "…"), 4 * SPOKEN_HALF)).into()
}

/// Each of the distinct `names` that differs from an earlier one only in letter case, after the first such.
pub(crate) fn case_twins<'a>(names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = [&'a str; 2]> {
    let mut firsts = foldhash::HashMap::default();
    names
        .map(move |name| [*firsts.entry(name.to_lowercase()).or_insert(name), name])
        .filter(|[first, name]| first != name)
}

/// A value from a log as a message quotes it.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", printable(&shorten(text, 60)))
}

/// `text` with every character that could steer a terminal, or reorder the text around it, spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect::<String>()
        .into()
}

/// Declares an enum whose values have the same names on the command line, in files and in messages.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            /// The name of every value.
            pub const NAMES: &[&str] = &[$($text),+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.pad(Self::NAMES[*self as usize])
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::Error;

            fn from_str(text: &str) -> crate::Result<Self> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => Err(crate::Error::Usage(format!("{text:?} is not one of {}", Self::NAMES.join(", ")))),
                }
            }
        }
    };
}
pub(crate) use named_enum;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1000, 12345, 1234567].map(thousands), ["0", "999", "1,000", "12,345", "1,234,567"]);
    }

    #[test]
    fn percentages_keep_rare_apart_from_never() {
        assert_eq!([0.0, 1e-5, 0.004, 0.5, 0.999, 1.0].map(percent), ["0%", "<0.1%", "0.4%", "50%", ">99%", "100%"]);
    }

    #[test]
    fn folders_stay_only_where_names_clash() {
        let paths = ["/home/a/today/x.csv", "/home/a/old/x.csv", "x.csv", "/home/a/y.csv", "/home/a/y.csv", "a/logs/"];
        assert_eq!(short_paths(&paths), ["today/x.csv", "old/x.csv", "x.csv", "y.csv", "y.csv", "logs"]);
    }

    #[test]
    fn escape_sequences_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\u{202e}é\n"), "a\\u{1b}[2J\\u{202e}é\\n");
    }
}
