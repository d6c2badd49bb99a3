//! Judging events one at a time, by the same scorers as a whole log.

mod case;
mod event;
mod limits;
mod stream_scorer;

use foldhash::HashMap;

pub use event::{Alert, Event};

use super::profile::Profile;
use crate::log::{Clock, Symbol};
use crate::{Error, Result};
use case::Case;
use stream_scorer::StreamScorer;

/// Open cases are looked over once in this many events, or in as many as there are of them.
const SWEEP_EVENTS: usize = 10_000;

/// How to judge a stream.
#[derive(Clone, Debug)]
pub struct MonitorOptions {
    /// How many of 1,000 normal cases may get an alert.
    pub false_alarms: f64,
    /// The most cases to hold open. Beyond that, those that have been silent longest are dropped.
    pub max_cases: usize,
}

impl Default for MonitorOptions {
    fn default() -> Self {
        Self { false_alarms: 1.0, max_cases: 200_000 }
    }
}

/// Holds a stream's open cases against a profile.
pub struct Monitor<'p> {
    stream_scorer: StreamScorer<'p>,
    symbols: HashMap<&'p str, Symbol>,
    cases: HashMap<Box<str>, Case>,
    max_cases: usize,
    started: Option<i64>,
    last_time: Option<i64>,
    events_seen: usize,
    cases_seen: usize,
    next_sweep: usize,
}

impl<'p> Monitor<'p> {
    /// Starts with no cases.
    ///
    /// # Errors
    ///
    /// `Error::Usage` if an option is out of range.
    pub fn new(profile: &'p Profile, options: &MonitorOptions) -> Result<Self> {
        if !(options.false_alarms > 0.0 && options.false_alarms < 1000.0) {
            return Err(Error::Usage("the false alarms in 1,000 cases must be above 0 and below 1,000".to_owned()));
        }
        Ok(Self {
            stream_scorer: StreamScorer::new(profile, options.false_alarms / 1000.0),
            symbols: profile.vocabulary.events.names().zip(Symbol::all()).collect(),
            cases: HashMap::default(),
            max_cases: options.max_cases.max(1),
            started: None,
            last_time: None,
            events_seen: 0,
            cases_seen: 0,
            next_sweep: SWEEP_EVENTS,
        })
    }

    /// Judges the next event. Events should come in time order.
    pub fn observe(&mut self, event: &Event) {
        if event.is_passive {
            return self.cases.get_mut(event.case).into_iter().for_each(|case| case.is_struck = true);
        }
        let stream_scorer = &mut self.stream_scorer;
        (stream_scorer.now, self.started, self.events_seen) =
            (event.time, self.started.or(event.time), self.events_seen + 1);
        let known = &stream_scorer.profile.vocabulary.events;
        let symbol = self.symbols.get(event.name).copied().or_else(|| known.find(event.name)).unwrap_or(known.unseen());
        let mut open = self.cases.get_mut(event.case);
        // What becomes of a silent case must not depend on when it was last looked at.
        let goes_on = open
            .as_mut()
            .is_some_and(|case| stream_scorer.waits_for(event.case, case) && stream_scorer.keeps_whole(event, case));
        let case = match open {
            Some(case) if goes_on => case,
            _ => {
                let pieces = if stream_scorer.is_one_stream { self.cases_seen } else { 0 };
                self.cases_seen += 1;
                // The idle time before a window is the delay of its first event.
                let last_time = self.last_time.filter(|_| stream_scorer.is_one_stream);
                let case = Case { pieces, last_time, ..stream_scorer.begin(event, symbol, self.started) };
                self.cases.entry(event.case.into()).insert_entry(case).into_mut()
            }
        };
        (case.last_number, self.last_time) = (self.events_seen, event.time);
        stream_scorer.step(event, symbol, case);
        if self.events_seen >= self.next_sweep || self.cases.len() > self.max_cases {
            self.sweep();
        }
    }

    /// Moves the clock on to `now` with no event, which may make cases overdue or end them.
    pub fn advance(&mut self, now: i64) {
        self.stream_scorer.now = self.stream_scorer.now.map(|_| now);
        self.sweep();
    }

    /// The alerts since the last call.
    pub fn take_alerts(&mut self) -> Vec<Alert> {
        std::mem::take(&mut self.stream_scorer.alerts)
    }

    /// The number of events and of cases so far.
    pub(crate) fn seen(&self) -> (usize, usize) {
        (self.events_seen, self.cases_seen)
    }

    /// The number of cases that are held open.
    pub fn open_cases(&self) -> usize {
        self.cases.len()
    }

    /// The longest that any case is waited for.
    pub(crate) fn longest_wait(&self) -> i64 {
        self.stream_scorer.longest_wait
    }

    /// Says how alerts are to write times: by which clock, and at what `offset` in minutes.
    pub fn set_clock(&mut self, clock: Clock, offset: Option<i16>) {
        self.stream_scorer.clock = (clock, offset);
    }

    fn sweep(&mut self) {
        let before = self.stream_scorer.alerts.len();
        self.stream_scorer.has_many_open = self.cases.len() > SWEEP_EVENTS;
        self.cases.retain(|name, case| self.stream_scorer.waits_for(name, case));
        if self.cases.len() > self.max_cases {
            let mut numbers: Vec<usize> = self.cases.values().map(|case| case.last_number).collect();
            let dropped = *numbers.select_nth_unstable(self.max_cases / 4).1;
            self.cases.retain(|name, case| {
                let can_end = self.stream_scorer.groups[case.group].0.can_end(case.context);
                case.last_number > dropped || self.stream_scorer.close(name, case, !can_end)
            });
        }
        self.stream_scorer.alerts[before..].sort_by(|one, other| (one.line, &one.case).cmp(&(other.line, &other.case)));
        self.next_sweep = self.events_seen + SWEEP_EVENTS.max(self.cases.len());
    }
}
