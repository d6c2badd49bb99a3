//! From the top layer's outputs to the probabilities of classes and details.

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use crate::activation::{add, exponentiate, load, store, tanh, tanh_slope};
use crate::batch::{NONE, Target};
use crate::grid::{Grid, LINE};
use crate::network::{MIXING, Network};

/// A distribution for each row.
#[derive(Debug, Default)]
pub(crate) struct Softmax {
    weights: Grid,
    sums: Vec<f64>,
    count: usize,
}

impl Softmax {
    #[inline(always)]
    fn normalise<S: Simd>(&mut self, simd: S, count: usize) {
        self.count = count;
        self.sums.clear();
        for row in 0..self.weights.row_count() {
            self.sums.push(exponentiate(simd, self.weights.row_mut(row), count));
        }
    }

    #[inline]
    pub fn shares(&self, row: usize) -> impl Iterator<Item = f64> {
        self.weights.row(row)[..self.count].iter().map(move |&weight| f64::from(weight) / self.sums[row])
    }

    /// Zero for [`NONE`].
    #[inline]
    pub fn ln_share(&self, row: usize, choice: u32) -> f64 {
        if choice == NONE { 0.0 } else { (f64::from(self.weights.row(row)[choice as usize]) / self.sums[row]).ln() }
    }

    /// Turns the weights into the slopes of minus the log-probability of `choices`.
    #[inline(always)]
    fn differentiate<S: Simd>(&mut self, simd: S, choices: impl Iterator<Item = u32>) {
        for (row, choice) in choices.enumerate() {
            let (weights, scale) = (self.weights.row_mut(row), (1.0 / self.sums[row]) as f32);
            if choice == NONE {
                weights.fill(0.0);
            } else {
                for line in weights.as_chunks_mut::<LINE>().0 {
                    store(load(simd, line, 0) * scale, line, 0);
                }
                weights[choice as usize] -= 1.0;
            }
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Head {
    pub classes: Softmax,
    pub details: Softmax,
    mixed: Grid,
    by_mixed: Grid,
}

impl Head {
    #[inline(never)]
    #[simd]
    pub fn forward<S: Simd>(&mut self, simd: S, network: &Network, outputs: &Grid, targets: &[Target]) {
        network.apply(simd, network.plan.classes, outputs.all(), &mut self.classes.weights);
        self.classes.normalise(simd, network.shape.classes);
        let Some(details) = network.plan.details else { return };
        network.apply(simd, details.mixing, outputs.all(), &mut self.mixed);
        for (row, target) in targets.iter().enumerate().filter(|(_, target)| target.class != NONE) {
            let (mixed, of_class) =
                (self.mixed.row_mut(row), network.matrices[details.of_class].row(target.class as usize));
            for line in 0..MIXING / LINE {
                store(tanh(simd, load(simd, mixed, line) + load(simd, of_class, line)), mixed, line);
            }
        }
        network.apply(simd, details.scores, self.mixed.all(), &mut self.details.weights);
        self.details.normalise(simd, network.shape.details);
    }

    /// Adds to the `gradient`, and to the `slopes` by the `outputs`.
    #[inline(never)]
    #[simd]
    pub fn backward<S: Simd>(
        &mut self,
        simd: S,
        network: &Network,
        outputs: &Grid,
        targets: &[Target],
        gradient: &mut [Grid],
        slopes: &mut Grid,
    ) {
        self.classes.differentiate(simd, targets.iter().map(|target| target.class));
        network.trace_back(simd, network.plan.classes, [outputs.all(), self.classes.weights.all()], gradient, slopes);
        let Some(details) = network.plan.details else { return };
        self.details.differentiate(simd, targets.iter().map(|target| target.detail));
        self.by_mixed.clear(targets.len(), MIXING);
        let factors = [self.mixed.all(), self.details.weights.all()];
        network.trace_back(simd, details.scores, factors, gradient, &mut self.by_mixed);
        for (row, target) in targets.iter().enumerate().filter(|(_, target)| target.detail != NONE) {
            let (by_mixed, mixed) = (self.by_mixed.row_mut(row), self.mixed.row(row));
            for line in 0..MIXING / LINE {
                store(load(simd, by_mixed, line) * tanh_slope(simd, load(simd, mixed, line)), by_mixed, line);
            }
            add(simd, gradient[details.of_class].row_mut(target.class as usize), by_mixed);
        }
        network.trace_back(simd, details.mixing, [outputs.all(), self.by_mixed.all()], gradient, slopes);
    }
}
