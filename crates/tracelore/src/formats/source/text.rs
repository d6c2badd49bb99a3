//! A file as blocks of text that end between records, so that threads can parse them side by side.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Fault;
use crate::input;

/// Small enough to stay in a core's cache, and to keep both ends of a file from leaving threads idle.
const BLOCK_BYTES: usize = 256 << 10;
/// Text has no more than one stray byte in so many.
const BYTES_FOR_A_STRAY: usize = 20;
/// The longest row, line or XES trace.
const MAX_RECORD_BYTES: usize = 256 << 20;

const MAX_DOCUMENT_BYTES: usize = 2 << 30;

/// Whole records, with `\n` for every kind of line ending.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub text: &'a str,
    /// The number of the first line in the file, from 1.
    pub first_line: u64,
    /// Whether the file starts here.
    pub is_first: bool,
    /// Whether the file ends here.
    pub is_last: bool,
}

impl<'a> Block<'a> {
    /// The lines that are not blank, with their numbers.
    pub fn lines(self) -> impl Iterator<Item = (u64, &'a str)> + Clone {
        (self.first_line..).zip(self.text.split('\n')).filter(|(_, line)| !line.trim_start().is_empty())
    }
}

/// Turns offsets into line numbers, counting each stretch of text once if they ascend.
pub struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u64,
}

impl<'a> LineCounter<'a> {
    pub fn new(block: Block<'a>) -> Self {
        Self { text: block.text.as_bytes(), offset: 0, line: block.first_line }
    }

    pub fn line_at(&mut self, offset: usize) -> u64 {
        let offset = offset.clamp(self.offset, self.text.len());
        self.line += count_lines(&self.text[self.offset..offset]);
        self.offset = offset;
        self.line
    }
}

pub fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// The end of the last whole line in `bytes`.
pub fn after_last_line(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr(b'\n', bytes).map(|at| at + 1)
}

/// A [`Block`] that owns its bytes and is not yet known to be text.
pub struct RawBlock {
    bytes: Vec<u8>,
    first_line: u64,
    is_first: bool,
    is_last: bool,
}

impl RawBlock {
    /// Drops zero bytes and replaces whatever is not UTF-8. False if so much was that it is no text.
    pub fn repair(&mut self) -> bool {
        if decode(&self.bytes, 0).is_ok() {
            return true;
        }
        let text = String::from_utf8_lossy(&self.bytes).replace('\0', "");
        let strays = text
            .matches(|letter: char| {
                letter == char::REPLACEMENT_CHARACTER || (letter.is_control() && !"\t\n\x1b".contains(letter))
            })
            .count();
        let zero_runs = self.bytes.chunk_by(|one, next| one == next).filter(|run| run[0] == 0).count();
        self.bytes = text.into_bytes();
        (strays + zero_runs) * BYTES_FOR_A_STRAY <= self.bytes.len()
    }

    pub fn decode(&self) -> Result<Block<'_>, Fault> {
        let Self { first_line, is_first, is_last, .. } = *self;
        Ok(Block { text: decode(&self.bytes, first_line)?, first_line, is_first, is_last })
    }
}

/// `bytes`, which start on `first_line`, as text.
pub fn decode(bytes: &[u8], first_line: u64) -> Result<&str, Fault> {
    let text = str::from_utf8(bytes).map_err(|error| error.valid_up_to());
    text.and_then(|text| memchr::memchr(0, bytes).map_or(Ok(text), Err)).map_err(|offset| {
        let problem = "this is not UTF-8 text; save the log as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")";
        Fault::at(first_line + count_lines(&bytes[..offset]))(problem.to_owned())
    })
}

/// The text of one file, decompressed if need be.
pub struct Text<'a> {
    /// Whether stray bytes are to be repaired, and not refused.
    pub is_lenient: bool,
    /// Whether a whole file may be one record.
    pub holds_documents: bool,
    reader: Box<dyn Read + Send + 'a>,
    bytes_read: Arc<AtomicU64>,
    pending: Vec<u8>,
    next_line: u64,
    at_start: bool,
    at_end: bool,
    after_carriage_return: bool,
}

impl<'a> Text<'a> {
    pub fn open(input: impl Read + Send + 'a) -> Result<Self, Fault> {
        let bytes_read = Arc::default();
        Ok(Self {
            reader: input::decoded(input::Counting(input, Arc::clone(&bytes_read))).map_err(Fault::Io)?,
            is_lenient: false,
            holds_documents: false,
            bytes_read,
            pending: Vec::new(),
            next_line: 1,
            at_start: true,
            at_end: false,
            after_carriage_return: false,
        })
    }

    /// The bytes taken from the file since the last call.
    pub fn take_bytes_read(&self) -> u64 {
        self.bytes_read.swap(0, Ordering::Relaxed)
    }

    /// The number of lines handed out so far.
    pub fn lines_read(&self) -> u64 {
        self.next_line
    }

    /// A copy of the next block, which is left to be read.
    pub fn peek(&mut self, boundary: impl Fn(&[u8]) -> Option<usize>) -> Result<RawBlock, Fault> {
        let end = self.fill(boundary)?;
        Ok(RawBlock {
            bytes: self.pending[..end].to_vec(),
            first_line: self.next_line,
            is_first: self.at_start,
            is_last: self.at_end,
        })
    }

    /// The next block, cut where `boundary` says that the last whole record of some text ends.
    pub fn next(&mut self, boundary: impl Fn(&[u8]) -> Option<usize>) -> Result<Option<RawBlock>, Fault> {
        if self.at_end && self.pending.is_empty() {
            return Ok(None);
        }
        let end = self.fill(boundary)?;
        let rest = self.pending.split_off(end);
        let bytes = std::mem::replace(&mut self.pending, rest);
        let first_line = self.next_line;
        self.next_line += count_lines(&bytes);
        Ok(Some(RawBlock { bytes, first_line, is_first: std::mem::take(&mut self.at_start), is_last: self.at_end }))
    }

    /// Reads until a block is pending, and returns its length.
    fn fill(&mut self, boundary: impl Fn(&[u8]) -> Option<usize>) -> Result<usize, Fault> {
        let mut wanted = BLOCK_BYTES;
        loop {
            self.read(wanted.saturating_sub(self.pending.len()))?;
            if self.at_end {
                return Ok(self.pending.len());
            }
            if let Some(end) = boundary(&self.pending) {
                return Ok(end);
            }
            if wanted >= MAX_DOCUMENT_BYTES {
                let limit = MAX_DOCUMENT_BYTES >> 30;
                return Err(Fault::at(self.next_line)(format!(
                    "the JSON document that starts here is past the limit of {limit} GiB; export it in parts"
                )));
            }
            if wanted >= MAX_RECORD_BYTES && !self.holds_documents {
                let limit = MAX_RECORD_BYTES >> 20;
                return Err(Fault::at(self.next_line)(format!(
                    "the record that starts here is longer than the limit of {limit} MiB; look for a quote or tag that is never closed"
                )));
            }
            wanted *= 2;
        }
    }

    fn read(&mut self, count: usize) -> Result<(), Fault> {
        let start = self.pending.len();
        self.pending.reserve_exact(count + 1);
        self.at_end |=
            self.reader.by_ref().take(count as u64).read_to_end(&mut self.pending).map_err(Fault::Io)? < count;
        input::unify_line_endings(&mut self.pending, start, &mut self.after_carriage_return);
        Ok(())
    }
}
