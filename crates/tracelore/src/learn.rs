//! Everything that can be learned from a log, as one job.

use crate::detect::{Profile, ProfileOptions};
use crate::formats::ReadOptions;
use crate::models::{Acceptor, AcceptorOptions, AnyModel, HmmOptions, LabelOptions, Labeller, LearnOptions, Learner};
use crate::{Log, Model, Progress, Result, Table};

/// What to learn, and how.
#[derive(Clone, Debug)]
pub enum LearningTask {
    /// A generative model of one kind.
    Model(Learner, LearnOptions),
    /// An HMM whose cases count as many times as the named attribute says.
    WeightedHmm(HmmOptions, LearnOptions, String),
    /// A generative model of the kind that best predicts held-out cases.
    BestModel(LearnOptions),
    /// An acceptor.
    Acceptor(AcceptorOptions),
    /// A labeller of one method.
    Labeller(LabelOptions),
    /// A labeller of the method that does best on held-out events.
    BestLabeller(LabelOptions),
    /// A profile of normal behaviour.
    Profile(ProfileOptions),
}

/// What a [`LearningTask`] makes.
#[derive(Clone, Debug)]
pub enum Learned {
    /// A model of any sort.
    Model(Box<AnyModel>),
    /// A profile.
    Profile(Box<Profile>),
}

impl LearningTask {
    /// An HMM, whose cases are weighed by the attribute `weight` if one is named.
    pub fn hmm(own: HmmOptions, options: LearnOptions, weight: Option<String>) -> Self {
        match weight {
            Some(weight) => Self::WeightedHmm(own, options, weight),
            None => Self::Model(Learner::Hmm(own), options),
        }
    }

    /// `options`, set to read just what this task needs.
    pub fn read_options(&self, options: ReadOptions) -> ReadOptions {
        let options = ReadOptions { skip_attributes: !matches!(self, Self::WeightedHmm(..)), ..options };
        match self {
            Self::Profile(profile) => profile.read_options(options),
            Self::Acceptor(_) => ReadOptions { finds_label: true, ..options },
            Self::Labeller(_) | Self::BestLabeller(_) => options.for_labelling(),
            Self::Model(..) | Self::WeightedHmm(..) | Self::BestModel(_) => options,
        }
    }

    /// Learns from `log`, and passes any comparison of kinds or methods to `show`.
    ///
    /// # Errors
    ///
    /// Those of the learner that does the task, and those of `show`.
    pub fn run(&self, log: &Log, show: impl FnOnce(Table) -> Result<()>, progress: &dyn Progress) -> Result<Learned> {
        let model = match self {
            Self::Profile(options) => return Ok(Learned::Profile(Profile::learn(log, options, progress)?.into())),
            Self::Model(learner, options) => AnyModel::Generative(Model::learn(log, learner, options, progress)?),
            Self::WeightedHmm(own, options, weight) => {
                let learner = Learner::Hmm(HmmOptions { weights: Some(log.case_numbers(weight)?), ..own.clone() });
                AnyModel::Generative(Model::learn(log, &learner, options, progress)?)
            }
            Self::BestModel(options) => {
                let comparison = Model::learn_best(log, options, progress)?;
                show(comparison.table())?;
                AnyModel::Generative(comparison.model)
            }
            Self::Acceptor(options) => AnyModel::Acceptor(Acceptor::learn(log, options, progress)?),
            Self::Labeller(options) => AnyModel::Labeller(Labeller::learn(log, options, progress)?),
            Self::BestLabeller(options) => {
                let (labeller, comparison) = Labeller::learn_best(log, options, progress)?;
                show(comparison.table())?;
                AnyModel::Labeller(labeller)
            }
        };
        Ok(Learned::Model(model.into()))
    }
}
