//! A network that reads a case and predicts each next event, the bin of its delay, and the end.

use std::cell::RefCell;
use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;
use tracelore_network::{NONE, Network, Pass, State, Target};

use super::{Lessons, LstmOptions, SavedNetwork, piece_length, train};
use crate::models::cases::{Cases, Encoded, Span, Step};
use crate::models::encoding::Shape;
use crate::models::training::FEWER_TYPES;
use crate::{Error, Progress, Result};

/// Every position has a score for every event type, so time and memory grow with their number.
const MAX_EVENT_TYPES: usize = 10_000;
/// Cases are scored so many at a time, and so many positions at a time, which keeps the work in a core's cache.
const TOGETHER: usize = 32;
const POSITIONS: usize = 256;

thread_local! {
    static PASS: RefCell<Pass> = RefCell::default();
}

/// The inputs that stand for an event and its delay.
pub(super) type Inputs = [u32; 2];

#[derive(Clone, Debug)]
pub(crate) struct Predictor {
    pub(super) network: Network,
    pub(super) shape: Shape,
}

/// Cases as sequences of inputs and targets. The input at each position is the event before it.
struct Reading<'a> {
    shape: Shape,
    encoded: &'a Encoded,
    spans: &'a [Span],
}

/// The numbers of inputs, classes and details. The inputs are the events, the bins, and the two ways to start.
fn sizes(shape: Shape) -> [usize; 3] {
    [shape.symbols + shape.bins + 2, shape.symbols + 1 + usize::from(shape.has_endings), shape.bins]
}

pub(super) fn first_inputs(shape: Shape, open: bool) -> Inputs {
    [(shape.symbols + shape.bins + usize::from(open)) as u32, NONE]
}

pub(super) fn inputs_of(shape: Shape, step: Step) -> Inputs {
    let event = if step.symbol == shape.unseen() { NONE } else { step.symbol.into() };
    [event, step.bin().map_or(NONE, |bin| (shape.symbols + bin) as u32)]
}

pub(super) fn target_of(step: Step) -> Target {
    Target { class: step.symbol.into(), detail: step.bin().map_or(NONE, |bin| bin as u32) }
}

impl Lessons for Reading<'_> {
    fn count(&self) -> usize {
        self.spans.len()
    }

    fn width(&self) -> usize {
        Inputs::default().len()
    }

    fn length(&self, sequence: usize) -> usize {
        self.spans[sequence].len() + usize::from(self.shape.has_endings && !self.spans[sequence].censoring.open_end)
    }

    #[inline]
    fn describe(&self, sequence: usize, position: usize, inputs: &mut [u32]) -> Target {
        let (span, event) = (self.spans[sequence], self.spans[sequence].events().start + position);
        inputs.copy_from_slice(&match position {
            0 => first_inputs(self.shape, span.censoring.open_start),
            _ => inputs_of(self.shape, self.encoded.step(event - 1)),
        });
        match position {
            0 if span.censoring.open_start => Target { class: NONE, detail: NONE },
            _ if position == span.len() => Target { class: self.shape.end().into(), detail: NONE },
            _ => target_of(self.encoded.step(event)),
        }
    }
}

/// What the network made of one position of a case.
#[derive(Clone, Copy)]
pub(crate) struct Outlook<'a> {
    pass: &'a Pass,
    place: (usize, usize),
    /// The event's place in its case, or the number of events for the ending.
    pub position: usize,
}

impl Outlook<'_> {
    /// The log-probabilities of what came and of its delay.
    #[inline]
    pub fn ln_probabilities(self) -> [f64; 2] {
        self.pass.ln_probabilities(self.place.0, self.place.1)
    }

    /// The probability of each outcome.
    pub fn outcomes(self) -> impl Iterator<Item = f64> {
        self.pass.classes(self.place.0, self.place.1)
    }

    pub(super) fn bins(self) -> impl Iterator<Item = f64> {
        self.pass.details(self.place.0, self.place.1)
    }
}

