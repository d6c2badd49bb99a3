//! Weights as a lattice over the labels: the CRF's training, and the decoding of the CRF, the MEMM and the HMM.

use tracelore_lattice::{Expectations, Lattice, Matrix, Sequence};

use super::linear::{Linear, SpreadWeights};
use super::training::{Training, counts};
use super::{Course, Outcome, Rows, local};
use crate::Result;
use crate::models::label::features::Block;
use tracelore_lattice::SparseSums;
use tracelore_lattice::softmax::exponentiate;

/// Applies `kernel` to the lattice of `block`. `emissions` has a row for each event and a spare one. `transitions` is
/// one matrix, or one for the way into each event.
pub(super) fn on_lattice<T>(
    block: &Block,
    mut emissions: Matrix,
    transitions: Matrix,
    kernel: impl FnOnce(&Lattice, &[Sequence]) -> T,
) -> T {
    let (spare, varies) = (block.len() as u32, transitions.rows() > transitions.columns());
    emissions.row_mut(block.len()).fill(1.0);
    let matrix_after = (1..=spare + 1).filter(|_| varies).map(|next| next.min(spare - 1)).collect();
    let events: Vec<u32> = (0..spare).collect();
    let sequences: Vec<Sequence> =
        block.runs.iter().map(|run| Sequence { rows: &events[run.clone()], first: spare, last: spare }).collect();
    kernel(&Lattice::new(emissions, transitions, matrix_after), &sequences)
}

pub(super) fn expect(lattice: &Lattice, sequences: &[Sequence]) -> Expectations {
    lattice.expectations(sequences, None)
}

/// The scores of the labels at each event and of the transitions, and the weights of the latter.
fn scores(view: SpreadWeights, rows: Rows, block: &Block) -> (Matrix, Matrix, SparseSums) {
    let matrices = if rows.is_constant { 1 } else { block.len() };
    let paired = rows.after_each(view.layout, block, matrices);
    (view.scores(block.len() + 1, &view.unary(block)), view.scores(matrices * rows.choices, &paired), paired)
}

/// Minus the log-probability that a CRF gives the true labels.
pub(super) fn loss(view: SpreadWeights, rows: Rows, block: &Block, gradient: &mut [f64]) -> f64 {
    let ((mut emissions, mut transitions, paired), events) = (scores(view, rows, block), 0..block.len());
    let (label, matrix) =
        (|event: usize| usize::from(block.truth[event]), |event: usize| if rows.is_constant { 0 } else { event });
    let later_events = || block.runs.iter().flat_map(|run| run.start + 1..run.end);
    let way_into = |event: usize| matrix(event) * rows.choices + label(event - 1);
    let true_score = events.clone().map(|event| emissions.row(event)[label(event)]).sum::<f64>()
        + later_events().map(|event| transitions.row(way_into(event))[label(event)]).sum::<f64>();
    let (matrix_rows, mut scaling) =
        (0..transitions.rows(), exponentiate(&mut emissions, events.clone(), 1).iter().sum::<f64>());
    let tops = exponentiate(&mut transitions, matrix_rows, rows.choices);
    scaling += later_events().map(|event| tops[matrix(event)]).sum::<f64>();

    let Expectations { log_likelihood, mut emissions, mut transitions } =
        on_lattice(block, emissions, transitions, expect);
    events.for_each(|event| emissions.row_mut(event)[label(event)] -= 1.0);
    later_events().for_each(|event| transitions.row_mut(way_into(event))[label(event)] -= 1.0);
    view.unary(block).add_slopes(&emissions, gradient);
    paired.add_slopes(&transitions, gradient);
    log_likelihood + scaling - true_score
}

pub(super) fn learn(course: &Course) -> Result<(Linear, f64)> {
    let (rows, layout) = (course.rows(), local::layout(course, false, false));
    let counts = counts(&layout, course.blocks, |block, event| local::true_rows(rows, block, false, event));
    let mut training = Training::new(layout, &counts, course);
    let objective = training.improve(course, |view, at, gradient| loss(view, rows, &course.blocks[at], gradient))?;
    Ok((Linear::new(training.layout, &training.weights), objective))
}

/// With `is_local`, each step is a distribution, as in a MEMM.
pub(super) fn decode(view: SpreadWeights, rows: Rows, block: &Block, is_local: bool, wants_path: bool) -> Outcome {
    let (mut emissions, mut transitions, _) = scores(view, rows, block);
    for first in block.runs.iter().map(|run| run.start).filter(|&first| block.places[first].1) {
        let start = view.layout.select(first..first + 1, |event| rows.after(block, event, rows.choices));
        start.add_scores(view.spread, &mut emissions);
    }
    let matrix_rows = 0..transitions.rows();
    exponentiate(&mut emissions, 0..block.len(), 1);
    exponentiate(&mut transitions, matrix_rows, rows.choices);
    // What a step is divided by depends on the label before it, so it can be charged to that label.
    for event in block.runs.iter().filter(|_| is_local).flat_map(|run| run.start + 1..run.end) {
        let first_row = if rows.is_constant { 0 } else { event * rows.choices };
        for earlier in 0..rows.choices {
            let ways = transitions.row(first_row + earlier).iter().zip(emissions.row(event));
            let total: f64 = ways.map(|(transition, emission)| transition * emission).sum();
            emissions.row_mut(event - 1)[earlier] /= total;
        }
        let top = emissions.row(event - 1).iter().copied().fold(0.0, f64::max);
        emissions.row_mut(event - 1).iter_mut().for_each(|weight| *weight /= top);
    }
    on_lattice(block, emissions, transitions, |lattice, sequences| Outcome {
        probabilities: expect(lattice, sequences).emissions,
        path: if wants_path { lattice.best_paths(sequences).concat() } else { Vec::new() },
    })
}
