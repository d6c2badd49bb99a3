//! From a [`Log`] or a [`Table`] to a file.

use std::path::Path;

use super::{delimited, fasta, format_of_name, json_lines, parquet, strings, xes};
use crate::log::{Format, Log};
use crate::output::extensions;
use crate::words::count;
use crate::{Error, Progress, Result, Table, write_file};

/// Writes `log` in the given format, or else the one that the name implies. `-` is standard output, as CSV.
pub fn write(log: &Log, path: &Path, format: Option<Format>, progress: &dyn Progress) -> Result<()> {
    let format = format.or_else(|| format_of_name(path)).or(path.extension().is_none().then_some(Format::Csv));
    let format = format.ok_or_else(|| {
        Error::Usage(format!(
            "the name {} implies no format; pass --to with one of {}",
            path.display(),
            Format::WRITTEN_NAMES.join(", ")
        ))
    })?;
    if !Format::WRITTEN_NAMES.contains(&&*format.to_string()) {
        return Err(Error::Usage(format!("the {format} format can be read but not written; choose another with --to")));
    }
    if format == Format::Parquet && extensions(path).compression.is_some() {
        return Err(Error::Usage("Parquet is compressed already; end its name in .parquet".to_owned()));
    }

    progress.begin("Writing", None);
    write_file(path, |out| match format {
        Format::Csv => delimited::write(log, b',', out),
        Format::Tsv => delimited::write(log, b'\t', out),
        Format::JsonLines => json_lines::write(log, out),
        Format::Parquet => parquet::write(log, out),
        Format::Xes => xes::write(log, out),
        Format::Fasta => fasta::write(log, out),
        _ => strings::write(log, format, out),
    })?;
    remark_on_losses(log, format, progress);
    Ok(())
}

/// Writes `table` as CSV, or as TSV, JSON or JSON Lines if the name says so.
pub fn write_table(table: Table, path: &Path) -> Result<()> {
    match format_of_name(path) {
        Some(Format::Tsv) => write_file(path, |out| table.write_delimited(b'\t', out)),
        Some(Format::Json) => write_file(path, |out| table.write_json(out)),
        Some(Format::JsonLines) => write_file(path, |out| table.write_json_lines(out)),
        Some(format @ (Format::Parquet | Format::Xlsx | Format::Xes)) => {
            Err(Error::Usage(format!("this table cannot be written as {format}; name it .csv, .tsv, .json or .jsonl")))
        }
        _ => write_file(path, |out| table.write_csv(out)),
    }
}

fn remark_on_losses(log: &Log, format: Format, progress: &dyn Progress) {
    if format == Format::Parquet
        && log.times.as_ref().is_some_and(|times| times.offsets.iter().any(|&minutes| minutes != 0))
    {
        progress.remark("Parquet holds times as UTC, without their offsets.");
    }
    let empty = log.cases().filter(|events| events.is_empty()).count();
    if empty > 0 && matches!(format, Format::Csv | Format::Tsv | Format::JsonLines | Format::Parquet | Format::Plain) {
        progress.remark(&format!("The {format} format has no place for the {} with no events.", count(empty, "case")));
    }
    let needs_delays = matches!(format, Format::Rti | Format::TimedAbbadingo);
    if needs_delays && log.cases_and_events().any(|(case, event)| log.delay(case, event).is_none()) {
        progress.remark(&format!("The {format} format needs a delay for every event, so those without one got 0."));
    }
    match (matches!(format, Format::Abbadingo | Format::TimedAbbadingo), log.label(0)) {
        (true, None) => {
            progress.remark("The log has no labels, so every case got the label 1. --label names their column.")
        }
        (false, Some(_)) if !format.has_columns() => {
            progress.remark(&format!("The {format} format has no place for labels."))
        }
        _ => {}
    }
    let first_case =
        || log.cases().find(|events| !events.is_empty()).into_iter().flatten().map(|event| log.event_name(event));
    let could_mislead = match format {
        Format::Plain => {
            first_case().count() == 2 && first_case().all(|name| name.starts_with(|c: char| c.is_ascii_digit()))
        }
        Format::Abbadingo => log.event_types().any(|name| name.contains(':')),
        _ => false,
    };
    if could_mislead {
        progress.remark(&format!("This file could pass for another format, so read it with --format {format}."));
    }
    if !needs_delays && !format.has_columns() && log.clock().is_some() {
        progress.remark(&format!("The {format} format has no place for times."));
    }
}
