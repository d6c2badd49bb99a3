//! What a caller can say about how to read a log.

use std::path::Path;
use std::sync::Arc;

use super::Zone;
use crate::causes::Rules;
use crate::log::{Columns, DateOrder, Format, Log, Reading, TextReading, Window};
use crate::{Error, Result};

/// Overrides for what is otherwise found out from the file. The default overrides nothing.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The layout of the files.
    pub format: Option<Format>,
    /// The fields that hold the case, the event, and the time or delay.
    pub columns: Columns,
    /// The field that labels each case.
    pub label: Option<String>,
    /// Takes `label` to label each event instead. It is then an attribute, and may be absent.
    pub labels_events: bool,
    /// Takes a field with a usual name, such as `label`, for the label if none is given.
    pub finds_label: bool,
    /// Names events by this classifier of an XES file.
    pub classifier: Option<String>,
    /// Adds the lifecycle transition, such as `start` or `complete`, to each event's name.
    pub lifecycle: bool,
    /// Ignores time, and takes events in file order.
    pub no_time: bool,
    /// Saves time and memory by keeping no fields but those with a role.
    pub skip_attributes: bool,
    /// What turns records into actions.
    pub rules: RuleChoice,
    /// The order of day, month and year in dates that leave it open.
    pub date_order: Option<DateOrder>,
    /// The time zone of dates that give none.
    pub zone: Option<Zone>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// Patterns for lines of text. Only the two patterns are heeded.
    pub text: TextReading,
    /// Keeps the lines that have no id, as a case of their own.
    pub keeps_all: bool,
    /// Links events that share an id, if there are no rules.
    pub infers_links: bool,
    /// Cuts each case, or each file that has no cases, into windows.
    pub window: Option<Window>,
    /// Chooses windows for a log that has no cases, where otherwise each file would be one.
    pub needs_cases: bool,
    /// How an earlier log was read. It is followed as far as the new file allows.
    pub like: Option<Reading>,
}

/// Which rules to read a log with.
#[derive(Clone, Debug, Default)]
pub enum RuleChoice {
    /// Those of the earlier log if there is one, or else a pack that recognises this log, unless columns are named.
    #[default]
    Recognised,
    /// None: each record is an event.
    None,
    /// These.
    Given(Arc<Rules>),
}

impl RuleChoice {
    /// The pack or file that a user named, or no rules for `none`.
    ///
    /// # Errors
    ///
    /// As [`Rules::load`].
    pub fn named(name: &Path) -> Result<Self> {
        Ok(if name == Path::new("none") { Self::None } else { Self::Given(Arc::new(Rules::load(name)?)) })
    }
}

impl ReadOptions {
    pub(super) fn check(&self) -> Result<()> {
        let Columns { case, event, time, delay, .. } = &self.columns;
        let rivals = if u8::from(time.is_some()) + u8::from(delay.is_some()) + u8::from(self.no_time) > 1 {
            "⟨time⟩, ⟨delay⟩ and ⟨no_time⟩"
        } else if case.is_some() && self.text.case_pattern.is_some() {
            "⟨case⟩ and ⟨case_pattern⟩"
        } else if !event.is_empty() && self.classifier.is_some() {
            "⟨event⟩ and ⟨classifier⟩"
        } else {
            return Ok(());
        };
        Err(Error::Usage(format!("give only one of {rivals}")))
    }

    /// Set to read a log in the way that `earlier` was read.
    pub fn after(self, earlier: &Log) -> Self {
        Self { like: earlier.reading().cloned(), ..self }
    }

    /// Whether `log`, read with its attributes and no aim in mind, is what reading it in this way would give.
    #[doc(hidden)]
    pub fn are_met_by(&self, log: &Log) -> bool {
        let Some(reading) = log.reading() else { return true };
        let has_cases = reading.columns.case.is_some()
            || reading.rules.is_some()
            || reading.window.is_some()
            || !reading.format.has_columns();
        let is_alike = |like: &Reading| {
            (&like.rules, like.window, &like.text) == (&reading.rules, reading.window, &reading.text)
                && (like.columns == reading.columns || !like.format.has_columns() || !reading.format.has_columns())
        };
        // Labels may have been taken for something else, unless the log was read just as a labeller's own was.
        let keeps_labels =
            log.label(0).is_none() && self.like.as_ref().is_some_and(|like| like.format == reading.format);
        (has_cases || !self.needs_cases)
            && (log.causal_graph().is_some() || !self.infers_links)
            && !(self.finds_label || self.keeps_all)
            && (!self.labels_events || keeps_labels)
            && self.like.as_ref().is_none_or(is_alike)
    }

    /// Set for a labeller, which needs the attributes.
    pub fn for_labelling(self) -> Self {
        Self { labels_events: true, skip_attributes: false, ..self }
    }

    /// Set so that no record is lost: rules apply only if they were given.
    pub fn for_copying(self) -> Self {
        Self {
            rules: if matches!(self.rules, RuleChoice::Recognised) { RuleChoice::None } else { self.rules },
            keeps_all: true,
            ..self
        }
    }
}
