//! Batches, in file order, become a [`Log`].

use rayon::prelude::*;

use super::batch::Batch;
use super::text::Fault;
use super::time_column::TimeColumn;
use crate::log::names::{Names, Strings};
use crate::log::times::Times;
use crate::log::{Clock, Log, Source};
use crate::words::{count, quoted};
use crate::{Error, Result};

/// Holds the log's columns in file order until [`Builder::finish`] groups them.
#[derive(Default)]
pub(super) struct Builder {
    log: Log,
    event_types: Names,
    case_names: Names,
    cases: Vec<u32>,
    labels: Vec<String>,
    times: TimeColumn,
    renamed_cases: usize,
    /// The number of lines in the files that are done.
    pub lines_before: u32,
    /// A column of dates that was passed over for the time.
    pub unused_date: Option<String>,
}

impl Builder {
    pub fn begin_file(&mut self, source: Source) {
        self.log.sources.push(source);
    }

    pub fn note(&mut self, note: String) {
        if !self.log.notes.contains(&note) {
            self.log.notes.push(note);
        }
    }

    pub fn case_count(&self) -> usize {
        self.case_names.len()
    }

    pub fn append(&mut self, batch: Batch) -> Result<(), Fault> {
        let line = batch.lines.first().map(|line| u64::from(line - self.lines_before));
        let fault = |problem| Fault::Content { line, problem };
        let mut cases: Vec<u32> = batch.named_cases.strings().iter().map(|name| self.case_names.intern(name)).collect();
        cases.extend(batch.whole_cases.iter().map(|name| self.new_case(name)));
        if cases.is_empty() && !batch.cases.is_empty() {
            cases.push(self.case_names.intern(self.log.sources.last().map_or("", |source| &source.name)));
        }
        if self.cases.len() + batch.cases.len() >= u32::MAX as usize {
            return Err(fault("the log is past the limit of 4 billion events; split it".to_owned()));
        }
        for (case, label) in batch.labels {
            self.set_label(cases[case as usize] as usize, label)?;
        }
        let types: Vec<u32> = batch.event_types.strings().iter().map(|name| self.event_types.intern(name)).collect();
        self.log.attributes.append(self.cases.len(), batch.attributes, batch.keys.strings());
        if batch.times.len() > 0 {
            self.pad_times();
            self.times.append(batch.times).map_err(fault)?;
        }
        self.cases.extend(batch.cases.iter().map(|&case| cases[case as usize]));
        self.log.events.extend(batch.events.iter().map(|&event| types[event as usize]));
        self.log.lines.extend(batch.lines);
        Ok(())
    }

    /// Marks the times of records from files without a time column as missing.
    fn pad_times(&mut self) {
        (self.times.len()..self.cases.len()).for_each(|_| self.times.push_missing());
    }

    /// Adds a case that must stay apart from all others, whatever its name.
    fn new_case(&mut self, name: &str) -> u32 {
        let case = self.case_names.len() as u32;
        if name.is_empty() {
            self.case_names.push_unlisted(&(case + 1).to_string());
        } else if self.case_names.intern(name) != case {
            self.case_names.push_unlisted(&format!("{name} #{}", case + 1));
            self.renamed_cases += 1;
        }
        case
    }

    fn set_label(&mut self, case: usize, label: String) -> Result<(), Fault> {
        self.labels.resize(self.labels.len().max(case + 1), String::new());
        if !self.labels[case].is_empty() && self.labels[case] != label {
            let [case, first, second] = [self.case_names.strings().get(case), &self.labels[case], &label].map(quoted);
            return Err(Fault::in_file(format!(
                "case {case} is labelled both {first} and {second}; give each case one label"
            )));
        }
        self.labels[case] = label;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Log> {
        if self.times.len() > 0 {
            self.pad_times();
        }
        if self.renamed_cases > 0 {
            self.note(format!(
                "{} had the name of an earlier one, and got a number added.",
                count(self.renamed_cases, "case")
            ));
        }
        let mut log = self.log;
        let times = self.times.finish(&mut log.notes).and_then(|times| match (times, self.unused_date) {
            (Some(Times { clock: Clock::Number, .. }), Some(date)) => Err((0, format!(
                "the time is a plain number, and {} may hold its date; join the two in one column, or confirm the time with --time",
                quoted(&date)
            ))),
            (times, _) => Ok(times),
        });
        log.times = times.map_err(|(record, problem)| {
            let origin = log.origin(record);
            Error::Input {
                file: origin.map_or_else(String::new, |(source, _)| source.name.clone()),
                line: origin.map(|(_, line)| line.into()),
                problem,
            }
        })?;
        if !self.labels.is_empty() {
            self.labels.resize(self.case_names.len(), String::new());
            log.labels = self.labels.iter().collect();
        }
        log.case_names = self.case_names.into_strings();
        sort_alphabet(&mut log, self.event_types.strings());
        group(&mut log, self.cases);
        Ok(log)
    }
}

/// Numbers the event types by name, so that the order of a file's rows cannot change a model.
fn sort_alphabet(log: &mut Log, names: &Strings) {
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_unstable_by_key(|&index| names.get(index));
    let mut ranks = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&index, rank)| ranks[index] = rank);
    log.events.par_iter_mut().with_min_len(1 << 16).for_each(|event| *event = ranks[*event as usize]);
    log.alphabet = order.iter().map(|&index| names.get(index)).collect();
}

/// Puts the columns in order of case and then time, given the case of each record.
fn group(log: &mut Log, cases: Vec<u32>) {
    let mut next = vec![0_u32; log.case_names.len()];
    cases.iter().for_each(|&case| next[case as usize] += 1);
    let mut total = 0;
    for place in &mut next {
        total += std::mem::replace(place, total);
        log.case_ends.push(total);
    }
    let ticks = log.times.as_ref().filter(|times| times.clock != Clock::Delay).map(|times| &times.ticks);
    if cases.is_sorted() && ticks.is_none_or(|ticks| log.cases().all(|events| ticks[events].is_sorted())) {
        return;
    }
    let mut records = vec![0; cases.len()];
    for (case, record) in cases.into_iter().zip(0..) {
        records[next[case as usize] as usize] = record;
        next[case as usize] += 1;
    }
    if let Some(times) = &mut log.times {
        times.ticks = gather(&times.ticks, &records);
        if times.clock != Clock::Delay {
            sort_cases(&mut times.ticks, &mut records, &log.case_ends);
        }
        times.offsets = gather(&times.offsets, &records);
    }
    log.events = gather(&log.events, &records);
    log.lines = gather(&log.lines, &records);
    log.records = records;
}

/// Sorts `ticks` within each case, and `records` along with them, which also keeps ties in file order.
fn sort_cases(mut ticks: &mut [i64], mut records: &mut [u32], case_ends: &[u32]) {
    let (mut unsorted, mut start) = (Vec::new(), 0);
    for &end in case_ends {
        let length = (end - std::mem::replace(&mut start, end)) as usize;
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

fn gather<T: Copy + Send + Sync>(column: &[T], records: &[u32]) -> Vec<T> {
    let records = if column.is_empty() { &[] } else { records };
    records.par_iter().with_min_len(1 << 16).map(|&record| column[record as usize]).collect()
}
