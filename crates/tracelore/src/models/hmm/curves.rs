//! The record of a cross-validation: the thesis's Figure 6.

use serde::{Deserialize, Serialize};

use crate::Table;

/// Log-likelihood per event at the start of a fit, and after each iteration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// On the cases that it was fitted to.
    pub training: Vec<f64>,
    /// On the cases that were held out. Empty if none were.
    pub validation: Vec<f64>,
}

/// The fits of one number of states.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The number of states.
    pub states: usize,
    /// One curve for each fold.
    pub folds: Vec<Curve>,
}

impl Trial {
    /// The last value of one of each fold's two curves.
    fn finals(&self, curve: fn(&Curve) -> &Vec<f64>) -> impl Iterator<Item = f64> {
        self.folds.iter().filter_map(move |fold| curve(fold).last().copied())
    }

    /// The mean over the folds of the final training value.
    pub fn training(&self) -> f64 {
        self.finals(|fold| &fold.training).sum::<f64>() / self.folds.len() as f64
    }

    /// The mean over the folds of the final validation value.
    pub fn validation(&self) -> f64 {
        self.finals(|fold| &fold.validation).sum::<f64>() / self.folds.len() as f64
    }

    /// Whether this falls short of `best` by no more than the standard error of their difference, fold by fold.
    fn is_near(&self, best: &Self) -> bool {
        let (shortfall, folds) = (best.validation() - self.validation(), self.folds.len() as f64);
        let differences = best
            .finals(|fold| &fold.validation)
            .zip(self.finals(|fold| &fold.validation))
            .map(|(best, own)| best - own);
        let variance =
            differences.map(|difference| (difference - shortfall).powi(2)).sum::<f64>() / (folds - 1.0).max(1.0);
        shortfall <= (variance / folds).sqrt()
    }
}

/// How an HMM came to be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The sizes that were cross-validated, smallest first. Empty if the size was given.
    pub trials: Vec<Trial>,
    /// The final fit, on all cases.
    pub final_fit: Curve,
    /// Whether that ended because it had stopped improving, and not because the iterations ran out.
    pub converged: bool,
}

/// The place of the trial with the best validation.
pub(super) fn best(trials: &[Trial]) -> usize {
    (0..trials.len())
        .rev()
        .max_by(|&one, &other| trials[one].validation().total_cmp(&trials[other].validation()))
        .unwrap_or(0)
}

/// The place of the smallest trial within one standard error of the best.
pub(super) fn simplest(trials: &[Trial]) -> usize {
    let best = best(trials);
    (0..best).find(|&place| trials[place].is_near(&trials[best])).unwrap_or(best)
}

impl History {
    /// A row for each iteration of each fit. The final fit, which has `states` states, has no fold.
    pub fn table(&self, states: usize) -> Table<'_> {
        let folds = self
            .trials
            .iter()
            .flat_map(|trial| (1..).zip(&trial.folds).map(|(fold, curve)| (trial.states, Some(fold), curve)));
        let rows = folds.chain([(states, None::<usize>, &self.final_fit)]).flat_map(|(states, fold, curve)| {
            curve.training.iter().enumerate().map(move |(iteration, &training)| {
                vec![
                    states.into(),
                    fold.into(),
                    iteration.into(),
                    training.into(),
                    curve.validation.get(iteration).copied().into(),
                ]
            })
        });
        Table::new(&["states", "fold", "iteration", "training", "validation"], rows)
    }

    /// Drops digits that no chart could show, which would only swell the model file.
    pub(super) fn round(&mut self) {
        let curves = self.trials.iter_mut().flat_map(|trial| &mut trial.folds);
        curves
            .flat_map(|curve| curve.training.iter_mut().chain(&mut curve.validation))
            .for_each(|value| *value = (*value * 1e6).round() / 1e6);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trial(states: usize, scores: [f64; 4]) -> Trial {
        Trial { states, folds: scores.map(|score| Curve { training: vec![score], validation: vec![score] }).into() }
    }

    /// Folds differ far more than sizes do, so only a paired error tells the steady loss from the chance one.
    #[test]
    fn the_standard_error_is_that_of_the_paired_difference() {
        let trials = [
            trial(2, [-1.1, -2.1, -3.1, -4.1]),
            trial(3, [-1.2, -1.9, -3.1, -3.9]),
            trial(4, [-1.0, -2.0, -3.0, -4.0]),
        ];
        assert_eq!((best(&trials), simplest(&trials)), (2, 1));
    }
}
