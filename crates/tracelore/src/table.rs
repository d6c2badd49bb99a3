//! Results as rows: CSV for programs and spreadsheets, aligned columns for a terminal.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::sync::Arc;

use rayon::prelude::*;
use unicode_width::UnicodeWidthStr;

use crate::words::printable;

/// One value in a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Words, possibly from a log.
    Text(Cow<'a, str>),
    /// A whole number.
    Count(u64),
    /// A real number.
    Number(f64),
    /// A decimal number that is already written out exactly, such as a delay.
    Exact(String),
    /// Yes or no.
    Flag(bool),
    /// No value.
    Empty,
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<bool> for Cell<'_> {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self::Number(number + 0.0)
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// Named columns, and rows that are made as they are asked for. Iterating gives the rows.
pub struct Table<'a> {
    /// The columns' names.
    pub columns: Vec<&'static str>,
    rows: Rows<'a>,
}

type Cells<'a> = Box<dyn Iterator<Item = Vec<Cell<'a>>> + 'a>;

enum Rows<'a> {
    InTurn(Cells<'a>),
    /// So many runs of rows, any of which can be made on any thread.
    InParts(usize, Box<dyn Fn(usize) -> Cells<'a> + Sync + 'a>),
}

impl<'a> IntoIterator for Table<'a> {
    type Item = Vec<Cell<'a>>;
    type IntoIter = Cells<'a>;

    fn into_iter(self) -> Self::IntoIter {
        match self.rows {
            Rows::InTurn(rows) => rows,
            Rows::InParts(count, part) => Box::new((0..count).flat_map(part)),
        }
    }
}

/// A thread makes about this many rows at a time, and this many such parts are held in memory.
pub(crate) const PART_ROWS: usize = 2048;
const HELD_PARTS: usize = 32;
/// Column widths are taken from this many rows, so that a long table starts to appear at once.
const MEASURED_ROWS: usize = 10_000;

