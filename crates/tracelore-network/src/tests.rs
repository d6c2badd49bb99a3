use fearless_simd::{Level, dispatch};
use rand::{RngExt, SeedableRng};

use crate::grid::Grid;
use crate::network::{Affine, EMBEDDING};
use crate::product::{add_product, add_transposed_product};
use crate::*;

type Random = rand::rngs::Xoshiro256PlusPlus;

const LENGTHS: [usize; 7] = [9, 9, 6, 5, 5, 2, 1];

fn networks() -> Vec<Network> {
    let mut random = Random::seed_from_u64(1);
    let shape = |hidden, layers, bidirectional, details| Shape {
        inputs: 6,
        hidden,
        layers,
        bidirectional,
        classes: 19,
        details,
    };
    [shape(16, 1, false, 3), shape(80, 2, false, 0), shape(32, 2, true, 17)]
        .map(|shape| Network::random(shape, || random.random()))
        .into()
}

fn describe(network: &Network, sequence: usize, at: usize, inputs: &mut [u32]) -> Target {
    let mut random = Random::seed_from_u64((sequence * 100 + at) as u64);
    inputs[0] = random.random_range(0..6);
    inputs[1] = if random.random() { random.random_range(0..6) } else { NONE };
    let class = if random.random_bool(0.8) { random.random_range(0..19) } else { NONE };
    let details = network.shape.details as u32;
    Target { class, detail: if class != NONE && details > 0 { random.random_range(0..details) } else { NONE } }
}

fn run(network: &Network) -> Pass {
    let mut pass = Pass::default();
    pass.forward(network, &LENGTHS, 2, &mut State::default(), |sequence, at, inputs| {
        describe(network, sequence, at, inputs)
    });
    pass
}

/// The textbook's equations in double precision, one sequence at a time.
fn plain_loss(network: &Network) -> f64 {
    let times = |matrix: usize, x: &[f64]| -> Vec<f64> {
        let matrix = &network.matrices[matrix];
        (0..matrix.columns())
            .map(|to| x.iter().enumerate().map(|(from, x)| x * f64::from(matrix.row(from)[to])).sum())
            .collect()
    };
    let plus = |one: Vec<f64>, other: Vec<f64>| -> Vec<f64> { one.iter().zip(other).map(|(a, b)| a + b).collect() };
    let wide = |row: &[f32]| -> Vec<f64> { row.iter().map(|&value| value.into()).collect() };
    let affine = |affine: Affine, x: &[f64]| plus(times(affine.weights, x), wide(network.matrices[affine.bias].row(0)));
    let surprise = |scores: &[f64], choice: u32| {
        scores.iter().map(|score| score.exp()).sum::<f64>().ln() - scores[choice as usize]
    };
    let (shape, sigmoid, mut loss) = (network.shape, |x: f64| 1.0 / (1.0 + (-x).exp()), 0.0);
    for (sequence, length) in LENGTHS.into_iter().enumerate() {
        let (mut rows, targets): (Vec<Vec<f64>>, Vec<Target>) = (0..length)
            .map(|at| {
                let mut inputs = [NONE; 2];
                let target = describe(network, sequence, at, &mut inputs);
                let embeddings =
                    inputs.into_iter().filter(|&id| id != NONE).map(|id| wide(network.embeddings.row(id as usize)));
                (embeddings.reduce(plus).unwrap(), target)
            })
            .unzip();
        for cells in network.plan.cells.chunks(shape.directions()) {
            let mut above = vec![Vec::new(); length];
            for (direction, cell) in cells.iter().enumerate() {
                let (mut h, mut c, n) = (vec![0.0; shape.hidden], vec![0.0; shape.hidden], shape.hidden);
                for at in (0..length).map(|at| if direction == 0 { at } else { length - 1 - at }) {
                    let z = plus(affine(cell.input, &rows[at]), times(cell.recurrent, &h));
                    for u in 0..n {
                        c[u] = sigmoid(z[n + u]) * c[u] + sigmoid(z[u]) * z[2 * n + u].tanh();
                        h[u] = sigmoid(z[3 * n + u]) * c[u].tanh();
                    }
                    above[at].extend_from_slice(&h);
                }
            }
            rows = above;
        }
        for (row, target) in rows.iter().zip(targets).filter(|(_, target)| target.class != NONE) {
            loss += surprise(&affine(network.plan.classes, row)[..shape.classes], target.class);
            if let Some(details) = network.plan.details {
                let of_class = wide(network.matrices[details.of_class].row(target.class as usize));
                let mixed: Vec<f64> = plus(affine(details.mixing, row), of_class).into_iter().map(f64::tanh).collect();
                loss += surprise(&affine(details.scores, &mixed)[..shape.details], target.detail);
            }
        }
    }
    loss
}

