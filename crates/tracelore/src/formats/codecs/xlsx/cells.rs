//! The cells of one sheet. Only those that are filled are kept, since a stray one far out would make a grid huge.

use memchr::memmem;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::workbook::{Shown, Workbook, damaged, part_text, read_value};
use crate::Progress;
use crate::formats::codecs::xml::{attribute, malformed};
use crate::formats::source::{Block, Fault, parse_blocks};
use crate::log::names::Strings;
use crate::log::record::Problem;

/// A few bytes can merge a million rows, so the copies are kept in proportion to the sheet.
const COPIES_PER_CELL: usize = 16;

/// Rows count from 1, and columns from 0.
#[derive(Clone, Copy)]
pub struct Cell {
    pub row: u32,
    pub column: u16,
    pub content: Content,
}

#[derive(Clone, Copy)]
pub enum Content {
    /// The index of one of the workbook's strings.
    Shared(u32),
    /// The index of one of the sheet's own.
    Inline(u32),
    Number(f64, Shown),
}

/// A range that shows the value of its first cell.
struct Merged {
    first: (u32, u16),
    last_row: u32,
}

#[derive(Default)]
pub struct Cells {
    /// In order of row and column.
    pub all: Vec<Cell>,
    pub texts: Strings,
    /// The number of formulas whose result was not stored.
    pub uncalculated: usize,
    merged: Vec<Merged>,
    latest_row: u32,
    /// Rows need not give their numbers. This is how many cells came before the first that did.
    first_numbered: Option<usize>,
}

/// The row and the column of a reference such as `AB12`.
fn place(reference: &str) -> Option<(u32, u16)> {
    let (letters, digits) = reference.split_at(reference.bytes().take_while(u8::is_ascii_uppercase).count());
    let column =
        letters.bytes().try_fold(0_u16, |column, letter| column.checked_mul(26)?.checked_add((letter - b'@').into()));
    Some((digits.parse().ok()?, column?.checked_sub(1)?))
}

fn after_last_row(bytes: &[u8]) -> Option<usize> {
    let closes_row = |&at: &usize| {
        let tag = &bytes[memchr::memrchr(b'<', &bytes[..at]).unwrap_or(0)..at];
        tag == b"</" || (tag.starts_with(b"</") && tag.ends_with(b":"))
    };
    memmem::rfind_iter(bytes, b"row>").find(closes_row).map(|at| at + "row>".len())
}

impl Cells {
    /// The cells of the sheet at `path`.
    pub fn of(book: &Workbook, path: &str, progress: &dyn Progress) -> Result<Self, Fault> {
        let (mut archive, mut cells) = (book.archive.clone(), Self::default());
        let parse = |block: Block| Self::in_block(block, book).map_err(damaged);
        let append = |more| {
            cells.append(more);
            Ok(())
        };
        parse_blocks(&mut part_text(&mut archive, path)?, after_last_row, parse, append, progress)?;
        Ok(cells)
    }

    /// Its first rows only.
    pub fn at_top(book: &Workbook, path: &str) -> Result<Self, Fault> {
        Self::in_block(part_text(&mut book.archive.clone(), path)?.peek(after_last_row)?.decode()?, book)
            .map_err(damaged)
    }

    fn in_block(block: Block, book: &Workbook) -> Result<Self, Problem> {
        let (mut reader, mut cells, mut text) = (Reader::from_str(block.text), Self::default(), String::new());
        let config = reader.config_mut();
        (config.allow_unmatched_ends, config.check_end_names, config.expand_empty_elements) = (true, false, true);
        let mut next_column = 0;
        loop {
            let tag = match reader.read_event().map_err(malformed)? {
                Event::Start(tag) => tag,
                Event::Eof => return Ok(cells),
                _ => continue,
            };
            match tag.local_name().as_ref() {
                "c" => {
                    next_column = cells.read_cell(&tag, next_column, &mut reader, book, &mut text)?.saturating_add(1)
                }
                "row" => {
                    let number = attribute(&tag, "r").and_then(|number| number.parse().ok());
                    cells.first_numbered = cells.first_numbered.or(number.map(|_| cells.all.len()));
                    (cells.latest_row, next_column) = (number.unwrap_or(cells.latest_row.saturating_add(1)), 0);
                }
                "mergeCell" => cells.merged.extend(attribute(&tag, "ref").and_then(|range| {
                    let (first, last) = range.split_once(':')?;
                    Some(Merged { first: place(first)?, last_row: place(last)?.0 })
                })),
                _ => {}
            }
        }
    }

