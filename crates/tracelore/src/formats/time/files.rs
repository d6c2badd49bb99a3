//! The times of several files, on one timeline.

use super::column::{Finished, TimeColumn, TimeHints};
use super::zone::Zone;
use crate::log::Clock;
use crate::log::times::Times;

/// Settles the times of `files`. Those that lack a zone or a year take them from the others.
pub fn join(mut files: Vec<TimeColumn>, hints: &mut TimeHints, notes: &mut Vec<String>) -> Finished {
    files.retain(|file| file.len() > 0);
    let is_mixed =
        files.iter().any(|file| file.form() != files[0].form()) && files.iter().all(TimeColumn::may_be_dates);
    if is_mixed && let Some(joined) = join_unlike(&files, hints, notes) {
        return joined;
    }
    let mut files = files.into_iter();
    let mut all = files.next().unwrap_or_default();
    for file in files {
        let first = all.len();
        all.append(file).map_err(|problem| (first, problem))?;
    }
    all.finish(hints, notes)
}

/// None unless every file has dates.
fn join_unlike(files: &[TimeColumn], hints: &TimeHints, notes: &mut Vec<String>) -> Option<Finished> {
    let mut order: Vec<usize> = (0..files.len()).collect();
    order.sort_by_key(|&file| files[file].lacks_year());
    let (mut settled, mut hints, mut date_order) = (Vec::new(), hints.clone(), None);
    let mut said = Vec::new();
    for file in order {
        let finished = files[file].clone().finish(&mut hints.clone(), &mut said);
        let (times, own_order) = match finished {
            Ok(finished) => finished,
            Err((record, problem)) => {
                let first: usize = files[..file].iter().map(TimeColumn::len).sum();
                return Some(Err((first + record, problem)));
            }
        };
        let times = times.filter(|times| times.clock == Clock::Calendar)?;
        if !files[file].lacks_year() {
            hints.calendar.keep_near(times.ticks[0], times.unit);
        }
        date_order = date_order.or(own_order);
        settled.push((file, times));
    }
    settled.sort_by_key(|(file, _)| *file);
    let zone = settled.iter().find_map(|(_, times)| times.offsets.first().copied()).map(Zone::fixed);
    let unit = settled.iter().map(|(_, times)| times.unit).max_by_key(|unit| unit.decimals).expect("there are files");
    let mut all = Times { clock: Clock::Calendar, unit, ticks: Vec::new(), offsets: Vec::new() };
    for (_, mut times) in settled {
        if let Some(zone) = zone.as_ref().filter(|_| times.offsets.is_empty()) {
            zone.localise(&mut times);
            said.push(format!(
                "Times with no zone are taken to be in {}, as others are. ⟨zone⟩ gives another.",
                zone.name()
            ));
        }
        times.rescale(unit.decimals);
        all.ticks.extend(times.ticks);
        all.offsets.extend(times.offsets);
    }
    for note in said {
        notes.extend((!notes.contains(&note)).then_some(note));
    }
    Some(Ok((Some(all), date_order)))
}
