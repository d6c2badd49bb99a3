//! The backward pass, and the expected counts that it yields.
//!
//! β is scaled so that α ⊙ β is the posterior times the sequence's weight, and needs no division.

use std::array::{from_fn, from_mut};
use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use crate::forward::{Trail, forward};
use crate::matrix::{LANES, Row};
use crate::vectors::{
    add_outer_products, add_product, add_rows, for_size, load, load_matrix, multiply, multiply_small, splat, store,
    times, times_plus,
};
use crate::{Lattice, Matrix, Sequence};

/// Transitions are counted in batches of this many, as one product of matrices.
const BATCH: usize = 128;
/// With a matrix for each symbol, a batch must hold many of each.
const MIXED_BATCH: usize = 2048;

/// How often each weight of a lattice is expected to be used. Those of separate sequences add up.
#[derive(Clone, Debug)]
pub struct Expectations {
    pub log_likelihood: f64,
    /// Shaped as the lattice's emissions.
    pub emissions: Matrix,
    /// Shaped as its transitions.
    pub transitions: Matrix,
}

impl Expectations {
    pub fn add(&mut self, other: &Self) {
        self.log_likelihood += other.log_likelihood;
        self.emissions.add(&other.emissions);
        self.transitions.add(&other.transitions);
    }
}

thread_local! {
    /// α for a group of sequences, and a batch's two factors. Kept, since fresh pages cost as much as a pass.
    static WORKSPACE: RefCell<[Matrix; 3]> = RefCell::default();
}

impl Lattice {
    /// Runs forward-backward over `sequences`, each counted as often as its weight says, or once without `weights`.
    pub fn expectations(&self, sequences: &[Sequence], weights: Option<&[f64]>) -> Expectations {
        let zeros = |like: &Matrix| Matrix::zeros(like.rows(), like.columns());
        let mut sums = Expectations {
            log_likelihood: 0.0,
            emissions: zeros(&self.emissions),
            transitions: zeros(&self.transitions),
        };
        WORKSPACE.with_borrow_mut(|workspace| {
            for_size!(self, simd, W, R, Q => expect::<_, W, R, Q>(simd, self, sequences, weights, workspace, &mut sums));
        });
        for row in 0..self.transitions.rows() {
            sums.transitions
                .row_mut(row)
                .iter_mut()
                .zip(self.transitions.row(row))
                .for_each(|(sum, weight)| *sum *= weight);
        }
        sums
    }

    /// Positions × states, one sequence after another: the probability of each state, given its whole sequence.
    pub fn posteriors(&self, sequences: &[Sequence]) -> Matrix {
        // With a row of its own for each position, the expected counts are the posteriors.
        let positions = sequences.iter().flat_map(|sequence| sequence.rows.iter().copied());
        let rows: Vec<u32> =
            positions.chain(sequences.iter().flat_map(|sequence| [sequence.first, sequence.last])).collect();
        let (mut emissions, length) = (Matrix::zeros(rows.len(), self.states()), rows.len() - 2 * sequences.len());
        rows.iter().enumerate().for_each(|(at, &row)| emissions.row_mut(at).copy_from_slice(self.emission(row)));
        let matrix_after = rows.iter().filter_map(|&row| self.matrix_after.get(row as usize).copied()).collect();
        let numbers: Vec<u32> = (0..length as u32).collect();
        let mut rest = &numbers[..];
        let renumbered = sequences.iter().zip((length as u32..).step_by(2)).map(|(sequence, first)| Sequence {
            rows: rest.split_off(..sequence.rows.len()).unwrap_or_default(),
            first,
            last: first + 1,
        });
        let unrolled = Self::new(emissions, self.transitions.clone(), matrix_after);
        unrolled.expectations(&renumbered.collect::<Vec<_>>(), None).emissions.truncated(length)
    }
}

