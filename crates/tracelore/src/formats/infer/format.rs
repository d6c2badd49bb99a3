//! Telling a text file's format from its first lines.

use crate::formats::codecs::{AnyParser, Evidence, Head, Reader};
use crate::formats::source::{Block, Fault};
use crate::formats::{Format, ReadOptions};
use crate::stored;

/// The first of the comments or Markdown fences that `head` starts with, if JSON follows them.
fn line_above_json(head: Block) -> Option<u64> {
    let is_comment = |line: &str| ["//", "/*", "#", "```"].iter().any(|mark| line.starts_with(mark));
    let (first, _) = head.lines().next().filter(|(_, line)| is_comment(line))?;
    let next = head.lines().map(|(_, line)| line.trim()).find(|line| !is_comment(line))?;
    (matches!(next, "{" | "[") || next.starts_with("{\"") || next.starts_with("[{")).then_some(first)
}

fn is_xml(text: &str) -> bool {
    let name =
        text.trim_start().strip_prefix('<').and_then(|rest| rest.split(['>', ' ', '\n']).next()).unwrap_or_default();
    name == "?xml"
        || (name.starts_with(char::is_alphabetic) && (text.contains(&format!("</{name}>")) || name == "Events"))
}

/// The format that `options` give, or else the one with the strongest evidence, and its parser for the file `name`.
pub fn choose_parser(name: &str, block: Block, options: &ReadOptions) -> Result<(Format, Box<dyn AnyParser>), Fault> {
    if block.lines().next().is_none() {
        return Err(Fault::in_file("the file is empty; check that this is the right one, and that it was saved whole"));
    }
    if stored::is_stored(block.text) {
        return Err(Fault::in_file(
            "this is a model or a profile, and a log is needed; a baseline can be a log or a profile",
        ));
    }
    let head = |format: Format| Head { name, block, options, format };
    let mut tests: Vec<_> =
        Format::all().flat_map(|(format, codec)| codec.evidence.iter().map(move |test| (format, test))).collect();
    tests.retain(|(_, (evidence, _))| options.format.is_none() || *evidence == Evidence::Demand);
    tests.sort_by_key(|(_, (evidence, _))| *evidence);
    let found = tests.into_iter().find(|&(format, (_, test))| test(&head(format))).map(|(format, _)| format);
    let format = found.or(options.format).expect("one format takes any text");
    let is_taken_for_text = options.format.is_none() && matches!(format, Format::Text | Format::Plain);
    if is_taken_for_text && options.text.pattern.is_none() && is_xml(block.text) {
        return Err(Fault::in_file(
            "this is XML of a kind that is not read; export it as CSV, as Windows' Event Viewer can, or pass ⟨format=text⟩",
        ));
    }
    if is_taken_for_text && let Some(line) = line_above_json(block) {
        return Err(Fault::at(line)(
            "this line stands above JSON, which has no comments; remove it, or pass ⟨format=text⟩".to_owned(),
        ));
    }
    match format.codec().reader {
        Reader::Text(open) => Ok((format, open(&head(format))?)),
        _ => Err(Fault::in_file(format!("this is not a {format} file; drop ⟨format⟩"))),
    }
}
