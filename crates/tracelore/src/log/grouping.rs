//! Putting a log's columns, which come in file order, into the order of cases.

use std::ops::Range;

use rayon::prelude::*;

use super::names::Strings;
use super::{Clock, Log, between_ends};

const TELLING_STEPS: usize = 8;

impl Log {
    /// Numbers the event types by name, so that the order of a file's rows cannot change a model.
    pub(crate) fn sort_alphabet(&mut self, names: &Strings) {
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_unstable_by_key(|&index| names.get(index));
        let mut ranks = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&index, rank)| ranks[index] = rank);
        self.events.par_iter_mut().with_min_len(1 << 16).for_each(|event| *event = ranks[*event as usize]);
        self.alphabet = order.iter().map(|&index| names.get(index)).collect();
    }

    /// Puts the columns in order of case and then time, given the case of each event.
    ///
    /// Returns the earlier place of each event, unless none has moved.
    pub(crate) fn group(&mut self, cases: Vec<u32>) -> Option<Vec<u32>> {
        let mut next = vec![0_u32; self.case_names.len()];
        cases.iter().for_each(|&case| next[case as usize] += 1);
        let mut total = 0;
        for place in &mut next {
            total += std::mem::replace(place, total);
            self.case_ends.push(total);
        }
        let ticks = self.instants().map(|times| &times.ticks);
        if cases.is_sorted() && ticks.is_none_or(|ticks| self.cases().all(|events| ticks[events].is_sorted())) {
            return None;
        }
        let mut records = vec![0; cases.len()];
        for (case, record) in cases.into_iter().zip(0..) {
            records[next[case as usize] as usize] = record;
            next[case as usize] += 1;
        }
        if let Some(times) = &mut self.times {
            times.ticks = gather(&times.ticks, &records);
            if times.clock != Clock::Delay {
                if is_newest_first(&times.ticks, &self.case_ends) {
                    self.notes.push(
                        "The newest events come first, so those with the same time are taken from the bottom up."
                            .to_owned(),
                    );
                    for events in ranges(&self.case_ends) {
                        times.ticks[events.clone()].reverse();
                        records[events].reverse();
                    }
                } else {
                    sort_cases(&mut times.ticks, &mut records, &self.case_ends);
                }
            }
            times.offsets = gather(&times.offsets, &records);
        }
        self.events = gather(&self.events, &records);
        self.lines = gather(&self.lines, &records);
        self.records = if self.records.is_empty() { records.clone() } else { gather(&self.records, &records) };
        Some(records)
    }
}

fn ranges(case_ends: &[u32]) -> impl Iterator<Item = Range<usize>> {
    (0..case_ends.len()).map(|case| between_ends(case_ends, case))
}

/// Whether time never goes forwards within a case, and goes back too often for that to be chance.
fn is_newest_first(ticks: &[i64], case_ends: &[u32]) -> bool {
    let steps = || ranges(case_ends).flat_map(|events| ticks[events].windows(2));
    steps().all(|step| step[0] >= step[1]) && steps().filter(|step| step[0] > step[1]).count() >= TELLING_STEPS
}

/// Sorts `ticks` within each case, and `records` along with them, which also keeps ties in file order.
fn sort_cases(mut ticks: &mut [i64], mut records: &mut [u32], case_ends: &[u32]) {
    let mut unsorted = Vec::new();
    for length in ranges(case_ends).map(|events| events.len()) {
        let case = ticks.split_off_mut(..length).zip(records.split_off_mut(..length));
        unsorted.extend(case.filter(|(ticks, _)| !ticks.is_sorted()));
    }
    unsorted.into_par_iter().for_each_init(Vec::new, |pairs, (ticks, records)| {
        pairs.extend(ticks.iter().copied().zip(records.iter().copied()));
        pairs.sort_unstable();
        for (at, pair) in pairs.drain(..).enumerate() {
            (ticks[at], records[at]) = pair;
        }
    });
}

/// An empty column stays empty.
pub(super) fn gather<T: Copy + Send + Sync>(column: &[T], records: &[u32]) -> Vec<T> {
    let records = if column.is_empty() { &[] } else { records };
    records.par_iter().with_min_len(1 << 16).map(|&record| column[record as usize]).collect()
}
