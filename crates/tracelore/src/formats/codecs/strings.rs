//! The five formats with one case on each line.

use std::io::{self, Write};

use super::{Codec, Conventions, Evidence, Fields, Head, Parser, Reader, Writer, rows};
use crate::formats::infer::{DELAY, LABEL};
use crate::formats::source::{Block, Fault};
use crate::log::decimal::Decimal;
use crate::log::record::{Problem, RecordSink};
use crate::log::{Format, Log};
use crate::words::{count, quoted};

/// Timed Abbadingo comes first, since any row of it also passes for plain Abbadingo.
const WITH_HEADER: [Format; 4] = [Format::TimedAbbadingo, Format::Rti, Format::Abbadingo, Format::Pautomac];

pub const RTI: Codec = Codec {
    extensions: &["rti"],
    // A file that fits two of these formats is claimed, so that its reader can say so.
    evidence: &[(Evidence::Counts, |head| StringFile::find_format(head).ok().is_none_or(|found| found == head.format))],
    reader: Reader::Text(|head| Ok(Box::new(StringFile::new(head)?))),
    writer: Some(Writer { write, losses }),
    fields: Fields::Fixed,
    is_by_line: false,
};
pub const PAUTOMAC: Codec = Codec { extensions: &["pautomac"], ..RTI };
pub const ABBADINGO: Codec = Codec { extensions: &["abbadingo", "dat"], ..RTI };
pub const TIMED_ABBADINGO: Codec = Codec { extensions: &["timed-abbadingo"], ..RTI };
pub const PLAIN: Codec = Codec { extensions: &["plain"], evidence: &[(Evidence::Vocabulary, lists_symbols)], ..RTI };

/// A vocabulary is closed if it has no more words than this, and they come so often on average.
const FEW_SYMBOLS: usize = 200;
const USES_OF_A_SYMBOL: usize = 20;
/// Otherwise fewer than this share of the lines may read as messages, and of those that open the file.
const MESSAGE_SHARE: f64 = 0.3;
const OPENING_LINES: usize = 20;

/// Whether the lines are lists of symbols, and not messages that a program wrote for people.
fn lists_symbols(head: &Head) -> bool {
    let lines = || head.block.lines().map(|(_, line)| line).take(2000);
    let words = || lines().flat_map(str::split_ascii_whitespace);
    let vocabulary = words().collect::<foldhash::HashSet<_>>().len();
    let is_closed = vocabulary <= FEW_SYMBOLS && words().count() >= USES_OF_A_SYMBOL * vocabulary;
    let is_message = |line: &&str| {
        let is_punctuated = |word: &str| {
            (word.len() > 1 && word.ends_with([',', ':', '.', '!']))
                || word.starts_with(['#', '>', '[', '"', '\x1b'])
                || word.starts_with("--")
        };
        let is_lower = |text: &str| text.starts_with(char::is_lowercase);
        let (first, rest) = line.trim_start().split_once(' ').unwrap_or_default();
        let is_sentence =
            first.starts_with(char::is_uppercase) && first.get(1..).is_some_and(is_lower) && is_lower(rest);
        is_sentence || line.ends_with([';', '{', '}']) || line.split_ascii_whitespace().any(is_punctuated)
    };
    [head.format_by_name(), head.earlier_format()].contains(&Some(Format::Plain))
        || is_closed
        || [OPENING_LINES, usize::MAX].into_iter().all(|first| {
            (lines().take(first).filter(is_message).count() as f64) < MESSAGE_SHARE * lines().take(first).count() as f64
        })
}

struct StringFile {
    format: Format,
    /// The header's line and the number of cases that it promises.
    header: Option<(u64, usize)>,
    /// The place of the delay among the attributes that the header gives each symbol, if it gives any.
    attributes: Option<usize>,
}

/// The number of cases, if `line` is a header. FlexFringe may describe attributes after either number.
fn promised_cases(line: &str) -> Option<usize> {
    let mut numbers = line.split_ascii_whitespace().map(|word| word.split(':').next()?.parse::<usize>().ok());
    match [numbers.next(), numbers.next(), numbers.next()] {
        [Some(cases), Some(Some(_)), None] => cases,
        _ => None,
    }
}

fn has_delays(format: Format) -> bool {
    matches!(format, Format::Rti | Format::TimedAbbadingo)
}

fn has_labels(format: Format) -> bool {
    matches!(format, Format::Abbadingo | Format::TimedAbbadingo)
}

/// FlexFringe takes what follows a slash for data. A path, which starts with one, is left whole.
fn without_data(word: &str) -> &str {
    word.split_once('/').map(|(symbol, _)| symbol).filter(|symbol| !symbol.is_empty()).unwrap_or(word)
}

/// The place of the delay among the attributes that a header such as `2 5:dsf/size,dsf/time` gives each symbol.
fn delay_place(header: &str) -> Option<usize> {
    let (_, attributes) = header.split_ascii_whitespace().nth(1)?.split_once(':')?;
    let is_delay = |attribute: &str| attribute.rsplit('/').next().is_some_and(|name| ["time", DELAY].contains(&name));
    Some(attributes.split(',').position(is_delay).unwrap_or(0))
}

