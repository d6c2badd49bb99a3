//! The forward pass: α(t) = (α(t − 1) · transitions) ⊙ emission(t).
//!
//! α is scaled up only when it has become tiny, which keeps sums and divisions out of nearly every step.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use crate::matrix::Row;
use crate::vectors::{all_below, for_size, load, load_matrix, multiply, multiply_small, splat, store, sum, times};
use crate::{Lattice, Matrix, Sequence};

const TINY: f64 = 1e-60;

/// One sequence on its way through the forward pass.
pub(crate) struct Trail<'a, const W: usize> {
    pub sequence: Sequence<'a>,
    /// α at each position, or if there are just two rows, at the latest two.
    pub alphas: &'a mut [Row<W>],
    /// The positions at which α was scaled up, and by what. Trails that advance together are scaled together.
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
#[simd]
pub(crate) fn forward<S: Simd, const W: usize, const R: usize, const Q: usize>(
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
        advance::<S, W, R, Q>(simd, lattice, group, 1..done, mask);
    }
    for trail in trails.iter_mut().filter(|trail| done < trail.sequence.rows.len()) {
        let rest = done..trail.sequence.rows.len();
        advance::<S, W, 1, Q>(simd, lattice, std::array::from_mut(trail), rest, mask);
    }
}

#[inline(never)]
#[simd]
fn advance<S: Simd, const W: usize, const R: usize, const Q: usize>(
    simd: S,
    lattice: &Lattice,
    trails: &mut [Trail<W>; R],
    positions: Range<usize>,
    mask: usize,
) {
    let (emissions, transitions, states) =
        (lattice.emissions.padded::<W>(), lattice.transitions.padded::<W>(), lattice.states());
    let rows: [&[u32]; R] = from_fn(|r| &trails[r].sequence.rows[..positions.end]);
    let (small, mut next) = (load_matrix::<S, W, Q>(simd, transitions), positions.start);
    while next < positions.end {
        // The inner loop calls nothing and borrows only these, so that all it needs stays in registers.
        let alphas = trails.each_mut().map(|trail| &mut *trail.alphas);
        let (mut latest, mut is_tiny) = ([splat(simd, 0.0); R], false);
        for r in 0..R {
            latest[r] = load(simd, &alphas[r][(next - 1) & mask]);
        }
        while next < positions.end && !is_tiny {
            if Q == 0 {
                let start = if R == 1 { lattice.matrix_start(rows[0][next - 1]) } else { 0 };
                latest = multiply::<S, W, R>(
                    simd,
                    from_fn(|r| &alphas[r][(next - 1) & mask]),
                    &transitions[start..][..states],
                );
            }
            for r in 0..R {
                let moved = if Q == 0 { latest[r] } else { multiply_small(simd, latest[r], &small) };
                latest[r] = times(moved, load(simd, &emissions[rows[r][next] as usize]));
                is_tiny |= all_below(latest[r], TINY);
                store(latest[r], &mut alphas[r][next & mask]);
            }
            next += 1;
        }
        if is_tiny {
            for trail in trails.iter_mut() {
                let alpha = load(simd, &trail.alphas[(next - 1) & mask]);
                let factor = 1.0 / sum(alpha);
                store(times(alpha, splat(simd, factor)), &mut trail.alphas[(next - 1) & mask]);
                trail.scalings.push((next - 1, factor));
            }
        }
    }
}

impl Lattice {
    /// The logarithm of each sequence's total weight.
    pub fn log_likelihoods(&self, sequences: &[Sequence]) -> Vec<f64> {
        for_size!(self, simd, W, R, Q => log_likelihoods::<_, W, R, Q>(simd, self, sequences))
    }
}

#[simd]
fn log_likelihoods<S: Simd, const W: usize, const R: usize, const Q: usize>(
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
        forward::<S, W, R, Q>(simd, lattice, trails, 1);
        for (trail, &index) in trails.iter().zip(group) {
            found[index] = trail.unscaled_ln(trail.total(simd, lattice, 1));
        }
    }
    found
}
