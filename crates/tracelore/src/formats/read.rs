//! From files to a [`Log`]: tell the format, choose the columns, run the parser.

use std::io::Read;
use std::path::Path;

use super::batch::{Batch, Plan};
use super::builder::Builder;
use super::columns::{DELAY, Header, LABEL, LIFECYCLE};
use super::delimited::Delimited;
use super::fasta::Fasta;
use super::json_lines::JsonLines;
use super::parser::{Parser, parse_blocks};
use super::strings::StringFile;
use super::text::{Block, Fault, Text, after_last_line};
use super::xes::{Classifiers, TRACE_NAME, Xes};
use super::{ReadOptions, format_of_name};
use crate::log::{Columns, Format, Log, Reading, Source};
use crate::words::quoted;
use crate::{Error, Progress, Result, input};

/// Reads files as one log. `-` is standard input.
pub fn read(paths: &[impl AsRef<Path>], options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let size = |path: &Path| path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
    progress.begin("Reading", paths.iter().map(|path| size(path.as_ref())).sum());
    let mut builder = Builder::default();
    for path in paths {
        let (name, file) = input::open(path.as_ref())?;
        add_file(&mut builder, &name, file, options, progress)?;
    }
    finish(builder, options)
}

/// Reads a log from anything that yields the bytes of a file. `name` appears in messages, and hints at the format.
pub fn read_from(name: &str, input: impl Read + Send, options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let mut builder = Builder::default();
    add_file(&mut builder, name, input, options, progress)?;
    finish(builder, options)
}

fn finish(builder: Builder, options: &ReadOptions) -> Result<Log> {
    let log = builder.finish()?;
    let refuse = |problem: String| {
        let file = log.sources.iter().map(|source| source.name.as_str()).collect::<Vec<_>>().join(", ");
        Err(Error::Input { file, line: None, problem })
    };
    if log.case_count() == 0 {
        return refuse(
            "there are no events; check that this is the right file, and that it was saved whole".to_owned(),
        );
    }
    match &log.sources[0].reading.columns.case {
        Some(column)
            if column.eq_ignore_ascii_case("id")
                && options.columns.case.is_none()
                && log.case_count() > 2
                && log.case_count() == log.event_count() =>
        {
            refuse(format!(
                "{} differs in every row, so it names no cases; choose their column with --case",
                quoted(column)
            ))
        }
        _ => Ok(log),
    }
}

fn add_file(
    builder: &mut Builder,
    name: &str,
    input: impl Read + Send,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<()> {
    let read = Text::open(input).and_then(|text| FileReader { builder, name, text, options, progress }.read());
    progress.step(0)?;
    read.map_err(|fault| match fault {
        Fault::Content { line, problem } => Error::Input { file: name.to_owned(), line, problem },
        Fault::Io(source) => Error::io(name)(source),
    })
}

/// The format that the first lines give away by their punctuation, if any does.
fn marked_format(head: Block) -> Result<Option<Format>, Fault> {
    let mut lines = head.lines().map(|(_, line)| line.trim()).filter(|line| !line.starts_with(';'));
    let first = lines.next().unwrap_or_default();
    if first.strip_prefix('[').is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with('{')) {
        return Err(Fault::in_file("this is a JSON array; write one object on each line, as `jq -c '.[]'` does"));
    }
    Ok(if ["<?xml", "<log", "<!"].iter().any(|start| first.starts_with(start)) {
        Some(Format::Xes)
    } else if first.starts_with('{') || lines.take(3).any(|line| line.starts_with("{\"") && line.ends_with('}')) {
        // A stray line above the objects is a fault to report, not a sign of plain strings.
        Some(Format::JsonLines)
    } else {
        first.starts_with('>').then_some(Format::Fasta)
    })
}

struct FileReader<'a> {
    builder: &'a mut Builder,
    name: &'a str,
    text: Text<'a>,
    options: &'a ReadOptions,
    progress: &'a dyn Progress,
}

