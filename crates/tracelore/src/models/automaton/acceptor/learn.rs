//! From a labelled log to an [`Acceptor`].

use std::collections::BTreeSet;

use super::exceptions::with_exceptions;
use super::suffixes::Suffixes;
use super::{Acceptor, rti};
use crate::log::label::verdict;
use crate::log::{Censoring, Log};
use crate::models::automaton::cells::Cells;
use crate::models::automaton::corpus::Corpus;
use crate::models::automaton::count::count;
use crate::models::automaton::refine;
use crate::models::automaton::routes::Routes;
use crate::models::cases::Cases;
use crate::models::training::Training;
use crate::models::{Endings, LearnOptions};
use crate::progress::Quiet;
use crate::stats::DEFAULT_SEED;
use crate::words::{count as counted, quoted};
use crate::{Error, Progress, Result};

/// How to learn an acceptor.
#[derive(Clone, Debug)]
pub struct AcceptorOptions {
    /// The label of accepted cases, all others being rejected. None goes by the usual words, such as 1 and 0.
    pub positive: Option<String>,
    /// Fixes every random choice.
    pub seed: u64,
    /// Stores passwords, tokens and their like as they are, and not masked.
    pub keep_secrets: bool,
}

impl Default for AcceptorOptions {
    fn default() -> Self {
        Self { positive: None, seed: DEFAULT_SEED, keep_secrets: false }
    }
}

impl Acceptor {
    /// Learns a small automaton that agrees with the label of every case in `log`.
    ///
    /// # Errors
    ///
    /// `Error::Unsuitable` unless the cases have labels of both kinds.
    pub fn learn(log: &Log, options: &AcceptorOptions, progress: &dyn Progress) -> Result<Self> {
        let (chosen, verdicts): (Vec<usize>, Vec<bool>) = labelled_cases(log, options, progress)?.into_iter().unzip();
        let encoding =
            LearnOptions { endings: Endings::All, keep_secrets: options.keep_secrets, ..LearnOptions::default() };
        let mut training = Training::of_cases(log, &chosen, &encoding, None, progress)?;
        // From here on an accepted case is one that ends, and a rejected one is left open.
        for (span, accepted) in training.encoded.spans.iter_mut().zip(verdicts) {
            span.censoring = Censoring { open_start: false, open_end: !accepted };
        }
        let cases = training.cases();
        let cells = parting_cells(&cases).map_err(|pair| contradiction(log, pair.map(|place| chosen[place])))?;
        let corpus = Corpus::with_empty_cases(&cases, &cells);
        progress.begin("Learning the acceptor", Some(corpus.starts.len() as u64));
        let mut states = count(&structure(&corpus, options.seed, progress)?, &cells, &cases);
        (states[0].starts, states[0].ends) = (0, states[0].ends + cases.empty_count());
        Ok(Self { encoding: training.encoding, states })
    }
}

/// RTI's result or, with time, a smaller one if that can be had.
///
/// RTI never goes back on a merge, so one guard that it misses costs many states. A run that puts up with
/// disagreement, and is then refined, finds such guards later.
fn structure(corpus: &Corpus, seed: u64, progress: &dyn Progress) -> Result<Routes> {
    let suffixes = Suffixes::of(corpus);
    let exact = || rti::learn(corpus, &suffixes, false, usize::MAX, progress);
    if corpus.cells.len() == 1 {
        return exact();
    }
    let refined = || {
        let rough = rti::learn(corpus, &suffixes, true, refine::state_limit(corpus), &Quiet::new(progress))?;
        refine::fit_labels(corpus, rough, seed, progress)
    };
    let (exact, refined) = rayon::join(exact, refined);
    let (exact, refined) = (exact?, refined?);
    // Exceptions are private paths that spoil no other case, so they may take somewhat more states.
    Ok(with_exceptions(refined, corpus, &suffixes, 2 * exact.states()).unwrap_or(exact))
}

/// Cells that tell apart any two cases with different labels. The error is two cases that nothing tells apart.
fn parting_cells(cases: &Cases) -> Result<Cells, [usize; 2]> {
    let mut cells = Cells::fine(cases);
    loop {
        let corpus = Corpus::with_empty_cases(cases, &cells);
        let clashes = Suffixes::of(&corpus).clashes(&corpus);
        let Some(&first) = clashes.first() else { return Ok(cells) };
        let parting_delay = |pair: [usize; 2]| {
            let [one, other] = pair.map(|case| cases.encoded.steps(cases.spans[case]));
            one.zip(other)
                .find(|(one, other)| one.delay != other.delay)
                .map(|(one, other)| one.delay.max(other.delay))
                .ok_or(pair)
        };
        cells =
            cells.with_cuts(clashes.into_iter().map(parting_delay).collect::<Result<_, _>>()?, cases).ok_or(first)?;
    }
}

fn contradiction(log: &Log, pair: [usize; 2]) -> Error {
    let [one, other] = pair.map(|case| {
        let place = log
            .case_events(case)
            .next()
            .and_then(|event| log.place(event))
            .map_or_else(String::new, |place| format!(", {place}"));
        format!("{} (labelled {}{place})", quoted(log.case_name(case)), quoted(log.label(case).unwrap_or_default()))
    });
    Error::Unsuitable(format!(
        "cases {one} and {other} cannot be told apart, so no acceptor agrees with both; mend or remove one"
    ))
}

/// The cases that have a label, each with whether it is accepted.
pub(super) fn verdicts(log: &Log, options: &AcceptorOptions) -> Result<Vec<(usize, bool)>> {
    if log.label(0).is_none() {
        return Err(Error::Unsuitable(
            "the cases have no labels; name their column with ⟨label⟩, or use an Abbadingo file".to_owned(),
        ));
    }
    let mut labelled = Vec::new();
    for case in 0..log.case_count() {
        match (log.label(case).unwrap_or_default(), &options.positive) {
            ("", _) | ("-1" | "?", None) => {}
            (label, Some(positive)) => labelled.push((case, label == positive)),
            (label, None) => labelled.push((
                case,
                verdict(label).ok_or_else(|| {
                    Error::Unsuitable(format!(
                        "{} is not known as a label for or against; name the label to accept with ⟨positive⟩",
                        quoted(label)
                    ))
                })?,
            )),
        }
    }
    Ok(labelled)
}

/// The same, with some on each side to learn from.
fn labelled_cases(log: &Log, options: &AcceptorOptions, progress: &dyn Progress) -> Result<Vec<(usize, bool)>> {
    let labelled = verdicts(log, options)?;
    for (side, name) in [(true, "accept"), (false, "reject")] {
        if labelled.iter().all(|&(_, accepted)| accepted != side) {
            let found: BTreeSet<&str> = log.labels.iter().collect();
            let found: Vec<String> = found.into_iter().take(10).map(quoted).collect();
            return Err(Error::Unsuitable(format!(
                "no case is labelled as one to {name}; name the label to accept with ⟨positive⟩, from {}",
                found.join(", ")
            )));
        }
    }
    if labelled.len() < log.case_count() {
        progress
            .remark(&format!("Left out, for having no label: {}.", counted(log.case_count() - labelled.len(), "case")));
    }
    Ok(labelled)
}
