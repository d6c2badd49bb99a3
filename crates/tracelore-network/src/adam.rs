//! Kingma and Ba's optimiser. An embedding moves only in the batches that use it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use crate::activation::{add, load, store};
use crate::grid::{Grid, LINE};
use crate::network::Network;
use crate::pass::Pass;

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// A longer gradient is cut to this length, so that one bad batch cannot undo the training.
const LONGEST_GRADIENT: f32 = 5.0;

/// The gradient of one matrix, and the running means of it and of its square.
#[derive(Clone)]
struct Moments {
    gradient: Grid,
    mean: Grid,
    square: Grid,
}

/// The state of the optimiser for one network.
pub struct Adam {
    matrices: Vec<Moments>,
    embeddings: Moments,
    steps: i32,
}

impl Moments {
    fn like(matrix: &Grid) -> Self {
        let zeros = Grid::zeros(matrix.row_count(), matrix.columns());
        Self { gradient: zeros.clone(), mean: zeros.clone(), square: zeros }
    }

    /// Moves a row of `weights` against its gradient times `scale`, which it then clears.
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, weights: &mut Grid, row: usize, scale: f32, rate: f32) {
        let (weights, gradient) = (weights.row_mut(row), self.gradient.row_mut(row));
        let (means, squares) = (self.mean.row_mut(row), self.square.row_mut(row));
        for line in 0..weights.len() / LINE {
            let slope = load(simd, gradient, line) * scale;
            let mean = load(simd, means, line) * MEAN_DECAY + slope * (1.0 - MEAN_DECAY);
            let square = load(simd, squares, line) * SQUARE_DECAY + slope * slope * (1.0 - SQUARE_DECAY);
            store(load(simd, weights, line) - mean * rate / (square.sqrt() + EPSILON), weights, line);
            store(mean, means, line);
            store(square, squares, line);
        }
        gradient.fill(0.0);
    }
}

impl Adam {
    pub fn new(network: &Network) -> Self {
        let matrices = network.matrices.iter().map(Moments::like).collect();
        Self { matrices, embeddings: Moments::like(&network.embeddings), steps: 0 }
    }

    /// Takes one step against the sum of the gradients of `passes`, times `scale`.
    pub fn step(&mut self, network: &mut Network, passes: &[Pass], scale: f32, rate: f32) {
        self.steps = self.steps.saturating_add(1);
        let rate = rate * (1.0 - SQUARE_DECAY.powi(self.steps)).sqrt() / (1.0 - MEAN_DECAY.powi(self.steps));
        dispatch!(Level::new(), simd => self.apply(simd, network, passes, scale, rate));
        network.transpose();
    }

    #[simd]
    fn apply<S: Simd>(&mut self, simd: S, network: &mut Network, passes: &[Pass], scale: f32, rate: f32) {
        let mut used: Vec<usize> = passes.iter().flat_map(|pass| &pass.batch.used).map(|&row| row as usize).collect();
        used.sort_unstable();
        used.dedup();
        for pass in passes {
            for (moments, gradient) in self.matrices.iter_mut().zip(&pass.gradient) {
                add(simd, moments.gradient.all_mut(), gradient.all().values);
            }
            for (place, &row) in pass.batch.used.iter().enumerate() {
                add(simd, self.embeddings.gradient.row_mut(row as usize), pass.embedding_gradient.row(place));
            }
        }
        let mut squares = fearless_simd::f32x16::splat(simd, 0.0);
        let dense = self.matrices.iter().map(|moments| moments.gradient.all().values);
        for values in dense.chain(used.iter().map(|&row| self.embeddings.gradient.row(row))) {
            for line in 0..values.len() / LINE {
                squares = load(simd, values, line).mul_add(load(simd, values, line), squares);
            }
        }
        let scale = scale.min(LONGEST_GRADIENT / squares.reduce_sum().sqrt());
        for (moments, weights) in self.matrices.iter_mut().zip(&mut network.matrices) {
            for row in 0..weights.row_count() {
                moments.update(simd, weights, row, scale, rate);
            }
        }
        for row in used {
            self.embeddings.update(simd, &mut network.embeddings, row, scale, rate);
        }
    }
}
