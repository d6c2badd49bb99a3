//! Tables that go with a log, such as its labels.

use std::path::Path;

use super::codecs::delimited::Delimited;
use super::codecs::{Parser, TableParser};
use super::source::{Fault, Text};
use super::{Frame, ReadOptions};
use crate::log::Source;
use crate::log::record::{Key, Problem, RecordSink};
use crate::{Result, input};

/// A row's line and values.
type Row = (u64, Vec<String>);

/// Hands each record's line and values to a function.
struct EachRow<F>(Vec<String>, F);

impl<F: FnMut(u64, &mut Vec<String>)> RecordSink for EachRow<F> {
    fn key(&mut self, _: &str) -> Key {
        Key(0)
    }

    fn field(&mut self, _: Key, value: &str) -> Result<(), Problem> {
        self.0.push(value.trim().to_owned());
        Ok(())
    }

    fn end_record(&mut self, line: u64) -> Result<(), Problem> {
        self.1(line, &mut self.0);
        self.0.clear();
        Ok(())
    }
}

/// Reads a table that is not a log: its name for messages, its header, and its rows at the header's width.
pub(crate) fn read_small_table(path: &Path) -> Result<(String, Vec<String>, Vec<Row>)> {
    let (name, file) = input::open(path)?;
    let read = || {
        let (raw, mut rows) = (Text::open(file)?.peek(|_| None)?, Vec::new());
        let whole = raw.decode()?;
        let table =
            Delimited::find(whole, &ReadOptions::default(), true).ok_or_else(|| Fault::in_file("the file is empty"))?;
        let header = table.conventions().header.unwrap_or_default();
        let keep = |line, values: &mut Vec<String>| {
            values.resize(header.len(), String::new());
            rows.push((line, std::mem::take(values)));
        };
        table.parse(whole, &mut EachRow(Vec::new(), keep))?;
        Ok((header, rows))
    };
    read().map_err(|fault: Fault| fault.in_named(&name)).map(|(header, rows)| (name, header, rows))
}

/// Calls `visit` with each value of a `frame` that has one column, as a log would name it.
pub(crate) fn first_column(frame: &Frame, mut visit: impl FnMut(&str)) -> Result<()> {
    let mut sink = EachRow(Vec::new(), |_, values: &mut Vec<String>| visit(values.first().map_or("", String::as_str)));
    (0..frame.part_count())
        .try_for_each(|part| frame.parse(part, &mut sink))
        .map_err(|fault| fault.in_named(Source::FRAME))
}
