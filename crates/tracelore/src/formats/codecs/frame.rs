//! Arrow's record batches, which data frames and Parquet files come as.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::{Date32Type, Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, Date32Array, Float64Array, Int64Array, RecordBatch, StringViewArray};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, SchemaRef, TimeUnit};
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;

use super::{Codec, Conventions, Fields, TableParser};
use crate::formats::source::Fault;
use crate::log::decimal::{Decimal, power_of_ten};
use crate::log::record::{Key, Problem, RecordSink, Typed};
use crate::log::times::offset_minutes;
use crate::words::quoted;

pub const CODEC: Codec = Codec { fields: Fields::InHeader, ..Codec::DEFAULT };

/// Small enough to stay in a core's cache.
const PART_ROWS: usize = 16_384;

/// A table in memory, for [`read_frame`](crate::formats::read_frame). A row counts as a line, and the fields of a
/// struct get dotted names.
#[derive(Clone, Debug)]
pub struct Frame {
    names: Vec<String>,
    /// Slices of the batches, each with the number of rows before it.
    parts: Vec<(u64, RecordBatch)>,
    rows: u64,
}

impl Frame {
    /// The table of these `batches`, whose data is not copied.
    pub fn new(schema: SchemaRef, batches: &[RecordBatch]) -> Self {
        let names = flat_columns(&RecordBatch::new_empty(schema)).into_iter().map(|(name, _)| name).collect();
        let mut frame = Self { names, parts: Vec::new(), rows: 0 };
        for batch in batches {
            for start in (0..batch.num_rows()).step_by(PART_ROWS) {
                frame
                    .parts
                    .push((frame.rows + start as u64, batch.slice(start, PART_ROWS.min(batch.num_rows() - start))));
            }
            frame.rows += batch.num_rows() as u64;
        }
        frame
    }
}

impl TableParser for Frame {
    fn part_count(&self) -> usize {
        self.parts.len()
    }

    fn line_count(&self) -> u64 {
        self.rows
    }

    fn parse(&self, part: usize, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let (rows_before, batch) = &self.parts[part];
        read_batch(batch, *rows_before, sink)
    }

    fn conventions(&self) -> Conventions {
        Conventions { header: Some(self.names.clone()), ..Conventions::default() }
    }
}

/// pandas stores an index that has no name as such a column.
pub fn is_unnamed_index(name: &str) -> bool {
    name.starts_with("__index_level_")
}

fn flat_columns(batch: &RecordBatch) -> Vec<(String, ArrayRef)> {
    fn add(name: String, array: &ArrayRef, found: &mut Vec<(String, ArrayRef)>) {
        match array.as_struct_opt().map(|parts| parts.flatten()) {
            Some((fields, arrays)) => {
                fields
                    .iter()
                    .zip(&arrays)
                    .for_each(|(field, array)| add(format!("{name}.{}", field.name()), array, found));
            }
            None if is_unnamed_index(&name) => {}
            None => found.push((name, array.clone())),
        }
    }
    let mut found = Vec::new();
    batch
        .schema()
        .fields()
        .iter()
        .zip(batch.columns())
        .for_each(|(field, array)| add(field.name().clone(), array, &mut found));
    found
}

/// Gives `sink` a record for each row of `batch`.
pub fn read_batch(batch: &RecordBatch, rows_before: u64, sink: &mut impl RecordSink) -> Result<(), Fault> {
    let mut columns = Vec::new();
    for (name, array) in flat_columns(batch) {
        let key = sink.key(&name);
        if sink.heeds(key) {
            let unreadable = |error| Fault::in_file(format!("the column {} cannot be read: {error}", quoted(&name)));
            columns.push((key, array.logical_nulls(), Column::of(&array).map_err(unreadable)?));
        }
    }
    for (row, line) in (0..batch.num_rows()).zip(rows_before + 1..) {
        let mut filled = columns.iter().filter(|(_, nulls, _)| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)));
        let read = filled.try_for_each(|(key, _, column)| column.give(row, *key, sink));
        read.and_then(|()| sink.end_record(line)).map_err(Fault::at(line))?;
    }
    Ok(())
}

/// An array as one of the few types that a log tells apart.
enum Column {
    Texts(StringViewArray),
    Wholes(Int64Array),
    Floats(Float64Array),
    Dates(Date32Array),
    /// `offsets` is empty if the times are local.
    Moments {
        ticks: Int64Array,
        decimals: u8,
        offsets: Vec<i16>,
    },
    Lengths {
        ticks: Int64Array,
        decimals: u8,
    },
}

