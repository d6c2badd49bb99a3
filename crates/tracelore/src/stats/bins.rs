//! The whole numbers from zero up, cut into ranges.

use serde::{Deserialize, Serialize};

use super::rank;

/// Zero gets a bin of its own when it is at least this share of the values.
const COMMON_ZERO: f64 = 0.02;
/// Values below this are looked up in a table instead of searched for.
const TABULATED: i64 = 1024;

/// Ranges given by their lower edges. The first starts at zero, and the last has no upper end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<i64>", into = "Vec<i64>")]
pub(crate) struct Bins {
    edges: Vec<i64>,
    small: Vec<u16>,
}

impl Bins {
    /// Bins that start at zero and at each positive edge, in any order.
    pub fn new(edges: impl IntoIterator<Item = i64>) -> Self {
        let mut edges: Vec<i64> = edges.into_iter().filter(|&edge| edge > 0).chain([0]).collect();
        edges.sort_unstable();
        edges.dedup();
        let small = (0..TABULATED).map(|value| (edges.partition_point(|&edge| edge <= value) - 1) as u16).collect();
        Self { edges, small }
    }

    /// At most `count` bins that share the `sorted` values about equally.
    ///
    /// `tidy` picks an edge from a range of equally good ones. A value that fills several shares takes one bin,
    /// and the bins left over go to the other values.
    pub fn by_share(sorted: &[i64], count: usize, tidy: impl Fn(i64, i64) -> i64) -> Self {
        let (mut edges, mut rest) = (Vec::new(), sorted);
        let zeros = sorted.partition_point(|&value| value == 0);
        if count > 1 && zeros > 0 && zeros as f64 >= COMMON_ZERO * sorted.len() as f64 {
            edges.push(1);
            rest = &sorted[zeros..];
        }
        while edges.len() + 1 < count && !rest.is_empty() {
            let share = 1.0 / (count - edges.len()) as f64;
            let (low, high) = (rank(rest, 0.8 * share), rank(rest, 1.2 * share));
            let edge = if low < high {
                tidy(low + 1, high)
            } else {
                // One value spans the cut, so cut just before it, or after it if it comes first.
                let at = rest.partition_point(|&value| value < low || value == rest[0]);
                let Some(&next) = rest.get(at) else { break };
                tidy(rest[at - 1] + 1, next)
            };
            edges.push(edge);
            rest = &rest[rest.partition_point(|&value| value < edge)..];
        }
        Self::new(edges)
    }

    pub fn len(&self) -> usize {
        self.edges.len()
    }

    pub fn edges(&self) -> &[i64] {
        &self.edges
    }

    /// The bin of a value that is not negative.
    #[inline]
    pub fn index(&self, value: i64) -> usize {
        match self.small.get(value as usize) {
            Some(&bin) => bin.into(),
            None => self.edges.partition_point(|&edge| edge <= value) - 1,
        }
    }
}

impl TryFrom<Vec<i64>> for Bins {
    type Error = &'static str;

    fn try_from(edges: Vec<i64>) -> Result<Self, Self::Error> {
        let bins = Self::new(edges.iter().copied());
        if bins.edges == edges { Ok(bins) } else { Err("the bins' edges do not ascend from 0") }
    }
}

impl From<Bins> for Vec<i64> {
    fn from(bins: Bins) -> Self {
        bins.edges
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn middle(low: i64, high: i64) -> i64 {
        (low + high) / 2
    }

    #[test]
    fn a_bin_includes_its_lower_edge() {
        let bins = Bins::new([10, 5000]);
        assert_eq!([0, 9, 10, 4999, 5000, i64::MAX].map(|value| bins.index(value)), [0, 0, 1, 1, 2, 2]);
    }

    #[test]
    fn common_zeros_take_one_bin_and_leave_the_rest() {
        let values: Vec<i64> = [0; 9000].into_iter().chain(1..=1000).collect();
        assert_eq!(Bins::by_share(&values, 5, middle).edges(), [0, 1, 251, 501, 751]);
    }

    #[test]
    fn few_distinct_values_get_a_bin_each() {
        let values = [[5; 30], [100; 30]].concat();
        assert_eq!(Bins::by_share(&values, 10, middle).edges(), [0, 53]);
        assert_eq!(Bins::by_share(&[], 10, middle).edges(), [0]);
    }
}
