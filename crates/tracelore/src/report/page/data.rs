//! What the page's script is given. `page/types.d.ts` describes the same shape, and says what each part means.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::figures::Figure;
use super::selection::Selection;
use super::{method, notes};
use crate::debrief::{Debrief, Pairing};
use crate::detect::Spread;
use crate::formats::masked_excerpts;
use crate::log::times::NO_OFFSET;
use crate::log::{Certainty, Clock, LinkKind, Log};
use crate::secrets::{Masker, is_secret_name};
use crate::stats::thinned;
use crate::words::shorten;

/// Source lines are cut to this length, and take no more bytes than this in all.
const LONGEST_QUOTE: usize = 400;
const QUOTED_BYTES: usize = 6_000_000;
/// An attribute is a filter if cases have from two to this many values of it, and most cases keep to one.
const MOST_FILTER_VALUES: usize = 30;
const MOST_FILTERS: usize = 5;
const LISTED_CHANGES: usize = 100;
const PLOTTED_CASES: usize = 1500;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data {
    pub title: String,
    pub sentences: Vec<String>,
    pub figures: Vec<Figure>,
    #[serde(flatten)]
    rest: Value,
}

impl Data {
    pub fn of(debrief: &Debrief, selection: &Selection, arguments: &[String], masker: Option<&Masker>) -> Self {
        let (log, whole) = (debrief.log, debrief.log.whole());
        let ((quotes, unquoted), filters) = (quotes(debrief, selection, masker), filters(whole, selection, masker));
        let places = |actions: &mut dyn Iterator<Item = usize>| {
            actions.filter_map(|action| selection.place(action)).collect::<Vec<_>>()
        };
        let lanes = selection.lanes.iter().enumerate().map(|(lane, (case, stretch, first))| {
            let verdict = &debrief.detection.verdicts[*case];
            json!({
                "name": whole.case_name(*case), "case": case, "first": first, "skipped": stretch.start - whole.case_events(*case).start, "count": stretch.len(), "total": whole.case_events(*case).len(),
                "score": verdict.score as f32, "unusual": verdict.unusual, "reason": verdict.reason,
                "odd": places(&mut verdict.odd_events.iter().map(|&event| log.in_whole(event))),
                "values": filters.iter().map(|(_, values)| &values[lane]).collect::<Vec<_>>(),
            })
        });
        let moments = debrief.moments.iter().filter_map(|moment| {
            let (action, chain) = (selection.place(moment.action)?, places(&mut moment.chain.iter().copied()));
            Some(json!({ "kind": moment.kind, "action": action, "title": moment.title, "text": moment.text, "chain": chain, "isCausal": moment.is_causal }))
        });
        let findings = debrief.detection.findings.iter().map(|finding| {
            let lanes: Vec<usize> = finding.cases.iter().filter_map(|&case| selection.lane(case)).collect();
            json!({ "kind": finding.kind, "title": finding.title, "total": finding.cases.len(), "lanes": lanes })
        });
        let episodes = debrief.episodes.all.iter().filter_map(|episode| {
            let first = episode.actions.clone().find_map(|action| selection.place(action))?;
            Some((first, episode.phase.filter(|_| episode.actions.len() > 1).map_or(-1, i16::from)))
        });
        let changes = debrief.changes.as_ref().map(|changes| {
            let listed = changes.iter().take(LISTED_CHANGES).map(|change| {
                json!({ "from": change.from, "event": change.event, "isDelay": change.is_delay, "values": change.values, "words": change.words, "cases": change.cases, "sentence": change.sentence() })
            });
            json!({ "total": changes.len(), "listed": Value::from_iter(listed) })
        });
        let pairings = debrief
            .pairings
            .iter()
            .filter_map(|(case, found)| Some((selection.lane(*case)?.to_string(), pairing(debrief, *case, found))));
        let rest = json!({
            "types": Value::from_iter(whole.event_types()), "typeCounts": debrief.summary.event_counts.iter().take(40).collect::<Vec<_>>(),
            "typeTotal": debrief.summary.event_types, "caseTotal": whole.case_count(),
            "phases": debrief.episodes.phases.names,
            "files": Value::from_iter(whole.sources().iter().map(|source| source.short_name.as_str())),
            "clock": clock(whole), "lanes": Value::from_iter(lanes), "filters": Value::from_iter(filters.iter().map(|(name, _)| *name)),
            "actions": actions(debrief, selection, quotes), "story": story(log, selection, masker), "episodes": episodes.collect::<Vec<_>>(),
            "moments": Value::from_iter(moments), "findings": Value::from_iter(findings), "pairings": Value::from_iter(pairings),
            "spread": spread(debrief, selection), "changes": changes,
            "leftOut": method::left_out(debrief, selection, unquoted), "facts": method::facts(debrief, masker), "fingerprint": notes::fingerprint(log), "command": method::command(arguments),
        });
        Self {
            title: method::file_names(debrief)[0].clone(),
            sentences: method::sentences(debrief),
            figures: Vec::new(),
            rest,
        }
    }
}

