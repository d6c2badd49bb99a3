//! The cells of one sheet, as text. Only those that are filled are kept, since a stray one far out would make a grid huge.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::io::Cursor;

use calamine::{DataRef, Dimensions, Xlsx, XlsxError};
use jiff::civil::DateTime;

use crate::log::names::Strings;

const COPIES_PER_CELL: usize = 16;

pub(super) type Book<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Rows and columns count from 0.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub row: u32,
    pub column: u32,
    text: u32,
}

#[derive(Default)]
pub(super) struct Cells {
    all: Vec<Cell>,
    texts: Strings,
    /// The columns with lengths of time, which are given in seconds.
    pub lengths: BTreeSet<u32>,
}

fn spell(value: &DataRef, out: &mut String) -> std::fmt::Result {
    match value {
        DataRef::Int(number) => write!(out, "{number}"),
        DataRef::Float(number) => write!(out, "{number}"),
        DataRef::Bool(flag) => write!(out, "{flag}"),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => out.write_str(text),
        DataRef::SharedString(text) => out.write_str(text),
        DataRef::DateTime(length) if length.is_duration() => write!(out, "{:.3}", length.as_f64() * 86_400.0),
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(|part| part as i8);
            let days = moment.as_f64();
            // A time of day alone falls on a day that never was.
            let (year, month, day) = if days < 1.0 { (2000, 1, 1) } else { (year as i16, month, day) };
            match DateTime::new(year, month, day, hour, minute, second, 1_000_000 * i32::from(milli)) {
                Ok(moment) if days < 1.0 => write!(out, "{}", moment.time()),
                Ok(moment) if days.fract() == 0.0 => write!(out, "{}", moment.date()),
                Ok(moment) => write!(out, "{moment}"),
                Err(_) => write!(out, "{days}"),
            }
        }
        DataRef::Error(error) => write!(out, "{error}"),
        DataRef::Empty => Ok(()),
    }
}

impl Cells {
    /// Up to `limit` rows of `sheet`.
    pub fn of(book: &mut Book, sheet: &str, limit: usize) -> Result<Self, XlsxError> {
        let (mut reader, mut cells) = (book.worksheet_cells_reader(sheet)?, Self::default());
        let (mut text, mut rows) = (String::new(), 0);
        while let Some(cell) = reader.next_cell()?.filter(|_| rows <= limit) {
            let ((row, column), value) = (cell.get_position(), cell.get_value());
            text.clear();
            if spell(value, &mut text).is_ok() && !text.trim().is_empty() {
                rows += usize::from(cells.all.last().is_none_or(|last| last.row != row));
                cells.all.push(Cell { row, column, text: cells.texts.len() as u32 });
                cells.texts.push(&text);
                cells.lengths.extend(matches!(value, DataRef::DateTime(it) if it.is_duration()).then_some(column));
            }
        }
        Ok(cells)
    }

    pub fn text(&self, cell: &Cell) -> &str {
        self.texts.get(cell.text as usize)
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.all.chunk_by(|one, next| one.row == next.row)
    }

    /// Gives each row of a merged range the value that the spreadsheet shows there, and that only its first holds.
    pub fn fill_down(&mut self, merged: impl Iterator<Item = Dimensions>) {
        let rows: Vec<u32> = self.rows().map(|cells| cells[0].row).collect();
        let copies = merged.flat_map(|Dimensions { start, end: (last, _) }| {
            let top = self.all.binary_search_by_key(&start, |cell| (cell.row, cell.column)).map(|at| self.all[at]);
            let below = rows[rows.partition_point(|&row| row <= start.0)..].iter().take_while(move |&&row| row <= last);
            below.map_while(move |&row| Some(Cell { row, ..top.ok()? }))
        });
        // A few bytes can merge a million rows, so the copies are kept in proportion to the sheet.
        let copies: Vec<Cell> = copies.take(COPIES_PER_CELL * self.all.len()).collect();
        self.all.extend(copies);
        self.all.sort_by_key(|cell| (cell.row, cell.column));
        self.all.dedup_by_key(|cell| (cell.row, cell.column));
    }
}
