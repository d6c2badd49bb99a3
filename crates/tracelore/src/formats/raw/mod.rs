//! Text logs as programs write them: a time, some header fields and a message on each line.

mod header;
mod ids;
mod mask;
mod templates;

use regex::Regex;

pub(super) use mask::mask;
pub(super) use templates::{mine, rename};

use super::ReadOptions;
use super::line_patterns::Matcher;
use super::parser::Parser;
use super::text::{Block, Fault, after_last_line};
use crate::log::record::{Problem, RecordSink};
use crate::words::{quoted, without_colours};
use header::LineLayout;

/// The layout and the ids are judged on this many lines.
const SAMPLED_LINES: usize = 3000;
/// The fields of every record. `header` is all that comes before the message.
pub(crate) const MESSAGE: &str = "message";
pub(crate) const HEADER: &str = "header";
/// The case of a line that has no id.
pub(super) const NO_CASE: &str = "(no id)";

pub(super) struct RawText {
    lines: Lines,
    /// What gives a line its cases.
    pub case_pattern: Option<Regex>,
    /// What the user should be told at once, and what only `inspect` need say.
    pub remark: Option<String>,
    pub notes: Vec<String>,
}

enum Lines {
    Found(LineLayout),
    Given(Regex),
}

fn compiled(pattern: &str, flag: &str) -> Result<Regex, Fault> {
    Regex::new(pattern)
        .map_err(|error| Fault::Other(crate::Error::Usage(format!("{flag} is not a regular expression: {error}"))))
}

impl RawText {
    /// Whether the lines of `head` start with times, or else read like messages.
    pub fn is_likely(head: Block) -> [bool; 2] {
        let head = Block { text: &without_colours(head.text), ..head };
        let lines: Vec<&str> =
            head.lines().map(|(_, line)| line).filter(|line| !line.starts_with([' ', '\t'])).take(40).collect();
        let count = |test: fn(&str) -> bool| lines.iter().filter(|line| test(line)).count();
        [3 * count(header::is_stamped) > lines.len(), 2 * count(header::is_prose) > lines.len()]
    }

    pub fn new(head: Block, options: &ReadOptions) -> Result<Self, Fault> {
        let earlier = options.like.as_ref().map(|like| &like.text);
        let head = Block { text: &without_colours(head.text), ..head };
        let sample: Vec<&str> = head.lines().map(|(_, line)| line).take(SAMPLED_LINES).collect();
        let lines = match options.text.pattern.as_ref().or(earlier.and_then(|earlier| earlier.pattern.as_ref())) {
            Some(pattern) => Lines::Given(compiled(pattern, "--pattern")?),
            None => Lines::Found(LineLayout::of(&sample, earlier.and_then(|earlier| earlier.header_fields))),
        };
        let (mut remark, mut notes) = (None, Vec::new());
        let case_pattern = match (&options.text.case_pattern, earlier, &lines) {
            (Some(given), ..) => Some(compiled(given, "--case-pattern")?),
            (None, Some(earlier), _) => {
                earlier.case_pattern.as_ref().map(|pattern| compiled(pattern, "--case-pattern")).transpose()?
            }
            (None, None, Lines::Found(layout)) if options.columns.case.is_none() => {
                let entries: Vec<&str> = sample.iter().copied().filter(|line| layout.split(line).is_some()).collect();
                let (chosen, others) = ids::choose(&entries);
                remark = chosen.as_ref().map(|kind| {
                    format!("Cases are ids such as {}. --case-pattern chooses others.", quoted(&kind.example))
                });
                notes.extend(others.iter().map(ids::IdKind::suggestion));
                chosen.map(|kind| kind.pattern)
            }
            _ => None,
        };
        Ok(Self { lines, case_pattern, remark, notes })
    }

    pub fn header_fields(&self) -> Option<usize> {
        if let Lines::Found(layout) = &self.lines { Some(layout.fields) } else { None }
    }

    fn starts_entry(&self, line: &str) -> bool {
        match &self.lines {
            Lines::Found(layout) => layout.split(line).is_some(),
            Lines::Given(pattern) => pattern.is_match(line),
        }
    }
}

impl Parser for RawText {
    /// Before the last line that starts an entry, since the lines after it may go on.
    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        let mut end = after_last_line(bytes)?;
        loop {
            let start = after_last_line(&bytes[..end - 1])?;
            if str::from_utf8(&bytes[start..end - 1]).is_ok_and(|line| self.starts_entry(&without_colours(line))) {
                return Some(start);
            }
            end = start;
        }
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let block = Block { text: &without_colours(block.text), ..block };
        let mut matcher =
            if let Lines::Given(pattern) = &self.lines { Some(Matcher::new(pattern, sink)) } else { None };
        let keys = matcher.is_none().then(|| [MESSAGE, HEADER, "level"].map(|name| sink.key(name)));
        let time = matches!(&self.lines, Lines::Found(layout) if layout.is_timed()).then(|| sink.key("time"));
        let (cases, rest_key) =
            (self.case_pattern.as_ref().map(|pattern| (pattern, sink.key("case"))), sink.key("more"));
        let (mut lines, mut ids) = (block.lines().peekable(), Vec::new());
        let split = |line| if let Lines::Found(layout) = &self.lines { layout.split(line) } else { None };
        let mut parts = lines.peek().and_then(|(_, line)| split(line));
        while let Some((number, line)) = lines.next() {
            let (own, mut more) = (parts.take(), String::new());
            while let Some((_, next)) = lines.next_if(|(_, next)| {
                parts = split(next);
                parts.is_none() && (keys.is_some() || !self.starts_entry(next))
            }) {
                more.extend([next, "\n"]);
            }
            if own.is_none() && !self.starts_entry(line) {
                sink.other_lines(1 + more.lines().count(), false);
                continue;
            }
            sink.other_lines(more.lines().count(), true);
            ids.clear();
            cases.iter().for_each(|(pattern, _)| ids::find(pattern, line, &mut ids));
            let mut record = |id: &str| -> Result<(), Problem> {
                if let Some((parts, [message, header, level])) = own.as_ref().zip(keys) {
                    time.map_or(Ok(()), |time| sink.field(time, parts.time))?;
                    sink.field(message, if parts.message.is_empty() { "(empty)" } else { parts.message })?;
                    sink.field(header, parts.header).and_then(|()| sink.field(level, parts.level))?;
                }
                matcher.as_mut().map(|matcher| matcher.read(line, sink)).transpose()?;
                cases.as_ref().map_or(Ok(()), |(_, key)| sink.field(*key, id))?;
                sink.field(rest_key, &more).and_then(|()| sink.end_record(number))
            };
            ids.iter()
                .chain(ids.is_empty().then_some(&NO_CASE))
                .try_for_each(|id| record(id))
                .map_err(Fault::at(number))?;
        }
        Ok(())
    }
}
