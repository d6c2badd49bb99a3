//! The opening: a few sentences, and the moments to discuss.

use std::collections::BTreeMap;

use super::part::{Context, Module, Part, file_names, modules, page_data};
use crate::debrief::Debrief;
use crate::detect::Baseline;
use crate::log::{Log, Symbol};
use crate::words::{count, percent, thousands, times};

page_data! {
    pub(super) struct Opening {
        pub sentences: Vec<String>,
        moments: Vec<Moment>,
    }

    struct Moment {
        /// Why it was chosen. The script adds `chosen`, for a moment that the reviewer picked.
        kind: String,
        action: usize,
        title: String,
        text: String,
        chain: Vec<usize>,
        is_causal: bool,
    }
}

impl Part for Opening {
    const MODULES: &[Module] = modules!["view"];

    fn of(Context { debrief, selection, .. }: &Context) -> Self {
        let moments = debrief.moments.iter().filter_map(|moment| {
            Some(Moment {
                kind: moment.kind.to_string(),
                action: selection.place(moment.action)?,
                title: moment.title.clone(),
                text: moment.text.clone(),
                chain: selection.places(&moment.chain),
                is_causal: moment.is_causal,
            })
        });
        Self { sentences: sentences(debrief), moments: moments.collect() }
    }
}

fn sentences(debrief: &Debrief) -> Vec<String> {
    let (summary, log) = (&debrief.summary, debrief.log);
    let noun = if log.has_rules() { "action" } else { "event" };
    let span = log.period().zip(log.clock().filter(|(_, unit)| unit.seconds));
    let span = span.map(|([first, last], (_, unit))| format!(", over {}", unit.phrase(last.saturating_sub(first))));
    let (events, cases, typical) =
        (count(summary.events, noun), count(summary.cases, "case"), thousands(summary.case_length[1]));
    let mut sentences = vec![format!(
        "The log has {events} in {cases}{}, and a typical case has {typical} of them.",
        span.unwrap_or_default()
    )];
    sentences.extend(commonest_path(log.active()));
    if let Some(graph) = debrief.log.causal_graph() {
        let mut key: BTreeMap<&str, usize> = BTreeMap::new();
        (0..log.event_count())
            .filter(|&action| log.marks(action).key_moment)
            .for_each(|action| *key.entry(log.event_name(action)).or_default() += 1);
        let listed: Vec<String> =
            key.iter().take(6).map(|(name, &number)| format!("{} {name}", thousands(number))).collect();
        sentences.extend((!key.is_empty()).then(|| format!("Key moments: {}.", listed.join(", "))));
        sentences.extend(
            (!graph.gaps().is_empty())
                .then(|| format!("The cause of an action is missing from the log {}.", times(graph.gaps().len()))),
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
    let mut paths = foldhash::HashMap::<&[Symbol], usize>::default();
    log.cases()
        .filter(|events| (2..=10).contains(&events.len()))
        .for_each(|events| *paths.entry(&log.events[events]).or_default() += 1);
    let (path, cases) = paths.into_iter().max_by_key(|&(path, cases)| (cases, path))?;
    let names: Vec<&str> = path.iter().map(|&event| log.alphabet.get(event.index())).collect();
    let share = cases as f64 / log.case_count() as f64;
    (share >= 0.15 && cases >= 3)
        .then(|| format!("The commonest path, in {} of them, is {}.", percent(share), names.join(" → ")))
}