impl Column {
    fn of(array: &dyn Array) -> Result<Self, ArrowError> {
        let wholes = || cast(array, &DataType::Int64).map(|wholes| wholes.as_primitive::<Int64Type>().clone());
        Ok(match array.data_type() {
            DataType::Dictionary(_, values) => Self::of(&cast(array, values)?)?,
            DataType::Timestamp(unit, zone) => {
                let (ticks, decimals) = (wholes()?, decimals(*unit));
                let offsets = zone.as_deref().map(|zone| offsets(ticks.values(), decimals, zone)).transpose()?;
                Self::Moments { ticks, decimals, offsets: offsets.unwrap_or_default() }
            }
            DataType::Duration(unit) => Self::Lengths { ticks: wholes()?, decimals: decimals(*unit) },
            DataType::Date32 => Self::Dates(array.as_primitive::<Date32Type>().clone()),
            DataType::Float64 => Self::Floats(array.as_primitive::<Float64Type>().clone()),
            // Widening 0.1 directly would give 0.10000000149.
            DataType::Float16 | DataType::Float32 => {
                Self::of(&cast(&cast(array, &DataType::Utf8)?, &DataType::Float64)?)?
            }
            kind if kind.is_integer() && *kind != DataType::UInt64 => Self::Wholes(wholes()?),
            DataType::FixedSizeBinary(_) | DataType::Binary | DataType::LargeBinary | DataType::BinaryView => {
                let bytes = cast(array, &DataType::LargeBinary)?;
                Self::Texts(bytes.as_binary::<i64>().iter().map(|bytes| bytes.map(bytes_text)).collect())
            }
            kind if kind.is_nested() => {
                let formatter = ArrayFormatter::try_new(array, &FormatOptions::default())?;
                Self::Texts((0..array.len()).map(|row| formatter.value(row).try_to_string().ok()).collect())
            }
            _ => Self::Texts(cast(array, &DataType::Utf8View)?.as_string_view().clone()),
        })
    }

    #[inline]
    fn give(&self, row: usize, key: Key, sink: &mut impl RecordSink) -> Result<(), Problem> {
        let value = match *self {
            Self::Texts(ref texts) => return sink.field(key, texts.value(row)),
            // Data frames write NaN where a number is missing.
            Self::Floats(ref numbers) if numbers.value(row).is_nan() => return Ok(()),
            Self::Floats(ref numbers) => Typed::Float(numbers.value(row)),
            Self::Wholes(ref numbers) => Typed::Whole(numbers.value(row)),
            Self::Dates(ref days) => Typed::Date(days.value(row)),
            Self::Moments { ref ticks, decimals, ref offsets } => {
                Typed::Moment { ticks: ticks.value(row), decimals, offset: offsets.get(row).copied() }
            }
            Self::Lengths { ref ticks, decimals } => Typed::Seconds(Decimal::new(ticks.value(row), decimals)),
        };
        sink.typed(key, value)
    }
}

fn decimals(unit: TimeUnit) -> u8 {
    match unit {
        TimeUnit::Second => 0,
        TimeUnit::Millisecond => 3,
        TimeUnit::Microsecond => 6,
        TimeUnit::Nanosecond => 9,
    }
}

/// The minutes that `zone` is ahead of UTC at each of the times.
fn offsets(ticks: &[i64], decimals: u8, zone: &str) -> Result<Vec<i16>, ArrowError> {
    let zone =
        DateTimeParser::new().parse_time_zone(zone).map_err(|error| ArrowError::ParseError(error.to_string()))?;
    if let Ok(offset) = zone.to_fixed_offset() {
        return Ok(vec![offset_minutes(Some(offset)); ticks.len()]);
    }
    let at = |ticks: &i64| Timestamp::from_second(ticks.div_euclid(power_of_ten(decimals))).unwrap_or_default();
    Ok(ticks.iter().map(|ticks| offset_minutes(Some(zone.to_offset(at(ticks))))).collect())
}

/// Bytes as text if they are that, and otherwise in hexadecimal, with a UUID's dashes if there are sixteen.
fn bytes_text(bytes: &[u8]) -> Cow<'_, str> {
    let is_legible = |text: &&str| !text.contains(|c: char| c.is_control() && !c.is_whitespace());
    let digits = bytes.iter().enumerate().map(|(at, byte)| {
        format!("{}{byte:02x}", if bytes.len() == 16 && [4, 6, 8, 10].contains(&at) { "-" } else { "" })
    });
    str::from_utf8(bytes).ok().filter(is_legible).map_or_else(|| digits.collect::<String>().into(), Cow::Borrowed)
}
