//! Tables that go with a log, such as its labels.

use std::path::Path;

use super::ReadOptions;
use super::delimited::Delimited;
use super::parser::Parser;
use super::text::{Fault, Text};
use crate::input;
use crate::log::record::{Key, Problem, RecordSink};

/// A row's line and values.
type Row = (u64, Vec<String>);

/// Reads a table that is not a log: its name for messages, its header, and its rows at the header's width.
pub(crate) fn read_small_table(path: &Path) -> crate::Result<(String, Vec<String>, Vec<Row>)> {
    #[derive(Default)]
    struct Rows(Vec<Row>, Vec<String>);

    impl RecordSink for Rows {
        fn key(&mut self, _: &str) -> Key {
            Key(0)
        }

        fn begin_case(&mut self, _: Option<&str>) {}

        fn field(&mut self, _: Key, value: &str) -> Result<(), Problem> {
            self.1.push(value.trim().to_owned());
            Ok(())
        }

        fn end_record(&mut self, line: u64) -> Result<(), Problem> {
            self.0.push((line, std::mem::take(&mut self.1)));
            Ok(())
        }
    }

    let (name, file) = input::open(path)?;
    let read = || {
        let (raw, mut rows) = (Text::open(file)?.peek(|_| None)?, Rows::default());
        let whole = raw.decode()?;
        let table =
            Delimited::find(whole, &ReadOptions::default(), true).ok_or_else(|| Fault::in_file("the file is empty"))?;
        table.parse(whole, &mut rows)?;
        let header = table.field_names(whole)?;
        rows.0.iter_mut().for_each(|(_, row)| row.resize(header.len(), String::new()));
        Ok((header, rows.0))
    };
    read().map_err(|fault: Fault| fault.in_named(&name)).map(|(header, rows)| (name, header, rows))
}
