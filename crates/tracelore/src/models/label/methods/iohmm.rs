//! Bengio and Frasconi's input-output HMM, fitted by generalised EM.
//!
//! The hidden state moves by a logistic regression on the event's own fields, one for each state that it leaves. The
//! label comes from another, with weights on all features that the states share, and each state's own on those fields.

use rand::RngExt;

use rayon::prelude::*;
use tracelore_lattice::{Expectations, Matrix};

use super::chain::{expect, on_lattice};
use super::linear::{Linear, SpreadWeights, WeightLayout};
use super::training::{Training, counts};
use super::{Course, Rows};
use crate::Result;
use crate::models::label::features::Block;
use crate::stats::{Lbfgs, seeded};
use tracelore_lattice::SparseSums;
use tracelore_lattice::softmax::{cross_entropy, normalise};

const USUAL_STATES: [usize; 2] = [2, 8];
/// Every start gets a few rounds, and the best goes on. Large sets, which have few bad optima, get only the first.
const STARTS: usize = 6;
const STARTED_EVENTS: usize = 100_000;
const FIRST_ROUNDS: usize = 8;
const MOST_ROUNDS: usize = 60;
/// A round only improves the weights, by so many iterations.
const ITERATIONS_PER_ROUND: usize = 5;
const LEAST_GAIN: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(in crate::models::label) struct Iohmm {
    pub rows: Rows,
    pub moves: Linear,
    pub outputs: Linear,
}

/// The weights for leaving each state at each event. Before a first event, every state stands for the start.
fn move_weights(view: SpreadWeights, rows: Rows, block: &Block) -> SparseSums {
    view.layout.select(0..block.len() * rows.choices, |at| {
        let event = at / rows.choices;
        rows.after(block, event, if block.places[event].0 == 0 { rows.choices } else { at % rows.choices })
    })
}

/// (Events × states) × labels, and the states' own weights.
fn output_scores(view: SpreadWeights, rows: Rows, block: &Block) -> (Matrix, SparseSums) {
    let shared = view.scores(block.len(), &view.unary(block));
    let mut scores = Matrix::zeros(block.len() * rows.choices, view.layout.width);
    (0..scores.rows()).for_each(|at| scores.vectors_mut(at).copy_from_slice(shared.vectors(at / rows.choices)));
    let own = rows.after_each(view.layout, block, block.len());
    own.add_scores(view.spread, &mut scores);
    (scores, own)
}

/// The expected states and moves, given the true labels if there are any. Also each state's chance of each label.
pub(super) fn infer([moves, outputs]: [SpreadWeights; 2], rows: Rows, block: &Block) -> (Expectations, Matrix) {
    let (states, all) = (rows.choices, 0..block.len() * rows.choices);
    let (mut moves, mut outputs) =
        (moves.scores(all.len(), &move_weights(moves, rows, block)), output_scores(outputs, rows, block).0);
    normalise(&mut moves, all.clone());
    normalise(&mut outputs, all);
    let mut emissions = Matrix::zeros(block.len() + 1, states);
    for (event, &(before, _)) in block.places.iter().enumerate() {
        for (state, weight) in emissions.row_mut(event).iter_mut().enumerate() {
            let labelled =
                block.truth.get(event).map_or(1.0, |&label| outputs.row(event * states + state)[usize::from(label)]);
            *weight = labelled * if before == 0 { moves.row(event * states)[state] } else { 1.0 };
        }
    }
    let mut expected = on_lattice(block, emissions, moves, expect);
    for run in &block.runs {
        expected.transitions.row_mut(run.start * states).copy_from_slice(expected.emissions.row(run.start));
    }
    (expected, outputs)
}

/// Minus the `expected` log-probability of the moves.
pub(super) fn move_loss(
    view: SpreadWeights,
    rows: Rows,
    block: &Block,
    expected: &Expectations,
    gradient: &mut [f64],
) -> f64 {
    let weights = move_weights(view, rows, block);
    let mut scores = view.scores(block.len() * rows.choices, &weights);
    let loss = cross_entropy(&mut scores, |at| expected.transitions.row(at).iter().copied().enumerate());
    weights.add_slopes(&scores, gradient);
    loss
}

/// Minus the `expected` log-probability of the labels.
pub(super) fn output_loss(
    view: SpreadWeights,
    rows: Rows,
    block: &Block,
    expected: &Expectations,
    gradient: &mut [f64],
) -> f64 {
    let (states, (mut scores, own)) = (rows.choices, output_scores(view, rows, block));
    let target =
        |at: usize| [(block.truth[at / states].into(), expected.emissions.row(at / states)[at % states])].into_iter();
    let (loss, mut shared) = (cross_entropy(&mut scores, target), Matrix::zeros(block.len(), view.layout.width));
    for at in 0..scores.rows() {
        shared.row_mut(at / states).iter_mut().zip(scores.row(at)).for_each(|(sum, slope)| *sum += slope);
    }
    own.add_slopes(&scores, gradient);
    view.unary(block).add_slopes(&shared, gradient);
    loss
}

