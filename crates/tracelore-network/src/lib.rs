//! A stacked or bidirectional LSTM that classifies each position of a sequence.
//!
//! A position's input is a few ids, whose embeddings are added. Its target is a class and, if the network has them, a
//! *detail* that is predicted given the class, such as the delay of an event.
//!
//! Sequences advance together with no padding. A sequence's result does not depend on the others in its batch, to the
//! last bit. The instruction set is chosen at run time.

mod activation;
mod adam;
mod batch;
mod grid;
mod head;
mod layer;
mod network;
mod pass;
mod product;
#[cfg(test)]
mod tests;

pub use adam::Adam;
pub use batch::{NONE, Target};
pub use grid::LINE;
pub use network::{Network, Shape};
pub use pass::{Pass, State};
