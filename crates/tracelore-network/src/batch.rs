//! Sequences packed step by step, so that those still running are consecutive rows.

use std::ops::Range;

/// Stands for no input, and for a target that is not scored.
pub const NONE: u32 = u32::MAX;

/// What should come out at one position.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub class: u32,
    /// It counts only with a class.
    pub detail: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Batch {
    /// The rows of each step. The first is that of the longest sequence.
    pub steps: Vec<Range<usize>>,
    pub targets: Vec<Target>,
    /// The distinct inputs.
    pub used: Vec<u32>,
    /// Rows × `width`: indices into `used`.
    inputs: Vec<u32>,
    width: usize,
    /// For each of the network's inputs, its index in `used`.
    places: Vec<u32>,
}

impl Batch {
    pub fn fill(
        &mut self,
        lengths: &[usize],
        [input_count, width]: [usize; 2],
        mut describe: impl FnMut(usize, usize, &mut [u32]) -> Target,
    ) {
        debug_assert!(lengths.is_sorted_by(|one, other| one >= other));
        self.used.drain(..).for_each(|input| self.places[input as usize] = NONE);
        self.places.resize(input_count, NONE);
        self.width = width;
        self.steps.clear();
        self.targets.clear();
        self.inputs.clear();
        self.inputs.resize(lengths.iter().sum::<usize>() * width, NONE);
        for at in 0..lengths.first().copied().unwrap_or(0) {
            let start = self.targets.len();
            for sequence in 0..lengths.partition_point(|&length| length > at) {
                let inputs = &mut self.inputs[(start + sequence) * width..][..width];
                self.targets.push(describe(sequence, at, inputs));
            }
            self.steps.push(start..self.targets.len());
        }
        for input in self.inputs.iter_mut().filter(|input| **input != NONE) {
            let place = &mut self.places[*input as usize];
            if *place == NONE {
                *place = self.used.len() as u32;
                self.used.push(*input);
            }
            *input = *place;
        }
    }

    pub fn rows(&self) -> usize {
        self.targets.len()
    }

    pub fn sequences(&self) -> usize {
        self.steps.first().map_or(0, Range::len)
    }

    /// The inputs of `row`, as indices into `used`.
    #[inline(always)]
    pub fn inputs(&self, row: usize) -> impl Iterator<Item = usize> {
        self.inputs[row * self.width..][..self.width].iter().filter(|&&at| at != NONE).map(|&at| at as usize)
    }
}
