//! Fitting a table of weights to a loss that is a sum over blocks.

use rayon::prelude::*;
use tracelore_lattice::Matrix;

use super::Course;
use super::linear::{SpreadWeights, WeightLayout};
use crate::Result;
use crate::models::label::features::Block;

/// Each thread's share of the blocks needs a gradient of its own, so there are few shares.
const MOST_SHARDS: usize = 8;
/// Clearing and adding up this many cells of a gradient costs a tenth of what one event does.
const CELLS_PER_EVENT: usize = 20;

/// How often each weight is used by the true labels, if `rows_of` gives the rows of each event.
pub(super) fn counts<'a, I: Iterator<Item = usize>>(
    layout: &WeightLayout,
    blocks: &'a [Block],
    rows_of: impl Fn(&'a Block, usize) -> I,
) -> Vec<f64> {
    let mut spread = vec![0.0; layout.spread_len()];
    for block in blocks {
        let mut chosen = Matrix::zeros(block.len(), layout.width);
        (0..block.len()).for_each(|event| chosen.row_mut(event)[usize::from(block.truth[event]) % layout.width] = 1.0);
        layout.select(0..block.len(), |event| rows_of(block, event)).add_slopes(&chosen, &mut spread);
    }
    layout.cells.iter().map(|&(_, cell)| spread[cell as usize]).collect()
}

/// A table of weights on its way to the optimum.
#[derive(Clone)]
pub(super) struct Training {
    pub layout: WeightLayout,
    pub weights: Vec<f64>,
    scales: Vec<f32>,
}

impl Training {
    /// Starts from zero. The `counts` of the weights hint at the curvature, which speeds the first iterations.
    pub fn new(layout: WeightLayout, counts: &[f64], course: &Course) -> Self {
        let scale = |count: &f64| (2.0 * course.optimiser.l2 + 0.7 * (count + 1.0).cbrt()).recip() as f32;
        Self { weights: vec![0.0; layout.cells.len()], scales: counts.iter().map(scale).collect(), layout }
    }

    /// The loss of all blocks as a function of the weights, which also sets the gradient.
    ///
    /// `loss(weights, block, gradient)` adds to a gradient in the spread form.
    pub fn objective(
        layout: &WeightLayout,
        blocks: &[Block],
        loss: impl Fn(SpreadWeights, usize, &mut [f64]) -> f64 + Sync,
    ) -> impl FnMut(&[f64], &mut [f64]) -> f64 {
        let events: usize = blocks.iter().map(Block::len).sum();
        let wanted = (events * CELLS_PER_EVENT / layout.spread_len().max(1)).clamp(2, MOST_SHARDS);
        let mut shards = vec![vec![0.0; layout.spread_len()]; (1 << wanted.ilog2()).min(blocks.len())];
        let select = |block: &Block| {
            let mut selection = layout.select(0..block.len(), |event| block.unary.of(event));
            // The weights lie far apart, and are then at least read in order.
            selection.short.sort_unstable();
            selection
        };
        let (mut spread, unary): (_, Vec<_>) = (Vec::new(), blocks.par_iter().map(select).collect());
        move |weights, gradient| {
            layout.spread(weights, &mut spread);
            let (view, count) =
                (|block: usize| SpreadWeights { layout, spread: &spread, unary: Some(&unary[block]) }, shards.len());
            let shard = |(first, sums): (usize, &mut Vec<f64>)| {
                sums.fill(0.0);
                (first..blocks.len()).step_by(count).map(|block| loss(view(block), block, sums)).sum::<f64>()
            };
            let losses: Vec<f64> = shards.par_iter_mut().enumerate().map(shard).collect();
            (gradient.par_iter_mut().zip(&layout.cells).with_min_len(1 << 14))
                .for_each(|(slope, &(_, cell))| *slope = shards.iter().map(|sums| sums[cell as usize]).sum());
            losses.into_iter().sum()
        }
    }

    /// Lowers the penalised `loss`, and returns it.
    pub fn improve(
        &mut self,
        course: &Course,
        loss: impl Fn(SpreadWeights, usize, &mut [f64]) -> f64 + Sync,
    ) -> Result<f64> {
        let objective = Self::objective(&self.layout, course.blocks, loss);
        course.optimiser.minimise(&mut self.weights, &self.scales, objective, course.progress)
    }

    pub fn with_view<T>(&self, work: impl FnOnce(SpreadWeights) -> T) -> T {
        let mut spread = Vec::new();
        self.layout.spread(&self.weights, &mut spread);
        work(SpreadWeights { layout: &self.layout, spread: &spread, unary: None })
    }
}