/// The source line of each action that there is room for, and the number that there is no room for.
fn quotes(debrief: &Debrief, selection: &Selection, masker: Option<&Masker>) -> (BTreeMap<usize, String>, usize) {
    let mut all = masked_excerpts(debrief.log.whole(), selection.actions(), masker);
    let (mut kept, mut room) = (BTreeMap::new(), QUOTED_BYTES);
    let of_moments = debrief.moments.iter().flat_map(|moment| moment.chain.iter().copied());
    for action in of_moments.chain(selection.by_importance.iter().cloned().flatten()) {
        if let Some(text) = all.remove(&action).map(|text| shorten(&text, LONGEST_QUOTE).into_owned()) {
            let escapes = text.bytes().filter(|byte| matches!(byte, b'<' | ..b' ')).count();
            room = room.saturating_sub(text.len() + 5 * escapes + text.matches(['"', '\\']).count());
            kept.insert(action, if room > 0 { text } else { String::new() });
        }
    }
    let unquoted = kept.values().filter(|text| text.is_empty()).count();
    (kept, unquoted)
}

/// The attributes that describe cases, each with its value for every lane.
fn filters<'a>(
    log: &'a Log,
    selection: &Selection,
    masker: Option<&Masker>,
) -> Vec<(&'a str, Vec<Option<Cow<'a, str>>>)> {
    let filter = |(index, name): (usize, &'a str)| {
        let values = |stretch: &std::ops::Range<usize>| {
            stretch.clone().take(50).filter_map(move |action| log.attribute(action, index))
        };
        let firsts: Vec<Option<&str>> = selection.lanes.iter().map(|(_, stretch, _)| values(stretch).next()).collect();
        let steady =
            selection.lanes.iter().zip(&firsts).filter(|((_, stretch, _), first)| {
                first.is_some() && values(stretch).all(|value| Some(value) == **first)
            });
        let distinct = firsts.iter().flatten().collect::<foldhash::HashSet<_>>().len();
        let is_useful = (2..=MOST_FILTER_VALUES.min(firsts.len() / 2)).contains(&distinct)
            && 10 * steady.count() >= 9 * firsts.len();
        let shown = |value: &'a str| masker.map_or(value.into(), |masker| masker.text(value));
        (is_useful && !(masker.is_some() && is_secret_name(name)))
            .then(|| (name, firsts.iter().map(|value| value.map(shown)).collect()))
    };
    log.attribute_names().enumerate().take(100).filter_map(filter).take(MOST_FILTERS).collect()
}

fn clock(log: &Log) -> Value {
    let Some(times) = &log.times else { return Value::Null };
    let origin = log.period().map_or(0, |[first, _]| first);
    let kind = match times.clock {
        Clock::Calendar => "calendar",
        Clock::Number => "number",
        Clock::Delay => "delay",
    };
    json!({ "kind": kind, "seconds": times.unit.seconds, "origin": times.unit.as_float(origin) })
}

