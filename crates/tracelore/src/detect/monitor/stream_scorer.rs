//! What a monitor does with one case: at each event, in its silence, and at its end.

use super::case::{Case, StreamEvents};
use super::event::{Alert, Event};
use super::limits::Limits;
use crate::detect::encoded::{Step, Trace};
use crate::detect::findings::Oddity;
use crate::detect::judge::discounted;
use crate::detect::profile::Profile;
use crate::detect::reasons::{EventSource, Reason};
use crate::detect::scorers::{CaseScorer, Scorer, live_values};
use crate::log::times::{NO_DELAY, time_text};
use crate::log::{Clock, Symbol, Window};
use crate::words::spoken;

/// When many cases are open, an overdue case is kept for this many of the longest waits, so that a late event is not
/// taken for a new case.
const OVERDUE_KEPT: i64 = 30;
/// A longer case is judged in pieces of this many events.
const LONGEST_PIECE: usize = 1000;

pub(super) struct StreamScorer<'p> {
    pub profile: &'p Profile,
    pub groups: Vec<(Limits<'p>, CaseScorer)>,
    pub window: Option<Window>,
    /// Whether the windows are those of one stream with no cases.
    pub is_one_stream: bool,
    pub longest_wait: i64,
    /// Whether so many cases are open that overdue ones must be given up in the end.
    pub has_many_open: bool,
    pub now: Option<i64>,
    pub clock: (Clock, Option<i16>),
    pub alerts: Vec<Alert>,
}

impl<'p> StreamScorer<'p> {
    /// `rate` is the share of normal cases that may get an alert.
    pub fn new(profile: &'p Profile, rate: f64) -> Self {
        let groups = profile
            .groups
            .iter()
            .map(|peers| (Limits::new(&profile.vocabulary, peers, rate), CaseScorer::new(&peers.layout)));
        let groups: Vec<(Limits, CaseScorer)> = groups.collect();
        let waits =
            groups.iter().flat_map(|(limits, _)| &limits.patience).map(|patience| patience.ended.max(patience.overdue));
        let (longest_wait, window) =
            (waits.max().unwrap_or(0), profile.reading.as_ref().and_then(|reading| reading.window));
        Self {
            profile,
            groups,
            window,
            is_one_stream: window.is_some() && profile.reading.iter().all(|reading| reading.columns.case.is_none()),
            longest_wait,
            has_many_open: false,
            now: None,
            clock: (Clock::Number, None),
            alerts: Vec::new(),
        }
    }

    pub fn begin(&self, event: &Event, symbol: Symbol, started: Option<i64>) -> Case {
        let group = self.profile.group_of(event.group);
        let limits = &self.groups[group].0;
        let age = event.time.zip(started).map(|(now, started)| now.saturating_sub(started));
        let is_early = age.is_some_and(|age| self.profile.vocabulary.long_pauses.hides_start(symbol, age));
        let open_start = is_early || self.window.is_some_and(|window| !window.is_natural());
        Case {
            group,
            steps: Vec::new(),
            lines: Vec::new(),
            strangers: Vec::new(),
            context: limits.peers.layout.grams.start(open_start),
            last_time: None,
            last_number: 0,
            deadline: i64::MAX,
            open_start,
            is_struck: false,
            is_overdue: false,
            has_alerted: [false; 3],
            pieces: 0,
        }
    }

    pub fn step(&mut self, event: &Event, symbol: Symbol, case: &mut Case) {
        let limits = &self.groups[case.group].0;
        let since = event.time.zip(case.last_time).map(|(now, last)| now.saturating_sub(last));
        let delay = event.delay.or(since).filter(|&delay| delay >= 0).unwrap_or(NO_DELAY);
        let (step, layout) = (Step { symbol, has_gap: event.gap.is_some(), delay }, &limits.peers.layout);
        let (moved, at) = (layout.grams.step(case.context, symbol), case.steps.len());
        case.steps.push(step);
        case.lines.push(event.line);
        case.strangers.extend((symbol == self.profile.vocabulary.events.unseen()).then(|| (at, event.name.into())));
        // An overdue case has had its alert for this delay.
        case.has_alerted[2] |= std::mem::take(&mut case.is_overdue);
        (case.context, case.is_struck) = (moved.to(), false);
        case.last_time = case.last_time.filter(|_| delay == NO_DELAY).max(event.time);
        let patience = limits.patience[symbol];
        case.deadline = case.last_time.map_or(i64::MAX, |now| now.saturating_add(patience.overdue.min(patience.ended)));
        let values = live_values(layout, &limits.explainer.normal, moved, step);
        if let Some(live) =
            (0..3).find(|&live| discounted(values[live]) > limits.events[live]).filter(|&live| !case.has_alerted[live])
        {
            // A missing cause also makes for an odd order.
            (case.has_alerted[live], case.has_alerted[live.max(1)]) = (true, true);
            let source = StreamEvents { vocabulary: &self.profile.vocabulary, case, gap: event.gap };
            let reason = limits.explainer.explain(&case.trace(true), Scorer::LIVE[live], at, &source);
            self.raise("event", event.case, case, reason);
        }
    }

