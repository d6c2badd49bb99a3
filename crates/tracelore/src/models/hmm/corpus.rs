//! Cases made ready for many passes of forward-backward.

use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::layout::LatticeLayout;
use super::parameters::Parameters;
use crate::models::cases::{Cases, Encoded, Span};
use tracelore_lattice::{Lattice, Sequence};

/// The work of a shard, in events times states squared, that makes it worth a thread.
const SHARD_WORK: usize = 4 << 20;
const MAX_SHARDS: usize = 32;

/// The rows of the cases that have events.
pub(super) struct CaseRows {
    pub layout: LatticeLayout,
    rows: Vec<u32>,
    spans: Vec<Span>,
}

impl CaseRows {
    pub fn new(cases: &Cases, layout: LatticeLayout) -> Self {
        Self::of(cases.encoded, &cases.spans, layout)
    }

    pub fn of(encoded: &Encoded, spans: &[Span], layout: LatticeLayout) -> Self {
        let spans: Vec<Span> = spans.iter().copied().filter(|span| span.len() > 0).collect();
        let mut rows = Vec::with_capacity(spans.iter().map(|span| span.len()).sum());
        spans.iter().for_each(|&span| layout.push_rows(encoded, span, &mut rows));
        Self { layout, rows, spans }
    }

    /// A sequence for each case, in their order.
    pub fn sequences(&self) -> Vec<Sequence<'_>> {
        let mut rest = &self.rows[..];
        self.spans
            .iter()
            .map(|&span| self.layout.sequence(span, rest.split_off(..span.len()).unwrap_or_default()))
            .collect()
    }
}

/// Distinct sequences, longest first, each with the weight of all the cases that it stands for.
pub(super) struct Corpus<'a> {
    pub layout: LatticeLayout,
    sequences: Vec<Sequence<'a>>,
    weights: Vec<f64>,
    /// The number of events, by weight.
    pub events: f64,
}

/// A [`Corpus`] that holds its own rows, and so can be stored.
#[derive(Serialize, Deserialize)]
pub(crate) struct OwnedCorpus {
    layout: LatticeLayout,
    rows: Vec<u32>,
    /// The length of each sequence, and the rows of its start and its ending.
    sequences: Vec<[u32; 3]>,
    weights: Vec<f64>,
    events: f64,
}

impl OwnedCorpus {
    pub(super) fn borrowed(&self) -> Corpus<'_> {
        let mut rest = &self.rows[..];
        let sequence = |&[length, first, last]: &[u32; 3]| Sequence {
            rows: rest.split_off(..length as usize).unwrap_or_default(),
            first,
            last,
        };
        let sequences = self.sequences.iter().map(sequence).collect();
        Corpus { layout: self.layout, sequences, weights: self.weights.clone(), events: self.events }
    }
}

impl<'a> Corpus<'a> {
    pub fn new(cases: &'a CaseRows) -> Self {
        let (mut places, mut distinct) = (HashMap::default(), Vec::new());
        for (sequence, span) in cases.sequences().into_iter().zip(&cases.spans).filter(|(_, span)| span.weight > 0.0) {
            let place = *places.entry((sequence.rows, sequence.first, sequence.last)).or_insert(distinct.len());
            distinct.resize(distinct.len().max(place + 1), (sequence, 0.0));
            distinct[place].1 += span.weight;
        }
        distinct.sort_by_key(|(sequence, _)| Reverse(sequence.rows.len()));
        let events = distinct
            .iter()
            .map(|(sequence, weight)| sequence.rows.len() as f64 * weight)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE);
        let (sequences, weights) = distinct.into_iter().unzip();
        Self { layout: cases.layout, sequences, weights, events }
    }

    pub fn into_owned(self) -> OwnedCorpus {
        let Self { layout, sequences, weights, events } = self;
        let rows = sequences.iter().flat_map(|sequence| sequence.rows).copied().collect();
        let sequences =
            sequences.iter().map(|&Sequence { rows, first, last }| [rows.len() as u32, first, last]).collect();
        OwnedCorpus { layout, rows, sequences, weights, events }
    }

    /// The number of events that a pass goes over.
    pub fn size(&self) -> usize {
        self.sequences.iter().map(|sequence| sequence.rows.len()).sum()
    }

    /// Runs of sequences of about equal work. They do not depend on the threads, so neither do sums over them.
    fn shards(&self, states: usize) -> Vec<std::ops::Range<usize>> {
        let least =
            (SHARD_WORK / states.max(8).pow(2)).max(self.size() / MAX_SHARDS).max(self.layout.shape.symbols * 64);
        let (mut shards, mut start, mut events) = (Vec::new(), 0, 0);
        // The kernels take up to four sequences at a time.
        for (index, group) in self.sequences.chunks(4).enumerate() {
            if events >= least {
                shards.push(start..4 * index);
                (start, events) = (4 * index, 0);
            }
            events += group.iter().map(|sequence| sequence.rows.len()).sum::<usize>();
        }
        shards.push(start..self.sequences.len());
        shards
    }

    /// The E-step: the log-likelihood, and the expected counts.
    pub fn expect(&self, lattice: &Lattice) -> (f64, Parameters) {
        let shards = self.shards(lattice.states()).into_par_iter();
        let parts: Vec<_> = shards
            .map(|shard| lattice.expectations(&self.sequences[shard.clone()], Some(&self.weights[shard])))
            .collect();
        let mut parts = parts.into_iter();
        let mut sum = parts.next().expect("there is always a shard");
        parts.for_each(|part| sum.add(&part));
        (sum.log_likelihood, self.layout.counts(&sum))
    }

    pub fn log_likelihood(&self, lattice: &Lattice) -> f64 {
        let shards = self.shards(lattice.states()).into_par_iter();
        let scores: Vec<Vec<f64>> = shards.map(|shard| lattice.log_likelihoods(&self.sequences[shard])).collect();
        scores.iter().flatten().zip(&self.weights).map(|(score, weight)| score * weight).sum()
    }
}
