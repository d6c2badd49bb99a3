//! From files to a [`Log`].

use std::io::{Cursor, Read};
use std::path::Path;

use super::batch::{Batch, Skipped};
use super::builder::Builder;
use super::frame::{self, FrameRows};
use super::layout::Layout;
use super::parquet::ParquetRows;
use super::parser::{Parser, parse_blocks, parse_in_order};
use super::plan::{Opened, Plan, open};
use super::text::{Fault, Text};
use super::{ReadOptions, RuleChoice, sheet};
use crate::causes::{TimeStyle, apply_rules, link_shared_ids};
use crate::log::{Format, Log, Source};
use crate::words::{case_twins, count, quoted};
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

/// Reads a log from a table in memory, whose columns have these `names`, a few thousand `rows` at a time.
pub fn read_frame(
    names: &[String],
    rows: impl Iterator<Item: FrameRows> + Send,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<Log> {
    let mut builder = Builder::default();
    progress.begin("Reading", None);
    let read = add_frame(&mut builder, (Source::FRAME, Format::Frame), names, rows.map(Ok), options, progress);
    progress.step(0)?;
    read.map_err(|fault| fault.in_named(Source::FRAME))?;
    finish(builder, options, progress)
}

fn finish(mut builder: Builder, options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let (rules, unheeded) = (builder.rules.take(), std::mem::take(&mut builder.unheeded));
    let Skipped { before_first, without_id, carried_on } = builder.skipped;
    let left_out = [(before_first, "before the first entry"), (without_id, "with no id")];
    for (lines, why) in left_out.into_iter().filter(|(lines, _)| *lines > 0) {
        let note = format!("Left out: {} {why}.", count(lines, "line"));
        progress.remark(&note);
        builder.note_omission(note);
    }
    if carried_on > 0 {
        builder.note(format!("Kept with the entry above them: {}.", count(carried_on, "line")));
    }
    let (mut log, _) = builder.finish()?;
    if log.reading().is_some_and(|reading| reading.newest_first) {
        let note = "The newest events come first, so ties are taken from the bottom up.";
        progress.remark(note);
        log.notes.push(note.to_owned());
    }
    if let Some(rules) = rules {
        if options.window.is_some() {
            return Err(Error::Usage("rules make the cases; drop --window, or pass --rules none".to_owned()));
        }
        return apply_rules(log, unheeded, &rules, !options.skip_attributes, progress);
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
            remark_on_spellings(&log, progress);
            if options.infers_links {
                link_shared_ids(&mut log, |name| super::columns::is_message(name) || name == super::raw::HEADER);
            }
            Ok(log)
        }
    }
}

/// Names that people typed may differ by a slip, but only they can say so.
fn remark_on_spellings(log: &Log, progress: &dyn Progress) {
    let is_typed = matches!(log.sources[0].reading.format, Format::Csv | Format::Tsv | Format::Xlsx);
    if let Some([one, other]) = case_twins(log.event_types().filter(|name| is_typed && name.len() > 2)).next() {
        progress.remark(&format!("{} and {} are taken as different events.", quoted(one), quoted(other)));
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
    let read = add_bytes(builder, name, input, options, progress);
    progress.step(0)?;
    read.map_err(|fault| fault.in_named(name))
}

fn add_bytes(
    builder: &mut Builder,
    name: &str,
    input: impl Read + Send,
    mut options: ReadOptions,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    let (magic, mut input) = input::with_magic(input).map_err(Fault::Io)?;
    if !matches!(&magic, b"PAR1" | b"PK\x03\x04") {
        let mut text = Text::open(input)?;
        let opened = open(name, &mut text, &options, progress)?;
        return add_text(builder, name, text, opened, None, progress);
    }
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(Fault::Io)?;
    if magic.starts_with(b"PK") {
        options.format = Some(Format::JsonLines);
        let sheet = sheet::read(&bytes, &options)?;
        let mut text = Text::open(Cursor::new(sheet.json_lines))?;
        let mut opened = open(name, &mut text, &options, progress)?;
        if sheet.lengths.iter().any(|column| opened.plan.columns.has_role(column)) {
            opened.plan.time_style = TimeStyle::Seconds;
        }
        return add_text(builder, name, text, opened, Some(Format::Xlsx), progress);
    }
    let rows = ParquetRows::new(bytes)?;
    let (names, lists) = rows.names();
    lists
        .iter()
        .for_each(|name| builder.note_omission(format!("The column {} holds lists, and is not read.", quoted(name))));
    add_frame(builder, (name, Format::Parquet), &names, rows, &options, progress)
}

fn add_frame<R: FrameRows>(
    builder: &mut Builder,
    (name, format): (&str, Format),
    names: &[String],
    rows: impl Iterator<Item = Result<R, Fault>> + Send,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    let mut rows = rows.filter(|rows| rows.as_ref().map_or(true, |rows| rows.count() > 0));
    let (first, mut count) = (rows.next().transpose()?, 0);
    let opened = frame::open(name, names, first.as_ref(), options, progress)?;
    let (_, plan) = begin_file(builder, name, opened, Some(format), progress)?;
    let numbered = first.map(Ok).into_iter().chain(rows).take_while(|_| !progress.cancelled()).map(|rows| {
        rows.map(|rows| {
            count += rows.count() as u64;
            (count - rows.count() as u64, rows)
        })
    });
    parse_in_order(
        numbered,
        |(earlier, rows)| frame::parse(&rows, earlier, names, &plan),
        |batch| builder.append(batch),
    )?;
    builder.end_file(count + 1);
    Ok(())
}

fn add_text(
    builder: &mut Builder,
    name: &str,
    mut text: Text,
    opened: Opened,
    format: Option<Format>,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    let cases_before = builder.case_count();
    let (layout, plan) = begin_file(builder, name, opened, format, progress)?;
    parse_blocks(&mut text, &layout, || Batch::new(&plan), |batch| builder.append(batch), progress)?;
    builder.end_file(text.lines_read());
    layout.check_cases(builder.case_count() - cases_before)
}

/// Tells the builder of a file that was `opened`, and that has its own `format` if it was turned into another.
fn begin_file(
    builder: &mut Builder,
    name: &str,
    opened: Opened,
    format: Option<Format>,
    progress: &dyn Progress,
) -> Result<(Layout, Plan), Fault> {
    let Opened { layout, mut reading, plan, notes, warnings, time_hints, templates, unused_date } = opened;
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
    builder.time_hints = time_hints;
    let lines_before = builder.lines_before;
    builder.begin_file(Source { lines_before, ..Source::new(name, reading) });
    Ok((layout, Plan { lines_before, ..plan }))
}
