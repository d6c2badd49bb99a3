//! The methods that learn each label apart, given any earlier ones: the window, its recurrent form, and the MEMM.

use rayon::prelude::*;
use tracelore_lattice::Matrix;

use super::linear::{Linear, SpreadWeights, WeightLayout};
use super::training::{Training, counts};
use super::{Course, Rows};
use crate::Result;
use crate::models::label::features::{Block, NONE};
use tracelore_lattice::softmax::{cross_entropy, likeliest, normalise};

/// The recurrent window sees so many earlier labels, each through a paired feature of its own.
pub(in crate::models::label) const LAGS: usize = 3;

/// The rows by which the labels before `event` bear on it. With `lagged`, each paired feature looks one further back.
#[inline]
fn history_rows(rows: Rows, block: &Block, labels: &[u8], lagged: bool, event: usize) -> impl Iterator<Item = usize> {
    let (before, starts_case) = block.places[event];
    block.paired.slots(event).iter().enumerate().filter_map(move |(slot, &feature)| {
        let lag = if lagged { slot + 1 } else { 1 };
        let earlier =
            if lag <= before as usize { labels[event - lag].into() } else { starts_case.then_some(rows.choices)? };
        (feature != NONE).then(|| rows.of(feature as usize, earlier))
    })
}

/// The rows that bear on `event`, when the true labels came before it.
pub(super) fn true_rows(rows: Rows, block: &Block, lagged: bool, event: usize) -> impl Iterator<Item = usize> {
    block.unary.of(event).chain(history_rows(rows, block, &block.truth, lagged, event))
}

/// The weights that the true labels use, and every transition between labels. Only some methods have `starts`.
pub(super) fn layout(course: &Course, lagged: bool, starts: bool) -> WeightLayout {
    let (rows, labels) = (course.rows(), course.labels);
    let seen = course.blocks.iter().flat_map(|block| {
        (0..block.len()).flat_map(move |event| {
            true_rows(rows, block, lagged, event).map(move |row| (row, block.truth[event].into()))
        })
    });
    let constant = course
        .features
        .paired
        .constants()
        .flat_map(|feature| (0..=labels).map(move |earlier| rows.of(feature, earlier)));
    let all = seen.chain(constant.flat_map(|row| (0..labels).map(move |label| (row, label))));
    WeightLayout::of(
        rows.len(),
        labels,
        all.filter(|&(row, _)| starts || rows.meaning(row).is_none_or(|(_, earlier)| earlier < labels)),
    )
}

/// Minus the log-probability of each true label after the labels of `history`.
pub(super) fn loss(
    view: SpreadWeights,
    rows: Rows,
    block: &Block,
    (history, lagged): (&[u8], bool),
    gradient: &mut [f64],
) -> f64 {
    let (unary, earlier) = (
        view.unary(block),
        view.layout.select(0..block.len(), |event| history_rows(rows, block, history, lagged, event)),
    );
    let mut scores = view.scores(block.len(), &unary);
    earlier.add_scores(view.spread, &mut scores);
    let loss = cross_entropy(&mut scores, |event| [(block.truth[event].into(), 1.0)].into_iter());
    unary.add_slopes(&scores, gradient);
    earlier.add_slopes(&scores, gradient);
    loss
}

pub(super) fn learn(course: &Course, lagged: bool) -> Result<(Linear, f64)> {
    let (rows, blocks, layout) = (course.rows(), course.blocks, layout(course, lagged, true));
    let counts = counts(&layout, blocks, |block, event| true_rows(rows, block, lagged, event));
    let mut training = Training::new(layout, &counts, course);
    let mut objective =
        training.improve(course, |view, at, sums| loss(view, rows, &blocks[at], (&blocks[at].truth, lagged), sums))?;
    if lagged {
        // Having seen only true labels, it would trust its own too far. So it also learns from those that it predicts.
        let predict = |view: SpreadWeights, block: &Block| {
            let probabilities = probabilities(view, rows, block);
            (0..block.len()).map(|event| likeliest(probabilities.row(event)) as u8).collect()
        };
        let own: Vec<Vec<u8>> =
            training.with_view(|view| blocks.par_iter().map(|block| predict(view, block)).collect());
        objective = training.improve(course, |view, at, sums| {
            [&blocks[at].truth, &own[at]]
                .map(|history| loss(view, rows, &blocks[at], (history, true), sums))
                .iter()
                .sum()
        })?;
    }
    Ok((Linear::new(training.layout, &training.weights), objective))
}

/// Events × labels: the probability of each, given those that were predicted before it.
pub(super) fn probabilities(view: SpreadWeights, rows: Rows, block: &Block) -> Matrix {
    let mut scores = view.scores(block.len(), &view.unary(block));
    if block.paired.width == 0 {
        normalise(&mut scores, 0..block.len());
        return scores;
    }
    let mut predicted = Vec::with_capacity(block.len());
    for event in 0..block.len() {
        let earlier = view.layout.select(event..event + 1, |event| history_rows(rows, block, &predicted, true, event));
        earlier.add_scores(view.spread, &mut scores);
        normalise(&mut scores, event..event + 1);
        predicted.push(likeliest(scores.row(event)) as u8);
    }
    scores
}
