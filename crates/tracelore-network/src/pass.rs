//! A batch's way through the whole network, and back.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use crate::activation::add;
use crate::batch::{Batch, Target};
use crate::grid::Grid;
use crate::head::Head;
use crate::layer::{Memory, Sweep};
use crate::network::{EMBEDDING, GATES, Network};
use crate::product::{add_product, add_transposed_product};

/// What each sequence of a batch remembers. The default is that of sequences that have not begun.
#[derive(Clone, Debug, Default)]
pub struct State(Vec<Memory>);

/// The working space for one batch at a time, and its results.
#[derive(Debug, Default)]
pub struct Pass {
    pub(crate) batch: Batch,
    /// The embedding of each input in use, and its share of the gates. These are far fewer than the positions.
    embedded: Grid,
    projected: Grid,
    sweeps: Vec<Sweep>,
    /// For each layer.
    outputs: Vec<Grid>,
    head: Head,
    slopes: [Grid; 2],
    carried: Memory,
    /// Shaped as the network's matrices.
    pub(crate) gradient: Vec<Grid>,
    /// A row for each input in use.
    pub(crate) embedding_gradient: Grid,
}

impl Pass {
    /// Runs sequences with these `lengths`, which must not ascend, on from `state`.
    ///
    /// `describe(sequence, position, inputs)` sets up to `width` inputs, and returns the target.
    pub fn forward(
        &mut self,
        network: &Network,
        lengths: &[usize],
        width: usize,
        state: &mut State,
        describe: impl FnMut(usize, usize, &mut [u32]) -> Target,
    ) {
        self.batch.fill(lengths, [network.shape.inputs, width], describe);
        self.run(network, state);
    }

    /// Not generic, so that the kernels are compiled once, in this crate.
    #[inline(never)]
    fn run(&mut self, network: &Network, state: &mut State) {
        if state.0.is_empty() {
            state.0.resize_with(network.plan.cells.len(), Memory::default);
            state.0.iter_mut().for_each(|memory| memory.clear(self.batch.sequences(), network.shape.hidden));
        }
        dispatch!(Level::new(), simd => self.climb(simd, network, state));
    }

    /// The log-probabilities of a position's class and detail. Each is zero if there was no such target.
    #[inline]
    pub fn ln_probabilities(&self, sequence: usize, position: usize) -> [f64; 2] {
        self.of_row(self.batch.steps[position].start + sequence)
    }

    #[inline]
    fn of_row(&self, row: usize) -> [f64; 2] {
        let Target { class, detail } = self.batch.targets[row];
        [self.head.classes.ln_share(row, class), self.head.details.ln_share(row, detail)]
    }

    /// Minus the log-probability of all targets.
    pub fn loss(&self) -> f64 {
        -(0..self.batch.rows()).flat_map(|row| self.of_row(row)).sum::<f64>()
    }

    /// The probability of each class at a position.
    pub fn classes(&self, sequence: usize, position: usize) -> impl Iterator<Item = f64> {
        self.head.classes.shares(self.batch.steps[position].start + sequence)
    }

    /// The probability of each detail at a position, given its target's class.
    pub fn details(&self, sequence: usize, position: usize) -> impl Iterator<Item = f64> {
        self.head.details.shares(self.batch.steps[position].start + sequence)
    }

    /// Finds the gradient of [`Pass::loss`], for [`Adam::step`](crate::Adam::step). This uses up the probabilities.
    pub fn backward(&mut self, network: &Network) {
        self.gradient.resize_with(network.matrices.len(), Grid::default);
        self.gradient
            .iter_mut()
            .zip(&network.plan.sizes)
            .for_each(|(sums, &[rows, columns])| sums.clear(rows, columns));
        self.embedding_gradient.clear(self.batch.used.len(), EMBEDDING);
        dispatch!(Level::new(), simd => self.descend(simd, network));
    }

    #[simd]
    fn climb<S: Simd>(&mut self, simd: S, network: &Network, state: &mut State) {
        let (batch, shape) = (&self.batch, network.shape);
        self.sweeps.resize_with(network.plan.cells.len(), Sweep::default);
        self.outputs.resize_with(shape.layers, Grid::default);
        self.embedded.resize(batch.used.len(), EMBEDDING);
        for (place, &input) in batch.used.iter().enumerate() {
            self.embedded.row_mut(place).copy_from_slice(network.embeddings.row(input as usize));
        }
        for (index, (cell, sweep)) in network.plan.cells.iter().zip(&mut self.sweeps).enumerate() {
            let (layer, direction) = (index / shape.directions(), index % shape.directions());
            if layer == 0 {
                self.projected.clear(batch.used.len(), GATES * shape.hidden);
                add_product(
                    simd,
                    self.projected.all_mut(),
                    self.embedded.all(),
                    network.matrices[cell.input.weights].all(),
                );
                sweep.gates.resize(batch.rows(), GATES * shape.hidden);
                for row in 0..batch.rows() {
                    let gates = sweep.gates.row_mut(row);
                    gates.copy_from_slice(network.matrices[cell.input.bias].row(0));
                    for place in batch.inputs(row) {
                        add(simd, gates, self.projected.row(place));
                    }
                }
            } else {
                network.apply(simd, cell.input, self.outputs[layer - 1].all(), &mut sweep.gates);
            }
            self.outputs[layer].resize(batch.rows(), shape.directions() * shape.hidden);
            let recurrent = &network.matrices[cell.recurrent];
            sweep.forward(simd, batch, direction, recurrent, &mut state.0[index], &mut self.outputs[layer]);
        }
        self.head.forward(simd, network, &self.outputs[shape.layers - 1], &batch.targets);
    }

    #[simd]
    fn descend<S: Simd>(&mut self, simd: S, network: &Network) {
        let (batch, shape, gradient) = (&self.batch, network.shape, &mut self.gradient[..]);
        let [slopes, slopes_below] = &mut self.slopes;
        slopes.clear(batch.rows(), shape.directions() * shape.hidden);
        self.head.backward(simd, network, &self.outputs[shape.layers - 1], &batch.targets, gradient, slopes);
        for layer in (0..shape.layers).rev() {
            slopes_below.clear(if layer == 0 { 0 } else { batch.rows() }, slopes.columns());
            for direction in 0..shape.directions() {
                let index = layer * shape.directions() + direction;
                let (cell, sweep) = (network.plan.cells[index], &mut self.sweeps[index]);
                sweep.backward(simd, batch, direction, &network.transposes[cell.recurrent], &mut self.carried, slopes);
                add_transposed_product(
                    simd,
                    gradient[cell.recurrent].all_mut(),
                    sweep.before.outputs.all(),
                    sweep.gates.all(),
                );
                if layer > 0 {
                    let factors = [self.outputs[layer - 1].all(), sweep.gates.all()];
                    network.trace_back(simd, cell.input, factors, gradient, slopes_below);
                    continue;
                }
                self.projected.clear(batch.used.len(), GATES * shape.hidden);
                for row in 0..batch.rows() {
                    add(simd, gradient[cell.input.bias].all_mut(), sweep.gates.row(row));
                    for place in batch.inputs(row) {
                        add(simd, self.projected.row_mut(place), sweep.gates.row(row));
                    }
                }
                let (weights, projected) = (cell.input.weights, self.projected.all());
                add_transposed_product(simd, gradient[weights].all_mut(), self.embedded.all(), projected);
                add_product(simd, self.embedding_gradient.all_mut(), projected, network.transposes[weights].all());
            }
            std::mem::swap(slopes, slopes_below);
        }
    }
}
