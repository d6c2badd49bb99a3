//! Cases as the detector sees them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::log::times::NO_DELAY;
use crate::log::{Alphabet, Censoring, Log, LongPauses, Symbol, Unit};

/// The event types and the unit of time that a profile knows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Vocabulary {
    pub events: Alphabet,
    pub unit: Option<Unit>,
    /// A log that is cut short has no long pauses of its own to tell which of its cases may still be running.
    pub long_pauses: LongPauses,
}

impl Vocabulary {
    pub fn of(log: &Log) -> Self {
        let log = log.active();
        Self {
            events: Alphabet(log.event_types().map(str::to_owned).collect()),
            unit: log.clock().map(|(_, unit)| unit),
            long_pauses: log.long_pauses(),
        }
    }

    /// The long pauses of the event types of `log`, in its unit.
    pub fn pauses_for(&self, log: &Log) -> LongPauses {
        let units = log.clock().map(|(_, unit)| unit).zip(self.unit);
        let of_type = |name: &str| {
            self.events.find(name).and_then(|symbol| self.long_pauses.0.get(symbol.index())).zip(units).map_or(
                [NO_DELAY; 2],
                |(pauses, (own, theirs))| {
                    pauses.map(|pause| if pause < 0 { pause } else { theirs.convert(pause, own) })
                },
            )
        };
        LongPauses(log.event_types().map(of_type).collect())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub symbol: Symbol,
    pub has_gap: bool,
    /// In the vocabulary's ticks, or `NO_DELAY`.
    pub delay: i64,
}

/// The step of a case that most surprised an LSTM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Recall {
    /// The scorer's value, in thousandths.
    pub millinats: i32,
    pub at: u32,
    /// What was likeliest there, and how likely.
    pub expected: Symbol,
    pub percent: u8,
}

/// One case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Trace<'a> {
    pub steps: &'a [Step],
    pub censoring: Censoring,
    /// Whether its numbers of events can be compared with those of other cases.
    pub is_countable: bool,
    pub recall: Option<Recall>,
}

/// All of a log's cases.
pub(super) struct EncodedLog<'a> {
    /// The events that are judged, which leaves out passive ones.
    pub log: &'a Log,
    pub with_passive: &'a Log,
    pub steps: Vec<Step>,
    censoring: Vec<Censoring>,
    /// For each case, or empty without an LSTM.
    pub recalls: Vec<Recall>,
}

impl<'a> EncodedLog<'a> {
    pub fn new(with_passive: &'a Log, vocabulary: &Vocabulary) -> Self {
        let log = with_passive.active();
        let steps = || {
            let symbols = vocabulary.events.encode(log, vocabulary.events.unseen());
            let delays =
                log.delays_in(log.uncut_delays(), vocabulary.unit).into_iter().chain(std::iter::repeat(NO_DELAY));
            symbols
                .into_iter()
                .zip(delays)
                .map(|(symbol, delay)| Step { symbol, has_gap: false, delay })
                .collect::<Vec<_>>()
        };
        let (mut steps, mut censoring) = rayon::join(steps, || log.censoring_given(&vocabulary.pauses_for(log)));
        if let Some(graph) = with_passive.causal_graph().filter(|_| with_passive.has_rules()) {
            let gaps = graph.gaps().iter().filter_map(|gap| with_passive.in_active(gap.action));
            gaps.for_each(|event| steps[event].has_gap = true);
            // A case that ends with something happening to it did not choose to stop.
            for (censoring, actions) in censoring.iter_mut().zip(with_passive.cases()) {
                censoring.open_end |= with_passive.marks(actions.end - 1).passive;
            }
        }
        Self { log, with_passive, steps, censoring, recalls: Vec::new() }
    }

    /// The events of `case`. A window starts with the last of the one before, so that the step between them is judged.
    pub fn events(&self, case: usize) -> Range<usize> {
        let events = self.log.case_events(case);
        events.start - usize::from(self.log.carries_on(case))..events.end
    }

    pub fn trace(&self, case: usize) -> Trace<'_> {
        let (censoring, events) = (self.censoring[case], self.events(case));
        let is_countable = censoring == Censoring::default() || self.log.is_full_window(case);
        Trace { steps: &self.steps[events], censoring, is_countable, recall: self.recalls.get(case).copied() }
    }
}
