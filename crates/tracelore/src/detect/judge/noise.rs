//! Whether a log that is its own baseline has a population of noise, and where it begins.
//!
//! In a clean log, high surprises thin out exponentially. Corrupted cases lie spread over all surprises instead.

use crate::detect::scorers::{LocatedScores, Scorer};

/// An excess shows as at least [`FAR_SHARE`] of the cases above `NEAR` being above `FAR` too. Under an exponential of
/// scale one that would be 14%.
const NEAR: f32 = 0.0;
const FAR: f32 = 2.0;
const FAR_SHARE: f64 = 0.38;
/// Concurrent steps give a clean log a thin spread of its own, so a smaller excess must stand further apart.
const LARGE_EXCESS: f64 = 0.12;
const CLEAR_FAR_SHARE: f64 = 0.7;
/// Noise is varied, where a rare but normal variant gives all its cases the same score.
const FEWEST_KINDS: usize = 15;
/// An excess is between these shares of all cases.
const EXCESS: std::ops::Range<f64> = 0.03..0.5;
const WIDEST_NORMAL: f64 = 1.0;
/// An entropy, in nats.
const WIDE_OPEN: f32 = 1.25;
const ROUNDS: usize = 60;

/// Whether the order of events could be noise. A long tail of rare event types, such as the pages of a site, spreads
/// surprises just as widely. But it does so where the choice is wide open, and noise shows where it is not.
pub(super) fn could_explain_order(cases: &[LocatedScores]) -> bool {
    let far = cases.iter().filter(|case| case.by_scorer.values[Scorer::Order as usize] > FAR);
    2 * far.clone().filter(|case| case.openness < WIDE_OPEN).count() > far.count()
}

/// The score from which cases are likelier to be noise than not, with at most `false_share` normal ones among them.
pub(super) fn edge(sorted: &[f32], false_share: f64) -> Option<f32> {
    let above = |limit: f32| &sorted[sorted.partition_point(|&score| score <= limit)..];
    let (near, far) = (above(NEAR).len() as f64, above(FAR).len() as f64);
    let kinds = above(FAR).chunk_by(|one, other| one == other).count();
    let share = if far < LARGE_EXCESS * sorted.len() as f64 { CLEAR_FAR_SHARE } else { FAR_SHARE };
    if far - 1.5 * near.sqrt() <= share * near || kinds < FEWEST_KINDS || !EXCESS.contains(&(far / sorted.len() as f64))
    {
        return None;
    }
    let scores: Vec<f64> = above(NEAR).iter().map(|&score| f64::from(score - NEAR)).collect();
    let mut noise: Vec<f64> = scores.iter().map(|&score| f64::from(score > f64::from(FAR))).collect();
    (0..ROUNDS).for_each(|_| noise = refit(&scores, &noise));
    let (mut normal, mut edge) = (0.0, None);
    for (flagged, (&score, noise)) in above(NEAR).iter().zip(noise).rev().enumerate() {
        normal += 1.0 - noise;
        if noise < 0.5 || normal > false_share * (flagged + 1) as f64 {
            break;
        }
        edge = Some(score);
    }
    edge
}

/// One round of EM on a mixture of an exponential and a log-normal, given each score's chance of being `noise`.
fn refit(scores: &[f64], noise: &[f64]) -> Vec<f64> {
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        scores.iter().zip(noise).map(|(&score, &noise)| term(score, noise)).sum::<f64>() + 1e-9
    };
    let (odd, normal) = (sum(&|_, noise| noise), sum(&|_, noise| 1.0 - noise));
    let scale = (sum(&|score, noise| (1.0 - noise) * score) / normal).clamp(0.1, WIDEST_NORMAL);
    let centre = sum(&|score, noise| noise * score.ln()) / odd;
    let spread = (sum(&|score, noise| noise * (score.ln() - centre).powi(2)) / odd).sqrt().max(0.3);
    let chance = |&score: &f64| {
        let as_noise = odd * (-0.5 * ((score.ln() - centre) / spread).powi(2)).exp() / (2.507 * spread * score);
        as_noise / (as_noise + normal * (-score / scale).exp() / scale + f64::MIN_POSITIVE)
    };
    scores.iter().map(chance).collect()
}
