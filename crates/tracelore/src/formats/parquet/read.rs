//! A Parquet file as columns, a batch of rows at a time.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::Result;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use crate::formats::frame::{FrameColumn, FrameRows};
use crate::formats::text::Fault;
use crate::log::decimal::Decimal;
use crate::log::times::time_text;
use crate::log::{Clock, Unit};

const BATCH_ROWS: usize = 16_384;
/// A file may hold this many rows, and this many more for each of its bytes.
const FREE_ROWS: i64 = 1_000_000;
const ROWS_PER_BYTE: i64 = 50;

pub(in crate::formats) struct ParquetRows {
    file: SerializedFileReader<bytes::Bytes>,
    next_group: usize,
    /// The columns of the current row group that are not lists, with their indices.
    readers: Vec<(usize, ColumnReader)>,
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the Parquet file cannot be read ({error}); copy or export it again")
}

/// The decoders panic on some damaged pages.
fn unpanicked<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(damaged("a page is damaged")))
}

fn decimals(unit: &TimeUnit) -> u8 {
    match unit {
        TimeUnit::MILLIS => 3,
        TimeUnit::MICROS => 6,
        TimeUnit::NANOS => 9,
    }
}

/// The decimals of a column of times since 1970, and whether they are in UTC.
fn moment_scale(column: &ColumnDescriptor) -> Option<(u8, bool)> {
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(kind)), _) => Some((decimals(&kind.unit), kind.is_adjusted_to_u_t_c)),
        (_, ConvertedType::TIMESTAMP_MILLIS) => Some((3, true)),
        (_, ConvertedType::TIMESTAMP_MICROS) => Some((6, true)),
        _ => None,
    }
}

/// A whole number as what its column says that it stands for.
fn number(column: &ColumnDescriptor, value: i64) -> String {
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Time(kind)), _) => {
            let unit = Unit { decimals: decimals(&kind.unit), seconds: true };
            time_text(Clock::Calendar, unit, value, None).split_off("1970-01-01T".len())
        }
        (_, ConvertedType::DATE) => {
            time_text(Clock::Calendar, Unit { decimals: 0, seconds: true }, value * 86_400, None)
                .replace("T00:00:00", "")
        }
        (_, ConvertedType::DECIMAL) => scaled(value.into(), column),
        (_, ConvertedType::UINT_64) => (value as u64).to_string(),
        (_, ConvertedType::UINT_32) => (value as u32).to_string(),
        _ => value.to_string(),
    }
}

fn scaled(digits: i128, column: &ColumnDescriptor) -> String {
    let text = format!("{digits}e-{}", column.type_scale().max(0));
    Decimal::parse(&text).map_or(text, |number| number.to_string())
}

fn bytes<'a>(column: &ColumnDescriptor, bytes: &'a [u8]) -> Cow<'a, str> {
    if column.converted_type() == ConvertedType::DECIMAL && bytes.len() <= 16 {
        let sign = bytes.first().map_or(0, |&first| i128::from(first as i8) >> 8);
        return scaled(bytes.iter().fold(sign, |digits, &byte| digits << 8 | i128::from(byte)), column).into();
    }
    let text = str::from_utf8(bytes).ok().filter(|_| column.logical_type_ref() != Some(&LogicalType::Uuid));
    text.map_or_else(|| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into(), Cow::Borrowed)
}

/// A batch of one column's values, decoded but not yet spelled out, which is left to any thread that needs them.
pub(in crate::formats) struct Decoded {
    rows: usize,
    spell: Box<dyn Fn() -> FrameColumn + Send>,
}

/// The next batch of a column, which `make` is to spell out.
fn batch<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: ColumnDescPtr,
    make: impl Fn(&ColumnDescriptor, &mut dyn Iterator<Item = Option<&T::T>>) -> FrameColumn + Send + 'static,
) -> Result<Decoded> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    let (rows, ..) = reader.read_records(BATCH_ROWS, Some(&mut levels), None, &mut values)?;
    let spell = move || {
        let mut values = values.iter();
        let is_present = |row: usize| levels.get(row).is_none_or(|&level| level == column.max_def_level());
        make(&column, &mut (0..rows).map(|row| is_present(row).then(|| values.next()).flatten()))
    };
    Ok(Decoded { rows, spell: Box::new(spell) })
}

fn texts<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: ColumnDescPtr,
    text: impl for<'a> Fn(&ColumnDescriptor, &'a T::T) -> Cow<'a, str> + Send + 'static,
) -> Result<Decoded> {
    batch(reader, column, move |column, values| {
        FrameColumn::texts(values.map(|value| value.map(|value| text(column, value)).unwrap_or_default()))
    })
}

