//! Opening a file as UTF-8 bytes, whether or not it is compressed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result};

/// What messages call `-`.
pub(crate) const STANDARD: &str = "standard input";

/// The file at `path`, or standard input for `-`, with its name for messages.
pub(crate) fn open(path: &Path) -> Result<(String, Box<dyn Read + Send>)> {
    if path == Path::new("-") {
        return Ok((STANDARD.to_owned(), Box::new(io::stdin())));
    }
    Ok((path.display().to_string(), Box::new(File::open(path).map_err(Error::io(path.display()))?)))
}

/// The text in `input`. A byte-order mark is obeyed and removed.
pub(crate) fn decoded<'a>(input: impl Read + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    // No text starts with gzip's first byte, and a pipe may deliver just one at first.
    let is_gzip = input.fill_buf()?.first() == Some(&0x1f);
    let bytes: Box<dyn Read + Send> =
        if is_gzip { Box::new(Gzip(MultiGzDecoder::new(input))) } else { Box::new(input) };
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)))
}

/// All the text at `path`, with its name for messages.
pub(crate) fn read_all(path: &Path) -> Result<(String, Vec<u8>)> {
    let ((name, input), mut bytes) = (open(path)?, Vec::new());
    decoded(input).and_then(|mut text| text.read_to_end(&mut bytes)).map_err(Error::io(&name))?;
    Ok((name, bytes))
}

/// Says what the decoder's errors mean for the user.
struct Gzip<R>(MultiGzDecoder<R>);

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(format!("the gzip data is damaged or cut short ({error}); copy the file again")),
        })
    }
}

/// Replaces `\r\n` and `\r` by `\n` in `bytes` from `start` on. A pair may be split between two calls.
pub(crate) fn unify_line_endings(bytes: &mut Vec<u8>, start: usize, after_carriage_return: &mut bool) {
    let (mut from, mut to) = (start, start);
    while from < bytes.len() {
        from += usize::from(std::mem::take(after_carriage_return) && bytes[from] == b'\n');
        let found = memchr::memchr(b'\r', &bytes[from..]);
        let length = found.map_or(bytes.len() - from, |at| at + 1);
        if from != to {
            bytes.copy_within(from..from + length, to);
        }
        (from, to) = (from + length, to + length);
        if found.is_some() {
            bytes[to - 1] = b'\n';
            *after_carriage_return = true;
        }
    }
    bytes.truncate(to);
}
