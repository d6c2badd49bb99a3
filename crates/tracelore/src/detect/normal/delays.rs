//! How long each transition takes.
//!
//! A delay is put on a scale that is fine around its transition's median and ever coarser away from it, so one
//! histogram serves a tight cycle time and a wait of seconds to weeks alike. Its surprise is minus the logarithm of
//! the chance of any delay that is no more likely, which also marks one that falls between two usual lengths.

use serde::{Deserialize, Serialize};

use super::Grams;
use crate::detect::encoded::Trace;
use crate::log::times::NO_DELAY;
use crate::stats::{common_divisor, rank, thinned};

const BINS: usize = 129;
const MIDDLE: usize = BINS / 2;
const BINS_PER_UNIT: f32 = 8.0;
/// A transition with fewer delays is not timed, nor are any but the busiest so many.
const FEWEST_DELAYS: usize = 5;
const MOST_TRANSITIONS: usize = 4000;
/// Scales are fitted to about this many delays of each transition.
const SAMPLED_DELAYS: usize = 2000;
/// A spread is at least this share of the median.
const LEAST_SPREAD: f32 = 0.005;
/// Beyond so many times the longest delay of all, the chance of a delay falls by this further power of its length.
const UNHEARD_OF: i64 = 3;
const UNHEARD_OF_POWER: f32 = 4.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Scale {
    /// The first of its cells.
    start: usize,
    /// The median and the spread of the logarithm.
    centre: f32,
    spread: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::detect) struct DelayLayout {
    /// The ticks that all delays are a multiple of, such as a day's.
    resolution: f32,
    /// For each pair.
    scales: Vec<Option<Scale>>,
    /// For each pair, its longest delay, or `NO_DELAY`.
    pub longest: Vec<i64>,
}

impl DelayLayout {
    pub fn of(traces: &[Trace], grams: &Grams) -> Self {
        let mut delays = vec![Vec::new(); grams.pairs.len()];
        for trace in traces.iter().filter(|trace| trace.steps.iter().any(|step| step.delay != NO_DELAY)) {
            grams.walk(trace, |at, step| {
                let timed = step.pair.zip(trace.steps.get(at).filter(|step| step.delay != NO_DELAY));
                timed.into_iter().for_each(|(pair, step)| delays[pair as usize].push(step.delay));
            });
        }
        let longest = delays.iter().map(|delays| delays.iter().copied().max().unwrap_or(NO_DELAY)).collect();
        let mut busiest: Vec<usize> = (0..delays.len()).filter(|&pair| delays[pair].len() >= FEWEST_DELAYS).collect();
        busiest.sort_by_key(|&pair| std::cmp::Reverse(delays[pair].len()));
        for delays in &mut delays {
            *delays = (0..delays.len()).filter(thinned(delays.len(), SAMPLED_DELAYS)).map(|at| delays[at]).collect();
            delays.sort_unstable();
        }
        let resolution = delays.iter().flatten().copied().fold(0, common_divisor).max(1) as f32;
        let mut scales = vec![None; delays.len()];
        for (place, pair) in busiest.into_iter().take(MOST_TRANSITIONS).enumerate() {
            let [low, centre, high] =
                [0.16, 0.5, 0.84].map(|share| (rank(&delays[pair], share) as f32 / resolution).ln_1p());
            let one_tick = (-centre).exp().ln_1p();
            scales[pair] = Some(Scale {
                start: place * BINS,
                centre,
                spread: ((high - low) / 2.0).max(one_tick).max(LEAST_SPREAD),
            });
        }
        Self { resolution, scales, longest }
    }

    pub fn cell_count(&self) -> usize {
        self.scales.iter().flatten().count() * BINS
    }

    /// Where a delay of this pair is counted, if the pair is timed.
    #[inline]
    pub fn cell(&self, pair: Option<u32>, delay: i64) -> Option<usize> {
        let scale = self.scales[pair? as usize].filter(|_| delay != NO_DELAY)?;
        let distance = ((1.0 + delay as f32 / self.resolution).ln() - scale.centre) / scale.spread;
        let place = (distance.abs() + (distance * distance + 1.0).sqrt()).ln().copysign(distance);
        Some(scale.start + ((place * BINS_PER_UNIT + MIDDLE as f32 + 0.5) as usize).min(BINS - 1))
    }

    /// The delay at a `place` among the bins, where bin `n` runs from `n` to `n + 1`.
    fn delay_at(&self, scale: Scale, place: f32) -> i64 {
        let logarithm = scale.centre + scale.spread * ((place - 0.5 - MIDDLE as f32) / BINS_PER_UNIT).sinh();
        (logarithm.exp_m1().max(0.0).round() * self.resolution) as i64
    }

