//! Which row of a table of weights each feature has.

use super::linear::WeightLayout;
use crate::models::label::features::{Block, Features};
use tracelore_lattice::SparseSums;

/// Each unary feature has a row. After those, each paired feature has one for every earlier choice and for the start.
#[derive(Clone, Copy, Debug)]
pub(in crate::models::label) struct Rows {
    pub unary: usize,
    paired: usize,
    /// The number of labels or states. It also stands for the start of a case.
    pub choices: usize,
    /// Whether the paired features are the same at every event.
    pub is_constant: bool,
}

impl Rows {
    pub fn new(features: &Features, choices: usize) -> Self {
        let (unary, paired) = (features.unary.len(), features.paired.len());
        Self { unary, paired, choices, is_constant: features.paired.is_constant() }
    }

    pub fn len(self) -> usize {
        self.unary + self.paired * (self.choices + 1)
    }

    #[inline]
    pub fn of(self, paired_feature: usize, earlier: usize) -> usize {
        self.unary + paired_feature * (self.choices + 1) + earlier
    }

    /// The paired feature and the earlier choice that `row` stands for, unless it is a unary feature's.
    pub fn meaning(self, row: usize) -> Option<(usize, usize)> {
        row.checked_sub(self.unary).map(|row| (row / (self.choices + 1), row % (self.choices + 1)))
    }

    /// The rows of the paired features of `event`, after the choice `earlier`.
    #[inline]
    pub fn after(self, block: &Block, event: usize, earlier: usize) -> impl Iterator<Item = usize> + Clone {
        block.paired.of(event).map(move |feature| self.of(feature, earlier))
    }

    /// The weights of the paired features of the first so many `events`, after each choice in turn.
    pub(super) fn after_each(self, layout: &WeightLayout, block: &Block, events: usize) -> SparseSums {
        layout.select(0..events * self.choices, |at| self.after(block, at / self.choices, at % self.choices))
    }
}
