//! Learning, scoring and detection over a log that is spread among machines.
//!
//! The log is cut into [`shard`]s of whole cases. A [`ShardedLog`] holds a few numbers for each case, from which it
//! makes every choice just as it would be made on the whole log. It sends the shards questions, as bytes, and adds up
//! their [`answer`]s in the order of the shards. Whatever carries the bytes is a [`Cluster`].

mod census;
mod detection;
mod learning;
mod messages;
mod shard;

pub use census::ShardedLog;
pub use shard::{answer, case_keys, plan, shard};

use crate::Result;

/// Holds the shards of one log, and runs [`answer`] on them.
pub trait Cluster: Sync {
    /// The number of shards.
    fn shard_count(&self) -> usize;

    /// Each shard's answer to its own question.
    ///
    /// # Errors
    ///
    /// If a worker fails, or the work is cancelled.
    fn ask(&self, questions: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>>;
    /// A cluster whose shards are the answers to these questions, which stay where they were made.
    ///
    /// # Errors
    ///
    /// As [`Cluster::ask`].
    fn keep(&self, questions: Vec<Vec<u8>>) -> Result<Box<dyn Cluster + '_>>;
}