    /// Reads the cell that `tag` opens, and returns its column.
    #[inline]
    fn read_cell(
        &mut self,
        tag: &BytesStart,
        mut column: u16,
        reader: &mut Reader<&[u8]>,
        book: &Workbook,
        text: &mut String,
    ) -> Result<u16, Problem> {
        let (mut kind, mut shown) = ("n".into(), Shown::Number);
        for found in tag.attributes().with_checks(false).flatten() {
            match found.key.as_ref() {
                "r" => column = place(&found.value).ok_or("a cell has no place")?.1,
                "s" => {
                    shown = found
                        .value
                        .parse()
                        .ok()
                        .and_then(|style: usize| book.styles.get(style).copied())
                        .unwrap_or_default()
                }
                "t" => kind = found.value,
                _ => {}
            }
        }
        let has_formula = read_value(reader, text)?;
        self.uncalculated += usize::from(has_formula && text.is_empty() && kind != "str");
        let content = match (&*kind, text.trim()) {
            // An error such as #N/A stands for a missing value.
            ("e", _) | (_, "") => None,
            ("s", index) => {
                let index =
                    index.parse().ok().filter(|&index| index < book.strings.len()).ok_or("a string is missing")?;
                (!book.strings.get(index).trim().is_empty()).then_some(Content::Shared(index as u32))
            }
            ("n", number) if let Ok(number) = number.parse() => Some(Content::Number(number, shown)),
            ("b", flag) => Some(self.inline(if flag == "0" { "false" } else { "true" })),
            (_, text) => Some(self.inline(text)),
        };
        self.all.extend(content.map(|content| Cell { row: self.latest_row, column, content }));
        Ok(column)
    }

    fn inline(&mut self, text: &str) -> Content {
        self.texts.push(text);
        Content::Inline(self.texts.len() as u32 - 1)
    }

    fn append(&mut self, mut more: Self) {
        let unnumbered = more.first_numbered.unwrap_or(more.all.len());
        more.all[..unnumbered].iter_mut().for_each(|cell| cell.row = cell.row.saturating_add(self.latest_row));
        self.latest_row =
            more.latest_row.saturating_add(if more.first_numbered.is_some() { 0 } else { self.latest_row });
        for mut cell in more.all {
            if let Content::Inline(index) = cell.content {
                cell.content = self.inline(more.texts.get(index as usize));
            }
            self.all.push(cell);
        }
        self.merged.extend(more.merged);
        self.uncalculated += more.uncalculated;
    }

    /// Gives each row of a merged range below the `header` row the value that the spreadsheet shows there.
    pub fn fill_down(&mut self, header: u32) {
        self.merged.retain(|range| range.first.0 > header);
        if self.merged.is_empty() {
            return;
        }
        let numbers: Vec<u32> = rows(&self.all).map(|cells| cells[0].row).collect();
        let copies = self.merged.iter().flat_map(|&Merged { first, last_row }| {
            let top = self.all.binary_search_by_key(&first, |cell| (cell.row, cell.column)).map(|at| self.all[at]);
            let below = numbers[numbers.partition_point(|&row| row <= first.0)..]
                .iter()
                .take_while(move |&&row| row <= last_row);
            below.map_while(move |&row| Some(Cell { row, ..top.ok()? }))
        });
        let copies: Vec<Cell> = copies.take(COPIES_PER_CELL * self.all.len()).collect();
        self.all.extend(copies);
        self.all.sort_by_key(|cell| (cell.row, cell.column));
        self.all.dedup_by_key(|cell| (cell.row, cell.column));
    }
}

pub fn rows(cells: &[Cell]) -> impl Iterator<Item = &[Cell]> {
    cells.chunk_by(|one, next| one.row == next.row)
}
