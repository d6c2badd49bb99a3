//! The ways in which a case can be odd, each as one number that allows for the case's length.

use serde::{Deserialize, Serialize};

use super::encoded::{Step, Trace};
use super::normal::{Bag, Move, Normal, SURPRISE_CAP, TableIndex};
use crate::log::Symbol;
use crate::log::times::NO_DELAY;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Scorer {
    /// An action without its premise.
    Causes,
    /// The most surprising event.
    Order,
    Ending,
    /// One transition, taken far more often than usual.
    Habit,
    /// Many mildly odd events.
    Drift,
    /// The most surprising delay.
    Delay,
    /// One transition, slow or quick again and again.
    DelayHabit,
    /// Slow or quick throughout.
    Pace,
    Counts,
    /// The event that most surprised an LSTM.
    Memory,
}

impl Scorer {
    pub const ALL: [Self; 10] = [
        Self::Causes,
        Self::Order,
        Self::Ending,
        Self::Habit,
        Self::Drift,
        Self::Delay,
        Self::DelayHabit,
        Self::Pace,
        Self::Counts,
        Self::Memory,
    ];
    /// The scorers that can judge one event as it arrives.
    pub const LIVE: [Self; 3] = [Self::Causes, Self::Order, Self::Delay];
}

pub(super) const SCORERS: usize = Scorer::ALL.len();
/// The value of a scorer that has nothing to judge.
pub(super) const NOTHING: f32 = -4.0;
/// A delay with more surprise than this counts towards a habit.
pub(super) const ODD_DELAY: f32 = 3.0;
/// Normal cases have habits too, so the repeats of a transition are far from independent evidence.
const HABIT_WEIGHT: f32 = 0.4;
/// Evidence that is added up over events grows only as its logarithm beyond this, since they share their reasons.
const SUMS_TRUSTED_TO: f32 = 7.0;
/// A gap breaks a rule that the user stated, which counts for more than being rare.
const BROKEN_RULE: f32 = 4.0;

/// What the scorers make of one case.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Scores {
    pub values: [f32; SCORERS],
    /// Cases that a scorer finds odd for the same reason have the same sign.
    pub signs: [u32; SCORERS],
}

/// How odd one case is.
#[derive(Clone, Copy, Debug)]
pub(super) struct LocatedScores {
    pub by_scorer: Scores,
    /// The step that each scorer points to. For counts it is a symbol.
    pub at: [u32; SCORERS],
    /// The highest that each live scorer gave any one event.
    pub peaks: [f32; 3],
    /// The entropy of what comes next, where the oddest event came.
    pub openness: f32,
}

pub(super) fn marks_of(scores: &[LocatedScores]) -> Vec<Scores> {
    scores.iter().map(|scores| scores.by_scorer).collect()
}

impl LocatedScores {
    fn raise(&mut self, scorer: Scorer, value: f32, at: usize) {
        if value > self.by_scorer.values[scorer as usize] {
            (self.by_scorer.values[scorer as usize], self.at[scorer as usize]) = (value, at as u32);
        }
    }

    fn lower(&mut self, scorer: Scorer, by: f32) {
        self.by_scorer.values[scorer as usize] = (self.by_scorer.values[scorer as usize] - by).max(NOTHING);
    }
}

/// What a case did with one transition.
#[derive(Clone, Copy, Default)]
struct Usage {
    count: u32,
    first: u32,
    /// The quick ones, and the slow ones.
    odd: [OddDelays; 2],
}

#[derive(Clone, Copy, Default)]
struct OddDelays {
    count: u32,
    total_surprise: f32,
    oddest_step: u32,
    highest_surprise: f32,
}

/// Scores cases of one layout, and keeps its working space between them.
pub(super) struct CaseScorer {
    bag: Bag,
    usages: Vec<Usage>,
    used: Vec<Move>,
    gaps: Vec<(Symbol, usize)>,
}

/// Minus the logarithm of a bound on the chance of `hits` or more in `tries`.
fn excess(hits: u32, tries: u32, chance: f32) -> f32 {
    let (hits, misses, share) = (hits as f32, (tries - hits) as f32, hits as f32 / tries as f32);
    if share <= chance {
        return 0.0;
    }
    hits * (share / chance).ln() + if misses > 0.0 { misses * ((1.0 - share) / (1.0 - chance)).ln() } else { 0.0 }
}

