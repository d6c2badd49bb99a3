//! Cases that a program holds as lists.

use std::sync::Arc;

use crate::formats::time::{TimeColumn, TimeHints};
use crate::log::attributes::{Attributes, BlockBuilder};
use crate::log::names::{Names, Strings};
use crate::log::record::Key;
use crate::log::{Log, Symbol, Value, ranges_of_lengths};
use crate::{Error, Result};

/// Builds a [`Log`] one event at a time. Its cases are numbered from 1, and are whole.
///
/// ```
/// let mut cases = tracelore::formats::Sequences::default();
/// for name in ["open", "close"] {
///     let kind = cases.event_type(name);
///     cases.push(kind);
/// }
/// cases.end_case();
/// assert_eq!(cases.into_log()?.event_name(1), "close");
/// # Ok::<(), tracelore::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Sequences {
    types: Names,
    events: Vec<Symbol>,
    case_ends: Vec<u32>,
    /// Each event's time since the one before, which is NaN where it has none. Empty for no time at all.
    pub delays: Vec<f64>,
    /// A label for each case, or none.
    pub case_labels: Vec<String>,
    /// A label for each event, which becomes its attribute `label`, or none.
    pub event_labels: Vec<String>,
}

/// An event type of some [`Sequences`].
#[derive(Clone, Copy, Debug)]
pub struct EventType(Symbol);

impl Sequences {
    /// Cases of numbered `symbols`, which lie end to end and have these `lengths`.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if the lengths do not add up to the number of symbols.
    pub fn of_symbols(symbols: &[i64], lengths: &[usize]) -> Result<Self> {
        let (mut sequences, mut types) = (Self::default(), foldhash::HashMap::default());
        for case in ranges_of_lengths(lengths, symbols.len())? {
            for symbol in &symbols[case] {
                let event = *types.entry(symbol).or_insert_with(|| sequences.event_type(&symbol.to_string()));
                sequences.push(event);
            }
            sequences.end_case();
        }
        Ok(sequences)
    }

    /// The type called `name`, which must then be used.
    #[inline]
    pub fn event_type(&mut self, name: &str) -> EventType {
        EventType(Symbol::new(self.types.intern(name) as usize))
    }

    /// Adds an event to the current case.
    #[inline]
    pub fn push(&mut self, event: EventType) {
        self.events.push(event.0);
    }

    /// Ends the current case, which may be empty.
    pub fn end_case(&mut self) {
        self.case_ends.push(self.events.len() as u32);
    }

    /// The number of cases and of events so far.
    pub fn size(&self) -> (usize, usize) {
        (self.case_ends.len(), self.events.len())
    }

    /// The log of the cases that were ended.
    ///
    /// # Errors
    ///
    /// `Error::Input` if there are no cases, or the delays or labels do not fit the events.
    pub fn into_log(self) -> Result<Log> {
        let refuse = |problem: String| Error::Input { file: "the sequences".to_owned(), line: None, problem };
        let (cases, events) = self.size();
        if cases == 0 || self.case_ends[cases - 1] as usize != events {
            return Err(refuse("there must be a case, and at most 4 billion events, all in cases".to_owned()));
        }
        let lists = [
            (self.delays.len(), events, "delays", "events"),
            (self.case_labels.len(), cases, "labels", "cases"),
            (self.event_labels.len(), events, "labels", "events"),
        ];
        if let Some((found, wanted, what, of)) =
            lists.into_iter().find(|(found, wanted, ..)| ![0, *wanted].contains(found))
        {
            return Err(refuse(format!("there are {found} {what} for {wanted} {of}; give one for each")));
        }
        let mut log = Log {
            events: self.events,
            case_ends: self.case_ends,
            labels: self.case_labels.iter().collect(),
            ..Log::default()
        };
        (1..=cases).for_each(|case| log.case_names.push(itoa::Buffer::new().format(case)));
        log.sort_alphabet(self.types.strings());
        let mut times = TimeColumn::default();
        for delay in self.delays {
            if delay.is_nan() { times.push_missing() } else { times.push_delay(&delay.to_string()).map_err(refuse)? }
        }
        (log.times, _) =
            times.finish(&mut TimeHints::default(), &mut log.notes).map_err(|(_, problem)| refuse(problem))?;
        if !self.event_labels.is_empty() {
            let (mut attributes, mut block) = (Attributes::default(), BlockBuilder::default());
            self.event_labels
                .iter()
                .enumerate()
                .for_each(|(event, label)| block.push(event, Key(0), Value::Text(label)));
            attributes.append(events, block.finish(events), &Strings::from_iter(["label"]));
            log.attributes = Arc::new(attributes);
        }
        Ok(log)
    }
}
