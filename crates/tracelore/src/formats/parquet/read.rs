//! A Parquet file as JSON Lines, made a batch of rows at a time. Line numbers are row numbers.

use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::Result;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use crate::formats::text::Fault;
use crate::log::decimal::Decimal;
use crate::log::names::Strings;
use crate::log::times::time_text;
use crate::log::{Clock, Unit};

const BATCH_ROWS: usize = 4096;
/// A file may hold this many rows, and this many more for each of its bytes.
const FREE_ROWS: i64 = 1_000_000;
const ROWS_PER_BYTE: i64 = 50;

pub(in crate::formats) struct JsonRows {
    file: SerializedFileReader<bytes::Bytes>,
    next_group: usize,
    /// The columns of the current row group that are not lists, with their indices.
    readers: Vec<(usize, ColumnReader)>,
    ready: Cursor<Vec<u8>>,
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the Parquet file cannot be read ({error}); copy or export it again")
}

/// A whole number as what its column says that it stands for.
fn number(column: &ColumnDescriptor, value: i64) -> String {
    let moment = |decimals: u8, is_utc: bool| {
        time_text(Clock::Calendar, Unit { decimals, seconds: true }, value, is_utc.then_some(0))
    };
    let decimals = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 3,
        TimeUnit::MICROS => 6,
        TimeUnit::NANOS => 9,
    };
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(kind)), _) => moment(decimals(&kind.unit), kind.is_adjusted_to_u_t_c),
        (Some(LogicalType::Time(kind)), _) => moment(decimals(&kind.unit), false).split_off("1970-01-01T".len()),
        (_, ConvertedType::TIMESTAMP_MILLIS) => moment(3, true),
        (_, ConvertedType::TIMESTAMP_MICROS) => moment(6, true),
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

fn bytes(column: &ColumnDescriptor, bytes: &[u8]) -> String {
    if column.converted_type() == ConvertedType::DECIMAL && bytes.len() <= 16 {
        let sign = bytes.first().map_or(0, |&first| i128::from(first as i8) >> 8);
        return scaled(bytes.iter().fold(sign, |digits, &byte| digits << 8 | i128::from(byte)), column);
    }
    let text = str::from_utf8(bytes).ok().filter(|_| column.logical_type_ref() != Some(&LogicalType::Uuid));
    text.map_or_else(|| bytes.iter().map(|byte| format!("{byte:02x}")).collect(), str::to_owned)
}

/// The next batch of a column, with an empty text for each null.
fn batch<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    text: impl Fn(&T::T) -> String,
) -> Result<Strings> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    let (rows, ..) = reader.read_records(BATCH_ROWS, Some(&mut levels), None, &mut values)?;
    let mut values = values.iter();
    let is_present = |row: usize| levels.get(row).is_none_or(|&level| level == column.max_def_level());
    Ok((0..rows).map(|row| is_present(row).then(|| values.next()).flatten().map(&text).unwrap_or_default()).collect())
}

fn texts(reader: &mut ColumnReader, column: &ColumnDescriptor) -> Result<Strings> {
    // Data frames write NaN where a number is missing.
    let real = |text: String| if text == "NaN" { String::new() } else { text };
    match reader {
        ColumnReader::BoolColumnReader(reader) => batch(reader, column, bool::to_string),
        ColumnReader::Int32ColumnReader(reader) => batch(reader, column, |&value| number(column, value.into())),
        ColumnReader::Int64ColumnReader(reader) => batch(reader, column, |&value| number(column, value)),
        ColumnReader::Int96ColumnReader(reader) => batch(reader, column, |value| {
            time_text(Clock::Calendar, Unit { decimals: 9, seconds: true }, value.to_nanos(), Some(0))
        }),
        ColumnReader::FloatColumnReader(reader) => batch(reader, column, |value| real(value.to_string())),
        ColumnReader::DoubleColumnReader(reader) => batch(reader, column, |value| real(value.to_string())),
        ColumnReader::ByteArrayColumnReader(reader) => batch(reader, column, |value| bytes(column, value.data())),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            batch(reader, column, |value| bytes(column, value.data()))
        }
    }
}

impl JsonRows {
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
        Ok(Self { file, next_group: 0, readers: Vec::new(), ready: Cursor::default() })
    }

    /// The names of the columns that are lists or maps, which are not read.
    pub fn lists(&self) -> Vec<String> {
        let columns = self.file.metadata().file_metadata().schema_descr().columns().iter();
        columns.filter(|column| column.max_rep_level() > 0).map(|column| column.path().parts()[0].clone()).collect()
    }

    /// The next rows, or nothing at the end of the file.
    fn next_batch(&mut self) -> Result<Vec<u8>> {
        let schema = self.file.metadata().file_metadata().schema_descr_ptr();
        loop {
            let column = |(index, reader): &mut (usize, ColumnReader)| {
                let column = schema.column(*index);
                Ok((serde_json::Value::from(column.path().string()).to_string(), texts(reader, &column)?))
            };
            let columns: Vec<(String, Strings)> = self.readers.iter_mut().map(column).collect::<Result<_>>()?;
            let mut out = Vec::new();
            for row in 0..columns.iter().map(|(_, texts)| texts.len()).min().unwrap_or(0) {
                for (at, (name, texts)) in columns.iter().enumerate() {
                    out.extend([if at == 0 { "{" } else { "," }, name, ":"].into_iter().flat_map(str::bytes));
                    serde_json::to_writer(&mut out, texts.get(row)).map_err(io::Error::from)?;
                }
                out.extend(b"}\n");
            }
            if !out.is_empty() || self.next_group == self.file.num_row_groups() {
                return Ok(out);
            }
            let group = self.file.get_row_group(self.next_group)?;
            let flat = (0..schema.num_columns()).filter(|&index| schema.column(index).max_rep_level() == 0);
            self.readers = flat.map(|index| Ok((index, group.get_column_reader(index)?))).collect::<Result<_>>()?;
            self.next_group += 1;
        }
    }
}

impl Read for JsonRows {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            // The decoders panic on some damaged pages.
            let batch = catch_unwind(AssertUnwindSafe(|| self.next_batch()))
                .map_err(|_| io::Error::other(damaged("a page is damaged")))?;
            self.ready = Cursor::new(batch.map_err(|error| io::Error::other(damaged(error)))?);
        }
        self.ready.read(buffer)
    }
}
