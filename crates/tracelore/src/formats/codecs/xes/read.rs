//! Reading traces and events. Blocks end after a trace, so each is a list of whole elements inside `<log>`.

use std::borrow::Cow;

use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{CASE_PREFIX, Classifiers, NAME, TRACE_NAME};
use crate::formats::codecs::xml::{CUT_SHORT, after_last_tag, malformed};
use crate::formats::codecs::{Conventions, Parser};
use crate::formats::source::{Block, Fault, LineCounter};
use crate::log::record::{Key, Problem, RecordSink};

pub struct Xes(pub Classifiers);

impl Parser for Xes {
    fn conventions(&self) -> Conventions {
        let classifiers = Some(self.0.clone());
        Conventions {
            case: Some(TRACE_NAME),
            begins_cases: true,
            has_standard_names: true,
            classifiers,
            ..Conventions::default()
        }
    }

    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        after_last_tag(bytes, b"</trace>")
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let mut reader = Reader::from_str(block.text);
        // The end of the log has no start within a later block.
        reader.config_mut().allow_unmatched_ends = true;
        reader.config_mut().trim_text_start = true;
        let mut elements = Elements { reader, text: block.text, lines: LineCounter::new(block), tag_start: 0 };
        let (mut in_log, mut trace) = (!block.is_first, Trace::default());
        loop {
            match elements.next()? {
                Tag::Open(tag) => match tag.name {
                    "log" => in_log = !tag.is_empty,
                    name if !in_log => {
                        return Err(elements.fault(format!(
                            "<{name}> is not the <log> of an XES file; the only other XML that is read is Tacview's"
                        )));
                    }
                    "trace" => trace.read(&mut elements, tag.is_empty, sink)?,
                    "event" => return Err(elements.fault("this event is outside any trace; put it in one".to_owned())),
                    _ => elements.skip(&tag)?,
                },
                Tag::Close if in_log => in_log = false,
                Tag::Close => return Err(elements.fault("this tag closes nothing; remove it".to_owned())),
                Tag::EndOfText if in_log && block.is_last => return Err(elements.cut_short()),
                Tag::EndOfText => return Ok(()),
            }
        }
    }
}

struct Opening<'a> {
    name: &'a str,
    attributes: &'a str,
    is_empty: bool,
}

enum Tag<'a> {
    Open(Opening<'a>),
    Close,
    EndOfText,
}

/// The tags of a block, with nothing between them.
struct Elements<'a> {
    reader: Reader<&'a [u8]>,
    text: &'a str,
    lines: LineCounter<'a>,
    tag_start: usize,
}

