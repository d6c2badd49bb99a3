//! Where a monitor draws its lines for one group of cases.

use crate::detect::encoded::Vocabulary;
use crate::detect::judge::{Calibrator, Tail};
use crate::detect::normal::Context;
use crate::detect::profile::Peers;
use crate::detect::reasons::Explainer;
use crate::detect::scorers::Scorer;
use crate::log::{ENDLESS, Symbol};

/// Half of the false alarms are for single events, in equal parts, and half for whole cases.
const EVENT_SHARE: f64 = 1.0 / 6.0;
const CASE_SHARE: f64 = 0.5;
/// A small baseline cannot confirm a low rate. It is taken at its word this far above its own highest score, so
/// that it still gives alerts.
const MOST_ABOVE_BASELINE: f32 = 6.0;

/// How long a case can be silent after one type of event.
#[derive(Clone, Copy, Default)]
pub(super) struct Patience {
    /// After this it is overdue, if it cannot end here.
    pub overdue: i64,
    /// After this it has ended, if it can.
    pub ended: i64,
    /// Whether the baseline was too short to show how long cases rest here.
    pub is_unknown: bool,
}

pub(super) struct Limits<'a> {
    pub peers: &'a Peers,
    pub explainer: Explainer<'a>,
    pub calibrator: Calibrator,
    /// The scores above which the live scorers alert.
    pub events: [f32; 3],
    /// The surprise from which a whole case is odd, and from which a case cannot end.
    pub case: f64,
    ending: f32,
    /// For each symbol.
    pub patience: Vec<Patience>,
}

impl<'a> Limits<'a> {
    /// `rate` is the share of normal cases that may get an alert.
    pub fn new(vocabulary: &'a Vocabulary, peers: &'a Peers, rate: f64) -> Self {
        let events = std::array::from_fn(|scorer| {
            let mut peaks: Vec<f32> = peers.peaks.iter().map(|peaks| peaks[scorer]).collect();
            peaks.sort_unstable_by(f32::total_cmp);
            let highest = peaks.last().map_or(0.0, |&peak| peak.max(0.0));
            Tail::of_baseline(peaks).threshold(-(rate * EVENT_SHARE).ln()).min(highest + MOST_ABOVE_BASELINE)
        });
        let mut limits = Self {
            peers,
            explainer: Explainer::new(vocabulary, peers),
            calibrator: Calibrator::of_baseline(&peers.scores, &[]),
            events,
            case: -(rate * CASE_SHARE).ln(),
            ending: -(rate * EVENT_SHARE).ln() as f32,
            patience: Vec::new(),
        };
        limits.patience = limits.patience();
        limits
            .patience
            .iter_mut()
            .zip(&vocabulary.long_pauses.0)
            .for_each(|(patience, long)| patience.is_unknown = long[1] == ENDLESS);
        limits
    }

    fn patience(&self) -> Vec<Patience> {
        let layout = &self.peers.layout;
        let mut all = vec![Patience::default(); layout.grams.symbol_count()];
        let delay_limit = self.events[Scorer::LIVE.iter().position(|&scorer| scorer == Scorer::Delay).unwrap_or(0)];
        for ((pair, &[from, _]), &longest) in
            (0..).zip(&layout.grams.pairs).zip(&layout.delays.longest).filter(|(_, longest)| **longest >= 0)
        {
            let ample = longest.saturating_add(1).saturating_mul(3);
            let limit = layout.delays.limit(&self.explainer.normal.delays, pair, delay_limit);
            let after = &mut all[from];
            after.overdue =
                after.overdue.max(limit.map_or(ample, |limit| limit.clamp(longest, ample.saturating_mul(2))));
            after.ended = after.ended.max(ample);
        }
        // Where nothing ever follows, a case waits as long as it typically does elsewhere, for what should not come.
        let mut known: Vec<i64> = all.iter().map(|patience| patience.ended).filter(|&ended| ended > 0).collect();
        known.sort_unstable();
        let typical = known.get(known.len() / 2).copied().unwrap_or(i64::MAX);
        all.iter_mut()
            .filter(|patience| patience.ended == 0)
            .for_each(|patience| (patience.overdue, patience.ended) = (typical, typical));
        all
    }

    /// Whether cases end in `context` often enough for silence there to be no alarm.
    pub fn can_end(&self, context: Context) -> bool {
        let grams = &self.peers.layout.grams;
        self.peers.tally.symbols[grams.end()] == 0 && self.explainer.leaving[context.symbol].is_empty()
            || self.explainer.normal.order.surprise(grams.step(context, grams.end())).0 < self.ending
    }

    /// The pair that most often follows `symbol`.
    pub fn likeliest_after(&self, symbol: Symbol) -> Option<u32> {
        let grams = &self.peers.layout.grams;
        self.explainer.leaving[symbol].iter().copied().find(|&pair| grams.pairs[pair as usize][1] != grams.end())
    }
}
