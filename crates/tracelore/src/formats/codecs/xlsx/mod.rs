//! Excel's xlsx. A sheet's XML is parsed in blocks on all threads, and its cells are then read as a table.

mod cells;
mod workbook;

use bytes::Bytes;
use foldhash::HashSet;

use super::{AnyTable, Codec, Conventions, Fields, Reader, TableParser};
use crate::Progress;
use crate::formats::ReadOptions;
use crate::formats::infer::{HEADER_ROWS, Header, distinct_names, header_row};
use crate::formats::source::Fault;
use crate::log::decimal::Decimal;
use crate::log::record::{Key, Problem, RecordSink, Typed};
use crate::log::unit::DAY;
use crate::progress::Quiet;
use crate::words::{count, quoted};
use cells::{Cell, Cells, Content, rows};
use workbook::{SheetEntry, Shown, Workbook};

pub const CODEC: Codec = Codec {
    extensions: &["xlsx"],
    reader: Reader::Binary { signature: *b"PK\x03\x04", open },
    fields: Fields::InHeader,
    ..Codec::DEFAULT
};

const PART_CELLS: usize = 1 << 16;
/// A cell that is shown as a time of day holds a length of time if it is over a day and under so many.
const LONGEST_DAYS: f64 = 1000.0;

/// The sheet that `options` name, or else the only one that looks like a log.
fn open(bytes: Bytes, options: &ReadOptions, progress: &dyn Progress) -> Result<Box<dyn AnyTable>, Fault> {
    let book = Workbook::open(bytes)?;
    let is_wanted = |sheet: &&SheetEntry| {
        options.sheet.as_ref().map_or(sheet.is_visible, |name| name.eq_ignore_ascii_case(&sheet.name))
    };
    let mut wanted: Vec<&SheetEntry> = book.sheets.iter().filter(is_wanted).collect();
    if wanted.len() > 1 {
        let is_log = |top: Cells| Header(&header(&book, &top, options).1).names_events(options);
        wanted.retain(|sheet| Cells::at_top(&book, &sheet.path).is_ok_and(is_log));
    }
    let [sheet] = wanted[..] else {
        let all: Vec<String> = book.sheets.iter().map(|sheet| quoted(&sheet.name)).collect();
        return Err(Fault::in_file(format!(
            "it is not clear which sheet holds the log; choose with ⟨sheet⟩, from {}",
            all.join(", ")
        )));
    };
    let mut cells = Cells::of(&book, &sheet.path, &Quiet::new(progress))?;
    let (header_row, mut names) = header(&book, &cells, options);
    cells.fill_down(header_row);
    cells.all.retain(|cell| cell.row > header_row);
    names.resize(
        cells.all.iter().fold(names.len(), |width, cell| width.max(usize::from(cell.column) + 1)),
        String::new(),
    );
    let is_long = |cell: &&Cell| matches!(cell.content, Content::Number(1.0..LONGEST_DAYS, Shown::TimeOfDay));
    let length_columns = cells.all.iter().filter(is_long).map(|cell| cell.column).collect();
    Ok(Box::new(Sheet { book, cells, names, length_columns }))
}

/// The header's row, and the name that it gives each column.
fn header(book: &Workbook, cells: &Cells, options: &ReadOptions) -> (u32, Vec<String>) {
    let names = |row: &[Cell]| {
        let mut names = Vec::new();
        for cell in row {
            names.resize(cell.column.into(), String::new());
            names.push(match value(book, cells, cell.content) {
                Value::Text(text) => text.trim().to_owned(),
                Value::Typed(typed) | Value::TimeOfDay(typed) => typed.to_text(),
            });
        }
        (row[0].row, names)
    };
    let top: Vec<_> = rows(&cells.all).take(HEADER_ROWS).map(names).collect();
    let at = header_row(top.iter().map(|(_, names)| &names[..]), options);
    top.into_iter().nth(at).unwrap_or_default()
}

enum Value<'a> {
    Text(&'a str),
    Typed(Typed),
    /// A moment whose date means nothing.
    TimeOfDay(Typed),
}

