//! What a log is held against.

use std::sync::Arc;

use super::profile::{Profile, ProfileOptions};
use crate::Result;
use crate::formats::ReadOptions;
use crate::log::Log;

/// What stands for normal behaviour.
#[derive(Clone, Copy, Debug)]
pub enum Baseline<'a> {
    /// The log that is judged.
    Itself,
    /// Another log.
    Log(&'a Log),
    /// A profile of another log.
    Profile(&'a Profile),
}

impl<'a> Baseline<'a> {
    /// The other log, if it is at hand.
    pub fn log(self) -> Option<&'a Log> {
        if let Self::Log(log) = self { Some(log) } else { None }
    }

    /// `options`, set to read the log that is to be judged in the way that the baseline was read.
    pub fn read_options(self, options: ReadOptions) -> ReadOptions {
        match self {
            Self::Itself => options,
            Self::Log(log) => options.after(log),
            Self::Profile(profile) => profile.read_options(options),
        }
    }
}

/// A [`Baseline`] that holds its log or its profile.
#[derive(Clone, Debug)]
pub enum OwnedBaseline {
    /// The log that is judged.
    Itself,
    /// Another log.
    Log(Arc<Log>),
    /// A profile of another log.
    Profile(Arc<Profile>),
}

impl OwnedBaseline {
    /// The baseline, to judge by.
    pub fn borrowed(&self) -> Baseline<'_> {
        match self {
            Self::Itself => Baseline::Itself,
            Self::Log(log) => Baseline::Log(log),
            Self::Profile(profile) => Baseline::Profile(profile),
        }
    }

    /// Reads a `baseline`, and then in the same way the `log` that is to be judged against it.
    ///
    /// # Errors
    ///
    /// Those of the two readers.
    pub fn read_both<L>(
        options: ReadOptions,
        profiling: &ProfileOptions,
        baseline: impl FnOnce(ReadOptions) -> Result<Self>,
        log: impl FnOnce(&ReadOptions) -> Result<L>,
    ) -> Result<(L, Self)> {
        let options = profiling.read_options(options);
        let baseline = baseline(ReadOptions { infers_links: false, ..options.clone() })?;
        Ok((log(&baseline.borrowed().read_options(options))?, baseline))
    }
}