impl<'a> Table<'a> {
    pub(crate) fn new(columns: &[&'static str], rows: impl Iterator<Item = Vec<Cell<'a>>> + 'a) -> Self {
        Self { columns: columns.to_vec(), rows: Rows::InTurn(Box::new(rows)) }
    }

    pub(crate) fn in_parts<I: Iterator<Item = Vec<Cell<'a>>> + 'a>(
        columns: &[&'static str],
        count: usize,
        part: impl Fn(usize) -> I + Sync + 'a,
    ) -> Self {
        Self { columns: columns.to_vec(), rows: Rows::InParts(count, Box::new(move |index| Box::new(part(index)))) }
    }

    pub(crate) fn by_index(
        columns: &[&'static str],
        count: usize,
        row: impl Fn(usize) -> Vec<Cell<'a>> + Send + Sync + 'a,
    ) -> Self {
        let row = Arc::new(row);
        Self::in_parts(columns, count.div_ceil(PART_ROWS), move |part| {
            let row = row.clone();
            (part * PART_ROWS..count).take(PART_ROWS).map(move |index| row(index))
        })
    }

    /// Has `digest` go through the rows in parts, on all threads, and gives what it makes of each to `collect` in order.
    ///
    /// # Errors
    ///
    /// The first that `collect` returns.
    pub fn digest<T: Send, E>(
        self,
        digest: impl Fn(&mut dyn Iterator<Item = Vec<Cell<'a>>>) -> T + Sync,
        collect: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        match self.rows {
            Rows::InTurn(rows) => {
                let mut rows = rows.peekable();
                std::iter::from_fn(|| rows.peek().is_some().then(|| digest(&mut rows.by_ref().take(PART_ROWS))))
                    .try_for_each(collect)
            }
            Rows::InParts(count, part) => in_order(count, |index| digest(&mut part(index)), collect),
        }
    }

    /// Writes CSV at full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_csv(self, out: &mut dyn Write) -> io::Result<()> {
        self.write_delimited(b',', out)
    }

    /// The same, with another `delimiter`.
    pub(crate) fn write_delimited(self, delimiter: u8, out: &mut dyn Write) -> io::Result<()> {
        write_rows([self.columns.iter().map(|&name| name.into()).collect()], delimiter, out)?;
        let text = |rows: &mut dyn Iterator<Item = Vec<Cell<'a>>>| {
            let mut bytes = Vec::new();
            write_rows(rows, delimiter, &mut bytes).map(|()| bytes)
        };
        self.digest(text, |bytes| out.write_all(&bytes?))
    }

    /// Writes a JSON array with an object on each line.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_json(self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(b"[")?;
        let columns = self.columns.clone();
        for (index, row) in self.into_iter().enumerate() {
            out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
            write_object(&columns, &row, out)?;
        }
        out.write_all(b"\n]")
    }

    /// Writes a JSON object on each line.
    pub(crate) fn write_json_lines(self, out: &mut dyn Write) -> io::Result<()> {
        let columns = self.columns.clone();
        self.into_iter().try_for_each(|row| write_object(&columns, &row, out).and_then(|()| out.write_all(b"\n")))
    }

    /// Writes columns lined up for reading, with rounded numbers.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_aligned(self, out: &mut dyn Write) -> io::Result<()> {
        let (columns, mut rows) = (self.columns.clone(), self.into_iter());
        let first: Vec<Vec<Cell>> = rows.by_ref().take(MEASURED_ROWS).collect();
        let layout: Vec<(usize, bool)> = (columns.iter().enumerate())
            .map(|(column, name)| {
                let width = first.iter().map(|row| for_reading(&row[column]).width()).fold(name.len(), usize::max);
                (width, first.iter().any(|row| matches!(row[column], Cell::Text(_))))
            })
            .collect();
        let header = columns.iter().map(|&name| name.into()).collect();
        for row in [header].into_iter().chain(first).chain(rows) {
            let mut line = String::new();
            for (cell, &(width, is_text)) in row.iter().zip(&layout) {
                let text = for_reading(cell);
                let gap = " ".repeat(width.saturating_sub(text.width()));
                line.extend(if is_text { [&*text, &gap, "  "] } else { [&gap, &*text, "  "] });
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// Makes so many parts on all threads, a few at a time, and gives them to `collect` in order.
pub(crate) fn in_order<T: Send, E>(
    count: usize,
    make: impl Fn(usize) -> T + Sync,
    mut collect: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    (0..count).step_by(HELD_PARTS).try_for_each(|first| {
        let held: Vec<T> = (first..count.min(first + HELD_PARTS)).into_par_iter().map(&make).collect();
        held.into_iter().try_for_each(&mut collect)
    })
}

fn write_rows<'a>(rows: impl IntoIterator<Item = Vec<Cell<'a>>>, delimiter: u8, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().delimiter(delimiter).from_writer(out);
    let (mut record, mut buffer) = (csv::ByteRecord::new(), String::new());
    for row in rows {
        record.clear();
        for cell in &row {
            match cell {
                Cell::Text(text) => record.push_field(guarded(text).as_bytes()),
                Cell::Count(count) => record.push_field(itoa::Buffer::new().format(*count).as_bytes()),
                Cell::Number(number) => {
                    buffer.clear();
                    let is_tiny = *number != 0.0 && number.abs() < 1e-6;
                    let _ = if is_tiny { write!(buffer, "{number:e}") } else { write!(buffer, "{number}") };
                    record.push_field(buffer.as_bytes());
                }
                exact => record.push_field(for_reading(exact).as_bytes()),
            }
        }
        csv.write_byte_record(&record).map_err(io_error)?;
    }
    csv.flush()
}

/// Writes one row as a JSON object.
pub(crate) fn write_object(columns: &[&str], row: &[Cell], out: &mut dyn Write) -> io::Result<()> {
    for (index, (name, cell)) in columns.iter().zip(row).enumerate() {
        write!(out, "{}\"{name}\":", if index == 0 { '{' } else { ',' })?;
        match cell {
            Cell::Text(text) => serde_json::to_writer(&mut *out, text)?,
            Cell::Number(number) => serde_json::to_writer(&mut *out, number)?,
            Cell::Empty => out.write_all(b"null")?,
            exact => out.write_all(for_reading(exact).as_bytes())?,
        }
    }
    out.write_all(b"}")
}

fn for_reading<'a>(cell: &'a Cell) -> Cow<'a, str> {
    match cell {
        Cell::Text(text) => printable(text),
        Cell::Exact(text) => text.into(),
        Cell::Count(count) => count.to_string().into(),
        Cell::Number(number) => format!("{number:.4}").into(),
        Cell::Flag(flag) => if *flag { "true" } else { "false" }.into(),
        Cell::Empty => "".into(),
    }
}

/// `text`, with an apostrophe before it if a spreadsheet would run it.
pub(crate) fn guarded(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// What [`guarded`] was given.
#[inline]
pub(crate) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(text)
}

/// Apostrophes are looked past, so that guarding can be undone.
fn is_formula(text: &str) -> bool {
    text.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
        && !text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// The system's own error behind a CSV writer's, so that a closed pipe is still known as one.
pub(crate) fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example() -> Table<'static> {
        let rows = [("=1+1", -0.5), ("-12", 2.0), ("日本\x1b", -0.0)];
        Table::new(&["case", "score"], rows.into_iter().map(|(case, score)| vec![case.into(), score.into()]))
    }

    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        let mut out = Vec::new();
        example().write_csv(&mut out).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "case,score\n'=1+1,-0.5\n-12,2\n日本\x1b,0\n");
    }

    #[test]
    fn aligned_columns_allow_for_wide_characters() {
        let mut out = Vec::new();
        example().write_aligned(&mut out).unwrap();
        let wanted = "case          score\n=1+1        -0.5000\n-12          2.0000\n日本\\u{1b}   0.0000\n";
        assert_eq!(String::from_utf8(out).unwrap(), wanted);
    }
}
