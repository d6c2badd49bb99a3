//! What keeps a reviewer's notes with their log, and safe from a later debrief.

use std::path::Path;

use twox_hash::XxHash3_128;

use crate::log::Log;
use crate::secrets::Masker;
use crate::stats::thinned;
use crate::{Error, Result};

/// How a saved copy's notes start. Every release has kept them in this element, as JSON that is `null` if there are none.
const NOTES: &[u8] = br#"<script type="application/json" id="pins">"#;
/// The attributes of about this many events go into a fingerprint.
const SAMPLED_EVENTS: usize = 20_000;

/// What the browser keeps the notes on `log` under: a hash of its contents, whatever its files are called.
///
/// Secrets stay out of it, since a page holds nearly all the rest, and a guess could be checked.
pub(super) fn fingerprint(log: &Log) -> String {
    let (log, masker, mut bytes) = (log.masked(), Masker::default(), Vec::new());
    let mut add = |text: &str| bytes.extend(text.bytes().chain([0xff]));
    log.event_types().chain(log.case_names.iter()).for_each(&mut add);
    let attributes = (0..log.event_count())
        .filter(thinned(log.event_count(), SAMPLED_EVENTS))
        .flat_map(|event| log.attributes(event));
    attributes.for_each(|(name, value)| add(&masker.field(log.attributes.names().get(name), &value.text())));
    let mut hasher = XxHash3_128::new();
    hasher.write(&bytes);
    let ticks = log.times.as_ref().map_or(&[][..], |times| &times.ticks);
    let events: Vec<u32> = log.events.iter().map(|&event| u32::from(event)).collect();
    for numbers in [&log.case_ends, &events].into_iter().flat_map(|column| column.chunks(1 << 12)) {
        hasher.write(&numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>());
    }
    for numbers in ticks.chunks(1 << 12) {
        hasher.write(&numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>());
    }
    format!("{:032x}", hasher.finish_128())
}

/// Refuses to write a page to `path` if that is a saved copy with notes in it.
///
/// # Errors
///
/// [`Error::Unsuitable`] if the notes would be lost.
pub fn check_notes(path: &Path) -> Result<()> {
    let page = if path.is_file() { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
    let notes = memchr::memmem::find(&page, NOTES).map(|at| &page[at + NOTES.len()..]);
    if notes.is_none_or(|notes| [&b"null"[..], b"[]", b"{}"].iter().any(|none| notes.starts_with(none))) {
        return Ok(());
    }
    Err(Error::Unsuitable(format!(
        "{} holds somebody's notes, which would be lost; choose another name for the page",
        path.display()
    )))
}
