//! What some logs say of an event besides its type and time: how long it took, what it was part of, and how bad it was.

use super::grouping::gather;
use super::{EventId, Log};
use crate::words::named_enum;

named_enum! {
    /// How bad an event is.
    #[derive(PartialOrd, Ord)]
    pub enum Severity {
        /// Detail for developers.
        Debug = "debug",
        /// Normal work.
        Info = "info",
        /// Something that may be wrong.
        Warning = "warning",
        /// A failure.
        Error = "error",
        /// A failure that stops the program.
        Fatal = "fatal",
    }
}

impl Severity {
    /// What the usual name of a logging level stands for.
    pub(crate) fn of_level(level: &str) -> Option<Self> {
        let mut buffer = [0; "information".len()];
        let lower = buffer.get_mut(..level.len())?;
        lower.copy_from_slice(level.as_bytes());
        lower.make_ascii_lowercase();
        Some(match &*lower {
            b"debug" | b"trace" | b"verbose" | b"fine" | b"finer" | b"finest" | b"d" | b"v" => Self::Debug,
            b"info" | b"information" | b"notice" | b"i" => Self::Info,
            b"warning" | b"warn" | b"w" => Self::Warning,
            b"error" | b"err" | b"severe" | b"e" => Self::Error,
            b"fatal" | b"critical" | b"crit" | b"alert" | b"emerg" | b"emergency" | b"panic" | b"f" => Self::Fatal,
            _ => return None,
        })
    }

    /// That of a syslog priority, whose facility is ignored.
    pub(crate) fn of_priority(priority: u8) -> Self {
        match priority % 8 {
            0..=2 => Self::Fatal,
            3 => Self::Error,
            4 => Self::Warning,
            5 | 6 => Self::Info,
            _ => Self::Debug,
        }
    }

    /// That of an HTTP status, or of a span's.
    pub(crate) fn of_status(status: &str) -> Option<Self> {
        let word = status.trim_start_matches("STATUS_CODE_");
        match status.as_bytes() {
            [b'1'..=b'3', b'0'..=b'9', b'0'..=b'9'] => Some(Self::Info),
            [b'4', b'0'..=b'9', b'0'..=b'9'] => Some(Self::Warning),
            [b'5', b'0'..=b'9', b'0'..=b'9'] => Some(Self::Error),
            _ if word.eq_ignore_ascii_case("error") => Some(Self::Error),
            _ => (word.eq_ignore_ascii_case("ok") || word.eq_ignore_ascii_case("unset")).then_some(Self::Info),
        }
    }

    /// That of a level in capitals or in brackets with which `message` starts: `ERROR`, `[warn]` or `##[error]`.
    pub(crate) fn at_start(message: &str) -> Option<Self> {
        let rest = message.trim_start_matches(['#', '[', '<']);
        let (word, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphabetic).count());
        let is_marked =
            after.starts_with([']', '>', ':']) || (!word.contains(char::is_lowercase) && after.starts_with(' '));
        (is_marked && word.len() > 2).then(|| Self::of_level(word)).flatten()
    }
}

/// A column is empty if no event has such a detail.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    pub durations: Vec<Option<f64>>,
    pub parents: Vec<Option<EventId>>,
    pub severities: Vec<Option<Severity>>,
}

impl Details {
    /// Those of the `chosen` events, in that order. A parent that is not chosen is lost.
    pub fn gather(&self, chosen: &[u32]) -> Self {
        let mut places = vec![None; self.parents.len()];
        for (place, &event) in chosen.iter().enumerate().filter(|_| !self.parents.is_empty()) {
            places[event as usize] = Some(EventId::new(place));
        }
        Self {
            durations: gather(&self.durations, chosen),
            parents: gather(&self.parents, chosen).into_iter().map(|parent| places[parent?]).collect(),
            severities: gather(&self.severities, chosen),
        }
    }
}

impl Log {
    /// How long `event` took, in seconds or in the log's own unit.
    pub fn duration(&self, event: impl Into<EventId>) -> Option<f64> {
        *self.details.durations.get(event.into().index())?
    }

    /// The event that `event` is a part of, as a span is of the one that called it.
    pub fn parent(&self, event: impl Into<EventId>) -> Option<EventId> {
        *self.details.parents.get(event.into().index())?
    }

    /// How bad `event` is.
    pub fn severity(&self, event: impl Into<EventId>) -> Option<Severity> {
        *self.details.severities.get(event.into().index())?
    }
}