/// Calls `event` with each symbol and delay of a row, and returns its label. An absent part is empty.
#[inline]
fn read_row(
    format: Format,
    attributes: Option<usize>,
    row: &str,
    mut event: impl FnMut(&str, &str) -> Result<(), Problem>,
) -> Result<&str, Problem> {
    let mut words = row.split_ascii_whitespace();
    if format == Format::Plain {
        return words.try_for_each(|symbol| event(symbol, "")).map(|()| "");
    }
    let misfit = |fault: String| format!("{fault}; mend the row, or pass ⟨format⟩ if the file is not {format}");
    let label = if has_labels(format) { words.next().unwrap_or_default() } else { "" };
    // FlexFringe puts a string's attributes after its length.
    let length = words.next().and_then(|word| word.split([':', '/']).next()).unwrap_or_default();
    let length: usize =
        length.parse().map_err(|_| misfit(format!("{} is not the length of a string", quoted(length))))?;
    let mut found = 0;
    while let Some(word) = words.next() {
        let pair = match format {
            Format::Rti => words.next().map(|delay| (word, delay)),
            Format::TimedAbbadingo => word.rsplit_once(':').and_then(|(symbol, values)| {
                let delay = without_data(values).split(',').nth(attributes.unwrap_or(0))?;
                (!delay.is_empty()).then_some((symbol, delay))
            }),
            Format::Abbadingo if attributes.is_some() => {
                Some((without_data(word).split(':').next().unwrap_or(word), ""))
            }
            Format::Abbadingo => Some((without_data(word), "")),
            _ => Some((word, "")),
        };
        let (symbol, delay) = pair.ok_or_else(|| misfit(format!("the symbol {} has no delay", quoted(word))))?;
        event(symbol, delay)?;
        found += 1;
    }
    if found == length {
        Ok(label)
    } else {
        Err(misfit(format!("the row gives its length as {length} but has {}", count(found, "symbol"))))
    }
}

fn fits(format: Format, attributes: Option<usize>, row: &str) -> bool {
    let is_delay = |delay: &str| !has_delays(format) || Decimal::parse(delay).is_some();
    read_row(format, attributes, row, |_, delay| if is_delay(delay) { Ok(()) } else { Err(Problem::new()) }).is_ok()
}

impl StringFile {
    fn new(head: &Head) -> Result<Self, Fault> {
        let format = head.options.format.map_or_else(|| Self::find_format(head), Ok)?;
        let header = head.block.lines().next().filter(|_| format != Format::Plain).map(|(line, text)| {
            let problem = || format!("a file in the {format} format starts with its numbers of strings and of symbols");
            promised_cases(text).map(|cases| (line, cases)).ok_or_else(|| Fault::at(line)(problem()))
        });
        Ok(Self { format, header: header.transpose()?, attributes: delay_place(head.first_line()) })
    }

    /// The layout that fits the rows of `head`. The file's name, or else an earlier log, settles a tie.
    fn find_format(head: &Head) -> Result<Format, Fault> {
        let (hints, head) = ([head.format_by_name(), head.earlier_format()], head.block);
        let mut lines = head.lines().map(|(_, text)| text);
        let Some(promised) = lines.next().and_then(promised_cases) else { return Ok(Format::Plain) };
        let (rows, attributes): (Vec<&str>, _) =
            (lines.collect(), head.lines().next().and_then(|(_, line)| delay_place(line)));
        let fits = |format, row: &str| fits(format, attributes, row);
        let all_fit = |format: &Format| rows.iter().all(|row| fits(*format, row));
        // The first rows rule most layouts out, and the parser checks the others anyway.
        let mut fitting: Vec<Format> =
            WITH_HEADER.into_iter().filter(|&format| rows.iter().take(50).all(|row| fits(format, row))).collect();
        if fitting.len() > 1 {
            fitting.retain(all_fit);
        }
        if fitting.contains(&Format::TimedAbbadingo) {
            fitting.retain(|&format| format != Format::Abbadingo);
        }
        let complete = !head.is_last || rows.len() == promised;
        if let Some(&hint) = hints
            .iter()
            .flatten()
            .find(|&hint| fitting.contains(hint) || (*hint == Format::Plain && (fitting.is_empty() || !complete)))
        {
            return Ok(hint);
        }
        match fitting[..] {
            [only] => Ok(only),
            // Both readings give the same cases when all are empty.
            [Format::Rti, Format::Pautomac] => Ok(Format::Pautomac),
            [first, second, ..] => Err(Fault::in_file(format!(
                "every row fits both the {first} and the {second} format; choose with ⟨format⟩"
            ))),
            [] => {
                // A damaged file must be reported, not read as plain strings.
                let share = |format: Format| rows.iter().filter(|row| fits(format, row)).count();
                let nearest =
                    WITH_HEADER.into_iter().rev().max_by_key(|&format| share(format)).unwrap_or(Format::Plain);
                let timed = rows.iter().any(|row| row.contains(':') && fits(Format::TimedAbbadingo, row));
                let starts_like = fits(nearest, rows[0]) || 2 * share(nearest) >= rows.len() || rows.len() == promised;
                Ok(match (starts_like, timed) {
                    (false, _) => Format::Plain,
                    (true, true) => Format::TimedAbbadingo,
                    (true, false) => nearest,
                })
            }
        }
    }
}