    /// The delay of `pair` that has `share` of its delays below it.
    pub fn quantile(&self, tally: &super::CountTables, pair: u32, share: f32) -> Option<i64> {
        let scale = self.scales[pair as usize]?;
        let counts = &tally.delays[scale.start..][..BINS];
        let mut left = share * counts.iter().map(|&count| count as f32).sum::<f32>();
        let bin = counts.iter().position(|&count| {
            left -= count as f32;
            left < 0.0
        })?;
        Some(self.delay_at(scale, bin as f32 + 0.5).min(self.longest[pair as usize]))
    }

    /// The delay of `pair` above which every one has more than this `surprise`.
    pub fn limit(&self, model: &DelayModel, pair: u32, surprise: f32) -> Option<i64> {
        let scale = self.scales[pair as usize]?;
        let last = model.cells[scale.start..][..BINS].iter().rposition(|cell| cell.surprise <= surprise)?;
        Some(self.delay_at(scale, last as f32 + 1.0))
    }

    pub fn is_sound(&self, pairs: usize) -> bool {
        let last = self.cell_count().saturating_sub(BINS);
        let fits = |scale: &Scale| scale.start <= last && scale.spread > 0.0;
        self.scales.len() == pairs
            && self.longest.len() == pairs
            && self.resolution >= 1.0
            && self.scales.iter().flatten().all(fits)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::detect) struct DelayCell {
    pub surprise: f32,
    /// About how many standard deviations above the median it is, from -3 to 3.
    pub slowness: f32,
}

#[derive(Clone, Debug)]
pub(in crate::detect) struct DelayModel {
    pub cells: Vec<DelayCell>,
    /// A delay above this is longer than any transition has cause to take.
    unheard_of: i64,
}

impl DelayModel {
    pub fn new(layout: &DelayLayout, counts: &[u32]) -> Self {
        let longest = layout.longest.iter().copied().fold(layout.resolution as i64, i64::max);
        Self { cells: counts.chunks(BINS).flat_map(cells).collect(), unheard_of: longest.saturating_mul(UNHEARD_OF) }
    }

    /// What is made of a delay of `pair`, if that is timed.
    #[inline]
    pub fn judge(&self, layout: &DelayLayout, pair: Option<u32>, delay: i64) -> Option<DelayCell> {
        let mut cell = self.cells[layout.cell(pair, delay)?];
        // A transition's few delays say little about its tail, but those of all transitions together say more.
        if delay > self.unheard_of {
            cell.surprise += UNHEARD_OF_POWER * (delay as f32 / self.unheard_of as f32).ln();
        }
        Some(cell)
    }
}

fn cells(counts: &[u32]) -> [DelayCell; BINS] {
    let (mut cells, total) = ([DelayCell::default(); BINS], counts.iter().map(|&count| f64::from(count)).sum::<f64>());
    if total + 1.0 < FEWEST_DELAYS as f64 {
        return cells;
    }
    // Beyond the delays seen lies a share of about two in their number, which thins out the faster the more there are.
    let (width, decay) = ((6.0 * total.powf(-0.2)).max(1.0), 4.0 * total / (total + 100.0) / f64::from(BINS_PER_UNIT));
    let kernel: [f64; BINS] = std::array::from_fn(|bins| {
        let bins = bins as f64;
        (-0.5 * (bins / width).powi(2)).exp() / (2.5 * width) + decay * (-decay * bins).exp() / total
    });
    let mut density = [0.0; BINS];
    for (from, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        density
            .iter_mut()
            .enumerate()
            .for_each(|(bin, density)| *density += f64::from(count) * kernel[bin.abs_diff(from)]);
    }
    let whole: f64 = density.iter().sum();
    let mut ascending: [usize; BINS] = std::array::from_fn(|bin| bin);
    ascending.sort_by(|&one, &other| density[one].total_cmp(&density[other]));
    let (mut rarer, mut shorter) = (0.0, 0.0);
    for (bin, by_density) in ascending.into_iter().enumerate() {
        rarer += density[by_density] / whole;
        cells[by_density].surprise = -rarer.ln() as f32;
        let below = (shorter + f64::from(counts[bin]) / 2.0 + 0.5) / (total + 1.0);
        cells[bin].slowness = ((below / (1.0 - below)).ln() / 1.8).clamp(-3.0, 3.0) as f32;
        shorter += f64::from(counts[bin]);
    }
    cells
}
