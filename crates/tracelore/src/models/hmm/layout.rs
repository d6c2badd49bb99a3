//! An HMM as a lattice, and the lattice's expected counts as an HMM's.

use super::parameters::{Parameters, Rows};
use crate::log::Symbol;
use crate::models::cases::{Encoded, NO_BIN, Span};
use crate::models::encoding::Shape;
use tracelore_lattice::{Expectations, Lattice, Matrix, Sequence};

/// Which row of a lattice's emissions stands for what.
///
/// First come the symbols, each with a row for each bin and one for having no delay. Then come a whole start, an
/// open start, an open end, and an ending for each block of transitions.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct LatticeLayout {
    pub shape: Shape,
    pub emits_on_transitions: bool,
}

impl LatticeLayout {
    pub fn of(parameters: &Parameters, shape: Shape) -> Self {
        Self { shape, emits_on_transitions: parameters.blocks() > 1 }
    }

    /// The number of transition probabilities in a model with so many `states`.
    pub fn transition_count(self, states: usize) -> usize {
        states.pow(2) * if self.emits_on_transitions { self.shape.symbols + 1 } else { 1 }
    }

    fn start_row(self) -> usize {
        (self.shape.symbols + 1) * (self.shape.bins + 1)
    }

    fn ending_row(self, block: usize) -> usize {
        self.start_row() + 3 + block
    }

    #[inline]
    pub fn row(self, symbol: Symbol, bin: u8) -> u32 {
        let bins = self.shape.bins as u32;
        u32::from(symbol) * (bins + 1) + bins.min(bin.into())
    }

    /// Appends the row of each event of `span`.
    #[inline]
    pub fn push_rows(self, encoded: &Encoded, span: Span, rows: &mut Vec<u32>) {
        let symbols = encoded.symbols[span.events()].iter();
        match encoded.bins.get(span.events()) {
            Some(bins) => rows.extend(symbols.zip(bins).map(|(&symbol, &bin)| self.row(symbol, bin))),
            None => rows.extend(symbols.map(|&symbol| self.row(symbol, NO_BIN))),
        }
    }

    /// The sequence of a case with events, given their `rows`.
    #[inline]
    pub fn sequence(self, span: Span, rows: &[u32]) -> Sequence<'_> {
        let block = if self.emits_on_transitions { rows[rows.len() - 1] as usize / (self.shape.bins + 1) } else { 0 };
        let last = if span.censoring.open_end { self.start_row() + 2 } else { self.ending_row(block) };
        Sequence { rows, first: self.start_row() as u32 + u32::from(span.censoring.open_start), last: last as u32 }
    }

    pub fn lattice(self, parameters: &Parameters) -> Lattice {
        let (states, width, start_row) = (parameters.states(), self.shape.bins + 1, self.start_row());
        let mut emissions = Matrix::zeros(self.ending_row(parameters.blocks()), states);
        // With a thousand event types these rows cost as much as a pass over the cases, so they are made a row at a time.
        let delays =
            Rows::from_fn(width, states, |bin, state| parameters.delays.row(state).get(bin).copied().unwrap_or(1.0));
        let events =
            Rows::from_fn(self.shape.symbols + 1, states, |symbol, state| parameters.events.row(state)[symbol]);
        for (row, (events, delays)) in
            events.iter().flat_map(|events| delays.iter().map(move |delays| (events, delays))).enumerate()
        {
            emissions
                .row_mut(row)
                .iter_mut()
                .zip(events.iter().zip(delays))
                .for_each(|(both, (event, delay))| *both = event * delay);
        }
        emissions.row_mut(start_row).copy_from_slice(&parameters.start.values);
        emissions.row_mut(start_row + 1).fill(1.0 / states as f64);
        emissions.row_mut(start_row + 2).fill(1.0);
        for (row, endings) in parameters.endings.iter().enumerate() {
            emissions.row_mut(self.ending_row(row / states))[row % states] = endings.get(1).copied().unwrap_or(1.0);
        }
        let transitions = Matrix::from_fn(parameters.blocks() * states, states, |row, to| {
            parameters.endings.row(row)[0] * parameters.transitions.row(row)[to]
        });
        let blocks = (0..start_row)
            .filter(|_| self.emits_on_transitions)
            .map(|row| parameters.block_after(Symbol::new(row / width)) as u32);
        Lattice::new(emissions, transitions, blocks.collect())
    }

    /// How often each parameter is expected to be used.
    pub fn counts(self, expected: &Expectations) -> Parameters {
        let (states, width) = (expected.emissions.columns(), self.shape.bins + 1);
        let mut counts = Parameters::blank(self.shape, states, self.emits_on_transitions);
        let (mut events, mut delays) = (vec![0.0; states], Rows::from_fn(width, states, |_, _| 0.0));
        for symbol in 0..=self.shape.symbols {
            for (bin, delays) in delays.iter_mut().enumerate() {
                for ((event, delay), count) in
                    events.iter_mut().zip(delays).zip(expected.emissions.row(symbol * width + bin))
                {
                    (*event, *delay) = (*event + count, *delay + count);
                }
            }
            counts.events.iter_mut().zip(&mut events).for_each(|(row, event)| row[symbol] = std::mem::take(event));
        }
        counts.delays = Rows::from_fn(states, self.shape.bins, |state, bin| delays.row(bin)[state]);
        counts.start.values.copy_from_slice(expected.emissions.row(self.start_row()));
        for (row, (transitions, endings)) in counts.transitions.iter_mut().zip(counts.endings.iter_mut()).enumerate() {
            transitions.copy_from_slice(expected.transitions.row(row));
            let ends = expected.emissions.row(self.ending_row(row / states))[row % states];
            endings.copy_from_slice(&[transitions.iter().sum(), ends][..endings.len()]);
        }
        counts
    }
}
