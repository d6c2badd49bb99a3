//! The corpus's suffixes, numbered so that equal ones have equal numbers.
//!
//! Two cases in a blue subtree end in the same state just if their suffixes have the same symbols, so these numbers
//! stand in for the tree.

use foldhash::HashMap;

use crate::models::automaton::corpus::{Corpus, Token};

/// How many cases were rejected, and how many accepted.
pub(super) type Verdicts = [u32; 2];

pub(super) struct Suffixes {
    /// For each position, a number for the symbols from there on.
    pub by_symbols: Vec<u32>,
    /// The same for symbols and cells together. No split can part two suffixes that agree in this.
    pub by_tokens: Vec<u32>,
    /// For each position, the number of events from there on.
    pub lengths: Vec<u32>,
    /// For each position, whether its case is accepted.
    pub accepted: Vec<bool>,
}

impl Suffixes {
    pub fn of(corpus: &Corpus) -> Self {
        let numbered = |key: fn(Token) -> Token| {
            let mut numbers = HashMap::default();
            backwards(
                corpus,
                |_| 0,
                |token, rest| {
                    let next = numbers.len() as u32 + 1;
                    *numbers.entry((key(token), rest)).or_insert(next)
                },
            )
        };
        Self {
            by_symbols: numbered(|token| Token::new(token.symbol(), 0)),
            by_tokens: numbered(|token| token),
            lengths: backwards(corpus, |_| 0, |_, rest| rest + 1),
            accepted: backwards(corpus, |mark| mark.symbol() == corpus.shape.end(), |_, rest| rest),
        }
    }

    /// The side of [`Verdicts`] that the case at `position` counts on.
    #[inline]
    pub fn side(&self, position: u32) -> usize {
        self.accepted[position as usize].into()
    }

    /// Pairs of cases, as places among the corpus's starts, that have the same tokens but not the same label.
    pub fn clashes(&self, corpus: &Corpus) -> Vec<[usize; 2]> {
        let mut seen: HashMap<u32, [Option<usize>; 2]> = HashMap::default();
        let mut clashes = Vec::new();
        for (case, &start) in corpus.starts.iter().enumerate() {
            let (firsts, side) = (seen.entry(self.by_tokens[start as usize]).or_default(), self.side(start));
            clashes.extend(firsts[1 - side].map(|other| [other, case]));
            firsts[side].get_or_insert(case);
        }
        clashes
    }
}

/// A value for each position, made from its token and the value after it.
fn backwards<T: Copy + Default>(
    corpus: &Corpus,
    at_mark: impl Fn(Token) -> T,
    mut at_event: impl FnMut(Token, T) -> T,
) -> Vec<T> {
    let (mut values, mut value) = (vec![T::default(); corpus.tokens.len()], T::default());
    for (place, &token) in values.iter_mut().zip(&corpus.tokens).rev() {
        value = if corpus.is_event(token) { at_event(token, value) } else { at_mark(token) };
        *place = value;
    }
    values
}