#[inline]
fn value<'a>(book: &'a Workbook, cells: &'a Cells, content: Content) -> Value<'a> {
    let milliseconds = |days: f64| (days * (1000 * DAY) as f64).round() as i64;
    let moment = |days: f64| Typed::Moment { ticks: milliseconds(days), decimals: 3, offset: None };
    match content {
        Content::Shared(index) => Value::Text(book.strings.get(index as usize)),
        Content::Inline(index) => Value::Text(cells.texts.get(index as usize)),
        Content::Number(days, Shown::Length) => Value::Typed(Typed::Seconds(Decimal::new(milliseconds(days), 3))),
        // The last day that a spreadsheet shows is in 9999.
        Content::Number(number, shown) if shown == Shown::Number || !(0.0..2_958_466.0).contains(&number) => {
            Value::Typed(Typed::Float(number))
        }
        Content::Number(days @ ..1.0, _) => Value::TimeOfDay(moment(days)),
        Content::Number(days, _) if days.fract() == 0.0 => Value::Typed(Typed::Date(days as i32 - book.epoch)),
        Content::Number(days, _) => Value::Typed(moment(days - f64::from(book.epoch))),
    }
}

struct Sheet {
    book: Workbook,
    /// Those below the header.
    cells: Cells,
    names: Vec<String>,
    /// The columns that are shown as times of day, but reach past 24 hours.
    length_columns: HashSet<u16>,
}

impl Sheet {
    #[inline]
    fn give(&self, cell: &Cell, key: Key, sink: &mut impl RecordSink) -> Result<(), Problem> {
        let content = match cell.content {
            Content::Number(days, Shown::TimeOfDay) if self.length_columns.contains(&cell.column) => {
                Content::Number(days, Shown::Length)
            }
            other => other,
        };
        match value(&self.book, &self.cells, content) {
            Value::Text(text) => sink.field(key, text),
            Value::Typed(typed) => sink.typed(key, typed),
            Value::TimeOfDay(moment) => sink.field(key, &moment.to_text()["1970-01-01T".len()..]),
        }
    }

    /// Sheets that were joined end to end repeat their header.
    fn is_header(&self, row: &[Cell]) -> bool {
        let is_name = |cell: &Cell| matches!(value(&self.book, &self.cells, cell.content), Value::Text(text) if text.trim() == self.names[usize::from(cell.column)]);
        row.iter().all(is_name) && row.len() == self.names.iter().filter(|name| !name.is_empty()).count()
    }
}

impl TableParser for Sheet {
    fn part_count(&self) -> usize {
        self.cells.all.len().div_ceil(PART_CELLS)
    }

    fn line_count(&self) -> u64 {
        self.cells.all.iter().map(|cell| cell.row).max().unwrap_or(0).into()
    }

    fn parse(&self, part: usize, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let all = &self.cells.all;
        let starts_row = |&at: &usize| at == 0 || all[at - 1].row != all[at].row;
        let [start, end] =
            [part, part + 1].map(|part| (part * PART_CELLS..all.len()).find(starts_row).unwrap_or(all.len()));
        let keys: Vec<Key> = distinct_names(&self.names).map(|name| sink.key(&name)).collect();
        for row in rows(&all[start..end]).filter(|row| !self.is_header(row)) {
            let line = row[0].row.into();
            let read = row.iter().try_for_each(|cell| self.give(cell, keys[usize::from(cell.column)], sink));
            read.and_then(|()| sink.end_record(line)).map_err(Fault::at(line))?;
        }
        Ok(())
    }

    fn conventions(&self) -> Conventions {
        let formulas = count(self.cells.uncalculated, "formula");
        let warning =
            format!("No result is stored for {formulas}. Open the workbook in a spreadsheet and save it again.");
        Conventions {
            header: Some(self.names.iter().filter(|name| !name.is_empty()).cloned().collect()),
            warnings: Vec::from_iter((self.cells.uncalculated > 0).then_some(warning)),
            ..Conventions::default()
        }
    }
}
