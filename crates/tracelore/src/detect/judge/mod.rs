//! From the views' scores to verdicts.
//!
//! Each view's score becomes a p-value, and a case's score is their weighted harmonic mean, as a surprise. A case is
//! flagged on either of two grounds. It may be *glaring*: its p-value, from a cautious model of the tail, survives
//! Benjamini and Hochberg's procedure. Or it may be one of a *crowd*: the log clearly has a whole population of odd
//! cases, whose edge can then be found much more finely. Views that show such a crowd get nearly all the weight.

mod contrast;
mod excess;
mod noise;
mod tails;

use rayon::prelude::*;

pub(super) use tails::{Tail, discounted};

use super::views::{Marks, NOTHING, Scores, VIEWS, View, marks_of};
use crate::stats::{discoveries, rank};
use contrast::Contrast;

type PerView = [f64; VIEWS];

/// A score below this is not odd, however few cases reach it.
const LEAST_ODD: f32 = 2.0;
/// The patterns of this share of a baseline, the highest in each view, are weighed.
const CONTRASTED_SHARE: f64 = 0.05;

/// What was made of one case.
#[derive(Clone, Copy, Debug)]
pub(super) struct Judgement {
    pub score: f64,
    /// Minus the logarithm of its p-value, with the usual weights.
    pub surprise: f64,
    pub in_crowd: bool,
    /// The view that says most.
    pub view: View,
    /// That view's sign.
    pub sign: u32,
}

/// The scale of each view, and its share of the attention.
pub(super) struct Panel {
    tails: [Tail; VIEWS],
    usual_weights: PerView,
}

fn sorted(scores: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut scores: Vec<f32> = scores.collect();
    scores.par_sort_unstable_by(f32::total_cmp);
    scores
}

fn column(cases: &[Marks], view: usize) -> Vec<f32> {
    sorted(cases.iter().map(|marks| marks.values[view]))
}

fn normalised(weights: PerView) -> PerView {
    weights.map(|weight| weight / weights.iter().sum::<f64>())
}

/// Minus the logarithm of the weighted harmonic mean of p-values, given their surprises.
fn combined(surprises: &PerView, weights: &PerView) -> f64 {
    let terms = || surprises.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
    let top = terms().fold(0.0, |top, (&surprise, _)| surprise.max(top));
    top + terms().map(|(surprise, weight)| weight * (surprise - top).exp()).sum::<f64>().ln()
}

impl Panel {
    /// For judging `cases` against the held-out scores of a `baseline`.
    pub fn of_baseline(baseline: &[Marks], cases: &[Marks]) -> Self {
        let is_used = |view: View| baseline.iter().chain(cases).any(|marks| marks.values[view as usize] > NOTHING);
        let weight = |view: View| match view {
            View::Order => 1.0,
            // An odd ending counts in the order of events. Alone it has too few kinds to tell its tail from.
            View::Ending => 0.0,
            _ if !is_used(view) => 0.0,
            // Sums over events have the wildest tails among normal cases.
            View::Habit | View::Drift | View::DelayHabit | View::Pace => 0.2,
            View::Causes | View::Delay | View::Counts | View::Memory => 1.0,
        };
        Self {
            tails: std::array::from_fn(|view| Tail::of_baseline(column(baseline, view))),
            usual_weights: normalised(View::ALL.map(weight)),
        }
    }

    /// Judges one case with no regard to any others.
    pub fn judge_alone(&self, marks: &Marks) -> Judgement {
        self.judge(&marks.discounted(), &self.usual_weights, |_| 0.0)
    }

    /// `extra` is added to each view's surprise.
    fn judge(&self, marks: &Marks, weights: &PerView, extra: impl Fn(usize) -> f64) -> Judgement {
        let plain: PerView = std::array::from_fn(|view| self.tails[view].surprise(marks.values[view]));
        let surprises: PerView = std::array::from_fn(|view| plain[view] + extra(view));
        let top = surprises.iter().copied().fold(0.0, f64::max);
        let says: PerView = std::array::from_fn(|view| weights[view] * (surprises[view] - top).exp());
        let loudest =
            View::ALL.into_iter().rev().max_by(|&one, &other| says[one as usize].total_cmp(&says[other as usize]));
        // A missing cause also makes for an odd order, and explains it.
        let has_rare_gap =
            marks.values[View::Causes as usize] > NOTHING && plain[View::Causes as usize] > (0.5 * top).min(5.0);
        let view = match loudest {
            // So does a habit for its rare steps.
            Some(View::Drift | View::Order) if !has_rare_gap && plain[View::Habit as usize] > (0.6 * top).min(7.0) => {
                View::Habit
            }
            view => view.filter(|_| !has_rare_gap).unwrap_or(View::Causes),
        };
        Judgement {
            score: combined(&surprises, weights),
            surprise: combined(&plain, &self.usual_weights),
            in_crowd: false,
            view,
            sign: marks.signs[view as usize],
        }
    }

