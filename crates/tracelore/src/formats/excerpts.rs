//! The text behind a few of a log's events.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use super::text::{Text, after_last_line};
use crate::log::{Format, Log, Source};

/// For each of `events`, its line of the file. Where the file cannot be read again, or a record is more than a
/// line, the event's attributes stand in for it. Events with neither are left out.
pub fn excerpts(log: &Log, events: impl IntoIterator<Item = usize>) -> BTreeMap<usize, String> {
    let mut found: BTreeMap<usize, String> = events.into_iter().map(|event| (event, String::new())).collect();
    let is_by_line = |source: &&Source| {
        matches!(source.reading.format, Format::Csv | Format::Tsv | Format::JsonLines | Format::Text)
    };
    for source in log.sources().iter().filter(|source| source.is_file).filter(is_by_line) {
        let place = |&event: &usize| {
            log.origin(event).filter(|(other, _)| std::ptr::eq(*other, source)).map(|(_, line)| (line, event))
        };
        let mut wanted: Vec<(u32, usize)> = found.keys().filter_map(place).collect();
        wanted.sort_unstable();
        read_lines(Path::new(&source.name), &wanted, &mut found);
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
