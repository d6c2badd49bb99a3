//! Text logs as programs write them: a time, some header fields and a message on each line.

mod ids;
pub mod known;
mod layout;
mod patterns;

use std::sync::Arc;

use regex::Regex;

pub use patterns::LinePatterns;

use super::{AnyParser, Codec, Conventions, Evidence, Format, Head, Parser, Reader};
use crate::causes::packs;
use crate::formats::infer::Sample;
use crate::formats::source::{Block, Fault, after_last_line};
use crate::formats::{ReadOptions, RuleChoice};
use crate::log::TextReading;
use crate::log::record::{Problem, RecordSink};
use crate::words::{quoted, without_colours};
use layout::LineLayout;
use patterns::Matcher;

pub const CODEC: Codec = Codec {
    evidence: &[
        (Evidence::Demand, |head| given_patterns(head.options).is_some() || has_pattern(head.options)),
        (Evidence::Earlier, |head| head.earlier_format() == Some(Format::Text)),
        (Evidence::Looks, looks_like_text),
        (Evidence::Fallback, |_| true),
    ],
    reader: Reader::Text(open),
    is_by_line: true,
    ..Codec::DEFAULT
};

fn given_patterns(options: &ReadOptions) -> Option<LinePatterns> {
    let RuleChoice::Given(rules) = &options.rules else { return None };
    rules.reads_lines().then(|| LinePatterns(rules.clone()))
}

fn has_pattern(options: &ReadOptions) -> bool {
    options.text.pattern.is_some() || options.text.case_pattern.is_some()
}

fn looks_like_text(head: &Head) -> bool {
    ![head.format_by_name(), head.earlier_format()].contains(&Some(Format::Plain))
        && (RawText::is_stamped(head.block)
            || share_of_lines(head.block, layout::is_prose) > 0.5
            || layout::has_leading_clock(&first_lines(head.block)))
}

fn first_lines(head: Block<'_>) -> Vec<&str> {
    head.lines().map(|(_, line)| line).take(JUDGED_LINES).collect()
}

/// The share of the first lines that pass `test`, among those that are not indented if there are any.
fn share_of_lines(head: Block, test: fn(&str) -> bool) -> f64 {
    let is_flush = |line: &str| !line.starts_with([' ', '\t']);
    let is_padded = !head.lines().any(|(_, line)| is_flush(line));
    let lines = || {
        head.lines()
            .map(|(_, line)| without_colours(line))
            .filter(|line| is_padded || is_flush(line))
            .take(JUDGED_LINES)
    };
    lines().filter(|line| test(line)).count() as f64 / lines().count() as f64
}

/// The patterns of the rules that were given or that recognise the file, or else a layout found from its lines.
fn open(&Head { block, options, .. }: &Head) -> Result<Box<dyn AnyParser>, Fault> {
    let may_recognise = matches!(options.rules, RuleChoice::Recognised) && !has_pattern(options);
    let mut candidates =
        may_recognise.then(|| packs(true)).into_iter().flatten().map(|rules| LinePatterns(Arc::new(rules.clone())));
    let fits = |patterns: &LinePatterns| {
        Sample::of(|sample| patterns.parse(block, sample)).0.fits(&patterns.0, LinePatterns::TYPE)
    };
    Ok(match given_patterns(options).or_else(|| candidates.find(fits)) {
        Some(patterns) => Box::new(patterns),
        None => Box::new(RawText::new(block, options)?),
    })
}

/// Whether a file is text is judged on this many lines.
const JUDGED_LINES: usize = 40;
/// The layout and the ids are judged on this many lines.
const SAMPLED_LINES: usize = 3000;
/// The fields of every record. `header` is all that comes before the message.
const MESSAGE: &str = "message";
pub(crate) const HEADER: &str = "header";
/// The case of a line that has no id.
pub const NO_CASE: &str = "(no id)";

