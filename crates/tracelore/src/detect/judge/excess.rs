//! Whether a log has more high scores than its baseline, and where they begin.
//!
//! This rests on ranks alone, so it holds for a baseline of any size and scores of any shape.

use crate::stats::share_evidence;

/// The log-likelihood ratio from which an excess is beyond doubt, allowing for all scorers and thresholds tried.
pub(super) const CLEAR: f64 = 7.0;
/// What more than this share of the baseline does is not unusual, however much commoner it has become.
const UNUSUAL_SHARE: f64 = 0.1;
/// A baseline is taken to hold no more odd cases than this share.
const IMPURITY: f64 = 0.02;
/// A case with a p-value above about 1 in 40 is never flagged.
const LEAST_FLAGGED: f32 = 3.7;

/// A score, and how many cases reach it in the baseline and in the log.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub score: f32,
    pub counts: [f64; 2],
}

/// A cut at each of the log's scores that few enough of the baseline's reach, the highest first. Both are sorted.
fn cuts<'a>(baseline: &'a [f32], scores: &'a [f32]) -> impl Iterator<Item = Cut> + 'a {
    let (mut normal, mut reached) = (0, 0);
    let cut = move |ties: &[f32]| {
        reached += ties.len();
        normal += baseline.iter().rev().skip(normal).take_while(|&&other| other >= ties[0]).count();
        Cut { score: ties[0], counts: [normal as f64, reached as f64] }
    };
    scores
        .chunk_by(|one, other| one == other)
        .rev()
        .map(cut)
        .take_while(|cut| cut.counts[0] <= UNUSUAL_SHARE * baseline.len() as f64)
}

/// The log-likelihood ratio for the log having a greater share above `cut` than the baseline.
fn evidence_at(cut: Cut, sizes: [f64; 2]) -> f64 {
    if cut.counts[1] * sizes[0] > cut.counts[0] * sizes[1] { share_evidence(cut.counts, sizes) } else { 0.0 }
}

/// The evidence for an excess, at the cut from `least` up where it is clearest.
pub(super) fn clearest(baseline: &[f32], scores: &[f32], least: f32) -> Option<(f64, Cut)> {
    let sizes = [baseline.len() as f64, scores.len() as f64];
    cuts(baseline, scores)
        .take_while(|cut| cut.score >= least)
        .map(|cut| (evidence_at(cut, sizes), cut))
        .max_by(|one, other| one.0.total_cmp(&other.0))
}

/// The score from which cases are flagged: with at most `false_share` normal ones, and as few mistakes as can be.
pub(super) fn edge(baseline: &[f32], scores: &[f32], false_share: f64) -> f32 {
    let Some((_, clearest)) = clearest(baseline, scores, 0.0) else { return f32::INFINITY };
    let scale = scores.len() as f64 / baseline.len() as f64;
    // The upper half of the excess holds next to no normal cases, so what the baseline has there is odd as well.
    let upper = cuts(baseline, scores).find(|cut| 2.0 * cut.counts[1] >= clearest.counts[1]).unwrap_or(clearest);
    let generous = (upper.counts[0] + 2.0 * upper.counts[0].sqrt()) / upper.counts[1];
    let odd_in_baseline = (scale * generous.min(clearest.counts[0] / clearest.counts[1])).min(0.6);
    let normal = |cut: &Cut| {
        let [expected, reached] = [scale * cut.counts[0], cut.counts[1]];
        let pure = ((expected - odd_in_baseline * reached) / (1.0 - odd_in_baseline)).max(0.0);
        pure.max(expected - IMPURITY * scores.len() as f64)
    };
    let gain = |cut: &Cut| cut.counts[1] - 2.0 * normal(cut);
    let allowed = cuts(baseline, scores)
        .take_while(|cut| cut.score >= LEAST_FLAGGED)
        .filter(|cut| normal(cut) <= false_share * cut.counts[1]);
    allowed.max_by(|one, other| gain(one).total_cmp(&gain(other))).map_or(f32::INFINITY, |cut| cut.score)
}
