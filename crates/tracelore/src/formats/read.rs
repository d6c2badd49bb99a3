//! From files to a [`Log`].

use std::io::Read;
use std::path::Path;

use super::build::{Batch, Builder, Skipped};
use super::codecs::text::HEADER;
use super::codecs::{AnyTable, Reader};
use super::infer::{Inferred, Plan, Preview, choose_parser, is_message, settle_rules};
use super::source::{Block, Fault, Text, after_last_line, parse_blocks, parse_in_order};
use super::{Frame, ReadOptions, RuleChoice};
use crate::causes::{apply_rules, link_parents, link_shared_ids};
use crate::log::{Format, Log, Source};
use crate::words::{case_twins, count, quoted};
use crate::{Error, Progress, Result, input};

/// From this many files with no column for the case, each is taken to be a case.
const FILES_AS_CASES: usize = 10;

/// Reads files as one log. `-` is standard input, and a folder stands for the files in it.
///
/// # Errors
///
/// [`Error::Io`] if a file cannot be read, [`Error::Input`] if its contents cannot, and [`Error::Usage`] if the
/// `options` conflict.
pub fn read(paths: &[impl AsRef<Path>], options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let has_folder = paths.iter().any(|path| path.as_ref().is_dir());
    let mut files = Vec::new();
    for root in paths.iter().map(AsRef::as_ref) {
        files.extend(input::files_at(root)?.into_iter().map(|file| (input::partition_values(root, &file), file)));
    }
    let size = |path: &Path| path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
    progress.begin("Reading", files.iter().map(|(_, path)| size(path)).sum());
    let mut builder = Builder::default();
    for (partition, path) in files {
        let (name, file) = input::open(&path)?;
        builder.partition = partition;
        add_file(&mut builder, &name, file, options, progress)?;
        builder.mark_as_file(name != input::STANDARD && size(&path).is_some());
    }
    finish(builder, &ReadOptions { needs_cases: options.needs_cases && !has_folder, ..options.clone() }, progress)
}

/// Reads a log from anything that yields the bytes of a file. `name` appears in messages, and hints at the format.
///
/// # Errors
///
/// As [`read`].
pub fn read_from(name: &str, input: impl Read + Send, options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let mut builder = Builder::default();
    add_file(&mut builder, name, input, options, progress)?;
    finish(builder, options, progress)
}

