//! Fitting an encoding to the cases that are to be learned from.

use std::cmp::Reverse;

use super::cases::{Cases, Encoded};
use super::encoding::{Encoding, MAX_EVENT_TYPES};
use super::options::{Endings, LearnOptions};
use super::timing::Timing;
use crate::log::label::verdict;
use crate::log::times::NO_DELAY;
use crate::log::{Alphabet, Log};
use crate::secrets::Masker;
use crate::stats::thinned;
use crate::words::{count, quoted, thousands};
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

/// What the event types that were folded together are called.
pub(crate) const RARE_TYPES: &str = "(rare events)";
pub(super) const FEWER_TYPES: &str = "choose a column with fewer values with ⟨event⟩";
/// More different numbers than this, most of them with a fraction, are measurements and not codes.
const FEW_NUMBERS: usize = 16;

/// The event types that a model keeps of these `names`, sorted.
pub(crate) fn checked_events<'a>(
    names: impl Iterator<Item = &'a str>,
    keep_secrets: bool,
    progress: &dyn Progress,
) -> Result<Alphabet> {
    let masker = Masker::of_names();
    let mut names: Vec<String> =
        names.map(|name| if keep_secrets { name.into() } else { masker.text(name).into() }).collect();
    masker.remark(progress);
    names.sort_unstable();
    names.dedup();
    if names.is_empty() {
        return Err(Error::Unsuitable("the cases have no events to learn from".to_owned()));
    }
    Error::check_limit(names.len(), MAX_EVENT_TYPES, "event types", FEWER_TYPES).map(|()| Alphabet(names))
}

/// Refuses real numbers as event types, since a model would take 20.1 and 20.2 to have nothing in common.
pub(crate) fn refuse_measurements(log: &Log) -> Result<()> {
    // A code such as 008.45 is not how a number is written.
    let is_padded = |name: &str| matches!(name.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let number = |name: &str| name.replace(',', ".").parse::<f64>().ok().filter(|_| !is_padded(name));
    let is_fractional = |name: &&str| number(name).is_some_and(|number| number.fract().abs() > 0.0);
    let (fractional, all) = (log.event_types().filter(is_fractional), log.alphabet.len());
    let fractional: Vec<&str> = fractional.collect();
    let others = log.event_types().filter(|name| number(name).is_none()).take(3).count();
    if fractional.len() <= FEW_NUMBERS || 2 * fractional.len() < all || others > 2 {
        return Ok(());
    }
    Err(Error::Unsuitable(format!(
        "the events are {} such as {}, which look like measurements, and this model needs names; sort them into a few ranges first, or choose another column with ⟨event⟩. If they are codes, put a letter before each",
        count(all, "different number"),
        quoted(fractional[0])
    )))
}

/// The cases that models learn from: the positive ones if there are any, or else all.
pub(crate) fn training_cases(log: &Log) -> Vec<usize> {
    let is_positive = |case: &usize| log.label(*case).and_then(verdict) == Some(true);
    let positive: Vec<usize> = (0..log.case_count()).filter(is_positive).collect();
    if positive.is_empty() { (0..log.case_count()).collect() } else { positive }
}

impl Training {
    /// Fits an encoding to the [`training_cases`] of `log`. Types beyond the `most_types` commonest are folded into one.
    pub fn new(log: &Log, options: &LearnOptions, most_types: Option<usize>, progress: &dyn Progress) -> Result<Self> {
        let chosen = training_cases(log);
        if chosen.len() < log.case_count() {
            let (positive, all) = (count(chosen.len(), "positive case"), thousands(log.case_count()));
            progress.remark(&format!("The log is labelled, so only its {positive} of {all} are learned from."));
        } else if log.label(0).is_some_and(|label| verdict(label) != Some(true)) {
            progress.remark("No case is labelled positive, so all are learned from.");
        }
        Self::of_cases(log, &chosen, options, most_types, progress)
    }

    /// The same for the `chosen` cases.
    pub fn of_cases(
        log: &Log,
        chosen: &[usize],
        options: &LearnOptions,
        most_types: Option<usize>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let log = log.active();
        let events = || chosen.iter().flat_map(|&case| log.case_events(case));
        let mut used: Vec<(usize, &str)> = log.event_types().map(|name| (0, name)).collect();
        events().for_each(|event| used[log.events[event]].0 += 1);
        used.retain(|&(count, _)| count > 0);
        let folded_from = most_types.filter(|&most| used.len() > most);
        if let Some(most) = folded_from {
            used.sort_by_key(|&(count, _)| Reverse(count));
            used.splice(most - 1.., [(0, RARE_TYPES)]);
        }
        let names = checked_events(used.into_iter().map(|(_, name)| name), options.keep_secrets, progress)?;
        let others = folded_from.and_then(|_| names.find(RARE_TYPES));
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
            reading: log.stored_reading(options.keep_secrets),
            others,
        };
        let mut encoded = encoding.encode_with(log, delays);
        if chosen.len() < log.case_count() {
            encoded.spans = chosen.iter().map(|&case| encoded.spans[case]).collect();
        }
        if encoded.spans.iter().all(|span| span.censoring.open_end) {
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
