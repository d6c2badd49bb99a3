//! What goes into a monitor, and what comes out.

use serde::Serialize;

use crate::detect::Oddity;

/// One event of a stream.
#[derive(Clone, Copy, Debug, Default)]
pub struct Event<'a> {
    /// The name of its case.
    pub case: &'a str,
    /// Its type.
    pub name: &'a str,
    /// When it happened, in ticks of the profile's unit.
    pub time: Option<i64>,
    /// The ticks since the case's previous event, in a stream that has no times.
    pub delay: Option<i64>,
    /// Its line, for alerts to point to.
    pub line: Option<u64>,
    /// Its value of the attribute that the profile groups by.
    pub group: Option<&'a str>,
    /// The premise that it lacked, in words.
    pub gap: Option<&'a str>,
    /// Whether it happened to the case, and is not to be judged.
    pub is_passive: bool,
}

impl<'a> Event<'a> {
    /// An event of which nothing more is known.
    pub fn new(case: &'a str, name: &'a str) -> Self {
        Self { case, name, ..Self::default() }
    }
}

/// Something unusual in a stream. It serialises with these fields' names.
#[derive(Clone, Debug, Serialize)]
pub struct Alert {
    /// `event` for an odd event, `overdue` for a case that has gone silent, `case` for one that is odd as a whole.
    pub alert: &'static str,
    /// The case's name.
    pub case: String,
    /// The event that the reason points to.
    pub event: String,
    /// That event's line.
    pub line: Option<u64>,
    /// The stream's time when the alert was raised.
    pub time: Option<String>,
    /// What about the case is odd.
    pub kind: Oddity,
    /// What it shares with alerts of the same sort.
    pub finding: String,
    /// Why, in plain words.
    pub reason: String,
}
