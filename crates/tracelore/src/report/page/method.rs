//! What the page says in words: of the log, and of how it was made. It names files, and folders only where two files share a name.

use std::collections::BTreeMap;

use super::selection::Selection;
use crate::debrief::{DRAWN_TYPES, Debrief};
use crate::detect::{Baseline, DetectMethod};
use crate::log::Log;
use crate::secrets::Masker;
use crate::words::{count, file_name, percent, short_paths, thousands, times};

/// The files of the log, and those of its baseline.
pub(super) fn file_names(debrief: &Debrief) -> [String; 2] {
    let sources = debrief.log.sources().iter().chain(debrief.baseline.log().into_iter().flat_map(Log::sources));
    let names = short_paths(&sources.map(|source| source.name.as_str()).collect::<Vec<_>>());
    <[_; 2]>::from(names.split_at(debrief.log.sources().len())).map(|names| match names.split_at_checked(3) {
        Some((first, more @ [_, ..])) => format!("{} and {}", first.join(", "), count(more.len(), "more file")),
        _ => names.join(", "),
    })
}

/// The opening's few sentences.
pub(super) fn sentences(debrief: &Debrief) -> Vec<String> {
    let (summary, whole) = (&debrief.summary, debrief.log.whole());
    let noun = if debrief.log.ruled_story().is_some() { "action" } else { "event" };
    let span = whole.period().zip(whole.clock().filter(|(_, unit)| unit.seconds));
    let span = span.map(|([first, last], (_, unit))| format!(", over {}", unit.phrase(last.saturating_sub(first))));
    let (events, cases, typical) =
        (count(summary.events, noun), count(summary.cases, "case"), thousands(summary.case_length[1]));
    let mut sentences = vec![format!(
        "The log has {events} in {cases}{}, and a typical case has {typical} of them.",
        span.unwrap_or_default()
    )];
    sentences.extend(commonest_path(debrief.log));
    if let Some(story) = debrief.log.story() {
        let mut key: BTreeMap<&str, usize> = BTreeMap::new();
        (0..whole.event_count())
            .filter(|&action| story.marks(action).key_moment)
            .for_each(|action| *key.entry(whole.event_name(action)).or_default() += 1);
        let listed: Vec<String> =
            key.iter().take(6).map(|(name, &number)| format!("{} {name}", thousands(number))).collect();
        sentences.extend((!key.is_empty()).then(|| format!("Key moments: {}.", listed.join(", "))));
        sentences.extend(
            (!story.gaps().is_empty())
                .then(|| format!("The cause of an action is missing from the log {}.", times(story.gaps().len()))),
        );
    }
    sentences.push(match debrief.baseline {
        Baseline::Itself => debrief.detection.headline(),
        Baseline::Log(_) => {
            format!("{}, compared with {}.", debrief.detection.headline().trim_end_matches('.'), file_names(debrief)[1])
        }
        Baseline::Profile(_) => {
            format!("{}, compared with a saved profile.", debrief.detection.headline().trim_end_matches('.'))
        }
    });
    sentences.extend(debrief.changes.iter().map(|changes| match changes.first() {
        None => "No step or delay has changed by more than chance.".to_owned(),
        Some(clearest) => format!(
            "There {} {}. The clearest: {}.",
            if changes.len() == 1 { "is" } else { "are" },
            count(changes.len(), "change"),
            clearest.sentence()
        ),
    }));
    sentences
}

/// The way that most cases go, if it is short and common enough to be worth saying.
fn commonest_path(log: &Log) -> Option<String> {
    let mut paths = foldhash::HashMap::<&[u32], usize>::default();
    log.cases()
        .filter(|events| (2..=10).contains(&events.len()))
        .for_each(|events| *paths.entry(&log.events[events]).or_default() += 1);
    let (path, cases) = paths.into_iter().max_by_key(|&(path, cases)| (cases, path))?;
    let names: Vec<&str> = path.iter().map(|&event| log.alphabet.get(event as usize)).collect();
    let share = cases as f64 / log.case_count() as f64;
    (share >= 0.15 && cases >= 3)
        .then(|| format!("The commonest path, in {} of them, is {}.", percent(share), names.join(" → ")))
}

/// What the page had no room for, given how many of its actions are `unquoted` for that reason.
pub(super) fn left_out(debrief: &Debrief, selection: &Selection, unquoted: usize) -> Vec<String> {
    let (whole, shown) = (debrief.log.whole(), selection.actions().count());
    let mut notes = whole.omissions.clone();
    if shown < whole.event_count() || selection.lanes.len() < whole.case_count() {
        let [lanes, cases, shown, all] =
            [selection.lanes.len(), whole.case_count(), shown, whole.event_count()].map(thousands);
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

/// How the log was read and judged, as headings with their text.
pub(super) fn facts(debrief: &Debrief, masker: Option<&Masker>) -> Vec<(&'static str, String)> {
    let mut summary = debrief.summary.clone();
    for (file, source) in summary.files.iter_mut().zip(debrief.log.sources()) {
        file.name.clone_from(&source.short_name);
        file.reading.rules.iter_mut().for_each(|rules| rules.name = file_name(&rules.name).to_owned());
    }
    let mut facts = summary.facts();
    facts.extend(debrief.log.story().map(|story| {
        ("Causal graph", format!("{}, folded into {}", story.size(), count(debrief.episodes.all.len(), "episode")))
    }));
    facts.push((
        "Baseline",
        match debrief.baseline {
            Baseline::Itself => "The log itself. Each case was judged by a model of the others.".to_owned(),
            Baseline::Log(log) => format!(
                "{}: {}, {}",
                file_names(debrief)[1],
                count(log.case_count(), "case"),
                count(log.event_count(), "event")
            ),
            Baseline::Profile(profile) => format!(
                "A {profile}. It holds no cases, so the drawings and the normal cases shown are this log's own."
            ),
        },
    ));
    let detect = &debrief.options.detect;
    facts.push((
        "Unusual cases",
        match detect.method {
            DetectMethod::BoxPlot => "By the box plot of log-probability per event".to_owned(),
            DetectMethod::Combined => format!(
                "By order, timing, counts, endings, novelty and causes. Up to {} of those flagged may be false alarms.",
                percent(detect.false_alarms)
            ),
        },
    ));
    facts.extend(
        debrief
            .detection
            .group_by
            .iter()
            .map(|name| ("Peers", format!("Cases were compared with those that have the same {name}."))),
    );
    facts.extend(
        [("Automaton", &debrief.automaton), ("Chain", &debrief.chain), ("Phases", &debrief.hmm)]
            .map(|(heading, model)| (heading, model.to_string())),
    );
    facts.extend(debrief.chain.encoding.others.map(|_| {
        let kept = thousands(DRAWN_TYPES - 1);
        (
            "Rare types",
            format!("In the drawings and the phases, all but the {kept} commonest event types count as one."),
        )
    }));
    facts.extend(masker.and_then(Masker::report).map(|report| ("Secrets", report)));
    facts.push((
        "Sampling",
        "On a large log, the shape of the automaton and the phases are found from a random sample of cases.".to_owned(),
    ));
    facts
}

/// The command, as it would be typed.
pub(super) fn command(arguments: &[String]) -> Option<String> {
    let word = |word: &String| {
        let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,:=%+/".contains(c));
        if is_plain { word.clone() } else { format!("'{}'", word.replace('\'', "'\\''")) }
    };
    (!arguments.is_empty()).then(|| format!("tracelore {}", arguments.iter().map(word).collect::<Vec<_>>().join(" ")))
}
