//! A sparse table of weights, with a row for each feature and a column for each label.
//!
//! As in CRFsuite, a feature has weights only for the labels that it was seen with. Most have one or two, but the
//! common ones have many, so those are laid out in full for vector instructions. This *spread* form holds first the
//! full rows and then the short ones.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tracelore_lattice::{LANES, Matrix};

use crate::models::label::features::Block;
use tracelore_lattice::SparseSums;

/// The length that marks a row as laid out in full.
const FULL: u32 = u32::MAX;
const LARGEST_WEIGHT: f32 = 1e6;

/// Which weights there are, and where.
#[derive(Clone, Debug)]
pub(in crate::models::label) struct WeightLayout {
    pub width: usize,
    /// Each row's start in the spread form, and its length.
    places: Vec<(u32, u32)>,
    /// The column of each cell of the spread form.
    columns: Vec<u8>,
    /// Each weight's row and its cell in the spread form, row after row.
    pub cells: Vec<(u32, u32)>,
}

/// Weights in the spread form.
#[derive(Clone, Copy)]
pub(super) struct SpreadWeights<'a> {
    pub layout: &'a WeightLayout,
    pub spread: &'a [f64],
    /// Training keeps this for each block.
    pub unary: Option<&'a SparseSums>,
}

#[derive(Clone, Debug)]
pub(in crate::models::label) struct Linear {
    pub layout: WeightLayout,
    spread: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::models::label) struct SavedLinear {
    /// The number of weights in each row.
    lengths: Vec<u16>,
    columns: Vec<u8>,
    weights: Vec<f32>,
}

impl WeightLayout {
    /// `columns` lists those of each row in turn, and `lengths` says how many each has.
    fn new(width: usize, lengths: &[u16], columns: &[u8]) -> Self {
        let stride = width.next_multiple_of(LANES);
        let is_full = |length: u16| usize::from(length) > stride / LANES + 1 || usize::from(length) == width;
        let mut layout = Self { width, places: Vec::new(), columns: Vec::new(), cells: Vec::new() };
        let (full_rows, mut next_full, mut rest) =
            (lengths.iter().filter(|&&length| is_full(length)).count(), 0, columns);
        layout.columns.extend((0..full_rows).flat_map(|_| (0..stride).map(|column| column as u8)));
        for (row, &length) in (0..).zip(lengths) {
            let (own, start) = (rest.split_off(..usize::from(length)).unwrap_or_default(), layout.columns.len() as u32);
            if is_full(length) {
                layout.places.push((next_full, FULL));
                layout.cells.extend(own.iter().map(|&column| (row, next_full + u32::from(column))));
                next_full += stride as u32;
            } else {
                layout.places.push((start, length.into()));
                layout.cells.extend((start..).take(own.len()).map(|cell| (row, cell)));
                layout.columns.extend(own);
            }
        }
        layout
    }

    /// The table of so many `rows` that has the weights that were `seen`, each a row and a column.
    pub(super) fn of(rows: usize, width: usize, seen: impl Iterator<Item = (usize, usize)>) -> Self {
        let words = width.div_ceil(64);
        let (mut bits, mut lengths, mut columns) = (vec![0_u64; rows * words], vec![0; rows], Vec::new());
        seen.for_each(|(row, column)| bits[row * words + column / 64] |= 1 << (column % 64));
        for (at, mut word) in bits.into_iter().enumerate() {
            lengths[at / words] += word.count_ones() as u16;
            while word != 0 {
                columns.push((at % words * 64) as u8 + word.trailing_zeros() as u8);
                word &= word - 1;
            }
        }
        Self::new(width, &lengths, &columns)
    }

    pub(super) fn spread_len(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn column(&self, cell: u32) -> usize {
        self.columns[cell as usize].into()
    }

    pub(super) fn spread(&self, weights: &[f64], spread: &mut Vec<f64>) {
        spread.resize(self.spread_len(), 0.0);
        self.cells.iter().zip(weights).for_each(|(&(_, cell), &weight)| spread[cell as usize] = weight);
    }

    /// The weights in the rows that `rows_of` gives for each of some rows of scores.
    pub(super) fn select<I: Iterator<Item = usize>>(
        &self,
        among: Range<usize>,
        rows_of: impl Fn(usize) -> I,
    ) -> SparseSums {
        let mut selection = SparseSums { first: among.start, ..SparseSums::default() };
        for at in among {
            for (start, length) in rows_of(at).map(|row| self.places[row]) {
                if length == FULL {
                    selection.full.push(start);
                    continue;
                }
                let cells = start..start + length;
                selection
                    .short
                    .extend(cells.map(|cell| (cell, (at as u32) << 8 | u32::from(self.columns[cell as usize]))));
            }
            selection.ends.push(selection.full.len() as u32);
        }
        selection
    }
}

impl<'a> SpreadWeights<'a> {
    /// The weights of the unary features of each event of `block`.
    pub fn unary(self, block: &Block) -> Cow<'a, SparseSums> {
        self.unary.map_or_else(
            || Cow::Owned(self.layout.select(0..block.len(), |event| block.unary.of(event))),
            Cow::Borrowed,
        )
    }

    /// So many rows, which start with the sums of `selection`.
    pub fn scores(self, count: usize, selection: &SparseSums) -> Matrix {
        let mut scores = Matrix::zeros(count, self.layout.width);
        selection.add_scores(self.spread, &mut scores);
        scores
    }
}

impl Linear {
    /// Weights are rounded as a file holds them, so that a saved model gives the same results.
    pub(super) fn new(layout: WeightLayout, weights: &[f64]) -> Self {
        let mut spread = Vec::new();
        layout.spread(weights, &mut spread);
        spread.iter_mut().for_each(|weight| *weight = (*weight as f32).clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT).into());
        let (rows, width) = (layout.places.len(), layout.width);
        Self::load(&Self { layout, spread }.save(), rows, width).expect("fitted weights are numbers")
    }

    pub(super) fn view(&self) -> SpreadWeights<'_> {
        SpreadWeights { layout: &self.layout, spread: &self.spread, unary: None }
    }

    /// The row, column and value of each weight that is not zero.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let entry = |&(row, cell): &(u32, u32)| (row as usize, self.layout.column(cell), self.spread[cell as usize]);
        self.layout.cells.iter().map(entry).filter(|(.., weight)| *weight != 0.0)
    }

    pub(super) fn save(&self) -> SavedLinear {
        let mut lengths = vec![0; self.layout.places.len()];
        self.entries().for_each(|(row, ..)| lengths[row] += 1);
        let (columns, weights) = self.entries().map(|(_, column, weight)| (column as u8, weight as f32)).unzip();
        SavedLinear { lengths, columns, weights }
    }

    pub(super) fn load(
        SavedLinear { lengths, columns, weights }: &SavedLinear,
        rows: usize,
        width: usize,
    ) -> Option<Self> {
        let is_sound = lengths.len() == rows
            && lengths.iter().map(|&length| usize::from(length)).sum::<usize>() == columns.len()
            && lengths.iter().all(|&length| usize::from(length) <= width)
            && weights.len() == columns.len()
            && columns.iter().all(|&column| usize::from(column) < width)
            && weights.iter().all(|weight| weight.abs() <= LARGEST_WEIGHT);
        is_sound.then(|| {
            let (layout, mut spread) = (WeightLayout::new(width, lengths, columns), Vec::new());
            layout.spread(&weights.iter().map(|&weight| weight.into()).collect::<Vec<_>>(), &mut spread);
            Self { layout, spread }
        })
    }
}
