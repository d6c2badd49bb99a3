//! Excel's xlsx. A sheet is turned into JSON Lines with a line for each row, so that line numbers are row numbers.

use std::io::Cursor;

use calamine::{Reader, SheetVisible, Xlsx};
use foldhash::{HashMap, HashSet};

use super::ReadOptions;
use super::delimited::Delimited;
use super::parser::Parser;
use super::sheet_cells::{Cell, Cells};
use super::text::{Block, Fault};
use crate::input::check_expansion;
use crate::words::quoted;

/// The header is looked for in this many rows.
const HEADER_ROWS: usize = 20;

fn damaged(error: impl std::fmt::Display) -> Fault {
    Fault::in_file(format!(
        "this is a zip archive but no sound xlsx file ({error}); unpack it, or save the sheet again"
    ))
}

/// The index of the header among the rows, and whether it names an event.
fn header(cells: &Cells, options: &ReadOptions) -> Option<(usize, bool)> {
    let field = |cell: &Cell| cells.text(cell).replace(|c: char| c.is_control() || ",;|\"".contains(c), " ");
    let line = |row: &[Cell]| row.iter().map(field).collect::<Vec<_>>().join(",") + "\n";
    let text: String = cells.rows().take(HEADER_ROWS).map(line).collect();
    let head = Block { text: &text, first_line: 1, is_first: true, is_last: true };
    let table = Delimited::find(head, options, true)?;
    Some((table.header_line as usize - 1, super::columns::Header(&table.field_names(head).ok()?).names_events(options)))
}

/// A sheet as text.
#[derive(Default)]
pub(super) struct Sheet {
    pub json_lines: Vec<u8>,
    /// The columns that hold lengths of time, which are given in seconds.
    pub lengths: Vec<String>,
}

/// The sheet that `options` name, or else the only one that looks like a log.
pub(super) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Sheet, Fault> {
    let size = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?.decompressed_size();
    check_expansion(size.unwrap_or(0).try_into().unwrap_or(u64::MAX), bytes.len() as u64).map_err(Fault::Io)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let is_wanted = |sheet: &&calamine::Sheet| {
        options
            .sheet
            .as_ref()
            .map_or(sheet.visible == SheetVisible::Visible, |name| name.eq_ignore_ascii_case(&sheet.name))
    };
    let mut names: Vec<String> =
        book.sheets_metadata().iter().filter(is_wanted).map(|sheet| sheet.name.clone()).collect();
    if names.len() > 1 {
        names.retain(|name| {
            let cells = Cells::of(&mut book, name, HEADER_ROWS).ok();
            cells.and_then(|cells| header(&cells, options)).is_some_and(|(_, is_log)| is_log)
        });
    }
    let [name] = &names[..] else {
        let all: Vec<String> = book.sheet_names().iter().map(|name| quoted(name)).collect();
        return Err(Fault::in_file(format!(
            "it is not clear which sheet holds the log; choose with --sheet, from {}",
            all.join(", ")
        )));
    };
    let mut cells = Cells::of(&mut book, name, usize::MAX).map_err(damaged)?;
    let Some((at, _)) = header(&cells, options) else { return Ok(Sheet::default()) };
    let names = cells.rows().nth(at).unwrap_or_default().to_vec();
    // Finding the merged ranges takes a second pass over the sheet.
    if cells.rows().skip(at).any(|row| row.len() < names.len()) {
        let merged = book.merge_cells_by_sheet_name(name).map_err(damaged)?;
        cells.fill_down(merged.into_iter().filter(|range| range.start.0 > names[0].row));
    }
    let lengths = names.iter().filter(|name| cells.lengths.contains(&name.column));
    let lengths = lengths.map(|name| cells.text(name).trim().to_owned()).collect();
    Ok(Sheet { json_lines: json_lines(&cells, at, &names), lengths })
}

/// The rows below the header, which is `at` that index among them and has these `names`.
fn json_lines(cells: &Cells, at: usize, names: &[Cell]) -> Vec<u8> {
    let json = |text: &str| serde_json::Value::from(text).to_string() + ":";
    let numbered = |name: &str, column: u32| json(format!("{name} (column {})", column + 1).trim_start());
    let mut seen = HashSet::default();
    let key = |cell: &Cell| {
        let name = cells.text(cell).trim();
        (cell.column, if seen.insert(name) { json(name) } else { numbered(name, cell.column) })
    };
    let (mut keys, mut out, mut line): (HashMap<u32, String>, _, _) = (names.iter().map(key).collect(), Vec::new(), 0);
    let contents = |cell: &Cell| (cell.column, cells.text(cell));
    let is_header = |row: &[Cell]| row.iter().map(contents).eq(names.iter().map(contents));
    for (index, row) in cells.rows().skip(at + 1).filter(|row| !is_header(row)).enumerate() {
        let breaks = row[0].row.saturating_sub(std::mem::replace(&mut line, row[0].row));
        out.extend(std::iter::repeat_n(b'\n', breaks.clamp(u32::from(index > 0), 1 << 21) as usize));
        out.push(b'{');
        // The first row declares every column, even one that stays empty for long.
        for name in names.iter().take(if index == 0 { usize::MAX } else { 0 }) {
            out.extend(keys[&name.column].bytes().chain(*b"null,"));
        }
        for cell in row {
            out.extend(keys.entry(cell.column).or_insert_with(|| numbered("", cell.column)).as_bytes());
            serde_json::to_writer(&mut out, cells.text(cell)).expect("memory takes any text");
            out.push(b',');
        }
        // A row has a cell, so it ends with a comma.
        out.pop();
        out.push(b'}');
    }
    out
}
