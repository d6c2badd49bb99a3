//! Where fits start from, and the race that picks one of them.

use rayon::prelude::*;

use super::baum_welch::Fit;
use super::corpus::Corpus;
use super::options::HmmOptions;
use super::parameters::{Parameters, Rows};
use crate::stats::{Random, seeded};
use crate::{Progress, Result};

/// Each start gets this many iterations to show its promise.
const TRIAL_ITERATIONS: usize = 12;
/// This many pairs of states are tried for a merge.
const MERGERS: usize = 3;
const RANDOM_SPREAD: f64 = 2.0;
const SPLIT_SPREAD: f64 = 0.7;
/// A split model is mixed with this much of a random one, since EM cannot revive a probability that has died out.
const REVIVAL: f64 = 0.05;

/// All that the fits on one set of cases share.
pub(super) struct Race<'a> {
    pub corpus: &'a Corpus<'a>,
    pub held_out: Option<&'a Corpus<'a>>,
    pub options: &'a HmmOptions,
    pub seed: u64,
}

impl<'a> Race<'a> {
    /// Fits `states` states. Given the fit of a `smaller` model, half of the starts split states of that.
    pub fn best_fit(&self, states: usize, smaller: Option<&Fit>, progress: &dyn Progress) -> Result<Fit<'a>> {
        let (overall, restarts) = (self.one_state(), self.options.restarts);
        let trial = |restart: usize| {
            let random = &mut seeded(self.seed, (states * restarts + restart) as u64);
            let fresh = overall.rearranged(&vec![0; states]).jittered(RANDOM_SPREAD, random);
            let start = match smaller.filter(|_| restarts > 1 && 2 * restart < restarts) {
                Some(smaller) => split(smaller, restart, fresh, random),
                None => fresh,
            };
            Fit::new(self.corpus, self.held_out, self.options, start)
                .run(if restarts > 1 { TRIAL_ITERATIONS } else { 0 }, progress)
        };
        let trials: Vec<Fit> = (0..restarts).into_par_iter().map(trial).collect::<Result<_>>()?;
        best_of(trials).run(usize::MAX, progress)
    }

    /// The better of `fit` and what comes of merging two states of a `larger` one.
    ///
    /// A model with a state to spare escapes optima that trap one of the right size, which would then never be chosen.
    pub fn improved(&self, fit: Fit<'a>, larger: &Fit, progress: &dyn Progress) -> Result<Fit<'a>> {
        let trial = |start: Parameters| {
            Fit::new(self.corpus, self.held_out, self.options, start).run(TRIAL_ITERATIONS, progress)
        };
        let merged = best_of(mergers(&larger.counts).take(MERGERS).map(trial).collect::<Result<_>>()?);
        if merged.objective > fit.objective { merged.run(usize::MAX, progress) } else { Ok(fit) }
    }

    /// The overall shares, as a model with one state.
    fn one_state(&self) -> Parameters {
        let layout = self.corpus.layout;
        let blank = Parameters::blank(layout.shape, 1, layout.emits_on_transitions);
        let even = blank.clone().combine(&blank, |_, _| 1.0);
        let mut overall = self.corpus.expect(&layout.lattice(&even)).1.combine(&even, |count, _| count + 1.0);
        if self.options.pseudo_count == 0.0 {
            overall.events.values[layout.shape.symbols] = 0.0;
        }
        overall
    }
}

/// The first of the fits with the highest objective.
pub(super) fn best_of(fits: Vec<Fit>) -> Fit {
    fits.into_iter()
        .reduce(|best, next| if next.objective > best.objective { next } else { best })
        .expect("there is a fit")
}

/// A model of the size of `fresh`, made by splitting the states that leave most unexplained, after the first `skipped`.
fn split(smaller: &Fit, skipped: usize, fresh: Parameters, random: &mut Random) -> Parameters {
    let (counts, parameters, old) = (&smaller.counts, &smaller.parameters, smaller.parameters.states());
    let mut surprises = vec![0.0; old];
    for (counts, chances) in counts.parts().into_iter().zip(parameters.parts()).skip(1) {
        for (row, (counts, chances)) in counts.iter().zip(chances.iter()).enumerate() {
            surprises[row % old] -=
                counts.iter().zip(chances).map(|(count, chance)| count * chance.max(1e-12).ln()).sum::<f64>();
        }
    }
    let mut order: Vec<usize> = (0..old).collect();
    order.sort_by(|&one, &other| surprises[other].total_cmp(&surprises[one]));
    let originals: Vec<usize> = (0..old).chain(order.into_iter().cycle().skip(skipped)).take(fresh.states()).collect();
    parameters
        .rearranged(&originals)
        .jittered(SPLIT_SPREAD, random)
        .combine(&fresh, |split, fresh| (1.0 - REVIVAL) * split + REVIVAL * fresh)
}

/// Models with one state less than that with these `counts`, by pooling two states: those that emit most alike first.
fn mergers(counts: &Parameters) -> impl Iterator<Item = Parameters> {
    let (states, n_ln_n) = (counts.states(), |count: f64| count * count.max(1e-12).ln());
    let fit = |together: &[usize]| -> f64 {
        let of_rows = |rows: &Rows| {
            let pooled: Vec<f64> =
                (0..rows.width).map(|column| together.iter().map(|&state| rows.row(state)[column]).sum()).collect();
            pooled.iter().copied().map(n_ln_n).sum::<f64>() - n_ln_n(pooled.iter().sum())
        };
        of_rows(&counts.events) + of_rows(&counts.delays)
    };
    let pairs = (0..states).flat_map(|dropped| (0..dropped).map(move |kept| (kept, dropped)));
    let mut losses: Vec<(f64, usize, usize)> =
        pairs.map(|(kept, dropped)| (fit(&[kept]) + fit(&[dropped]) - fit(&[kept, dropped]), kept, dropped)).collect();
    losses.sort_by(|one, other| one.0.total_cmp(&other.0));
    losses.into_iter().map(|(_, kept, dropped)| {
        let pooled = counts.pooled(kept, dropped);
        pooled.clone().combine(&pooled, |count, _| count + 0.1)
    })
}
