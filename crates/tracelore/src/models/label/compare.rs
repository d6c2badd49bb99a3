//! Every method on the same folds: the thesis's Table 1, measured.

use std::time::Instant;

use super::examples::{event_count, folds};
use super::fit::TrainingSet;
use super::tune::tuned_fit;
use super::{LabelMethod, LabelOptions, Labeller};
use crate::log::Log;
use crate::progress::Quiet;
use crate::words::{count, thousands};
use crate::{Error, Progress, Result, Table};

/// Methods are compared on a sample of so many events, of which so many are tested if there are folds enough.
const SAMPLE: [usize; 2] = [50_000, 10_000];

/// How one method did on held-out events.
#[derive(Clone, Debug)]
pub struct MethodTrial {
    /// The method.
    pub method: LabelMethod,
    /// The share of events that it labelled rightly.
    pub accuracy: f64,
    /// The time that it took to learn from one fold, choosing its settings included.
    pub learning_seconds: f64,
    /// The time that it took to label an event.
    pub labelling_microseconds: f64,
}

/// The outcome of [`Labeller::compare`].
#[derive(Clone, Debug)]
pub struct MethodComparison {
    /// One for each method, the most accurate first.
    pub trials: Vec<MethodTrial>,
}

/// What speaks for a method and against it, after the thesis.
fn verdict(method: LabelMethod) -> [&'static str; 2] {
    match method {
        LabelMethod::Window => ["any classifier will do", "ignores how labels follow each other"],
        LabelMethod::RecurrentWindow => ["sees its earlier labels", "a mistake is passed on"],
        LabelMethod::Hmm => ["trains in one pass", "sees no distant events"],
        LabelMethod::Memm | LabelMethod::Iohmm => ["can use distant events", "label bias"],
        LabelMethod::Crf => ["no label bias", "converges slowly"],
        LabelMethod::Lstm => ["finds its own features", "needs many examples"],
    }
}

impl MethodComparison {
    /// A row for each trial.
    pub fn table(&self) -> Table<'_> {
        let rows = self.trials.iter().map(|trial| {
            let figures = [trial.accuracy, trial.learning_seconds, trial.labelling_microseconds].map(Into::into);
            [trial.method.to_string().into()]
                .into_iter()
                .chain(figures)
                .chain(verdict(trial.method).map(Into::into))
                .collect()
        });
        Table::new(&["method", "accuracy", "learn_seconds", "label_microseconds", "strength", "weakness"], rows)
    }
}

impl Labeller {
    /// Cross-validates every method on the labelled events of `log`. The method in `options` is ignored.
    ///
    /// # Errors
    ///
    /// As [`Labeller::learn`], and if too few events have a label to hold any out.
    pub fn compare(log: &Log, options: &LabelOptions, progress: &dyn Progress) -> Result<MethodComparison> {
        MethodComparison::of(&TrainingSet::of(log, options, progress)?, options, progress)
    }

    /// Learns by the method that wins [`Labeller::compare`].
    ///
    /// # Errors
    ///
    /// As [`Labeller::compare`].
    pub fn learn_best(log: &Log, options: &LabelOptions, progress: &dyn Progress) -> Result<(Self, MethodComparison)> {
        let training = TrainingSet::of(log, options, progress)?;
        let comparison = MethodComparison::of(&training, options, progress)?;
        let options = LabelOptions { method: comparison.trials[0].method, ..options.clone() };
        Ok((Self::fit(training, log, &options, progress)?, comparison))
    }
}

impl MethodComparison {
    fn of(training: &TrainingSet, options: &LabelOptions, progress: &dyn Progress) -> Result<Self> {
        let quiet = Quiet::new(progress);
        let folds = folds(&training.examples.stretches, SAMPLE, options.seed);
        if folds.is_empty() {
            return Err(Error::Unsuitable(
                "too few events have a label to hold any out; label more, or name a method".to_owned(),
            ));
        }
        let tested: usize = folds.iter().map(|fold| event_count(&fold.test)).sum();
        let learned = thousands(event_count(&folds[0].train));
        progress.remark(&format!(
            "Testing on {} in {}, each after learning from about {learned}.",
            count(tested, "event"),
            count(folds.len(), "fold")
        ));
        let mut trials = Vec::new();
        for method in LabelMethod::NAMES {
            let (options, mut right, mut seconds) =
                (LabelOptions { method: method.parse()?, ..options.clone() }, 0.0, [0.0; 2]);
            progress.begin(&format!("Trying method {method}"), Some(folds.len() as u64));
            for fold in &folds {
                let begun = Instant::now();
                let fit = tuned_fit(training, &fold.train, &options, &quiet)?;
                let learned = begun.elapsed();
                right += fit.test(training, &fold.test, |truth, label, _| (label == truth).into(), &quiet)?;
                seconds = [seconds[0] + learned.as_secs_f64(), seconds[1] + (begun.elapsed() - learned).as_secs_f64()];
                progress.step(1)?;
            }
            trials.push(MethodTrial {
                method: options.method,
                accuracy: right / tested as f64,
                learning_seconds: seconds[0] / folds.len() as f64,
                labelling_microseconds: 1e6 * seconds[1] / tested as f64,
            });
        }
        // A tie goes to the usual method.
        trials.sort_by_key(|trial| trial.method != LabelMethod::default());
        trials.sort_by(|one, other| other.accuracy.total_cmp(&one.accuracy));
        Ok(Self { trials })
    }
}