impl Parser for StringFile {
    fn conventions(&self) -> Conventions {
        Conventions { has_delays: has_delays(self.format), ..Conventions::default() }
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let [event, delay, label] = ["event", DELAY, LABEL].map(|name| sink.key(name));
        for (line, row) in block.lines().filter(|(line, _)| self.header.is_none_or(|header| header.0 != *line)) {
            sink.begin_case(None);
            let read = read_row(self.format, self.attributes, row, |symbol, ticks| {
                sink.field(event, symbol)?;
                sink.field(delay, ticks)?;
                sink.end_record(line)
            });
            read.and_then(|text| sink.field(label, text)).map_err(Fault::at(line))?;
        }
        Ok(())
    }

    fn check_cases(&self, found: usize) -> Result<(), Fault> {
        match self.header {
            Some((line, promised)) if found < promised => Err(Fault::at(line)(format!(
                "the header promises {} but the file has {found}; it may be cut short. Mend the header, or pass ⟨format=plain⟩ if this line is a case",
                count(promised, "string")
            ))),
            _ => Ok(()),
        }
    }
}

fn write(log: &Log, format: Format, out: &mut dyn Write) -> io::Result<()> {
    let refuse =
        |what: String| Err(io::Error::other(format!("the {format} format cannot hold {what}; write another format")));
    let spaced = log
        .event_types()
        .chain(log.labels.iter().filter(|_| has_labels(format)))
        .find(|name| name.contains(|c: char| c.is_ascii_whitespace()));
    if let Some(name) = spaced {
        return refuse(format!("{}, which has a space in it", quoted(name)));
    }
    if let Some(name) = log.event_types().find(|&name| format == Format::Abbadingo && without_data(name) != name) {
        return refuse(format!("{}, since what follows a slash is data", quoted(name)));
    }
    if has_delays(format) && log.clock().is_none() {
        return refuse("a log without times".to_owned());
    }
    if format != Format::Plain {
        let attribute = if format == Format::TimedAbbadingo { ":dsf/time" } else { "" };
        writeln!(out, "{} {}{attribute}", log.case_count(), log.alphabet.len())?;
    }
    for (case, events) in log.cases().enumerate() {
        if has_labels(format) {
            write!(out, "{} ", log.label(case).map_or("1", |label| if label.is_empty() { "-1" } else { label }))?;
        }
        if format != Format::Plain {
            write!(out, "{}", events.len())?;
        }
        for event in events.clone() {
            let gap = if format == Format::Plain && event == events.start { "" } else { " " };
            write!(out, "{gap}{}", log.event_name(event))?;
            if has_delays(format) {
                let delay = log.delay_text(case, event).unwrap_or_else(|| "0".to_owned());
                match format {
                    Format::Rti => write!(out, " {delay}")?,
                    // FlexFringe's grammar wants a decimal point.
                    _ => write!(out, ":{delay}{}", if delay.contains('.') { "" } else { ".0" })?,
                }
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

pub fn losses(log: &Log, format: Format) -> Vec<String> {
    let first_case =
        || log.cases().find(|events| !events.is_empty()).into_iter().flatten().map(|event| log.event_name(event));
    let could_mislead = match format {
        Format::Plain => {
            first_case().count() == 2 && first_case().all(|name| name.starts_with(|c: char| c.is_ascii_digit()))
        }
        Format::Abbadingo => log.event_types().any(|name| name.contains(':')),
        _ => false,
    };
    let lacks_delays =
        has_delays(format) && log.cases_and_events().any(|(case, event)| log.delay(case, event).is_none());
    let is_labelled = log.label(0).is_some();
    let losses = [
        (lacks_delays, format!("The {format} format needs a delay for every event, so those without one got 0.")),
        (
            has_labels(format) && !is_labelled,
            "The log has no labels, so every case got the label 1. ⟨label⟩ names their column.".to_owned(),
        ),
        (!has_labels(format) && is_labelled, format!("The {format} format has no place for labels.")),
        (could_mislead, format!("This file could pass for another format, so read it with ⟨format={format}⟩.")),
        (!has_delays(format) && log.clock().is_some(), format!("The {format} format has no place for times.")),
    ];
    let empty_cases = if format == Format::Plain { rows::losses(log, format) } else { Vec::new() };
    empty_cases.into_iter().chain(losses.into_iter().filter_map(|(applies, loss)| applies.then_some(loss))).collect()
}
