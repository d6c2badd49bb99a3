//! Tables whose header is a directive among comments: W3C's extended log format, and Zeek's logs.

use std::borrow::Cow;

use super::{Codec, Conventions, Evidence, Fields, Head, Parser, Reader};
use crate::formats::source::{Block, Fault};
use crate::log::record::RecordSink;
use crate::words::count;

pub const W3C: Codec = Codec {
    evidence: &[(Evidence::Opening, |head| Directives::of(head, W3C_HEADER).is_some())],
    reader: Reader::Text(|head| Ok(Box::new(Directives::of(head, W3C_HEADER).ok_or_else(no_header)?))),
    fields: Fields::InHeader,
    is_by_line: true,
    ..Codec::DEFAULT
};

pub const ZEEK: Codec = Codec {
    evidence: &[(Evidence::Opening, |head| Directives::of(head, ZEEK_HEADER).is_some())],
    reader: Reader::Text(|head| Ok(Box::new(Directives::of(head, ZEEK_HEADER).ok_or_else(no_header)?))),
    ..W3C
};

const W3C_HEADER: &str = "#Fields:";
const ZEEK_HEADER: &str = "#fields\t";

fn no_header() -> Fault {
    Fault::in_file("no line that starts with # names the fields; drop ⟨format⟩")
}

struct Directives {
    /// What the line of names starts with.
    header: &'static str,
    names: Vec<String>,
}

impl Directives {
    fn of(head: &Head, header: &'static str) -> Option<Self> {
        let mut comments = head.block.lines().map(|(_, line)| line).take_while(|line| line.starts_with('#'));
        let names =
            comments.find_map(|line| line.strip_prefix(header))?.split_ascii_whitespace().map(str::to_owned).collect();
        Some(Self { header, names })
    }
}

/// The values of a line. Without tabs they are apart by spaces, and may be in quotes that are doubled inside.
fn values(line: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let (separator, mut in_quotes) = (if line.contains('\t') { '\t' } else { ' ' }, false);
    let ends = move |letter| {
        in_quotes ^= letter == '"' && separator == ' ';
        letter == separator && !in_quotes
    };
    line.split(ends).filter(move |value| separator == '\t' || !value.is_empty()).map(move |value| {
        let inside = value.strip_circumfix('"', '"').filter(|_| separator == ' ');
        inside.map_or(value.into(), |inside| inside.replace("\"\"", "\"").into())
    })
}

impl Parser for Directives {
    fn conventions(&self) -> Conventions {
        Conventions { header: Some(self.names.clone()), ..Conventions::default() }
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let keys: Vec<_> = self.names.iter().map(|name| sink.key(name)).collect();
        let mut row = Vec::new();
        for (line, text) in block.lines() {
            if text.strip_prefix(self.header).is_some_and(|names| !names.split_ascii_whitespace().eq(&self.names)) {
                return Err(Fault::at(line)(
                    "the fields change here; split the file, and read its parts together".to_owned(),
                ));
            }
            if text.starts_with('#') {
                continue;
            }
            row.clear();
            row.extend(values(text));
            if row.len() != keys.len() {
                return Err(Fault::at(line)(format!(
                    "this line has {} and the header has {}",
                    count(row.len(), "field"),
                    keys.len()
                )));
            }
            let mut given = keys.iter().zip(&row).filter(|(_, value)| !matches!(value.as_ref(), "-" | "(empty)"));
            given
                .try_for_each(|(&key, value)| sink.field(key, value))
                .and_then(|()| sink.end_record(line))
                .map_err(Fault::at(line))?;
        }
        Ok(())
    }
}