#[test]
fn products_of_every_remainder_match_the_definition() {
    let mut random = Random::seed_from_u64(2);
    for (rows, depth, columns) in [(1, 16, 16), (7, 80, 112), (16, 131, 64), (3, 1, 48)] {
        let [left, right] = [(rows, depth), (depth, columns)].map(|(rows, columns)| {
            let mut grid = Grid::zeros(rows, columns);
            grid.all_mut().fill_with(|| random.random_range(-4..5) as f32);
            grid
        });
        let mut turned = Grid::zeros(depth, rows);
        (0..rows * depth).for_each(|at| turned.row_mut(at % depth)[at / depth] = left.all().values[at]);
        let cell = |at: usize| (0..depth).map(|k| left.row(at / columns)[k] * right.row(k)[at % columns]).sum::<f32>();
        for level in [Level::new(), Level::baseline()] {
            let mut sums = vec![1.0; rows * columns];
            dispatch!(level, simd => add_product(simd, &mut sums, left.all(), right.all()));
            dispatch!(level, simd => add_transposed_product(simd, &mut sums, turned.all(), right.all()));
            assert!(sums.into_iter().eq((0..rows * columns).map(|at| 1.0 + 2.0 * cell(at))));
        }
    }
}

#[test]
fn the_loss_is_that_of_the_textbook_equations() {
    for network in networks() {
        assert!((run(&network).loss() - plain_loss(&network)).abs() < 1e-3);
    }
}

#[test]
fn the_gradient_agrees_with_finite_differences() {
    let mut random = Random::seed_from_u64(3);
    for network in networks() {
        let mut pass = run(&network);
        pass.backward(&network);
        let mut embeddings = Grid::zeros(6, EMBEDDING);
        for (place, &input) in pass.batch.used.iter().enumerate() {
            embeddings.row_mut(input as usize).copy_from_slice(pass.embedding_gradient.row(place));
        }
        let mut start = 0;
        for slopes in pass.gradient.iter().chain([&embeddings]).map(|matrix| matrix.all().values) {
            for at in (0..6).map(|_| random.random_range(0..slopes.len())) {
                let [higher, lower] = [1.0 / 256.0, -1.0 / 256.0].map(|change| {
                    let mut weights = network.weights();
                    weights[start + at] += change;
                    plain_loss(&Network::from_weights(network.shape, &weights).unwrap())
                });
                let measured = (higher - lower) * 128.0;
                assert!(
                    (measured - f64::from(slopes[at])).abs() < 2e-5 + 1e-3 * measured.abs(),
                    "{measured} {}",
                    slopes[at]
                );
            }
            start += slopes.len();
        }
    }
}

#[test]
fn a_sequence_scores_the_same_alone_and_a_step_at_a_time() {
    let network = &networks()[0];
    let (whole, mut pass, mut state) = (run(network), Pass::default(), State::default());
    for at in 0..LENGTHS[2] {
        pass.forward(network, &[1], 2, &mut state, |_, _, inputs| describe(network, 2, at, inputs));
        assert_eq!(pass.ln_probabilities(0, 0), whole.ln_probabilities(2, at));
    }
}
