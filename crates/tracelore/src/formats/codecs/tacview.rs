//! Tacview's XML debriefing export. Each `<Event>` is a record, whose nested elements and attributes get dotted names.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::xml::{CUT_SHORT, after_last_tag, append_text, malformed, opening_tags};
use super::{Codec, Conventions, Evidence, Head, Parser};
use crate::causes::TimeStyle;
use crate::formats::source::{Block, Fault, LineCounter};
use crate::log::record::{Problem, RecordSink};

const ROOT: &str = "TacviewDebriefing";
const RECORD: &str = "Event";
const MAX_NESTING: usize = 64;
/// The field that says what an event is about.
const SUBJECT: &str = "PrimaryObject.ID";

pub const CODEC: Codec = Codec {
    extensions: &["tacview"],
    evidence: &[(Evidence::Opening, is_export)],
    reader: super::Reader::Text(|_| Ok(Box::new(Tacview))),
    ..Codec::DEFAULT
};

struct Tacview;

fn is_export(head: &Head) -> bool {
    head.first_line().starts_with('<')
        && opening_tags(head.block.text).next().is_some_and(|root| root.name().as_ref() == ROOT)
}

/// The place within one `<Event>`.
#[derive(Default)]
struct Record {
    line: u64,
    /// The dotted name of the open element, and its length before each of its parts.
    path: String,
    cuts: Vec<usize>,
    text: String,
}

impl Record {
    fn enter(&mut self, name: &str) {
        self.cuts.push(self.path.len());
        self.path.extend([if self.path.is_empty() { "" } else { "." }, name]);
        self.text.clear();
    }

    /// Gives the element's text to `sink`. False if the element is the event itself.
    fn leave(&mut self, sink: &mut impl RecordSink) -> Result<bool, Problem> {
        let Some(cut) = self.cuts.pop() else { return Ok(false) };
        if !self.text.trim().is_empty() {
            let key = sink.key(&self.path);
            sink.field(key, &self.text)?;
        }
        self.path.truncate(cut);
        self.text.clear();
        Ok(true)
    }

    fn open(&mut self, tag: &BytesStart, sink: &mut impl RecordSink) -> Result<(), Problem> {
        if tag.name().as_ref() == RECORD || self.cuts.len() == MAX_NESTING {
            return Err(format!("the event on line {} is not closed before this tag; close it", self.line));
        }
        self.enter(tag.name().as_ref());
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(malformed)?;
            self.enter(attribute.key.as_ref());
            self.text += &attribute.normalized_value(XmlVersion::Implicit1_0).map_err(malformed)?;
            self.leave(sink)?;
        }
        Ok(())
    }

    /// False once the event is closed.
    fn read(&mut self, event: Event, sink: &mut impl RecordSink) -> Result<bool, Problem> {
        match event {
            Event::Start(tag) => self.open(&tag, sink)?,
            Event::End(_) => return self.leave(sink),
            Event::Eof => return Err(CUT_SHORT.to_owned()),
            other => append_text(&other, &mut self.text)?,
        }
        Ok(true)
    }
}

impl Parser for Tacview {
    fn conventions(&self) -> Conventions {
        Conventions {
            case: Some(SUBJECT),
            has_standard_names: true,
            time_style: TimeStyle::Seconds,
            ..Conventions::default()
        }
    }

    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        after_last_tag(bytes, b"</Event>")
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let (mut reader, mut lines) = (Reader::from_str(block.text), LineCounter::new(block));
        reader.config_mut().allow_unmatched_ends = true;
        reader.config_mut().expand_empty_elements = true;
        let (mut record, mut in_record, mut is_closed) = (Record::default(), false, false);
        loop {
            let line = lines.line_at(reader.buffer_position() as usize);
            match reader.read_event().map_err(malformed).map_err(Fault::at(line))? {
                event if in_record => {
                    in_record = record.read(event, sink).map_err(Fault::at(line))?;
                    if !in_record {
                        sink.end_record(record.line).map_err(Fault::at(record.line))?;
                    }
                }
                Event::Start(tag) if tag.name().as_ref() == RECORD => (record.line, in_record) = (line, true),
                Event::End(tag) => is_closed = tag.name().as_ref() == ROOT,
                Event::Eof if block.is_last && !is_closed => return Err(Fault::at(line)(CUT_SHORT.to_owned())),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }
}
