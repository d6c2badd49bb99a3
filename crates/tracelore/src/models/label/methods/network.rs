//! An LSTM that reads each event's features and gives its label.

use std::cell::RefCell;
use std::ops::Range;

use tracelore_lattice::Matrix;
use tracelore_network::{NONE, Network, Pass, Shape, Target};

use super::Course;
use crate::Result;
use crate::models::label::features::Block;
use crate::models::lstm::{Lessons, forward, train};

thread_local! {
    static PASS: RefCell<Pass> = RefCell::default();
}

struct Runs<'a>(Vec<(&'a Block, Range<usize>)>);

impl<'a> Runs<'a> {
    fn of(blocks: &'a [Block]) -> Self {
        Self(blocks.iter().flat_map(|block| block.runs.iter().map(move |run| (block, run.clone()))).collect())
    }
}

impl Lessons for Runs<'_> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn width(&self) -> usize {
        self.0[0].0.unary.width
    }

    fn length(&self, sequence: usize) -> usize {
        self.0[sequence].1.len()
    }

    fn describe(&self, sequence: usize, position: usize, inputs: &mut [u32]) -> Target {
        let (block, event) = (self.0[sequence].0, self.0[sequence].1.start + position);
        inputs.copy_from_slice(block.unary.slots(event));
        Target { class: block.truth.get(event).map_or(NONE, |&label| label.into()), detail: NONE }
    }
}

pub(super) fn learn(Course { features, blocks, labels, options, progress, .. }: &Course) -> Result<Network> {
    let shape = Shape { bidirectional: options.bidirectional, ..options.lstm.shape(features.unary.len(), *labels)? };
    train(shape, &Runs::of(blocks), &options.lstm, options.seed, *progress)
}

pub(super) fn probabilities(network: &Network, block: &Block) -> Matrix {
    let (runs, mut found) =
        (Runs::of(std::slice::from_ref(block)), Matrix::zeros(block.len(), network.shape().classes));
    PASS.with_borrow_mut(|pass| {
        for (place, run) in forward(&runs, network, (0..runs.count()).collect(), pass).into_iter().enumerate() {
            for (at, event) in block.runs[run].clone().enumerate() {
                found.row_mut(event).iter_mut().zip(pass.classes(place, at)).for_each(|(cell, chance)| *cell = chance);
            }
        }
    });
    found
}
