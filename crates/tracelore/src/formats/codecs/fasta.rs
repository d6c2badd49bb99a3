//! FASTA: a `>` line names a case, and each letter after it is an event.

use std::io::{self, Write};

use super::{Codec, Evidence, Fields, Parser, Reader, Writer, strings};
use crate::formats::source::{Block, Fault};
use crate::log::record::RecordSink;
use crate::log::{Format, Log};
use crate::words::quoted;

pub const CODEC: Codec = Codec {
    extensions: &["fasta", "fa", "faa", "fna"],
    evidence: &[(Evidence::Opening, |head| head.first_line().starts_with('>')), Evidence::BY_NAME],
    reader: Reader::Text(|_| Ok(Box::new(Fasta))),
    writer: Some(Writer { write, losses: strings::losses }),
    fields: Fields::Fixed,
    ..Codec::DEFAULT
};

struct Fasta;

impl Parser for Fasta {
    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        memchr::memmem::rfind(bytes, b"\n>").map(|at| at + 1)
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let (event, description) = (sink.key("event"), sink.key("description"));
        let mut in_case = false;
        for (line, text) in block.lines().filter(|(_, text)| !text.starts_with(';')) {
            let mut read = || {
                if let Some(title) = text.trim().strip_prefix('>').map(str::trim_start) {
                    let (name, rest) = title.split_once(char::is_whitespace).unwrap_or((title, ""));
                    sink.begin_case(Some(name));
                    in_case = true;
                    return sink.field(description, rest);
                }
                for letter in text.chars().filter(|letter| !letter.is_whitespace()) {
                    if !in_case || !is_residue(letter) {
                        return Err(format!(
                            "{} is not part of a sequence; each needs a > line, then letters",
                            quoted(text)
                        ));
                    }
                    // Lower case marks a region, not another residue.
                    sink.field(event, letter.to_ascii_uppercase().encode_utf8(&mut [0; 4]))?;
                    sink.end_record(line)?;
                }
                Ok(())
            };
            read().map_err(Fault::at(line))?;
        }
        Ok(())
    }
}

fn is_residue(letter: char) -> bool {
    letter.is_ascii_alphabetic() || matches!(letter, '*' | '-' | '.')
}

fn write(log: &Log, _: Format, out: &mut dyn Write) -> io::Result<()> {
    if let Some(name) =
        log.event_types().find(|name| name.len() > 1 || name.contains(|c: char| !is_residue(c) || c.is_lowercase()))
    {
        return Err(io::Error::other(format!(
            "FASTA cannot hold the event {}, which is not one capital letter",
            quoted(name)
        )));
    }
    for (case, events) in log.cases().enumerate() {
        let letters: String = events.map(|event| log.event_name(event)).collect();
        writeln!(out, ">{}\n{letters}", log.case_name(case).replace(char::is_whitespace, "_"))?;
    }
    Ok(())
}
