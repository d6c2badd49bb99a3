//! Results as rows: CSV for programs and spreadsheets, aligned columns for a terminal.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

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

/// Named columns, and rows that are made as they are asked for.
pub struct Table<'a> {
    /// The columns' names.
    pub columns: Vec<&'static str>,
    /// The rows, each with a cell for every column.
    pub rows: Box<dyn Iterator<Item = Vec<Cell<'a>>> + 'a>,
}

/// Column widths are taken from this many rows, so that a long table starts to appear at once.
const MEASURED_ROWS: usize = 10_000;

impl<'a> Table<'a> {
    pub(crate) fn new(columns: &[&'static str], rows: impl Iterator<Item = Vec<Cell<'a>>> + 'a) -> Self {
        Self { columns: columns.to_vec(), rows: Box::new(rows) }
    }

    /// Writes CSV at full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe.
    pub fn write_csv(self, out: &mut dyn Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let mut buffer = String::new();
        csv.write_record(&self.columns).map_err(io_error)?;
        for row in self.rows {
            for cell in &row {
                buffer.clear();
                let _ = match cell {
                    Cell::Text(text) if is_formula(text) => write!(buffer, "'{text}"),
                    Cell::Text(text) => buffer.write_str(text),
                    Cell::Exact(text) => buffer.write_str(text),
                    Cell::Count(count) => write!(buffer, "{count}"),
                    Cell::Number(number) => write!(buffer, "{number}"),
                    Cell::Empty => Ok(()),
                };
                csv.write_field(&buffer).map_err(io_error)?;
            }
            csv.write_record(None::<&[u8]>).map_err(io_error)?;
        }
        csv.flush()
    }

    /// Writes columns lined up for reading, with rounded numbers.
    pub fn write_aligned(mut self, out: &mut dyn Write) -> io::Result<()> {
        let first: Vec<Vec<Cell>> = self.rows.by_ref().take(MEASURED_ROWS).collect();
        let layout: Vec<(usize, bool)> = (self.columns.iter().enumerate())
            .map(|(column, name)| {
                let width = first.iter().map(|row| for_reading(&row[column]).width()).fold(name.len(), usize::max);
                (width, first.iter().any(|row| matches!(row[column], Cell::Text(_))))
            })
            .collect();
        let header = self.columns.iter().map(|&name| name.into()).collect();
        for row in [header].into_iter().chain(first).chain(self.rows) {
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

fn for_reading<'a>(cell: &'a Cell) -> Cow<'a, str> {
    match cell {
        Cell::Text(text) => printable(text),
        Cell::Exact(text) => text.into(),
        Cell::Count(count) => count.to_string().into(),
        Cell::Number(number) => format!("{number:.4}").into(),
        Cell::Empty => "".into(),
    }
}

fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse::<f64>().is_ok_and(f64::is_finite)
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
