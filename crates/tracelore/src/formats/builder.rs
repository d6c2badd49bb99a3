//! Batches, in file order, become a [`Log`].

use std::collections::BTreeMap;
use std::sync::Arc;

use super::batch::Batch;
use super::text::Fault;
use super::time_column::TimeColumn;
use crate::Result;
use crate::causes::Rules;
use crate::log::attributes::Attributes;
use crate::log::names::Names;
use crate::log::times::Times;
use crate::log::{Clock, Log, Source, Unit};
use crate::words::{count, quoted};

/// Holds the log's columns in file order until [`Builder::finish`] groups them.
#[derive(Default)]
pub(super) struct Builder {
    log: Log,
    event_types: Names,
    case_names: Names,
    cases: Vec<u32>,
    labels: Vec<String>,
    times: TimeColumn,
    attributes: Attributes,
    renamed_cases: usize,
    /// The rules that the first file was read with. All records then form one case, for their replay.
    pub rules: Option<Arc<Rules>>,
    /// The number of records of each type that no rule is about.
    pub unheeded: BTreeMap<String, usize>,
    /// The number of lines in the files that are done.
    pub lines_before: u32,
    /// What times are known to count, so that it need not be guessed.
    pub known_unit: Option<Unit>,
    /// A column of dates that was passed over for the time.
    pub unused_date: Option<String>,
}

impl Builder {
    pub fn begin_file(&mut self, source: Source) {
        self.log.sources.push(source);
    }

    pub fn mark_as_file(&mut self, is_file: bool) {
        self.log.sources.last_mut().into_iter().for_each(|source| source.is_file = is_file);
    }

    pub fn note(&mut self, note: String) {
        if !self.log.notes.contains(&note) {
            self.log.notes.push(note);
        }
    }

    pub fn is_new(&self) -> bool {
        self.log.sources.is_empty()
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
            let file = self.log.sources.last().filter(|_| self.rules.is_none());
            cases.push(self.case_names.intern(file.map_or("", |source| &source.name)));
        }
        if self.cases.len() + batch.cases.len() >= u32::MAX as usize {
            return Err(fault("the log is past the limit of 4 billion events; split it".to_owned()));
        }
        for (case, label) in batch.labels {
            self.set_label(cases[case as usize] as usize, label)?;
        }
        let types: Vec<u32> = batch.event_types.strings().iter().map(|name| self.event_types.intern(name)).collect();
        for (name, records) in batch.event_types.strings().iter().zip(batch.unheeded) {
            records.into_iter().for_each(|records| *self.unheeded.entry(name.to_owned()).or_default() += records);
        }
        self.attributes.append(self.cases.len(), batch.attributes, batch.keys.strings());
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
        let mut log = Log { attributes: Arc::new(self.attributes), ..self.log };
        let times = self.times.finish(self.known_unit, &mut log.notes).and_then(|times| match (times, self.unused_date) {
            (Some(Times { clock: Clock::Number, .. }), Some(date)) => Err((0, format!(
                "the time is a plain number, and {} may hold its date; join the two in one column, or confirm the time with --time",
                quoted(&date)
            ))),
            (times, _) => Ok(times),
        });
        log.times = times.map_err(|(record, problem)| log.error_at(record, problem))?;
        if !self.labels.is_empty() {
            self.labels.resize(self.case_names.len(), String::new());
            log.labels = self.labels.iter().collect();
        }
        log.case_names = self.case_names.into_strings();
        log.sort_alphabet(self.event_types.strings());
        log.group(self.cases);
        Ok(log)
    }
}
