//! A corpus with the indexes that every pass of the search uses.

use crate::log::Symbol;
use crate::models::automaton::corpus::{Corpus, Token};
use crate::models::automaton::prior::{Counts, Means, Tallied};

/// What the states should predict.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// The next event, its delay, and the ending.
    Events,
    /// Whether a case that stops there is accepted, as those that end are, or rejected, as open ones are.
    Labels,
}

pub(super) struct Problem<'a> {
    pub goal: Goal,
    pub corpus: &'a Corpus<'a>,
    pub means: Means,
    /// The distinct tokens, in order of symbol and then cell.
    pub kinds: Vec<Token>,
    /// For each position, the index of its token in `kinds`.
    pub kind_at: Vec<u32>,
    /// The positions of all events, in order of kind.
    pub by_kind: Vec<u32>,
    /// For each kind, its place in a state's row of counts.
    pub columns: Vec<u32>,
    pub max_states: usize,
}

impl<'a> Problem<'a> {
    pub fn new(corpus: &'a Corpus<'a>, goal: Goal, max_states: usize) -> Self {
        let by_cell = sorted_by_key(0..corpus.tokens.len() as u32, corpus.cells.len(), |at| corpus.at(at).cell.into());
        let mut by_kind =
            sorted_by_key(by_cell.into_iter(), corpus.shape.outcomes(), |at| corpus.at(at).symbol().into());
        let (mut kinds, mut kind_at, mut columns) = (Vec::new(), vec![0; corpus.tokens.len()], Vec::new());
        let mut totals = vec![0; row_length(corpus)];
        for &at in &by_kind {
            let token = corpus.at(at);
            let column = token.symbol().index() * (corpus.shape.bins + 1) + corpus.cells.bin(token.cell);
            if kinds.last() != Some(&token) {
                kinds.push(token);
                columns.push(column as u32);
            }
            kind_at[at as usize] = kinds.len() as u32 - 1;
            totals[column] += 1;
        }
        by_kind.truncate(corpus.tokens.len() - corpus.starts.len());
        totals[row_length(corpus) - 1] = corpus.starts.len() as u32;
        let means = Means::of(corpus.shape, [counts(corpus, &totals)].into_iter());
        Self { goal, corpus, means, kinds, kind_at, by_kind, columns, max_states }
    }

    pub fn row_length(&self) -> usize {
        row_length(self.corpus)
    }

    #[inline]
    pub fn column_at(&self, position: usize) -> usize {
        self.columns[self.kind_at[position] as usize] as usize
    }

    /// What a state's `row` holds.
    pub fn counts<'r>(&self, row: &'r [u32]) -> Counts<impl Iterator<Item = Tallied<'r>> + Clone + use<'r>> {
        counts(self.corpus, row)
    }

    /// The columns for the marks after an open case and after one that ends.
    pub fn mark_columns(&self) -> [usize; 2] {
        [self.row_length() - 3 - self.corpus.shape.bins, self.row_length() - 2]
    }

    /// How often the state with this `row` read `symbol`.
    pub fn count_of(&self, row: &[u32], symbol: Symbol) -> u32 {
        let width = self.corpus.shape.bins + 1;
        row[symbol.index() * width..][..width].iter().sum()
    }

    pub fn symbols(&self) -> impl ExactSizeIterator<Item = Symbol> + use<> {
        Symbol::first(self.corpus.shape.symbols)
    }
}

/// A row has, for each outcome, a count for each bin and one for having no delay. The number of starts comes last.
pub(super) fn row_length(corpus: &Corpus) -> usize {
    corpus.shape.outcomes() * (corpus.shape.bins + 1) + 1
}

fn counts<'r>(corpus: &Corpus, row: &'r [u32]) -> Counts<impl Iterator<Item = Tallied<'r>> + Clone + use<'r>> {
    let bins = corpus.shape.bins;
    let events = Symbol::first(corpus.shape.symbols)
        .zip(row.chunks_exact(bins + 1))
        .map(move |(symbol, counts)| (symbol, counts.iter().sum(), &counts[..bins]));
    Counts { events: events.filter(|&(_, count, _)| count > 0), ends: row[row.len() - 2], starts: row[row.len() - 1] }
}

/// A stable counting sort, for keys below `keys`.
pub(super) fn sorted_by_key(
    items: impl Iterator<Item = u32> + Clone,
    keys: usize,
    key: impl Fn(u32) -> usize,
) -> Vec<u32> {
    let mut next = vec![0_u32; keys];
    items.clone().for_each(|item| next[key(item)] += 1);
    let total = next.iter_mut().fold(0, |total, place| total + std::mem::replace(place, total));
    let mut sorted = vec![0; total as usize];
    for item in items {
        let place = &mut next[key(item)];
        sorted[*place as usize] = item;
        *place += 1;
    }
    sorted
}
