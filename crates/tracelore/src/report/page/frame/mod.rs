//! What all tabs share: the cases and actions that the page holds, and what it leaves out.

mod actions;
mod graph;

use std::borrow::Cow;

use super::notes;
use super::part::{Context, Module, Part, file_names, modules, page_data};
use super::selection::{Selection, Stretch};
use crate::debrief::Debrief;
use crate::log::{self, Log, Value};
use crate::secrets::{Masker, is_secret_name};
use crate::words::{count, thousands};
use actions::Actions;
use graph::Graph;

/// An attribute is a filter if cases have from two to this many values of it, and most cases keep to one.
const MOST_FILTER_VALUES: usize = 30;
const MOST_FILTERS: usize = 5;

page_data! {
    pub(super) struct Frame {
        pub title: String,
        types: Vec<String>,
        files: Vec<String>,
        clock: Option<Clock>,
        lanes: Vec<Lane>,
        filters: Vec<String>,
        actions: Actions,
        graph: Option<Graph>,
        left_out: Vec<String>,
        /// How many secrets were masked, in a sentence.
        masked: Option<String>,
        /// What notes are kept under.
        fingerprint: String,
    }

    struct Clock {
        #[cfg_attr(test, ts(type = r#""calendar" | "number" | "delay""#))]
        kind: &'static str,
        seconds: bool,
        origin: f64,
    }

    /// A case, or the stretch of it that the page holds.
    struct Lane {
        name: String,
        /// Its number in the log.
        case: usize,
        /// The number of its actions that come before the stretch.
        skipped: usize,
        first: usize,
        count: usize,
        /// Its number of actions in the log.
        total: usize,
        score: f32,
        unusual: bool,
        reason: String,
        /// The actions that the reason points to.
        odd: Vec<usize>,
        /// Its value for each of the filters.
        values: Vec<Option<String>>,
    }
}

impl Part for Frame {
    const MODULES: &[Module] = modules!["main", "data", "dom", "format", "state", "pins", "notes", "zones", "moment"];

    fn of(page @ Context { debrief, selection, masker, .. }: &Context) -> Self {
        let (log, (actions, unquoted)) = (debrief.log, Actions::of(page));
        let (filters, graph) = (filters(log, selection, masker.as_ref()), Graph::of(page));
        let lanes = selection.lanes.iter().enumerate().map(|(lane, &Stretch { case, ref actions, first })| {
            let verdict = &debrief.detection.verdicts[case];
            Lane {
                name: log.case_name(case).to_owned(),
                case,
                skipped: actions.start - log.case_events(case).start,
                first,
                count: actions.len(),
                total: log.case_events(case).len(),
                score: verdict.score as f32,
                unusual: verdict.unusual,
                reason: verdict.reason.clone(),
                odd: selection.places(&verdict.odd_events),
                values: filters.iter().map(|(_, values)| values[lane].clone()).collect(),
            }
        });
        Self {
            title: file_names(debrief)[0].clone(),
            types: log.event_types().map(str::to_owned).collect(),
            files: log.sources().iter().map(|source| source.short_name.clone()).collect(),
            clock: clock(log),
            lanes: lanes.collect(),
            filters: filters.into_iter().map(|(name, _)| name.to_owned()).collect(),
            actions,
            graph,
            left_out: left_out(debrief, selection, unquoted),
            masked: masker.as_ref().and_then(Masker::report),
            fingerprint: notes::fingerprint(log),
        }
    }
}

/// The attributes that describe cases, each with its value for every lane.
fn filters<'a>(log: &'a Log, selection: &Selection, masker: Option<&Masker>) -> Vec<(&'a str, Vec<Option<String>>)> {
    let filter = |(index, name): (usize, &'a str)| {
        let values = |lane: &Stretch| {
            lane.actions.clone().take(50).filter_map(move |action| log.attribute(action, index)).map(Value::text)
        };
        let firsts: Vec<Option<Cow<str>>> = selection.lanes.iter().map(|lane| values(lane).next()).collect();
        let steady = selection
            .lanes
            .iter()
            .zip(&firsts)
            .filter(|(lane, first)| first.as_ref().is_some_and(|first| values(lane).all(|value| value == *first)));
        let distinct = firsts.iter().flatten().collect::<foldhash::HashSet<_>>().len();
        let is_useful = (2..=MOST_FILTER_VALUES.min(firsts.len() / 2)).contains(&distinct)
            && 10 * steady.count() >= 9 * firsts.len();
        let shown = |value: &str| masker.map_or(value.into(), |masker| masker.text(value)).into_owned();
        (is_useful && !(masker.is_some() && is_secret_name(name)))
            .then(|| (name, firsts.iter().map(|value| value.as_deref().map(shown)).collect()))
    };
    log.attribute_names().enumerate().take(100).filter_map(filter).take(MOST_FILTERS).collect()
}

fn clock(log: &Log) -> Option<Clock> {
    let (clock, unit) = log.clock()?;
    let kind = match clock {
        log::Clock::Calendar => "calendar",
        log::Clock::Number => "number",
        log::Clock::Delay => "delay",
    };
    Some(Clock { kind, seconds: unit.seconds, origin: unit.as_float(log.period().map_or(0, |[first, _]| first)) })
}

/// What the page had no room for, given how many of its actions are `unquoted` for that reason.
fn left_out(debrief: &Debrief, selection: &Selection, unquoted: usize) -> Vec<String> {
    let (log, shown) = (debrief.log, selection.actions().count());
    let mut notes = log.omissions.clone();
    if shown < log.event_count() || selection.lanes.len() < log.case_count() {
        let [lanes, cases, shown, all] =
            [selection.lanes.len(), log.case_count(), shown, log.event_count()].map(thousands);
        notes.push(format!(
            "To stay small, this page holds {lanes} of the {cases} cases and {shown} of the {all} events: the moments and their causes, then unusual cases, then an even sample. All counts, findings and models are of the whole log."
        ));
    }
    let hidden = debrief
        .detection
        .findings
        .iter()
        .flat_map(|finding| &finding.cases)
        .filter(|&&case| selection.lane(case).is_none())
        .count();
    notes.extend(
        (hidden > 0)
            .then(|| format!("It leaves out {}; tracelore detect lists them all.", count(hidden, "unusual case"))),
    );
    notes.extend(
        (unquoted > 0).then(|| format!("For {} it has the line's number but not its text.", count(unquoted, "event"))),
    );
    notes
}
