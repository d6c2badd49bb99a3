//! A table from state, symbol and cell to a number, with no search at run time.

use super::cells::Cell;
use super::corpus::{Corpus, Token};
use crate::log::Symbol;

pub(crate) type StateId = u32;

/// The value of a state and symbol that have no transition.
pub(super) const MISSING: u32 = GUARDED - 1;
/// Marks an entry that holds the offset of a row of values, one for each cell.
const GUARDED: u32 = 1 << 31;

/// The value from `first_cell` up to the next guard's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Guard {
    pub first_cell: Cell,
    pub value: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Routes {
    symbols: usize,
    cells: usize,
    /// States × symbols.
    entries: Vec<u32>,
    rows: Vec<u32>,
}

impl Routes {
    pub fn new(states: usize, corpus: &Corpus) -> Self {
        let symbols = corpus.shape.symbols;
        Self { symbols, cells: corpus.cells.len(), entries: vec![MISSING; states * symbols], rows: Vec::new() }
    }

    pub fn states(&self) -> usize {
        self.entries.len() / self.symbols
    }

    pub fn add_state(&mut self) -> StateId {
        self.entries.resize(self.entries.len() + self.symbols, MISSING);
        self.states() as StateId - 1
    }

    /// Adds a state that goes on as `original` does.
    pub fn copy_state(&mut self, original: StateId) -> StateId {
        let copy = self.add_state();
        Symbol::first(self.symbols)
            .for_each(|symbol| self.set_guards(copy, symbol, &self.guards(original, symbol).collect::<Vec<_>>()));
        copy
    }

    #[inline]
    fn index(&self, state: StateId, symbol: Symbol) -> usize {
        state as usize * self.symbols + symbol.index()
    }

    #[inline]
    pub fn get(&self, state: StateId, token: Token) -> u32 {
        let entry = self.entries[self.index(state, token.symbol())];
        if entry < GUARDED { entry } else { self.rows[(entry - GUARDED) as usize + usize::from(token.cell)] }
    }

    /// The guards of a state and symbol in order. The first starts at cell 0, and neighbours differ in value.
    pub fn guards(&self, state: StateId, symbol: Symbol) -> impl Iterator<Item = Guard> {
        let entry = &self.entries[self.index(state, symbol)];
        let row = if *entry < GUARDED {
            std::slice::from_ref(entry)
        } else {
            &self.rows[(entry - GUARDED) as usize..][..self.cells]
        };
        (0..row.len())
            .filter(|&cell| cell == 0 || row[cell] != row[cell - 1])
            .map(|cell| Guard { first_cell: cell as Cell, value: row[cell] })
    }

    /// Replaces every value but `MISSING`.
    pub fn map_values(&mut self, new: impl Fn(u32) -> u32) {
        self.entries
            .iter_mut()
            .chain(&mut self.rows)
            .filter(|value| **value < MISSING)
            .for_each(|value| *value = new(*value));
    }

    pub fn fill_missing(&mut self, value: u32) {
        self.entries.iter_mut().filter(|entry| **entry == MISSING).for_each(|entry| *entry = value);
    }

    /// The structure with only the `kept` states, and each old state's new number. Guards into others are removed.
    pub fn retain(&self, kept: &[bool]) -> (Self, Vec<StateId>) {
        let numbers: Vec<StateId> =
            kept.iter().scan(0, |next, &kept| Some(std::mem::replace(next, *next + StateId::from(kept)))).collect();
        let mut routes = Self { entries: Vec::new(), rows: Vec::new(), ..*self };
        for old in (0..kept.len()).filter(|&state| kept[state]) {
            let state = routes.add_state();
            for symbol in Symbol::first(self.symbols) {
                let guards =
                    self.guards(old as StateId, symbol).filter(|guard| kept.get(guard.value as usize) == Some(&true));
                routes.set_guards(
                    state,
                    symbol,
                    &guards.map(|guard| Guard { value: numbers[guard.value as usize], ..guard }).collect::<Vec<_>>(),
                );
            }
        }
        (routes, numbers)
    }

    /// Gives all cells of a state and symbol one value.
    pub fn set(&mut self, state: StateId, symbol: Symbol, value: u32) {
        let index = self.index(state, symbol);
        self.entries[index] = value;
    }

    /// Replaces the guards of a state and symbol. The first covers all cells before the second.
    pub fn set_guards(&mut self, state: StateId, symbol: Symbol, guards: &[Guard]) {
        if guards.iter().all(|guard| guard.value == guards[0].value) {
            return self.set(state, symbol, guards.first().map_or(MISSING, |guard| guard.value));
        }
        let index = self.index(state, symbol);
        if self.entries[index] < GUARDED {
            self.entries[index] = GUARDED + self.rows.len() as u32;
            self.rows.resize(self.rows.len() + self.cells, 0);
        }
        let row = &mut self.rows[(self.entries[index] - GUARDED) as usize..][..self.cells];
        let mut end = row.len();
        for (place, guard) in guards.iter().enumerate().rev() {
            let start = if place == 0 { 0 } else { guard.first_cell.into() };
            row[start..end].fill(guard.value);
            end = start;
        }
    }
}
