//! The text behind a few of a log's events.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use rayon::prelude::*;

use super::source::{Text, after_last_line};
use crate::log::{EventId, Format, Log, Source, Value};
use crate::secrets::{Masker, is_secret_name, secrets_in};
use crate::words::without_colours;

/// For each of `events`, its line of the file. Where the file cannot be read again, or a record is more than a
/// line, the event's attributes stand in for it. Events with neither are left out.
pub fn excerpts(log: &Log, events: impl IntoIterator<Item = EventId>) -> BTreeMap<EventId, String> {
    masked_excerpts(log, events, None)
}

/// The same, with secrets masked if there is a `masker`.
pub(crate) fn masked_excerpts(
    log: &Log,
    events: impl IntoIterator<Item = EventId>,
    masker: Option<&Masker>,
) -> BTreeMap<EventId, String> {
    // A row of a table does not say which of its values is the password, so its fields stand in for it.
    let has_secret_column = masker.is_some() && log.attributes.offered().iter().any(is_secret_name);
    let is_quoted = |source: &Source| {
        let names_fields = matches!(source.reading.format, Format::JsonLines | Format::Logfmt);
        source.is_file && source.reading.format.codec().is_by_line && (names_fields || !has_secret_column)
    };
    let mut found: BTreeMap<EventId, String> = events.into_iter().map(|event| (event, String::new())).collect();
    let mut places: Vec<(u32, EventId)> =
        found.keys().filter_map(|&event| Some((*log.lines.get(event.index())?, event))).collect();
    places.sort_unstable();
    for run in places.chunk_by(|one, other| log.source_of(one.1) == log.source_of(other.1)) {
        if let Some((source, _)) = log.origin(run[0].1).filter(|(source, _)| is_quoted(source)) {
            let wanted: Vec<(u32, EventId)> =
                run.iter().map(|&(line, event)| (line - source.lines_before, event)).collect();
            read_lines(Path::new(&source.name), &wanted, &mut found);
        }
    }
    let names: Vec<&str> = log.attribute_names().collect();
    found.par_iter_mut().for_each(|(&event, text)| {
        // Nor does it say where a secret in one of its values ends.
        let is_row =
            log.origin(event).is_some_and(|(source, _)| matches!(source.reading.format, Format::Csv | Format::Tsv));
        if text.is_empty() || (is_row && masker.is_some() && secrets_in(text).next().is_some()) {
            let field = |(index, value): (usize, Value)| {
                let (name, value) = (names[index], value.text());
                (name, masker.map_or_else(|| value.to_string(), |masker| masker.field(name, &value).into_owned()))
            };
            let fields: Vec<(&str, String)> = log.attributes(event).map(field).collect();
            *text = fields_text(fields.iter().map(|(name, value)| (*name, &**value)));
        } else if let Some(Cow::Owned(masked)) = masker.map(|masker| masker.text(text)) {
            *text = masked;
        }
    });
    found.retain(|_, text| !text.is_empty());
    found
}

/// Words say more at a glance than numbers do, so they come first. Those of one nested object stand under its name.
fn fields_text<'a>(fields: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let (numbers, mut words): (Vec<_>, Vec<_>) = fields.partition(|(_, value)| value.parse::<f64>().is_ok());
    let owner = |name: &'a str| name.rsplit_once('.').map_or(name, |(owner, _)| owner);
    let owners: Vec<&str> = words.iter().map(|word| owner(word.0)).collect();
    words.sort_by_cached_key(|word| owners.iter().position(|other| *other == owner(word.0)));
    let of_owner = |run: &[(&'a str, &str)]| {
        let values: Vec<&str> = run.iter().map(|(_, value)| *value).collect();
        format!("{}={}", if run.len() > 1 { owner(run[0].0) } else { run[0].0 }, values.join(", "))
    };
    let runs = words.chunk_by(|one, next| owner(one.0) == owner(next.0)).chain(numbers.chunks(1));
    runs.map(of_owner).collect::<Vec<_>>().join("  ")
}

/// Fills in `found` for the `wanted` lines and their events, as far as the file can be read.
fn read_lines(path: &Path, mut wanted: &[(u32, EventId)], found: &mut BTreeMap<EventId, String>) -> Option<()> {
    let mut text = Text::open(File::open(path).ok()?).ok()?;
    while let Some(&(next, _)) = wanted.first() {
        let mut raw = text.next(after_last_line).ok()??;
        if u64::from(next) > text.lines_read() {
            continue;
        }
        raw.repair();
        for (number, line) in raw.decode().ok()?.lines() {
            let here = wanted.split_off(..wanted.partition_point(|&(line, _)| u64::from(line) <= number))?;
            found.extend(
                here.iter()
                    .filter(|(line, _)| u64::from(*line) == number)
                    .map(|&(_, event)| (event, without_colours(line.trim()).into_owned())),
            );
        }
    }
    Some(())
}
