//! The weights that some rows of scores are sums of, listed so that adding them up takes no decisions.

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch, f64x8};
use fearless_simd_macros::simd;

use crate::{LANES, Matrix};

#[derive(Clone, Default)]
pub struct SparseSums {
    /// The first row of scores.
    pub first: usize,
    /// Where the full rows of weights start, and for each row of scores where its own end in this list.
    pub full: Vec<u32>,
    pub ends: Vec<u32>,
    /// The cell of each other weight, and its score's row times 256 plus its column.
    pub short: Vec<(u32, u32)>,
}

impl SparseSums {
    /// Each row of scores, and the starts of its full rows of weights.
    #[inline(always)]
    fn rows(&self) -> impl Iterator<Item = (usize, &[u32])> {
        let lists = self
            .ends
            .iter()
            .scan(0, |start, &end| Some(&self.full[std::mem::replace(start, end as usize)..end as usize]));
        (self.first..).zip(lists)
    }

    pub fn add_scores(&self, weights: &[f64], scores: &mut Matrix) {
        dispatch!(Level::new(), simd => self.gather(simd, weights.as_chunks().0, scores));
        for &(cell, place) in &self.short {
            scores.row_mut(place as usize >> 8)[usize::from(place as u8)] += weights[cell as usize];
        }
    }

    /// Adds the `slopes` of a loss by the scores to its `gradient` by the weights.
    pub fn add_slopes(&self, slopes: &Matrix, gradient: &mut [f64]) {
        dispatch!(Level::new(), simd => self.scatter(simd, slopes, gradient.as_chunks_mut().0));
        for &(cell, place) in &self.short {
            gradient[cell as usize] += slopes.row(place as usize >> 8)[usize::from(place as u8)];
        }
    }

    #[simd]
    fn gather<S: Simd>(&self, simd: S, weights: &[[f64; LANES]], scores: &mut Matrix) {
        for (row, starts) in self.rows() {
            for (vector, sums) in scores.vectors_mut(row).iter_mut().enumerate() {
                let mut sum = f64x8::load_array_ref(simd, sums);
                for &start in starts {
                    sum += f64x8::load_array_ref(simd, &weights[start as usize / LANES + vector]);
                }
                sum.store_array(sums);
            }
        }
    }

    #[simd]
    fn scatter<S: Simd>(&self, simd: S, slopes: &Matrix, gradient: &mut [[f64; LANES]]) {
        for (row, starts) in self.rows() {
            for (vector, slopes) in slopes.vectors(row).iter().enumerate() {
                let slopes = f64x8::load_array_ref(simd, slopes);
                for &start in starts {
                    let sums = &mut gradient[start as usize / LANES + vector];
                    (f64x8::load_array_ref(simd, sums) + slopes).store_array(sums);
                }
            }
        }
    }
}
