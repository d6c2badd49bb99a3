//! Batches, in file order, become a [`Log`].

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::details::DetailColumns;
use super::{Batch, Skipped};
use crate::Result;
use crate::causes::Rules;
use crate::formats::mining::{mine, rename};
use crate::formats::source::Fault;
use crate::formats::time::{self, OrderHints, TimeColumn, TimeHints};
use crate::log::attributes::Attributes;
use crate::log::names::Names;
use crate::log::times::Times;
use crate::log::{Clock, Columns, Log, Reading, Source, Symbol};
use crate::words::{count, file_name, quoted, short_paths, thousands};

/// With messages, this counts those that still differ once they are masked.
const MAX_EVENT_TYPES: usize = 1_000_000;

/// Holds the log's columns in file order until [`Builder::finish`] groups them.
#[derive(Default)]
pub struct Builder {
    log: Log,
    event_types: Names,
    case_names: Names,
    cases: Vec<u32>,
    labels: Vec<String>,
    /// Those of each file.
    times: Vec<TimeColumn>,
    /// The first record of each file.
    file_starts: Vec<usize>,
    attributes: Attributes,
    details: DetailColumns,
    /// For each of `event_types`, whether it is a masked message.
    are_messages: Vec<bool>,
    renamed_cases: usize,
    /// The rules that the first file was read with. All records then form one case, for their replay.
    pub rules: Option<Arc<Rules>>,
    /// The number of records of each type that no rule is about.
    pub unheeded: BTreeMap<String, usize>,
    /// The number of lines in the files that are done.
    pub lines_before: u32,
    pub time_hints: TimeHints,
    /// If events are masked messages, the templates that an earlier log had.
    pub templates: Option<Vec<String>>,
    pub skipped: Skipped,
    /// The case that the current file is, if it has no others.
    file_case: Option<u32>,
    /// The values that its folders give to all records of the next file.
    pub partition: Vec<(String, String)>,
    /// A column of dates that was passed over for the time.
    pub unused_date: Option<String>,
    /// The latest file's fields, and the roles that they got.
    pub latest_roles: Option<(Vec<String>, Columns)>,
}

/// A space that does not break looks like any other, so it must not make another event type.
fn with_plain_spaces(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.replace(['\u{a0}', '\u{202f}'], " ").into() }
}

impl Builder {
    pub fn begin_file(&mut self, source: Source) {
        self.file_starts.push(self.cases.len());
        self.times.push(TimeColumn::default());
        self.log.sources.push(source);
        self.file_case = self.file_case.filter(|_| self.rules.is_some());
    }

    pub fn end_file(&mut self, lines: u64) {
        self.lines_before = u32::try_from(u64::from(self.lines_before) + lines).unwrap_or(u32::MAX);
    }

    pub fn mark_as_file(&mut self, is_file: bool) {
        self.log.sources.last_mut().into_iter().for_each(|source| source.is_file = is_file);
    }

    /// False if the note was made before.
    pub fn note(&mut self, note: String) -> bool {
        let is_new = !self.log.notes.contains(&note);
        self.log.notes.extend(is_new.then_some(note));
        is_new
    }

    pub fn note_omission(&mut self, note: String) {
        self.log.note_omission(note);
    }

