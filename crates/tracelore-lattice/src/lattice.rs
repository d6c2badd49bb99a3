//! The weights of all paths through sequences of hidden states.

use std::cmp::Reverse;

use crate::matrix::{LANES, Matrix};

pub const MAX_STATES: usize = 256;

/// No weight is lower. That changes no result that can be seen, and keeps slow denormal numbers out of the kernels.
pub const FLOOR: f64 = 1e-50;

/// At each position the state is weighed by a row of `emissions`, and then moves on by a transition matrix.
#[derive(Clone, Debug)]
pub struct Lattice {
    /// Rows × states.
    pub(crate) emissions: Matrix,
    /// States × states, several one below the other if the matrix depends on the row.
    pub(crate) transitions: Matrix,
    /// The same, each transposed.
    pub(crate) reversed: Matrix,
    /// For each row, the matrix that follows it. Empty if there is just one.
    pub(crate) matrix_after: Vec<u32>,
}

/// Observations, as rows of a lattice's emissions.
#[derive(Clone, Copy, Debug)]
pub struct Sequence<'a> {
    /// One for each position. There must be one at least.
    pub rows: &'a [u32],
    /// A further row that weighs the first state.
    pub first: u32,
    /// A further row that weighs the last state.
    pub last: u32,
}

impl Lattice {
    pub fn new(mut emissions: Matrix, mut transitions: Matrix, matrix_after: Vec<u32>) -> Self {
        for matrix in [&mut emissions, &mut transitions] {
            (0..matrix.rows())
                .for_each(|row| matrix.row_mut(row).iter_mut().for_each(|weight| *weight = weight.max(FLOOR)));
        }
        let states = emissions.columns();
        let reversed = Matrix::from_fn(transitions.rows(), states, |row, from| {
            transitions.row(row - row % states + from)[row % states]
        });
        Self { emissions, transitions, reversed, matrix_after }
    }

    pub fn states(&self) -> usize {
        self.emissions.columns()
    }

    /// The number of states if they and the one transition matrix fit in registers, and otherwise 0.
    pub(crate) fn small_states(&self) -> usize {
        if self.matrix_after.is_empty() && (2..=LANES).contains(&self.states()) { self.states() } else { 0 }
    }

    /// One row of the emissions.
    #[inline]
    pub fn emission(&self, row: u32) -> &[f64] {
        self.emissions.row(row as usize)
    }

    /// One row of the transition matrices.
    #[inline]
    pub fn transitions_from(&self, row: usize) -> &[f64] {
        self.transitions.row(row)
    }

    /// The first row in `transitions` of the matrix that follows `row`.
    #[inline(always)]
    pub(crate) fn matrix_start(&self, row: u32) -> usize {
        self.matrix_after.get(row as usize).map_or(0, |&matrix| matrix as usize * self.states())
    }

    /// The indices of `sequences`, longest first, in groups that can advance together: `size` at a time, or singly.
    pub(crate) fn groups(&self, sequences: &[Sequence], size: usize) -> (Vec<usize>, usize) {
        let mut order: Vec<usize> = (0..sequences.len()).collect();
        if !sequences.is_sorted_by_key(|sequence| Reverse(sequence.rows.len())) {
            order.sort_by_key(|&index| Reverse(sequences[index].rows.len()));
        }
        (order, if self.matrix_after.is_empty() { size } else { 1 })
    }
}
