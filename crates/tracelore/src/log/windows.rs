//! Cutting a log that has no cases into windows.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Log;
use super::decimal::Decimal;
use super::names::Strings;
use super::times::NO_DELAY;
use super::unit::parse_duration;
use crate::stats::rank;
use crate::words::count;
use crate::{Error, Result};

/// Windows that are chosen for a log have about this many events, or fewer so as to number [`WANTED_WINDOWS`].
const USUAL_EVENTS: usize = 50;
const WANTED_WINDOWS: usize = 100;
const FEWEST_EVENTS: usize = 5;
/// A pause is idle time if it is this many times as long as all shorter ones.
const IDLE_RATIO: i64 = 4;

/// How to cut. It parses from `100` (events), `5min`, or `gap:30s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Window(pub(crate) Cut);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    Count(usize),
    Time(Decimal),
    Gap(Decimal),
}

impl FromStr for Window {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let length = |text: &str| parse_duration(text).filter(|length| length.digits > 0);
        let cut = match (text.strip_prefix("gap:"), text.parse::<usize>()) {
            (Some(gap), _) => length(gap).map(Cut::Gap),
            (_, Ok(events)) => (events > 0).then_some(Cut::Count(events)),
            _ => length(text).map(Cut::Time),
        };
        cut.map(Self).ok_or_else(|| {
            Error::Usage(
                "a window is a number of events, a time such as 5min, or an idle gap such as gap:30s".to_owned(),
            )
        })
    }
}

impl fmt::Display for Window {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Cut::Count(events) => write!(out, "{events}"),
            Cut::Time(length) => write!(out, "{length}s"),
            Cut::Gap(length) => write!(out, "gap:{length}s"),
        }
    }
}

impl TryFrom<String> for Window {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Window> for String {
    fn from(window: Window) -> Self {
        window.to_string()
    }
}

impl Window {
    /// Whether an event at `now` starts a new window, after one of so many `events` whose last was at `before`.
    pub(crate) fn cuts(self, events: usize, before: i64, now: i64, decimals: u8) -> bool {
        match self.0 {
            Cut::Count(most) => events >= most,
            Cut::Gap(length) => now.saturating_sub(before) > length.ticks_at_most(decimals),
            Cut::Time(length) => {
                let ticks = length.ticks_at_most(decimals).max(1);
                now.div_euclid(ticks) != before.div_euclid(ticks)
            }
        }
    }

    /// Whether windows start and stop where activity does, as cases do.
    pub(crate) fn is_natural(self) -> bool {
        matches!(self.0, Cut::Gap(_))
    }
}

impl Log {
    pub(crate) fn window(&self) -> Option<Window> {
        self.sources.first()?.reading.window
    }

    /// By idle gaps if the pauses fall clearly into short and long ones, and otherwise by count.
    pub(crate) fn suitable_window(&self) -> Window {
        let by_count = Cut::Count((self.event_count() / WANTED_WINDOWS).clamp(FEWEST_EVENTS, USUAL_EVENTS));
        let Some(unit) = self.instants().map(|times| times.unit) else { return Window(by_count) };
        let mut pauses = self.delays();
        pauses.retain(|&pause| pause != NO_DELAY);
        pauses.sort_unstable();
        // Windows must be many, and hold three events or more on average.
        let (least, most) = (pauses.len() * 2 / 3, pauses.len().saturating_sub(20.max(pauses.len() / 1000)));
        let jumps = pauses
            .get(least..most)
            .unwrap_or_default()
            .windows(2)
            .filter(|pair| pair[0] > 0 && pair[1] / IDLE_RATIO >= pair[0]);
        let gap = jumps.max_by_key(|pair| pair[1] / pair[0]).filter(|pair| pair[1] / IDLE_RATIO >= rank(&pauses, 0.5));
        Window(gap.map_or(by_count, |pair| {
            Cut::Gap(Decimal::new(unit.roundest(pair[0] * 2, pair[1] - pair[1] / 3), unit.decimals))
        }))
    }

    /// Cuts each case into windows, which become the cases, and says how.
    pub(crate) fn cut(&mut self, window: Window) -> Result<String> {
        let times = self.instants();
        let phrase = |length: Decimal| times.map(|times| times.unit.phrase(length.ticks_at_most(times.unit.decimals)));
        let how = match window.0 {
            Cut::Count(events) => Some(format!("of {}", count(events, "event"))),
            Cut::Time(length) => phrase(length).map(|length| format!("of {length}")),
            Cut::Gap(length) => phrase(length).map(|length| format!("at idle gaps over {length}")),
        };
        let how = how.ok_or_else(|| {
            Error::Unsuitable("the log has no times, so its windows can only be a number of events".to_owned())
        })?;
        let (tick, decimals) =
            (|event: usize| times.map_or(0, |times| times.ticks[event]), times.map_or(0, |times| times.unit.decimals));
        let (mut names, mut ends) = (Strings::default(), Vec::new());
        for (case, events) in self.cases().enumerate() {
            let (mut start, mut number) = (events.start, 0);
            for next in events.start + 1..=events.end {
                if next == events.end || window.cuts(next - start, tick(next - 1), tick(next), decimals) {
                    number += 1;
                    let owner = if self.case_count() > 1 { self.case_name(case) } else { "" };
                    names.push(format!("{owner} window {number}").trim_start());
                    ends.push(next as u32);
                    start = next;
                }
            }
        }
        self.uncut_ends = std::mem::replace(&mut self.case_ends, ends);
        (self.case_names, self.labels) = (names, Strings::default());
        self.sources.iter_mut().for_each(|source| source.reading.window = Some(window));
        let note =
            format!("The log is cut into {} {how}; ⟨window⟩ chooses another way.", count(self.case_count(), "window"));
        self.notes.push(note.clone());
        Ok(note)
    }

    /// Every event's delay, also across the cuts between windows.
    pub(crate) fn uncut_delays(&self) -> Vec<i64> {
        let mut delays = self.delays();
        if let Some(times) = self.instants().filter(|_| self.window().is_some()) {
            for start in (0..self.case_count())
                .filter(|&case| self.follows_window(case))
                .map(|case| self.case_events(case).start)
            {
                delays[start] = times.ticks[start].saturating_sub(times.ticks[start - 1]);
            }
        }
        delays
    }

    /// Whether `case` is a window that is whole in size.
    pub(crate) fn is_full_window(&self, case: usize) -> bool {
        self.carries_on(case) && self.uncut_ends.binary_search(&self.case_ends[case]).is_err()
    }

    /// Whether `case` is a window that carries straight on from the one before.
    pub(crate) fn carries_on(&self, case: usize) -> bool {
        self.window().is_some_and(|window| !window.is_natural()) && self.follows_window(case)
    }

    fn follows_window(&self, case: usize) -> bool {
        case > 0 && self.uncut_ends.binary_search(&self.case_ends[case - 1]).is_err()
    }
}
