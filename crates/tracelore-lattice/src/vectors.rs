//! Rows in registers, and the choice of a kernel for a lattice's size.
//!
//! Kernels take up to three sizes as constants. `W` is the width of a row in vectors, and `R` the number of sequences
//! that advance together. `Q` is the number of states if they and the one transition matrix fit in registers, and
//! otherwise 0. Each hot loop is a function that is never inlined: in a larger one its sums get spilled to memory.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f64x8};
use fearless_simd_macros::simd;

use crate::matrix::{LANES, Row};

/// Evaluates `$body` with the best SIMD token as `$simd`, and with the sizes that suit `$lattice`.
macro_rules! for_size {
    ($lattice:expr, $simd:ident, $W:ident, $R:ident, $Q:ident => $body:expr) => {
        for_size!(@ ($lattice.emissions.width(), $lattice.small_states()), $simd, $W, $R, $Q, $body,
            1 4 0, 2 4 0, 3 4 0, 4 4 0, 6 4 0, 8 2 0, 16 1 0, 32 1 0, 1 4 2, 1 4 3, 1 4 4, 1 4 5, 1 4 6, 1 4 7, 1 4 8)
    };
    (@ $size:expr, $simd:ident, $W:ident, $R:ident, $Q:ident, $body:expr, $($w:literal $r:literal $q:literal),+) => {
        match $size {
            $(($w, $q) => {
                const $W: usize = $w;
                const $R: usize = $r;
                const $Q: usize = $q;
                fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $body)
            })+
            _ => unreachable!("a lattice has one of these sizes"),
        }
    };
}
pub(crate) use for_size;

pub(crate) type Vectors<S, const W: usize> = [f64x8<S>; W];

#[inline(always)]
pub(crate) fn splat<S: Simd, const W: usize>(simd: S, value: f64) -> Vectors<S, W> {
    [f64x8::splat(simd, value); W]
}

#[inline(always)]
pub(crate) fn load<S: Simd, const W: usize>(simd: S, row: &Row<W>) -> Vectors<S, W> {
    let mut vectors = splat(simd, 0.0);
    for w in 0..W {
        vectors[w] = f64x8::load_array_ref(simd, &row[w]);
    }
    vectors
}

#[inline(always)]
pub(crate) fn store<S: Simd, const W: usize>(vectors: Vectors<S, W>, row: &mut Row<W>) {
    for w in 0..W {
        vectors[w].store_array(&mut row[w]);
    }
}

#[inline(always)]
pub(crate) fn times<S: Simd, const W: usize>(mut one: Vectors<S, W>, other: Vectors<S, W>) -> Vectors<S, W> {
    for w in 0..W {
        one[w] *= other[w];
    }
    one
}

/// `one` times `other`, plus `sum`.
#[inline(always)]
pub(crate) fn times_plus<S: Simd, const W: usize>(
    one: Vectors<S, W>,
    other: Vectors<S, W>,
    mut sum: Vectors<S, W>,
) -> Vectors<S, W> {
    for w in 0..W {
        sum[w] = one[w].mul_add(other[w], sum[w]);
    }
    sum
}

#[inline(always)]
pub(crate) fn add_product<S: Simd, const W: usize>(simd: S, sum: &mut Row<W>, one: &Row<W>, other: Vectors<S, W>) {
    store(times_plus(load(simd, one), other, load(simd, sum)), sum);
}

#[inline(always)]
pub(crate) fn sum<S: Simd, const W: usize>(vectors: Vectors<S, W>) -> f64 {
    let mut total = vectors[0];
    for w in 1..W {
        total += vectors[w];
    }
    total.reduce_sum()
}

#[inline(always)]
pub(crate) fn all_below<S: Simd, const W: usize>(vectors: Vectors<S, W>, limit: f64) -> bool {
    let mut largest = vectors[0];
    for w in 1..W {
        largest = largest.max(vectors[w]);
    }
    largest.simd_lt(limit).all_true()
}

/// The first `Q` rows of `matrix`.
#[inline(always)]
pub(crate) fn load_matrix<S: Simd, const W: usize, const Q: usize>(simd: S, matrix: &[Row<W>]) -> [Vectors<S, W>; Q] {
    let mut rows = [splat(simd, 0.0); Q];
    for from in 0..Q {
        rows[from] = load(simd, &matrix[from]);
    }
    rows
}

/// A `row` times a `matrix` that are both in registers. Reading a number back from a wide store would stall.
#[inline(always)]
pub(crate) fn multiply_small<S: Simd, const W: usize, const Q: usize>(
    simd: S,
    row: Vectors<S, W>,
    matrix: &[Vectors<S, W>; Q],
) -> Vectors<S, W> {
    let mut sum = splat(simd, 0.0);
    for from in 0..Q {
        sum = times_plus(splat(simd, row[0][from]), matrix[from], sum);
    }
    sum
}

/// Each of `rows` times `matrix`.
#[inline(always)]
pub(crate) fn multiply<S: Simd, const W: usize, const R: usize>(
    simd: S,
    rows: [&Row<W>; R],
    matrix: &[Row<W>],
) -> [Vectors<S, W>; R] {
    let mut sums = [splat(simd, 0.0); R];
    for (from, weights) in matrix.iter().enumerate().take(W * LANES) {
        let weights = load(simd, weights);
        for r in 0..R {
            sums[r] = times_plus(splat(simd, rows[r].as_flattened()[from]), weights, sums[r]);
        }
    }
    sums
}

/// Adds the outer product of each of `pairs` to `sums`, `TILE` rows at a time.
#[inline(never)]
#[simd]
pub(crate) fn add_outer_products<'a, S: Simd, const W: usize, const TILE: usize>(
    simd: S,
    sums: &mut [Row<W>],
    pairs: impl Iterator<Item = (&'a Row<W>, &'a Row<W>)> + Clone,
) {
    for (tile, sums) in sums.chunks_mut(TILE).enumerate() {
        let mut totals = [splat(simd, 0.0); TILE];
        for (before, after) in pairs.clone() {
            let (before, after) = (&before.as_flattened().as_chunks::<TILE>().0[tile], load(simd, after));
            for r in 0..TILE {
                totals[r] = times_plus(splat(simd, before[r]), after, totals[r]);
            }
        }
        add_rows(simd, sums, totals);
    }
}

/// Adds as many of `rows` to `sums` as that has.
#[inline(always)]
pub(crate) fn add_rows<S: Simd, const W: usize, const N: usize>(
    simd: S,
    sums: &mut [Row<W>],
    rows: [Vectors<S, W>; N],
) {
    for r in 0..N {
        if let Some(sum) = sums.get_mut(r) {
            store(times_plus(rows[r], splat(simd, 1.0), load(simd, sum)), sum);
        }
    }
}
