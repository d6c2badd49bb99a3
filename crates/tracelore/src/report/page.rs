//! The debrief as one page that needs no network. The template escapes all text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use askama::Template;

use super::box_plot::box_plot;
use super::{curves, svg};
use crate::Model;
use crate::debrief::Debrief;
use crate::log::Summary;
use crate::words::{count, file_name, percent, printable, thousands};

const LISTED_CASES: usize = 200;
const LISTED_TYPES: usize = 30;
/// A longer case shows only the surroundings of its oddest events.
const WHOLE_CASE: usize = 60;
const SHOWN_ODD_EVENTS: usize = 10;
const SURROUNDINGS: usize = 2;
const DRAWN_EDGES: usize = 32;
const SIGNATURE: &str = r#"<meta name="generator" content="Tracelore">"#;

#[derive(Template)]
#[template(path = "page.html")]
struct Page {
    title: String,
    size: String,
    finding: String,
    baseline: Option<String>,
    facts: Vec<(&'static str, String)>,
    types: Vec<EventType>,
    unlisted_types: usize,
    is_timed: bool,
    automaton: Figure,
    chain: Figure,
    hmm: Figure,
    curves: Option<String>,
    box_plot: String,
    cases: Vec<Case>,
    unlisted_cases: usize,
}

struct EventType {
    name: String,
    count: String,
    /// Its count as a percentage of the commonest's.
    bar: usize,
}

struct Figure {
    svg: String,
    caption: String,
}

struct Case {
    name: String,
    score: String,
    length: String,
    reason: String,
    chips: Vec<Chip>,
}

/// An event, or a run of events that is left out.
struct Chip {
    text: String,
    hint: String,
    class: &'static str,
}

/// The HTML for `debrief`.
pub fn page(debrief: &Debrief) -> String {
    let (summary, ranked) = (&debrief.summary, debrief.detection.ranked());
    let names =
        |summary: &Summary| summary.files.iter().map(|file| file_name(&file.name)).collect::<Vec<_>>().join(", ");
    // A page gets passed around, and should not give away the folders that the log was in.
    let mut shown = summary.clone();
    shown.files.iter_mut().for_each(|file| file.name = file_name(&file.name).to_owned());
    let commonest = summary.event_counts.first().map_or(1, |(_, count)| *count);
    let (automaton, (chain, hmm)) =
        rayon::join(|| figure(&debrief.automaton), || (figure(&debrief.chain), figure(&debrief.hmm)));
    let page = Page {
        title: names(summary),
        size: summary.size(),
        finding: debrief.finding(),
        baseline: debrief.baseline.as_ref().map(|baseline| format!("{} ({})", names(baseline), baseline.size())),
        facts: shown.facts(),
        types: (summary.event_counts.iter().take(LISTED_TYPES))
            .map(|(name, events)| EventType {
                name: printable(name).into(),
                count: thousands(events),
                bar: 100 * events / commonest,
            })
            .collect(),
        unlisted_types: summary.event_types.saturating_sub(LISTED_TYPES),
        is_timed: debrief.baseline.as_ref().unwrap_or(summary).delay.is_some(),
        automaton,
        chain,
        hmm,
        curves: debrief
            .hmm
            .history()
            .filter(|(_, history)| !history.trials.is_empty())
            .map(|(states, history)| curves(states, history)),
        box_plot: box_plot(&debrief.detection),
        cases: ranked.iter().take(LISTED_CASES).map(|&index| case(debrief, index)).collect(),
        unlisted_cases: ranked.len().saturating_sub(LISTED_CASES),
    };
    page.to_string()
}

/// Whether the file at `path` is a page that [`page`] made, and so can be replaced without being named.
pub fn is_page(path: &Path) -> bool {
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head)).is_ok()
        && String::from_utf8_lossy(&head).contains(SIGNATURE)
}

fn figure(model: &Model) -> Figure {
    let whole = model.graph();
    let drawn = whole.busiest(DRAWN_EDGES);
    let mut caption = format!("Learned: {model}.");
    if drawn.edges.len() < whole.edges.len() {
        let share = percent(drawn.weight() / whole.weight());
        caption +=
            &format!(" The busiest {} transitions are drawn, and carry {share} of the events.", drawn.edges.len());
    }
    Figure { svg: svg(&drawn), caption }
}

fn case(debrief: &Debrief, index: usize) -> Case {
    let (log, verdict) = (debrief.log, &debrief.detection.verdicts[index]);
    let events = log.case_events(index);
    let is_near_odd =
        |event: usize| verdict.odd_events.iter().take(SHOWN_ODD_EVENTS).any(|odd| odd.abs_diff(event) <= SURROUNDINGS);
    let skipped = |events: usize| {
        (events > 0).then(|| Chip {
            text: format!("… {} more", thousands(events)),
            hint: String::new(),
            class: "skipped",
        })
    };
    let (mut chips, mut next) = (Vec::new(), events.start);
    for event in events.clone().filter(|&event| events.len() <= WHOLE_CASE || is_near_odd(event)) {
        chips.extend(skipped(event - next));
        let delay =
            log.clock().zip(log.delay(index, event)).map(|((_, unit), ticks)| format!("after {}", unit.phrase(ticks)));
        let hint = [log.time(event), delay, log.place(event)].into_iter().flatten().collect::<Vec<_>>().join(", ");
        let class = if verdict.odd_events.contains(&event) { "odd" } else { "usual" };
        chips.push(Chip { text: printable(log.event_name(event)).into(), hint, class });
        next = event + 1;
    }
    chips.extend(skipped(events.end - next));
    Case {
        name: printable(log.case_name(index)).into(),
        score: format!("{:.2}", -verdict.score),
        length: count(events.len(), "event"),
        reason: printable(&verdict.reason).into(),
        chips,
    }
}
