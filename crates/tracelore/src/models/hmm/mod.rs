//! Hidden Markov models (the thesis, sections 3.2 to 4.3), with delays and endings.

mod baum_welch;
mod corpus;
mod curves;
mod layout;
mod model;
mod options;
mod parameters;
mod select;
mod starts;
#[cfg(test)]
mod tests;
mod views;

use rayon::prelude::*;

pub use curves::{Curve, History, Trial};
pub(crate) use model::{Hmm, SavedHmm};
pub use options::{HmmOptions, StateRange};

use super::cases::{Cases, Fold};
use super::model::Fitted;
use crate::progress::Quiet;
use crate::words::thousands;
use crate::{Error, Progress, Result};
use baum_welch::Fit;
use corpus::{CaseRows, Corpus};
use layout::Layout;
use parameters::Parameters;
use select::{Selection, cross_validate};
use starts::{Race, best_of};

/// The size is chosen on a sample of about this many events.
const SAMPLED_EVENTS: usize = 60_000;
/// The sizes that the usual range is widened by.
const WIDER: [usize; 4] = [13, 16, 24, 32];
/// The sizes that are tried when only the likelihood matters.
const LADDER: [usize; 12] = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96];
/// That climb starts no new size after this much work, in events times states squared.
const LADDER_WORK: f64 = 6e10;
/// Nor does it try a model whose transitions would not stay in a core's cache.
const LADDER_TRANSITIONS: usize = 1 << 16;
/// The most transition probabilities in a model.
const MAX_TRANSITIONS: usize = 4 << 20;

pub(crate) fn learn(cases: &Cases, options: &HmmOptions, seed: u64, progress: &dyn Progress) -> Result<Hmm> {
    options.check()?;
    if let Some(start) = &options.start {
        let Fitted::Hmm(hmm) = &start.fitted else {
            return Err(Error::Usage("the model to start from must be an HMM".to_owned()));
        };
        let parameters = hmm.saved.parameters.clone();
        return finish(
            cases,
            Layout::of(&parameters, cases.shape()),
            vec![parameters],
            Vec::new(),
            options,
            seed,
            progress,
        );
    }
    let layout = Layout { shape: cases.shape(), emits_on_transitions: options.emits_on_transitions };
    let range = options.states.unwrap_or(StateRange::USUAL);
    if transition_count(layout, range.most) > MAX_TRANSITIONS {
        return Err(Error::Unsuitable(
            "with so many event types, emitting on transitions needs fewer --states".to_owned(),
        ));
    }
    let sample = cases.sample(SAMPLED_EVENTS, seed);
    let folds = if range.least < range.most { sample.with_events().folds(options.folds, seed) } else { Vec::new() };
    if folds.is_empty() {
        let options = HmmOptions { states: Some(StateRange::only(range.least)), ..options.clone() };
        return finish(cases, layout, Vec::new(), Vec::new(), &options, seed, progress);
    }
    if sample.event_count() < cases.event_count() {
        progress.remark(&format!(
            "The number of states is chosen on a sample of {} events.",
            thousands(sample.event_count())
        ));
    }
    let next_size = |trials: &[Trial], _| match trials.last() {
        None => Some(range.least),
        Some(last) if last.states < range.most => Some(last.states + 1),
        Some(last) => {
            let widens = options.states.is_none()
                && curves::best(trials) + 1 == trials.len()
                && curves::simplest(trials) + 3 >= trials.len();
            WIDER
                .into_iter()
                .find(|&wider| widens && wider > last.states && transition_count(layout, wider) <= MAX_TRANSITIONS)
        }
    };
    let Selection { trials, mut fitted } = cross_validate(&folds, layout, options, seed, next_size, progress)?;
    finish(cases, layout, fitted.swap_remove(curves::simplest(&trials)), trials, options, seed, progress)
}

/// The best HMM on the `folds` that `learn auto` compares kinds on, ready to be fitted to all cases.
pub(crate) struct Contender {
    layout: Layout,
    trials: Vec<Trial>,
    fitted: Vec<Parameters>,
}

impl Contender {
    /// Climbs through ever larger sizes until they stop getting better. None if the alphabet is too large.
    pub fn search(
        folds: &[Fold],
        emits_on_transitions: bool,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Option<Self>> {
        let layout = Layout { shape: folds[0].train.shape(), emits_on_transitions };
        let next_size = |trials: &[Trial], work: f64| {
            // A small size that fails may just have been unlucky, and another try costs little.
            let patience = if work < LADDER_WORK / 10.0 { 2 } else { 1 };
            let is_promising = trials.len() <= curves::best(trials) + patience && work < LADDER_WORK;
            LADDER
                .get(trials.len())
                .copied()
                .filter(|&states| is_promising && transition_count(layout, states) <= LADDER_TRANSITIONS)
        };
        let Selection { trials, mut fitted } =
            cross_validate(folds, layout, &Self::options(), seed, next_size, progress)?;
        Ok((!trials.is_empty()).then(|| Self { layout, fitted: fitted.swap_remove(curves::best(&trials)), trials }))
    }

    fn options() -> HmmOptions {
        HmmOptions { restarts: 2, ..HmmOptions::default() }
    }

    /// The model that was fitted to the training cases of `fold`, which is at `place` among the folds.
    pub fn of_fold(&self, place: usize, fold: &Fold) -> Hmm {
        Hmm::new(
            SavedHmm::new(self.fitted[place].clone(), Vec::new(), &fold.train, History::default()),
            self.layout.shape,
        )
    }

    pub fn finish(self, cases: &Cases, seed: u64, progress: &dyn Progress) -> Result<Hmm> {
        finish(cases, self.layout, self.fitted, self.trials, &Self::options(), seed, progress)
    }
}

fn transition_count(layout: Layout, states: usize) -> usize {
    states.pow(2) * if layout.emits_on_transitions { layout.shape.symbols + 1 } else { 1 }
}

/// The fit on all cases, from the best of `starts` or, if there are none, from random ones.
fn finish(
    cases: &Cases,
    layout: Layout,
    starts: Vec<Parameters>,
    trials: Vec<Trial>,
    options: &HmmOptions,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Hmm> {
    progress.begin("Fitting the HMM", None);
    let rows = CaseRows::new(cases, layout);
    let corpus = &Corpus::new(&rows);
    let fit = match options.states.filter(|_| starts.is_empty()) {
        Some(range) => Race { corpus, held_out: None, options, seed }.best_fit(range.least, None, progress)?,
        None => {
            let begun = starts.into_par_iter().map(|start| Fit::new(corpus, None, options, start)).collect();
            best_of(begun).run(usize::MAX, &Quiet::with_bars(progress))?
        }
    };
    if !fit.has_converged && options.tolerance > 0.0 {
        progress.remark(&format!(
            "The fit was still improving when its {} iterations ran out; --iterations allows more.",
            options.iterations
        ));
    }
    let order = if options.start.is_some() {
        (0..fit.parameters.states()).collect()
    } else {
        views::reading_order(&fit.parameters)
    };
    let visits = order.iter().map(|&state| fit.counts.events.row(state).iter().sum()).collect();
    let mut history = History { trials, final_fit: fit.curve, converged: fit.has_converged };
    history.round();
    Ok(Hmm::new(SavedHmm::new(fit.parameters.rearranged(&order), visits, cases, history), layout.shape))
}