/// A blank message still needs an event type.
pub fn shown_message(message: &str) -> &str {
    if message.trim().is_empty() { "(empty)" } else { message }
}

pub struct RawText {
    lines: Lines,
    /// What gives a line its cases.
    case_pattern: Option<Regex>,
    /// What the user should be told at once, and what only `inspect` need say.
    remark: Option<String>,
    notes: Vec<String>,
}

enum Lines {
    Found(LineLayout),
    Given(Regex),
}

fn compiled(pattern: &str, option: &str) -> Result<Regex, Fault> {
    Regex::new(pattern)
        .map_err(|error| Fault::Other(crate::Error::Usage(format!("{option} is not a regular expression: {error}"))))
}

impl RawText {
    /// Whether the lines of `head` start with times.
    pub fn is_stamped(head: Block) -> bool {
        share_of_lines(head, layout::is_stamped) > 1.0 / 3.0
    }

    fn new(head: Block, options: &ReadOptions) -> Result<Self, Fault> {
        let earlier = options.like.as_ref().map(|like| &like.text);
        let head = Block { text: &without_colours(head.text), ..head };
        let sample: Vec<&str> = head.lines().map(|(_, line)| line).take(SAMPLED_LINES).collect();
        let lines = match options.text.pattern.as_ref().or(earlier.and_then(|earlier| earlier.pattern.as_ref())) {
            Some(pattern) => Lines::Given(compiled(pattern, "⟨pattern⟩")?),
            None => Lines::Found(LineLayout::of(&sample, earlier.and_then(|earlier| earlier.header_fields))),
        };
        let (mut remark, mut notes) = (None, Vec::new());
        let case_pattern = match (&options.text.case_pattern, earlier, &lines) {
            (Some(given), ..) => Some(compiled(given, "⟨case_pattern⟩")?),
            (None, Some(earlier), _) => {
                earlier.case_pattern.as_ref().map(|pattern| compiled(pattern, "⟨case_pattern⟩")).transpose()?
            }
            (None, None, Lines::Found(layout)) if options.columns.case.is_none() => {
                // A date such as May-18 is no id.
                let without_time = |line: &&str| layout.split(line).map(|parts| line.replacen(parts.time, "", 1));
                let entries: Vec<String> = sample.iter().filter_map(without_time).collect();
                let (chosen, others) = ids::choose(&entries.iter().map(String::as_str).collect::<Vec<_>>());
                remark = chosen.as_ref().map(|kind| {
                    format!("Cases are ids such as {}. ⟨case_pattern⟩ chooses others.", quoted(&kind.example))
                });
                notes.extend(others.iter().map(ids::IdKind::suggestion));
                chosen.map(|kind| kind.pattern)
            }
            _ => None,
        };
        Ok(Self { lines, case_pattern, remark, notes })
    }

    fn starts_entry(&self, line: &str) -> bool {
        match &self.lines {
            Lines::Found(layout) => layout.split(line).is_some(),
            Lines::Given(pattern) => pattern.is_match(line),
        }
    }
}

impl Parser for RawText {
    fn conventions(&self) -> Conventions {
        let (pattern, header_fields) = match &self.lines {
            Lines::Found(layout) => (None, Some(layout.fields)),
            Lines::Given(pattern) => (Some(pattern.to_string()), None),
        };
        let case_pattern = self.case_pattern.as_ref().map(ToString::to_string);
        Conventions {
            text: Some(TextReading { pattern, case_pattern, header_fields, ..TextReading::default() }),
            has_standard_names: true,
            notes: self.notes.clone(),
            warnings: Vec::from_iter(self.remark.clone()),
            ..Conventions::default()
        }
    }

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
                    time.map_or(Ok(()), |time| match parts.moment {
                        Some(moment) => sink.typed(time, moment),
                        None => sink.field(time, parts.time),
                    })?;
                    sink.field(message, shown_message(parts.message))?;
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
