//! What the table of formats holds for each one.

use std::io::{self, Write};
use std::path::Path;

use bytes::Bytes;

use super::{AnyParser, AnyTable, Format};
use crate::formats::ReadOptions;
use crate::formats::source::{Block, Fault};
use crate::{Log, Progress};

pub struct Codec {
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    /// Tests of a file's start, each with what passing it is worth.
    pub evidence: &'static [(Evidence, Test)],
    pub reader: Reader,
    pub writer: Option<Writer>,
    pub fields: Fields,
    /// Whether each record starts a line of text, and makes sense without those around it.
    pub is_by_line: bool,
}

type Test = fn(&Head) -> bool;

impl Codec {
    /// For the parts that a format leaves out.
    pub const DEFAULT: Self = Self {
        extensions: &[],
        evidence: &[],
        reader: Reader::None,
        writer: None,
        fields: Fields::InRecords,
        is_by_line: false,
    };
}

/// A sign that a file has some format, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// The caller gave patterns that only this format takes.
    Demand,
    /// It opens with punctuation that only this format has.
    Opening,
    /// Its name has this format's extension.
    Name,
    /// Its first lines all follow this format's grammar.
    Syntax,
    /// Blank lines part it into cases.
    Grouping,
    /// It has a header with usual names.
    Header,
    /// The log that it is to be read like had this format.
    Earlier,
    /// Its rows have the lengths that they give.
    Counts,
    /// Its lines look the part.
    Looks,
    /// Its lines have equal numbers of fields.
    Shape,
    /// Its words are symbols.
    Vocabulary,
    /// Nothing else fits.
    Fallback,
}

/// The start of a file, which is being tried as some `format`.
#[derive(Clone, Copy)]
pub struct Head<'a> {
    pub name: &'a str,
    pub block: Block<'a>,
    pub options: &'a ReadOptions,
    pub format: Format,
}

impl Head<'_> {
    pub fn format_by_name(&self) -> Option<Format> {
        Format::of_name(Path::new(self.name))
    }

    pub fn earlier_format(&self) -> Option<Format> {
        self.options.like.as_ref().map(|like| like.format)
    }

    /// The lines that are neither blank nor a comment after `;`, trimmed.
    pub fn content_lines(&self) -> impl Iterator<Item = &str> + Clone {
        self.block.lines().map(|(_, line)| line.trim()).filter(|line| !line.starts_with(';'))
    }

    pub fn first_line(&self) -> &str {
        self.content_lines().next().unwrap_or_default()
    }
}

impl Evidence {
    /// For a format whose extension no other kind of file uses.
    pub const BY_NAME: (Self, Test) = (Self::Name, |head| head.format_by_name() == Some(head.format));
}

pub enum Reader {
    /// Text, which is read a block at a time.
    Text(fn(&Head) -> Result<Box<dyn AnyParser>, Fault>),
    /// A file that starts with the `signature`, and is held in memory.
    Binary {
        signature: [u8; 4],
        open: OpenTable,
    },
    None,
}

type OpenTable = fn(Bytes, &ReadOptions, &dyn Progress) -> Result<Box<dyn AnyTable>, Fault>;

pub struct Writer {
    pub write: fn(&Log, Format, &mut dyn Write) -> io::Result<()>,
    /// A sentence for each thing about the log that the format cannot hold.
    pub losses: fn(&Log, Format) -> Vec<String>,
}

/// Where the names of fields come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fields {
    /// The format fixes the case, the event and any delay.
    Fixed,
    InHeader,
    InRecords,
}
