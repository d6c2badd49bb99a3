//! Apache Parquet.

mod read;
mod write;

use super::{Codec, Fields, Format, Reader, Writer, rows};
use crate::Log;

pub const CODEC: Codec = Codec {
    extensions: &["parquet", "pq"],
    reader: Reader::Binary { signature: *b"PAR1", open: |bytes, _, _| Ok(Box::new(read::ParquetFile::open(bytes)?)) },
    writer: Some(Writer { write: |log, _, out| write::write(log, out), losses }),
    fields: Fields::InHeader,
    ..Codec::DEFAULT
};

fn losses(log: &Log, format: Format) -> Vec<String> {
    let has_offsets = log.times.as_ref().is_some_and(|times| times.offsets.iter().any(|&minutes| minutes != 0));
    let offsets = has_offsets.then(|| "Parquet holds times as UTC, without their offsets.".to_owned());
    offsets.into_iter().chain(rows::losses(log, format)).collect()
}
