//! How the log was read, and how the page was made.

use super::part::{Context, Module, Part, file_names, modules, page_data};
use crate::debrief::{DRAWN_TYPES, Debrief};
use crate::detect::{Baseline, DetectMethod};
use crate::report::curves;
use crate::words::{count, file_name, percent, thousands};

const LISTED_TYPES: usize = 40;

page_data! {
    pub(super) struct Method {
        facts: Vec<(&'static str, String)>,
        command: Option<String>,
        /// The commonest event types, and how many there are in all.
        type_counts: Vec<(String, usize)>,
        type_total: usize,
        #[serde(skip)]
        curves: Option<String>,
    }
}

impl Part for Method {
    const MODULES: &[Module] = modules!["view"];

    fn of(Context { debrief, arguments, .. }: &Context) -> Self {
        let history = debrief.hmm.history().filter(|(_, history)| !history.trials.is_empty());
        Self {
            facts: facts(debrief),
            command: command(arguments),
            type_counts: debrief.summary.event_counts.iter().take(LISTED_TYPES).cloned().collect(),
            type_total: debrief.summary.event_types,
            curves: history.map(|(states, history)| curves(states, history)),
        }
    }

    fn take_drawings(&mut self) -> Vec<(&'static str, String)> {
        self.curves.take().map(|svg| ("curves", svg)).into_iter().collect()
    }
}

/// How the log was read and judged, as headings with their text.
fn facts(debrief: &Debrief) -> Vec<(&'static str, String)> {
    let mut summary = debrief.summary.clone();
    for (file, source) in summary.files.iter_mut().zip(debrief.log.sources()) {
        file.name.clone_from(&source.short_name);
        file.reading.rules.iter_mut().for_each(|rules| rules.name = file_name(&rules.name).to_owned());
    }
    let mut facts = summary.facts();
    facts.extend(debrief.log.causal_graph().map(|graph| {
        ("Causal graph", format!("{}, folded into {}", graph.size(), count(debrief.episodes.all.len(), "episode")))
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
    facts.push((
        "Sampling",
        "On a large log, the shape of the automaton and the phases are found from a random sample of cases.".to_owned(),
    ));
    facts
}

/// The command, as it would be typed.
fn command(arguments: &[String]) -> Option<String> {
    let word = |word: &String| {
        let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,:=%+/".contains(c));
        if is_plain { word.clone() } else { format!("'{}'", word.replace('\'', "'\\''")) }
    };
    (!arguments.is_empty()).then(|| format!("tracelore {}", arguments.iter().map(word).collect::<Vec<_>>().join(" ")))
}