    /// Cuts the case if `event` starts a new window or piece. False if it starts a new case.
    pub fn keeps_whole(&mut self, event: &Event, case: &mut Case) -> bool {
        let (last, now) = (case.last_time.unwrap_or(0), event.time.unwrap_or(0));
        let (events, decimals) = (
            case.steps.len() - usize::from(case.pieces > 0).min(case.steps.len()),
            self.profile.unit().map_or(0, |unit| unit.decimals),
        );
        match self.window.filter(|window| window.cuts(events, last, now, decimals)) {
            Some(window) if window.is_natural() => return self.close(event.case, case, false),
            None if case.steps.len() < LONGEST_PIECE => {}
            window => {
                self.judge_whole(event.case, case, |case| Trace {
                    is_countable: window.is_some() && case.pieces > 0,
                    ..case.trace(true)
                });
                case.cut();
            }
        }
        true
    }

    /// Deals with a case's silence up to now. False if it has ended or is given up.
    pub fn waits_for(&mut self, name: &str, case: &mut Case) -> bool {
        let Some((now, last)) = self.now.zip(case.last_time).filter(|&(now, _)| now > case.deadline) else {
            return true;
        };
        let (limits, silence) = (&self.groups[case.group].0, now.saturating_sub(last));
        let patience = limits.patience[case.context.symbol];
        let is_stream = self.window.is_some_and(|window| !window.is_natural());
        if !is_stream && (case.is_struck || patience.is_unknown || limits.can_end(case.context)) {
            return silence <= patience.ended || self.close(name, case, patience.is_unknown);
        }
        if silence > patience.overdue && !std::mem::replace(&mut case.is_overdue, true) {
            let (at, unit) = (case.steps.len() - 1, self.profile.unit());
            let source = StreamEvents { vocabulary: &self.profile.vocabulary, case, gap: None };
            let (last, place) =
                (spoken(source.name(at)), source.place(at).map_or_else(String::new, |place| format!(" ({place})")));
            let usual = limits.likeliest_after(case.context.symbol).and_then(|pair| {
                let next =
                    spoken(self.profile.vocabulary.events.name(limits.peers.layout.grams.pairs[pair as usize][1])?);
                Some(format!("; usually {next} comes after {}", limits.explainer.usual_delay(pair)?))
            });
            let silence = unit.map(|unit| unit.phrase(silence)).unwrap_or_default();
            let text = format!("nothing has come for {silence} after {last}{place}{}", usual.unwrap_or_default());
            self.raise(
                "overdue",
                name,
                case,
                Reason { kind: Oddity::Ending, title: format!("overdue after {last}"), text, steps: vec![at] },
            );
        }
        is_stream || !self.has_many_open || silence <= self.longest_wait.saturating_mul(OVERDUE_KEPT)
    }

    /// Judges a case for the last time. Returns false, so that `retain` drops the case.
    pub fn close(&mut self, name: &str, case: &Case, open_end: bool) -> bool {
        self.judge_whole(name, case, |case| case.trace(open_end));
        false
    }

    fn judge_whole(&mut self, name: &str, case: &Case, trace: impl Fn(&Case) -> Trace) {
        if case.is_overdue || case.has_alerted.contains(&true) {
            return;
        }
        let ((limits, case_scorer), trace) = (&mut self.groups[case.group], trace(case));
        let scores = case_scorer.score(&limits.peers.layout, &limits.explainer.normal, &trace);
        let case_score = limits.calibrator.judge_alone(&scores.by_scorer);
        if case_score.surprise >= limits.case {
            let source = StreamEvents { vocabulary: &self.profile.vocabulary, case, gap: None };
            let reason = limits.explainer.explain(
                &trace,
                case_score.scorer,
                scores.at[case_score.scorer as usize] as usize,
                &source,
            );
            self.raise("case", name, case, reason);
        }
    }

    fn raise(&mut self, alert: &'static str, name: &str, case: &Case, reason: Reason) {
        let (source, at) = (
            StreamEvents { vocabulary: &self.profile.vocabulary, case, gap: None },
            reason.steps.first().copied().unwrap_or(0),
        );
        self.alerts.push(Alert {
            alert,
            case: match self.window {
                Some(_) if self.is_one_stream => format!("window {}", case.pieces + 1),
                Some(_) => format!("{name} window {}", case.pieces + 1),
                None => name.to_owned(),
            },
            event: source.name(at).to_owned(),
            line: case.lines[at],
            time: self.now.zip(self.profile.unit()).map(|(now, unit)| time_text(self.clock.0, unit, now, self.clock.1)),
            kind: reason.kind,
            finding: reason.title,
            reason: reason.text,
        });
    }
}