/// A first guess at the states. The first start takes them to be the labels, and others a random function of the
/// label and the event.
fn guess(block: &Block, states: usize, start: usize, seed: u64) -> Expectations {
    let favourite = |event: usize| match start {
        0 => block.truth[event].into(),
        _ => {
            let input = block.paired.slots(event).get(1).map_or(0, |&slot| u64::from(slot));
            seeded(seed, (start as u64) << 56 | u64::from(block.truth[event]) << 32 | input).random::<u32>() as usize
        }
    };
    let emissions = Matrix::from_fn(block.len(), states, |event, state| {
        0.2 / states as f64 + if favourite(event) % states == state { 0.8 } else { 0.0 }
    });
    let transitions = Matrix::from_fn(block.len() * states, states, |at, next| {
        let event = at / states;
        let before =
            if block.places[event].0 == 0 { 1.0 / states as f64 } else { emissions.row(event - 1)[at % states] };
        before * emissions.row(event)[next]
    });
    Expectations { log_likelihood: 0.0, emissions, transitions }
}

/// The weights of the moves and of the outputs, at zero.
pub(super) fn tables<'a>(course: &Course<'a>, rows: Rows) -> [Training; 2] {
    let states = rows.choices;
    let every_state = move |block, event, count| (0..count).flat_map(move |state| rows.after(block, event, state));
    let output_rows = move |block: &'a Block, event| every_state(block, event, states).chain(block.unary.of(event));
    let seen = course.blocks.iter().flat_map(|block| {
        (0..block.len())
            .flat_map(move |event| output_rows(block, event).map(move |row| (row, block.truth[event].into())))
    });
    let outputs = WeightLayout::of(rows.len(), course.labels, seen);
    let moves = WeightLayout::of(
        rows.len(),
        states,
        (rows.unary..rows.len()).flat_map(|row| (0..states).map(move |next| (row, next))),
    );
    let move_counts = counts(&moves, course.blocks, |block, event| every_state(block, event, states + 1));
    let output_counts = counts(&outputs, course.blocks, output_rows);
    [Training::new(moves, &move_counts, course), Training::new(outputs, &output_counts, course)]
}

/// One run of EM.
struct Attempt {
    tables: [Training; 2],
    expected: Vec<Expectations>,
    objective: f64,
}

impl Attempt {
    fn go_on(&mut self, course: &Course, rows: Rows, rounds: usize) -> Result<()> {
        let course = Course { optimiser: Lbfgs { iterations: ITERATIONS_PER_ROUND, ..course.optimiser }, ..*course };
        let (blocks, [moves, outputs]) = (course.blocks, &mut self.tables);
        for _ in 0..rounds {
            moves.improve(&course, |view, at, sums| move_loss(view, rows, &blocks[at], &self.expected[at], sums))?;
            outputs
                .improve(&course, |view, at, sums| output_loss(view, rows, &blocks[at], &self.expected[at], sums))?;
            self.expected = moves.with_view(|moves| {
                outputs.with_view(|outputs| {
                    blocks.par_iter().map(|block| infer([moves, outputs], rows, block).0).collect()
                })
            });
            let objective = course.optimiser.penalty(&moves.weights) + course.optimiser.penalty(&outputs.weights)
                - self.expected.iter().map(|expected| expected.log_likelihood).sum::<f64>();
            if std::mem::replace(&mut self.objective, objective) - objective
                < LEAST_GAIN * objective.max(course.optimiser.floor)
            {
                break;
            }
        }
        Ok(())
    }
}

pub(super) fn learn(course: &Course) -> Result<(Iohmm, f64)> {
    let states = course.options.states.unwrap_or(course.labels.clamp(USUAL_STATES[0], USUAL_STATES[1]));
    let rows = Rows::new(course.features, states);
    let (tables, events) = (tables(course, rows), course.blocks.iter().map(Block::len).sum::<usize>());
    let attempt = |start: usize| {
        let expected = course.blocks.iter().map(|block| guess(block, states, start, course.options.seed)).collect();
        let mut attempt = Attempt { tables: tables.clone(), expected, objective: f64::INFINITY };
        attempt.go_on(course, rows, FIRST_ROUNDS).map(|()| attempt)
    };
    let mut best = attempt(0)?;
    for start in 1..STARTS.min(STARTED_EVENTS / events) {
        best = std::cmp::min_by(best, attempt(start)?, |one, other| one.objective.total_cmp(&other.objective));
    }
    best.go_on(course, rows, MOST_ROUNDS.min(course.optimiser.iterations))?;
    let [moves, outputs] = best.tables.map(|table| Linear::new(table.layout, &table.weights));
    Ok((Iohmm { rows, moves, outputs }, best.objective))
}

impl Iohmm {
    /// Events × labels: the probability of each, given the events up to it.
    pub(super) fn probabilities(&self, block: &Block) -> Matrix {
        let (expected, outputs) = infer([self.moves.view(), self.outputs.view()], self.rows, block);
        let mut mixed = Matrix::zeros(block.len(), outputs.columns());
        for at in 0..outputs.rows() {
            let (event, state) = (at / self.rows.choices, at % self.rows.choices);
            let share = expected.emissions.row(event)[state];
            mixed.row_mut(event).iter_mut().zip(outputs.row(at)).for_each(|(sum, chance)| *sum += share * chance);
        }
        mixed
    }
}
