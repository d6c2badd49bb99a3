//! An HMM whose states are the labels, counted from them. Given its label, an event's fields are independent.
//!
//! Its log-probabilities are written as the weights of a CRF, each label and field being a context that backs off to
//! the values' overall shares. All that a label gives to the values that it never had then fits in its bias, and the
//! table stays sparse.

use super::linear::Linear;
use super::training::counts;
use super::{Course, local};
use crate::stats::WittenBell;

const TRANSITION_PSEUDO_COUNT: f64 = 0.1;

/// The first unary feature must be the bias, and the one paired feature a constant.
pub(super) fn learn(course: &Course) -> Linear {
    let (rows, labels, layout) = (course.rows(), course.labels, local::layout(course, false, true));
    let counts = counts(&layout, course.blocks, |block, event| local::true_rows(rows, block, false, event));
    let family_of: Vec<usize> =
        course.features.unary.sizes().enumerate().flat_map(|(family, size)| vec![family; size]).collect();
    let entries =
        || layout.cells.iter().zip(&counts).map(|(&(row, cell), &count)| (row as usize, layout.column(cell), count));
    let (mut of_row, mut of_label) = (vec![0.0; rows.len()], vec![0.0; labels]);
    for (row, label, count) in entries() {
        of_row[row] += count;
        of_label[label] += if row == 0 { count } else { 0.0 };
    }
    let (families, context) = (course.features.unary.sizes().count(), |family, label| family * labels + label);
    let followers = entries().filter_map(|(row, label, count)| Some((context(*family_of.get(row)?, label), count)));
    let smoothing = WittenBell::new(families * labels, followers);
    let weight = |(row, label, count): (usize, usize, f64)| match family_of.get(row) {
        Some(0) => (1..families).map(|family| smoothing.left_over(context(family, label)).ln()).sum(),
        Some(&family) => {
            let chance = |count| smoothing.probability(context(family, label), count, of_row[row] / of_row[0]);
            (chance(count) / chance(0.0)).ln()
        }
        None => {
            let share = (of_label[label] + 1e-9) / of_row[0];
            let strength = TRANSITION_PSEUDO_COUNT * labels as f64;
            ((count + strength * share) / (of_row[row] + strength)).ln()
        }
    };
    let weights: Vec<f64> = entries().map(weight).collect();
    Linear::new(layout, &weights)
}
