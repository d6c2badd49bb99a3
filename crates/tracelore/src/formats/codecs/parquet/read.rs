//! A Parquet file as runs of rows, which threads decode side by side.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, TimeUnit};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::basic::Type;

use crate::formats::codecs::frame::{is_unnamed_index, read_batch};
use crate::formats::codecs::{Conventions, TableParser};
use crate::formats::source::Fault;
use crate::log::record::RecordSink;
use crate::words::quoted;

/// Each run reads its columns' dictionaries again, so it must be long.
const RUN_ROWS: usize = 1 << 17;
const BATCH_ROWS: usize = 4096;
/// A file may hold this many rows, and this many more for each of its bytes.
const FREE_ROWS: usize = 1_000_000;
const ROWS_PER_BYTE: usize = 50;

pub struct ParquetFile {
    bytes: Bytes,
    metadata: ArrowReaderMetadata,
    runs: Vec<Run>,
    rows: usize,
}

struct Run {
    group: usize,
    /// Within the group.
    rows: Range<usize>,
    rows_before: usize,
}

fn damaged(error: impl std::fmt::Display) -> Fault {
    Fault::in_file(format!("the Parquet file cannot be read ({error}); copy or export it again"))
}

/// The decoders panic on some damaged files.
fn without_panics<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(damaged("a page is damaged")))
}

/// The file's metadata, with the types that its columns are best decoded as.
fn metadata(bytes: &Bytes) -> parquet::errors::Result<ArrowReaderMetadata> {
    let found = ArrowReaderMetadata::load(bytes, ArrowReaderOptions::new())?;
    let stored = found.parquet_schema().root_schema().get_fields();
    let fields = found.schema().fields().iter().zip(stored).map(|(field, stored)| {
        let kind = match field.data_type() {
            // Spark's times are in UTC, and may lie beyond the years that nanoseconds reach.
            _ if stored.is_primitive() && stored.get_physical_type() == Type::INT96 => {
                DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()))
            }
            // Views point into the pages, so no text is copied.
            DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
            other => other.clone(),
        };
        Field::clone(field).with_data_type(kind)
    });
    let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields.collect::<Vec<_>>())));
    ArrowReaderMetadata::try_new(found.metadata().clone(), options)
}

impl ParquetFile {
    pub fn open(bytes: Bytes) -> Result<Self, Fault> {
        let (metadata, mut runs, mut rows) = (without_panics(|| metadata(&bytes).map_err(damaged))?, Vec::new(), 0);
        for (group, found) in metadata.metadata().row_groups().iter().enumerate() {
            let count = usize::try_from(found.num_rows()).map_err(damaged)?;
            if count > FREE_ROWS + ROWS_PER_BYTE * bytes.len() - rows {
                return Err(Fault::in_file(format!(
                    "it has more than the limit of {ROWS_PER_BYTE} rows for each of its bytes; convert it to CSV"
                )));
            }
            let run = |start: usize| Run { group, rows: start..count.min(start + RUN_ROWS), rows_before: rows + start };
            runs.extend((0..count).step_by(RUN_ROWS).map(run));
            rows += count;
        }
        Ok(Self { bytes, metadata, runs, rows })
    }

    /// The index and the name of each column that is not in a list.
    fn flat_columns(&self) -> impl Iterator<Item = (usize, String)> {
        let columns = self.metadata.parquet_schema().columns().iter().enumerate();
        let flat = columns.filter(|(_, column)| column.max_rep_level() == 0);
        flat.map(|(index, column)| (index, column.path().string())).filter(|(_, name)| !is_unnamed_index(name))
    }
}

impl TableParser for ParquetFile {
    fn part_count(&self) -> usize {
        self.runs.len()
    }

    fn line_count(&self) -> u64 {
        self.rows as u64
    }

    fn parse(&self, part: usize, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let Run { group, ref rows, mut rows_before } = self.runs[part];
        let wanted = self.flat_columns().filter_map(|(index, name)| {
            let key = sink.key(&name);
            sink.heeds(key).then_some(index)
        });
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(self.bytes.clone(), self.metadata.clone())
            .with_projection(ProjectionMask::leaves(self.metadata.parquet_schema(), wanted))
            .with_row_groups(vec![group])
            .with_offset(rows.start)
            .with_limit(rows.len())
            .with_batch_size(BATCH_ROWS);
        without_panics(|| {
            for batch in reader.build().map_err(damaged)? {
                let batch = batch.map_err(damaged)?;
                read_batch(&batch, rows_before as u64, sink)?;
                rows_before += batch.num_rows();
            }
            Ok(())
        })
    }

    fn conventions(&self) -> Conventions {
        let lists = self.metadata.parquet_schema().columns().iter().filter(|column| column.max_rep_level() > 0);
        let omission = |name: &str| format!("The column {} holds lists, and is not read.", quoted(name));
        Conventions {
            header: Some(self.flat_columns().map(|(_, name)| name).collect()),
            omissions: lists.map(|column| omission(&column.path().parts()[0])).collect(),
            ..Conventions::default()
        }
    }
}
