//! The formats. Each is a module with a [`Codec`], and a line in the table below.

mod codec;
mod conll;
pub mod delimited;
mod directives;
mod fasta;
pub mod frame;
mod json;
mod logfmt;
mod parquet;
mod parser;
mod rows;
mod strings;
mod tacview;
pub mod text;
mod traces;
mod xes;
mod xlsx;
mod xml;

use std::path::Path;

pub use codec::{Codec, Evidence, Fields, Head, Reader, Writer};
pub use parser::{AnyParser, AnyTable, Conventions, Parser, TableParser};

use crate::words::named_enum;

macro_rules! formats {
    ($($(#[$doc:meta])* $variant:ident = $name:literal => $codec:expr,)+) => {
        named_enum! {
            /// A layout of log files.
            pub enum Format {
                $($(#[$doc])* $variant = $name,)+
            }
        }

        const TABLE: &[(Format, &Codec)] = &[$((Format::$variant, &$codec),)+];
    };
}

// Where two formats have evidence of the same strength, the earlier one is taken.
formats! {
    /// A table with a header, separated by commas, semicolons or bars.
    Csv = "csv" => delimited::CSV,
    /// A table with a header, separated by tabs.
    Tsv = "tsv" => delimited::TSV,
    /// OpenTelemetry's spans or log records, as JSON.
    Otlp = "otlp" => traces::OTLP,
    /// Jaeger's traces.
    Jaeger = "jaeger" => traces::JAEGER,
    /// Zipkin's spans.
    Zipkin = "zipkin" => traces::ZIPKIN,
    /// Chrome's trace events.
    Chrome = "chrome" => traces::CHROME,
    /// A JSON array of objects, perhaps inside an object.
    Json = "json" => json::ARRAY,
    /// Tacview's XML debriefing export.
    Tacview = "tacview" => tacview::CODEC,
    /// The XML format of process mining.
    Xes = "xes" => xes::CODEC,
    /// One JSON object on each line.
    JsonLines = "jsonl" => json::LINES,
    /// Lines of `key=value` pairs.
    Logfmt = "logfmt" => logfmt::CODEC,
    /// W3C's extended log format, which IIS and CloudFront write.
    W3c = "w3c" => directives::W3C,
    /// Zeek's tables.
    Zeek = "zeek" => directives::ZEEK,
    /// Apache Parquet.
    Parquet = "parquet" => parquet::CODEC,
    /// An Excel workbook.
    Xlsx = "xlsx" => xlsx::CODEC,
    /// Lines of text in a known frame: RFC 5424's, Kubernetes' CRI, Docker Compose's around JSON, or Bash's history.
    Framed = "framed" => text::known::CODEC,
    /// Lines of text, each an event.
    Text = "text" => text::CODEC,
    /// Biological sequences, each letter an event.
    Fasta = "fasta" => fasta::CODEC,
    /// CoNLL columns: an event on each line, and a blank line between cases.
    Conll = "conll" => conll::CODEC,
    /// RTI+ strings: a length, then pairs of symbol and delay.
    Rti = "rti" => strings::RTI,
    /// PAutomaC strings: a length, then symbols.
    Pautomac = "pautomac" => strings::PAUTOMAC,
    /// Abbadingo strings: a label, a length, then symbols.
    Abbadingo = "abbadingo" => strings::ABBADINGO,
    /// Abbadingo strings of `symbol:delay`.
    TimedAbbadingo = "timed-abbadingo" => strings::TIMED_ABBADINGO,
    /// One case on each line, with no header.
    Plain = "plain" => strings::PLAIN,
    /// No file, but a table in memory.
    Frame = "frame" => frame::CODEC,
}

impl Format {
    /// The names of the formats that files can have.
    pub fn file_names() -> Vec<&'static str> {
        Self::names_where(|codec| !matches!(codec.reader, Reader::None))
    }

    /// The names of the formats that can be written.
    pub fn written_names() -> Vec<&'static str> {
        Self::names_where(|codec| codec.writer.is_some())
    }

    fn names_where(test: fn(&Codec) -> bool) -> Vec<&'static str> {
        Self::all().filter(|(_, codec)| test(codec)).map(|(format, _)| Self::NAMES[format as usize]).collect()
    }

    pub(super) fn all() -> impl Iterator<Item = (Self, &'static Codec)> {
        TABLE.iter().copied()
    }

    pub(super) fn codec(self) -> &'static Codec {
        TABLE[self as usize].1
    }

    /// The format that a file's extension stands for, looking past `.gz` and `.zst`.
    pub(super) fn of_name(path: &Path) -> Option<Self> {
        let extension = crate::output::extensions(path).format?;
        Self::all().find(|(_, codec)| codec.extensions.contains(&&*extension)).map(|(format, _)| format)
    }

    /// Whether events have named fields, from which the case, event and time are chosen.
    pub(crate) fn has_columns(self) -> bool {
        self.codec().fields != Fields::Fixed
    }

    /// Whether it holds messages as programs write them, with or without a frame.
    pub(crate) fn is_text_log(self) -> bool {
        matches!(self, Self::Text | Self::Framed)
    }

    /// Whether a field that has no value may not be mentioned at all.
    pub(crate) fn leaves_out_blanks(self) -> bool {
        self.codec().fields == Fields::InRecords
    }
}
