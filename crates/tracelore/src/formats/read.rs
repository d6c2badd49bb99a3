//! From files to a [`Log`].

use std::io::Read;
use std::path::Path;

use super::batch::{Batch, Plan};
use super::builder::Builder;
use super::parser::{Parser, parse_blocks};
use super::plan::{Opened, open};
use super::text::{Fault, Text};
use super::{ReadOptions, RuleChoice};
use crate::causes::narrate;
use crate::log::{Log, Source};
use crate::words::quoted;
use crate::{Error, Progress, Result, input};

/// From this many files with no column for the case, each is taken to be a case.
const FILES_AS_CASES: usize = 10;

/// Reads files as one log. `-` is standard input.
pub fn read(paths: &[impl AsRef<Path>], options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let size = |path: &Path| path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
    progress.begin("Reading", paths.iter().map(|path| size(path.as_ref())).sum());
    let mut builder = Builder::default();
    for path in paths {
        let (name, file) = input::open(path.as_ref())?;
        add_file(&mut builder, &name, file, options, progress)?;
        builder.mark_as_file(name != input::STANDARD && size(path.as_ref()).is_some());
    }
    finish(builder, options, progress)
}

/// Reads a log from anything that yields the bytes of a file. `name` appears in messages, and hints at the format.
pub fn read_from(name: &str, input: impl Read + Send, options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let mut builder = Builder::default();
    add_file(&mut builder, name, input, options, progress)?;
    finish(builder, options, progress)
}

fn finish(mut builder: Builder, options: &ReadOptions, progress: &dyn Progress) -> Result<Log> {
    let (rules, unheeded) = (builder.rules.take(), std::mem::take(&mut builder.unheeded));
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
                None if !has_cases => progress.remark("Each file is taken as one case; --window would cut it."),
                None => {}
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
    let read = Text::open(input).and_then(|text| add_text(builder, name, text, options, progress));
    progress.step(0)?;
    read.map_err(|fault| fault.in_named(name))
}

fn add_text(
    builder: &mut Builder,
    name: &str,
    mut text: Text,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    // Later files follow the first, since all are replayed together.
    let rules = if builder.is_new() {
        options.rules.clone()
    } else {
        builder.rules.clone().map_or(RuleChoice::None, RuleChoice::Given)
    };
    let Opened { layout, reading, plan, notes, unused_date } =
        open(name, &mut text, &ReadOptions { rules, ..options.clone() }, progress)?;
    notes.into_iter().for_each(|note| builder.note(note));
    (builder.rules, builder.unused_date) = (plan.rules.clone(), unused_date);
    let (lines_before, cases_before) = (builder.lines_before, builder.case_count());
    let plan = Plan { lines_before, ..plan };
    builder.begin_file(Source { name: name.to_owned(), reading, is_file: false, lines_before });
    parse_blocks(&mut text, &layout, || Batch::new(&plan), |batch| builder.append(batch), progress)?;
    builder.lines_before = u32::try_from(u64::from(lines_before) + text.lines_read()).unwrap_or(u32::MAX);
    layout.check_cases(builder.case_count() - cases_before)
}