/// Transitions waiting to be counted. Each adds the outer product of its α and its β ⊙ emission.
struct Batch<'a, const W: usize> {
    befores: &'a mut [Row<W>],
    afters: &'a mut [Row<W>],
    len: usize,
    /// If there are several matrices, the first row of each transition's, with its place in the batch.
    matrices: Vec<(u32, u32)>,
    sums: &'a mut [Row<W>],
}

#[simd]
fn expect<S: Simd, const W: usize, const R: usize, const Q: usize>(
    simd: S,
    lattice: &Lattice,
    sequences: &[Sequence],
    weights: Option<&[f64]>,
    workspace: &mut [Matrix; 3],
    sums: &mut Expectations,
) {
    let (order, size) = lattice.groups(sequences, R);
    let batch_size = if lattice.matrix_after.is_empty() { BATCH / W.min(2) } else { MIXED_BATCH };
    let longest_group = order.iter().take(size).map(|&index| sequences[index].rows.len()).sum();
    for (matrix, rows) in workspace.iter_mut().zip([longest_group, batch_size, batch_size]) {
        if matrix.rows() < rows || matrix.width() != W {
            *matrix = Matrix::zeros(rows, lattice.states());
        }
    }
    let [alphas, befores, afters] = workspace.each_mut().map(Matrix::padded_mut::<W>);
    let (befores, afters) = (&mut befores[..batch_size], &mut afters[..batch_size]);
    let mut batch = Batch { befores, afters, len: 0, matrices: Vec::new(), sums: sums.transitions.padded_mut() };
    let (counts, mut scalings) = (sums.emissions.padded_mut::<W>(), vec![Vec::new(); R]);
    for group in order.chunks(size) {
        let (mut free, mut trails) = (&mut *alphas, Vec::with_capacity(R));
        for (&index, scalings) in group.iter().zip(&mut scalings) {
            let alphas = free.split_off_mut(..sequences[index].rows.len()).expect("the first group is the longest");
            trails.push(Trail { sequence: sequences[index], alphas, scalings });
        }
        forward::<S, W, R, Q>(simd, lattice, &mut trails, usize::MAX);
        let together = if R > 1 && trails.len() == R { trails[R - 1].sequence.rows.len() } else { 1 };
        let mut betas = [[[0.0; LANES]; W]; R];
        for ((trail, beta), &index) in trails.iter_mut().zip(&mut betas).zip(group) {
            let (weight, total) =
                (weights.map_or(1.0, |weights| weights[index]), trail.total(simd, lattice, usize::MAX));
            let Sequence { rows, last, .. } = trail.sequence;
            sums.log_likelihood += weight * trail.unscaled_ln(total);
            store(times(load(simd, &lattice.emissions.padded()[last as usize]), splat(simd, weight / total)), beta);
            add_product(simd, &mut counts[last as usize], &trail.alphas[rows.len() - 1], load(simd, beta));
            if together < rows.len() {
                retreat::<S, W, 1, Q, R>(
                    simd,
                    lattice,
                    from_mut(trail),
                    from_mut(beta),
                    together..rows.len(),
                    counts,
                    &mut batch,
                );
            }
        }
        if R > 1
            && let Some(group) = trails.first_chunk_mut::<R>()
        {
            retreat::<S, W, R, Q, R>(simd, lattice, group, &mut betas, 1..together, counts, &mut batch);
        }
        for (trail, beta) in trails.iter().zip(&betas) {
            for row in [trail.sequence.first, trail.sequence.rows[0]] {
                add_product(simd, &mut counts[row as usize], &trail.alphas[0], load(simd, beta));
            }
        }
    }
    batch.count::<S, R>(simd, lattice.states());
}

