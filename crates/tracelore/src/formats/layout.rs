//! Telling a file's format from its first lines.

use std::path::Path;
use std::sync::Arc;

use super::delimited::Delimited;
use super::fasta::Fasta;
use super::json_lines::JsonLines;
use super::line_patterns::LinePatterns;
use super::parser::Parser;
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
    Xes(Xes),
    Tacview(Tacview),
    Patterns(LinePatterns),
    Fasta(Fasta),
    Strings(StringFile),
}

/// Evaluates `$body` with `$parser` bound to the parser in a [`Layout`].
macro_rules! with_parser {
    ($layout:expr, $parser:ident => $body:expr) => {
        match $layout {
            Layout::Table($parser) => $body,
            Layout::JsonLines($parser) => $body,
            Layout::Xes($parser) => $body,
            Layout::Tacview($parser) => $body,
            Layout::Patterns($parser) => $body,
            Layout::Fasta($parser) => $body,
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
fn marked_format(head: Block) -> Result<Option<Format>, Fault> {
    let mut lines = head.lines().map(|(_, line)| line.trim()).filter(|line| !line.starts_with(';'));
    let first = lines.next().unwrap_or_default();
    if first.strip_prefix('[').is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with('{')) {
        return Err(Fault::in_file("this is a JSON array; write one object on each line, as `jq -c '.[]'` does"));
    }
    Ok(if first.starts_with('<') && tacview::is_export(head.text) {
        Some(Format::Tacview)
    } else if ["<?xml", "<log", "<!"].iter().any(|start| first.starts_with(start)) {
        Some(Format::Xes)
    } else if first.starts_with('{') || lines.take(3).any(|line| line.starts_with("{\"") && line.ends_with('}')) {
        // A stray line above the objects is a fault to report, not a sign of plain strings.
        Some(Format::JsonLines)
    } else {
        first.starts_with('>').then_some(Format::Fasta)
    })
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
        let (given, by_name) = (options.format, format_of_name(Path::new(name)));
        let is_marked = |format: &Format| matches!(format, Format::Xes | Format::JsonLines | Format::Fasta);
        match given.map_or_else(|| marked_format(head), |given| Ok(Some(given)))?.or(by_name.filter(is_marked)) {
            Some(Format::Xes) => return Ok(Self::Xes(Xes)),
            Some(Format::Tacview) => return Ok(Self::Tacview(Tacview)),
            Some(Format::JsonLines) => return Ok(Self::JsonLines(JsonLines)),
            Some(Format::Fasta) => return Ok(Self::Fasta(Fasta)),
            _ => {}
        }
        let is_table = |format: Format| matches!(format, Format::Csv | Format::Tsv);
        let known = given.or(by_name).is_some_and(is_table) || !options.columns.event.is_empty();
        if given.is_none_or(is_table)
            && let Some(table) = Delimited::find(head, options, known)
        {
            return Ok(Self::Table(table));
        }
        // Compiling the packs' patterns takes longer than reading a small file of strings, which has no clock times.
        if matches!(options.rules, RuleChoice::Recognised)
            && given.is_none_or(|given| given == Format::Text)
            && has_clock(head)
        {
            let mut candidates = packs(true).map(|rules| LinePatterns(Arc::new(rules.clone())));
            if let Some(patterns) =
                candidates.find(|patterns| recognises(&patterns.0, patterns, head, LinePatterns::TYPE))
            {
                return Ok(Self::Patterns(patterns));
            }
        }
        if given == Some(Format::Text) {
            return Err(Fault::in_file("lines of text need rules with patterns; name them with --rules"));
        }
        let hints: Vec<Format> = by_name.into_iter().chain(options.like.as_ref().map(|like| like.format)).collect();
        Ok(Self::Strings(StringFile::new(given.map_or_else(|| StringFile::find_format(head, &hints), Ok)?, head)?))
    }

    pub fn format(&self) -> Format {
        match self {
            Self::Table(table) => table.format(),
            Self::JsonLines(_) => Format::JsonLines,
            Self::Xes(_) => Format::Xes,
            Self::Tacview(_) => Format::Tacview,
            Self::Patterns(_) => Format::Text,
            Self::Fasta(_) => Format::Fasta,
            Self::Strings(strings) => strings.format,
        }
    }
}

/// Whether one of the first lines has something like 14:05:00.
fn has_clock(head: Block) -> bool {
    let is_clock = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5']);
    head.lines().take(20).any(|(_, line)| line.as_bytes().windows(6).any(is_clock))
}
