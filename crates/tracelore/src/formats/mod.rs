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

mod build;
mod codecs;
mod excerpts;
mod infer;
mod mining;
mod options;
mod read;
mod small_table;
mod source;
mod stream;
mod time;
mod write;

pub use build::{EventType, Sequences};
pub use codecs::Format;
pub use codecs::frame::Frame;
pub use excerpts::excerpts;
pub(crate) use excerpts::masked_excerpts;
pub use options::{ReadOptions, RuleChoice};
pub use read::{read, read_frame, read_from};
pub(crate) use small_table::{first_column, read_small_table};
pub(crate) use stream::{Chunk, Feed};
pub use time::Zone;
pub use write::{write, write_table};