/// Reads a log from a table in memory.
///
/// # Errors
///
/// As [`read`].
pub fn read_frame(frame: &Frame, options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let mut builder = Builder::default();
    progress.begin("Reading", None);
    let read = add_table(&mut builder, Source::FRAME, Format::Frame, frame, settle_rules(options)?, progress);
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
    // A wrong guess at a zone puts events hours out of place.
    log.notes.iter().filter(|note| note.contains("⟨zone⟩")).for_each(|note| progress.remark(note));
    if log.reading().is_some_and(|reading| reading.newest_first) {
        let note = "The newest events come first, so ties are taken from the bottom up.";
        progress.remark(note);
        log.notes.push(note.to_owned());
    }
    if let Some(rules) = rules {
        if options.window.is_some() {
            return Err(Error::Usage("rules make the cases; drop ⟨window⟩, or pass ⟨rules=none⟩".to_owned()));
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
                "{} differs in every row, so it names no cases; choose their column with ⟨case⟩",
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
            if options.infers_links && !link_parents(&mut log) {
                link_shared_ids(&mut log, |name| is_message(name) || name == HEADER);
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
    let read = add_bytes(builder, name, input, settle_rules(&options)?, progress);
    progress.step(0)?;
    read.map_err(|fault| fault.in_named(name))
}

fn add_bytes(
    builder: &mut Builder,
    name: &str,
    input: impl Read + Send,
    options: ReadOptions,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    let (magic, mut input) = input::with_magic(input).map_err(Fault::Io)?;
    for (format, codec) in Format::all() {
        if let Reader::Binary { signature, open } = codec.reader
            && signature == magic
        {
            let mut bytes = Vec::new();
            input.read_to_end(&mut bytes).map_err(Fault::Io)?;
            return add_table(builder, name, format, &*open(bytes.into(), &options, progress)?, options, progress);
        }
    }
    add_text(builder, name, Text::open(input)?, options, progress)
}

fn add_table(
    builder: &mut Builder,
    name: &str,
    format: Format,
    table: &dyn AnyTable,
    options: ReadOptions,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    let plan = begin_file(builder, name, Preview::of_table(format, table), options, progress)?;
    let parts = (0..table.part_count()).take_while(|_| !progress.cancelled()).map(Ok);
    let parse = |part: usize| Batch::filled(&plan, |batch| table.fill_batch(part, batch));
    parse_in_order(parts, parse, |batch| builder.append(batch))?;
    builder.end_file(table.line_count() + 1);
    Ok(())
}

fn add_text(
    builder: &mut Builder,
    name: &str,
    mut text: Text,
    options: ReadOptions,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    // XML and JSON may be all on one line.
    let mut head = text.peek(|bytes| after_last_line(bytes).or_else(|| memchr::memrchr2(b'<', b'}', bytes)))?;
    // Programs write stray bytes into text logs. In any other format they mean that the encoding is another.
    let (format, parser) = match head.decode() {
        Ok(head) => choose_parser(name, head, &options)?,
        Err(fault) => {
            let repaired = head.repair().then(|| head.decode().and_then(|head| choose_parser(name, head, &options)));
            repaired.and_then(Result::ok).filter(|(format, _)| format.is_text_log()).ok_or(fault)?
        }
    };
    text.holds_documents = parser.holds_documents();
    let (mut first, cases_before) = (text.peek(|bytes| parser.boundary(bytes))?, builder.case_count());
    text.is_lenient = format.is_text_log();
    if text.is_lenient {
        first.repair();
    }
    let plan = begin_file(builder, name, Preview::of_text(format, &*parser, first.decode()?)?, options, progress)?;
    let parse = |block: Block| Batch::filled(&plan, |batch| parser.fill_batch(block, batch));
    parse_blocks(&mut text, |bytes| parser.boundary(bytes), parse, |batch| builder.append(batch), progress)?;
    builder.end_file(text.lines_read());
    parser.check_cases(builder.case_count() - cases_before)
}

/// Decides how to read a file, and tells the builder of it.
fn begin_file(
    builder: &mut Builder,
    name: &str,
    mut preview: Preview,
    options: ReadOptions,
    progress: &dyn Progress,
) -> Result<Plan, Fault> {
    let mut partition = std::mem::take(&mut builder.partition);
    partition.retain(|(name, _)| !preview.names.contains(name));
    preview.names.extend(partition.iter().map(|(name, _)| name.clone()));
    let roles = builder.latest_roles.as_ref().filter(|(names, _)| *names == preview.names).map(|(_, roles)| roles);
    let Inferred { reading, plan, notes, warnings, time_hints, templates, unused_date } =
        Inferred::new(name, &preview, roles, options, progress)?;
    preview.conventions.omissions.iter().for_each(|note| builder.note_omission(note.clone()));
    notes.into_iter().for_each(|note| _ = builder.note(note));
    for warning in warnings.into_iter().filter(|warning| builder.note(warning.clone())) {
        progress.remark(&format!("{name}: {warning}"));
    }
    (builder.rules, builder.unused_date) = (plan.rules.clone(), unused_date);
    builder.templates = builder.templates.take().or(templates);
    (builder.time_hints, builder.latest_roles) = (time_hints, Some((preview.names.clone(), reading.columns.clone())));
    let lines_before = builder.lines_before;
    builder.begin_file(Source { lines_before, ..Source::new(name, reading) });
    Ok(Plan { lines_before, partition, ..plan })
}
