//! The backward pass, and the expected counts that it yields.
//!
//! β is scaled so that α ⊙ β is the posterior times the sequence's weight, and needs no division.

use std::array::from_fn;
use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::{Simd, f64x8, prelude::*};

use super::forward::{Trail, forward, load, multiply, store, times};
use super::matrix::{Row, for_width};
use super::{Lattice, Matrix, Sequence};

/// Transitions are counted in batches of this many, as one product of matrices.
const BATCH: usize = 256;
/// With a matrix for each symbol, a batch must hold many of each.
const MIXED_BATCH: usize = 2048;

/// How often each weight of a lattice is expected to be used. Those of separate sequences add up.
#[derive(Clone, Debug)]
pub(crate) struct Expectations {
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
            for_width!(self.emissions.width(), simd, W, R => expect::<_, W, R>(simd, self, sequences, weights, workspace, &mut sums));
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

    /// Positions × states: the probability of each state, given the whole sequence.
    pub fn posteriors(&self, sequence: Sequence) -> Matrix {
        // With a row of its own for each position, the expected counts are the posteriors.
        let rows: Vec<u32> = sequence.rows.iter().copied().chain([sequence.first, sequence.last]).collect();
        let emissions =
            Matrix::from_fn(rows.len(), self.states(), |at, state| self.emissions.row(rows[at] as usize)[state]);
        let matrix_after = rows.iter().filter_map(|&row| self.matrix_after.get(row as usize).copied()).collect();
        let (unrolled, length) =
            (Self::new(emissions, self.transitions.clone(), matrix_after), sequence.rows.len() as u32);
        let own_rows = Sequence { rows: &(0..length).collect::<Vec<_>>(), first: length, last: length + 1 };
        let counts = unrolled.expectations(&[own_rows], None).emissions;
        Matrix::from_fn(sequence.rows.len(), self.states(), |at, state| counts.row(at)[state])
    }
}

/// Transitions waiting to be counted. Each adds the outer product of its α and its β ⊙ emission.
struct Batch<'a, const W: usize> {
    befores: &'a mut [Row<W>],
    afters: &'a mut [Row<W>],
    /// For each, the first row of its matrix and its place in the batch.
    waiting: Vec<(u32, u32)>,
    sums: &'a mut [Row<W>],
}

#[inline(always)]
fn expect<S: Simd, const W: usize, const R: usize>(
    simd: S,
    lattice: &Lattice,
    sequences: &[Sequence],
    weights: Option<&[f64]>,
    workspace: &mut [Matrix; 3],
    sums: &mut Expectations,
) {
    let (order, size) = lattice.groups(sequences, R);
    let batch_size = if lattice.matrix_after.is_empty() { BATCH / W.min(4) } else { MIXED_BATCH };
    let longest_group = order.iter().take(size).map(|&index| sequences[index].rows.len()).sum();
    for (matrix, rows) in workspace.iter_mut().zip([longest_group, batch_size, batch_size]) {
        if matrix.rows() < rows || matrix.width() != W {
            *matrix = Matrix::zeros(rows, lattice.states());
        }
    }
    let [alphas, befores, afters] = workspace.each_mut().map(Matrix::padded_mut::<W>);
    let (befores, afters) = (&mut befores[..batch_size], &mut afters[..batch_size]);
    let mut batch =
        Batch { befores, afters, waiting: Vec::with_capacity(batch_size), sums: sums.transitions.padded_mut() };
    let (counts, mut scalings) = (sums.emissions.padded_mut::<W>(), vec![Vec::new(); R]);
    for group in order.chunks(size) {
        let (mut free, mut trails) = (&mut *alphas, Vec::with_capacity(R));
        for (&index, scalings) in group.iter().zip(&mut scalings) {
            let alphas = free.split_off_mut(..sequences[index].rows.len()).expect("the first group is the longest");
            trails.push(Trail { sequence: sequences[index], alphas, scalings });
        }
        forward::<S, W, R>(simd, lattice, &mut trails, usize::MAX);
        let together = if R > 1 && trails.len() == R { trails[R - 1].sequence.rows.len() } else { 1 };
        let mut betas = [[f64x8::splat(simd, 0.0); W]; R];
        for ((trail, beta), &index) in trails.iter_mut().zip(&mut betas).zip(group) {
            let (weight, total) =
                (weights.map_or(1.0, |weights| weights[index]), trail.total(simd, lattice, usize::MAX));
            let Sequence { rows, last, .. } = trail.sequence;
            sums.log_likelihood += weight * trail.unscaled_ln(total);
            *beta =
                times(load(simd, &lattice.emissions.padded()[last as usize]), [f64x8::splat(simd, weight / total); W]);
            add_product(simd, &mut counts[last as usize], &trail.alphas[rows.len() - 1], *beta);
            [*beta] = retreat::<S, W, 1, R>(
                simd,
                lattice,
                std::array::from_mut(trail),
                [*beta],
                together..rows.len(),
                counts,
                &mut batch,
            );
        }
        if R > 1
            && let Some(group) = trails.first_chunk_mut::<R>()
        {
            betas = retreat::<S, W, R, R>(simd, lattice, group, betas, 1..together, counts, &mut batch);
        }
        for (trail, beta) in trails.iter().zip(betas) {
            for row in [trail.sequence.first, trail.sequence.rows[0]] {
                add_product(simd, &mut counts[row as usize], &trail.alphas[0], beta);
            }
        }
    }
    batch.count::<S, R>(simd, lattice.states());
}

