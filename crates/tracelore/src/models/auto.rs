//! Choosing the kind of model on held-out cases. All kinds get the same folds, bins and terms.

use rayon::prelude::*;

use super::cases::{Cases, Fold};
use super::hmm::Candidate;
use super::kinds::{Fitted, Learner, with_process};
use super::model::Model;
use super::process::Process;
use super::training::{Training, refuse_measurements};
use super::{AutomatonOptions, LearnOptions, MarkovOptions};
use crate::log::Log;
use crate::progress::Quiet;
use crate::{Error, Progress, Result, Table};

/// Kinds are compared on a sample of about this many events.
const SAMPLED_EVENTS: usize = 500_000;
const FOLDS: usize = 8;
/// Folds are used until this many events have been held out.
const HELD_OUT_EVENTS: usize = 8_000;

/// How one kind of model did on held-out cases.
#[derive(Clone, Debug)]
pub struct Entry {
    /// `automaton`, `markov` or `hmm`.
    pub kind: &'static str,
    /// What was learned on the first fold.
    pub description: String,
    /// The log-likelihood of the held-out cases, per event.
    pub per_event: f64,
}

/// The outcome of [`Model::learn_best`].
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The winner, fitted to all cases.
    pub model: Model,
    /// Every kind, the winner first.
    pub entries: Vec<Entry>,
}

impl Comparison {
    /// A row for each entry.
    pub fn table(&self) -> Table<'_> {
        let rows = self.entries.iter().enumerate().map(|(rank, entry)| {
            vec![entry.kind.into(), entry.per_event.into(), (rank == 0).into(), entry.description.as_str().into()]
        });
        Table::new(&["kind", "held_out_per_event", "chosen", "model"], rows)
    }
}

/// How to fit an entry to all cases, should it win.
enum Refit {
    Anew(Learner),
    Onward(Candidate),
}

impl Model {
    /// Learns whichever of an automaton, a Markov chain and an HMM best predicts held-out cases.
    ///
    /// # Errors
    ///
    /// As [`Model::learn`], and if the log is too small to hold any of it out.
    pub fn learn_best(log: &Log, options: &LearnOptions, progress: &dyn Progress) -> Result<Comparison> {
        refuse_measurements(log)?;
        let (training, seed) = (Training::new(log, options, None, progress)?, options.seed);
        let cases = training.cases();
        let folds = used_folds(&cases.sample(SAMPLED_EVENTS, seed), seed)?;
        let mut entries = Vec::new();
        for (kind, learner) in [
            ("automaton", Learner::Automaton(AutomatonOptions::default())),
            ("markov", Learner::Markov(MarkovOptions::default())),
        ] {
            progress.begin(&format!("Trying kind {kind}"), None);
            let fitted: Vec<Fitted> = folds
                .par_iter()
                .map(|fold| learner.fit(&fold.train, seed, &Quiet::new(progress)))
                .collect::<Result<_>>()?;
            entries.push((entry(kind, &fitted, &folds), Refit::Anew(learner)));
        }
        for emits_on_transitions in [false, true] {
            if let Some(candidate) = Candidate::search(&folds, emits_on_transitions, seed, progress)? {
                let fitted: Vec<Fitted> =
                    folds.iter().enumerate().map(|(place, fold)| Fitted::Hmm(candidate.of_fold(place, fold))).collect();
                entries.push((entry("hmm", &fitted, &folds), Refit::Onward(candidate)));
            }
        }
        entries.sort_by(|one, other| other.0.per_event.total_cmp(&one.0.per_event));
        let (entries, mut refits): (Vec<Entry>, Vec<Refit>) = entries.into_iter().unzip();
        let fitted = match refits.swap_remove(0) {
            Refit::Anew(learner) => learner.fit(&cases, seed, progress)?,
            Refit::Onward(candidate) => Fitted::Hmm(candidate.finish(&cases, seed, &Quiet::with_bars(progress))?),
        };
        Ok(Comparison { model: Self::of(fitted, &cases, seed), entries })
    }
}

fn used_folds<'a>(cases: &Cases<'a>, seed: u64) -> Result<Vec<Fold<'a>>> {
    let mut folds = cases.folds(FOLDS, seed);
    folds.retain(|fold| fold.train.event_count() > 0 && fold.test.event_count() > 0);
    let held_out = folds.first().map(|fold| fold.test.event_count()).ok_or_else(|| {
        Error::Unsuitable(
            "the log is too small to hold any of it out; choose a kind yourself, such as a Markov chain".to_owned(),
        )
    })?;
    folds.truncate(HELD_OUT_EVENTS.div_ceil(held_out));
    Ok(folds)
}

fn entry(kind: &'static str, fitted: &[Fitted], folds: &[Fold]) -> Entry {
    let scores = fitted
        .iter()
        .zip(folds)
        .map(|(fitted, fold)| with_process!(fitted, process => process.log_likelihood(&fold.test)));
    let events: usize = folds.iter().map(|fold| fold.test.event_count()).sum();
    Entry {
        kind,
        description: with_process!(&fitted[0], process => process.describe()),
        per_event: scores.sum::<f64>() / events as f64,
    }
}
