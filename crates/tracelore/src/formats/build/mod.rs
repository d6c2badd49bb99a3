//! Records become a [`Log`](crate::Log): each block fills a [`Batch`], and the [`Builder`] joins them in file order.

mod batch;
mod builder;
mod details;
mod sequences;

pub use batch::{Batch, Skipped};
pub use builder::Builder;
pub use sequences::{EventType, Sequences};
