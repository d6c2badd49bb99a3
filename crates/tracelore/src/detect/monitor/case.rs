//! A case that a monitor holds open.

use crate::detect::encoded::{Step, Trace, Vocabulary};
use crate::detect::normal::Context;
use crate::detect::reasons::EventSource;
use crate::log::Censoring;

pub(super) struct Case {
    pub group: usize,
    /// Its steps since it began or was last cut, and their lines.
    pub steps: Vec<Step>,
    pub lines: Vec<Option<u64>>,
    /// The steps whose names the profile does not know.
    pub strangers: Vec<(usize, Box<str>)>,
    pub context: Context,
    /// When its last event came, by the stream's clock and by the count of events.
    pub last_time: Option<i64>,
    pub last_number: usize,
    /// The moment after which its silence means something.
    pub deadline: i64,
    pub open_start: bool,
    /// Whether something has happened to it since it last acted.
    pub is_struck: bool,
    pub is_overdue: bool,
    /// Which of the live scorers have alerted.
    pub has_alerted: [bool; 3],
    /// How many windows or pieces it has been cut into.
    pub pieces: usize,
}

impl Case {
    pub fn trace(&self, open_end: bool) -> Trace<'_> {
        let censoring = Censoring { open_start: self.open_start, open_end: open_end || self.is_struck };
        Trace { steps: &self.steps, censoring, is_countable: censoring == Censoring::default(), recall: None }
    }

    /// Forgets all steps but the last, from which the next piece carries on.
    pub fn cut(&mut self) {
        let gone = self.steps.len().saturating_sub(1);
        self.steps.drain(..gone);
        self.lines.drain(..gone);
        self.strangers.retain_mut(|(at, _)| std::mem::take(at) == gone);
        (self.open_start, self.has_alerted, self.pieces) = (true, [false; 3], self.pieces + 1);
    }
}

/// A case, and the gap of its latest step.
pub(super) struct StreamEvents<'a> {
    pub vocabulary: &'a Vocabulary,
    pub case: &'a Case,
    pub gap: Option<&'a str>,
}

impl EventSource for StreamEvents<'_> {
    fn name(&self, step: usize) -> &str {
        let stranger = || Some(&*self.case.strangers.iter().find(|(at, _)| *at == step)?.1);
        self.vocabulary.events.name(self.case.steps[step].symbol).or_else(stranger).unwrap_or_default()
    }

    fn place(&self, step: usize) -> Option<String> {
        self.case.lines[step].map(|line| format!("line {line}"))
    }

    fn gap(&self, _: usize) -> Option<String> {
        self.gap.map(str::to_owned)
    }
}