    fn judge_all(
        &self,
        cases: &[Marks],
        weights: &PerView,
        extra: impl Fn(&Marks, usize) -> f64 + Sync,
    ) -> Vec<Judgement> {
        cases.par_iter().with_min_len(256).map(|marks| self.judge(marks, weights, |view| extra(marks, view))).collect()
    }
}

impl Marks {
    fn discounted(&self) -> Self {
        Self { values: self.values.map(discounted), ..*self }
    }
}

/// Judges `cases` against a `baseline`. They are one of so many `groups`, each with its own chance to seem a crowd.
pub(super) fn against_baseline(baseline: &[Marks], cases: &[Marks], false_share: f64, groups: usize) -> Vec<Judgement> {
    let (panel, cases): (_, Vec<Marks>) =
        (Panel::of_baseline(baseline, cases), cases.iter().map(Marks::discounted).collect());
    let clearest: [_; VIEWS] =
        std::array::from_fn(|view| excess::clearest(panel.tails[view].sorted(), &column(&cases, view), LEAST_ODD));
    let evidence = clearest.map(|found| found.map_or(0.0, |(evidence, _)| evidence));
    if evidence.iter().all(|&evidence| evidence < excess::CLEAR + (groups as f64).ln()) {
        return panel.judge_all(&cases, &panel.usual_weights, |_, _| 0.0);
    }
    let contrasts: [Contrast; VIEWS] = std::array::from_fn(|view| {
        let floor = || rank(panel.tails[view].sorted(), 1.0 - CONTRASTED_SHARE).next_up();
        let clear = clearest[view].filter(|(evidence, _)| *evidence >= excess::CLEAR);
        clear
            .map(|(_, cut)| Contrast::new(view, [baseline, &cases], cut.counts, floor().min(cut.score)))
            .unwrap_or_default()
    });
    let weights = normalised(evidence.map(|evidence| (evidence + 1.0).powi(3)));
    let [normal, mut judgements] = [(0, baseline), (1, &cases)].map(|(side, cases)| {
        panel.judge_all(cases, &weights, |marks, view| {
            contrasts[view].evidence(side, marks.values[view], marks.signs[view])
        })
    });
    let scores = |judgements: &[Judgement]| sorted(judgements.iter().map(|judgement| judgement.score as f32));
    let edge = excess::edge(&scores(&normal), &scores(&judgements), false_share);
    judgements.iter_mut().for_each(|judgement| judgement.in_crowd = judgement.score as f32 >= edge);
    judgements
}

/// Judges `cases` against each other, given their held-out scores. The `exceptions` are no part of the bulk.
pub(super) fn among_themselves(scores: &[Scores], exceptions: &[bool], false_share: f64) -> Vec<Judgement> {
    let cases = &marks_of(scores);
    let bulk = || cases.iter().enumerate().filter(|(case, _)| exceptions.get(*case) != Some(&true));
    let panel = Panel {
        tails: std::array::from_fn(|view| Tail::of_bulk(sorted(bulk().map(|(_, marks)| marks.values[view])))),
        ..Panel::of_baseline(&[], cases)
    };
    let edges = View::ALL.map(|view| {
        (view == View::Delay || view == View::Order && noise::could_explain_order(scores))
            .then(|| noise::edge(panel.tails[view as usize].sorted(), false_share))
            .flatten()
    });
    let weights = if edges == [None; VIEWS] {
        panel.usual_weights
    } else {
        normalised(edges.map(|edge| f64::from(edge.is_some())))
    };
    let mut judgements = panel.judge_all(cases, &weights, |_, _| 0.0);
    for (judgement, marks) in judgements.iter_mut().zip(cases) {
        judgement.in_crowd = edges.iter().zip(marks.values).any(|(edge, value)| edge.is_some_and(|edge| value >= edge));
    }
    judgements
}

/// The least surprise that is glaring, by Benjamini and Hochberg's procedure. It gets half of the share of false alarms,
/// since a crowd is a second chance to raise one.
pub(super) fn glaring_from(surprises: impl Iterator<Item = f64>, false_share: f64) -> f64 {
    discoveries(surprises, false_share / 2.0)
}

/// The surprises of `judgements`, where only the first case with each sign has one. A baseline may have missed a rare
/// but normal pattern, and all its cases are then one piece of bad luck, not many discoveries.
pub(super) fn by_pattern<'a>(judgements: impl Iterator<Item = &'a Judgement>) -> Vec<f64> {
    let (mut surprises, mut places) = (Vec::new(), foldhash::HashMap::default());
    for judgement in judgements {
        let place = *places.entry((judgement.view, judgement.sign)).or_insert(surprises.len());
        surprises.push(0.0);
        surprises[place] = judgement.surprise.max(surprises[place]);
    }
    surprises
}