fn actions(debrief: &Debrief, selection: &Selection, mut quotes: BTreeMap<usize, String>) -> Value {
    let (log, whole) = (debrief.log, debrief.log.whole());
    let column = |value: &mut dyn FnMut(usize) -> Value| Value::from_iter(selection.actions().map(value));
    let mut phases = vec![-1; selection.actions().count()];
    for (event, &phase) in debrief.episodes.phases.of_events.iter().enumerate() {
        selection.place(log.in_whole(event)).into_iter().for_each(|place| phases[place] = i16::from(phase));
    }
    let origin = whole.period().map_or(0, |[first, _]| first);
    let times = selection.lanes.iter().flat_map(|(case, stretch, _)| {
        stretch.clone().scan(0_i64, move |elapsed, action| {
            *elapsed = elapsed.saturating_add(whole.delay(*case, action).unwrap_or(0));
            Some(match &whole.times {
                None => (action - whole.case_events(*case).start) as f64,
                Some(times) if times.clock == Clock::Delay => times.unit.as_float(*elapsed),
                Some(times) => times.unit.as_float(times.ticks[action].saturating_sub(origin)),
            })
        })
    });
    let offset =
        |action: usize| whole.times.as_ref()?.offsets.get(action).copied().filter(|&minutes| minutes != NO_OFFSET);
    json!({
        "type": column(&mut |action| whole.events[action].into()),
        "time": Value::from_iter(times),
        "offset": selection.actions().any(|action| offset(action).is_some_and(|minutes| minutes != 0)).then(|| column(&mut |action| offset(action).into())),
        "line": column(&mut |action| whole.origin(action).map_or(0, |(_, line)| line).into()),
        "file": (whole.sources().len() > 1).then(|| column(&mut |action| whole.source_of(action).into())),
        "phase": phases,
        "quote": column(&mut |action| quotes.remove(&action).unwrap_or_default().into()),
    })
}

fn story(log: &Log, selection: &Selection, masker: Option<&Masker>) -> Value {
    let Some(story) = log.story() else { return Value::Null };
    let (mut facts, mut links, mut cut) = (crate::log::names::Names::<()>::default(), Vec::new(), Vec::new());
    let has_attributes = log.attribute_names().next().is_some();
    for link in story.links().iter().filter(|link| link.kind == LinkKind::Cause) {
        match [link.cause, link.effect].map(|action| selection.place(action as usize)) {
            [Some(cause), Some(effect)] => {
                let mut fact = story.fact(link);
                if let Some(masker) = masker.filter(|_| has_attributes) {
                    let known = [link.cause, link.effect].map(|action| story.actions().secrets_of(action as usize));
                    fact = masker.known(&fact, &known.concat());
                }
                links.extend([cause, effect, facts.intern(&fact) as usize, link.certainty as usize])
            }
            ends => cut.extend(ends.into_iter().flatten()),
        }
    }
    let places = || selection.actions().enumerate();
    let others =
        |(place, action)| story.participants(action).filter_map(move |case| Some((place, selection.lane(case)?)));
    json!({
        "isInferred": story.is_inferred, "links": links, "facts": Value::from_iter(facts.strings().iter()), "certainties": Certainty::NAMES, "cut": cut,
        "key": Value::from_iter(places().filter(|&(_, action)| story.marks(action).key_moment).map(|(place, _)| place)),
        "gaps": story.gaps().iter().filter_map(|gap| Some((selection.place(gap.action as usize)?, gap.to_string()))).collect::<Vec<_>>(),
        "involved": places().flat_map(others).collect::<Vec<_>>(),
    })
}

fn pairing(debrief: &Debrief, case: usize, Pairing { normal, columns, is_excerpt }: &Pairing) -> Value {
    let sides = [(debrief.log, case), (debrief.baseline.log().unwrap_or(debrief.log), *normal)];
    let odd = &debrief.detection.verdicts[case].odd_events;
    let column = |events: &[Option<usize>; 2]| {
        let [own, other] = [0, 1].map(|side| {
            let ((log, case), event) = (sides[side], events[side]?);
            Some((
                log.event_name(event),
                log.clock().zip(log.delay(case, event)).map(|((_, unit), ticks)| unit.phrase(ticks)),
            ))
        });
        json!([own, other, events[0].is_some_and(|event| odd.contains(&event))])
    };
    json!({ "name": sides[1].0.case_name(*normal), "isExcerpt": is_excerpt, "columns": Value::from_iter(columns.iter().map(column)) })
}

/// The thesis's box plot, with the unusual cases and a sample of the others as dots.
fn spread(debrief: &Debrief, selection: &Selection) -> Value {
    let Spread { means, box_plot: plot } = &debrief.spread;
    let is_sampled = thinned(selection.lanes.len(), PLOTTED_CASES);
    let dots = selection
        .lanes
        .iter()
        .enumerate()
        .filter(|(lane, (case, ..))| is_sampled(lane) || debrief.pairings.iter().any(|(paired, _)| paired == case));
    let dots: Vec<(usize, f32)> = dots.filter_map(|(lane, (case, ..))| Some((lane, means[*case]? as f32))).collect();
    json!({ "box": [plot.low_whisker, plot.lower_quartile, plot.median, plot.upper_quartile, plot.high_whisker], "fence": plot.low_fence, "dots": dots })
}