fn next_values(reader: &mut ColumnReader, column: ColumnDescPtr) -> Result<Decoded> {
    // Data frames write NaN where a number is missing.
    let real = |text: String| Cow::from(if text == "NaN" { String::new() } else { text });
    match (reader, moment_scale(&column)) {
        (ColumnReader::Int64ColumnReader(reader), Some((decimals, is_utc))) => {
            batch(reader, column, move |_, values| {
                FrameColumn::moments(decimals, values.map(|value| Some((*value?, is_utc.then_some(0)))))
            })
        }
        (ColumnReader::Int96ColumnReader(reader), _) => batch(reader, column, move |_, values| {
            FrameColumn::moments(9, values.map(|value| Some((value?.to_nanos(), Some(0)))))
        }),
        (ColumnReader::BoolColumnReader(reader), _) => texts(reader, column, |_, value| value.to_string().into()),
        (ColumnReader::Int32ColumnReader(reader), _) => {
            texts(reader, column, |column, &value| number(column, value.into()).into())
        }
        (ColumnReader::Int64ColumnReader(reader), _) => {
            texts(reader, column, |column, &value| number(column, value).into())
        }
        (ColumnReader::FloatColumnReader(reader), _) => texts(reader, column, move |_, value| real(value.to_string())),
        (ColumnReader::DoubleColumnReader(reader), _) => texts(reader, column, move |_, value| real(value.to_string())),
        (ColumnReader::ByteArrayColumnReader(reader), _) => {
            texts(reader, column, |column, value| bytes(column, value.data()))
        }
        (ColumnReader::FixedLenByteArrayColumnReader(reader), _) => {
            texts(reader, column, |column, value| bytes(column, value.data()))
        }
    }
}

impl FrameRows for Vec<Decoded> {
    fn count(&self) -> usize {
        self.iter().map(|column| column.rows).min().unwrap_or(0)
    }

    fn column(&self, index: usize, _: usize) -> Result<FrameColumn, String> {
        unpanicked(|| Ok((self[index].spell)()))
    }
}

impl ParquetRows {
    pub fn new(bytes: Vec<u8>) -> Result<Self, Fault> {
        let limit = FREE_ROWS + ROWS_PER_BYTE * bytes.len() as i64;
        let file =
            SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(|error| Fault::in_file(damaged(error)))?;
        if file.metadata().row_groups().iter().fold(0_i64, |rows, group| rows.saturating_add(group.num_rows())) > limit
        {
            return Err(Fault::in_file(format!(
                "it has more than the limit of {ROWS_PER_BYTE} rows for each of its bytes; convert it to CSV"
            )));
        }
        Ok(Self { file, next_group: 0, readers: Vec::new() })
    }

    /// The names of the columns that are read, and of those that are lists or maps, which are not.
    pub fn names(&self) -> (Vec<String>, Vec<String>) {
        let columns = || self.file.metadata().file_metadata().schema_descr().columns().iter();
        let flat = columns().filter(|column| column.max_rep_level() == 0).map(|column| column.path().string());
        (
            flat.collect(),
            columns()
                .filter(|column| column.max_rep_level() > 0)
                .map(|column| column.path().parts()[0].clone())
                .collect(),
        )
    }

    /// The next rows, or none at the end of the file.
    fn next_batch(&mut self) -> Result<Vec<Decoded>> {
        let schema = self.file.metadata().file_metadata().schema_descr_ptr();
        loop {
            let column = |(index, reader): &mut (usize, ColumnReader)| next_values(reader, schema.column(*index));
            let columns: Vec<Decoded> = self.readers.iter_mut().map(column).collect::<Result<_>>()?;
            if columns.count() > 0 || self.next_group == self.file.num_row_groups() {
                return Ok(columns);
            }
            let group = self.file.get_row_group(self.next_group)?;
            let flat = (0..schema.num_columns()).filter(|&index| schema.column(index).max_rep_level() == 0);
            self.readers = flat.map(|index| Ok((index, group.get_column_reader(index)?))).collect::<Result<_>>()?;
            self.next_group += 1;
        }
    }
}

impl Iterator for ParquetRows {
    type Item = Result<Vec<Decoded>, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = unpanicked(|| self.next_batch().map_err(damaged)).map_err(Fault::in_file);
        batch.map(|columns| (columns.count() > 0).then_some(columns)).transpose()
    }
}
