//! Putting a log's columns, which come in file order, into the order of cases.

use rayon::prelude::*;

use super::names::Strings;
use super::times::Times;
use super::{Clock, Log, Symbol, between_ends};

/// It takes this many steps in time to tell which way a file runs, and this many back for each one forwards.
const TELLING_STEPS: usize = 8;
const BACK_FOR_ONE_FORWARDS: usize = 20;

impl Log {
    /// Numbers the event types by name, so that the order of a file's rows cannot change a model.
    pub(crate) fn sort_alphabet(&mut self, names: &Strings) {
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_unstable_by_key(|&index| names.get(index));
        let mut ranks = vec![Symbol::default(); order.len()];
        order.iter().zip(Symbol::all()).for_each(|(&index, rank)| ranks[index] = rank);
        self.events.par_iter_mut().with_min_len(1 << 16).for_each(|event| *event = ranks[*event]);
        self.alphabet = order.iter().map(|&index| names.get(index)).collect();
    }

    /// Whether the columns run from new to old, given the case of each event. In doubt, they do as they `did_before`.
    pub(crate) fn is_newest_first(&self, cases: &[u32], did_before: bool) -> bool {
        let Some(Times { ticks, .. }) = self.instants() else { return false };
        let (mut latest, mut within, mut across) = (vec![None; self.case_names.len()], [0; 2], [0; 2]);
        let count = |[forwards, back]: [usize; 2], before: i64, now: i64| {
            [forwards + usize::from(now > before), back + usize::from(now < before)]
        };
        for (record, (&now, &case)) in ticks.iter().zip(cases).enumerate() {
            within = count(within, latest[case as usize].replace(now).unwrap_or(now), now);
            across = count(across, ticks[record.saturating_sub(1)], now);
            if within[0] * BACK_FOR_ONE_FORWARDS > ticks.len() {
                return false;
            }
        }
        // Steps within cases say more, where there are any.
        let [forwards, back] = if within == [0; 2] { across } else { within };
        back >= BACK_FOR_ONE_FORWARDS * forwards && (did_before || back >= TELLING_STEPS)
    }

    /// Puts the columns in order of case and then time, given the case of each event. Ties keep their order, or are
    /// reversed if the newest came first.
    ///
    /// Returns the earlier place of each event, unless none has moved.
    pub(crate) fn group(&mut self, cases: Vec<u32>, is_newest_first: bool) -> Option<Vec<u32>> {
        let mut next = vec![0_u32; self.case_names.len()];
        cases.iter().for_each(|&case| next[case as usize] += 1);
        let mut total = 0;
        for place in &mut next {
            total += std::mem::replace(place, total);
            self.case_ends.push(total);
        }
        let ticks = self.instants().map(|times| &times.ticks);
        let is_sorted = || ticks.is_none_or(|ticks| self.cases().all(|events| ticks[events].is_sorted()));
        if !is_newest_first && cases.is_sorted() && is_sorted() {
            return None;
        }
        let mut records = vec![0; cases.len()];
        for (case, record) in cases.into_iter().zip(0..) {
            records[next[case as usize] as usize] = record;
            next[case as usize] += 1;
        }
        if is_newest_first {
            self.cases().for_each(|events| records[events].reverse());
        }
        if let Some(times) = &mut self.times {
            times.ticks = gather(&times.ticks, &records);
            if times.clock != Clock::Delay {
                sort_cases(&mut times.ticks, &mut records, &self.case_ends);
            }
            times.offsets = gather(&times.offsets, &records);
        }
        self.events = gather(&self.events, &records);
        self.details = self.details.gather(&records);
        self.lines = gather(&self.lines, &records);
        self.records = if self.records.is_empty() { records.clone() } else { gather(&self.records, &records) };
        Some(records)
    }
}

/// Sorts `ticks` within each case, and `records` along with them. Ties keep their order.
fn sort_cases(mut ticks: &mut [i64], mut records: &mut [u32], case_ends: &[u32]) {
    let mut unsorted = Vec::new();
    for length in (0..case_ends.len()).map(|case| between_ends(case_ends, case).len()) {
        let case = ticks.split_off_mut(..length).zip(records.split_off_mut(..length));
        unsorted.extend(case.filter(|(ticks, _)| !ticks.is_sorted()));
    }
    unsorted.into_par_iter().for_each_init(Vec::new, |pairs, (ticks, records)| {
        pairs.extend(ticks.iter().copied().zip(records.iter().copied()));
        pairs.sort_by_key(|&(ticks, _)| ticks);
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
