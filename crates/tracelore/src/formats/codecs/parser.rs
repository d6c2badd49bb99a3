//! What a format provides to read one file.

use std::sync::Arc;

use super::Format;
use super::xes::Classifiers;
use crate::causes::{Rules, TimeStyle};
use crate::formats::build::Batch;
use crate::formats::infer::Sample;
use crate::formats::source::{Block, Fault, after_last_line};
use crate::log::TextReading;
use crate::log::record::RecordSink;

/// What a parser knows of its file's fields, so that it need not be inferred.
#[derive(Default)]
pub struct Conventions {
    /// The format that the file turned out to have, if that is a near relative of the one that was tried.
    pub format: Option<Format>,
    /// The names of the fields, if a header has them.
    pub header: Option<Vec<String>>,
    /// The field that names the case, unless another is asked for.
    pub case: Option<&'static str>,
    /// The field that names the event, unless another is asked for.
    pub event: Option<&'static str>,
    /// Whether the parser begins each of those cases itself.
    pub begins_cases: bool,
    /// Whether the format, and not the file's author, names the fields that matter.
    pub has_standard_names: bool,
    /// For a format with fixed fields, whether a delay is one of them.
    pub has_delays: bool,
    pub time_style: TimeStyle,
    pub classifiers: Option<Classifiers>,
    /// The rules whose patterns take its lines apart.
    pub rules: Option<Arc<Rules>>,
    /// How its lines were taken apart, if they are free text.
    pub text: Option<TextReading>,
    pub notes: Vec<String>,
    /// Notes that the user should hear of at once.
    pub warnings: Vec<String>,
    /// Notes on parts of the file that are not read.
    pub omissions: Vec<String>,
}

/// Reads any block of one text file into records.
pub trait Parser: Sync {
    /// Where the last whole record of `bytes` ends, given that one starts at their start.
    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        after_last_line(bytes)
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault>
    where
        Self: Sized;

    fn conventions(&self) -> Conventions {
        Conventions::default()
    }

    /// Whether a whole file may be one record.
    fn holds_documents(&self) -> bool {
        false
    }

    /// Checks the number of cases in the file against what it promised.
    fn check_cases(&self, _found: usize) -> Result<(), Fault> {
        Ok(())
    }
}

/// Reads any part of a table that is in memory. A row counts as a line.
pub trait TableParser: Sync {
    fn part_count(&self) -> usize;

    fn line_count(&self) -> u64;

    fn parse(&self, part: usize, sink: &mut impl RecordSink) -> Result<(), Fault>
    where
        Self: Sized;

    fn conventions(&self) -> Conventions;
}

/// A [`Parser`] that is chosen at run time. It is compiled for each sink, so that no field costs a dynamic call.
pub trait AnyParser: Parser {
    fn fill_batch(&self, block: Block, batch: &mut Batch) -> Result<(), Fault>;

    fn fill_sample(&self, block: Block, sample: &mut Sample) -> Result<(), Fault>;
}

impl<P: Parser> AnyParser for P {
    fn fill_batch(&self, block: Block, batch: &mut Batch) -> Result<(), Fault> {
        self.parse(block, batch)
    }

    fn fill_sample(&self, block: Block, sample: &mut Sample) -> Result<(), Fault> {
        self.parse(block, sample)
    }
}

/// The same for a [`TableParser`].
pub trait AnyTable: TableParser {
    fn fill_batch(&self, part: usize, batch: &mut Batch) -> Result<(), Fault>;

    fn fill_sample(&self, part: usize, sample: &mut Sample) -> Result<(), Fault>;
}

impl<T: TableParser> AnyTable for T {
    fn fill_batch(&self, part: usize, batch: &mut Batch) -> Result<(), Fault> {
        self.parse(part, batch)
    }

    fn fill_sample(&self, part: usize, sample: &mut Sample) -> Result<(), Fault> {
        self.parse(part, sample)
    }
}
