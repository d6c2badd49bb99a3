//! What the XML formats share.

use std::borrow::Cow;

use memchr::memmem;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::log::record::Problem;

pub const CUT_SHORT: &str = "the file ends before its tags are closed, so it was cut short; copy or export it again";

/// The end of the last `tag` in `bytes`.
pub fn after_last_tag(bytes: &[u8], tag: &[u8]) -> Option<usize> {
    // Comments and character data are the only places where this text is not a tag.
    let (mut last, mut from) = (None, 0);
    loop {
        let opening = memmem::find(&bytes[from..], b"<!").map_or(bytes.len(), |at| from + at);
        last = memmem::rfind(&bytes[from..opening], tag).map(|at| from + at + tag.len()).or(last);
        let closing: &[u8] = match bytes.get(opening + 2) {
            Some(b'-') => b"-->",
            Some(b'[') => b"]]>",
            _ => b">",
        };
        match memmem::find(&bytes[opening..], closing) {
            Some(at) => from = opening + at,
            None => return last,
        }
    }
}

pub fn malformed(error: impl std::fmt::Display) -> Problem {
    format!("the XML is broken ({error}); mend it, or export the log again")
}

/// The opening tags of `text`, as far as it is sound.
pub fn opening_tags(text: &str) -> impl Iterator<Item = BytesStart<'_>> {
    let mut reader = Reader::from_str(text);
    let events = std::iter::from_fn(move || reader.read_event().ok().filter(|event| *event != Event::Eof));
    events.filter_map(|event| if let Event::Start(tag) | Event::Empty(tag) = event { Some(tag) } else { None })
}

/// The value of the attribute `name`, whatever its prefix.
pub fn attribute<'a>(tag: &'a BytesStart, name: &str) -> Option<Cow<'a, str>> {
    let found = tag.attributes().with_checks(false).flatten().find(|found| found.key.local_name().as_ref() == name)?;
    found.normalized_value(XmlVersion::Implicit1_0).ok()
}

/// Adds `event` to `out` if it is a piece of text.
#[inline]
pub fn append_text(event: &Event, out: &mut String) -> Result<(), Problem> {
    match event {
        Event::Text(text) => *out += text,
        Event::CData(text) => *out += text,
        Event::GeneralRef(name) => match name.resolve_char_ref().map_err(malformed)? {
            Some(letter) => out.push(letter),
            None => *out += resolve_predefined_entity(name).ok_or_else(|| malformed("an unknown entity"))?,
        },
        _ => {}
    }
    Ok(())
}
