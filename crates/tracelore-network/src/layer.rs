//! One direction of one layer, forwards and backwards through time.
//!
//! c = f ⊙ c′ + i ⊙ g and h = o ⊙ tanh c, where the gates i, f, g and o come from the input and from h′.

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use crate::activation::{load, sigmoid, sigmoid_slope, store, tanh, tanh_slope};
use crate::batch::Batch;
use crate::grid::{Grid, LINE};
use crate::product::add_product;

/// The h and c of each sequence, or the slopes of the loss by them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memory {
    pub outputs: Grid,
    pub cells: Grid,
}

impl Memory {
    pub fn clear(&mut self, sequences: usize, hidden: usize) {
        self.outputs.clear(sequences, hidden);
        self.cells.clear(sequences, hidden);
    }
}

/// What a sweep leaves for the backward pass, a row for each position.
#[derive(Debug, Default)]
pub(crate) struct Sweep {
    /// First the input's share of the gates, then their values, and at last the slopes by their sums.
    pub gates: Grid,
    /// The memory before each position.
    pub before: Memory,
}

impl Sweep {
    /// Runs on from `memory`, and writes this `direction`'s share of each row of `outputs`.
    #[inline(never)]
    #[simd]
    pub fn forward<S: Simd>(
        &mut self,
        simd: S,
        batch: &Batch,
        direction: usize,
        recurrent: &Grid,
        memory: &mut Memory,
        outputs: &mut Grid,
    ) {
        let hidden = recurrent.row_count();
        let lines = hidden / LINE;
        self.before.outputs.resize(batch.rows(), hidden);
        self.before.cells.resize(batch.rows(), hidden);
        for step in 0..batch.steps.len() {
            let rows = batch.steps[if direction == 0 { step } else { batch.steps.len() - 1 - step }].clone();
            let running = 0..rows.len();
            self.before.outputs.rows_mut(rows.clone()).copy_from_slice(memory.outputs.rows(running.clone()).values);
            self.before.cells.rows_mut(rows.clone()).copy_from_slice(memory.cells.rows(running.clone()).values);
            add_product(simd, self.gates.rows_mut(rows.clone()), memory.outputs.rows(running), recurrent.all());
            for (sequence, row) in rows.clone().enumerate() {
                let (gates, cells) = (self.gates.row_mut(row), memory.cells.row_mut(sequence));
                for line in 0..lines {
                    let [i, f, g, o] = [line, lines + line, 2 * lines + line, 3 * lines + line];
                    let (input, forget) = (sigmoid(simd, load(simd, gates, i)), sigmoid(simd, load(simd, gates, f)));
                    let candidate = tanh(simd, load(simd, gates, g));
                    store(forget * load(simd, cells, line) + input * candidate, cells, line);
                    store(input, gates, i);
                    store(forget, gates, f);
                    store(candidate, gates, g);
                    store(sigmoid(simd, load(simd, gates, o)), gates, o);
                }
            }
            // In a loop of its own, so that no long chain of operations waits on another.
            for (sequence, row) in rows.enumerate() {
                let (gates, cells) = (self.gates.row(row), memory.cells.row(sequence));
                let (latest, outputs) = (memory.outputs.row_mut(sequence), outputs.row_mut(row));
                for line in 0..lines {
                    let output = load(simd, gates, 3 * lines + line) * tanh(simd, load(simd, cells, line));
                    store(output, latest, line);
                    store(output, outputs, direction * lines + line);
                }
            }
        }
    }

    /// Turns `gates` into slopes, given the `slopes` by the outputs. `carried` is working space.
    #[inline(never)]
    #[simd]
    pub fn backward<S: Simd>(
        &mut self,
        simd: S,
        batch: &Batch,
        direction: usize,
        transposed: &Grid,
        carried: &mut Memory,
        slopes: &Grid,
    ) {
        let lines = transposed.columns() / LINE;
        carried.clear(batch.sequences(), transposed.columns());
        for step in 0..batch.steps.len() {
            let rows = batch.steps[if direction == 1 { step } else { batch.steps.len() - 1 - step }].clone();
            for (sequence, row) in rows.clone().enumerate() {
                let (gates, before, slopes) = (self.gates.row_mut(row), self.before.cells.row(row), slopes.row(row));
                let (by_outputs, by_cells) = (carried.outputs.row(sequence), carried.cells.row_mut(sequence));
                for line in 0..lines {
                    let [i, f, g, o] = [line, lines + line, 2 * lines + line, 3 * lines + line];
                    let (input, forget) = (load(simd, gates, i), load(simd, gates, f));
                    let (candidate, output) = (load(simd, gates, g), load(simd, gates, o));
                    let before = load(simd, before, line);
                    let squashed = tanh(simd, forget * before + input * candidate);
                    let by_output = load(simd, slopes, direction * lines + line) + load(simd, by_outputs, line);
                    let by_cell = by_output * output * tanh_slope(simd, squashed) + load(simd, by_cells, line);
                    store(by_cell * candidate * sigmoid_slope(input), gates, i);
                    store(by_cell * before * sigmoid_slope(forget), gates, f);
                    store(by_cell * input * tanh_slope(simd, candidate), gates, g);
                    store(by_output * squashed * sigmoid_slope(output), gates, o);
                    store(by_cell * forget, by_cells, line);
                }
            }
            let by_outputs = carried.outputs.rows_mut(0..rows.len());
            by_outputs.fill(0.0);
            add_product(simd, by_outputs, self.gates.rows(rows), transposed.all());
        }
    }
}
