//! The text behind a few of a log's events.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use super::text::{Text, after_last_line};
use crate::log::Log;

/// For each of `events`, its line of the file. Where the file cannot be read again, or a record is more than a
/// line, the event's attributes stand in for it. Events with neither are left out.
pub fn excerpts(log: &Log, events: impl IntoIterator<Item = usize>) -> BTreeMap<usize, String> {
    let mut found: BTreeMap<usize, String> = events.into_iter().map(|event| (event, String::new())).collect();
    let mut places: Vec<(u32, usize)> =
        found.keys().filter_map(|&event| Some((*log.lines.get(event)?, event))).collect();
    places.sort_unstable();
    for run in places.chunk_by(|one, other| {
        log.origin(one.1).map(|(source, _)| source.lines_before)
            == log.origin(other.1).map(|(source, _)| source.lines_before)
    }) {
        if let Some((source, _)) =
            log.origin(run[0].1).filter(|(source, _)| source.is_file && source.reading.format.is_by_line())
        {
            let wanted: Vec<(u32, usize)> =
                run.iter().map(|&(line, event)| (line - source.lines_before, event)).collect();
            read_lines(Path::new(&source.name), &wanted, &mut found);
        }
    }
    let names: Vec<&str> = log.attribute_names().collect();
    for (&event, text) in found.iter_mut().filter(|(_, text)| text.is_empty()) {
        // Words say more at a glance than numbers do.
        let mut fields: Vec<(usize, &str)> = log.attributes(event).collect();
        fields.sort_by_key(|(_, value)| value.parse::<f64>().is_ok());
        let fields = fields.into_iter().map(|(name, value)| format!("{}={value}", names[name]));
        *text = fields.collect::<Vec<_>>().join("  ");
    }
    found.retain(|_, text| !text.is_empty());
    found
}

/// Fills in `found` for the `wanted` lines and their events, as far as the file can be read.
fn read_lines(path: &Path, mut wanted: &[(u32, usize)], found: &mut BTreeMap<usize, String>) -> Option<()> {
    let mut text = Text::open(File::open(path).ok()?).ok()?;
    while let Some(&(next, _)) = wanted.first() {
        let raw = text.next(after_last_line).ok()??;
        if u64::from(next) > text.lines_read() {
            continue;
        }
        for (number, line) in raw.decode().ok()?.lines() {
            let here = wanted.split_off(..wanted.partition_point(|&(line, _)| u64::from(line) <= number))?;
            found.extend(
                here.iter()
                    .filter(|(line, _)| u64::from(*line) == number)
                    .map(|&(_, event)| (event, line.trim().to_owned())),
            );
        }
    }
    Some(())
}
