//! The main job: everything that a page needs to say about a log.
//!
//! ```
//! use tracelore::Silent;
//! use tracelore::formats::{ReadOptions, read_from};
//! use tracelore::debrief::{DebriefOptions, debrief};
//! use tracelore::detect::Baseline;
//!
//! let text = "open read close\n".repeat(500) + "open crash close\n";
//! let log = read_from("jobs", text.as_bytes(), &ReadOptions::default(), &Silent)?;
//! let debrief = debrief(&log, Baseline::Itself, &DebriefOptions::default(), &Silent)?;
//! assert!(debrief.moments[0].title.contains("crash"));
//! assert!(tracelore::report::page(&debrief, &[]).starts_with("<!doctype html>"));
//! # Ok::<(), tracelore::Error>(())
//! ```

mod changes;
mod episodes;
mod moments;
mod nearest;
mod phases;
mod why;

use std::fmt;

use rayon::prelude::*;

pub use changes::{Change, change_table, compare};
pub use episodes::{Episode, Episodes};
pub use moments::{Moment, MomentKind};
pub(crate) use nearest::Alignment;
use phases::Phases;
pub use why::{WHY_LIMIT, why};

use crate::detect::{Baseline, DetectMethod, DetectOptions, Detection, Spread, box_plot, detect};
use crate::log::{Log, Summary};
use crate::models::{AutomatonOptions, HmmOptions, LearnOptions, Learner, MarkovOptions, Model, StateRange};
use crate::progress::Quiet;
use crate::secrets::Masker;
use crate::words::{count, printable, spoken};
use crate::{Progress, Result, Silent, Table};
use nearest::Matcher;

/// Nobody can follow a drawing with many more states than this.
const READABLE_STATES: usize = 16;
/// The models that are drawn know this many event types, and take all rarer ones as one.
pub(crate) const DRAWN_TYPES: usize = 200;
/// A longer search would change little that a drawing shows.
const PATIENCE: usize = 1;
/// The short summary names this many moments.
const NAMED_MOMENTS: usize = 5;
/// Each finding has at most this many of its cases paired with a normal one.
const PAIRED_CASES: usize = 25;

/// How to debrief.
#[derive(Clone, Debug, Default)]
pub struct DebriefOptions {
    /// For the models of normal behaviour. Its `keep_secrets` goes for the whole debrief, and its page.
    pub learn: LearnOptions,
    /// For finding unusual cases.
    pub detect: DetectOptions,
}

/// What was learned about a log. It prints as a short summary, and [`report::page`](crate::report::page) shows it all.
#[derive(Debug)]
pub struct Debrief<'a> {
    /// The log under review, or a copy with the secrets in its names masked.
    pub log: &'a Log,
    /// What is in it.
    pub summary: Summary,
    /// What stood for normal behaviour. A profile has no cases, so the models are then the log's own.
    pub baseline: Baseline<'a>,
    /// How the debrief was made.
    pub options: DebriefOptions,
    /// Normal behaviour as an automaton that is small enough to read.
    pub automaton: Model,
    /// Normal behaviour as a first-order chain.
    pub chain: Model,
    /// Normal behaviour as a hidden Markov model.
    pub hmm: Model,
    /// The unusual cases.
    pub detection: Detection,
    /// The oddest cases of each finding, and any others that have a reason, each beside its nearest normal case.
    pub(crate) pairings: Vec<(usize, Alignment)>,
    /// The log, folded by the HMM.
    pub episodes: Episodes<'a>,
    /// What is most worth discussing.
    pub moments: Vec<Moment>,
    /// The differences from the baseline, if that is a log.
    pub changes: Option<Vec<Change>>,
    /// The thesis's box plot.
    pub(crate) spread: Spread,
}

