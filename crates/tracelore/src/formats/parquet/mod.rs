//! Apache Parquet.

mod read;
mod write;

pub(super) use read::ParquetRows;
pub(super) use write::write;
