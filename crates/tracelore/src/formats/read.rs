//! From files to a [`Log`].

use std::io::{Cursor, Read};
use std::path::Path;

use super::batch::{Batch, Plan};
use super::builder::Builder;
use super::parquet::JsonRows;
use super::parser::{Parser, parse_blocks};
use super::plan::{Opened, open};
use super::text::{Fault, Text};
use super::{ReadOptions, RuleChoice, links, sheet};
use crate::causes::narrate;
use crate::log::{Format, Log, Source};
use crate::words::{count, quoted};
use crate::{Error, Progress, Result, input};

/// From this many files with no column for the case, each is taken to be a case.
const FILES_AS_CASES: usize = 10;

/// Reads files as one log. `-` is standard input, and a folder stands for the files in it.
pub fn read(paths: &[impl AsRef<Path>], options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let has_folder = paths.iter().any(|path| path.as_ref().is_dir());
    let files = paths.iter().map(|path| input::files_at(path.as_ref())).collect::<Result<Vec<_>>>()?.concat();
    let size = |path: &Path| path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
    progress.begin("Reading", files.iter().map(|path| size(path)).sum());
    let mut builder = Builder::default();
    for path in &files {
        let (name, file) = input::open(path)?;
        add_file(&mut builder, &name, file, options, progress)?;
        builder.mark_as_file(name != input::STANDARD && size(path).is_some());
    }
    finish(builder, &ReadOptions { needs_cases: options.needs_cases && !has_folder, ..options.clone() }, progress)
}

/// Reads a log from anything that yields the bytes of a file. `name` appears in messages, and hints at the format.
pub fn read_from(name: &str, input: impl Read + Send, options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let mut builder = Builder::default();
    add_file(&mut builder, name, input, options, progress)?;
    finish(builder, options, progress)
}

fn finish(mut builder: Builder, options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let (rules, unheeded) = (builder.rules.take(), std::mem::take(&mut builder.unheeded));
    for (lines, why) in
        builder.skipped.into_iter().zip(["before the first entry", "with no id"]).filter(|(lines, _)| *lines > 0)
    {
        let note = format!("Left out: {} {why}.", count(lines, "line"));
        progress.remark(&note);
        builder.note(note);
    }
    if builder.skipped[2] > 0 {
        builder.note(format!("Kept with the entry above them: {}.", count(builder.skipped[2], "line")));
    }
    let mut log = builder.finish()?;
    if let Some(rules) = rules {
        if options.window.is_some() {
            return Err(Error::Usage("rules make the cases; drop --window, or pass --rules none".to_owned()));
        }
        return narrate(log, unheeded, &rules, !options.skip_attributes, progress);
    }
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
        column => {
            let has_cases = column.is_some() || !log.sources[0].reading.format.has_columns();
            let chosen = || {
                (options.needs_cases && !has_cases && log.case_count() < FILES_AS_CASES).then(|| log.suitable_window())
            };
            let earlier = options
                .like
                .as_ref()
                .filter(|like| like.columns.case.is_some() == column.is_some())
                .map(|like| like.window);
            match options.window.or_else(|| earlier.unwrap_or_else(chosen)) {
                Some(window) => progress.remark(&log.cut(window)?),
                None if !has_cases => progress.remark("Each file is taken as one case."),
                None => {}
            }
            if options.infers_links {
                links::infer(&mut log);
            }
            Ok(log)
        }
    }
}

fn add_file(
    builder: &mut Builder,
    name: &str,
    input: impl Read + Send,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<()> {
    let mut options = options.clone();
    // Later files follow the first, since all are replayed or mined together.
    if let Some(first) = builder.first_reading() {
        options.rules = builder.rules.clone().map_or(RuleChoice::None, RuleChoice::Given);
        options.like = options.like.or_else(|| (first.format == Format::Text).then(|| first.clone()));
    }
    let read = as_text(input, &mut options, builder)
        .and_then(|(text, format)| add_text(builder, name, text, format, &options, progress));
    progress.step(0)?;
    read.map_err(|fault| fault.in_named(name))
}

/// The text of `input`. A binary format is turned into JSON Lines, and named.
fn as_text<'a>(
    input: impl Read + Send + 'a,
    options: &mut ReadOptions,
    builder: &mut Builder,
) -> Result<(Text<'a>, Option<Format>), Fault> {
    let (magic, mut input) = input::with_magic(input).map_err(Fault::Io)?;
    if !matches!(&magic, b"PAR1" | b"PK\x03\x04") {
        return Ok((Text::open(input)?, None));
    }
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(Fault::Io)?;
    options.format = Some(Format::JsonLines);
    if magic.starts_with(b"PK") {
        return Ok((Text::open(Cursor::new(sheet::as_json_lines(&bytes, options)?))?, Some(Format::Xlsx)));
    }
    let rows = JsonRows::new(bytes)?;
    rows.lists()
        .iter()
        .for_each(|name| _ = builder.note(format!("The column {} holds lists, and is not read.", quoted(name))));
    Ok((Text::open(rows)?, Some(Format::Parquet)))
}

fn add_text(
    builder: &mut Builder,
    name: &str,
    mut text: Text,
    format: Option<Format>,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    let Opened { layout, mut reading, plan, notes, warnings, order, templates, unused_date } =
        open(name, &mut text, options, progress)?;
    if builder.first_reading().is_some() && builder.templates.is_some() != templates.is_some() {
        return Err(Fault::in_file(
            "one file has messages and another has event types; convert them to one form first",
        ));
    }
    notes.into_iter().for_each(|note| _ = builder.note(note));
    warnings
        .into_iter()
        .filter(|warning| builder.note(warning.clone()))
        .for_each(|warning| progress.remark(&format!("{name}: {warning}")));
    reading.format = format.unwrap_or(reading.format);
    (builder.rules, builder.unused_date, builder.templates) = (plan.rules.clone(), unused_date, templates);
    builder.time_hints.order = order;
    let (lines_before, cases_before) = (builder.lines_before, builder.case_count());
    let plan = Plan { lines_before, ..plan };
    builder.begin_file(Source { name: name.to_owned(), reading, is_file: false, lines_before });
    parse_blocks(&mut text, &layout, || Batch::new(&plan), |batch| builder.append(batch), progress)?;
    builder.lines_before = u32::try_from(u64::from(lines_before) + text.lines_read()).unwrap_or(u32::MAX);
    layout.check_cases(builder.case_count() - cases_before)
}
