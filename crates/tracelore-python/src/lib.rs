//! `tracelore._native`. It only translates: keywords become the library's options, and results become arrays.
//!
//! `python/tracelore/_native.pyi` describes it.

mod cluster;
mod columns;
mod errors;
mod job;
mod judge;
mod keywords;
mod model;
mod monitor;
mod options;
mod source;
mod textbook;

use pyo3::prelude::*;

/// Runs the `tracelore` command with these words, and returns its exit status.
#[pyfunction]
fn command(py: Python, words: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| tracelore_cli::main(words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        cluster::{ShardedLog, answer, case_keys, shard},
        command,
        job::set_threads,
        judge::{Profile, causal_part, compare, debrief, detect, why, write_text},
        model::{Model, generate, learn},
        monitor::{Monitor, Watcher},
        source::Source,
        textbook::{Observations, TextbookHmm},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
