//! Choosing the context and the penalty on held-out events.

use rayon::prelude::*;

use super::examples::{Fold, Stretch, event_count, folds};
use super::features::Reach;
use super::fit::{Fit, Settings, TrainingSet};
use super::{LabelMethod, LabelOptions};
use crate::progress::Quiet;
use crate::{Progress, Result};

/// Settings are chosen on a sample of so many events, of which so many are tested if there are folds enough.
const SAMPLE: [usize; 2] = [20_000, 3000];
const USUAL: Settings = Settings { reach: Reach { context: 2, combines: true }, c2: 1.0 };
const CONTEXTS: [usize; 3] = [0, 2, 7];
/// The penalty moves by this factor, and stays within these bounds.
const STEP: f64 = 4.0;
const PENALTIES: [f64; 2] = [0.01, 1000.0];
/// Another setting must lower the held-out error by this share.
const LEAST_GAIN: f64 = 0.002;
/// A penalty that is known only roughly is not worth fitting to as closely as one that was asked for.
const TRIAL_TOLERANCE: f64 = 3e-3;
const CHOSEN_TOLERANCE: f64 = 1e-3;
const GIVEN_TOLERANCE: f64 = 5e-6;

/// The best settings so far, and their error.
struct Search<'a> {
    training: &'a TrainingSet,
    options: &'a LabelOptions,
    folds: Vec<Fold>,
    best: (Settings, f64),
    progress: &'a dyn Progress,
}

/// Brier's score: the squared distance from the truth. Unlike the log-loss, it is not ruled by a few wrong labels.
fn squared_error(label: usize, _chosen: usize, probabilities: &[f64]) -> f64 {
    probabilities.iter().map(|chance| chance * chance).sum::<f64>() + 1.0 - 2.0 * probabilities[label]
}

impl Search<'_> {
    /// Whether `settings` are the best so far.
    fn tries(&mut self, settings: Settings) -> Result<bool> {
        let quiet = Quiet::new(self.progress);
        let error = |fold: &Fold| {
            let fit = self.training.fit(&fold.train, self.options, settings, TRIAL_TOLERANCE, &quiet)?;
            fit.test(self.training, &fold.test, squared_error, &quiet)
        };
        let error: f64 = self.folds.par_iter().map(error).collect::<Result<Vec<_>>>()?.into_iter().sum();
        let is_best = error < (1.0 - LEAST_GAIN) * self.best.1;
        self.best = if is_best { (settings, error) } else { self.best };
        self.progress.step(1).map(|()| is_best)
    }

    fn vary_penalty(&mut self) -> Result<()> {
        let before = self.best.0.c2;
        for factor in [STEP, STEP.recip()] {
            while self.options.c2.is_none()
                && (self.best.0.c2 - before) * (factor - 1.0) >= 0.0
                && (PENALTIES[0]..=PENALTIES[1]).contains(&(self.best.0.c2 * factor))
                && self.tries(Settings { c2: self.best.0.c2 * factor, ..self.best.0 })?
            {}
        }
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        self.tries(self.best.0)?;
        self.vary_penalty()?;
        let (first, given) = (self.best.0, self.options.context);
        for context in CONTEXTS.into_iter().take(if given.is_some() { 1 } else { CONTEXTS.len() }) {
            for reach in [true, false].map(|combines| Reach { context: given.unwrap_or(context), combines }) {
                if self.options.templates.is_none() && reach != first.reach {
                    self.tries(Settings { reach, ..first })?;
                }
            }
        }
        if self.best.0 == first { Ok(()) } else { self.vary_penalty() }
    }
}

/// Learns from `stretches`, with whatever `options` leave open chosen on some of them.
pub(super) fn tuned_fit(
    training: &TrainingSet,
    stretches: &[Stretch],
    options: &LabelOptions,
    progress: &dyn Progress,
) -> Result<Fit> {
    let reach = Reach { context: options.context.unwrap_or(USUAL.reach.context), ..USUAL.reach };
    let mut settings = Settings { reach, c2: options.c2.unwrap_or(USUAL.c2) };
    // The HMM and the LSTM have neither setting, and an IOHMM takes too long to fit so often.
    let has_choice = !matches!(options.method, LabelMethod::Hmm | LabelMethod::Iohmm | LabelMethod::Lstm)
        && (options.c2.is_none() || options.templates.is_none());
    let folds = folds(stretches, SAMPLE, options.seed);
    if has_choice && folds.iter().map(|fold| event_count(&fold.test)).sum::<usize>() >= 50 {
        progress.begin("Choosing the features and the penalty", None);
        let mut search = Search { training, options, folds, best: (settings, f64::INFINITY), progress };
        search.run()?;
        settings = search.best.0;
        let is_context_open = options.templates.is_none() && options.context.is_none();
        let context = is_context_open.then(|| format!(" ⟨context={}⟩", settings.reach.context));
        let chosen: String =
            context.into_iter().chain(options.c2.is_none().then(|| format!(" ⟨c2={}⟩", settings.c2))).collect();
        if !chosen.is_empty() {
            progress.remark(&format!("Chosen on held-out events:{chosen}."));
        }
    }
    progress.begin("Learning the labels", None);
    training.fit(
        stretches,
        options,
        settings,
        if options.c2.is_some() { GIVEN_TOLERANCE } else { CHOSEN_TOLERANCE },
        progress,
    )
}
