//! The likeliest path: δ(t) = max over the previous state of δ(t − 1) + ln transition, plus ln emission(t).

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f64x8, u64x8};
use fearless_simd_macros::simd;

use crate::matrix::{LANES, Row};
use crate::vectors::{for_size, load, splat, store};
use crate::{Lattice, Matrix, Sequence};

/// For each state, the best state before it at each of several positions, packed.
type Pointers<const W: usize> = [[u64; LANES]; W];

/// The word that holds the pointers of position `at`, and their shift in it. Fresh memory costs as much as the
/// arithmetic, so a pointer gets only the bits that it needs.
#[inline(always)]
const fn pointer_place<const W: usize, const Q: usize>(at: usize) -> (usize, usize) {
    let bits = pointer_bits::<W, Q>();
    (at / (64 / bits), at % (64 / bits) * bits)
}

const fn pointer_bits<const W: usize, const Q: usize>() -> usize {
    match (Q, W) {
        (1..=4, _) => 2,
        (_, ..=2) => 4,
        _ => 8,
    }
}

struct Logarithms<'a, const W: usize> {
    lattice: &'a Lattice,
    emissions: &'a [Row<W>],
    transitions: &'a [Row<W>],
}

impl Lattice {
    /// The states on the heaviest path through each sequence. Ties are broken as hmmlearn breaks them.
    pub fn best_paths(&self, sequences: &[Sequence]) -> Vec<Vec<u8>> {
        let ln = |matrix: &Matrix| {
            Matrix::from_fn(matrix.rows(), matrix.columns(), |row, column| matrix.row(row)[column].ln())
        };
        let (emissions, transitions) = (ln(&self.emissions), ln(&self.transitions));
        for_size!(self, simd, W, R, Q => {
            let logarithms = Logarithms::<W> { lattice: self, emissions: emissions.padded(), transitions: transitions.padded() };
            // The pointers take as many registers as the scores.
            logarithms.best_paths::<_, { if W > 2 { R.div_ceil(2) } else { R } }, Q>(simd, sequences)
        })
    }
}

impl<const W: usize> Logarithms<'_, W> {
    #[simd]
    fn best_paths<S: Simd, const R: usize, const Q: usize>(&self, simd: S, sequences: &[Sequence]) -> Vec<Vec<u8>> {
        let ((order, size), mut paths) = (self.lattice.groups(sequences, R), vec![Vec::new(); sequences.len()]);
        let (mut scores, states) = (Matrix::zeros(R, self.lattice.states()), self.lattice.states());
        let (scores, mut pointers) = (scores.padded_mut::<W>(), [const { Vec::<Pointers<W>>::new() }; R]);
        for group in order.chunks(size) {
            for ((score, pointers), &index) in scores.iter_mut().zip(&mut pointers).zip(group) {
                let Sequence { rows, first, .. } = sequences[index];
                let [start, emitted] = [first, rows[0]].map(|row| &self.emissions[row as usize]);
                *score = from_fn(|w| from_fn(|lane| start[w][lane] + emitted[w][lane]));
                pointers.clear();
                pointers.resize(pointer_place::<W, Q>(rows.len()).0 + 1, [[0; LANES]; W]);
            }
            let mut done = 1;
            if R > 1 && group.len() == R {
                done = sequences[group[R - 1]].rows.len();
                self.advance::<S, R, Q>(
                    simd,
                    from_fn(|r| sequences[group[r]].rows),
                    scores,
                    pointers.each_mut().map(Vec::as_mut_slice),
                    1..done,
                );
            }
            for ((score, pointers), &index) in scores.chunks_mut(1).zip(&mut pointers).zip(group) {
                let Sequence { rows, last, .. } = sequences[index];
                self.advance::<S, 1, Q>(simd, [rows], score, [pointers], done..rows.len());
                let at_end =
                    |state: usize| score[0].as_flattened()[state] + self.emissions[last as usize].as_flattened()[state];
                let mut state =
                    (1..states).fold(0, |best, state| if at_end(state) > at_end(best) { state } else { best }) as u8;
                paths[index] = vec![0; rows.len()];
                for (at, step) in paths[index].iter_mut().enumerate().rev() {
                    *step = state;
                    let (word, shift) = pointer_place::<W, Q>(at);
                    state = (pointers[word].as_flattened()[usize::from(state)] >> shift
                        & ((1 << pointer_bits::<W, Q>()) - 1)) as u8;
                }
            }
        }
        paths
    }

    #[inline(never)]
    #[simd]
    fn advance<S: Simd, const R: usize, const Q: usize>(
        &self,
        simd: S,
        rows: [&[u32]; R],
        scores: &mut [Row<W>],
        pointers: [&mut [Pointers<W>]; R],
        positions: Range<usize>,
    ) {
        let (scores, states) = (&mut scores[..R], if Q == 0 { self.lattice.states().min(W * LANES) } else { Q });
        let mut latest = [splat(simd, 0.0); R];
        for r in 0..R {
            latest[r] = load(simd, &scores[r]);
        }
        for at in positions {
            let matrix = &self.transitions
                [if R == 1 && Q == 0 { self.lattice.matrix_start(rows[0][at - 1]) } else { 0 }..][..states];
            let (word, shift) = pointer_place::<W, Q>(at);
            let (mut best, mut best_from) = ([load(simd, &matrix[0]); R], [[u64x8::splat(simd, 0); W]; R]);
            for r in 0..R {
                for w in 0..W {
                    best[r][w] += latest[r][0][0];
                }
            }
            for from in 1..states {
                let (weights, name) = (load(simd, &matrix[from]), u64x8::splat(simd, (from as u64) << shift));
                for r in 0..R {
                    let score =
                        f64x8::splat(simd, if Q == 0 { scores[r].as_flattened()[from] } else { latest[r][0][from] });
                    for w in 0..W {
                        let through = score + weights[w];
                        best_from[r][w] = through.simd_ge(best[r][w]).select(name, best_from[r][w]);
                        best[r][w] = best[r][w].max(through);
                    }
                }
            }
            for r in 0..R {
                let emitted = load(simd, &self.emissions[rows[r][at] as usize]);
                for w in 0..W {
                    latest[r][w] = best[r][w] + emitted[w];
                    let packed = &mut pointers[r][word][w];
                    (u64x8::load_array_ref(simd, packed) | best_from[r][w]).store_array(packed);
                }
                if Q == 0 {
                    store(latest[r], &mut scores[r]);
                }
            }
        }
        for r in 0..R {
            store(latest[r], &mut scores[r]);
        }
    }
}
