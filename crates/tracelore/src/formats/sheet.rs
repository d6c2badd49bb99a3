//! Excel's xlsx. A sheet is turned into JSON Lines with a line for each row, so that line numbers are row numbers.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetVisible, Xlsx};

use super::ReadOptions;
use super::delimited::Delimited;
use super::parser::Parser;
use super::text::{Block, Fault};
use crate::input::check_expansion;
use crate::words::quoted;

/// The header is looked for in this many rows.
const HEADER_ROWS: usize = 20;

/// A row's number from 1, and its cells that are not empty with their columns.
type Row = (u32, Vec<(u32, String)>);

fn damaged(error: impl std::fmt::Display) -> Fault {
    Fault::in_file(format!(
        "this is a zip archive but no sound xlsx file ({error}); unpack it, or save the sheet again"
    ))
}

fn text(cell: &DataRef) -> String {
    match cell {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::DateTime(length) if length.is_duration() => format!("{:.3}", length.as_f64() * 86_400.0),
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            let (date, time) =
                (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}.{milli:03}"));
            match moment.as_f64() {
                ..1.0 => time,
                days if days.fract() == 0.0 => date,
                _ => format!("{date}T{time}"),
            }
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

/// Up to `limit` rows. Cells are taken one by one, since a stray one far out would make a grid of the sheet huge.
fn rows(book: &mut Xlsx<Cursor<&[u8]>>, sheet: &str, limit: usize) -> Result<Vec<Row>, Fault> {
    let (mut cells, mut rows) = (book.worksheet_cells_reader(sheet).map_err(damaged)?, Vec::<Row>::new());
    while let Some(cell) = cells.next_cell().map_err(damaged)?.filter(|_| rows.len() <= limit) {
        let ((row, column), text) = (cell.get_position(), text(cell.get_value()));
        match rows.last_mut().filter(|last| last.0 == row + 1) {
            _ if text.trim().is_empty() => {}
            Some(last) => last.1.push((column, text)),
            None => rows.push((row + 1, vec![(column, text)])),
        }
    }
    Ok(rows)
}

/// The index of the header among `rows`, and whether it names an event.
fn header(rows: &[Row], options: &ReadOptions) -> Option<(usize, bool)> {
    let line = |(_, cells): &Row| {
        cells
            .iter()
            .map(|(_, text)| text.replace(|c: char| c.is_control() || ",;|\"".contains(c), " "))
            .collect::<Vec<_>>()
            .join(",")
            + "\n"
    };
    let text: String = rows.iter().take(HEADER_ROWS).map(line).collect();
    let head = Block { text: &text, first_line: 1, is_first: true, is_last: true };
    let table = Delimited::find(head, options, true)?;
    Some((table.header_line as usize - 1, super::columns::Header(&table.field_names(head).ok()?).names_events(options)))
}

/// The sheet that `options` name, or else the only one that looks like a log.
pub(super) fn as_json_lines(bytes: &[u8], options: &ReadOptions) -> Result<Vec<u8>, Fault> {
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
            rows(&mut book, name, HEADER_ROWS)
                .ok()
                .and_then(|rows| header(&rows, options))
                .is_some_and(|(_, is_log)| is_log)
        });
    }
    let [name] = &names[..] else {
        let all: Vec<String> = book.sheet_names().iter().map(|name| quoted(name)).collect();
        return Err(Fault::in_file(format!(
            "it is not clear which sheet holds the log; choose with --sheet, from {}",
            all.join(", ")
        )));
    };
    let rows = rows(&mut book, name, usize::MAX)?;
    let Some((at, _)) = header(&rows, options) else { return Ok(Vec::new()) };
    let (names, mut out, mut line) = (&rows[at].1, String::new(), 1);
    let json = |text: &str| serde_json::Value::from(text).to_string();
    let is_repeat = |index: usize| names[..index].iter().any(|(_, earlier)| earlier.trim() == names[index].1.trim());
    let key = |column: u32| match names.iter().position(|(other, _)| *other == column) {
        Some(index) if !is_repeat(index) => json(names[index].1.trim()),
        found => json(format!("{} (column {})", found.map_or("", |index| &names[index].1), column + 1).trim_start()),
    };
    let keys: foldhash::HashMap<u32, String> = names.iter().map(|(column, _)| (*column, key(*column))).collect();
    for (index, (number, cells)) in rows[at + 1..].iter().filter(|(_, cells)| cells != names).enumerate() {
        out.extend(std::iter::repeat_n(
            '\n',
            number.saturating_sub(std::mem::replace(&mut line, *number)).max(u32::from(index > 0)).min(1 << 21)
                as usize,
        ));
        // The first row declares every column, even one that stays empty for long.
        let declared = names.iter().filter(|_| index == 0).map(|(column, _)| format!("{}:null", keys[column]));
        let members = cells.iter().map(|(column, text)| {
            format!("{}:{}", keys.get(column).cloned().unwrap_or_else(|| key(*column)), json(text))
        });
        out.extend(["{", &declared.chain(members).collect::<Vec<_>>().join(","), "}"]);
    }
    Ok(out.into_bytes())
}
