//! What a format must provide, and the loop that runs it on all cores.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::text::{Block, Fault, RawBlock, Text, after_last_line};
use crate::Progress;
use crate::log::names::Names;
use crate::log::record::{Key, Problem, RecordSink};

/// Reads any block of one file into records.
pub(super) trait Parser: Sync {
    /// Where the last whole record of `bytes` ends, given that one starts at their start.
    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        after_last_line(bytes)
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault>;

    /// The names of the fields that the file's first block has.
    fn field_names(&self, first: Block) -> Result<Vec<String>, Fault> {
        let mut names = FieldNames::default();
        self.parse(first, &mut names)?;
        Ok(names.0.strings().iter().map(str::to_owned).collect())
    }

    /// Checks the number of cases in the file against what it promised.
    fn check_cases(&self, _found: usize) -> Result<(), Fault> {
        Ok(())
    }
}

#[derive(Default)]
struct FieldNames(Names);

impl RecordSink for FieldNames {
    fn key(&mut self, name: &str) -> Key {
        Key(self.0.intern(name))
    }

    fn begin_case(&mut self, _: Option<&str>) {}

    fn field(&mut self, _: Key, _: &str) -> Result<(), Problem> {
        Ok(())
    }

    fn end_record(&mut self, _: u64) -> Result<(), Problem> {
        Ok(())
    }
}

/// Parses each of `parts` on any thread, and hands the results to `collect` in their order.
///
/// The fault returned is the first in that order, whichever thread met one first.
pub(super) fn parse_in_order<P: Send, S: Send>(
    parts: impl Iterator<Item = Result<P, Fault>> + Send,
    parse: impl Fn(P) -> Result<S, Fault> + Sync,
    collect: impl FnMut(S) -> Result<(), Fault> + Send,
) -> Result<(), Fault> {
    let (stop, mut parts) = (AtomicBool::new(false), parts);
    let parts = std::iter::from_fn(|| {
        let part = (!stop.load(Ordering::Relaxed)).then(|| parts.next())??;
        Some(part.inspect_err(|_| stop.store(true, Ordering::Relaxed)))
    });
    let queue = Mutex::new((BTreeMap::new(), 0, collect, Ok(())));
    parts.enumerate().par_bridge().for_each(|(index, part)| {
        let parsed = part.and_then(&parse);
        let (waiting, next, collect, outcome) = &mut *queue.lock().expect("collecting does not panic");
        waiting.insert(index, parsed);
        while outcome.is_ok()
            && let Some(parsed) = waiting.remove(next)
        {
            *next += 1;
            *outcome = parsed.and_then(&mut *collect);
        }
        stop.fetch_or(outcome.is_err(), Ordering::Relaxed);
    });
    queue.into_inner().expect("collecting does not panic").3
}

/// Parses each block of `text` into a new sink, as [`parse_in_order`] does. Cancelling just stops early.
pub(super) fn parse_blocks<S: RecordSink + Send>(
    text: &mut Text,
    parser: &impl Parser,
    new_sink: impl Fn() -> S + Sync,
    collect: impl FnMut(S) -> Result<(), Fault> + Send,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    let blocks = std::iter::from_fn(|| {
        progress.step(text.take_bytes_read()).ok()?;
        text.next(|bytes| parser.boundary(bytes)).transpose()
    });
    let parse = |block: RawBlock| {
        let mut sink = new_sink();
        parser.parse(block.decode()?, &mut sink).map(|()| sink)
    };
    parse_in_order(blocks, parse, collect)
}