    pub fn first_reading(&self) -> Option<&Reading> {
        self.log.sources.first().map(|source| &source.reading)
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
            let name = self.log.sources.last().map_or("", |source| file_name(&source.name)).to_owned();
            let case = self.file_case.unwrap_or_else(|| self.new_case(&name));
            cases.push(*self.file_case.insert(case));
        }
        if self.cases.len() + batch.cases.len() >= u32::MAX as usize {
            return Err(fault("the log is past the limit of 4 billion events; split it".to_owned()));
        }
        for (case, label) in batch.labels {
            self.set_label(cases[case as usize] as usize, label)?;
        }
        let types: Vec<u32> =
            batch.event_types.strings().iter().map(|name| self.event_types.intern(&with_plain_spaces(name))).collect();
        for (name, records) in batch.event_types.strings().iter().zip(batch.unheeded) {
            records.into_iter().for_each(|records| *self.unheeded.entry(name.to_owned()).or_default() += records);
        }
        self.are_messages.resize(self.event_types.len(), batch.has_messages);
        if self.event_types.len() > MAX_EVENT_TYPES {
            let limit = thousands(MAX_EVENT_TYPES);
            return Err(fault(format!(
                "the log is past the limit of {limit} event types; choose a column with fewer values with ⟨event⟩"
            )));
        }
        self.skipped += batch.skipped;
        self.attributes.append(batch.cases.len(), batch.attributes.finish(batch.cases.len()), batch.keys.strings());
        self.details.append(self.cases.len(), batch.details);
        if batch.times.len() > 0 {
            self.times.last_mut().expect("a file has begun").append(batch.times).map_err(fault)?;
        }
        self.cases.extend(batch.cases.iter().map(|&case| cases[case as usize]));
        self.log.events.extend(batch.events.iter().map(|&event| Symbol::new(types[event as usize] as usize)));
        self.log.lines.extend(batch.lines);
        Ok(())
    }

    /// If some files have times, the records of the others get missing ones.
    fn pad_times(&mut self) {
        if self.times.iter().all(|times| times.len() == 0) {
            return;
        }
        let ends = self.file_starts.iter().copied().skip(1).chain([self.cases.len()]);
        for (times, (&start, end)) in self.times.iter_mut().zip(self.file_starts.iter().zip(ends)) {
            if times.len() == 0 {
                (start..end).for_each(|_| times.push_missing());
            }
        }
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

    /// The log, and the hints as they stand after it.
    pub fn finish(mut self) -> Result<(Log, TimeHints)> {
        self.pad_times();
        if self.renamed_cases > 0 {
            self.note(format!(
                "{} had the name of an earlier one, and got a number added.",
                count(self.renamed_cases, "case")
            ));
        }
        let mut log = Log { attributes: Arc::new(self.attributes), ..self.log };
        let short_names = short_paths(&log.sources.iter().map(|source| source.name.as_str()).collect::<Vec<_>>());
        log.sources.iter_mut().zip(short_names).for_each(|(source, name)| source.short_name = name);
        let times = time::join(self.times, &mut self.time_hints, &mut log.notes).and_then(|times| match (times, self.unused_date) {
            ((Some(Times { clock: Clock::Number, .. }), _), Some(date)) => Err((0, format!(
                "the time is a plain number, and {} may hold its date; join the two in one column, or confirm the time with ⟨time⟩",
                quoted(&date)
            ))),
            (times, _) => Ok(times),
        });
        let date_order;
        (log.times, date_order) = times.map_err(|(record, problem)| log.error_at(record, problem))?;
        let has_dates = matches!(log.clock(), Some((Clock::Calendar, _)));
        for Source { reading, .. } in &mut log.sources {
            (reading.date_order, reading.has_dates) = (date_order, has_dates);
        }
        if let Some(known) = &self.templates {
            let types = || self.event_types.strings().iter().zip(&self.are_messages);
            let mut mined =
                mine(&types().filter(|(_, is_message)| **is_message).map(|(name, _)| name).collect(), known)
                    .into_iter();
            let names: Vec<String> = types()
                .map(|(name, &is_message)| {
                    is_message.then(|| mined.next()).flatten().unwrap_or_else(|| name.to_owned())
                })
                .collect();
            self.event_types = rename(&mut log.events, &names);
            log.sources[0].reading.text.templates =
                Some(self.event_types.strings().iter().map(str::to_owned).collect());
        }
        if !self.labels.is_empty() {
            self.labels.resize(self.case_names.len(), String::new());
            log.labels = self.labels.iter().collect();
        }
        log.case_names = self.case_names.into_strings();
        log.sort_alphabet(self.event_types.strings());
        let newest_first = log.is_newest_first(&self.cases, log.reading().is_some_and(|reading| reading.newest_first));
        log.sources.iter_mut().for_each(|source| source.reading.newest_first = newest_first);
        let hints =
            TimeHints { order: OrderHints { earlier: date_order, ..self.time_hints.order }, ..self.time_hints.clone() };
        let lifecycles;
        (log.details, lifecycles) = self.details.finish(&self.cases, log.instants(), &hints);
        log.group(self.cases, newest_first);
        lifecycles.add_durations(&mut log);
        Ok((log, self.time_hints))
    }
}
