//! P-values of scores: by rank where there are cases to rank among, and by a model of the tail beyond them.

use crate::detect::scorers::NOTHING;
use crate::stats::rank;

/// Beyond a baseline's highest score the chance falls by this power of the distance. An exponential would be too
/// sure, since a baseline misses rare but normal cases that are unlike any in it.
const TAIL_POWER: f64 = 2.0;
/// That distance is measured by the spread of this many of the highest scores, or by at least [`LEAST_SCALE`] and a tenth of the highest.
const TOP_SCORES: usize = 10;
const LEAST_SCALE: f64 = 0.25;
/// With no baseline, ranks are trusted up to this share of the cases.
const BULK: f64 = 0.9;

/// A baseline's scores come from models of nine tenths of it. Many cases often have one and the same score, and the
/// slight difference between those models and the whole must not lift all of them at once above their like.
pub(in crate::detect) fn discounted(score: f32) -> f32 {
    (score - 0.15 - 0.02 * score.max(0.0)).max(NOTHING)
}

#[derive(Clone, Debug)]
pub(in crate::detect) struct Tail {
    sorted: Vec<f32>,
    /// Each distinct score, and the number of lower ones. Many are tied, so this is far quicker to search.
    ranks: Vec<(f32, u32)>,
    /// The score above which the model takes over from ranks.
    from: f32,
    scale: f64,
    is_exponential: bool,
}

fn ranks(sorted: &[f32]) -> Vec<(f32, u32)> {
    let ties = sorted.chunk_by(|one, other| one == other);
    ties.scan(0, |below, tied| Some((tied[0], std::mem::replace(below, *below + tied.len() as u32)))).collect()
}

impl Tail {
    /// For the `sorted` scores of normal cases.
    pub fn of_baseline(sorted: Vec<f32>) -> Self {
        let top = &sorted[sorted.len().saturating_sub(TOP_SCORES + 1)..];
        let spread = top.iter().map(|&score| f64::from(score - top[0])).sum::<f64>() / TOP_SCORES as f64;
        let from = sorted.last().copied().unwrap_or(NOTHING);
        // In a small baseline, scores that happen to lie close together are no sign of a short tail.
        let scale = spread.max(LEAST_SCALE + 0.1 * f64::from(from.max(0.0))) + 40.0 / (sorted.len() as f64 + 1.0);
        Self { ranks: ranks(&sorted), sorted, from, scale, is_exponential: false }
    }

    /// For `sorted` scores, the highest of which may be of odd cases. The tail goes on as it starts.
    pub fn of_bulk(sorted: Vec<f32>) -> Self {
        let [low, from, high] = [0.75, BULK, 0.95].map(|share| rank(&sorted, share).max(0.0));
        // Under a perfect model a surprise would have the scale one, and no model is perfect.
        let scale = (f64::from(high - low) / 5_f64.ln()).max(1.25);
        Self { ranks: ranks(&sorted), sorted, from, scale, is_exponential: true }
    }

    pub fn sorted(&self) -> &[f32] {
        &self.sorted
    }

    /// Minus the logarithm of the chance that a normal case scores `score` or more.
    pub fn surprise(&self, score: f32) -> f64 {
        let cases = self.sorted.len() as f64 + 1.0;
        if score > self.from {
            let beyond = f64::from(score - self.from) / self.scale;
            if !self.is_exponential {
                return cases.ln() + TAIL_POWER * (beyond / TAIL_POWER).ln_1p();
            }
            return beyond - (1.0 - BULK).ln();
        }
        let next = self.ranks.get(self.ranks.partition_point(|&(other, _)| other < score));
        let below = next.map_or(self.sorted.len(), |&(_, below)| below as usize);
        let surprise = (cases / (cases - below as f64)).ln();
        if self.is_exponential { surprise.min(-(1.0 - BULK).ln()) } else { surprise }
    }

    /// The least score above which every one has this `surprise` or more.
    pub fn threshold(&self, surprise: f64) -> f32 {
        let cases = self.sorted.len() as f64 + 1.0;
        match self.sorted.get((cases * (1.0 - (-surprise).exp())).ceil().max(1.0) as usize - 1) {
            Some(&score) => score,
            None => {
                self.from + (self.scale * TAIL_POWER * ((surprise - cases.ln()) / TAIL_POWER).exp_m1()).max(0.0) as f32
            }
        }
    }
}
