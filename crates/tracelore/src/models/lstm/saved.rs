//! A network as files hold it.

use serde::{Deserialize, Serialize};
use tracelore_network::{LINE, Network, Shape};

use super::options::{MAX_HIDDEN, MAX_LAYERS};

/// No training gives a larger weight, and sums of these stay finite.
const LARGEST_WEIGHT: f32 = 1e6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedNetwork {
    hidden: usize,
    layers: usize,
    pub bidirectional: bool,
    weights: Vec<f32>,
}

impl SavedNetwork {
    pub fn of(network: &Network) -> Self {
        let Shape { hidden, layers, bidirectional, .. } = network.shape();
        Self { hidden, layers, bidirectional, weights: network.weights() }
    }

    /// None unless the weights fit these numbers of inputs, classes and details.
    pub fn load(&self, [inputs, classes, details]: [usize; 3]) -> Option<Network> {
        let Self { hidden, layers, bidirectional, .. } = *self;
        let is_sound = (LINE..=MAX_HIDDEN).contains(&hidden)
            && hidden % LINE == 0
            && (1..=MAX_LAYERS).contains(&layers)
            && self.weights.iter().all(|weight| weight.abs() <= LARGEST_WEIGHT);
        let shape = Shape { inputs, hidden, layers, bidirectional, classes, details };
        is_sound.then(|| Network::from_weights(shape, &self.weights)).flatten()
    }
}
