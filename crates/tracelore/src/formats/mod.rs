//! Reading and writing logs.
//!
//! A file is cut into blocks of text that end between records. Each format parses a block into a batch of columns,
//! on any thread, and one builder joins the batches in file order and groups their events into cases.

mod batch;
mod builder;
mod columns;
mod conll;
mod delimited;
mod excerpts;
mod fasta;
mod feed;
mod frame;
mod json_array;
mod json_lines;
mod json_plain;
mod layout;
mod line_patterns;
mod links;
mod logfmt;
mod options;
mod parquet;
mod parser;
mod plan;
mod raw;
mod read;
mod recognise;
mod rows;
mod sequences;
mod sheet;
mod small_table;
mod strings;
mod tacview;
mod text;
mod times;
mod write;
mod xes;
mod xml;

use std::path::Path;

pub use excerpts::excerpts;
pub(crate) use feed::{Chunk, Feed};
pub use frame::{FrameColumn, FrameRows};
pub use options::{ReadOptions, RuleChoice};
pub use read::{read, read_frame, read_from};
pub use sequences::{EventType, Sequences};
pub(crate) use small_table::read_small_table;
pub use write::write;

use crate::log::Format;

/// The format that a file's extension stands for, looking past `.gz` and `.zst`.
pub fn format_of_name(path: &Path) -> Option<Format> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    match name.trim_end_matches(".gz").trim_end_matches(".zst").rsplit_once('.')?.1 {
        "ndjson" => Some(Format::JsonLines),
        "fa" | "faa" | "fna" => Some(Format::Fasta),
        "dat" => Some(Format::Abbadingo),
        "text" | "frame" => None,
        "pq" => Some(Format::Parquet),
        extension => extension.parse().ok(),
    }
}
