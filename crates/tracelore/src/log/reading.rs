//! The record of how a log was read.

use serde::{Deserialize, Serialize};

use super::{Format, Window};
use crate::formats::Zone;
use crate::words::{file_name, named_enum};

/// The fields that have a role in a log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Columns {
    /// Names the case.
    pub case: Option<String>,
    /// Name the event, joined with `+` if there are several.
    pub event: Vec<String>,
    /// Gives the time of the event.
    pub time: Option<String>,
    /// Gives the time since the previous event.
    pub delay: Option<String>,
    /// Gives the date, where the time is only one of day. It is found, and cannot be asked for.
    pub date: Option<String>,
}

impl Columns {
    /// The fields of the case, the event and the time.
    pub(crate) fn used(&self) -> impl Iterator<Item = &String> {
        self.case.iter().chain(&self.event).chain(&self.time).chain(&self.delay)
    }

    /// Every field that a log's cases, events and times are made from, the case first.
    pub fn needed(&self) -> impl Iterator<Item = &String> {
        self.used().chain(&self.date)
    }

    pub(crate) fn has_role(&self, name: &str) -> bool {
        self.used().any(|used| used == name)
    }
}

/// How one file was read. A model keeps this, to read later logs in the same way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    /// The file's layout.
    pub format: Format,
    /// The fields used, if the format has any.
    pub columns: Columns,
    /// The rules that turned its records into actions.
    pub rules: Option<RuleText>,
    /// How its events were cut into cases, for want of a column.
    pub window: Option<Window>,
    /// The order of day, month and year, where dates left it open.
    pub date_order: Option<DateOrder>,
    /// The zone that was given for dates that have none.
    pub zone: Option<Zone>,
    /// Whether its times were dates, and not plain numbers.
    pub has_dates: bool,
    /// Whether its newest events came first.
    pub newest_first: bool,
    /// How its messages were read.
    pub text: TextReading,
}

named_enum! {
    /// Which part of a date such as 01/02/03 comes first.
    pub enum DateOrder {
        /// Day, month, year.
        DayFirst = "dmy",
        /// Month, day, year.
        MonthFirst = "mdy",
        /// Year, month, day.
        YearFirst = "ymd",
    }
}

/// How lines of text become events.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextReading {
    /// A regular expression whose named groups are a line's fields.
    pub pattern: Option<String>,
    /// A regular expression for the ids that are the cases.
    pub case_pattern: Option<String>,
    /// The number of fields between a line's time and its message.
    pub header_fields: Option<usize>,
    /// The event types, if they were mined from messages.
    pub templates: Option<Vec<String>>,
    /// Whether the type of a warning or an error starts with that word.
    #[serde(default)]
    pub names_severity: bool,
}

impl Reading {
    /// That of a `format` with nothing chosen yet.
    pub(crate) fn of(format: Format) -> Self {
        Self {
            format,
            columns: Columns::default(),
            rules: None,
            window: None,
            date_order: None,
            zone: None,
            has_dates: false,
            newest_first: false,
            text: TextReading::default(),
        }
    }
}

/// A rule file as it was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleText {
    /// The pack's name, or the file's.
    pub name: String,
    /// Its contents.
    pub text: String,
}

/// One of the files that a log came from.
#[derive(Clone, Debug)]
pub struct Source {
    /// The name that it was given by.
    pub name: String,
    /// As much of the name as tells it from the log's other files.
    pub(crate) short_name: String,
    /// How it was read.
    pub reading: Reading,
    /// Whether the name is that of a file that can be read again.
    pub(crate) is_file: bool,
    /// The number of lines in the files before it.
    pub(crate) lines_before: u32,
}

impl Source {
    /// What messages call a table in memory.
    pub(crate) const FRAME: &str = "the table";

    pub(crate) fn new(name: &str, reading: Reading) -> Self {
        Self { name: name.to_owned(), short_name: file_name(name).to_owned(), reading, is_file: false, lines_before: 0 }
    }

    pub(crate) fn of_frame() -> Self {
        Self::new(Self::FRAME, Reading::of(Format::Frame))
    }
}
