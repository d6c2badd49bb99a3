//! Whether two samples differ, and which of many such tests to believe.

use super::chi_squared::ln_tail;

/// The log-likelihood ratio for two samples of these `sizes` having different shares of `hits`.
pub(crate) fn share_evidence(hits: [f64; 2], sizes: [f64; 2]) -> f64 {
    let fit = |hits: f64, size: f64| {
        [hits, size - hits].iter().filter(|&&part| part > 0.0).map(|part| part * (part / size).ln()).sum::<f64>()
    };
    fit(hits[0], sizes[0]) + fit(hits[1], sizes[1]) - fit(hits[0] + hits[1], sizes[0] + sizes[1])
}

/// The logarithm of the two-sided p-value of Mann and Whitney's test on two sorted samples, allowing for ties.
pub(crate) fn rank_sum_ln_p(mut one: &[f64], mut other: &[f64]) -> f64 {
    let (sizes, mut wins, mut ties) = ([one.len() as f64, other.len() as f64], 0.0, 0.0);
    while let Some(least) = one.first().into_iter().chain(other.first()).copied().reduce(f64::min) {
        let [own, theirs] = [one, other].map(|sample| sample.partition_point(|&value| value <= least));
        (one, other) = (&one[own..], &other[theirs..]);
        wins += own as f64 * (other.len() as f64 + theirs as f64 / 2.0);
        ties += ((own + theirs) as f64).powi(3) - (own + theirs) as f64;
    }
    let (all, pairs) = (sizes[0] + sizes[1], sizes[0] * sizes[1]);
    let variance = pairs / 12.0 * (all + 1.0 - ties / (all * (all - 1.0)));
    if variance > 1e-9 { ln_tail((wins - pairs / 2.0).powi(2) / variance, 1) } else { 0.0 }
}

/// Benjamini and Hochberg's procedure on minus the logarithms of p-values: the least that counts as a discovery.
pub(crate) fn discoveries(surprises: impl Iterator<Item = f64>, false_share: f64) -> f64 {
    let mut descending: Vec<f64> = surprises.collect();
    let tests = descending.len() as f64;
    descending.retain(|&surprise| surprise >= -false_share.ln());
    descending.sort_unstable_by(|one, other| other.total_cmp(one));
    let passes = |&(rank, surprise): &(usize, f64)| (-surprise).exp() <= false_share * (rank + 1) as f64 / tests;
    descending.into_iter().enumerate().rfind(passes).map_or(f64::INFINITY, |(_, surprise)| surprise)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_procedure_steps_up_past_a_p_value_that_fails() {
        let surprises = [0.009, 0.025, 0.029, 0.2, 0.9].map(|p: f64| -p.ln());
        assert_eq!(discoveries(surprises.into_iter(), 0.05), surprises[2]);
        assert_eq!(discoveries(surprises.into_iter(), 0.01), f64::INFINITY);
    }

    #[test]
    fn the_rank_sum_test_agrees_with_scipy() {
        let p = rank_sum_ln_p(&[1.0, 2.0, 2.0, 3.0, 5.0], &[2.0, 4.0, 5.0, 6.0, 7.0, 7.0]).exp();
        assert!((p - 0.0519295376).abs() < 1e-9, "{p}");
    }
}
