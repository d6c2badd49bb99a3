//! From the features of events to the probability of each label.

mod chain;
mod counted;
mod iohmm;
mod linear;
mod local;
mod network;
mod rows;
#[cfg(test)]
mod tests;
mod training;

use serde::{Deserialize, Serialize};
use tracelore_lattice::Matrix;
use tracelore_network::Network;

pub(super) use linear::Linear;
pub(super) use local::LAGS;
pub(super) use rows::Rows;

use super::features::{Block, Features};
use super::options::MAX_STATES;
use super::{LabelMethod, LabelOptions};
use crate::models::lstm::SavedNetwork;
use crate::stats::Lbfgs;
use crate::{Progress, Result};
use iohmm::Iohmm;
use linear::SavedLinear;

#[derive(Clone, Debug)]
pub(super) enum Weights {
    Linear(Linear),
    Iohmm(Box<Iohmm>),
    Network(Network),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum SavedWeights {
    Linear(SavedLinear),
    Iohmm { states: usize, moves: SavedLinear, outputs: SavedLinear },
    Network(SavedNetwork),
}

/// What a method makes of a block.
pub(super) struct Outcome {
    /// Events × labels.
    probabilities: Matrix,
    /// Empty unless it was asked for.
    path: Vec<u8>,
}

impl Outcome {
    /// The label of `event`, and the probability of each.
    pub fn of(&self, event: usize) -> (usize, &[f64]) {
        let probabilities = self.probabilities.row(event);
        (
            self.path
                .get(event)
                .map_or_else(|| tracelore_lattice::softmax::likeliest(probabilities), |&label| label.into()),
            probabilities,
        )
    }
}

/// What a method learns from, and how.
pub(super) struct Course<'a> {
    pub features: &'a Features,
    pub blocks: &'a [Block],
    pub labels: usize,
    pub optimiser: Lbfgs,
    pub options: &'a LabelOptions,
    pub progress: &'a dyn Progress,
}

impl Course<'_> {
    fn rows(&self) -> Rows {
        Rows::new(self.features, self.labels)
    }
}

impl Weights {
    /// The fitted weights, and the objective that they reach if the method has one.
    pub fn learn(course: &Course) -> Result<(Self, Option<f64>)> {
        let linear = |(linear, objective)| (Self::Linear(linear), Some(objective));
        Ok(match course.options.method {
            LabelMethod::Window | LabelMethod::Memm => linear(local::learn(course, false)?),
            LabelMethod::RecurrentWindow => linear(local::learn(course, true)?),
            LabelMethod::Crf => linear(chain::learn(course)?),
            LabelMethod::Hmm => (Self::Linear(counted::learn(course)), None),
            LabelMethod::Iohmm => {
                iohmm::learn(course).map(|(iohmm, objective)| (Self::Iohmm(iohmm.into()), Some(objective)))?
            }
            LabelMethod::Lstm => (Self::Network(network::learn(course)?), None),
        })
    }

    /// With `wants_path`, a method that has a lattice over the labels also finds the likeliest sequence of them.
    pub fn decode(&self, method: LabelMethod, features: &Features, block: &Block, wants_path: bool) -> Outcome {
        let probabilities = match self {
            Self::Network(network) => network::probabilities(network, block),
            Self::Iohmm(iohmm) => iohmm.probabilities(block),
            Self::Linear(linear) => {
                let rows = Rows::new(features, linear.layout.width);
                if !matches!(method, LabelMethod::Window | LabelMethod::RecurrentWindow) {
                    return chain::decode(linear.view(), rows, block, method == LabelMethod::Memm, wants_path);
                }
                local::probabilities(linear.view(), rows, block)
            }
        };
        Outcome { probabilities, path: Vec::new() }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Linear(linear) => linear.entries().count(),
            Self::Iohmm(iohmm) => iohmm.moves.entries().chain(iohmm.outputs.entries()).count(),
            Self::Network(network) => network.shape().weight_count(),
        }
    }

    pub fn save(&self) -> SavedWeights {
        match self {
            Self::Linear(linear) => SavedWeights::Linear(linear.save()),
            Self::Iohmm(iohmm) => SavedWeights::Iohmm {
                states: iohmm.rows.choices,
                moves: iohmm.moves.save(),
                outputs: iohmm.outputs.save(),
            },
            Self::Network(network) => SavedWeights::Network(SavedNetwork::of(network)),
        }
    }

    /// None unless the weights fit these features and labels.
    pub fn load(saved: SavedWeights, features: &Features, labels: usize) -> Option<Self> {
        Some(match saved {
            SavedWeights::Linear(saved) => {
                Self::Linear(Linear::load(&saved, Rows::new(features, labels).len(), labels)?)
            }
            SavedWeights::Iohmm { states, moves, outputs } => {
                let rows = Rows::new(features, Some(states).filter(|states| (1..=MAX_STATES).contains(states))?);
                let (moves, outputs) =
                    (Linear::load(&moves, rows.len(), states)?, Linear::load(&outputs, rows.len(), labels)?);
                Self::Iohmm(Iohmm { rows, moves, outputs }.into())
            }
            SavedWeights::Network(saved) => Self::Network(saved.load([features.unary.len(), labels, 0])?),
        })
    }
}
