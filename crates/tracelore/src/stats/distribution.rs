//! The spread of some whole numbers, kept small enough to store.

use std::hash::Hash;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Numbers share a bucket if their floats agree in this many bits of the mantissa, which is within 1.6%.
const BUCKET_BITS: u32 = 6;
/// Neighbouring buckets are joined while they span no more than a tenth of their values, and this share of the weight.
const JOINED_SHARE: f64 = 0.05;

/// Some numbers that lie close together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bucket {
    pub least: i64,
    pub greatest: i64,
    pub weight: f64,
}

impl Bucket {
    pub fn of(value: i64, weight: f64) -> Self {
        Self { least: value, greatest: value, weight }
    }

    #[inline]
    fn index(&self) -> u32 {
        ((self.least as f64).to_bits() >> (f64::MANTISSA_DIGITS - 1 - BUCKET_BITS)) as u32
    }

    #[inline]
    fn join(&mut self, other: Self) {
        self.least = self.least.min(other.least);
        self.greatest = self.greatest.max(other.greatest);
        self.weight += other.weight;
    }
}

/// Logarithmic histograms by key, as in Masson, Rim and Lee's DDSketch. Those of parts add up to that of the whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sketches<K>(Vec<(K, Bucket)>);

impl<K: Copy + Hash + Ord + Send> Sketches<K> {
    /// The histograms of all that `fill` adds, which must not be negative.
    pub fn collect(fill: impl FnOnce(&mut dyn FnMut(K, Bucket))) -> Self {
        let mut buckets: HashMap<(K, u32), Bucket> = HashMap::default();
        fill(&mut |key, bucket| {
            buckets.entry((key, bucket.index())).and_modify(|known| known.join(bucket)).or_insert(bucket);
        });
        let mut sorted: Vec<(K, Bucket)> = buckets.into_iter().map(|((key, _), bucket)| (key, bucket)).collect();
        sorted.sort_unstable_by_key(|&(key, bucket)| (key, bucket.least));
        Self(sorted)
    }

    pub fn sum(parts: Vec<Self>) -> Self {
        let mut all: Vec<(K, Bucket)> = parts.into_iter().flat_map(|part| part.0).collect();
        all.par_sort_by_key(|&(key, bucket)| (key, bucket.index()));
        all.dedup_by(|next, kept| {
            let is_same = (next.0, next.1.index()) == (kept.0, kept.1.index());
            if is_same {
                kept.1.join(next.1);
            }
            is_same
        });
        Self(all)
    }

    /// The histograms under coarser keys.
    pub fn grouped<L: Copy + Hash + Ord + Send>(&self, coarser: impl Fn(K) -> L) -> Sketches<L> {
        Sketches::collect(|add| self.0.iter().for_each(|&(key, bucket)| add(coarser(key), bucket)))
    }

    /// The heaviest that are `wanted`, given their key and weight, until they have `room` ranges in all. Sorted by key.
    pub fn distributions(&self, mut room: usize, wanted: impl Fn(K, f64) -> bool) -> Vec<(K, Distribution)> {
        let by_key = self.0.chunk_by(|one, next| one.0 == next.0);
        let mut weighed: Vec<(f64, &[(K, Bucket)])> =
            by_key.map(|buckets| (buckets.iter().map(|(_, bucket)| bucket.weight).sum(), buckets)).collect();
        weighed.retain(|&(weight, buckets)| wanted(buckets[0].0, weight));
        weighed.sort_by(|one, other| other.0.total_cmp(&one.0));
        let fitting = weighed.into_iter().map_while(|(weight, buckets)| {
            let distribution = Distribution::of(buckets.iter().map(|&(_, bucket)| bucket), weight);
            room = room.checked_sub(distribution.ranges.len())?;
            Some((buckets[0].0, distribution))
        });
        let mut kept: Vec<(K, Distribution)> = fitting.collect();
        kept.sort_unstable_by_key(|(key, _)| *key);
        kept
    }
}

