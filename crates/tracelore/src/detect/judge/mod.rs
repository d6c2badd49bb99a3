//! From the scorers' scores to verdicts.
//!
//! Each scorer's score becomes a p-value, and a case's score is their weighted harmonic mean, as a surprise. A case is
//! flagged on either of two grounds. It may be an *outlier*: its p-value, from a cautious model of the tail, survives
//! Benjamini and Hochberg's procedure. Or it may be one of an *excess*: the log clearly has a whole population of odd
//! cases, whose edge can then be found much more finely. Scorers that show such an excess get nearly all the weight.

mod contrast;
mod excess;
mod noise;
mod tails;

use rayon::prelude::*;

pub(super) use tails::{Tail, discounted};

use super::scorers::{LocatedScores, NOTHING, SCORERS, Scorer, Scores, marks_of};
use crate::stats::{discoveries, rank};
use contrast::Contrast;

type PerScorer = [f64; SCORERS];

/// A score below this is not odd, however few cases reach it.
const LEAST_ODD: f32 = 2.0;
/// The patterns of this share of a baseline, the highest in each scorer, are weighed.
const CONTRASTED_SHARE: f64 = 0.05;

/// What was made of one case.
#[derive(Clone, Copy, Debug)]
pub(super) struct CaseScore {
    pub score: f64,
    /// Minus the logarithm of its p-value, with the usual weights.
    pub surprise: f64,
    pub in_excess: bool,
    /// The scorer that says most.
    pub scorer: Scorer,
    /// That scorer's sign.
    pub sign: u32,
}

/// The scale of each scorer, and its share of the attention.
pub(super) struct Calibrator {
    tails: [Tail; SCORERS],
    usual_weights: PerScorer,
}

fn sorted(scores: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut scores: Vec<f32> = scores.collect();
    scores.par_sort_unstable_by(f32::total_cmp);
    scores
}

fn column(cases: &[Scores], scorer: usize) -> Vec<f32> {
    sorted(cases.iter().map(|scores| scores.values[scorer]))
}

fn normalised(weights: PerScorer) -> PerScorer {
    weights.map(|weight| weight / weights.iter().sum::<f64>())
}

/// Minus the logarithm of the weighted harmonic mean of p-values, given their surprises.
fn combined(surprises: &PerScorer, weights: &PerScorer) -> f64 {
    let terms = || surprises.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
    let top = terms().fold(0.0, |top, (&surprise, _)| surprise.max(top));
    top + terms().map(|(surprise, weight)| weight * (surprise - top).exp()).sum::<f64>().ln()
}

impl Calibrator {
    /// For judging `cases` against the held-out scores of a `baseline`.
    pub fn of_baseline(baseline: &[Scores], cases: &[Scores]) -> Self {
        let is_used =
            |scorer: Scorer| baseline.iter().chain(cases).any(|scores| scores.values[scorer as usize] > NOTHING);
        let weight = |scorer: Scorer| match scorer {
            Scorer::Order => 1.0,
            // An odd ending counts in the order of events. Alone it has too few kinds to tell its tail from.
            Scorer::Ending => 0.0,
            _ if !is_used(scorer) => 0.0,
            // Sums over events have the wildest tails among normal cases.
            Scorer::Habit | Scorer::Drift | Scorer::DelayHabit | Scorer::Pace => 0.2,
            Scorer::Causes | Scorer::Delay | Scorer::Counts | Scorer::Memory => 1.0,
        };
        Self {
            tails: std::array::from_fn(|scorer| Tail::of_baseline(column(baseline, scorer))),
            usual_weights: normalised(Scorer::ALL.map(weight)),
        }
    }

    /// Judges one case with no regard to any others.
    pub fn judge_alone(&self, scores: &Scores) -> CaseScore {
        self.judge(&scores.discounted(), &self.usual_weights, |_| 0.0)
    }

    /// `extra` is added to each scorer's surprise.
    fn judge(&self, scores: &Scores, weights: &PerScorer, extra: impl Fn(usize) -> f64) -> CaseScore {
        let plain: PerScorer = std::array::from_fn(|scorer| self.tails[scorer].surprise(scores.values[scorer]));
        let surprises: PerScorer = std::array::from_fn(|scorer| plain[scorer] + extra(scorer));
        let top = surprises.iter().copied().fold(0.0, f64::max);
        let says: PerScorer = std::array::from_fn(|scorer| weights[scorer] * (surprises[scorer] - top).exp());
        let loudest =
            Scorer::ALL.into_iter().rev().max_by(|&one, &other| says[one as usize].total_cmp(&says[other as usize]));
        // A missing cause also makes for an odd order, and explains it.
        let has_rare_gap =
            scores.values[Scorer::Causes as usize] > NOTHING && plain[Scorer::Causes as usize] > (0.5 * top).min(5.0);
        let scorer = match loudest {
            // So does a habit for its rare steps.
            Some(Scorer::Drift | Scorer::Order)
                if !has_rare_gap && plain[Scorer::Habit as usize] > (0.6 * top).min(7.0) =>
            {
                Scorer::Habit
            }
            scorer => scorer.filter(|_| !has_rare_gap).unwrap_or(Scorer::Causes),
        };
        CaseScore {
            score: combined(&surprises, weights),
            surprise: combined(&plain, &self.usual_weights),
            in_excess: false,
            scorer,
            sign: scores.signs[scorer as usize],
        }
    }

