//! Where a monitor draws its lines for one group of cases.

use crate::detect::judge::{Panel, Tail};
use crate::detect::normal::Context;
use crate::detect::profile::Peers;
use crate::detect::reasons::Reasoner;
use crate::detect::tape::Vocabulary;
use crate::detect::views::View;
use crate::log::ENDLESS;
use crate::log::Symbol;

/// Half of the false alarms are for single events, in equal parts, and half for whole cases.
const EVENT_SHARE: f64 = 1.0 / 6.0;
const CASE_SHARE: f64 = 0.5;
/// A small baseline cannot vouch for a low rate. It is taken at its word this far above its own highest score, so
/// that it still gives alerts.
const MOST_ABOVE_BASELINE: f32 = 6.0;

/// How long a case can be silent after one type of event.
#[derive(Clone, Copy, Default)]
pub(super) struct Patience {
    /// After this it is overdue, if it cannot end here.
    pub overdue: i64,
    /// After this it has ended, if it can.
    pub ended: i64,
    /// This long into a stream, a case that starts with the event may have begun earlier.
    pub warm_up: i64,
    /// Whether the baseline was too short to show how long cases rest here.
    pub is_unknown: bool,
}

pub(super) struct Limits<'a> {
    pub peers: &'a Peers,
    pub reasoner: Reasoner<'a>,
    pub panel: Panel,
    /// The scores above which the live views alert.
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
        let events = std::array::from_fn(|view| {
            let mut peaks: Vec<f32> = peers.peaks.iter().map(|peaks| peaks[view]).collect();
            peaks.sort_unstable_by(f32::total_cmp);
            let highest = peaks.last().map_or(0.0, |&peak| peak.max(0.0));
            Tail::of_baseline(peaks).threshold(-(rate * EVENT_SHARE).ln()).min(highest + MOST_ABOVE_BASELINE)
        });
        let mut limits = Self {
            peers,
            reasoner: Reasoner::new(vocabulary, peers),
            panel: Panel::of_baseline(&peers.scores, &[]),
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
        let Peers { layout, tally, .. } = self.peers;
        let (mut all, mut opens_cases) = (vec![Patience::default(); layout.grams.symbol_count()], Vec::new());
        let delay_limit = self.events[View::LIVE.iter().position(|&view| view == View::Delay).unwrap_or(0)];
        for &[from, to] in &layout.grams.pairs {
            let chance =
                (-self.reasoner.normal.order.pair_surprise(layout.grams.step(layout.grams.start(false), to))).exp();
            opens_cases.extend((from == layout.grams.start(false).symbol && chance > 0.05).then_some(to));
        }
        for ((pair, &[from, to]), &longest) in
            (0..).zip(&layout.grams.pairs).zip(&layout.delays.longest).filter(|(_, longest)| **longest >= 0)
        {
            let ample = longest.saturating_add(1).saturating_mul(3);
            let limit = layout.delays.limit(&self.reasoner.normal.delays, pair, delay_limit);
            let after = &mut all[from];
            after.overdue =
                after.overdue.max(limit.map_or(ample, |limit| limit.clamp(longest, ample.saturating_mul(2))));
            after.ended = after.ended.max(ample);
            let usual = layout
                .delays
                .quantile(tally, pair, 0.5)
                .filter(|_| tally.pairs[pair as usize] as usize > self.peers.scores.len() / 2);
            let warm_up = if opens_cases.contains(&to) { usual.unwrap_or(0) } else { longest };
            all[to].warm_up = all[to].warm_up.max(warm_up);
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
        self.peers.tally.symbols[grams.end()] == 0 && self.reasoner.leaving[context.symbol].is_empty()
            || self.reasoner.normal.order.surprise(grams.step(context, grams.end())).0 < self.ending
    }

    /// The pair that most often follows `symbol`.
    pub fn likeliest_after(&self, symbol: Symbol) -> Option<u32> {
        let grams = &self.peers.layout.grams;
        self.reasoner.leaving[symbol].iter().copied().find(|&pair| grams.pairs[pair as usize][1] != grams.end())
    }
}
