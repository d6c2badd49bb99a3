//! Weighing each odd pattern by how the log and its baseline share it.
//!
//! Rarity alone cannot tell a rare but normal pattern from an odd one that has crept into the baseline. But the
//! first is as common in the baseline as in the log, and the second is as much rarer there as the whole excess is.

use foldhash::HashMap;

use crate::detect::scorers::Scores;

/// Cases with the same sign count as alike if their score is at most this much lower.
const ALIKE_WITHIN: f32 = 1.5;
/// The most that a pattern's evidence can take from a surprise, or add to it.
const BOUNDS: [f64; 2] = [-3.0, 3.0];

/// One scorer's evidence about its patterns.
#[derive(Default)]
pub(super) struct Contrast {
    /// Lower scores are not odd.
    floor: f32,
    /// For each sign, the sorted scores in the baseline and in the log.
    scores: HashMap<u32, [Vec<f32>; 2]>,
    /// What a case in the baseline, and one in the log, says for its pattern being odd.
    weights: [f64; 2],
}

impl Contrast {
    /// The excess of `scorer` has these `counts` in the baseline and in the log, and no score below `floor`.
    pub fn new(scorer: usize, sides: [&[Scores]; 2], counts: [f64; 2], floor: f32) -> Self {
        let mut scores: HashMap<u32, [Vec<f32>; 2]> = HashMap::default();
        for (side, cases) in sides.iter().enumerate() {
            for case in cases.iter().filter(|case| case.values[scorer] >= floor - ALIKE_WITHIN) {
                scores.entry(case.signs[scorer]).or_default()[side].push(case.values[scorer]);
            }
        }
        scores.values_mut().flatten().for_each(|scores| scores.sort_unstable_by(f32::total_cmp));
        let share = |parts: [f64; 2], side: usize| (parts[side] + 1.0) / (parts[0] + parts[1] + 2.0);
        let weights =
            [0, 1].map(|side| (share(counts, side) / share(sides.map(|cases| cases.len() as f64), side)).ln());
        Self { floor, scores, weights }
    }

    /// The log-likelihood ratio that the pattern of a case on this `side` is odd. The case itself has no say.
    pub fn evidence(&self, side: usize, score: f32, sign: u32) -> f64 {
        let Some(alike) = self.scores.get(&sign).filter(|_| score >= self.floor) else { return 0.0 };
        let others = |other: usize| {
            let count = alike[other].len() - alike[other].partition_point(|&value| value < score - ALIKE_WITHIN);
            count as f64 - f64::from(other == side)
        };
        (others(0) * self.weights[0] + others(1) * self.weights[1]).clamp(BOUNDS[0], BOUNDS[1])
    }
}