/// Learns normal behaviour from `baseline`, and finds what is worth discussing in `log`.
///
/// # Errors
///
/// `Error::Usage` if an option is out of range, and `Error::Unsuitable` or `Error::Limit` if the log cannot be
/// learned from.
pub fn debrief<'a>(
    log: &'a Log,
    baseline: Baseline<'a>,
    options: &DebriefOptions,
    progress: &dyn Progress,
) -> Result<Debrief<'a>> {
    options.detect.check(baseline)?;
    let (unmasked, keeps_secrets) = (log, options.learn.keep_secrets);
    let (log, baseline) = match baseline {
        _ if keeps_secrets => (log, baseline),
        Baseline::Log(baseline) => (log.masked(), Baseline::Log(baseline.masked())),
        _ => (log.masked(), baseline),
    };
    let (normal, quiet) = (baseline.log().unwrap_or(log), Quiet::new(progress));
    progress.begin("Learning what is normal and what is not", Some(4));
    let learn = |learner: Learner| {
        Model::learn_overview(normal, &learner, &options.learn, DRAWN_TYPES, &quiet).inspect(|_| progress.advance(1))
    };
    let judge = || {
        let remarks = Quiet::with_remarks(progress);
        let detection = match baseline {
            _ if options.detect.method == DetectMethod::BoxPlot => {
                options.detect.check(baseline)?;
                return box_plot::detect(log, baseline.log(), options.detect.threshold, &remarks)
                    .inspect(|_| progress.advance(1));
            }
            Baseline::Profile(profile) if !keeps_secrets && profile.event_types().any(has_secrets) => {
                // Only the log as it is will match such a profile.
                let mut detection = detect(unmasked, baseline, &options.detect, &remarks)?;
                for name in profile.event_types().chain(unmasked.event_types()).filter(|name| has_secrets(name)) {
                    detection.reword(&spoken(name), &spoken(&Masker::of_names().text(name)));
                }
                detection
            }
            _ => detect(log, baseline, &options.detect, &remarks)?,
        };
        progress.advance(1);
        Spread::of(log, baseline.log(), options.detect.threshold, &quiet).map(|spread| (detection, spread))
    };
    let readable =
        AutomatonOptions { max_states: Some(READABLE_STATES), patience: PATIENCE, ..AutomatonOptions::default() };
    // Each has stretches that keep only one core busy.
    let ((judged, chain), (automaton, hmm)) = rayon::join(
        || (judge(), learn(Learner::Markov(MarkovOptions { order: Some(1) }))),
        || rayon::join(|| learn(Learner::Automaton(readable)), || learn(Learner::Hmm(quick_hmm()))),
    );
    let ((detection, spread), automaton, chain, hmm) = (judged?, automaton?, chain?, hmm?);
    progress.begin("Choosing what to show", None);
    let ((episodes, changes), (moments, summary)) = rayon::join(
        || (fold(log, &hmm, &detection), baseline.log().map(|baseline| compare(baseline, log))),
        || (moments::moments(log, &detection), log.summary()),
    );
    let pairings = pairings(log, baseline.log(), &detection);
    let options = options.clone();
    Ok(Debrief {
        log,
        summary,
        baseline,
        options,
        automaton,
        chain,
        hmm,
        detection,
        pairings,
        episodes,
        moments,
        changes,
        spread,
    })
}

fn has_secrets(event_type: &str) -> bool {
    Masker::of_names().text(event_type) != event_type
}

fn fold<'a>(log: &'a Log, hmm: &Model, detection: &Detection) -> Episodes<'a> {
    Episodes::of(log, Phases::of(log.active(), &hmm.run(log, &Silent).active_states()), detection.odd_events())
}

fn pairings(log: &Log, baseline: Option<&Log>, detection: &Detection) -> Vec<(usize, Alignment)> {
    let matcher = Matcher::new(log.active(), baseline.unwrap_or(log).active(), |case| {
        baseline.is_some() || detection.verdicts[case].reason.is_empty()
    });
    let of_findings = detection.findings.iter().flat_map(|finding| finding.cases.iter().copied().take(PAIRED_CASES));
    let cases: Vec<usize> =
        of_findings.chain(detection.ranked().into_iter().filter(|&case| !detection.verdicts[case].unusual)).collect();
    let pair =
        |case: usize| Some((case, matcher.pair(case, log.in_active(*detection.verdicts[case].odd_events.first()?)?)?));
    cases.into_par_iter().filter_map(pair).collect()
}

impl DebriefOptions {
    /// The defaults, with models learned from this `seed`.
    pub fn seeded(seed: u64) -> Self {
        Self { learn: LearnOptions { seed, ..LearnOptions::default() }, ..Self::default() }
    }
}

/// Folds `log` into episodes by an HMM that is learned from it, and keeps its unusual events apart.
///
/// # Errors
///
/// As [`debrief`].
pub fn episodes<'a>(log: &'a Log, options: &DebriefOptions, progress: &dyn Progress) -> Result<Episodes<'a>> {
    let hmm = Model::learn_overview(
        log,
        &Learner::Hmm(quick_hmm()),
        &LearnOptions { keep_secrets: true, ..options.learn.clone() },
        DRAWN_TYPES,
        &Quiet::with_bars(progress),
    )?;
    Ok(fold(log, &hmm, &detect(log, Baseline::Itself, &options.detect, &Quiet::with_bars(progress))?))
}

/// The thesis's sizes, searched less thoroughly than `learn hmm` does, since the model is only looked at.
fn quick_hmm() -> HmmOptions {
    HmmOptions { states: Some(StateRange::USUAL), folds: 5, restarts: 2, tolerance: 2e-4, ..HmmOptions::default() }
}

impl Debrief<'_> {
    /// A row for each moment, the weightiest first.
    pub fn moment_table(&self) -> Table<'_> {
        let (log, moments) = (self.log, self.moments.iter());
        let rows = moments.map(move |Moment { kind, action, title, text, .. }| {
            let (case, line) =
                (log.case_name(log.case_of(*action)), log.origin(*action).map(|(_, line)| line as usize));
            vec![kind.to_string().into(), case.into(), title.as_str().into(), text.as_str().into(), line.into()]
        });
        Table::new(&["kind", "case", "title", "text", "line"], rows)
    }
}

impl fmt::Display for Debrief<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.\n{}", self.summary.size(), self.detection)?;
        self.changes
            .iter()
            .try_for_each(|changes| writeln!(out, "{} from the baseline.", count(changes.len(), "change")))?;
        for (rank, moment) in self.moments.iter().take(NAMED_MOMENTS).enumerate() {
            out.write_str(if rank == 0 { "Worth discussing:\n" } else { "" })?;
            let doubt = if moment.kind == MomentKind::Rare { " (rare, but may be chance)" } else { "" };
            writeln!(out, "{:>4}. {}{doubt}\n      {}", rank + 1, printable(&moment.title), printable(&moment.text))?;
        }
        Ok(())
    }
}
