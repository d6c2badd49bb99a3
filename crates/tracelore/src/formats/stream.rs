//! Reading a stream of lines a few at a time, where a bad line must not stop the rest.

use super::ReadOptions;
use super::build::{Batch, Builder};
use super::codecs::{AnyParser, Fields};
use super::infer::{Inferred, Preview, choose_parser, settle_rules};
use super::source::{Block, Fault, count_lines, decode};
use crate::causes::Rules;
use crate::log::{Log, Source, Unit};
use crate::words::count;
use crate::{Error, Progress, Result};

/// A stream's first lines may be a title or be cut off, and so many are passed over before it is refused.
const SKIPPED_AT_MOST: u64 = 20;
/// Later lines are numbered from here for the parser, which takes low numbers for the header.
const PAST_HEADER: u64 = 1000;

/// Some records of a stream.
pub(crate) struct Chunk {
    /// With rules, one case of records.
    pub log: Log,
    /// What to add to the log's lines to get those of the file.
    pub line_offset: i64,
}

pub(crate) struct Feed<'a> {
    name: &'a str,
    options: ReadOptions,
    /// What times were found to count in the earlier log. A few lines are too few to tell from.
    unit: Option<Unit>,
    opened: Option<(Box<dyn AnyParser>, Inferred)>,
    first_refusal: Option<Error>,
    /// The lines of the current file so far.
    lines: u64,
    pub bad_lines: u64,
    /// The lines that were sound but are of no use: of a type that the rules do not declare, or with no id.
    pub unused_lines: usize,
    is_restarted: bool,
    progress: &'a dyn Progress,
}

impl<'a> Feed<'a> {
    pub fn new(name: &'a str, options: &ReadOptions, unit: Option<Unit>, progress: &'a dyn Progress) -> Result<Self> {
        Ok(Self {
            name,
            options: settle_rules(options)?,
            unit,
            opened: None,
            first_refusal: None,
            lines: 0,
            bad_lines: 0,
            unused_lines: 0,
            is_restarted: false,
            progress,
        })
    }

    /// The rules that the records are for.
    pub fn rules(&self) -> Option<std::sync::Arc<Rules>> {
        if let super::RuleChoice::Given(rules) = &self.options.rules { Some(rules.clone()) } else { None }
    }

    /// Starts on another file with the same columns, unless it has a header of its own.
    pub fn restart(&mut self) {
        (self.lines, self.is_restarted) = (0, true);
    }