/// Takes `last_betas` from the last of `positions` to the one before the first, counting emissions and transitions.
#[inline(never)]
#[simd]
fn retreat<S: Simd, const W: usize, const R: usize, const Q: usize, const TILE: usize>(
    simd: S,
    lattice: &Lattice,
    trails: &mut [Trail<W>; R],
    last_betas: &mut [Row<W>; R],
    positions: Range<usize>,
    counts: &mut [Row<W>],
    batch: &mut Batch<W>,
) {
    let (emissions, reversed, states) =
        (lattice.emissions.padded::<W>(), lattice.reversed.padded::<W>(), lattice.states());
    let (small, mut small_sums) = (load_matrix::<S, W, Q>(simd, reversed), [splat(simd, 0.0); Q]);
    let (mut betas, mut end) = ([splat(simd, 0.0); R], positions.end);
    for r in 0..R {
        betas[r] = load(simd, &last_betas[r]);
    }
    while end > positions.start {
        if batch.len + R > batch.afters.len() {
            batch.count::<S, TILE>(simd, states);
        }
        // Where α was scaled, the factor passes to β.
        for r in 0..R {
            if let Some((at, factor)) = trails[r].scalings.pop_if(|(at, _)| *at == end - 1) {
                store(times(load(simd, &trails[r].alphas[at]), splat(simd, 1.0 / factor)), &mut trails[r].alphas[at]);
                betas[r] = times(betas[r], splat(simd, factor));
            }
        }
        // A stretch ends there or where the batch is full, so that the inner loop has nothing to check.
        let (after_scaling, room) =
            (trails[0].scalings.last().map_or(0, |&(at, _)| at + 1), (batch.afters.len() - batch.len) / R);
        let from = positions.start.max(after_scaling).max(if Q == 0 { end.saturating_sub(room) } else { 0 });
        let rows: [&[u32]; R] = from_fn(|r| &trails[r].sequence.rows[..end]);
        let alphas: [&[Row<W>]; R] = from_fn(|r| &trails[r].alphas[..end]);
        let (befores, afters) =
            (batch.befores[batch.len..].as_chunks_mut::<R>().0, batch.afters[batch.len..].as_chunks_mut::<R>().0);
        for (place, at) in (from..end).rev().enumerate() {
            for r in 0..R {
                let row = rows[r][at] as usize;
                add_product(simd, &mut counts[row], &alphas[r][at], betas[r]);
                let after = times(betas[r], load(simd, &emissions[row]));

                if Q == 0 {
                    store(load(simd, &alphas[r][at - 1]), &mut befores[place][r]);
                    store(after, &mut afters[place][r]);
                } else {
                    betas[r] = multiply_small(simd, after, &small);
                    for state in 0..Q {
                        small_sums[state] =
                            times_plus(splat(simd, alphas[r][at - 1][0][state]), after, small_sums[state]);
                    }
                }
            }
            if Q == 0 {
                let start = if R == 1 { lattice.matrix_start(rows[0][at - 1]) } else { 0 };
                betas = multiply::<S, W, R>(simd, from_fn(|r| &afters[place][r]), &reversed[start..][..states]);
            }
        }
        if !lattice.matrix_after.is_empty() {
            batch.matrices.extend(
                (from..end).rev().map(|at| lattice.matrix_start(rows[0][at - 1]) as u32).zip(batch.len as u32..),
            );
        }
        batch.len += if Q == 0 { (end - from) * R } else { 0 };
        end = from;
    }
    add_rows(simd, batch.sums, small_sums);
    for r in 0..R {
        store(betas[r], &mut last_betas[r]);
    }
}

impl<const W: usize> Batch<'_, W> {
    /// Adds up the waiting transitions.
    #[simd]
    fn count<S: Simd, const TILE: usize>(&mut self, simd: S, states: usize) {
        let (befores, afters) = (&self.befores[..self.len], &self.afters[..self.len]);
        if self.matrices.is_empty() {
            add_outer_products::<S, W, TILE>(simd, &mut self.sums[..states], befores.iter().zip(afters));
        }
        self.matrices.sort_unstable();
        for alike in self.matrices.chunk_by(|one, next| one.0 == next.0) {
            let pairs = alike.iter().map(|&(_, place)| (&befores[place as usize], &afters[place as usize]));
            add_outer_products::<S, W, TILE>(simd, &mut self.sums[alike[0].0 as usize..][..states], pairs);
        }
        self.matrices.clear();
        self.len = 0;
    }
}
