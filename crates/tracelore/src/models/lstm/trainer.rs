//! Training a network with early stopping, first plainly and then with noise on its weights (Graves et al., 2013).

use std::cmp::Reverse;

use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use tracelore_network::{Adam, Network, Pass, Shape, State, Target};

use super::LstmOptions;
use crate::stats::{Random, seeded};
use crate::{Progress, Result};

const BATCH: usize = 32;
/// A batch is dealt out to this many threads, however many there are.
const SHARDS: usize = 4;
/// Gradients go back at most this many events.
const LONGEST_PIECE: usize = 256;
const HELD_OUT_SHARE: usize = 10;
const HELD_OUT_EVENTS: usize = 20_000;
/// The held-out loss is checked after each epoch, but within these numbers of batches.
const BETWEEN_CHECKS: [usize; 2] = [5, 250];
/// Patience counts in rounds of at least so many batches, since a distant dependency is found only after a lull.
const SHORTEST_ROUND: usize = 100;
const BRIEF_EPOCHS: usize = 25;
const RATE: f32 = 0.01;
/// A check must gain this many nats for each event, and this share of the loss, to count as progress.
const LEAST_GAIN: [f64; 2] = [2e-4, 1e-3];

/// Sequences to learn from.
pub(crate) trait Lessons: Sync {
    fn count(&self) -> usize;

    /// The most inputs at one position.
    fn width(&self) -> usize;

    fn length(&self, sequence: usize) -> usize;

    fn describe(&self, sequence: usize, position: usize, inputs: &mut [u32]) -> Target;
}

/// The length to cut cases to, so that some of these `events` can be held out.
pub(crate) fn piece_length(events: usize) -> usize {
    (events / (2 * HELD_OUT_SHARE)).clamp(16, LONGEST_PIECE)
}

struct Trainer<'a, L> {
    lessons: &'a L,
    learned: Vec<usize>,
    held_out: Vec<usize>,
    options: &'a LstmOptions,
    random: Random,
    progress: &'a dyn Progress,
}

/// The network that did best on held-out sequences.
pub(crate) fn train(
    shape: Shape,
    lessons: &impl Lessons,
    options: &LstmOptions,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Network> {
    let mut random = seeded(seed, 0);
    let mut learned: Vec<usize> = (0..lessons.count()).filter(|&sequence| lessons.length(sequence) > 0).collect();
    learned.shuffle(&mut random);
    let (mut held_out, mut events) = (Vec::new(), 0);
    while held_out.len() < learned.len() / (HELD_OUT_SHARE - 1) && events < HELD_OUT_EVENTS {
        held_out.extend(learned.pop().inspect(|&sequence| events += lessons.length(sequence)));
    }
    // With nothing to hold out there is no telling when to stop, so a network gets only a short while to overfit.
    let brief = LstmOptions { epochs: options.epochs.min(BRIEF_EPOCHS), weight_noise: 0.0, ..options.clone() };
    let (held_out, options) = if held_out.is_empty() { (learned.clone(), &brief) } else { (held_out, options) };
    let network = Network::random(shape, || random.random());
    let mut trainer = Trainer { lessons, learned, held_out, options, random, progress };
    let mut best = (trainer.held_out_loss(&network), network);
    progress.begin("Training the LSTM", None);
    trainer.improve(&mut best, RATE, 0.0)?;
    if options.weight_noise > 0.0 {
        progress.begin("Training with weight noise", None);
        trainer.improve(&mut best, RATE / 2.0, options.weight_noise as f32)?;
    }
    Ok(best.1)
}

/// Nearly a standard normal draw: the sum of four uniform ones, which is many times quicker than the real thing.
fn normal(random: &mut Random) -> f32 {
    let bits: u64 = random.random();
    let sum: u32 = [0, 16, 32, 48].map(|shift| u32::from((bits >> shift) as u16)).into_iter().sum();
    (sum as f32 / f32::from(u16::MAX) - 2.0) * 3.0_f32.sqrt()
}

/// Runs `network` over `sequences`, and gives them in the order of their places in `pass`.
pub(crate) fn forward(
    lessons: &impl Lessons,
    network: &Network,
    mut sequences: Vec<usize>,
    pass: &mut Pass,
) -> Vec<usize> {
    sequences.sort_by_key(|&sequence| Reverse(lessons.length(sequence)));
    let lengths: Vec<usize> = sequences.iter().map(|&sequence| lessons.length(sequence)).collect();
    pass.forward(network, &lengths, lessons.width(), &mut State::default(), |place, position, inputs| {
        lessons.describe(sequences[place], position, inputs)
    });
    sequences
}

impl<L: Lessons> Trainer<'_, L> {
    fn events(&self, sequences: &[usize]) -> usize {
        sequences.iter().map(|&sequence| self.lessons.length(sequence)).sum()
    }

    fn held_out_loss(&self, network: &Network) -> f64 {
        let loss = |pass: &mut Pass, sequences: &[usize]| {
            forward(self.lessons, network, sequences.to_vec(), pass);
            pass.loss()
        };
        let losses: Vec<f64> = self.held_out.par_chunks(BATCH / 2).map_init(Pass::default, loss).collect();
        losses.into_iter().sum::<f64>() / self.events(&self.held_out) as f64
    }

    /// Trains on from the `best` network until the held-out loss stops falling, and keeps any better one.
    fn improve(&mut self, best: &mut (f64, Network), mut rate: f32, noise: f32) -> Result<()> {
        let (mut network, mut adam, lessons) = (best.1.clone(), Adam::new(&best.1), self.lessons);
        let mut passes: [Pass; SHARDS] = Default::default();
        let batches = self.learned.len().div_ceil(BATCH);
        let (steps, interval) =
            (batches.saturating_mul(self.options.epochs), batches.clamp(BETWEEN_CHECKS[0], BETWEEN_CHECKS[1]));
        // Every event weighs the same, whichever batch it is in.
        let scale = batches as f32 / self.events(&self.learned) as f32;
        let (mut mark, mut gained_at, mut idle) = (best.0, 0, 0);
        for step in 0..steps {
            if step % batches == 0 {
                self.learned.shuffle(&mut self.random);
            }
            let mut batch: Vec<usize> = self.learned.iter().copied().skip(step % batches * BATCH).take(BATCH).collect();
            batch.sort_by_key(|&sequence| lessons.length(sequence));
            let passes = &mut passes[..SHARDS.min(batch.len())];
            let mut differentiate = |network: &Network| {
                passes.par_iter_mut().enumerate().for_each(|(shard, pass)| {
                    forward(lessons, network, batch.iter().copied().skip(shard).step_by(SHARDS).collect(), pass);
                    pass.backward(network);
                });
            };
            if noise > 0.0 {
                network.with_noise(|| noise * normal(&mut self.random), differentiate);
            } else {
                differentiate(&network);
            }
            adam.step(&mut network, passes, scale, rate);
            self.progress.step(1)?;
            if (step + 1) % interval != 0 && step + 1 < steps {
                continue;
            }
            let loss = self.held_out_loss(&network);
            if loss < best.0 {
                *best = (loss, network.clone());
            }
            if mark - loss > LEAST_GAIN[0] + LEAST_GAIN[1] * loss {
                (mark, gained_at, idle) = (loss, step, 0);
            }
            if step - gained_at >= (idle + 1) * interval.max(SHORTEST_ROUND) {
                idle += 1;
                // The second half of the patience goes on ever smaller steps.
                rate /= if 2 * idle >= self.options.patience { 2.0 } else { 1.0 };
            }
            if idle >= self.options.patience {
                break;
            }
        }
        Ok(())
    }
}