impl FileReader<'_> {
    fn read(mut self) -> Result<(), Fault> {
        // XML may be all on one line.
        let is_xml = |bytes: &[u8]| bytes.trim_ascii_start().starts_with(b"<");
        let head = self
            .text
            .peek(|bytes| after_last_line(bytes).or_else(|| memchr::memrchr(b'<', bytes).filter(|_| is_xml(bytes))))?;
        let head = head.decode()?;
        if head.lines().next().is_none() {
            return Err(Fault::in_file(
                "the file is empty; check that this is the right one, and that it was saved whole",
            ));
        }
        let (given, by_name) = (self.options.format, format_of_name(Path::new(self.name)));
        let is_marked = |format: &Format| matches!(format, Format::Xes | Format::JsonLines | Format::Fasta);
        match given.map_or_else(|| marked_format(head), |given| Ok(Some(given)))?.or(by_name.filter(is_marked)) {
            Some(Format::Xes) => {
                return self.read_columns(&Xes, Format::Xes, Some(Classifiers::declared_in(head.text)));
            }
            Some(Format::JsonLines) => return self.read_columns(&JsonLines, Format::JsonLines, None),
            Some(Format::Fasta) => return self.read_cases(&Fasta, Format::Fasta, false),
            _ => {}
        }
        let is_table = |format: Format| matches!(format, Format::Csv | Format::Tsv);
        let known = given.or(by_name).is_some_and(is_table) || !self.options.columns.event.is_empty();
        if given.is_none_or(is_table)
            && let Some(table) = Delimited::find(head, self.options, known)
        {
            return self.read_columns(&table, table.format(), None);
        }
        let hints: Vec<Format> =
            by_name.into_iter().chain(self.options.like.as_ref().map(|like| like.format)).collect();
        let strings = StringFile::new(given.map_or_else(|| StringFile::find_format(head, &hints), Ok)?, head)?;
        self.read_cases(&strings, strings.format, strings.has_delays())
    }

    /// Reads a format whose fields have names.
    fn read_columns(
        mut self,
        parser: &impl Parser,
        format: Format,
        classifiers: Option<Classifiers>,
    ) -> Result<(), Fault> {
        let names = parser.field_names(self.text.peek(|bytes| parser.boundary(bytes))?.decode()?)?;
        let (header, mut options) = (Header(&names), self.options.clone());
        if let Some(name) = &options.classifier {
            let classifiers =
                classifiers.as_ref().ok_or_else(|| Fault::in_file("only XES has classifiers; use --event"))?;
            options.columns.event = classifiers.keys(name, &names).map_err(Fault::in_file)?;
        }
        if names.iter().all(|name| name == TRACE_NAME) {
            return Err(Fault::in_file("there are no events; check that this is the right file"));
        }
        let mut columns = header.choose(&options).map_err(Fault::in_file)?;
        // Traces are the cases, unless another field was asked for.
        let asked = options.columns.case.is_some()
            || options.like.as_ref().is_some_and(|like| like.format == format && like.columns.case == columns.case);
        if format == Format::Xes && !asked {
            columns.case = Some(TRACE_NAME.to_owned());
        }
        let whole_cases = format == Format::Xes && columns.case.as_deref() == Some(TRACE_NAME);
        if columns.case.is_none() {
            self.warn(
                "No column has a usual name for the case, so each file is one case. Choose a column with --case.",
            );
        }
        if columns.time.is_none() && columns.delay.is_none() && !options.no_time && names.len() > 2 {
            self.warn(
                "No column has a usual name for the time, so events are taken in file order. Choose one with --time.",
            );
        }
        if names.iter().any(|name| name == LIFECYCLE) && !columns.event.iter().any(|name| name == LIFECYCLE) {
            self.builder.note("Events have a lifecycle transition, which --lifecycle adds to their names.".to_owned());
        }
        if let Some(list) =
            classifiers.and_then(|classifiers| classifiers.list()).filter(|_| options.classifier.is_none())
        {
            self.builder.note(format!("--classifier can name events by {list}."));
        }
        if columns.time.is_some() && options.columns.time.is_none() {
            self.builder.unused_date = header.unused_date(&columns);
        }
        let label = header.label(&options).map_err(Fault::in_file)?;

        self.run(
            parser,
            Reading { format, columns: columns.clone() },
            Plan { columns, label, whole_cases, ..Plan::default() },
        )
    }

    /// Reads a format that fixes its own cases, events and delays.
    fn read_cases(self, parser: &impl Parser, format: Format, has_delays: bool) -> Result<(), Fault> {
        let options = self.options;
        if options.columns != Columns::default() || options.classifier.is_some() || options.lifecycle {
            return Err(Fault::in_file(format!(
                "this is read as {format}, which has no columns to choose; drop the flag, or pass --format"
            )));
        }
        let delay = (has_delays && !options.no_time).then(|| DELAY.to_owned());
        let columns = Columns { event: vec!["event".to_owned()], delay, ..Columns::default() };
        let plan = Plan { columns, label: Some(LABEL.to_owned()), whole_cases: true, ..Plan::default() };
        self.run(parser, Reading { format, columns: Columns::default() }, plan)
    }

    fn run(mut self, parser: &impl Parser, reading: Reading, plan: Plan) -> Result<(), Fault> {
        let builder = &mut *self.builder;
        let lines_before = builder.lines_before;
        let plan = Plan { lines_before, keep_attributes: !self.options.skip_attributes, ..plan };
        let cases_before = builder.case_count();
        builder.begin_file(Source { name: self.name.to_owned(), reading, lines_before });
        parse_blocks(&mut self.text, parser, || Batch::new(&plan), |batch| builder.append(batch), self.progress)?;
        builder.lines_before = u32::try_from(u64::from(lines_before) + self.text.lines_read()).unwrap_or(u32::MAX);
        parser.check_cases(builder.case_count() - cases_before)
    }

    /// Tells the user at once of a guess that could be wrong, and keeps it among the log's notes.
    fn warn(&mut self, note: &str) {
        self.progress.remark(&format!("{}: {note}", self.name));
        self.builder.note(note.to_owned());
    }
}
