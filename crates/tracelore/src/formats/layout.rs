//! Telling a file's format from its first lines.

use std::path::Path;
use std::sync::Arc;

use super::columns::Header;
use super::conll::Conll;
use super::delimited::Delimited;
use super::fasta::Fasta;
use super::json_array::JsonArray;
use super::json_lines::JsonLines;
use super::line_patterns::LinePatterns;
use super::logfmt::Logfmt;
use super::parser::Parser;
use super::raw::RawText;
use super::recognise::recognises;
use super::strings::StringFile;
use super::tacview::{self, Tacview};
use super::text::{Block, Fault};
use super::xes::Xes;
use super::{ReadOptions, RuleChoice, format_of_name};
use crate::causes::packs;
use crate::log::Format;
use crate::log::record::RecordSink;

/// The parser for one file.
pub(super) enum Layout {
    Table(Delimited),
    JsonLines(JsonLines),
    JsonArray(JsonArray),
    Logfmt(Logfmt),
    Raw(RawText),
    Xes(Xes),
    Tacview(Tacview),
    Patterns(LinePatterns),
    Fasta(Fasta),
    Conll(Conll),
    Strings(StringFile),
}

/// Evaluates `$body` with `$parser` bound to the parser in a [`Layout`].
macro_rules! with_parser {
    ($layout:expr, $parser:ident => $body:expr) => {
        match $layout {
            Layout::Table($parser) => $body,
            Layout::JsonLines($parser) => $body,
            Layout::JsonArray($parser) => $body,
            Layout::Logfmt($parser) => $body,
            Layout::Raw($parser) => $body,
            Layout::Xes($parser) => $body,
            Layout::Tacview($parser) => $body,
            Layout::Patterns($parser) => $body,
            Layout::Fasta($parser) => $body,
            Layout::Conll($parser) => $body,
            Layout::Strings($parser) => $body,
        }
    };
}

impl Parser for Layout {
    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        with_parser!(self, parser => parser.boundary(bytes))
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        with_parser!(self, parser => parser.parse(block, sink))
    }

    fn field_names(&self, first: Block) -> Result<Vec<String>, Fault> {
        with_parser!(self, parser => parser.field_names(first))
    }

    fn check_cases(&self, found: usize) -> Result<(), Fault> {
        with_parser!(self, parser => parser.check_cases(found))
    }
}

/// The format that the first lines give away by their punctuation, if any does.
fn marked_format(head: Block) -> Option<Format> {
    let mut lines = head.lines().map(|(_, line)| line.trim()).filter(|line| !line.starts_with(';'));
    let first = lines.next().unwrap_or_default();
    let opens_array = |(line, next): (&str, &str)| line == "[" && next.starts_with('{');
    if lines.clone().zip(lines.clone().skip(1)).take(3).any(opens_array)
        || first.strip_prefix('[').is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with('{'))
    {
        Some(Format::Json)
    } else if first.starts_with('<') && tacview::is_export(head.text) {
        Some(Format::Tacview)
    } else if ["<?xml", "<log", "<!"].iter().any(|start| first.starts_with(start)) {
        Some(Format::Xes)
    } else if first.starts_with('{') || lines.take(3).any(|line| line.starts_with("{\"") && line.ends_with('}')) {
        // A stray line above the objects is a fault to report, not a sign of plain strings.
        Some(Format::JsonLines)
    } else {
        first.starts_with('>').then_some(Format::Fasta)
    }
}

