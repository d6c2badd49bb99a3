//! CSV, TSV and their like.

use std::io::{self, Write};

use super::rows::{self, Rows};
use super::text::RawText;
use super::{Codec, Conventions, Evidence, Fields, Head, Parser, Reader, Writer};
use crate::formats::ReadOptions;
use crate::formats::infer::{HEADER_ROWS, Header, distinct_names, header_row};
use crate::formats::source::{Block, Fault, LineCounter, after_last_line};
use crate::log::record::RecordSink;
use crate::log::{Format, Log};
use crate::table::{guarded, io_error, unguarded};

const LINES_IN_A_HEADER: usize = 20;
const SEPARATORS: &[u8] = b",\t;|";

pub const CSV: Codec = Codec {
    extensions: &["csv"],
    evidence: &[
        Evidence::BY_NAME,
        (Evidence::Header, has_header),
        (Evidence::Shape, |head| Delimited::of(head).is_some()),
    ],
    reader: Reader::Text(|head| {
        Ok(Box::new(Delimited::find(head.block, head.options, true).expect("the file has a line")))
    }),
    writer: Some(Writer { write, losses: rows::losses }),
    fields: Fields::InHeader,
    is_by_line: true,
};

pub const TSV: Codec = Codec {
    extensions: &["tsv"],
    // CoNLL files often have this extension too.
    evidence: &[(Evidence::Header, Evidence::BY_NAME.1)],
    ..CSV
};

/// Lines of text may well have as many commas or bars each, but no header.
fn has_header(head: &Head) -> bool {
    Delimited::of(head).is_some_and(|Delimited { names, .. }| {
        let header = Header(&names);
        names.len() > 1
            && header.names_events(head.options)
            && (header.names_cases_or_times() || !RawText::is_stamped(head.block))
    })
}

pub struct Delimited {
    separator: u8,
    names: Vec<String>,
    header_line: u64,
    /// The number of `names` that the header has.
    header_width: usize,
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn split(line: &str, separator: u8) -> Vec<String> {
    let row = reader(line, separator).into_records().next().and_then(Result::ok).unwrap_or_default();
    row.iter().map(|name| name.trim().to_owned()).collect()
}

fn unquoted(line: &str) -> impl Iterator<Item = &str> {
    line.split('"').step_by(2)
}

/// The lines of `head`, where a quoted name that holds a line break does not end its line.
fn rows_of(head: Block<'_>) -> impl Iterator<Item = (u64, &str)> {
    let mut lines = head.lines();
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let (start, mut ahead) = (head.text.substr_range(first)?.start, lines.clone());
        let mut row = first;
        for _ in 0..LINES_IN_A_HEADER {
            if row.matches('"').count() % 2 == 0 {
                lines = ahead;
                return Some((number, row));
            }
            let Some((_, next)) = ahead.next() else { break };
            row = &head.text[start..head.text.substr_range(next)?.end];
        }
        Some((number, first))
    })
}

impl Delimited {
    fn of(head: &Head) -> Option<Self> {
        let asks_for_columns = head.options.labels_events || !head.options.columns.event.is_empty();
        Self::find(head.block, head.options, asks_for_columns)
    }

    /// Finds the line and separator that give a column of events, or else that give rows of equal width.
    ///
    /// None if `head` does not look like a table, unless it is `known` to be one.
    pub fn find(head: Block, options: &ReadOptions, known: bool) -> Option<Self> {
        let lines: Vec<(u64, &str)> = rows_of(head).take(HEADER_ROWS).collect();
        let widest = |&(header_line, line): &(u64, &str)| {
            let separator = *SEPARATORS.iter().rev().max_by_key(|&&separator| {
                unquoted(line).map(|part| part.matches(char::from(separator)).count()).sum::<usize>()
            })?;
            let mut names = split(line, separator);
            let header_width = names.len();
            names.extend(
                Header(&names)
                    .producer()
                    .and_then(|producer| producer.unnamed_column)
                    .filter(|name| !Header(&names).has(name))
                    .map(str::to_owned),
            );
            Some(Self { separator, names, header_line, header_width })
        };
        let mut candidates: Vec<Self> = lines.iter().filter_map(widest).collect();
        let (first, at) = (candidates.first()?, header_row(candidates.iter().map(|table| &table.names[..]), options));
        let is_header = |table: &Self| Header(&table.names).names_events(options);
        let rows_agree = lines.iter().take(5).all(|(_, line)| split(line, first.separator).len() == first.names.len());
        // Plain strings may be separated by tabs, or have one word on a line, and that word may be a usual name.
        let is_table = match first.names.len() {
            1 => is_header(first) && rows_agree && lines.iter().all(|(_, line)| !line.trim().contains(' ')),
            _ if first.separator == b'\t' => {
                is_header(first) && (rows_agree || Header(&first.names).names_cases_or_times())
            }
            _ => is_header(first) || rows_agree,
        };
        (at > 0 || known || is_table).then(|| candidates.swap_remove(at))
    }

