//! Tracelore learns how a system behaves from its event log, then shows what happened and what was unusual.
//!
//! [`formats::read`] turns files into a [`Log`]. [`Model::learn`] fits a timed automaton, a Markov chain or an HMM,
//! [`detect`] ranks its cases, and [`debrief`] does all of that for the page that [`report`] writes.
//!
//! ```
//! use tracelore::formats::{ReadOptions, read_from};
//! use tracelore::models::{LearnOptions, Learner, MarkovOptions};
//! use tracelore::{Model, Silent};
//!
//! let read = |text: &str| read_from("example", text.as_bytes(), &ReadOptions::default(), &Silent);
//! let normal = read(&"open read close\n".repeat(20))?;
//! let model = Model::learn(&normal, &Learner::Markov(MarkovOptions::default()), &LearnOptions::default(), &Silent)?;
//!
//! let today = read("open read close\nopen close read\n")?;
//! let scores = model.run(&today, &Silent).case_terms();
//! assert!(scores[0].total() > scores[1].total());
//! # Ok::<(), tracelore::Error>(())
//! ```
//!
//! Items that this reference leaves out serve the command and the Python package, and change with them.
#![warn(missing_docs, clippy::missing_errors_doc)]

pub mod causes;
pub mod cluster;
pub mod debrief;
pub mod detect;
mod error;
pub mod formats;
mod input;
mod learn;
pub mod log;
pub mod models;
mod output;
mod progress;
pub mod report;
mod secrets;
mod stats;
mod stored;
mod table;
pub mod watch;
mod words;

pub use error::{Error, Result};
pub use learn::{Learned, LearningTask};
pub use log::Log;
pub use models::Model;
#[doc(hidden)]
pub use output::{abandon, check_output, write_file};
pub use progress::{Progress, Silent};
pub use stats::DEFAULT_SEED;
pub use table::{Cell, Table};
pub use words::options::spell_options;
#[doc(hidden)]
pub use words::{printable, short_paths};
