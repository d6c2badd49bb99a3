//! Reading and writing logs.
//!
//! A file is cut into blocks of text that end between records. Each format parses a block into a batch of columns,
//! on any thread, and one builder joins the batches in file order and groups their events into cases.
//!
//! ```
//! use tracelore::Silent;
//! use tracelore::formats::{ReadOptions, read_from};
//!
//! let text = "Ticket no.;Status;Time\n7;new;31/03/2024 09:00\n7;closed;31/03/2024 09:30\n";
//! let log = read_from("tickets.csv", text.as_bytes(), &ReadOptions::default(), &Silent)?;
//! assert_eq!((log.case_name(0), log.event_name(1), log.delay(0, 1)), ("7", "closed", Some(1800)));
//! # Ok::<(), tracelore::Error>(())
//! ```

mod batch;
mod builder;
mod columns;
mod conll;
mod delimited;
mod excerpts;
mod fasta;
mod feed;
mod frame;
mod glance;
mod json_array;
mod json_lines;
mod json_plain;
mod layout;
mod line_patterns;
mod logfmt;
mod options;
mod parquet;
mod parser;
mod plan;
mod raw;
mod read;
mod recognise;
mod reconsider;
mod rows;
mod sequences;
mod sheet;
mod sheet_cells;
mod small_table;
mod strings;
mod tacview;
mod text;
mod times;
mod write;
mod xes;
mod xml;

use std::path::Path;

#[doc(hidden)]
pub use excerpts::excerpts;
pub(crate) use excerpts::masked_excerpts;
pub(crate) use feed::{Chunk, Feed};
#[doc(hidden)]
pub use frame::{FrameColumn, FrameRows};
pub use options::{ReadOptions, RuleChoice};
#[doc(hidden)]
pub use read::read_frame;
pub use read::{read, read_from};
pub use sequences::{EventType, Sequences};
pub(crate) use small_table::read_small_table;
pub use write::{write, write_table};

use crate::log::Format;

/// The format that a file's extension stands for, looking past `.gz` and `.zst`.
fn format_of_name(path: &Path) -> Option<Format> {
    match &*crate::output::extensions(path).format? {
        "ndjson" => Some(Format::JsonLines),
        "fa" | "faa" | "fna" => Some(Format::Fasta),
        "dat" => Some(Format::Abbadingo),
        "text" | "frame" => None,
        "pq" => Some(Format::Parquet),
        extension => extension.parse().ok(),
    }
}
