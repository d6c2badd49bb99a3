//! A model's view of logs: its alphabet, its bins, and whether it models endings.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cases::{Encoded, NO_BIN, Span};
use super::options::Endings;
use super::timing::Timing;
use crate::Progress;
use crate::formats::ReadOptions;
use crate::log::times::NO_DELAY;
use crate::log::{Alphabet, Censoring, Log, Reading, Symbol};
use crate::words::{END, count, thousands};

pub(crate) const MAX_EVENT_TYPES: usize = 65_000;

/// The sizes of a model's distributions.
///
/// What comes next is one of `outcomes()`: a known event, any unseen event, or the end of the case.
#[derive(Clone, Copy, Debug)]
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
        let other = if symbol == self.shape().unseen() { "(unseen event)" } else { END };
        self.events.name(symbol).unwrap_or(other)
    }

    /// Puts the active events of `log` in this encoding's terms, and remarks on whatever in it the model cannot use.
    pub fn encode(&self, log: &Log, progress: &dyn Progress) -> Encoded {
        let log = log.active();
        let encoded = self.encode_with(log, if self.timing.is_some() { log.delays() } else { Vec::new() });
        let unseen = encoded.symbols.iter().filter(|&&symbol| symbol == self.shape().unseen()).count();
        if unseen > 0 {
            let (unseen, all) = (thousands(unseen), count(log.event_count(), "event"));
            progress.remark(&format!("The model has never seen the type of {unseen} of the {all}."));
        }
        let cut_off = encoded.spans.iter().filter(|span| span.censoring != Censoring::default()).count();
        if self.endings == Endings::Auto && cut_off > 0 {
            let cases = count(cut_off, "case");
            progress.remark(&format!("{cases} may reach beyond the log, so a start or an ending is not scored. `score --endings all` takes all as whole."));
        }
        if self.timing.is_some() && log.clock().is_none() {
            progress.remark("The model has delays but this log has no times, so only the order of events counts.");
        }
        encoded
    }

    /// The same, given the log's `delays` in its own unit.
    pub(super) fn encode_with(&self, log: &Log, delays: Vec<i64>) -> Encoded {
        let symbols = self.events.encode(log, self.others.unwrap_or(self.events.unseen()));
        let delays = log.delays_in(delays, self.timing.as_ref().map(|timing| timing.unit));
        let bin = |&delay: &i64| match &self.timing {
            Some(timing) if delay != NO_DELAY => timing.bins.index(delay) as u8,
            _ => NO_BIN,
        };
        let bins = delays.par_iter().with_min_len(1 << 16).map(bin).collect();
        let censoring =
            if self.endings == Endings::Auto || log.known_censoring.is_some() { log.censoring() } else { &[] };
        let spans = (log.cases().enumerate())
            .map(|(case, events)| {
                let mut censoring = censoring.get(case).copied().unwrap_or(self.endings.unjudged());
                // An event that was never seen is no more expected in the middle of a case, so it is always scored.
                censoring.open_start = censoring.open_start && symbols[events.start] != self.shape().unseen();
                Span::new(events, censoring)
            })
            .collect();
        Encoded { symbols, delays, bins, spans }
    }

    pub fn is_sound(&self) -> bool {
        (1..=MAX_EVENT_TYPES).contains(&self.events.len())
            && self.events.0.is_sorted_by(|before, after| before < after)
            && self.timing.as_ref().is_none_or(Timing::is_sound)
            && self.others.is_none_or(|others| others < self.shape().unseen())
            && (0.0..=f64::from(u32::MAX)).contains(&self.mean_length)
    }
}
