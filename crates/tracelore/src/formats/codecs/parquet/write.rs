//! A log as Parquet, with the columns of its CSV. Times and lines are typed, and all else is text.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use crate::formats::codecs::rows::Rows;
use crate::log::decimal::power_of_ten;
use crate::log::names::Strings;
use crate::log::{Clock, Log};

const GROUP_ROWS: usize = 1 << 18;
const TIME: usize = 2;
const LINE: usize = 3;

fn put<T: DataType>(column: &mut SerializedColumnWriter, values: impl Iterator<Item = Option<T::T>>) -> Result<usize> {
    let mut levels = Vec::new();
    let values: Vec<T::T> = values.inspect(|value| levels.push(i16::from(value.is_some()))).flatten().collect();
    column.typed::<T>().write_batch(&values, Some(&levels), None)
}

/// The type of the time column, and what to multiply ticks by. None leaves it as text.
fn time_type(log: &Log) -> Option<(Option<LogicalType>, i64)> {
    let times = log.times.as_ref()?;
    let (decimals, is_utc) = (times.unit.decimals, !times.offsets.is_empty());
    let (logical, factor) = match times.clock {
        Clock::Calendar if decimals <= 6 => {
            (Some(LogicalType::timestamp(is_utc, TimeUnit::MICROS)), power_of_ten(6 - decimals))
        }
        Clock::Calendar => (Some(LogicalType::timestamp(is_utc, TimeUnit::NANOS)), power_of_ten(9 - decimals)),
        Clock::Number => ((decimals > 0).then(|| LogicalType::decimal(decimals.into(), 18)), 1),
        Clock::Delay => return None,
    };
    let fits = |ticks: &i64| {
        ticks.checked_mul(factor).is_some() && (times.clock == Clock::Calendar || ticks.abs() < power_of_ten(18))
    };
    times.ticks.iter().all(fits).then_some((logical, factor))
}

pub fn write(log: &Log, out: &mut dyn Write) -> io::Result<()> {
    let (rows, time) = (Rows::of(log), time_type(log));
    let field = |(index, name): (usize, &String)| {
        let (physical, logical) = match (index, &time) {
            (TIME, Some((logical, _))) => (Physical::INT64, logical.clone()),
            (LINE, _) => (Physical::INT64, None),
            _ => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        let field = Type::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
        let field = match &logical {
            Some(LogicalType::Decimal(kind)) => field.with_scale(kind.scale).with_precision(kind.precision),
            _ => field,
        };
        field.with_logical_type(logical).build().map(Arc::new)
    };
    let schema = Type::group_type_builder("log")
        .with_fields(rows.names.iter().enumerate().map(field).collect::<Result<_>>()?)
        .build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))?;
    let (mut columns, mut written) = (vec![Strings::default(); rows.names.len()], 0);
    rows.for_each(0..log.event_count(), |values| {
        columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
        let events = written..written + columns[0].len();
        if events.len() < GROUP_ROWS && events.end < log.event_count() {
            return Ok(());
        }
        let mut group = file.next_row_group()?;
        for (index, texts) in columns.iter_mut().map(std::mem::take).enumerate() {
            let mut column = group.next_column()?.expect("the schema has a field for each column");
            match (index, time.as_ref().zip(log.times.as_ref())) {
                (TIME, Some(((_, factor), times))) => {
                    put::<Int64Type>(&mut column, times.ticks[events.clone()].iter().map(|ticks| Some(ticks * factor)))
                }
                (LINE, _) => put::<Int64Type>(&mut column, texts.iter().map(|line| line.parse().ok())),
                _ => put::<ByteArrayType>(
                    &mut column,
                    texts.iter().map(|text| (!text.is_empty()).then(|| ByteArray::from(text))),
                ),
            }?;
            column.close()?;
        }
        written = events.end;
        Ok(group.close().map(drop)?)
    })?;
    out.write_all(&file.into_inner()?)
}
