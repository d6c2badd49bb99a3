//! How the library, which never prints, keeps its caller informed.

use crate::{Error, Result};

/// Receives news of long work, and may stop it.
pub trait Progress: Sync {
    /// A task starts, ending the one before. It has `total` steps, if that is known.
    fn begin(&self, _task: &str, _total: Option<u64>) {}

    /// The current task is `steps` further on.
    fn advance(&self, _steps: u64) {}

    /// Something was decided or left out that the user should know of.
    fn remark(&self, _text: &str) {}

    /// Whether to give up, with [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

impl dyn Progress + '_ {
    /// Advances, and fails if the work is cancelled.
    pub(crate) fn step(&self, steps: u64) -> Result<()> {
        self.advance(steps);
        if self.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Ignores all news.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Progress for Silent {}

/// Holds back the news of inner work, which would repeat or confuse those of the outer job.
pub(crate) struct Quiet<'a> {
    outer: &'a dyn Progress,
    shows_tasks: bool,
    shows_remarks: bool,
}

impl<'a> Quiet<'a> {
    /// Passes on only the wish to stop.
    pub fn new(outer: &'a dyn Progress) -> Self {
        Self { outer, shows_tasks: false, shows_remarks: false }
    }

    /// Passes on tasks and their steps too.
    pub fn with_bars(outer: &'a dyn Progress) -> Self {
        Self { shows_tasks: true, ..Self::new(outer) }
    }

    /// Passes on remarks, for work that runs beside other work and so can have no bar of its own.
    pub fn with_remarks(outer: &'a dyn Progress) -> Self {
        Self { shows_remarks: true, ..Self::new(outer) }
    }
}

impl Progress for Quiet<'_> {
    fn begin(&self, task: &str, total: Option<u64>) {
        if self.shows_tasks {
            self.outer.begin(task, total);
        }
    }

    fn advance(&self, steps: u64) {
        if self.shows_tasks {
            self.outer.advance(steps);
        }
    }

    fn remark(&self, text: &str) {
        if self.shows_remarks {
            self.outer.remark(text);
        }
    }

    fn cancelled(&self) -> bool {
        self.outer.cancelled()
    }
}
