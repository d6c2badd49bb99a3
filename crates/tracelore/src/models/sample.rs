//! Drawing a log from a model.

use std::sync::OnceLock;

use rand::RngExt;
use rayon::prelude::*;

use super::cases::{NO_BIN, Step};
use super::encoding::{Encoding, Shape};
use super::kinds::with_process;
use super::model::Model;
use super::process::Process;
use crate::log::times::{NO_DELAY, Times};
use crate::log::{Clock, Log, Symbol};
use crate::stats::{DEFAULT_SEED, Random, seeded};
use crate::{Error, Progress, Result};

/// A model that all but never ends must not fill the memory.
const LONGEST_CASE: usize = 10_000_000;
const MAX_EVENTS: f64 = 1e9;
/// What comes after a state is worked out only once, for so many states and so many numbers in all.
const KEPT_STATES: usize = 1 << 14;
const KEPT_NUMBERS: usize = 1 << 24;

/// What to draw.
#[derive(Clone, Debug)]
pub struct SampleOptions {
    /// The number of cases.
    pub cases: usize,
    /// The most events in a case. A model without endings gives exactly this many, and otherwise lengths that
    /// are geometric with the mean of the log that it was learned from.
    pub length: Option<usize>,
    /// Fixes the draw.
    pub seed: u64,
}

impl Default for SampleOptions {
    fn default() -> Self {
        Self { cases: 100, length: None, seed: DEFAULT_SEED }
    }
}

impl Model {
    /// Draws cases. They have delays if the model's own log had, and otherwise times that start at zero.
    ///
    /// # Errors
    ///
    /// `Error::Usage` if the sample would be too large.
    pub fn sample(&self, options: &SampleOptions, progress: &dyn Progress) -> Result<Log> {
        let encoding = &self.encoding;
        let length = match options.length {
            Some(length) if encoding.shape().has_endings => encoding.mean_length.min(length as f64),
            length => length.map_or(encoding.mean_length, |length| length as f64),
        };
        if options.cases as f64 * length.max(1.0) > MAX_EVENTS {
            return Err(Error::Usage(
                "that sample would pass the limit of a billion events; draw it in parts".to_owned(),
            ));
        }
        self.remark_on_rough_delays(progress);
        progress.begin("Sampling", Some(options.cases as u64));
        let kept = vec![OnceLock::new(); KEPT_STATES.min(KEPT_NUMBERS / encoding.shape().outcomes())];
        let draw_one = |case: usize| {
            let random = &mut seeded(options.seed, case as u64);
            progress.step(1).map(
                |()| with_process!(&self.fitted, process => draw_case(process, &kept, self, options.length, random)),
            )
        };
        Ok(log_of((0..options.cases).into_par_iter().map(draw_one).collect::<Result<_>>()?, encoding))
    }
}

/// The running sums of the chances of what may come after `cursor`.
fn cumulative<P: Process>(process: &P, cursor: &P::Cursor, shape: Shape) -> Vec<f64> {
    let mut sums = process.next_outcomes(cursor);
    sums[shape.unseen().index()] = 0.0;
    sums.iter_mut().fold(0.0, |before, sum| {
        *sum += before;
        *sum
    });
    sums
}

fn draw_case(
    process: &impl Process,
    kept: &[OnceLock<Vec<f64>>],
    Model { encoding, delays, .. }: &Model,
    length: Option<usize>,
    random: &mut Random,
) -> Vec<Step> {
    let (shape, mut cursor, mut steps) = (encoding.shape(), process.start(false), Vec::new());
    while steps.len() < length.unwrap_or(LONGEST_CASE) {
        let passing = OnceLock::new();
        let place = process.finite_state(&cursor).and_then(|state| kept.get(state)).unwrap_or(&passing);
        let sums = place.get_or_init(|| cumulative(process, &cursor, shape));
        let point = random.random::<f64>() * sums[sums.len() - 1];
        let symbol = Symbol::new(sums.partition_point(|&sum| sum <= point));
        if symbol >= shape.end() {
            break;
        }
        let timing = encoding.timing.as_ref().filter(|timing| timing.first_delays || !steps.is_empty());
        let step = timing.map_or(Step { symbol, delay: NO_DELAY, bin: NO_BIN }, |timing| {
            let (previous, share) = (steps.last().map(|step: &Step| step.symbol), random.random());
            let delay = match delays.expected(process, &cursor, (previous, symbol)) {
                Some(own) => own.quantile(share),
                None => timing.quantile(&process.next_bins(&cursor, symbol), share),
            };
            Step { symbol, delay, bin: timing.bins.index(delay) as u8 }
        });
        process.advance(&mut cursor, step);
        steps.push(step);
        if !shape.has_endings && length.is_none() && random.random::<f64>() * encoding.mean_length < 1.0 {
            break;
        }
    }
    steps
}

fn log_of(cases: Vec<Vec<Step>>, encoding: &Encoding) -> Log {
    let mut log = Log { case_names: (1..=cases.len()).map(|case| case.to_string()).collect(), ..Log::default() };
    let has_delays = encoding.timing.as_ref().is_some_and(|timing| timing.first_delays);
    let mut ticks = Vec::new();
    for steps in cases {
        log.events.extend(steps.iter().map(|step| step.symbol));
        log.case_ends.push(log.events.len() as u32);
        ticks.extend(steps.iter().scan(0_i64, |time, step| {
            *time = time.saturating_add(step.delay.max(0));
            Some(if has_delays { step.delay } else { *time })
        }));
    }
    log.keep_used_types(encoding.events.names());
    let clock = if has_delays { Clock::Delay } else { Clock::Number };
    log.times = encoding.timing.as_ref().map(|timing| Times { clock, unit: timing.unit, ticks, offsets: Vec::new() });
    log
}
