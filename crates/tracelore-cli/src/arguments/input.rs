//! The flags of every command that reads a log.

use std::path::PathBuf;

use clap::Args;
use tracelore::Result;
use tracelore::formats::{ReadOptions, RuleChoice, Zone};
use tracelore::log::{Columns, DateOrder, Format, TextReading, Window};

use super::one_of;

const HEADING: &str = "Reading the log";

#[derive(Args)]
pub struct Input {
    /// Files or folders to read as one log; - is standard input
    #[arg(required = true, value_name = "LOG")]
    pub logs: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Reading {
    /// The layout of the files [default: told from their contents]
    #[arg(long, help_heading = HEADING, value_parser = one_of::<Format>(&Format::file_names()))]
    format: Option<Format>,
    /// A rule pack or file that turns records into actions, or none [default: a pack that recognises the log]
    #[arg(long, help_heading = HEADING, value_name = "NAME|FILE")]
    pub rules: Option<PathBuf>,
    /// The column that names the case
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    case: Option<String>,
    /// The column that names the event, or several to join
    #[arg(long, help_heading = HEADING, value_name = "COLUMN", value_delimiter = ',')]
    event: Vec<String>,
    /// The column of times
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    time: Option<String>,
    /// The column of delays since the previous event
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    delay: Option<String>,
    /// The order of day, month and year in dates such as 01/02/2024
    #[arg(long, help_heading = HEADING, value_name = "ORDER", value_parser = one_of::<DateOrder>(DateOrder::NAMES))]
    date_order: Option<DateOrder>,
    /// The time zone of dates that give none, such as Europe/Paris or +02:00
    #[arg(long, help_heading = HEADING, value_name = "ZONE", allow_hyphen_values = true)]
    zone: Option<Zone>,
    /// The sheet of a workbook [default: the one that looks like a log]
    #[arg(long, help_heading = HEADING, value_name = "NAME")]
    sheet: Option<String>,
    /// For text logs, what the ids that make cases look like; its first group is the id
    #[arg(long, help_heading = HEADING, value_name = "REGEX", allow_hyphen_values = true)]
    case_pattern: Option<String>,
    /// For text logs, a pattern with named groups such as time, case, and event or message
    #[arg(long, help_heading = HEADING, value_name = "REGEX", allow_hyphen_values = true)]
    pattern: Option<String>,
    /// Ignore time, and take events in file order
    #[arg(long, help_heading = HEADING)]
    no_time: bool,
    /// Cut the log into windows: 100 (events), 5min, or gap:30s [default: chosen if cases are needed and there are none]
    #[arg(long, help_heading = HEADING, value_name = "SIZE")]
    window: Option<Window>,
    /// The column that labels each case as positive or negative or, for a labeller, each event
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    pub label: Option<String>,
    /// Name events by this classifier of an XES file
    #[arg(long, help_heading = HEADING, value_name = "NAME")]
    classifier: Option<String>,
    /// Add the lifecycle transition to each event's name
    #[arg(long, help_heading = HEADING)]
    lifecycle: bool,
}

impl Input {
    /// Every file that is read, none of which may be written over.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.logs.iter().chain(&self.reading.rules)
    }

    /// The options for a command that shows or writes attributes.
    pub fn with_attributes(&self) -> Result<ReadOptions> {
        self.reading.options()
    }

    /// The options for a command that shows causes.
    pub fn with_links(&self) -> Result<ReadOptions> {
        Ok(ReadOptions { infers_links: true, ..self.with_attributes()? })
    }

    pub fn options(&self) -> Result<ReadOptions> {
        Ok(ReadOptions { skip_attributes: true, ..self.with_attributes()? })
    }
}

impl Reading {
    pub fn options(&self) -> Result<ReadOptions> {
        Ok(ReadOptions {
            rules: self.rules.as_deref().map(RuleChoice::named).transpose()?.unwrap_or_default(),
            format: self.format,
            columns: Columns {
                case: self.case.clone(),
                event: self.event.clone(),
                time: self.time.clone(),
                delay: self.delay.clone(),
                date: None,
            },
            window: self.window,
            date_order: self.date_order,
            zone: self.zone.clone(),
            sheet: self.sheet.clone(),
            text: TextReading {
                pattern: self.pattern.clone(),
                case_pattern: self.case_pattern.clone(),
                ..TextReading::default()
            },
            label: self.label.clone(),
            classifier: self.classifier.clone(),
            lifecycle: self.lifecycle,
            no_time: self.no_time,
            ..ReadOptions::default()
        })
    }
}
