//! What a chain counts, and the form that it is saved in.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::MAX_ORDER;
use super::grams::{Grams, ROOT, start_symbol};
use crate::log::Symbol;
use crate::models::cases::Cases;
use crate::models::encoding::Shape;

#[derive(Clone, Debug)]
pub(super) struct Counts {
    pub grams: Grams,
    /// For an event and the one before it, the delays by bin. See [`Counts::delay_key`].
    pub delays: HashMap<(Symbol, Symbol), Vec<u32>>,
}

/// Rows in a fixed order, so that a log always gives the same file.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedChain {
    order: usize,
    /// A context, the outcome after it, and how often.
    transitions: Vec<(Vec<Symbol>, Symbol, u32)>,
    /// The previous symbol, the event, and its delays by bin.
    delays: Vec<(Symbol, Symbol, Vec<u32>)>,
}

impl SavedChain {
    /// The counts of both.
    pub(super) fn plus(mut self, other: Self) -> Self {
        self.transitions.extend(other.transitions);
        self.transitions.sort();
        self.transitions.dedup_by(|next, kept| {
            let is_same = (&next.0, next.1) == (&kept.0, kept.1);
            kept.2 += if is_same { next.2 } else { 0 };
            is_same
        });
        self.delays.extend(other.delays);
        self.delays.sort();
        self.delays.dedup_by(|next, kept| {
            let is_same = (next.0, next.1) == (kept.0, kept.1);
            kept.2.iter_mut().zip(&next.2).filter(|_| is_same).for_each(|(sum, count)| *sum += count);
            is_same
        });
        self
    }
}

impl Counts {
    pub fn of(cases: &Cases, order: usize) -> Self {
        let shape = cases.shape();
        let mut counts = Self { grams: Grams::new(order, shape), delays: HashMap::default() };
        for &span in cases.spans.iter() {
            let mut is_known = !span.censoring.open_start;
            let (mut context, mut previous) = (if is_known { counts.grams.start } else { ROOT }, start_symbol(shape));
            for step in cases.encoded.steps(span) {
                context = counts.grams.add(context, step.symbol, is_known.into());
                if let Some(bin) = step.bin().filter(|_| is_known) {
                    let key = counts.delay_key(previous, step.symbol);
                    counts.delays.entry(key).or_insert_with(|| vec![0; shape.bins])[bin] += 1;
                }
                (previous, is_known) = (step.symbol, true);
            }
            if !span.censoring.open_end {
                counts.grams.add(context, shape.end(), 1);
            }
        }
        counts
    }

    /// A delay depends on the events at its two ends, or in a chain of order 0 on the later one alone.
    #[inline]
    pub fn delay_key(&self, previous: Symbol, symbol: Symbol) -> (Symbol, Symbol) {
        (if self.grams.order == 0 { Symbol::default() } else { previous }, symbol)
    }

    pub fn save(&self) -> SavedChain {
        let mut transitions: Vec<_> =
            self.grams.counted().map(|(_, gram)| (self.grams.symbols(gram.prefix), gram.last, gram.count)).collect();
        let mut delays: Vec<_> =
            self.delays.iter().map(|(&(previous, symbol), bins)| (previous, symbol, bins.clone())).collect();
        transitions.sort_unstable();
        delays.sort_unstable();
        SavedChain { order: self.grams.order, transitions, delays }
    }

    /// None if the rows do not fit `shape`.
    pub fn load(saved: SavedChain, shape: Shape) -> Option<Self> {
        let is_event = |symbol: Symbol| symbol < shape.unseen();
        let mut grams = Grams::new(Some(saved.order).filter(|&order| order <= MAX_ORDER)?, shape);
        for (context, outcome, count) in saved.transitions {
            let events = context.strip_prefix(&[start_symbol(shape)]).unwrap_or(&context);
            let is_outcome = is_event(outcome) || (shape.has_endings && outcome == shape.end());
            (is_outcome && context.len() <= saved.order && events.iter().all(|&symbol| is_event(symbol)))
                .then_some(())?;
            let context = context.iter().fold(ROOT, |context, &symbol| grams.add(context, symbol, 0));
            grams.add(context, outcome, count);
        }
        let delays = (saved.delays.into_iter())
            .map(|(previous, symbol, bins)| {
                let is_sound = is_event(symbol) && bins.len() == shape.bins && bins.iter().any(|&count| count > 0);
                is_sound.then_some(((previous, symbol), bins))
            })
            .collect::<Option<_>>()?;
        Some(Self { grams, delays })
    }
}
