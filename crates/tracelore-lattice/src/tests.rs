//! The kernels against sums over every path.

use rand::{RngExt, SeedableRng};

use crate::*;

type Random = rand::rngs::Xoshiro256PlusPlus;

const ROWS: usize = 5;

fn random_lattice(random: &mut Random, states: usize, matrices: usize, scale: f64) -> Lattice {
    let emissions = Matrix::from_fn(ROWS, states, |_, _| scale * random.random_range(0.01..1.0));
    let transitions = Matrix::from_fn(matrices * states, states, |_, _| random.random_range(0.01..1.0));
    Lattice::new(
        emissions,
        transitions,
        (0..ROWS).filter(|_| matrices > 1).map(|row| (row % matrices) as u32).collect(),
    )
}

/// Every path through `sequence`, with its weight.
fn paths(lattice: &Lattice, sequence: Sequence) -> Vec<(Vec<usize>, f64)> {
    let (states, length) = (lattice.states(), sequence.rows.len());
    let weigh = |number: usize| {
        let path: Vec<usize> = (0..length).map(|at| number / states.pow(at as u32) % states).collect();
        let (emissions, transitions) = uses(lattice, sequence, &path);
        let weight = |matrix: &Matrix, cells: Vec<(usize, usize)>| {
            cells.iter().map(|&(row, column)| matrix.row(row)[column]).product::<f64>()
        };
        (path, weight(&lattice.emissions, emissions) * weight(&lattice.transitions, transitions))
    };
    (0..states.pow(length as u32)).map(weigh).collect()
}

type Cells = Vec<(usize, usize)>;

/// The emissions and the transitions that `path` uses.
fn uses(lattice: &Lattice, sequence: Sequence, path: &[usize]) -> (Cells, Cells) {
    let ends = [(sequence.first as usize, path[0]), (sequence.last as usize, path[path.len() - 1])];
    let emissions = sequence.rows.iter().zip(path).map(|(&row, &state)| (row as usize, state)).chain(ends);
    let transitions =
        path.windows(2).zip(sequence.rows).map(|(pair, &row)| (lattice.matrix_start(row) + pair[0], pair[1]));
    (emissions.collect(), transitions.collect())
}

fn assert_close(found: &Matrix, wanted: &Matrix) {
    for row in 0..wanted.rows() {
        for (found, wanted) in found.row(row).iter().zip(wanted.row(row)) {
            assert!((found - wanted).abs() < 1e-9, "{found} {wanted}");
        }
    }
}

#[test]
fn every_width_agrees_with_enumeration() {
    let random = &mut Random::seed_from_u64(1);
    for (states, longest) in [
        (1, 5),
        (2, 7),
        (3, 6),
        (4, 5),
        (5, 5),
        (6, 4),
        (7, 4),
        (8, 4),
        (11, 4),
        (20, 3),
        (30, 3),
        (41, 2),
        (64, 2),
        (70, 2),
        (130, 2),
    ] {
        // The small scale makes α tiny every second step.
        for (matrices, scale) in [(1, 1.0), (1, 1e-32), (3, 1e-32)] {
            let lattice = random_lattice(random, states, matrices, scale);
            let rows: Vec<Vec<u32>> = (0..9)
                .map(|index| {
                    (0..longest - index % longest.min(3)).map(|_| random.random_range(0..ROWS as u32)).collect()
                })
                .collect();
            let sequences: Vec<Sequence> =
                (0..).zip(&rows).map(|(index, rows)| Sequence { rows, first: index % 2, last: 4 }).collect();
            let weights: Vec<f64> = (0..9).map(|_| random.random_range(0.0..3.0)).collect();
            let (scores, best_paths) = (lattice.log_likelihoods(&sequences), lattice.best_paths(&sequences));

            let (mut emissions, mut transitions) =
                (Matrix::zeros(ROWS, states), Matrix::zeros(matrices * states, states));
            for (index, &sequence) in sequences.iter().enumerate() {
                let paths = paths(&lattice, sequence);
                let total: f64 = paths.iter().map(|(_, weight)| weight).sum();
                assert!((scores[index] - total.ln()).abs() < 1e-9);
                let heaviest = paths.iter().map(|(_, weight)| *weight).fold(0.0, f64::max);
                let chosen = paths.iter().find(|(path, _)| {
                    path.iter().copied().eq(best_paths[index].iter().map(|&state| usize::from(state)))
                });
                assert!(chosen.unwrap().1 > heaviest * (1.0 - 1e-9));
                let mut posteriors = Matrix::zeros(sequence.rows.len(), states);
                for (path, weight) in &paths {
                    let (emitted, moved) = uses(&lattice, sequence, path);
                    for (counts, cells) in [(&mut emissions, emitted), (&mut transitions, moved)] {
                        cells
                            .into_iter()
                            .for_each(|(row, column)| counts.row_mut(row)[column] += weights[index] * weight / total);
                    }
                    path.iter().enumerate().for_each(|(at, &state)| posteriors.row_mut(at)[state] += weight / total);
                }
                assert_close(&lattice.posteriors(&[sequence]), &posteriors);
            }
            let found = lattice.expectations(&sequences, Some(&weights));
            assert_close(&found.emissions, &emissions);
            assert_close(&found.transitions, &transitions);
            assert!(
                (found.log_likelihood - scores.iter().zip(&weights).map(|(score, weight)| score * weight).sum::<f64>())
                    .abs()
                    < 1e-8
            );
        }
    }
}

/// Long enough to fill many batches, and to be scaled many times.
#[test]
fn long_sequences_count_each_step_once_alone_or_together() {
    let random = &mut Random::seed_from_u64(2);
    for (states, matrices) in [(6, 1), (6, 3), (12, 1)] {
        let lattice = random_lattice(random, states, matrices, 0.1);
        let rows: Vec<u32> = (0..20_000).map(|_| random.random_range(0..ROWS as u32)).collect();
        let sequences: Vec<Sequence> =
            [20_000, 9_000, 8_999, 300, 1].map(|length| Sequence { rows: &rows[..length], first: 0, last: 1 }).into();
        let together = lattice.expectations(&sequences, None);
        let mut apart = lattice.expectations(&[], None);
        sequences.iter().for_each(|&sequence| apart.add(&lattice.expectations(&[sequence], None)));
        assert_close(&together.transitions, &apart.transitions);
        let steps: f64 = (0..matrices * states).flat_map(|row| together.transitions.row(row)).sum();
        assert!((steps - 38_295.0).abs() < 1e-6, "{steps}");
    }
}