    /// The quoted fields of `bytes`, each as its opening quote and its closing one if it has one.
    fn quoted_fields(&self, bytes: &[u8]) -> impl Iterator<Item = (usize, Option<usize>)> {
        let mut quotes = memchr::memchr_iter(b'"', bytes);
        std::iter::from_fn(move || {
            let open = quotes.find(|&at| at == 0 || bytes[at - 1] == self.separator || bytes[at - 1] == b'\n')?;
            while let Some(at) = quotes.next() {
                if bytes.get(at + 1) != Some(&b'"') {
                    return Some((open, Some(at)));
                }
                quotes.next();
            }
            Some((open, None))
        })
    }

    /// The csv crate lets a stray quote swallow the rows after it, so that is looked for here.
    fn check_quotes(&self, block: Block) -> Result<(), Fault> {
        let bytes = block.text.as_bytes();
        let stray = self.quoted_fields(bytes).find(|&(open, close)| {
            close.is_none_or(|close| {
                let ends_field = bytes.get(close + 1).is_none_or(|&next| next == self.separator || next == b'\n');
                let count = |byte: u8| memchr::memchr_iter(byte, &bytes[open..close]).count();
                // TSV is often written with no quoting, so two stray quotes in one column can enclose whole rows.
                let holds_rows = || {
                    self.separator == b'\t'
                        && self.names.len() > 2
                        && count(b'\t') == count(b'\n') * (self.names.len() - 1)
                };
                (!ends_field || holds_rows()) && bytes[open..close].contains(&b'\n')
            })
        });
        let problem = "a quote opens here and is not closed; close it, or put the value in quotes and double its own";
        stray.map_or(Ok(()), |(open, _)| Err(Fault::at(LineCounter::new(block).line_at(open))(problem.to_owned())))
    }
}

impl Parser for Delimited {
    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        let (mut last, mut unquoted) = (None, 0);
        let line_end = |from: usize, to: usize| after_last_line(&bytes[from..to]).map(|end| from + end);
        for (open, close) in self.quoted_fields(bytes) {
            last = line_end(unquoted, open).or(last);
            unquoted = close.unwrap_or(bytes.len());
        }
        line_end(unquoted, bytes.len()).or(last)
    }

    fn conventions(&self) -> Conventions {
        let format = if self.separator == b'\t' { Format::Tsv } else { Format::Csv };
        Conventions { format: Some(format), header: Some(self.names.clone()), ..Conventions::default() }
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        self.check_quotes(block)?;
        let keys: Vec<_> = distinct_names(&self.names).map(|name| sink.key(unguarded(&name))).collect();
        let is_own = Header(&self.names).is_own();
        let (mut rows, mut row) = (reader(block.text, self.separator), csv::StringRecord::new());
        while rows.read_record(&mut row).map_err(|error| Fault::in_file(error.to_string()))? {
            // A row's position is that of the blank lines before it.
            let (offset, line) = row.position().map_or((0, 1), |position| (position.byte() as usize, position.line()));
            let blank_lines = block.text.as_bytes()[offset..].iter().take_while(|&&byte| byte == b'\n').count();
            let line = block.first_line + line - 1 + blank_lines as u64;
            let is_blank = row.as_slice().trim_start().is_empty();
            // Files that were joined end to end repeat their header.
            let is_header = row.len() == self.header_width
                && row.iter().zip(&self.names).all(|(value, name)| {
                    value.trim() == name
                        || value.strip_prefix('\u{feff}').is_some_and(|rest| rest.trim_matches('"') == name)
                });
            if line <= self.header_line || is_blank || is_header {
                continue;
            }
            if row.len() > keys.len() && row.iter().skip(keys.len()).any(|value| !value.trim().is_empty()) {
                let (found, wanted, separator) = (row.len(), keys.len(), char::from(self.separator));
                return Err(Fault::at(line)(format!(
                    "this row has {found} fields and the header has {wanted}; put quotes around any value with {separator:?} in it"
                )));
            }
            (keys
                .iter()
                .zip(&row)
                .try_for_each(|(&key, value)| sink.field(key, if is_own { unguarded(value) } else { value })))
            .and_then(|()| sink.end_record(line))
            .map_err(Fault::at(line))?;
        }
        Ok(())
    }
}

fn write(log: &Log, format: Format, out: &mut dyn Write) -> io::Result<()> {
    let (rows, separator) = (Rows::of(log), if format == Format::Tsv { b'\t' } else { b',' });
    rows.write(out, |events, bytes| {
        let (mut csv, mut record) =
            (csv::WriterBuilder::new().delimiter(separator).from_writer(bytes), csv::ByteRecord::new());
        let mut write = |values: &[&str]| {
            record.clear();
            values.iter().for_each(|value| record.push_field(guarded(value).as_bytes()));
            csv.write_byte_record(&record).map_err(io_error)
        };
        if events.start == 0 {
            write(&rows.names.iter().map(String::as_str).collect::<Vec<_>>())?;
        }
        rows.for_each(events, write)?;
        csv.flush()
    })
}