/// What the [`Scorer::LIVE`] scorers make of one event.
#[inline]
pub(super) fn live_values(layout: &TableIndex, normal: &Normal, moved: Move, step: Step) -> [f32; 3] {
    let gap = if step.has_gap { BROKEN_RULE - normal.gap_rates[step.symbol].ln() } else { NOTHING };
    let (surprise, expected) = normal.order.surprise(moved);
    let is_judged = !layout.grams.is_open(moved.from) || normal.counts.is_novel[step.symbol];
    let delay = normal.delays.judge(&layout.delays, moved.pair, step.delay).map_or(NOTHING, |cell| cell.surprise);
    [gap, if is_judged { surprise - expected.entropy } else { NOTHING }, delay]
}

impl CaseScorer {
    pub fn new(layout: &TableIndex) -> Self {
        let usages = vec![Usage::default(); layout.grams.pairs.len()];
        Self { bag: Bag::new(layout.grams.symbol_count()), usages, used: Vec::new(), gaps: Vec::new() }
    }

    pub fn score(&mut self, layout: &TableIndex, normal: &Normal, trace: &Trace) -> LocatedScores {
        let mut scores = LocatedScores {
            by_scorer: Scores { values: [NOTHING; SCORERS], signs: [0; SCORERS] },
            at: [0; SCORERS],
            peaks: [NOTHING; 3],
            openness: 0.0,
        };
        let (mut entropy, mut drift, mut variance, mut timed, mut slowness) = (0.0, 0.0, 0.0, 0.0_f32, 0.0);
        layout.grams.walk(trace, |at, moved| {
            let (surprise, expected) = normal.order.surprise(moved);
            if surprise - expected.entropy > scores.by_scorer.values[Scorer::Order as usize] {
                scores.openness = expected.entropy;
            }
            let Some(&step) = trace.steps.get(at) else {
                [Scorer::Order, Scorer::Ending]
                    .into_iter()
                    .for_each(|scorer| scores.raise(scorer, surprise - expected.entropy, at));
                return;
            };
            let values = live_values(layout, normal, moved, Step { delay: NO_DELAY, ..step });
            scores.raise(Scorer::Order, values[1], at);
            scores.peaks = [scores.peaks[0].max(values[0]), scores.peaks[1].max(values[1]), scores.peaks[2]];
            self.gaps.extend(step.has_gap.then_some((step.symbol, at)));
            if !layout.grams.is_open(moved.from) {
                entropy += expected.entropy;
                drift += surprise.min(SURPRISE_CAP) - expected.capped[0];
                variance += expected.capped[1] - expected.capped[0].powi(2);
            }
            let Some(usage) = moved.pair.map(|pair| &mut self.usages[pair as usize]) else { return };
            if usage.count == 0 {
                usage.first = at as u32;
                self.used.push(moved);
            }
            usage.count += 1;
            let Some(cell) = normal.delays.judge(&layout.delays, moved.pair, step.delay) else {
                return;
            };
            (timed, slowness) = (timed + 1.0, slowness + cell.slowness);
            scores.raise(Scorer::Delay, cell.surprise, at);
            if cell.surprise > ODD_DELAY {
                let odd = &mut usage.odd[usize::from(cell.slowness > 0.0)];
                odd.count += 1;
                odd.total_surprise += cell.surprise;
                if cell.surprise > odd.highest_surprise {
                    (odd.oddest_step, odd.highest_surprise) = (at as u32, cell.surprise);
                }
            }
        });
        scores.peaks[2] = scores.by_scorer.values[Scorer::Delay as usize];
        // A long case has many chances to look odd somewhere.
        // Part of a case must not look odder than the whole would.
        let unseen = if trace.is_countable { 0.0 } else { 1.0 };
        scores.lower(Scorer::Order, entropy.ln_1p() + unseen);
        scores.lower(Scorer::Delay, timed.ln_1p() + unseen);
        scores.raise(
            Scorer::Drift,
            drift / (variance.max(0.0) + 9.0).sqrt(),
            scores.at[Scorer::Order as usize] as usize,
        );
        if timed > 0.0 {
            scores.raise(Scorer::Pace, slowness.abs() / (timed + 2.0).sqrt(), usize::from(slowness > 0.0));
        }
        if let Some(recall) = trace.recall {
            scores.raise(Scorer::Memory, recall.millinats as f32 / 1000.0 - unseen, recall.at as usize);
        }
        self.bag.fill(trace);
        self.habits(normal, &mut scores);
        self.causes(normal, &mut scores);
        self.counts(layout, normal, trace, &mut scores);
        for scorer in [Scorer::Causes, Scorer::Habit, Scorer::Drift, Scorer::DelayHabit, Scorer::Pace] {
            let beyond = scores.by_scorer.values[scorer as usize] - SUMS_TRUSTED_TO;
            if beyond > 0.0 {
                scores.by_scorer.values[scorer as usize] = SUMS_TRUSTED_TO + 4.0 * (beyond / 4.0).ln_1p();
            }
        }
        scores.by_scorer.signs = Scorer::ALL.map(|scorer| self.sign(trace, scorer, scores.at[scorer as usize]));
        scores
    }

