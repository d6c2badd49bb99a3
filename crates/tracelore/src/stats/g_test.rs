//! The likelihood-ratio test that two sets of counts come from one distribution (RTI+, sections 3.1 and 3.2).

use std::ops::{AddAssign, SubAssign};
use std::sync::LazyLock;

use super::chi_squared;

/// Outcomes seen fewer times than this on both sides are pooled into one.
pub(crate) const POOLED_BELOW: u32 = 10;

/// Evidence against equality. The tests of independent distributions add up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GTest {
    /// Minus twice the logarithm of the likelihood ratio.
    pub statistic: f64,
    /// The parameters saved by having one distribution for both sides.
    pub freedom: u32,
}

impl GTest {
    /// Tests one distribution, given each outcome's count on the two sides.
    pub fn of(counts: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let table: &[f64] = &SMALL_N_LN_N;
        let n_ln_n = |n: u32| table.get(n as usize).copied().unwrap_or_else(|| f64::from(n) * f64::from(n).ln());
        let parted = |(left, right): (u32, u32)| n_ln_n(left) + n_ln_n(right) - n_ln_n(left + right);
        let (mut pool, mut totals, mut sum, mut outcomes) = ((0, 0), (0, 0), 0.0, 0);
        for (left, right) in counts {
            totals = (totals.0 + left, totals.1 + right);
            if left.max(right) < POOLED_BELOW {
                pool = (pool.0 + left, pool.1 + right);
            } else {
                sum += parted((left, right));
                outcomes += 1;
            }
        }
        if totals.0 == 0 || totals.1 == 0 {
            return Self::default();
        }
        outcomes += u32::from(pool != (0, 0));
        Self { statistic: 2.0 * (sum + parted(pool) - parted(totals)), freedom: outcomes - 1 }
    }

    /// The logarithm of the p-value.
    pub fn ln_p(self) -> f64 {
        chi_squared::ln_tail(self.statistic, self.freedom)
    }
}

static SMALL_N_LN_N: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..4096).map(f64::from).map(|n| n * n.max(1.0).ln()).collect());

impl AddAssign for GTest {
    fn add_assign(&mut self, other: Self) {
        self.statistic += other.statistic;
        self.freedom += other.freedom;
    }
}

impl SubAssign for GTest {
    fn sub_assign(&mut self, other: Self) {
        self.statistic -= other.statistic;
        self.freedom -= other.freedom;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_outcomes_are_pooled_as_in_section_3_2() {
        let pooled = GTest::of([(7, 2), (14, 30), (5, 9), (0, 0)]);
        let by_hand = GTest::of([(12, 11), (14, 30)]);
        assert_eq!(pooled.freedom, 1);
        assert!((pooled.statistic - by_hand.statistic).abs() < 1e-9);
    }

    #[test]
    fn an_empty_side_is_no_evidence() {
        assert_eq!(GTest::of([(0, 20), (0, 40)]).ln_p(), 0.0);
    }
}
