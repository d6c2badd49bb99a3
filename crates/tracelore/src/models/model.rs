//! A fitted model of any kind, and the one interface to them all.

use super::automaton::{AutomatonOptions, Method};
use super::cases::Cases;
use super::encoding::Encoding;
use super::graph::Graph;
use super::hmm::{History, Hmm, HmmOptions};
use super::kinds::{Fitted, Learner, with_process};
use super::options::{BinChoice, Endings, LearnOptions};
use super::process::Process;
use super::step_delays::{StepDelays, sketch_steps};
use super::timing::Timing;
use super::training::{Training, refuse_measurements};
use crate::formats::ReadOptions;
use crate::log::Log;
use crate::{Error, Progress, Result, Table};

impl Learner {
    fn is_paper(&self) -> bool {
        matches!(self, Self::Automaton(AutomatonOptions { method: Method::RtiPlus, .. }))
    }

    /// The endings that it learns when these are `asked` for.
    pub(crate) fn endings(&self, asked: Endings) -> Result<Endings> {
        if self.is_paper() && asked == Endings::All {
            return Err(Error::Usage("rti-plus has no endings; drop ⟨endings⟩, or choose another method".to_owned()));
        }
        Ok(if self.is_paper() { Endings::None } else { asked })
    }

    /// Makes any change that it needs to the usual `encoding`.
    pub(crate) fn adapt(&self, encoding: &mut Encoding) {
        encoding.timing.iter_mut().filter(|_| self.is_paper()).for_each(Timing::flatten);
    }
}

impl Fitted {
    pub(crate) fn as_hmm(&self) -> Option<&Hmm> {
        if let Self::Hmm(hmm) = self { Some(hmm) } else { None }
    }
}

/// A generative model of cases: which event comes next, after what delay, and when the case ends.
///
/// It prints as its kind and size.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) encoding: Encoding,
    pub(crate) fitted: Fitted,
    pub(crate) delays: Box<StepDelays>,
}

impl Model {
    /// Learns from the cases of `log`, or from its positive cases if it is labelled.
    ///
    /// # Errors
    ///
    /// `Error::Usage` if an option is out of range, and `Error::Unsuitable` or `Error::Limit` if the log cannot be
    /// learned from.
    pub fn learn(log: &Log, learner: &Learner, options: &LearnOptions, progress: &dyn Progress) -> Result<Self> {
        refuse_measurements(log)?;
        let endings = learner.endings(options.endings)?;
        let mut training = Training::new(log, &LearnOptions { endings, ..options.clone() }, None, progress)?;
        learner.adapt(&mut training.encoding);
        if let Learner::Hmm(HmmOptions { weights, start, .. }) = learner {
            if start.is_some() && options.bins != BinChoice::default() {
                return Err(Error::Usage("a model to start from fixes the bins; drop ⟨bins⟩".to_owned()));
            }
            if let Some(start) = start {
                training = training.in_terms_of(log, &start.encoding, progress);
            }
            match weights {
                Some(weights) if weights.len() == log.case_count() => training.weigh(weights),
                Some(_) => return Err(Error::Usage("there must be one weight for each case".to_owned())),
                None => {}
            }
        }
        let fitted = learner.fit(&training.cases(), options.seed, progress)?;
        Ok(Self::of(fitted, &training.cases(), options.seed))
    }

    /// Learns a model that is only looked at. All but the `most_types` commonest event types count as one.
    pub(crate) fn learn_overview(
        log: &Log,
        learner: &Learner,
        options: &LearnOptions,
        most_types: usize,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let training = Training::new(log, options, Some(most_types), progress)?;
        let cases = training.cases();
        Ok(Self::with_step_delays(learner.fit(&cases, options.seed, progress)?, &cases))
    }

    fn with_step_delays(fitted: Fitted, cases: &Cases) -> Self {
        let mut delays = StepDelays::default();
        if cases.encoding.timing.is_some() {
            delays = StepDelays::of_steps(&sketch_steps(cases));
            with_process!(&fitted, process => delays.add_states(process, cases));
        }
        Self { encoding: cases.encoding.clone(), fitted, delays: delays.into() }
    }

    /// The model of what was `fitted` to `cases`, with their delays.
    pub(super) fn of(fitted: Fitted, cases: &Cases, seed: u64) -> Self {
        let mut model = Self::with_step_delays(fitted, cases);
        if !model.delays.is_empty() {
            with_process!(&model.fitted, process => model.delays.add_situations(process, cases, seed));
        }
        model
    }

    /// Says so if the model was learned from a log, but has only its bins to give delays by.
    #[doc(hidden)]
    pub fn remark_on_rough_delays(&self, progress: &dyn Progress) {
        if self.delays.is_empty() && self.encoding.timing.is_some() && self.encoding.reading.is_some() {
            progress.remark(
                "This model's delays come from bins that all steps share. Learn it again to get each step's own.",
            );
        }
    }

    /// `options`, set to read a log in the way that this model's own was read.
    pub fn read_options(&self, options: ReadOptions) -> ReadOptions {
        self.encoding.read_options(options)
    }

    /// For an HMM, its number of states and the record of its training.
    pub fn history(&self) -> Option<(usize, &History)> {
        self.fitted.as_hmm().map(|hmm| (hmm.state_count(), &hmm.saved.history))
    }

    /// The states and transitions, to draw.
    pub fn graph(&self) -> Graph {
        with_process!(&self.fitted, process => process.graph(&self.encoding, &self.delays))
    }

    /// The transitions, a row for each.
    pub fn table(&self) -> Table<'_> {
        with_process!(&self.fitted, process => process.table(&self.encoding))
    }
}

impl std::fmt::Display for Model {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&with_process!(&self.fitted, process => process.describe()))
    }
}