impl Layout {
    /// The layout of the file `name`, which starts with `head`.
    pub fn of(name: &str, head: Block, options: &ReadOptions) -> Result<Self, Fault> {
        if head.lines().next().is_none() {
            return Err(Fault::in_file(
                "the file is empty; check that this is the right one, and that it was saved whole",
            ));
        }
        if let RuleChoice::Given(rules) = &options.rules
            && rules.reads_lines()
        {
            return Ok(Self::Patterns(LinePatterns(rules.clone())));
        }
        if options.text.pattern.is_some() || options.text.case_pattern.is_some() {
            return RawText::new(head, options).map(Self::Raw);
        }
        let (given, by_name) = (options.format, format_of_name(Path::new(name)));
        let is_marked =
            |format: &Format| matches!(format, Format::Xes | Format::JsonLines | Format::Fasta | Format::Conll);
        match given.or_else(|| marked_format(head)).or(by_name.filter(is_marked)) {
            Some(Format::Xes) => return Ok(Self::Xes(Xes)),
            Some(Format::Tacview) => return Ok(Self::Tacview(Tacview)),
            Some(Format::JsonLines) => return Ok(Self::JsonLines(JsonLines)),
            Some(Format::Json) => return Ok(Self::JsonArray(JsonArray)),
            Some(Format::Logfmt) => return Ok(Self::Logfmt(Logfmt)),
            Some(format @ (Format::Parquet | Format::Xlsx | Format::Frame)) => {
                return Err(Fault::in_file(format!("this is not a {format} file; drop --format")));
            }
            Some(Format::Fasta) => return Ok(Self::Fasta(Fasta)),
            Some(Format::Conll) => return Ok(Self::Conll(Conll::new(head))),
            _ => {}
        }
        let is_table = |format: Format| matches!(format, Format::Csv | Format::Tsv);
        let was_text = options.like.as_ref().is_some_and(|like| like.format == Format::Text);
        let [is_stamped, is_prose] = RawText::is_likely(head);
        let is_told = given.or(by_name).is_some_and(is_table);
        if given.is_none() && !is_told && Logfmt::fits(head) {
            return Ok(Self::Logfmt(Logfmt));
        }
        if given.is_none() && by_name != Some(Format::Csv) && !is_stamped && Conll::fits(head, options) {
            return Ok(Self::Conll(Conll::new(head)));
        }
        // Lines of text may well have as many commas or bars each, but no header.
        let has_header = |table: &Delimited| {
            table.field_names(head).is_ok_and(|names| {
                names.len() > 1
                    && Header(&names).names_events(options)
                    && (!is_stamped || Header(&names).names_cases_or_times())
            })
        };
        let table = given
            .is_none_or(is_table)
            .then(|| {
                Delimited::find(head, options, is_told || options.labels_events || !options.columns.event.is_empty())
            })
            .flatten();
        let hints: Vec<Format> = by_name.into_iter().chain(options.like.as_ref().map(|like| like.format)).collect();
        // A symbol with its delay, such as `12:30.55`, can pass for a time.
        let is_no_strings =
            || !hints.contains(&Format::Plain) && matches!(StringFile::find_format(head, &hints), Ok(Format::Plain));
        let is_text = given == Some(Format::Text)
            || (given.is_none() && (was_text || ((is_stamped || is_prose) && is_no_strings())));
        if let Some(table) = table.filter(|table| is_told || !is_text || has_header(table)) {
            return Ok(Self::Table(table));
        }
        if is_text {
            let packs = matches!(options.rules, RuleChoice::Recognised).then(|| packs(true)).into_iter().flatten();
            let mut candidates = packs.map(|rules| LinePatterns(Arc::new(rules.clone())));
            return match candidates.find(|patterns| recognises(&patterns.0, patterns, head, LinePatterns::TYPE)) {
                Some(patterns) => Ok(Self::Patterns(patterns)),
                None => RawText::new(head, options).map(Self::Raw),
            };
        }
        Ok(Self::Strings(StringFile::new(given.map_or_else(|| StringFile::find_format(head, &hints), Ok)?, head)?))
    }

    pub fn format(&self) -> Format {
        match self {
            Self::Table(table) => table.format(),
            Self::JsonLines(_) => Format::JsonLines,
            Self::Xes(_) => Format::Xes,
            Self::Tacview(_) => Format::Tacview,
            Self::JsonArray(_) => Format::Json,
            Self::Logfmt(_) => Format::Logfmt,
            Self::Patterns(_) | Self::Raw(_) => Format::Text,
            Self::Fasta(_) => Format::Fasta,
            Self::Conll(_) => Format::Conll,
            Self::Strings(strings) => strings.format,
        }
    }
}
