//! Tables that come as columns: data frames, and Parquet files. A row is a line.

use std::borrow::Cow;

use super::ReadOptions;
use super::batch::Batch;
use super::json_lines::JsonLines;
use super::layout::Layout;
use super::plan::{Opened, Plan, settle_rules};
use super::text::{Block, Fault};
use crate::Progress;
use crate::log::names::Strings;
use crate::log::record::RecordSink;
use crate::log::times::time_text;
use crate::log::{Clock, Unit};
use crate::words::quoted;

/// Columns and rules are chosen by so many rows.
const HEAD_ROWS: usize = 1000;

/// Some consecutive rows of a table, whose columns are made only if they are needed, on any thread.
pub trait FrameRows: Send {
    /// The number of rows.
    fn count(&self) -> usize;

    /// At least the first `count` values of the column with this `index`, or why they cannot be had.
    fn column(&self, index: usize, count: usize) -> Result<FrameColumn, String>;
}

/// The values of one column of [`FrameRows`].
#[derive(Clone, Debug)]
pub struct FrameColumn(Values);

#[derive(Clone, Debug)]
enum Values {
    Texts(Strings),
    Moments(Unit, Vec<Option<(i64, Option<i16>)>>),
}

impl FrameColumn {
    /// Values as a CSV file would spell them. A missing one is empty.
    pub fn texts(values: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(Values::Texts(values.into_iter().collect()))
    }

    /// Bytes as text if they are that, and otherwise in hexadecimal, with a UUID's dashes if there are sixteen.
    pub fn bytes<'a>(values: impl IntoIterator<Item = Option<&'a [u8]>>) -> Self {
        Self::texts(values.into_iter().map(|bytes| bytes_text(bytes.unwrap_or_default())))
    }

    /// Times since 1970, in seconds with so many `decimals`. Each has its zone's offset in minutes, or is local.
    pub fn moments(decimals: u8, values: impl IntoIterator<Item = Option<(i64, Option<i16>)>>) -> Self {
        Self(Values::Moments(Unit { decimals: decimals.min(9), seconds: true }, values.into_iter().collect()))
    }

    pub(super) fn len(&self) -> usize {
        match &self.0 {
            Values::Texts(texts) => texts.len(),
            Values::Moments(_, moments) => moments.len(),
        }
    }

    pub(crate) fn text(&self, row: usize) -> Cow<'_, str> {
        match &self.0 {
            Values::Texts(texts) => texts.get(row).into(),
            Values::Moments(unit, moments) => moments[row]
                .map(|(ticks, offset)| time_text(Clock::Calendar, *unit, ticks, offset))
                .unwrap_or_default()
                .into(),
        }
    }
}

fn bytes_text(bytes: &[u8]) -> Cow<'_, str> {
    if let Some(text) =
        str::from_utf8(bytes).ok().filter(|text| !text.contains(|c: char| c.is_control() && !c.is_whitespace()))
    {
        return text.into();
    }
    let digits = bytes.iter().enumerate().map(|(at, byte)| {
        format!("{}{byte:02x}", if bytes.len() == 16 && [4, 6, 8, 10].contains(&at) { "-" } else { "" })
    });
    digits.collect::<String>().into()
}

fn column(rows: &impl FrameRows, names: &[String], index: usize, count: usize) -> Result<FrameColumn, Fault> {
    let made = rows
        .column(index, count)
        .and_then(|made| (made.len() >= count).then_some(made).ok_or("it is too short".to_owned()));
    made.map_err(|problem| Fault::in_file(format!("the column {} cannot be read: {problem}", quoted(&names[index]))))
}

/// Decides how to read a table with these `names`, as for its `first` rows in JSON Lines.
pub(super) fn open(
    name: &str,
    names: &[String],
    first: Option<&impl FrameRows>,
    options: &ReadOptions,
    progress: &dyn Progress,
) -> Result<Opened, Fault> {
    let mut text = String::new();
    if let Some(first) = first {
        let count = first.count().min(HEAD_ROWS);
        let columns: Vec<FrameColumn> =
            (0..names.len()).map(|index| column(first, names, index, count)).collect::<Result<_, _>>()?;
        for row in 0..count {
            let field = |(name, column): (&String, &FrameColumn)| {
                format!("{}:{}", serde_json::json!(name), serde_json::json!(column.text(row)))
            };
            text += &format!("{{{}}}\n", names.iter().zip(&columns).map(field).collect::<Vec<_>>().join(","));
        }
    }
    if let Some((_, twice)) = names.iter().enumerate().find(|(at, name)| names[..*at].contains(name)) {
        return Err(Fault::in_file(format!("two columns are called {}; rename one", quoted(twice))));
    }
    let head = Block { text: &text, first_line: 1, is_first: true, is_last: true };
    Opened::new(name, Layout::JsonLines(JsonLines), head, settle_rules(options).map_err(Fault::Other)?, progress)
}

/// The records of `rows`, which come after so many `earlier` ones.
pub(super) fn parse<'a>(
    rows: &impl FrameRows,
    earlier: u64,
    names: &[String],
    plan: &'a Plan,
) -> Result<Batch<'a>, Fault> {
    let (mut batch, mut columns) = (Batch::new(plan), Vec::new());
    for (index, name) in names.iter().enumerate() {
        let key = batch.key(name);
        if batch.heeds(key) {
            columns.push((key, batch.is_only_time(key), column(rows, names, index, rows.count())?));
        }
    }
    for (row, line) in (0..rows.count()).zip(earlier + 1..) {
        let read = columns.iter().try_for_each(|(key, is_time, column)| match &column.0 {
            Values::Texts(texts) => batch.field(*key, texts.get(row)),
            Values::Moments(unit, moments) if *is_time => {
                moments[row].map_or(Ok(()), |(ticks, offset)| batch.times.push_moment(ticks, unit.decimals, offset))
            }
            Values::Moments(..) => batch.field(*key, &column.text(row)),
        });
        read.and_then(|()| batch.end_record(line)).map_err(Fault::at(line))?;
    }
    Ok(batch)
}
