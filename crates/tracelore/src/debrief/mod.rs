//! The main job: everything that a page needs to say about a log.

mod episodes;
mod phases;

use std::fmt;

pub use episodes::{Episode, Episodes};
pub use phases::Phases;

use crate::detect::{DetectOptions, Detection, detect};
use crate::log::{Log, Summary};
use crate::models::{AutomatonOptions, HmmOptions, LearnOptions, Learner, MarkovOptions, Model, StateRange};
use crate::progress::Quiet;
use crate::words::{count, printable, thousands};
use crate::{Progress, Result, Silent};

/// Nobody can follow a drawing with many more states than this.
const READABLE_STATES: usize = 16;
/// A longer search would change little that a drawing shows.
const PATIENCE: usize = 1;
/// The short summary names this many cases.
const NAMED_CASES: usize = 5;

/// How to debrief.
#[derive(Clone, Debug, Default)]
pub struct DebriefOptions {
    /// For the models of normal behaviour.
    pub learn: LearnOptions,
    /// For finding unusual cases.
    pub detect: DetectOptions,
}

/// What was learned about a log. It prints as a short summary, and [`report::page`](crate::report::page) shows it all.
#[derive(Debug)]
pub struct Debrief<'a> {
    /// The log under review.
    pub log: &'a Log,
    /// What is in it.
    pub summary: Summary,
    /// What is in the log that stands for normal behaviour, if that is another.
    pub baseline: Option<Summary>,
    /// Normal behaviour as an automaton that is small enough to read.
    pub automaton: Model,
    /// Normal behaviour as a first-order chain.
    pub chain: Model,
    /// Normal behaviour as a hidden Markov model.
    pub hmm: Model,
    /// The unusual cases.
    pub detection: Detection,
}

/// Learns normal behaviour from `baseline`, or else from `log` itself, and finds what is unusual in `log`.
pub fn debrief<'a>(
    log: &'a Log,
    baseline: Option<&Log>,
    options: &DebriefOptions,
    progress: &dyn Progress,
) -> Result<Debrief<'a>> {
    let normal = baseline.unwrap_or(log);
    let automaton = Learner::Automaton(AutomatonOptions {
        max_states: Some(READABLE_STATES),
        patience: PATIENCE,
        ..AutomatonOptions::default()
    });
    let automaton = Model::learn(normal, &automaton, &options.learn, &Quiet::with_bars(progress))?;
    let chain = Model::learn(
        normal,
        &Learner::Markov(MarkovOptions { order: Some(1) }),
        &options.learn,
        &Quiet::new(progress),
    )?;
    let hmm = Model::learn(normal, &Learner::Hmm(quick_hmm()), &options.learn, &Quiet::with_bars(progress))?;
    progress.begin("Looking for unusual cases", None);
    let detection = detect(log, baseline, &options.detect, progress)?;
    Ok(Debrief { log, summary: log.summary(), baseline: baseline.map(Log::summary), automaton, chain, hmm, detection })
}

/// Folds `log` into episodes by an HMM that is learned from it, and keeps its unusual events apart.
pub fn episodes<'a>(log: &'a Log, options: &DebriefOptions, progress: &dyn Progress) -> Result<Episodes<'a>> {
    let hmm = Model::learn(log, &Learner::Hmm(quick_hmm()), &options.learn, &Quiet::with_bars(progress))?;
    let phases = Phases::of(log, &hmm.run(log, &Silent).states());
    let detection = detect(log, None, &options.detect, &Quiet::with_bars(progress))?;
    Ok(Episodes::of(log, phases, detection.verdicts.iter().flat_map(|verdict| verdict.odd_events.iter().copied())))
}

/// The thesis's sizes, searched less thoroughly than `learn hmm` does, since the model is only looked at.
fn quick_hmm() -> HmmOptions {
    HmmOptions { states: Some(StateRange::USUAL), folds: 5, restarts: 2, tolerance: 2e-4, ..HmmOptions::default() }
}

impl Debrief<'_> {
    /// How many cases are unusual, in a sentence.
    pub(crate) fn finding(&self) -> String {
        let all = count(self.summary.cases, "case");
        match self.detection.ranked().len() {
            0 => format!("Nothing is unusual in the {all}."),
            1 => format!("1 of the {all} is unusual."),
            found => format!("{} of the {all} are unusual.", thousands(found)),
        }
    }
}

impl fmt::Display for Debrief<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}.\nNormal behaviour: {}.\n{}", self.summary.size(), self.automaton, self.finding())?;
        self.detection.ranked().into_iter().take(NAMED_CASES).try_for_each(|case| {
            writeln!(
                out,
                "  {}: {}",
                printable(self.log.case_name(case)),
                printable(&self.detection.verdicts[case].reason)
            )
        })
    }
}
