//! Hidden Markov models (the thesis, sections 3.2 to 4.3), with delays and endings.

mod baum_welch;
mod candidate;
mod corpus;
mod curves;
pub(crate) mod distributed;
mod final_fit;
mod layout;
mod matrices;
mod model;
mod options;
mod parameters;
mod select;
mod starts;
#[cfg(test)]
mod tests;
mod textbook;
mod views;

pub(crate) use candidate::Candidate;
pub(crate) use corpus::OwnedCorpus;
pub use curves::{Curve, History, Trial};
pub use matrices::Matrices;
pub(crate) use model::{Hmm, SavedHmm};
pub use options::{HmmOptions, StateRange};
pub(crate) use parameters::Parameters;
pub use textbook::{BaumWelch, Observations, TextbookHmm};

use super::cases::Cases;
use super::encoding::Encoding;
use super::kinds::Kind;
use crate::words::thousands;
use crate::{Error, Progress, Result};
use final_fit::FinalFit;
use layout::LatticeLayout;
use select::{Selection, cross_validate};

/// The size is chosen on a sample of about this many events.
const SAMPLED_EVENTS: usize = 60_000;
/// The sizes that the usual range is widened by.
const WIDER: [usize; 4] = [13, 16, 24, 32];
/// No wider size is begun after this much work, in events times states squared.
const WIDENING_WORK: f64 = 2e10;
/// The most transition probabilities in a model.
const MAX_TRANSITIONS: usize = 4 << 20;

impl Kind for Hmm {
    type Options = HmmOptions;
    type Saved = SavedHmm;

    fn learn(cases: &Cases, options: &HmmOptions, seed: u64, progress: &dyn Progress) -> Result<Self> {
        options.check()?;
        let final_fit = FinalFit { cases, options, seed, progress };
        if let Some(start) = options.start_parameters()? {
            return final_fit.resume(vec![start], Vec::new());
        }
        let layout = LatticeLayout { shape: cases.shape(), emits_on_transitions: options.emits_on_transitions };
        let range = options.states.unwrap_or(StateRange::USUAL);
        if layout.transition_count(range.most) > MAX_TRANSITIONS {
            return Err(Error::Unsuitable(
                "with so many event types, emitting on transitions needs fewer ⟨states⟩".to_owned(),
            ));
        }
        let sample = cases.sample(SAMPLED_EVENTS, seed);
        let folds = if range.least < range.most { sample.with_events().folds(options.folds, seed) } else { Vec::new() };
        if folds.is_empty() {
            return final_fit.afresh(layout, range.least);
        }
        if sample.event_count() < cases.event_count() {
            progress.remark(&format!(
                "The number of states is chosen on a sample of {} events.",
                thousands(sample.event_count())
            ));
        }
        let next_size = |trials: &[Trial], work: f64| match trials.last() {
            None => Some(range.least),
            Some(last) if last.states < range.most => Some(last.states + 1),
            Some(last) => {
                let widens = options.states.is_none()
                    && work < WIDENING_WORK
                    && curves::best(trials) + 1 == trials.len()
                    && curves::simplest(trials) + 3 >= trials.len();
                WIDER
                    .into_iter()
                    .find(|&wider| widens && wider > last.states && layout.transition_count(wider) <= MAX_TRANSITIONS)
            }
        };
        let Selection { trials, mut fitted } = cross_validate(&folds, layout, options, seed, next_size, progress)?;
        final_fit.resume(fitted.swap_remove(curves::simplest(&trials)), trials)
    }

    fn save(&self) -> SavedHmm {
        self.saved.clone()
    }

    fn load(saved: SavedHmm, encoding: &Encoding) -> Option<Self> {
        Self::of_saved(saved, encoding.shape())
    }
}
