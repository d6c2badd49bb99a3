//! Witten and Bell's smoothing: a context that was followed by `t` different outcomes gives `t` pseudo-counts to the
//! next shorter context.

use num_traits::Float;

/// What followed each of some numbered contexts.
pub(crate) struct WittenBell<T>(Vec<Followers<T>>);

#[derive(Clone, Copy)]
struct Followers<T> {
    total: T,
    different: T,
}

impl<T: Float> WittenBell<T> {
    /// `counts` has a context and a count for each outcome that may have followed it.
    pub fn new(contexts: usize, counts: impl Iterator<Item = (usize, T)>) -> Self {
        let mut table = vec![Followers { total: T::zero(), different: T::zero() }; contexts];
        for (context, count) in counts.filter(|&(_, count)| count > T::zero()) {
            let Followers { total, different } = table[context];
            table[context] = Followers { total: total + count, different: different + T::one() };
        }
        Self(table)
    }

    /// The share of its probability that `context` leaves to the shorter one.
    pub fn left_over(&self, context: usize) -> T {
        let Followers { total, different } = self.0[context];
        if different.is_zero() { T::one() } else { different / (total + different) }
    }

    /// The probability of an outcome that followed `context` `count` times, and has the probability `shorter` there.
    pub fn probability(&self, context: usize, count: T, shorter: T) -> T {
        let Followers { total, different } = self.0[context];
        count / (total + different).max(T::one()) + self.left_over(context) * shorter
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_outcomes_in_six_leave_a_quarter_over() {
        let table = WittenBell::new(2, [(0, 5.0), (0, 1.0), (0, 0.0)].into_iter());
        assert_eq!([5.0, 1.0, 0.0].map(|count| table.probability(0, count, 0.25)), [0.6875, 0.1875, 0.0625]);
        assert_eq!(table.probability(1, 0.0, 0.25), 0.25);
    }
}
