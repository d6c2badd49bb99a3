//! LSTMs (the thesis, section 2.6): their training, and the one that predicts the next event and its delay.

mod model;
mod options;
mod predictor;
mod saved;
mod trainer;

pub(crate) use model::Lstm;
pub use options::LstmOptions;
pub(crate) use predictor::Predictor;
pub(crate) use saved::SavedNetwork;
pub(crate) use trainer::{Lessons, forward, piece_length, train};
