//! Cases laid end to end for learning.

use super::cells::{Cell, Cells};
use crate::log::Symbol;
use crate::models::cases::{Cases, Span};
use crate::models::encoding::Shape;

/// An event, or the mark after a case's last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Token {
    /// A model's symbols fit in half the room of a log's, and learning is bound by memory.
    symbol: u16,
    pub cell: Cell,
}

impl Token {
    #[inline]
    pub fn new(symbol: Symbol, cell: Cell) -> Self {
        Self { symbol: symbol.index() as u16, cell }
    }

    #[inline]
    pub fn symbol(self) -> Symbol {
        Symbol::new(self.symbol.into())
    }
}

pub(super) struct Corpus<'a> {
    pub shape: Shape,
    pub cells: &'a Cells,
    /// Each case is followed by the end symbol or, if it is open, by the unseen one, which no training case has.
    pub tokens: Vec<Token>,
    /// The position of each case's first token.
    pub starts: Vec<u32>,
}

impl<'a> Corpus<'a> {
    /// Lays out the cases that have events and whose start was seen.
    pub fn new(cases: &Cases, cells: &'a Cells) -> Self {
        Self::of_spans(cases, cells, |span| !span.censoring.open_start && span.len() > 0)
    }

    /// Lays out every case.
    pub fn with_empty_cases(cases: &Cases, cells: &'a Cells) -> Self {
        Self::of_spans(cases, cells, |_| true)
    }

    fn of_spans(cases: &Cases, cells: &'a Cells, is_wanted: fn(&&Span) -> bool) -> Self {
        let shape = cases.shape();
        let (mut tokens, mut starts) = (Vec::with_capacity(cases.event_count() + cases.spans.len()), Vec::new());
        for &span in cases.spans.iter().filter(is_wanted) {
            starts.push(tokens.len() as u32);
            tokens.extend(cases.encoded.steps(span).map(|step| Token::new(step.symbol, cells.of(step.delay))));
            tokens.push(Token::new(if span.censoring.open_end { shape.unseen() } else { shape.end() }, 0));
        }
        Self { shape, cells, tokens, starts }
    }

    #[inline]
    pub fn at(&self, position: u32) -> Token {
        self.tokens[position as usize]
    }

    /// Whether `token` is an event, and not the mark after a case.
    #[inline]
    pub fn is_event(&self, token: Token) -> bool {
        token.symbol() < self.shape.unseen()
    }
}
