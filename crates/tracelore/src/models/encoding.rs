//! A model's view of logs: its alphabet, its bins, and whether it models endings.

use serde::{Deserialize, Serialize};

use super::options::Endings;
use super::timing::Timing;
use crate::formats::ReadOptions;
use crate::log::{Alphabet, Reading, Symbol};
use crate::words::{END, UNSEEN, unlike_marks};

pub(crate) const MAX_EVENT_TYPES: usize = 65_000;

/// The sizes of a model's distributions.
///
/// What comes next is one of `outcomes()`: a known event, any unseen event, or the end of the case.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Shape {
    /// The number of known event types.
    pub symbols: usize,
    /// The number of bins for delays, which is zero without time.
    pub bins: usize,
    /// Whether the end has any probability.
    pub has_endings: bool,
}

impl Shape {
    pub fn unseen(self) -> Symbol {
        Symbol::new(self.symbols)
    }

    pub fn end(self) -> Symbol {
        self.unseen().after(1)
    }

    /// The chances that a case has events and that it has none, given how many had and had not.
    pub fn emptiness(self, filled: f64, empty: f64) -> [f64; 2] {
        // Most formats cannot even hold an empty case, so little is set aside for one.
        let chance = if self.has_endings { (empty + 0.01) / (filled + empty + 0.02) } else { 0.0 };
        [1.0 - chance, chance]
    }

    pub fn outcomes(self) -> usize {
        self.symbols + 2
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Encoding {
    pub events: Alphabet,
    pub timing: Option<Timing>,
    pub endings: Endings,
    /// The mean number of events in a case, for samples from a model without endings.
    pub mean_length: f64,
    pub reading: Option<Reading>,
    /// The one of `events` that stands for all other types, if rare ones were folded.
    pub others: Option<Symbol>,
}

impl Encoding {
    pub fn shape(&self) -> Shape {
        let bins = self.timing.as_ref().map_or(0, |timing| timing.bins.len());
        Shape { symbols: self.events.len(), bins, has_endings: self.endings != Endings::None }
    }

    pub fn read_options(&self, options: ReadOptions) -> ReadOptions {
        ReadOptions { like: self.reading.clone(), ..options }
    }

    /// What to call an outcome.
    pub fn name(&self, symbol: Symbol) -> &str {
        let other = if symbol == self.shape().unseen() { UNSEEN } else { END };
        self.events.name(symbol).map_or(other, unlike_marks)
    }

    pub fn is_sound(&self) -> bool {
        (1..=MAX_EVENT_TYPES).contains(&self.events.len())
            && self.events.0.is_sorted_by(|before, after| before < after)
            && self.timing.as_ref().is_none_or(Timing::is_sound)
            && self.others.is_none_or(|others| others < self.shape().unseen())
            && (0.0..=f64::from(u32::MAX)).contains(&self.mean_length)
    }
}
