//! Lines of `key=value` pairs.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Codec, Evidence, Head, Parser, Reader};
use crate::formats::source::{Block, Fault};
use crate::log::record::{Problem, RecordSink};

pub const CODEC: Codec = Codec {
    extensions: &["logfmt"],
    evidence: &[(Evidence::Syntax, Logfmt::fits)],
    reader: Reader::Text(|_| Ok(Box::new(Logfmt))),
    is_by_line: true,
    ..Codec::DEFAULT
};

struct Logfmt;

/// A quoted value, with the escapes that Go has and JSON lacks written as JSON's.
fn as_json(quoted: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\(?:x([[:xdigit:]]{2})|U([[:xdigit:]]{8})|(.))").expect("the pattern is sound"));
    ESCAPE.replace_all(quoted, |found: &Captures| {
        let code = match &found[0] {
            r"\a" => Some(7),
            r"\v" => Some(11),
            _ => found.get(1).or(found.get(2)).and_then(|digits| u32::from_str_radix(digits.as_str(), 16).ok()),
        };
        let Some(letter) = code.and_then(char::from_u32) else { return found[0].to_owned() };
        letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

/// The first pair of `text`, and what follows it. A key alone has the value `true`.
fn pair(text: &str) -> Result<(&str, Cow<'_, str>, &str), Problem> {
    let (key, rest) = text.split_at(text.find(['=', ' ', '\t']).unwrap_or(text.len()));
    let Some(rest) = rest.strip_prefix('=') else { return Ok((key, "true".into(), rest)) };
    if !rest.starts_with('"') {
        let (value, rest) = rest.split_at(rest.find([' ', '\t']).unwrap_or(rest.len()));
        return Ok((key, value.into(), rest));
    }
    let end = crate::words::quoted_length(rest).ok_or("a quote opens here and is not closed; close it")?;
    let (quoted, inside) = (&rest[..end], &rest[1..end - 1]);
    let unescaped = inside.contains('\\').then(|| serde_json::from_str::<String>(&as_json(quoted)).ok()).flatten();
    Ok((key, unescaped.map_or(inside.into(), Cow::Owned), &rest[end..]))
}

fn pairs(line: &str) -> impl Iterator<Item = Result<(&str, Cow<'_, str>), Problem>> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let text = Some(std::mem::take(&mut rest).trim_start()).filter(|text| !text.is_empty())?;
        Some(pair(text).map(|(key, value, after)| {
            rest = after;
            (key, value)
        }))
    })
}

impl Logfmt {
    /// Whether the first lines are pairs and nothing else.
    fn fits(head: &Head) -> bool {
        let is_key = |key: &str| {
            key.starts_with(|c: char| c.is_alphabetic() || c == '@' || c == '_') && !key.contains([',', ';', '|'])
        };
        let is_paired = |line: &str| {
            let is_pair =
                |text: &str| pair(text).is_ok_and(|(key, ..)| is_key(key) && text[key.len()..].starts_with('='));
            is_pair(line.trim_start()) && pair(line.trim_start()).is_ok_and(|(.., rest)| is_pair(rest.trim_start()))
        };
        head.block.lines().take(5).all(|(_, line)| is_paired(line))
    }
}

impl Parser for Logfmt {
    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        for (line, text) in block.lines() {
            let read = pairs(text).try_for_each(|pair| {
                let (name, value) = pair?;
                let key = sink.key(name);
                sink.field(key, &value)
            });
            read.and_then(|()| sink.end_record(line)).map_err(Fault::at(line))?;
        }
        Ok(())
    }
}