#[inline(always)]
fn add_product<S: Simd, const W: usize>(simd: S, sum: &mut Row<W>, one: &Row<W>, other: [f64x8<S>; W]) {
    let (mut total, one) = (load(simd, sum), load(simd, one));
    for w in 0..W {
        total[w] = one[w].mul_add(other[w], total[w]);
    }
    store(total, sum);
}

/// Takes `betas` from the last of `positions` to the one before the first, counting emissions and transitions.
#[inline(always)]
fn retreat<S: Simd, const W: usize, const R: usize, const TILE: usize>(
    simd: S,
    lattice: &Lattice,
    trails: &mut [Trail<W>; R],
    mut betas: [[f64x8<S>; W]; R],
    positions: Range<usize>,
    counts: &mut [Row<W>],
    batch: &mut Batch<W>,
) -> [[f64x8<S>; W]; R] {
    let (emissions, reversed, states) =
        (lattice.emissions.padded::<W>(), lattice.reversed.padded::<W>(), lattice.states());
    let rows: [&[u32]; R] = from_fn(|r| &trails[r].sequence.rows[..positions.end]);
    let latest_scaling = |trail: &Trail<W>| trail.scalings.last().map_or(0, |&(at, _)| at);
    let mut scaled_at: [usize; R] = from_fn(|r| latest_scaling(&trails[r]));
    for at in positions.rev() {
        if batch.waiting.len() + R > batch.afters.len() {
            batch.count::<S, TILE>(simd, states);
        }
        let (start, place) = (if R == 1 { lattice.matrix_start(rows[0][at - 1]) } else { 0 }, batch.waiting.len());
        let (befores, afters) = (&mut batch.befores[place..][..R], &mut batch.afters[place..][..R]);
        for r in 0..R {
            let (row, alphas) = (rows[r][at] as usize, &trails[r].alphas[at - 1..=at]);
            add_product(simd, &mut counts[row], &alphas[1], betas[r]);
            store(load(simd, &alphas[0]), &mut befores[r]);
            let mut after = times(betas[r], load(simd, &emissions[row]));
            if at == scaled_at[r]
                && let Some((_, factor)) = trails[r].scalings.pop()
            {
                std::hint::cold_path();
                after = times(after, [f64x8::splat(simd, factor); W]);
                scaled_at[r] = latest_scaling(&trails[r]);
            }
            store(after, &mut afters[r]);
        }
        betas = multiply::<S, W, R>(simd, from_fn(|r| &afters[r]), &reversed[start..][..states]);
        batch.waiting.extend_from_slice(&from_fn::<_, R, _>(|r| (start as u32, (place + r) as u32)));
    }
    betas
}

impl<const W: usize> Batch<'_, W> {
    /// Adds up the waiting transitions, `R` rows of a matrix at a time.
    #[inline(always)]
    fn count<S: Simd, const R: usize>(&mut self, simd: S, states: usize) {
        let has_one_matrix = self.sums.len() == states;
        if !has_one_matrix {
            self.waiting.sort_unstable();
        }
        for alike in self.waiting.chunk_by(|one, next| has_one_matrix || one.0 == next.0) {
            for (tile, sums) in self.sums[alike[0].0 as usize..][..states].chunks_mut(R).enumerate() {
                let mut totals = [[f64x8::splat(simd, 0.0); W]; R];
                for &(_, place) in alike {
                    let (before, after) = (
                        &self.befores[place as usize].as_flattened()[tile * R..][..R],
                        load(simd, &self.afters[place as usize]),
                    );
                    for r in 0..R {
                        for w in 0..W {
                            totals[r][w] = f64x8::splat(simd, before[r]).mul_add(after[w], totals[r][w]);
                        }
                    }
                }
                for (sum, total) in sums.iter_mut().zip(totals) {
                    add_product(simd, sum, &[[1.0; 8]; W], total);
                }
            }
        }
        self.waiting.clear();
    }
}
