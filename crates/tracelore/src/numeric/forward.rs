//! The forward pass: α(t) = (α(t − 1) · transitions) ⊙ emission(t).
//!
//! α is scaled up only when it has become tiny, which keeps sums and divisions out of nearly every step.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Simd, f64x8, prelude::*};

use super::matrix::{Row, for_width};
use super::{Lattice, Matrix, Sequence};

const TINY: f64 = 1e-60;

pub(super) type Vectors<S, const W: usize> = [f64x8<S>; W];

#[inline(always)]
pub(super) fn load<S: Simd, const W: usize>(simd: S, row: &Row<W>) -> Vectors<S, W> {
    let mut vectors = [f64x8::splat(simd, 0.0); W];
    for w in 0..W {
        vectors[w] = f64x8::load_array_ref(simd, &row[w]);
    }
    vectors
}

#[inline(always)]
pub(super) fn store<S: Simd, const W: usize>(vectors: Vectors<S, W>, row: &mut Row<W>) {
    for w in 0..W {
        vectors[w].store_array(&mut row[w]);
    }
}

#[inline(always)]
pub(super) fn times<S: Simd, const W: usize>(mut one: Vectors<S, W>, other: Vectors<S, W>) -> Vectors<S, W> {
    for w in 0..W {
        one[w] *= other[w];
    }
    one
}

#[inline(always)]
pub(super) fn sum<S: Simd, const W: usize>(vectors: Vectors<S, W>) -> f64 {
    let mut total = vectors[0];
    for &vector in &vectors[1..] {
        total += vector;
    }
    total.reduce_sum()
}

/// Each of `rows` times `matrix`.
#[inline(always)]
pub(super) fn multiply<S: Simd, const W: usize, const R: usize>(
    simd: S,
    rows: [&Row<W>; R],
    matrix: &[Row<W>],
) -> [Vectors<S, W>; R] {
    let mut sums = [[f64x8::splat(simd, 0.0); W]; R];
    for (from, weights) in matrix.iter().enumerate().take(size_of::<Row<W>>() / size_of::<f64>()) {
        let weights = load(simd, weights);
        for r in 0..R {
            let value = f64x8::splat(simd, rows[r].as_flattened()[from]);
            for w in 0..W {
                sums[r][w] = value.mul_add(weights[w], sums[r][w]);
            }
        }
    }
    sums
}

/// One sequence on its way through the forward pass.
pub(super) struct Trail<'a, const W: usize> {
    pub sequence: Sequence<'a>,
    /// α at each position, or if there are just two rows, at the latest two.
    pub alphas: &'a mut [Row<W>],
    /// The positions at which α was scaled up, and by what.
    pub scalings: &'a mut Vec<(usize, f64)>,
}

impl<const W: usize> Trail<'_, W> {
    /// The total weight of all paths, as scaled. `mask` finds a position in `alphas`.
    #[inline(always)]
    pub fn total<S: Simd>(&self, simd: S, lattice: &Lattice, mask: usize) -> f64 {
        let last = load(simd, &lattice.emissions.padded()[self.sequence.last as usize]);
        sum(times(load(simd, &self.alphas[(self.sequence.rows.len() - 1) & mask]), last))
    }

    pub fn unscaled_ln(&self, total: f64) -> f64 {
        total.ln() - self.scalings.iter().map(|(_, factor)| factor.ln()).sum::<f64>()
    }
}

/// Fills the α of `trails`, which are in order of falling length: together as far as all go, then one by one.
#[inline(always)]
pub(super) fn forward<S: Simd, const W: usize, const R: usize>(
    simd: S,
    lattice: &Lattice,
    trails: &mut [Trail<W>],
    mask: usize,
) {
    let emissions = lattice.emissions.padded::<W>();
    for trail in trails.iter_mut() {
        let Sequence { rows, first, .. } = trail.sequence;
        trail.scalings.clear();
        store(
            times(load(simd, &emissions[first as usize]), load(simd, &emissions[rows[0] as usize])),
            &mut trail.alphas[0],
        );
    }
    let mut done = 1;
    if R > 1
        && let Some(group) = trails.first_chunk_mut::<R>()
    {
        done = group[R - 1].sequence.rows.len();
        advance(simd, lattice, group, 1..done, mask);
    }
    for trail in trails {
        let rest = done..trail.sequence.rows.len();
        advance(simd, lattice, std::array::from_mut(trail), rest, mask);
    }
}

#[inline(always)]
fn advance<S: Simd, const W: usize, const R: usize>(
    simd: S,
    lattice: &Lattice,
    trails: &mut [Trail<W>; R],
    positions: Range<usize>,
    mask: usize,
) {
    let (emissions, transitions, states) =
        (lattice.emissions.padded::<W>(), lattice.transitions.padded::<W>(), lattice.states());
    let rows: [&[u32]; R] = from_fn(|r| &trails[r].sequence.rows[..positions.end]);
    for at in positions {
        let start = if R == 1 { lattice.matrix_start(rows[0][at - 1]) } else { 0 };
        let moved =
            multiply::<S, W, R>(simd, from_fn(|r| &trails[r].alphas[(at - 1) & mask]), &transitions[start..][..states]);
        for r in 0..R {
            let mut alpha = times(moved[r], load(simd, &emissions[rows[r][at] as usize]));
            let mut largest = alpha[0];
            for &vector in &alpha[1..] {
                largest = largest.max(vector);
            }
            if largest.simd_lt(TINY).all_true() {
                std::hint::cold_path();
                let factor = 1.0 / sum(alpha);
                alpha = times(alpha, [f64x8::splat(simd, factor); W]);
                trails[r].scalings.push((at, factor));
            }
            store(alpha, &mut trails[r].alphas[at & mask]);
        }
    }
}

impl Lattice {
    /// The logarithm of each sequence's total weight.
    pub fn log_likelihoods(&self, sequences: &[Sequence]) -> Vec<f64> {
        for_width!(self.emissions.width(), simd, W, R => log_likelihoods::<_, W, R>(simd, self, sequences))
    }
}

#[inline(always)]
fn log_likelihoods<S: Simd, const W: usize, const R: usize>(
    simd: S,
    lattice: &Lattice,
    sequences: &[Sequence],
) -> Vec<f64> {
    let ((order, size), mut found) = (lattice.groups(sequences, R), vec![0.0; sequences.len()]);
    let (mut alphas, mut scalings) = (Matrix::zeros(2 * R, lattice.states()), vec![Vec::new(); R]);
    let mut trails: Vec<Trail<W>> = (alphas.padded_mut().chunks_mut(2).zip(&mut scalings))
        .map(|(alphas, scalings)| Trail { sequence: Sequence { rows: &[], first: 0, last: 0 }, alphas, scalings })
        .collect();
    for group in order.chunks(size) {
        let trails = &mut trails[..group.len()];
        trails.iter_mut().zip(group).for_each(|(trail, &index)| trail.sequence = sequences[index]);
        forward::<S, W, R>(simd, lattice, trails, 1);
        for (trail, &index) in trails.iter().zip(group) {
            found[index] = trail.unscaled_ln(trail.total(simd, lattice, 1));
        }
    }
    found
}
