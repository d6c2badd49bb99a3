//! Cases as the detector sees them.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::log::times::NO_DELAY;
use crate::log::{Edges, Log, LongPauses, Unit};
use crate::secrets;

/// An index into a [`Vocabulary`]'s events, or one of the few after them.
pub(super) type Symbol = u32;

/// The event types and the unit of time that a profile knows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Vocabulary {
    /// Sorted.
    pub events: Vec<String>,
    pub unit: Option<Unit>,
    /// A log that is cut short has no long pauses of its own to tell which of its cases may still be running.
    pub long_pauses: LongPauses,
}

impl Vocabulary {
    pub fn of(log: &Log) -> Self {
        Self {
            events: log.event_types().map(str::to_owned).collect(),
            unit: log.clock().map(|(_, unit)| unit),
            long_pauses: log.long_pauses(),
        }
    }

    /// The long pauses of the event types of `log`, in its unit.
    pub fn pauses_for(&self, log: &Log) -> LongPauses {
        let units = log.clock().map(|(_, unit)| unit).zip(self.unit);
        let of_type = |name: &str| {
            self.long_pauses.get(self.symbol(name) as usize).zip(units).map_or(
                [NO_DELAY; 2],
                |(pauses, (own, theirs))| {
                    pauses.map(|pause| if pause < 0 { pause } else { theirs.convert(pause, own) })
                },
            )
        };
        log.event_types().map(of_type).collect()
    }

    pub fn unseen(&self) -> Symbol {
        self.events.len() as Symbol
    }

    pub fn symbol(&self, name: &str) -> Symbol {
        secrets::position(&self.events, name).map_or(self.unseen(), |at| at as Symbol)
    }

    /// None for the symbols that stand for no known event.
    pub fn name(&self, symbol: Symbol) -> Option<&str> {
        self.events.get(symbol as usize).map(String::as_str)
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
    /// The view's value, in thousandths.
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
    pub edges: Edges,
    /// Whether its numbers of events can be compared with those of other cases.
    pub is_countable: bool,
    pub recall: Option<Recall>,
}

/// All of a log's cases.
pub(super) struct Tape<'a> {
    pub log: &'a Log,
    pub steps: Vec<Step>,
    edges: Vec<Edges>,
    /// For each case, or empty without an LSTM.
    pub recalls: Vec<Recall>,
}

impl<'a> Tape<'a> {
    pub fn new(log: &'a Log, vocabulary: &Vocabulary) -> Self {
        let symbols: Vec<Symbol> = log.event_types().map(|name| vocabulary.symbol(name)).collect();
        let units = log.clock().map(|(_, unit)| unit).zip(vocabulary.unit);
        let steps = || {
            let delays = log.uncut_delays();
            let step = |(event, &kind): (usize, &u32)| {
                let known = units.filter(|_| delays[event] != NO_DELAY);
                let delay = known.map_or(NO_DELAY, |(own, wanted)| own.convert(delays[event], wanted));
                Step { symbol: symbols[kind as usize], has_gap: false, delay }
            };
            log.events.par_iter().enumerate().with_min_len(1 << 16).map(step).collect::<Vec<_>>()
        };
        let (mut steps, mut edges) = rayon::join(steps, || log.edges_given(&vocabulary.pauses_for(log)));
        if let Some(story) = log.ruled_story() {
            let gaps = story.gaps().iter().filter_map(|gap| story.active.binary_search(&gap.action).ok());
            gaps.for_each(|event| steps[event].has_gap = true);
            // A case that ends with something happening to it did not choose to stop.
            for (edges, actions) in edges.iter_mut().zip(story.actions().cases()) {
                edges.open_end |= story.marks(actions.end - 1).passive;
            }
        }
        Self { log, steps, edges, recalls: Vec::new() }
    }

    /// The events of `case`. A window starts with the last of the one before, so that the step between them is judged.
    pub fn events(&self, case: usize) -> Range<usize> {
        let events = self.log.case_events(case);
        events.start - usize::from(self.log.carries_on(case))..events.end
    }

    pub fn trace(&self, case: usize) -> Trace<'_> {
        let (edges, events) = (self.edges[case], self.events(case));
        let is_countable = edges == Edges::default() || self.log.is_full_window(case);
        Trace { steps: &self.steps[events], edges, is_countable, recall: self.recalls.get(case).copied() }
    }
}
