//! Forward-backward and Viterbi, for any model that is a chain of hidden states, and the sums and softmax that give
//! a labeller its weights.
//!
//! States lie in the lanes of SIMD vectors. One step is too short to fill a core, so several sequences of similar
//! length advance together. The instruction set is chosen at run time.
//!
//! The kernels are compiled for each size and instruction set, which is slow, so they have a crate of their own.
#![expect(clippy::needless_range_loop, reason = "indexing by constants keeps arrays in registers")]

mod expectation;
mod forward;
mod lattice;
mod matrix;
pub mod softmax;
mod sparse_sums;
#[cfg(test)]
mod tests;
mod vectors;
mod viterbi;

pub use expectation::Expectations;
pub use lattice::{FLOOR, Lattice, MAX_STATES, Sequence};
pub use matrix::{LANES, Matrix};
pub use sparse_sums::SparseSums;
