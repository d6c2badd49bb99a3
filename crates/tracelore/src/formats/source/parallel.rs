//! Parsing the parts of a file on all threads, with results that do not depend on them.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::text::RawBlock;
use super::{Block, Fault, Text};
use crate::Progress;

/// Parses each of `parts` on any thread, and hands the results to `collect` in their order.
///
/// The fault returned is the first in that order, whichever thread met one first.
pub fn parse_in_order<P: Send, S: Send>(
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

/// Cuts `text` into blocks at `boundary`, and parses them as [`parse_in_order`] does. Cancelling just stops early.
pub fn parse_blocks<S: Send>(
    text: &mut Text,
    boundary: impl Fn(&[u8]) -> Option<usize> + Sync,
    parse: impl Fn(Block) -> Result<S, Fault> + Sync,
    collect: impl FnMut(S) -> Result<(), Fault> + Send,
    progress: &dyn Progress,
) -> Result<(), Fault> {
    let is_lenient = text.is_lenient;
    let blocks = std::iter::from_fn(|| {
        progress.step(text.take_bytes_read()).ok()?;
        text.next(&boundary).transpose()
    });
    let parse = |mut block: RawBlock| match block.decode() {
        Ok(decoded) => parse(decoded),
        Err(_) if is_lenient => {
            block.repair();
            parse(block.decode()?)
        }
        Err(fault) => Err(fault),
    };
    parse_in_order(blocks, parse, collect)
}