/// The greatest number that divides both.
pub(crate) fn common_divisor(one: i64, other: i64) -> i64 {
    if other == 0 { one } else { common_divisor(other, one % other) }
}

/// Narrow ranges that hold all of some numbers, so that a quantile or a draw never falls where there were none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Distribution {
    /// What the numbers are multiples of, such as the ticks in a day.
    grain: i64,
    /// In ascending order: the least, the greatest, and the weight of this range and all before it.
    ranges: Vec<(i64, i64, f64)>,
}

impl Distribution {
    fn of(ascending: impl Iterator<Item = Bucket>, total: f64) -> Self {
        let (mut joined, mut grain) = (Vec::<Bucket>::new(), 0);
        for bucket in ascending {
            grain = common_divisor(bucket.least, common_divisor(bucket.greatest, grain));
            match joined.last_mut() {
                Some(last)
                    if bucket.greatest - last.least <= last.least / 10
                        && last.weight + bucket.weight <= JOINED_SHARE * total =>
                {
                    last.join(bucket)
                }
                _ => joined.push(bucket),
            }
        }
        let ranges = joined.iter().scan(0.0, |so_far, bucket| {
            *so_far += bucket.weight;
            Some((bucket.least, bucket.greatest, *so_far))
        });
        // The two ends of one bucket may share a divisor by chance.
        let is_telling = joined.len() > 2;
        Self { grain: if is_telling { grain } else { 1 }, ranges: ranges.collect() }
    }

    pub fn weight(&self) -> f64 {
        self.ranges.last().map_or(0.0, |range| range.2)
    }

    /// The number that has `share` of the weight below it.
    pub fn quantile(&self, share: f64) -> i64 {
        let point = share * self.weight();
        let at = self.ranges.partition_point(|range| range.2 <= point).min(self.ranges.len() - 1);
        let ((least, greatest, through), before) =
            (self.ranges[at], at.checked_sub(1).map_or(0.0, |before| self.ranges[before].2));
        let grains = (greatest - least) / self.grain;
        least + self.grain * (((point - before) / (through - before) * (grains as f64 + 1.0)) as i64).clamp(0, grains)
    }

    pub fn is_sound(&self) -> bool {
        self.grain > 0
            && !self.ranges.is_empty()
            && self.ranges.iter().all(|&(least, greatest, _)| (0..=greatest).contains(&least))
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::stats::{rank, seeded};

    fn sketch(values: &[i64]) -> Sketches<()> {
        Sketches::collect(|add| values.iter().for_each(|&value| add((), Bucket::of(value, 1.0))))
    }

    fn distribution(sketches: &Sketches<()>) -> Distribution {
        sketches.distributions(usize::MAX, |_, _| true).remove(0).1
    }

    #[test]
    fn quantiles_are_near_the_true_ones_however_the_values_are_split() {
        let mut random = seeded(0, 0);
        let mut values: Vec<i64> = (0..20_000).map(|_| random.random_range(0.0_f64..20.0).exp() as i64).collect();
        let whole = distribution(&sketch(&values));
        assert_eq!(whole, distribution(&Sketches::sum(values.chunks(777).map(sketch).collect())));
        values.sort_unstable();
        for share in (0..=100).map(|percent| f64::from(percent) / 100.0) {
            let truth = rank(&values, share) as f64;
            assert!((whole.quantile(share) as f64 - truth).abs() <= 0.03 * truth, "{share}");
        }
    }

    #[test]
    fn no_quantile_falls_in_a_gap_or_between_whole_days() {
        let values: Vec<i64> = (0..1000).map(|at| 86_400 * if at % 2 == 0 { 1 } else { 200 + at % 50 }).collect();
        let found = distribution(&sketch(&values));
        for value in (0..1000).map(|at| found.quantile(f64::from(at) / 1000.0)) {
            assert!(value % 86_400 == 0 && (value == 86_400 || (200..250).contains(&(value / 86_400))), "{value}");
        }
    }
}