    fn sign(&self, trace: &Trace, scorer: Scorer, at: u32) -> u32 {
        let symbol = |at: u32| trace.steps.get(at as usize).map_or(u32::from(u16::MAX), |step| step.symbol.into());
        match scorer {
            Scorer::Drift => 0,
            Scorer::Pace => at,
            Scorer::Memory => trace.recall.map_or(0, |recall| u32::from(recall.expected) << 16 ^ symbol(at)),
            Scorer::Counts => at << 8 | self.bag.counts[at as usize].min(5),
            _ => symbol(at.wrapping_sub(1)) << 16 ^ symbol(at),
        }
    }

    fn habits(&mut self, normal: &Normal, scores: &mut LocatedScores) {
        let choices = (self.used.len() as f32).ln_1p();
        for moved in self.used.drain(..) {
            let usage = std::mem::take(&mut self.usages[moved.pair.unwrap_or(0) as usize]);
            if usage.count < 2 {
                continue;
            }
            // The first time is the business of the scorers of single events.
            let (tries, chance) = (self.bag.counts[moved.from.symbol], (-normal.order.pair_surprise(moved)).exp());
            scores.raise(
                Scorer::Habit,
                HABIT_WEIGHT * (excess(usage.count - 1, tries - 1, chance) - choices),
                usage.first as usize,
            );
            for OddDelays { count, total_surprise, oddest_step, .. } in
                usage.odd.into_iter().filter(|odd| odd.count >= 2)
            {
                let [all, odd, usual] =
                    [usage.count, count, usage.count - count].map(|count| libm::lgammaf(count as f32 + 1.0));
                scores.raise(
                    Scorer::DelayHabit,
                    total_surprise - (all - odd - usual) - count as f32 - choices,
                    oddest_step as usize,
                );
            }
        }
    }

    fn causes(&mut self, normal: &Normal, scores: &mut LocatedScores) {
        self.gaps.sort_unstable();
        for run in self.gaps.chunk_by(|one, other| one.0 == other.0) {
            let (symbol, first) = (run[0].0.index(), run[0].1);
            let value = excess(run.len() as u32, self.bag.counts[symbol], normal.gap_rates[symbol]);
            scores.raise(Scorer::Causes, value + BROKEN_RULE, first);
        }
        self.gaps.clear();
    }

    fn counts(&self, layout: &TableIndex, normal: &Normal, trace: &Trace, scores: &mut LocatedScores) {
        let model = &normal.counts;
        self.bag
            .present
            .iter()
            .for_each(|&symbol| scores.raise(Scorer::Counts, model.presence[symbol], symbol.index()));
        if trace.is_countable {
            let known = layout.counts.cells(&self.bag).filter(|&(symbol, _)| !model.is_novel[symbol]);
            known.for_each(|(symbol, cell)| scores.raise(Scorer::Counts, model.cells[cell], symbol.index()));
        }
    }
}
