//! The delays of one arrow of a drawing, in bins that suit them.

use crate::log::Unit;
use crate::report::page::part::page_data;
use crate::stats::rank;
use crate::words::percent;

const MOST_BINS: usize = 8;
/// Bins are even on a logarithmic scale if the long delays are this many times the short ones.
const WIDE_RATIO: i64 = 20;

page_data! {
    pub(super) struct Histogram {
        median: String,
        bins: Vec<Bin>,
    }

    struct Bin {
        label: String,
        count: usize,
        share: String,
    }
}

/// Round lower edges for all bins but the first, given `sorted` delays that are not all the same.
fn edges(sorted: &[i64], unit: Unit) -> Vec<i64> {
    let positive = &sorted[sorted.partition_point(|&delay| delay == 0)..];
    // A few extreme delays would squeeze all others into one bin.
    let [low, high] = [0.02, 0.98].map(|share| rank(positive, share));
    let bins = MOST_BINS.min(positive.len().isqrt() + 1);
    let at = |place: f64| {
        let (share, [low, high]) = (place / bins as f64, [low as f64, high as f64]);
        (if high >= low * WIDE_RATIO as f64 { low * (high / low).powf(share) } else { low + share * (high - low) })
            as i64
    };
    let round = |bin: usize| unit.as_phrased(unit.roundest(at(bin as f64 - 0.35), at(bin as f64 + 0.35)));
    let after_zero = (positive.len() < sorted.len()).then_some(1);
    let mut edges: Vec<i64> = (1..bins).map(round).filter(|&edge| edge > positive[0]).chain(after_zero).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}

impl Histogram {
    /// None if there are no `delays`.
    pub fn of(mut delays: Vec<i64>, unit: Unit) -> Option<Self> {
        delays.sort_unstable();
        let (&least, &greatest) = delays.first().zip(delays.last())?;
        let edges = if least < greatest { edges(&delays, unit) } else { Vec::new() };
        let bin = |at: usize| {
            let (from, below) = (at.checked_sub(1).map(|before| edges[before]), edges.get(at).copied());
            let before = |edge: i64| delays.partition_point(|&delay| delay < edge);
            let (lower, upper) = (unit.phrase(from.unwrap_or(least)), unit.phrase(below.unwrap_or(greatest)));
            let label = match (from, below) {
                (None, None) if lower == upper => lower,
                (None, None) => format!("{lower} to {upper}"),
                (None, Some(1)) => unit.phrase(0),
                (None, Some(_)) => format!("under {upper}"),
                (Some(from), Some(below)) if below == from + 1 => lower,
                (Some(1), Some(_)) => format!("over 0, under {upper}"),
                (Some(1), None) => "over 0".to_owned(),
                (Some(_), Some(_)) => format!("{lower} to under {upper}"),
                (Some(_), None) => format!("{lower} or more"),
            };
            let count = below.map_or(delays.len(), before) - from.map_or(0, before);
            Bin { label, count, share: percent(count as f64 / delays.len() as f64) }
        };
        Some(Self { median: unit.phrase(rank(&delays, 0.5)), bins: (0..=edges.len()).map(bin).collect() })
    }
}