impl<'a> Elements<'a> {
    #[inline]
    fn next(&mut self) -> Result<Tag<'a>, Fault> {
        loop {
            self.tag_start = self.reader.buffer_position() as usize;
            match self.reader.read_event() {
                Ok(Event::Start(tag)) => return Ok(self.opening(&tag, false)),
                Ok(Event::Empty(tag)) => return Ok(self.opening(&tag, true)),
                Ok(Event::End(_)) => return Ok(Tag::Close),
                Ok(Event::Eof) => return Ok(Tag::EndOfText),
                Ok(_) => {}
                Err(error) => {
                    self.tag_start = self.reader.error_position() as usize;
                    return Err(self.fault(malformed(error)));
                }
            }
        }
    }

    /// Borrows the tag's parts from the block, which outlives the tag.
    #[inline]
    fn opening(&mut self, tag: &BytesStart, is_empty: bool) -> Tag<'a> {
        self.tag_start =
            self.reader.buffer_position() as usize - tag.len() - if is_empty { "</>".len() } else { "<>".len() };
        let content = &self.text[self.tag_start + 1..][..tag.len()];
        let (name, attributes) = content.split_at(tag.name().as_ref().len());
        Tag::Open(Opening { name, attributes, is_empty })
    }

    /// The next element inside the open one, or None at its end.
    #[inline]
    fn child(&mut self) -> Result<Option<Opening<'a>>, Fault> {
        match self.next()? {
            Tag::Open(tag) => Ok(Some(tag)),
            Tag::Close => Ok(None),
            Tag::EndOfText => Err(self.cut_short()),
        }
    }

    /// Passes over whatever is nested in the element that `tag` opens.
    #[inline]
    fn skip(&mut self, tag: &Opening) -> Result<(), Fault> {
        let mut depth = usize::from(!tag.is_empty);
        while depth > 0 {
            depth = self.child()?.map_or(depth - 1, |inner| depth + usize::from(!inner.is_empty));
        }
        Ok(())
    }

    /// The key and value of an attribute element. Lists and containers have no value of their own.
    #[inline]
    fn attribute(&mut self, tag: &Opening<'a>) -> Result<(Cow<'a, str>, Cow<'a, str>), Fault> {
        if matches!(tag.name, "trace" | "event") {
            return Err(
                self.fault(format!("this <{}> starts before the one above it is closed; close that one", tag.name))
            );
        }
        if let Some((key, value)) = plain_key_and_value(tag.attributes).filter(|_| tag.is_empty) {
            return Ok((key.into(), value.into()));
        }
        let (mut key, mut value) = (Cow::Borrowed(""), Cow::Borrowed(""));
        for attribute in Attributes::new(tag.attributes, 0).with_checks(false) {
            let attribute = attribute.map_err(|error| self.fault(malformed(error)))?;
            let slot = match attribute.key.as_ref() {
                "key" => &mut key,
                "value" => &mut value,
                _ => continue,
            };
            *slot =
                attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| self.fault(malformed(error)))?;
        }
        self.skip(tag)?;
        Ok((key, value))
    }

    fn line(&mut self) -> u64 {
        self.lines.line_at(self.tag_start)
    }

    fn fault(&mut self, problem: Problem) -> Fault {
        Fault::at(self.line())(problem)
    }

    fn cut_short(&mut self) -> Fault {
        self.fault(CUT_SHORT.to_owned())
    }
}

/// Nearly every attribute is written in just this way, and taking it apart directly saves a fifth of the time.
#[inline]
fn plain_key_and_value(attributes: &str) -> Option<(&str, &str)> {
    fn unescaped(text: &str) -> Option<(&str, &str)> {
        Some(text.split_at(text.bytes().position(|byte| matches!(byte, b'"' | b'&' | ..b' '))?))
    }
    let (key, rest) = unescaped(attributes.strip_prefix(" key=\"")?)?;
    let (value, rest) = unescaped(rest.strip_prefix("\" value=\"")?)?;
    matches!(rest, "\"" | "\" ").then_some((key, value))
}

/// One trace, held until its end since its own attributes may follow its events. Reused to save allocations.
#[derive(Default)]
struct Trace<'a> {
    own_fields: Vec<(Key, Cow<'a, str>)>,
    event_fields: Vec<(Key, Cow<'a, str>)>,
    /// Each event's line and number of fields.
    events: Vec<(u64, usize)>,
    prefixed: String,
}

impl<'a> Trace<'a> {
    fn read(&mut self, elements: &mut Elements<'a>, is_empty: bool, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let mut name = None;
        self.own_fields.clear();
        while !is_empty && let Some(tag) = elements.child()? {
            if tag.name == "event" {
                let (line, before) = (elements.line(), self.event_fields.len());
                while !tag.is_empty
                    && let Some(inner) = elements.child()?
                {
                    let (key, value) = elements.attribute(&inner)?;
                    self.event_fields.push((sink.key(&key), value));
                }
                self.events.push((line, self.event_fields.len() - before));
            } else {
                let (key, value) = elements.attribute(&tag)?;
                if key == NAME {
                    name = Some(value.clone());
                }
                self.prefixed.clear();
                self.prefixed.extend([CASE_PREFIX, &key]);
                self.own_fields.push((sink.key(&self.prefixed), value));
            }
        }
        sink.begin_case(name.as_deref());
        let mut rest = &self.event_fields[..];
        for (line, count) in self.events.drain(..) {
            let fields;
            (fields, rest) = rest.split_at(count);
            (self.own_fields.iter().chain(fields).try_for_each(|(key, value)| sink.field(*key, value)))
                .and_then(|()| sink.end_record(line))
                .map_err(Fault::at(line))?;
        }
        self.event_fields.clear();
        Ok(())
    }
}
