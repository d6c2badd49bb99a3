//! An HMM's probabilities. Expected counts have the same shape, and use the same type.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::log::Symbol;
use crate::models::encoding::Shape;
use crate::stats::Random;

/// Distributions of one size, row after row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec<f64>>", into = "Vec<Vec<f64>>")]
pub(crate) struct Rows {
    pub width: usize,
    pub values: Vec<f64>,
}

impl Rows {
    pub fn from_fn(rows: usize, width: usize, mut value: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(rows * width);
        (0..rows).for_each(|row| values.extend((0..width).map(|column| value(row, column))));
        Self { width, values }
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    pub fn iter(&self) -> std::slice::Chunks<'_, f64> {
        self.values.chunks(self.width.max(1))
    }

    pub fn iter_mut(&mut self) -> std::slice::ChunksMut<'_, f64> {
        self.values.chunks_mut(self.width.max(1))
    }
}

impl TryFrom<Vec<Vec<f64>>> for Rows {
    type Error = &'static str;

    fn try_from(rows: Vec<Vec<f64>>) -> Result<Self, Self::Error> {
        let width = rows.first().map_or(0, Vec::len);
        if rows.iter().all(|row| row.len() == width) {
            Ok(Self { width, values: rows.concat() })
        } else {
            Err("rows differ in length")
        }
    }
}

impl From<Rows> for Vec<Vec<f64>> {
    fn from(rows: Rows) -> Self {
        rows.iter().map(<[f64]>::to_vec).collect()
    }
}

/// A state emits an event and a delay. The case then ends, or moves to the next state.
///
/// `endings` and `transitions` have a row for each state or, if the model emits on transitions, such a block of
/// rows for each symbol.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parameters {
    /// One row: the first state.
    pub start: Rows,
    /// States × symbols, the last being any unseen one.
    pub events: Rows,
    /// States × bins.
    pub delays: Rows,
    /// Going on and, if endings are modelled, ending.
    pub endings: Rows,
    /// The next state, given that the case goes on.
    pub transitions: Rows,
}

impl Parameters {
    /// All zeros.
    pub fn blank(shape: Shape, states: usize, emits_on_transitions: bool) -> Self {
        let zeros = |rows: usize, width: usize| Rows { width, values: vec![0.0; rows * width] };
        let moves = if emits_on_transitions { (shape.symbols + 1) * states } else { states };
        Self {
            start: zeros(1, states),
            events: zeros(states, shape.symbols + 1),
            delays: zeros(states, shape.bins),
            endings: zeros(moves, 1 + usize::from(shape.has_endings)),
            transitions: zeros(moves, states),
        }
    }

    pub fn states(&self) -> usize {
        self.start.width
    }

    /// The number of blocks in `endings` and `transitions`.
    pub fn blocks(&self) -> usize {
        self.transitions.values.len() / self.states().pow(2)
    }

    /// The block that holds after `symbol`.
    #[inline]
    pub fn block_after(&self, symbol: Symbol) -> usize {
        symbol.index().min(self.blocks() - 1)
    }

    pub fn parts(&self) -> [&Rows; 5] {
        [&self.start, &self.events, &self.delays, &self.endings, &self.transitions]
    }

    pub fn parts_mut(&mut self) -> [&mut Rows; 5] {
        [&mut self.start, &mut self.events, &mut self.delays, &mut self.endings, &mut self.transitions]
    }

    /// Makes each value `new(value, other's value)`, and each row sum to one. A row of zeros becomes the other's.
    pub fn combine(mut self, other: &Self, mut new: impl FnMut(f64, f64) -> f64) -> Self {
        for (rows, others) in self.parts_mut().into_iter().zip(other.parts()) {
            for (row, other) in rows.iter_mut().zip(others.iter()) {
                row.iter_mut().zip(other).for_each(|(value, &other)| *value = new(*value, other));
                match row.iter().sum::<f64>() {
                    total if total > 1e-200 && total.is_finite() => row.iter_mut().for_each(|value| *value /= total),
                    _ => row.copy_from_slice(other),
                }
            }
        }
        self
    }

    /// Each value times a random factor, the more varied the higher the `spread`.
    pub fn jittered(self, spread: f64, random: &mut Random) -> Self {
        self.clone().combine(&self, |value, _| value * (spread * random.random_range(-1.0..1.0)).exp())
    }

    /// A model whose state `i` is a copy of this one's state `originals[i]`. Copies share their original's traffic.
    pub fn rearranged(&self, originals: &[usize]) -> Self {
        let (old, new) = (self.states(), originals.len());
        let copies: Vec<f64> = originals
            .iter()
            .map(|original| originals.iter().filter(|other| *other == original).count() as f64)
            .collect();
        let from = |row: usize| row / new * old + originals[row % new];
        let by_state =
            |rows: &Rows, count: usize| Rows::from_fn(count, rows.width, |row, column| rows.row(from(row))[column]);
        let into = |row: &[f64], state: usize| row[originals[state]] / copies[state];
        Self {
            start: Rows::from_fn(1, new, |_, state| into(self.start.row(0), state)),
            events: by_state(&self.events, new),
            delays: by_state(&self.delays, new),
            endings: by_state(&self.endings, self.blocks() * new),
            transitions: Rows::from_fn(self.blocks() * new, new, |row, state| {
                into(self.transitions.row(from(row)), state)
            }),
        }
    }

    /// These counts with those of the state `dropped` given to `kept`.
    pub fn pooled(&self, kept: usize, dropped: usize) -> Self {
        let (states, mut counts) = (self.states(), self.clone());
        for rows in counts.parts_mut().into_iter().skip(1) {
            let width = rows.width;
            for block in rows.values.chunks_mut((states * width).max(1)) {
                (0..width).for_each(|column| block[kept * width + column] += block[dropped * width + column]);
            }
        }
        counts.start.iter_mut().chain(counts.transitions.iter_mut()).for_each(|row| row[kept] += row[dropped]);
        counts.rearranged(&(0..states).filter(|&state| state != dropped).collect::<Vec<_>>())
    }

    /// Whether these are probabilities for a model of this shape.
    pub fn is_sound(&self, shape: Shape) -> bool {
        let fits = |emits_on_transitions: bool| {
            let moves = if emits_on_transitions { (shape.symbols + 1) * self.states() } else { self.states() };
            let sizes = [
                (1, self.states()),
                (self.states(), shape.symbols + 1),
                (self.states(), shape.bins),
                (moves, 1 + usize::from(shape.has_endings)),
                (moves, self.states()),
            ];
            self.parts()
                .iter()
                .zip(sizes)
                .all(|(rows, (count, width))| (rows.width, rows.values.len()) == (width, count * width))
        };
        let is_distribution =
            |row: &[f64]| row.iter().all(|&value| value >= 0.0) && (row.iter().sum::<f64>() - 1.0).abs() < 1e-6;
        (1..=tracelore_lattice::MAX_STATES).contains(&self.states())
            && (fits(false) || fits(true))
            && self.parts().iter().all(|rows| rows.iter().all(is_distribution))
    }
}
