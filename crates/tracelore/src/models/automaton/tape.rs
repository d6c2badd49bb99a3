//! Cases laid end to end for learning, with delays reduced to the cells between which guards can cut.

use crate::log::times::NO_DELAY;
use crate::models::cases::Cases;
use crate::models::encoding::{Shape, Symbol};
use crate::models::timing::Timing;
use crate::stats::{Bins, rank, thinned};

/// A range of delays that no guard divides. Cell 0 holds the events that have no delay.
pub(super) type Cell = u16;

/// With no more distinct delays than this, a guard can cut between any two.
const MAX_EXACT_CELLS: usize = 1024;
/// Otherwise it can cut at this many quantiles, and on a ladder whose rungs rise by [`RUNG`].
const QUANTILE_CUTS: usize = 200;
const RUNG: f64 = 1.15;
const SAMPLED_DELAYS: usize = 50_000;

/// Cells lie within bins, so a cell gives its bin.
#[derive(Clone, Debug)]
pub(super) struct Cells {
    ranges: Bins,
    /// Each cell's bin. That of cell 0 is the number of bins.
    bins: Vec<u8>,
}

impl Cells {
    pub fn fit(cases: &Cases) -> Self {
        let Some(timing) = &cases.encoding.timing else { return Self { ranges: Bins::new([]), bins: vec![0] } };
        let events =
            cases.spans.iter().flat_map(|span| span.events()).filter(thinned(cases.event_count(), SAMPLED_DELAYS));
        let mut sorted: Vec<i64> =
            events.map(|event| cases.encoded.delays[event]).filter(|&delay| delay != NO_DELAY).collect();
        sorted.sort_unstable();
        let ranges = Bins::new(cuts(&sorted, timing).into_iter().chain(timing.bins.edges().iter().copied()));
        let bins = [timing.bins.len()].into_iter().chain(ranges.edges().iter().map(|&edge| timing.bins.index(edge)));
        Self { bins: bins.map(|bin| bin as u8).collect(), ranges }
    }

    pub fn len(&self) -> usize {
        self.bins.len()
    }

    #[inline]
    pub fn of(&self, delay: i64) -> Cell {
        if delay == NO_DELAY { 0 } else { self.ranges.index(delay) as Cell + 1 }
    }

    #[inline]
    pub fn bin(&self, cell: Cell) -> usize {
        self.bins[usize::from(cell)].into()
    }

    pub fn least_delay(&self, cell: Cell) -> i64 {
        cell.checked_sub(1).map_or(NO_DELAY, |range| self.ranges.edges()[usize::from(range)])
    }
}

/// The least delay of each cell.
fn cuts(sorted: &[i64], timing: &Timing) -> Vec<i64> {
    let mut distinct = sorted.to_vec();
    distinct.dedup();
    if distinct.len() <= MAX_EXACT_CELLS {
        return distinct;
    }
    // Quantiles resolve the crowded delays and the ladder the rare ones. A guard reads "over" a round number.
    let over_round = |low: i64, high: i64| timing.unit.roundest(low, high.max(low)).saturating_add(1);
    let quantile = |place: f64| rank(sorted, place / QUANTILE_CUTS as f64);
    let quantiles = (1..QUANTILE_CUTS).map(|cut| over_round(quantile(cut as f64 - 0.5), quantile(cut as f64 + 0.5)));
    let rungs =
        std::iter::successors(Some(1.0), |rung| Some(rung * RUNG)).take_while(|&rung| rung < rank(sorted, 1.0) as f64);
    let mut cuts: Vec<i64> =
        quantiles.chain(rungs.map(|rung| over_round(rung as i64, (rung * RUNG) as i64))).chain([1]).collect();
    cuts.sort_unstable();
    cuts.dedup_by_key(|cut| distinct.partition_point(|delay| delay < cut));
    cuts
}

/// An event, or the mark after a case's last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token {
    pub symbol: Symbol,
    pub cell: Cell,
}

pub(super) struct Tape<'a> {
    pub shape: Shape,
    pub cells: &'a Cells,
    /// Each case is followed by the end symbol or, if it is open, by the unseen one, which no training case has.
    pub tokens: Vec<Token>,
    /// The position of each case's first token.
    pub starts: Vec<u32>,
}

impl<'a> Tape<'a> {
    /// Lays out the cases whose start was seen.
    pub fn new(cases: &Cases, cells: &'a Cells) -> Self {
        let shape = cases.shape();
        let (mut tokens, mut starts) = (Vec::with_capacity(cases.event_count() + cases.spans.len()), Vec::new());
        for &span in cases.spans.iter().filter(|span| !span.edges.open_start) {
            starts.push(tokens.len() as u32);
            tokens.extend(
                cases.encoded.steps(span).map(|step| Token { symbol: step.symbol, cell: cells.of(step.delay) }),
            );
            tokens.push(Token { symbol: if span.edges.open_end { shape.unseen() } else { shape.end() }, cell: 0 });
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
        token.symbol < self.shape.unseen()
    }
}
