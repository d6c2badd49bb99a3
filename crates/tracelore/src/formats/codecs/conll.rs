//! CoNLL column files: an event on each line, its fields apart by spaces or tabs, and a blank line between cases.
//!
//! The first field is the event, and the others are the attributes `1`, `2` and so on.

use super::text::RawText;
use super::{Codec, Evidence, Fields, Head, Parser, Reader};
use crate::formats::infer::Header;
use crate::formats::source::{Block, Fault};
use crate::log::Format;
use crate::log::record::RecordSink;
use crate::words::count;

/// Without being asked for labels, it takes this many cases to tell the layout from plain strings.
const TELLING_CASES: usize = 10;

pub const CODEC: Codec = Codec {
    extensions: &["conll", "conllu"],
    evidence: &[Evidence::BY_NAME, (Evidence::Grouping, |head| Conll::fits(head) && !RawText::is_stamped(head.block))],
    reader: Reader::Text(|head| Ok(Box::new(Conll::new(head.block)))),
    fields: Fields::Fixed,
    ..Codec::DEFAULT
};

struct Conll {
    width: usize,
}

/// CoNLL-U's comments. A token `#` is followed by a tab, or by its tags.
fn is_comment(line: &str) -> bool {
    line.starts_with("# ") && !line.contains('\t') && (line.contains(" = ") || line.starts_with("# new"))
}

fn separates(line: &str) -> bool {
    matches!(line.trim(), "" | "<>" | "<end>") || line.starts_with("-DOCSTART-") || is_comment(line)
}

/// Only a tab parts fields on a line that has one, so that a value may hold a space.
fn fields(line: &str) -> impl Iterator<Item = &str> {
    let has_tabs = line.trim().contains('\t');
    line.split(move |letter| letter == '\t' || (letter == ' ' && !has_tabs))
        .map(str::trim)
        .filter(|field| !field.is_empty())
}

impl Conll {
    fn new(head: Block) -> Self {
        Self { width: head.text.lines().find(|line| !separates(line)).map_or(1, |line| fields(line).count()) }
    }

    /// Whether a file that starts with `head` is laid out in this way.
    fn fits(&Head { block: head, options, .. }: &Head) -> bool {
        let rows = || head.text.lines().filter(|line| !separates(line));
        let first: Vec<String> = rows().take(1).flat_map(fields).map(str::to_owned).collect();
        let was_conll = options.like.as_ref().map(|like| like.format == Format::Conll);
        let has_columns =
            first.len() > 1 || (was_conll == Some(true) && !first.iter().any(|field| field.split(',').count() > 2));
        if !has_columns || was_conll == Some(false) {
            return false;
        }
        let lines: Vec<bool> = head.text.lines().map(separates).collect();
        let runs: Vec<usize> = lines.chunk_by(|one, next| one == next).filter(|run| !run[0]).map(<[_]>::len).collect();
        let has_cases = runs.len() >= TELLING_CASES && runs.iter().filter(|&&run| run > 1).count() > runs.len() / 2;
        let header = Header(&first);
        let has_header = [header.names_events(options), header.names_cases_or_times(), header.find("label").is_some()];
        let is_numbered = options.label.as_ref().is_none_or(|label| label.parse::<usize>().is_ok());
        let is_asked = was_conll.is_some() || (options.labels_events && is_numbered);
        // A first word may well be "time" or "state", but a header has more than one such.
        let is_table = has_header.into_iter().filter(|&has| has).count() >= if has_cases { 2 } else { 1 };
        let odd = || rows().filter(|line| fields(line).count() != first.len()).count();
        !is_table && (is_asked || has_cases) && 100 * odd() <= runs.iter().sum()
    }
}

impl Parser for Conll {
    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        let ends = || memchr::memrchr_iter(b'\n', bytes);
        let is_separator =
            |&(end, before): &(usize, usize)| str::from_utf8(&bytes[before + 1..end]).is_ok_and(separates);
        ends().zip(ends().skip(1)).find(is_separator).map(|(end, _)| end + 1)
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let names = ["event".to_owned()].into_iter().chain((1..self.width).map(|column| column.to_string()));
        let (keys, mut in_case): (Vec<_>, _) = (names.map(|name| sink.key(&name)).collect(), false);
        for (line, text) in (block.first_line..).zip(block.text.lines()) {
            let was_in_case = std::mem::replace(&mut in_case, !separates(text));
            if !in_case {
                continue;
            }
            if !was_in_case {
                sink.begin_case(None);
            }
            let found = fields(text).count();
            if found != self.width {
                let (found, wanted) = (count(found, "field"), self.width);
                return Err(Fault::at(line)(format!(
                    "this line has {found} and the first has {wanted}; write ? for a label that is not known"
                )));
            }
            let read = keys.iter().zip(fields(text)).try_for_each(|(&key, value)| sink.field(key, value));
            read.and_then(|()| sink.end_record(line)).map_err(Fault::at(line))?;
        }
        Ok(())
    }
}