impl Predictor {
    pub fn learn(cases: &Cases, options: &LstmOptions, seed: u64, progress: &dyn Progress) -> Result<Self> {
        let (shape, longest) = (cases.shape(), piece_length(cases.event_count()));
        Error::check_limit(shape.symbols, MAX_EVENT_TYPES, "event types for the LSTM", FEWER_TYPES)?;
        let [inputs, classes, details] = sizes(shape);
        let sizes = tracelore_network::Shape { details, ..options.shape(inputs, classes)? };
        let spans: Vec<Span> = cases.spans.iter().flat_map(|span| span.pieces(longest)).collect();
        let lessons = Reading { shape, encoded: cases.encoded, spans: &spans };
        Ok(Self { network: train(sizes, &lessons, options, seed, progress)?, shape })
    }

    pub fn save(&self) -> SavedNetwork {
        SavedNetwork::of(&self.network)
    }

    pub fn load(saved: &SavedNetwork, shape: Shape) -> Option<Self> {
        Some(Self { network: saved.load(sizes(shape)).filter(|_| !saved.bidirectional)?, shape })
    }

    /// Moves `state` past `inputs`, and looks at the position after them.
    pub(super) fn step<T>(
        &self,
        state: &mut State,
        inputs: Inputs,
        target: Target,
        look: impl FnOnce(Outlook) -> T,
    ) -> T {
        PASS.with_borrow_mut(|pass| {
            pass.forward(&self.network, &[1], inputs.len(), state, |_, _, slots| {
                slots.copy_from_slice(&inputs);
                target
            });
            look(Outlook { pass, place: (0, 0), position: 0 })
        })
    }

    /// Shows `visit` every position of `spans`, whose lengths do not ascend, with the index of its span.
    pub(super) fn read(&self, encoded: &Encoded, spans: &[Span], mut visit: impl FnMut(usize, Outlook)) {
        let (reading, mut state, mut start) = (Reading { shape: self.shape, encoded, spans }, State::default(), 0);
        PASS.with_borrow_mut(|pass| {
            loop {
                let running = (0..spans.len()).take_while(|&span| reading.length(span) > start);
                let mut lengths: Vec<usize> = running.map(|span| reading.length(span) - start).collect();
                let Some(steps) = POSITIONS.checked_div(lengths.len()) else { return };
                lengths.iter_mut().for_each(|length| *length = steps.min(*length));
                pass.forward(&self.network, &lengths, reading.width(), &mut state, |span, at, inputs| {
                    reading.describe(span, start + at, inputs)
                });
                for (span, &length) in lengths.iter().enumerate() {
                    (0..length).for_each(|at| visit(span, Outlook { pass, place: (span, at), position: start + at }));
                }
                start += steps;
            }
        });
    }

    /// For each of `cases`, what `visit` gathers from its positions in turn.
    pub fn gather<T: Default + Clone + Send>(
        &self,
        cases: &Cases,
        visit: impl Fn(&mut T, Span, Outlook) + Sync,
    ) -> Vec<T> {
        let reading = Reading { shape: self.shape, encoded: cases.encoded, spans: &cases.spans };
        // Many cases of a real log are the same, and only the first of each kind is read.
        let (Encoded { symbols, bins, .. }, mut firsts) = (cases.encoded, HashMap::default());
        let first = |(case, span): (usize, &Span)| {
            *firsts.entry((&symbols[span.events()], bins.get(span.events()), span.censoring)).or_insert(case)
        };
        let originals: Vec<usize> = cases.spans.iter().enumerate().map(first).collect();
        let mut order: Vec<usize> = (0..originals.len()).filter(|&case| originals[case] == case).collect();
        order.sort_by_key(|&case| Reverse(reading.length(case)));
        let together = order.len().div_ceil(rayon::current_num_threads()).clamp(1, TOGETHER);
        let gather = |group: &[usize]| {
            let spans: Vec<Span> = group.iter().map(|&case| cases.spans[case]).collect();
            let mut found = vec![T::default(); group.len()];
            self.read(cases.encoded, &spans, |span, outlook| visit(&mut found[span], spans[span], outlook));
            found
        };
        let found: Vec<T> = order.par_chunks(together).with_max_len(16).flat_map_iter(gather).collect();
        let mut all = vec![T::default(); originals.len()];
        order.into_iter().zip(found).for_each(|(case, found)| all[case] = found);
        originals.into_iter().map(|original| all[original].clone()).collect()
    }
}
