//! Random numbers that are the same for a seed on every machine.

use rand::{RngExt, SeedableRng};

/// The seed used when none is given.
pub const DEFAULT_SEED: u64 = 0;

pub(crate) type Random = rand::rngs::Xoshiro256PlusPlus;

/// One of a seed's independent streams. Work that is shared among threads takes a stream for each piece.
pub(crate) fn seeded(seed: u64, stream: u64) -> Random {
    Random::seed_from_u64(Random::seed_from_u64(seed).random::<u64>() ^ stream)
}

/// An index drawn in proportion to `weights`.
pub(crate) fn draw(random: &mut Random, weights: &[f64]) -> usize {
    let mut left = random.random::<f64>() * weights.iter().sum::<f64>();
    let reached = weights.iter().position(|weight| {
        left -= weight;
        left < 0.0
    });
    reached.or_else(|| weights.iter().rposition(|&weight| weight > 0.0)).unwrap_or(0)
}

/// Multiples of the golden ratio: they spread evenly and, unlike a fixed stride, keep step with no period in the data.
pub(crate) fn scattered(index: usize) -> u32 {
    (index as u32).wrapping_mul(0x9e37_79b9)
}

/// A filter that lets through about `wanted` of any `total` indices, the same each time.
pub(crate) fn thinned(total: usize, wanted: usize) -> impl Fn(&usize) -> bool {
    let limit = (f64::from(u32::MAX) * wanted as f64 / total as f64) as u32;
    move |&index| scattered(index) <= limit
}
