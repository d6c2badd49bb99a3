//! Apache Parquet.

mod read;
mod write;

pub(super) use read::JsonRows;
pub(super) use write::write;
