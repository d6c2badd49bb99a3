//! Fitting an encoding to the cases that are to be learned from.

use super::cases::{Cases, Encoded};
use super::encoding::{Encoding, MAX_EVENT_TYPES};
use super::options::{Endings, LearnOptions};
use super::timing::Timing;
use crate::log::Log;
use crate::log::label::verdict;
use crate::log::times::NO_DELAY;
use crate::stats::thinned;
use crate::words::{count, thousands};
use crate::{Error, Progress, Result};

/// Bins are fitted to about this many delays.
pub(crate) const SAMPLED_DELAYS: usize = 50_000;

/// A log made ready for learning.
pub(crate) struct Training {
    pub encoding: Encoding,
    pub encoded: Encoded,
    /// The log's number for each of the encoded cases.
    chosen: Vec<usize>,
}

/// `names`, if a model can have them as its event types.
pub(crate) fn checked_events(names: Vec<String>) -> Result<Vec<String>> {
    let (found, limit) = (thousands(names.len()), thousands(MAX_EVENT_TYPES));
    match names.len() {
        0 => Err(Error::Unsuitable("the cases have no events to learn from".to_owned())),
        1..=MAX_EVENT_TYPES => Ok(names),
        _ => Err(Error::Unsuitable(format!(
            "the log has {found} event types and the limit is {limit}; choose a column with fewer values with --event"
        ))),
    }
}

impl Training {
    /// Fits an encoding to the cases of `log`, or to its positive cases if it is labelled.
    pub fn new(log: &Log, options: &LearnOptions, progress: &dyn Progress) -> Result<Self> {
        let is_positive = |case: &usize| log.label(*case).and_then(verdict) == Some(true);
        let mut chosen: Vec<usize> = (0..log.case_count()).filter(is_positive).collect();
        if chosen.is_empty() {
            chosen.extend(0..log.case_count());
            if log.label(0).is_some() {
                progress.remark("No case is labelled positive, so all are learned from.");
            }
        } else if chosen.len() < log.case_count() {
            let (positive, all) = (count(chosen.len(), "positive case"), thousands(log.case_count()));
            progress.remark(&format!("The log is labelled, so only its {positive} of {all} are learned from."));
        }
        Self::of_cases(log, &chosen, options)
    }

    /// Fits an encoding to the `chosen` cases of `log`.
    pub fn of_cases(log: &Log, chosen: &[usize], options: &LearnOptions) -> Result<Self> {
        let events = || chosen.iter().flat_map(|&case| log.case_events(case));
        let mut used = vec![false; log.alphabet.len()];
        events().for_each(|event| used[log.events[event] as usize] = true);
        let names: Vec<String> =
            log.event_types().zip(used).filter(|(_, used)| *used).map(|(name, _)| name.to_owned()).collect();
        let names = checked_events(names)?;
        let (delays, event_count) = (log.delays(), events().count());
        let timing = log.clock().and_then(|(_, unit)| {
            let longest = events().map(|event| delays[event]).max().filter(|&longest| longest != NO_DELAY)?;
            let sample = events().filter(thinned(event_count, SAMPLED_DELAYS)).map(|event| delays[event]);
            let sample = sample.filter(|&delay| delay != NO_DELAY).chain([longest]).collect();
            let first_delays =
                chosen.iter().any(|&case| log.case_events(case).take(1).any(|first| delays[first] != NO_DELAY));
            Some(Timing::fit(unit, sample, &options.bins, first_delays))
        });
        let mut encoding = Encoding {
            events: names,
            timing,
            endings: options.endings,
            mean_length: event_count as f64 / chosen.len() as f64,
            reading: log.reading().cloned(),
        };
        let mut encoded = encoding.encode_with(log, delays);
        if chosen.len() < log.case_count() {
            encoded.spans = chosen.iter().map(|&case| encoded.spans[case]).collect();
        }
        if encoded.spans.iter().all(|span| span.edges.open_end) {
            encoding.endings = Endings::None;
        }
        Ok(Self { encoding, encoded, chosen: chosen.to_vec() })
    }

    /// The same cases in the terms of an earlier model.
    pub fn in_terms_of(self, log: &Log, encoding: &Encoding, progress: &dyn Progress) -> Self {
        let mut encoded = encoding.encode(log, progress);
        encoded.spans = self.chosen.iter().map(|&case| encoded.spans[case]).collect();
        Self { encoding: encoding.clone(), encoded, ..self }
    }

    /// Gives the cases `weights`, which has one for each case of the log.
    pub fn weigh(&mut self, weights: &[f64]) {
        self.encoded.spans.iter_mut().zip(&self.chosen).for_each(|(span, &case)| span.weight = weights[case]);
    }

    pub fn cases(&self) -> Cases<'_> {
        Cases::all(&self.encoding, &self.encoded)
    }
}
