//! Products of small matrices.
//!
//! A general library repacks its factors on every call, and an LSTM multiplies a few rows by the same weights at every
//! step. Each sum here runs in order of depth, so a row's result does not depend on the rows beside it.

use fearless_simd::Simd;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::grid::View;

/// This much of the depth is done at a time, so that a strip of the right factor stays in the first cache.
const DEPTH: usize = 64;
const TILE_ROWS: usize = 4;

/// `sums += left · right`.
#[inline(always)]
pub(crate) fn add_product<S: Simd>(simd: S, sums: &mut [f32], left: View, right: View) {
    multiply::<S, false>(simd, sums, left, right);
}

/// `sums += leftᵀ · right`.
#[inline(always)]
pub(crate) fn add_transposed_product<S: Simd>(simd: S, sums: &mut [f32], left: View, right: View) {
    multiply::<S, true>(simd, sums, left, right);
}

#[inline(never)]
#[simd]
fn multiply<S: Simd, const TRANSPOSED: bool>(simd: S, sums: &mut [f32], left: View, right: View) {
    let (lanes, columns) = (S::f32s::LEN, right.columns);
    for (block, values) in right.values.chunks(DEPTH * columns).enumerate() {
        let left = View { values: &left.values[block * DEPTH * if TRANSPOSED { left.columns } else { 1 }..], ..left };
        let (right, mut column) = (View { values, columns }, 0);
        while column < columns {
            // Only AVX-512 has the registers for four vectors in each row of a tile.
            column += match (columns - column) / lanes {
                4.. if lanes == 16 => strip::<S, 4, TRANSPOSED>(simd, sums, left, right, column),
                2.. => strip::<S, 2, TRANSPOSED>(simd, sums, left, right, column),
                _ => strip::<S, 1, TRANSPOSED>(simd, sums, left, right, column),
            };
        }
    }
}

/// Does `V` vectors of every row from `column` on, and returns their width.
#[inline(always)]
fn strip<S: Simd, const V: usize, const TRANSPOSED: bool>(
    simd: S,
    sums: &mut [f32],
    left: View,
    right: View,
    column: usize,
) -> usize {
    let (rows, mut row) = (sums.len() / right.columns, 0);
    while row < rows {
        let left = View { values: &left.values[row * if TRANSPOSED { 1 } else { left.columns }..], ..left };
        let sums = &mut sums[row * right.columns..];
        row += match rows - row {
            TILE_ROWS.. => tile::<S, TILE_ROWS, V, TRANSPOSED>(simd, sums, left, right, column),
            2.. => tile::<S, 2, V, TRANSPOSED>(simd, sums, left, right, column),
            _ => tile::<S, 1, V, TRANSPOSED>(simd, sums, left, right, column),
        };
    }
    V * S::f32s::LEN
}

/// Does `R` rows of a strip in registers, and returns `R`.
#[inline(always)]
fn tile<S: Simd, const R: usize, const V: usize, const TRANSPOSED: bool>(
    simd: S,
    sums: &mut [f32],
    left: View,
    right: View,
    column: usize,
) -> usize {
    let (lanes, columns) = (S::f32s::LEN, right.columns);
    let depth = right.values.len() / columns;
    let mut totals = [[S::f32s::splat(simd, 0.0); V]; R];
    let mut rows: [&[f32]; R] = [&[]; R];
    for r in 0..R {
        for v in 0..V {
            totals[r][v] = S::f32s::from_slice(simd, &sums[r * columns + column + v * lanes..][..lanes]);
        }
        if !TRANSPOSED {
            rows[r] = &left.values[r * left.columns..][..depth];
        }
    }
    for (at, weights) in (0..depth).zip(right.values.chunks_exact(columns)) {
        let weights = &weights[column..][..V * lanes];
        let factors = if TRANSPOSED { &left.values[at * left.columns..][..R] } else { &[] };
        for r in 0..R {
            let factor = S::f32s::splat(simd, if TRANSPOSED { factors[r] } else { rows[r][at] });
            for v in 0..V {
                totals[r][v] = S::f32s::from_slice(simd, &weights[v * lanes..][..lanes]).mul_add(factor, totals[r][v]);
            }
        }
    }
    for r in 0..R {
        for v in 0..V {
            totals[r][v].store_slice(&mut sums[r * columns + column + v * lanes..][..lanes]);
        }
    }
    R
}
