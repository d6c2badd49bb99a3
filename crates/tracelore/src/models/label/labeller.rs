//! A fitted labeller, and its saved form.

use serde::{Deserialize, Serialize};

use super::examples::{MAX_LABELS, Stretch};
use super::features::{Features, Sheet};
use super::fit::{Fit, TrainingSet};
use super::methods::{SavedWeights, Weights};
use super::tune::tuned_fit;
use super::{LabelMethod, LabelOptions, Labelling};
use crate::formats::ReadOptions;
use crate::log::{Log, Reading};
use crate::secrets::Masker;
use crate::{Progress, Result};

/// A model that gives each event a label. It prints as its method and size.
///
/// ```
/// use tracelore::formats::{ReadOptions, read_from};
/// use tracelore::models::{LabelOptions, Labeller};
/// use tracelore::Silent;
///
/// let text = "case,event,label\n1,start,up\n1,beat,up\n1,stop,down\n1,beat,down\n2,stop,\n2,beat,\n";
/// let log = read_from("log.csv", text.as_bytes(), &ReadOptions::default().for_labelling(), &Silent)?;
/// let labeller = Labeller::learn(&log, &LabelOptions::default(), &Silent)?;
/// assert_eq!(labeller.label(&log, &Silent)?.of(4).0, "down");
/// # Ok::<(), tracelore::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Labeller {
    pub(super) about: About,
    pub(super) fit: Fit,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct About {
    /// The attribute that held the labels.
    pub column: String,
    /// Sorted.
    pub labels: Vec<String>,
    /// Labels × labels: how often one followed another.
    pub follows: Vec<u32>,
    reading: Option<Reading>,
    /// Whether it knows its words with their secrets masked.
    is_masked: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedLabeller {
    method: LabelMethod,
    about: About,
    objective: Option<f64>,
    features: Features,
    weights: SavedWeights,
}

impl Labeller {
    /// Learns from the events of `log` that have a label. Read it with [`ReadOptions::for_labelling`].
    ///
    /// # Errors
    ///
    /// `Error::Usage` if an option is out of range, and `Error::Unsuitable` or `Error::Limit` if the log cannot be
    /// learned from.
    pub fn learn(log: &Log, options: &LabelOptions, progress: &dyn Progress) -> Result<Self> {
        Self::fit(TrainingSet::of(log, options, progress)?, log, options, progress)
    }

    pub(super) fn fit(
        training: TrainingSet,
        log: &Log,
        options: &LabelOptions,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let fit = tuned_fit(&training, &training.examples.stretches, options, progress)?;
        let (follows, reading) = (training.examples.follows(), log.stored_reading(options.keep_secrets));
        Ok(Self {
            about: About {
                column: training.examples.column,
                labels: training.examples.labels,
                follows,
                reading,
                is_masked: training.is_masked,
            },
            fit,
        })
    }

    /// The labels that it knows, sorted.
    pub fn labels(&self) -> &[String] {
        &self.about.labels
    }

    /// `options`, set to read a log in the way that this labeller's own was read.
    pub fn read_options(&self, options: ReadOptions) -> ReadOptions {
        ReadOptions {
            like: self.about.reading.clone(),
            label: Some(self.about.column.clone()),
            ..options.for_labelling()
        }
    }

    /// Gives every event of `log` its likeliest label. Labels that the log has play no part.
    ///
    /// # Errors
    ///
    /// If the log lacks an attribute that the labeller needs.
    pub fn label<'a>(&'a self, log: &'a Log, progress: &dyn Progress) -> Result<Labelling<'a>> {
        let choose = |label: usize, probabilities: &[f64]| (label as u8, probabilities[label].min(1.0));
        let labelling = Labelling::new(log, &self.about, self.each(log, choose, progress)?);
        labelling.agreement().iter().for_each(|remark| progress.remark(remark));
        Ok(labelling)
    }

    /// For each event of `log`, the probability of each of [`Labeller::labels`]. A passive event has none.
    ///
    /// # Errors
    ///
    /// If the log lacks an attribute that the labeller needs.
    pub fn probabilities(&self, log: &Log, progress: &dyn Progress) -> Result<Vec<Vec<f64>>> {
        Ok(log.with_passive(self.each(log, |_, probabilities| probabilities.to_vec(), progress)?, Vec::new()))
    }

    fn each<T: Send>(
        &self,
        log: &Log,
        judge: impl Fn(usize, &[f64]) -> T + Sync,
        progress: &dyn Progress,
    ) -> Result<Vec<T>> {
        let log = log.active();
        progress.begin("Labelling", Some(log.event_count() as u64));
        let mut sheet = Sheet::read(log, self.fit.features.fields.clone())?;
        if self.about.is_masked {
            sheet.mask(&Masker::of_names());
        }
        let cases: Vec<Stretch> = log.cases().map(|case| Stretch { events: case.clone(), case }).collect();
        self.fit.apply(
            &sheet,
            &self.about.labels,
            &cases,
            |_, label, probabilities| judge(label, probabilities),
            progress,
        )
    }

    pub(crate) fn save(&self) -> SavedLabeller {
        let Fit { method, features, weights, objective } = &self.fit;
        let (about, features) = (self.about.clone(), features.clone());
        SavedLabeller { method: *method, about, objective: *objective, features, weights: weights.save() }
    }

    pub(crate) fn load(SavedLabeller { method, about, objective, features, weights }: SavedLabeller) -> Option<Self> {
        let labels = about.labels.len();
        let is_sound =
            (2..=MAX_LABELS).contains(&labels) && about.follows.len() == labels * labels && features.is_sound();
        let weights = is_sound.then(|| Weights::load(weights, &features, labels))??;
        Some(Self { about, fit: Fit { method, features, weights, objective } })
    }
}
