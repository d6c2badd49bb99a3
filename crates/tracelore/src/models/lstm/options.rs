//! How to train an LSTM.

use tracelore_network::{LINE, Shape};

use crate::{Error, Result};

pub(super) const MAX_HIDDEN: usize = 1024;
pub(super) const MAX_LAYERS: usize = 8;

/// How to train an LSTM.
#[derive(Clone, Debug)]
pub struct LstmOptions {
    /// The units in each layer, rounded up to a multiple of 16.
    pub hidden: usize,
    /// The number of stacked layers.
    pub layers: usize,
    /// The most passes over the cases, without weight noise and again with it.
    pub epochs: usize,
    /// How many rounds in a row may bring no gain on held-out cases. A round is an epoch, within 100 to 250 batches.
    pub patience: usize,
    /// The standard deviation of the noise on the weights, once plain training has stopped. 0 skips that phase.
    pub weight_noise: f64,
}

impl Default for LstmOptions {
    fn default() -> Self {
        Self { hidden: 64, layers: 1, epochs: 300, patience: 6, weight_noise: 0.075 }
    }
}

impl LstmOptions {
    /// A network of this size that runs one way and predicts no details.
    pub(crate) fn shape(&self, inputs: usize, classes: usize) -> Result<Shape> {
        let problem = if !(1..=MAX_HIDDEN).contains(&self.hidden) || !(1..=MAX_LAYERS).contains(&self.layers) {
            format!("an LSTM has 1 to {MAX_HIDDEN} hidden units and 1 to {MAX_LAYERS} layers")
        } else if self.epochs == 0 || self.patience == 0 {
            "the epochs and the patience must be at least 1".to_owned()
        } else if !(0.0..=1.0).contains(&self.weight_noise) {
            "the weight noise must lie between 0 and 1".to_owned()
        } else {
            let hidden = self.hidden.next_multiple_of(LINE);
            return Ok(Shape { inputs, hidden, layers: self.layers, bidirectional: false, classes, details: 0 });
        };
        Err(Error::Usage(problem))
    }
}
