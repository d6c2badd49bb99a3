//! Runs of symbols and their counts, in a trie whose nodes also link to their longest proper suffix.
//!
//! With those links an event costs one lookup whatever the order, both when counting and when scoring.

use foldhash::HashMap;

use crate::log::Symbol;
use crate::models::encoding::Shape;

pub(super) type GramId = u32;

/// The empty run.
pub(super) const ROOT: GramId = 0;

#[derive(Clone, Debug, Default)]
pub(super) struct Gram {
    /// This run without its last symbol.
    pub prefix: GramId,
    /// This run without its first symbol.
    pub suffix: GramId,
    /// The context for the next symbol: this run, cut to the chain's order.
    pub context: GramId,
    pub last: Symbol,
    length: u8,
    /// How often the last symbol came when the prefix was the whole context.
    pub count: u32,
}

/// A gram comes after its prefix and its suffix.
#[derive(Clone, Debug)]
pub(super) struct Grams {
    pub order: usize,
    pub all: Vec<Gram>,
    children: HashMap<u64, GramId>,
    /// The context of a case's first event.
    pub start: GramId,
}

/// The symbol that stands before a case's first event.
pub(super) fn start_symbol(shape: Shape) -> Symbol {
    shape.end().after(1)
}

impl Grams {
    pub fn new(order: usize, shape: Shape) -> Self {
        let mut grams = Self { order, all: vec![Gram::default()], children: HashMap::default(), start: ROOT };
        grams.start = grams.add(ROOT, start_symbol(shape), 0);
        grams
    }

    #[inline]
    pub fn get(&self, id: GramId) -> &Gram {
        &self.all[id as usize]
    }

    #[inline]
    pub fn find(&self, prefix: GramId, symbol: Symbol) -> Option<GramId> {
        self.children.get(&symbol.key_in(prefix)).copied()
    }

    /// Counts `symbol` after `context`, and returns the next context.
    #[inline]
    pub fn add(&mut self, context: GramId, symbol: Symbol, count: u32) -> GramId {
        let id = self.extend(context, symbol);
        let gram = &mut self.all[id as usize];
        gram.count = gram.count.saturating_add(count);
        gram.context
    }

    /// The recursion is no deeper than the order.
    fn extend(&mut self, prefix: GramId, last: Symbol) -> GramId {
        if let Some(id) = self.find(prefix, last) {
            return id;
        }
        let suffix = if prefix == ROOT { ROOT } else { self.extend(self.get(prefix).suffix, last) };
        let (id, length) = (self.all.len() as GramId, self.get(prefix).length + 1);
        let context = if usize::from(length) > self.order { suffix } else { id };
        self.all.push(Gram { prefix, suffix, context, last, length, count: 0 });
        self.children.insert(last.key_in(prefix), id);
        id
    }

    pub fn symbols(&self, id: GramId) -> Vec<Symbol> {
        let prefixes = std::iter::successors(Some(id), |&id| Some(self.get(id).prefix)).take_while(|&id| id != ROOT);
        let mut symbols: Vec<Symbol> = prefixes.map(|id| self.get(id).last).collect();
        symbols.reverse();
        symbols
    }

    /// The grams that were counted.
    pub fn counted(&self) -> impl Iterator<Item = (GramId, &Gram)> {
        (0..).zip(&self.all).filter(|(_, gram)| gram.count > 0)
    }
}
