//! Judging a stream as it comes: lines are read, put in time order, replayed if there are rules, and shown to a
//! [`Monitor`].

mod source;
mod translate;

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use crate::detect::{Monitor, MonitorOptions, Profile};
use crate::formats::{Feed, ReadOptions};
use crate::log::decimal::Decimal;
use crate::log::unit::parse_duration;
use crate::words::{count, thousands};
use crate::{Error, Progress, Result};
use source::{News, Source};
use translate::{Held, Translator};

/// How often silence is looked into.
const TICK: Duration = Duration::from_millis(100);
/// No more events than this wait for earlier ones.
const MOST_HELD: usize = 100_000;

/// How to watch.
#[derive(Clone, Debug)]
pub struct WatchOptions {
    /// How to judge.
    pub monitor: MonitorOptions,
    /// How long an event waits for earlier ones that may come after it, such as `2s`.
    pub reorder: String,
    /// Whether to wait at the end of a file for more, and to go on to the file that replaces it.
    pub follow: bool,
}

impl Default for WatchOptions {
    fn default() -> Self {
        Self { monitor: MonitorOptions::default(), reorder: "250ms".to_owned(), follow: true }
    }
}

/// What a stream came to. It prints as a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Watched {
    /// The events that were judged.
    pub events: usize,
    /// The cases that they were in.
    pub cases: usize,
    /// The alerts that were written.
    pub alerts: usize,
    /// The lines that could not be used.
    pub bad_lines: usize,
    /// The lines that had no id, or were of a type that the rules do not declare.
    pub unused_lines: usize,
    /// The events that came too late to be put in order.
    pub late_events: usize,
}

/// Judges the stream at `path`, or standard input for `-`, and writes each alert to `out` as a line of JSON.
///
/// It returns when the stream ends, or when `progress` says that it is cancelled.
///
/// # Errors
///
/// If an option is out of range, the stream cannot be read like the baseline, or `out` fails.
pub fn watch(
    profile: &Profile,
    path: &Path,
    reading: ReadOptions,
    options: &WatchOptions,
    out: &mut dyn Write,
    progress: &dyn Progress,
) -> Result<Watched> {
    if reading.window.is_some() {
        return Err(Error::Usage("a profile's windows are fixed; give ⟨window⟩ when it is learned".to_owned()));
    }
    let wrong = || Error::Usage("the time to wait for earlier events must be a length such as 2s or 500ms".to_owned());
    let (slack, unit) = (parse_duration(&options.reorder).ok_or_else(wrong)?, profile.unit());
    let ticks = |length: Decimal| unit.map_or(0, |unit| length.ticks_at_most(unit.decimals));
    let mut monitor = Monitor::new(profile, &options.monitor)?;
    let source = Source::open(path, options.follow)?;
    let mut feed = Feed::new(&source.name, &profile.read_options(reading), unit, progress)?;
    let rules = feed.rules();
    let mut translator = Translator::new(profile, rules.as_deref());
    let (mut held, mut watched, mut swept) = (Vec::<Held>::new(), Watched::default(), Instant::now());
    // The stream's clock: the time of its latest line, and when that came.
    let (mut latest, mut released) = (None::<(i64, Instant)>, i64::MIN);
    let mut last_two = [None; 2];
    loop {
        let news = source.news.recv_timeout(TICK);
        let (is_idle, is_over) =
            (news.is_err(), matches!(news, Err(RecvTimeoutError::Disconnected)) || progress.cancelled());
        match news {
            Ok(News::Lines(bytes)) => {
                for chunk in feed.push(&bytes)? {
                    let before = held.len();
                    held.extend(translator.hold(Rc::new(translator.prepare(chunk)?)));
                    held[before..].sort_unstable_by_key(|event| event.line);
                    held[before..]
                        .iter()
                        .for_each(|event| last_two = [last_two[1].or(Some(event.time)), Some(event.time)]);
                    latest = held[before..].last().map(|event| (event.time, Instant::now())).or(latest);
                }
                held.sort_by_key(|event| event.time);
            }
            Ok(News::Rotated) => feed.restart(),
            Ok(News::Failed(error)) => return Err(Error::io(&source.name)(error)),
            Err(_) => {}
        }
        let Some((time, came)) = latest else { if is_over { break } else { continue } };
        let silence = if is_idle { ticks(Decimal::new(came.elapsed().as_millis() as i64, 3)) } else { 0 };
        let now = time.saturating_add(silence).saturating_sub(ticks(slack));
        let ready =
            if is_over { held.len() } else { held.partition_point(|event| event.time <= now || !event.has_time()) };
        for event in held.drain(..ready.max(held.len().saturating_sub(MOST_HELD))) {
            watched.late_events += usize::from(event.time < std::mem::replace(&mut released, event.time));
            translator.show(&event, &mut monitor).unwrap_or_else(|problem| feed.refuse(event.line, &problem));
        }
        if is_idle || swept.elapsed() > 10 * TICK {
            // One mistyped time must not end every open case, so a great leap counts only once another line bears it out.
            let leap =
                last_two[0].map(|before| time.saturating_sub(before)).filter(|&leap| leap > monitor.longest_wait());
            monitor.advance(now.saturating_sub(leap.unwrap_or(0)));
            swept = Instant::now();
        }
        watched.alerts += write_alerts(&mut monitor, out).map_err(Error::io("standard output"))?;
        if is_over {
            break;
        }
    }
    feed.finish()?;
    let (events, cases) = monitor.seen();
    Ok(Watched { events, cases, bad_lines: feed.bad_lines as usize, unused_lines: feed.unused_lines, ..watched })
}

fn write_alerts(monitor: &mut Monitor, out: &mut dyn Write) -> io::Result<usize> {
    let alerts = monitor.take_alerts();
    for alert in &alerts {
        serde_json::to_writer(&mut *out, alert)?;
        out.write_all(b"\n")?;
    }
    out.flush().map(|()| alerts.len())
}

impl fmt::Display for Watched {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { events, cases, alerts, bad_lines, unused_lines, late_events } = *self;
        write!(
            out,
            "{} in {}: {}, {}",
            count(events, "event"),
            count(cases, "case"),
            count(alerts, "alert"),
            count(bad_lines, "bad line")
        )?;
        if unused_lines > 0 {
            write!(out, ", {}", count(unused_lines, "unused line"))?;
        }
        if late_events > 0 {
            write!(out, ", and {} out of order; ⟨reorder⟩ waits longer for them", thousands(late_events))?;
        }
        out.write_str(".")
    }
}
