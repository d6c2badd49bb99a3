//! The event types that a model or a profile knows, and any log in their terms.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::times::NO_DELAY;
use super::{Log, Symbol, Unit};
use crate::secrets::Masker;

/// Threads share out the events of a log in runs of this many.
const RUN: usize = 1 << 16;

/// Sorted names. The symbol after the last stands for any event that is not among them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Alphabet(pub Vec<String>);

impl Alphabet {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn unseen(&self) -> Symbol {
        Symbol::new(self.0.len())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// None for the symbols that stand for no known event.
    pub fn name(&self, symbol: Symbol) -> Option<&str> {
        self.0.get(symbol.index()).map(String::as_str)
    }

    /// The symbol of `name`, which may be known with its secrets masked.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        let find = |name: &str| self.0.binary_search_by(|known| known.as_str().cmp(name)).ok();
        find(name).or_else(|| find(&Masker::of_names().text(name))).map(Symbol::new)
    }

    /// The symbol of each event of `log`. Types that are not known get `unknown`.
    pub fn encode(&self, log: &Log, unknown: Symbol) -> Vec<Symbol> {
        let symbols: Vec<Symbol> = log.event_types().map(|name| self.find(name).unwrap_or(unknown)).collect();
        log.events.par_iter().with_min_len(RUN).map(|&event| symbols[event]).collect()
    }
}

impl Log {
    /// Some `delays` of this log in the ticks of `unit`. Empty unless both have time.
    pub(crate) fn delays_in(&self, mut delays: Vec<i64>, unit: Option<Unit>) -> Vec<i64> {
        let Some(((_, own), unit)) = self.clock().zip(unit) else { return Vec::new() };
        if own.decimals != unit.decimals {
            let known = delays.par_iter_mut().with_min_len(RUN).filter(|delay| **delay != NO_DELAY);
            known.for_each(|delay| *delay = own.convert(*delay, unit));
        }
        delays
    }
}