    /// Reads whole lines, each ended by `\n`.
    pub fn push(&mut self, mut bytes: &[u8]) -> Result<Vec<Chunk>> {
        let (mut chunks, is_start) = (Vec::new(), self.opened.is_none());
        let has_header =
            self.opened.as_ref().is_some_and(|(_, opened)| opened.reading.format.codec().fields == Fields::InHeader);
        if std::mem::take(&mut self.is_restarted) && has_header {
            let _ = self.open(bytes.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default());
        }
        while self.opened.is_none() && !bytes.is_empty() {
            let (line, rest) = bytes.split_at(memchr::memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1));
            match self.open(line) {
                Ok(()) => break,
                Err(fault) if !line.trim_ascii().is_empty() => self.pass_over(fault)?,
                Err(_) => {}
            }
            (bytes, self.lines) = (rest, self.lines + 1);
        }
        if self.opened.is_some() {
            self.read(bytes, &mut chunks);
        }
        if is_start && chunks.iter().any(|chunk| chunk.log.reading().is_some_and(|reading| reading.newest_first)) {
            return Err(Fault::in_file(
                "the newest events come first, so this cannot be watched; detect on the whole file instead",
            )
            .in_named(self.name));
        }
        Ok(chunks)
    }

    /// Fails if no line was ever understood.
    pub fn finish(&mut self) -> Result<()> {
        self.first_refusal.take().filter(|_| self.opened.is_none()).map_or(Ok(()), Err)
    }

    fn pass_over(&mut self, fault: Fault) -> Result<()> {
        self.bad_lines += 1;
        self.first_refusal.get_or_insert(fault.in_named(self.name));
        if self.bad_lines > SKIPPED_AT_MOST { self.finish() } else { Ok(()) }
    }

    fn open(&mut self, line: &[u8]) -> Result<(), Fault> {
        let head = Block { text: decode(line, 1)?, first_line: 1, is_first: true, is_last: false };
        let (format, parser) = choose_parser(self.name, head, &self.options)?;
        if !format.codec().is_by_line {
            return Err(Fault::in_file(
                "a stream needs a record on each line: CSV with its header, JSON Lines, or text",
            ));
        }
        let mut opened = Inferred::new(
            self.name,
            &Preview::of_text(format, &*parser, head)?,
            None,
            self.options.clone(),
            &crate::Silent,
        )?;
        let earlier = self.options.like.as_ref().map(|like| &like.columns).filter(|_| opened.plan.rules.is_none());
        if earlier.is_some_and(|earlier| earlier.case.is_some()) && opened.plan.columns.case.is_none() {
            return Err(Fault::in_file("no column names the case, as one did in the baseline; choose it with ⟨case⟩"));
        }
        if earlier.is_some_and(|earlier| earlier.time.is_some())
            && opened.plan.columns.time.is_none()
            && !self.options.no_time
        {
            self.progress.remark("The baseline has times but this stream has none, so nothing can be late or overdue.");
        }
        if let Some(error) = self.first_refusal.take() {
            self.progress.remark(&format!("Skipped what came before line {}: {error}", self.lines + 1));
        }
        (opened.time_hints.unit, opened.reading.newest_first) = (self.unit, false);
        if let Some((_, earlier)) = self.opened.take() {
            opened.time_hints.calendar = earlier.time_hints.calendar;
        }
        self.opened = Some((parser, opened));
        Ok(())
    }

    /// Halves `bytes` until each part is read or is one bad line.
    fn read(&mut self, bytes: &[u8], chunks: &mut Vec<Chunk>) {
        let (lines, middle) = (count_lines(bytes), bytes.len() / 2);
        match self.parse(bytes) {
            Ok((log, unused)) => {
                // Said at the first, and then each time that their number has grown tenfold.
                if (self.unused_lines + unused).checked_ilog10() > self.unused_lines.checked_ilog10() {
                    let (so_far, line) = (count(self.unused_lines + unused, "line"), self.lines + lines);
                    self.progress.remark(&format!(
                        "{}: up to line {line}, {so_far} had no id or fitted no record of the rules.",
                        self.name
                    ));
                }
                self.unused_lines += unused;
                chunks.push(Chunk { log, line_offset: self.lines as i64 + 1 - PAST_HEADER as i64 });
            }
            Err(_) if lines > 1 => {
                let cut =
                    memchr::memrchr(b'\n', &bytes[..middle]).or_else(|| memchr::memchr(b'\n', bytes)).unwrap_or(0) + 1;
                self.read(&bytes[..cut], chunks);
                return self.read(&bytes[cut..], chunks);
            }
            Err(Error::Input { problem, .. }) => self.refuse(self.lines + 1, &problem),
            Err(other) => self.refuse(self.lines + 1, &other.to_string()),
        }
        self.lines += lines;
    }

    /// Reports and counts a line that cannot be used.
    pub fn refuse(&mut self, line: u64, problem: &str) {
        self.bad_lines += 1;
        self.progress.remark(&format!("{}, line {line}, is skipped: {problem}", self.name));
    }

    /// The records in `bytes`, and the number of unused lines.
    fn parse(&mut self, bytes: &[u8]) -> Result<(Log, usize)> {
        let (parser, Inferred { reading, plan, time_hints, templates, .. }) =
            self.opened.as_mut().expect("lines are read once the layout is known");
        let mut builder = Builder::default();
        builder.begin_file(Source::new(self.name, reading.clone()));
        (builder.time_hints, builder.templates) = (time_hints.clone(), templates.clone());
        let block =
            decode(bytes, 1).map(|text| Block { text, first_line: PAST_HEADER, is_first: false, is_last: false });
        let parsed =
            Batch::filled(plan, |batch| parser.fill_batch(block?, batch)).and_then(|batch| builder.append(batch));
        parsed.map_err(|fault| fault.in_named(self.name))?;
        let is_stranger = |name: &str| plan.rules.as_ref().is_some_and(|rules| rules.type_named(name).is_none());
        let unused = builder.skipped.without_id
            + builder.unheeded.iter().filter(|(name, _)| is_stranger(name)).map(|(_, lines)| lines).sum::<usize>();
        let log;
        (log, *time_hints) = builder.finish()?;
        match log.event_count() > 0 && log.clock().is_none() && plan.columns.time.is_some() {
            true => Err(log.error_at(0, "this event has no time".to_owned())),
            false => Ok((log, unused)),
        }
    }
}
