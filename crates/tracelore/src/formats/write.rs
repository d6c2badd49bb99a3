//! From a [`Log`] or a [`Table`] to a file.

use std::path::Path;

use crate::log::{Format, Log};
use crate::output::extensions;
use crate::{Error, Progress, Result, Table, write_file};

/// Writes `log` in the given format, or else the one that the name implies. `-` is standard output, as CSV.
///
/// # Errors
///
/// `Error::Io` if the file cannot be written, and `Error::Usage` if its format cannot be written or is not known.
pub fn write(log: &Log, path: &Path, format: Option<Format>, progress: &dyn Progress) -> Result<()> {
    let format = format.or_else(|| Format::of_name(path)).or(path.extension().is_none().then_some(Format::Csv));
    let format = format.ok_or_else(|| {
        Error::Usage(format!(
            "the name {} implies no format; pass ⟨to⟩ with one of {}",
            path.display(),
            Format::written_names().join(", ")
        ))
    })?;
    let Some(writer) = &format.codec().writer else {
        return Err(Error::Usage(format!("the {format} format can be read but not written; choose another with ⟨to⟩")));
    };
    if format == Format::Parquet && extensions(path).compression.is_some() {
        return Err(Error::Usage("Parquet is compressed already; end its name in .parquet".to_owned()));
    }

    progress.begin("Writing", None);
    write_file(path, |out| (writer.write)(log, format, out))?;
    (writer.losses)(log, format).iter().for_each(|loss| progress.remark(loss));
    Ok(())
}

/// Writes `table` as CSV, or as TSV, JSON or JSON Lines if the name says so.
///
/// # Errors
///
/// `Error::Io` if the file cannot be written, and `Error::Usage` if its name implies a format that tables do not
/// have.
pub fn write_table(table: Table, path: &Path) -> Result<()> {
    match Format::of_name(path) {
        Some(Format::Tsv) => write_file(path, |out| table.write_delimited(b'\t', out)),
        Some(Format::Json) => write_file(path, |out| table.write_json(out)),
        Some(Format::JsonLines) => write_file(path, |out| table.write_json_lines(out)),
        Some(format @ (Format::Parquet | Format::Xlsx | Format::Xes)) => {
            Err(Error::Usage(format!("this table cannot be written as {format}; name it .csv, .tsv, .json or .jsonl")))
        }
        _ => write_file(path, |out| table.write_csv(out)),
    }
}
