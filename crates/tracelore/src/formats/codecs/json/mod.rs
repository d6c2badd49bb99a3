//! JSON, as an object on each line, as one array of objects, or as a document that holds one.

pub mod array;
pub mod documents;
mod lines;
mod plain;
mod wrapped;

use super::{Codec, Evidence, Head, Reader, Writer, rows};
use documents::Documents;
use wrapped::Wrapped;

pub const ARRAY: Codec = Codec {
    extensions: &["json"],
    evidence: &[(Evidence::Opening, |head| opens_array(head) || Wrapped::fits(head))],
    reader: Reader::Text(|head| match head.first_line().starts_with('{') {
        true => Ok(Box::new(Documents::new(Wrapped(head.options.clone()), head))),
        false => Ok(Box::new(array::JsonArray)),
    }),
    ..Codec::DEFAULT
};

pub const LINES: Codec = Codec {
    extensions: &["jsonl", "ndjson"],
    evidence: &[(Evidence::Opening, opens_lines), Evidence::BY_NAME],
    reader: Reader::Text(|_| Ok(Box::new(lines::JsonLines))),
    writer: Some(Writer { write: |log, _, out| lines::write(log, out), losses: rows::losses }),
    is_by_line: true,
    ..Codec::DEFAULT
};

// Both look past the first line, since a stray one above the objects is a fault to report and no sign of another format.

fn opens_array(head: &Head) -> bool {
    let mut pairs = head.content_lines().zip(head.content_lines().skip(1)).take(4);
    head.first_line().strip_prefix('[').is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with('{'))
        || pairs.any(|(line, next)| line == "[" && next.starts_with('{'))
}

fn opens_lines(head: &Head) -> bool {
    head.first_line().starts_with('{')
        || head.content_lines().take(4).any(|line| line.starts_with("{\"") && line.ends_with('}'))
}
