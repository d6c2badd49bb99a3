//! Delays reduced to the cells between which a guard can cut.

use crate::log::times::NO_DELAY;
use crate::models::cases::Cases;
use crate::models::timing::Timing;
use crate::stats::{Bins, rank, thinned};

/// A range of delays that no guard divides. Cell 0 holds the events that have no delay.
pub(super) type Cell = u16;

/// With no more distinct delays than this, a guard can cut between any two.
const MAX_EXACT_CELLS: usize = 1024;
/// Otherwise it can cut at this many quantiles, and on a ladder whose rungs rise by [`RUNG`].
const QUANTILE_CUTS: usize = 200;
const RUNG: f64 = 1.15;
const MAX_FINE_CELLS: usize = 4096;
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
        Self::from_cuts(cases, |timing| cuts(&sorted_delays(cases, SAMPLED_DELAYS), timing))
    }

    /// Cells for labels, where one delay on the wrong side of a guard is an error and not just a little noise.
    pub fn fine(cases: &Cases) -> Self {
        let mut distinct = sorted_delays(cases, usize::MAX);
        distinct.dedup();
        Self::from_cuts(cases, |_| {
            distinct.iter().copied().step_by(distinct.len().div_ceil(MAX_FINE_CELLS).max(1)).collect()
        })
    }

    /// These cells, cut also before each of `delays`. None if that makes too many.
    pub fn with_cuts(&self, mut delays: Vec<i64>, cases: &Cases) -> Option<Self> {
        delays.extend(self.ranges.edges());
        delays.sort_unstable();
        delays.dedup();
        (delays.len() < usize::from(Cell::MAX) - 1).then(|| Self::from_cuts(cases, |_| delays))
    }

    fn from_cuts(cases: &Cases, cuts: impl FnOnce(&Timing) -> Vec<i64>) -> Self {
        let Some(timing) = &cases.encoding.timing else { return Self { ranges: Bins::new([]), bins: vec![0] } };
        let ranges = Bins::new(cuts(timing).into_iter().chain(timing.bins.edges().iter().copied()));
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

/// About `wanted` of the delays, or all if there are no more.
fn sorted_delays(cases: &Cases, wanted: usize) -> Vec<i64> {
    let events = cases.spans.iter().flat_map(|span| span.events()).filter(thinned(cases.event_count(), wanted));
    let mut delays: Vec<i64> =
        events.map(|event| cases.encoded.step(event).delay).filter(|&delay| delay != NO_DELAY).collect();
    delays.sort_unstable();
    delays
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
