//! Arrow's record batches as the library's frames.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::timezone::Tz;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use chrono::{DateTime, Offset, TimeZone};
use pyo3_arrow::PyTable;
use tracelore::formats::{FrameColumn, FrameRows};
use tracelore::log::Unit;

/// Small enough to stay in a core's cache.
const SLICE_ROWS: usize = 16_384;

/// A table that Python holds. Nothing is copied.
#[derive(Clone)]
pub struct Frame {
    pub names: Vec<String>,
    batches: Arc<[RecordBatch]>,
}

pub struct Slice(Vec<ArrayRef>);

/// The columns of `array`, which are the fields of a struct under dotted names, or else itself.
fn flatten(name: String, array: &ArrayRef, found: &mut Vec<(String, ArrayRef)>) {
    match array.as_struct_opt().map(|parts| parts.flatten()) {
        Some((fields, arrays)) => fields
            .iter()
            .zip(&arrays)
            .for_each(|(field, array)| flatten(format!("{name}.{}", field.name()), array, found)),
        // pandas adds an index that has no name as such a column.
        None if name.starts_with("__index_level_") => {}
        None => found.push((name, array.clone())),
    }
}

fn columns(batch: &RecordBatch) -> Vec<(String, ArrayRef)> {
    let mut found = Vec::new();
    batch
        .schema()
        .fields()
        .iter()
        .zip(batch.columns())
        .for_each(|(field, array)| flatten(field.name().clone(), array, &mut found));
    found
}

impl Frame {
    pub fn new(table: PyTable) -> Self {
        let (batches, schema) = table.into_inner();
        Self {
            names: columns(&RecordBatch::new_empty(schema)).into_iter().map(|(name, _)| name).collect(),
            batches: batches.into(),
        }
    }

    pub fn slices(&self) -> impl Iterator<Item = Slice> + Send {
        self.batches.iter().flat_map(|batch| {
            let (arrays, rows) = (columns(batch), batch.num_rows());
            (0..rows).step_by(SLICE_ROWS).map(move |start| {
                Slice(arrays.iter().map(|(_, array)| array.slice(start, SLICE_ROWS.min(rows - start))).collect())
            })
        })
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

fn moments(array: &dyn Array, decimals: u8, zone: Option<&str>) -> Result<FrameColumn, ArrowError> {
    let (zone, ticks) = (zone.map(str::parse::<Tz>).transpose()?, cast(array, &DataType::Int64)?);
    let (minute, mut latest) = (60 * 10_i64.pow(decimals.into()), (i64::MIN, 0));
    let mut offset = |zone: Tz, ticks: i64| {
        // Zones change on the minute, and neighbouring rows often share one.
        if latest.0 != ticks.div_euclid(minute) {
            let moment = DateTime::from_timestamp(ticks.div_euclid(minute).saturating_mul(60), 0)
                .unwrap_or_default()
                .naive_utc();
            latest = (
                ticks.div_euclid(minute),
                (zone.offset_from_utc_datetime(&moment).fix().local_minus_utc() / 60) as i16,
            );
        }
        latest.1
    };
    let values = ticks
        .as_primitive::<Int64Type>()
        .iter()
        .map(|ticks| Some((ticks?, zone.map(|zone| offset(zone, ticks.unwrap_or(0))))));
    Ok(FrameColumn::moments(decimals, values))
}

fn convert(array: &dyn Array) -> Result<FrameColumn, ArrowError> {
    Ok(match array.data_type() {
        DataType::Utf8 => FrameColumn::texts(array.as_string::<i32>().iter().map(Option::unwrap_or_default)),
        DataType::LargeUtf8 => FrameColumn::texts(array.as_string::<i64>().iter().map(Option::unwrap_or_default)),
        DataType::Utf8View => FrameColumn::texts(array.as_string_view().iter().map(Option::unwrap_or_default)),
        DataType::Null => FrameColumn::texts(std::iter::repeat_n("", array.len())),
        DataType::FixedSizeBinary(_) => FrameColumn::bytes(array.as_fixed_size_binary()),
        DataType::Binary => FrameColumn::bytes(array.as_binary::<i32>()),
        DataType::LargeBinary => FrameColumn::bytes(array.as_binary::<i64>()),
        DataType::BinaryView => FrameColumn::bytes(array.as_binary_view()),
        DataType::Dictionary(_, values) => convert(&cast(array, values)?)?,
        DataType::Timestamp(unit, zone) => moments(array, decimals(*unit), zone.as_deref())?,
        DataType::Duration(unit) => {
            let (unit, ticks) = (Unit { decimals: decimals(*unit), seconds: true }, cast(array, &DataType::Int64)?);
            FrameColumn::texts(
                ticks
                    .as_primitive::<Int64Type>()
                    .iter()
                    .map(|ticks| ticks.map(|ticks| unit.number(ticks)).unwrap_or_default()),
            )
        }
        // A column of whole numbers with gaps is one of floats in pandas, and must not gain a decimal point.
        DataType::Float64 => {
            let text = |value: Option<f64>| {
                value.filter(|value| !value.is_nan()).map(|value| value.to_string()).unwrap_or_default()
            };
            FrameColumn::texts(array.as_primitive::<Float64Type>().iter().map(text))
        }
        DataType::Float16 | DataType::Float32 => convert(&cast(&cast(array, &DataType::Utf8)?, &DataType::Float64)?)?,
        kind if !kind.is_nested() => convert(&cast(array, &DataType::Utf8)?)?,
        _ => {
            let formatter = ArrayFormatter::try_new(array, &FormatOptions::default())?;
            FrameColumn::texts((0..array.len()).map(|row| formatter.value(row).try_to_string().unwrap_or_default()))
        }
    })
}

impl FrameRows for Slice {
    fn count(&self) -> usize {
        self.0.first().map_or(0, |array| array.len())
    }

    fn column(&self, index: usize, count: usize) -> Result<FrameColumn, String> {
        convert(&self.0[index].slice(0, count)).map_err(|error| error.to_string())
    }
}