    fn judge_all(
        &self,
        cases: &[Scores],
        weights: &PerScorer,
        extra: impl Fn(&Scores, usize) -> f64 + Sync,
    ) -> Vec<CaseScore> {
        cases
            .par_iter()
            .with_min_len(256)
            .map(|scores| self.judge(scores, weights, |scorer| extra(scores, scorer)))
            .collect()
    }
}

impl Scores {
    fn discounted(&self) -> Self {
        Self { values: self.values.map(discounted), ..*self }
    }
}

/// Judges `cases` against a `baseline`. They are one of so many `groups`, each with its own chance to seem an excess.
pub(super) fn against_baseline(
    baseline: &[Scores],
    cases: &[Scores],
    false_share: f64,
    groups: usize,
) -> Vec<CaseScore> {
    let (calibrator, cases): (_, Vec<Scores>) =
        (Calibrator::of_baseline(baseline, cases), cases.iter().map(Scores::discounted).collect());
    let clearest: [_; SCORERS] = std::array::from_fn(|scorer| {
        excess::clearest(calibrator.tails[scorer].sorted(), &column(&cases, scorer), LEAST_ODD)
    });
    let evidence = clearest.map(|found| found.map_or(0.0, |(evidence, _)| evidence));
    if evidence.iter().all(|&evidence| evidence < excess::CLEAR + (groups as f64).ln()) {
        return calibrator.judge_all(&cases, &calibrator.usual_weights, |_, _| 0.0);
    }
    let contrasts: [Contrast; SCORERS] = std::array::from_fn(|scorer| {
        let floor = || rank(calibrator.tails[scorer].sorted(), 1.0 - CONTRASTED_SHARE).next_up();
        let clear = clearest[scorer].filter(|(evidence, _)| *evidence >= excess::CLEAR);
        clear
            .map(|(_, cut)| Contrast::new(scorer, [baseline, &cases], cut.counts, floor().min(cut.score)))
            .unwrap_or_default()
    });
    let weights = normalised(evidence.map(|evidence| (evidence + 1.0).powi(3)));
    let [normal, mut case_scores] = [(0, baseline), (1, &cases)].map(|(side, cases)| {
        calibrator.judge_all(cases, &weights, |scores, scorer| {
            contrasts[scorer].evidence(side, scores.values[scorer], scores.signs[scorer])
        })
    });
    let scores = |case_scores: &[CaseScore]| sorted(case_scores.iter().map(|case_score| case_score.score as f32));
    let edge = excess::edge(&scores(&normal), &scores(&case_scores), false_share);
    case_scores.iter_mut().for_each(|case_score| case_score.in_excess = case_score.score as f32 >= edge);
    case_scores
}

/// Judges `cases` against each other, given their held-out scores. The `exceptions` are no part of the bulk.
pub(super) fn among_themselves(scores: &[LocatedScores], exceptions: &[bool], false_share: f64) -> Vec<CaseScore> {
    let cases = &marks_of(scores);
    let bulk = || cases.iter().enumerate().filter(|(case, _)| exceptions.get(*case) != Some(&true));
    let calibrator = Calibrator {
        tails: std::array::from_fn(|scorer| Tail::of_bulk(sorted(bulk().map(|(_, scores)| scores.values[scorer])))),
        ..Calibrator::of_baseline(&[], cases)
    };
    let edges = Scorer::ALL.map(|scorer| {
        (scorer == Scorer::Delay || scorer == Scorer::Order && noise::could_explain_order(scores))
            .then(|| noise::edge(calibrator.tails[scorer as usize].sorted(), false_share))
            .flatten()
    });
    let weights = if edges == [None; SCORERS] {
        calibrator.usual_weights
    } else {
        normalised(edges.map(|edge| f64::from(edge.is_some())))
    };
    let mut case_scores = calibrator.judge_all(cases, &weights, |_, _| 0.0);
    for (case_score, scores) in case_scores.iter_mut().zip(cases) {
        case_score.in_excess =
            edges.iter().zip(scores.values).any(|(edge, value)| edge.is_some_and(|edge| value >= edge));
    }
    case_scores
}

/// The least surprise that makes an outlier, by Benjamini and Hochberg's procedure. It gets half of the share of
/// false alarms, since an excess is a second chance to raise one.
pub(super) fn outlier_threshold(surprises: impl Iterator<Item = f64>, false_share: f64) -> f64 {
    discoveries(surprises, false_share / 2.0)
}

/// The surprises of `case_scores`, where only the first case with each sign has one. A baseline may have missed a rare
/// but normal pattern, and all its cases are then one piece of bad luck, not many discoveries.
pub(super) fn by_pattern<'a>(case_scores: impl Iterator<Item = &'a CaseScore>) -> Vec<f64> {
    let (mut surprises, mut places) = (Vec::new(), foldhash::HashMap::default());
    for case_score in case_scores {
        let place = *places.entry((case_score.scorer, case_score.sign)).or_insert(surprises.len());
        surprises.push(0.0);
        surprises[place] = case_score.surprise.max(surprises[place]);
    }
    surprises
}
