//! Opening a file as UTF-8 bytes, whether or not it is compressed.

use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result};

/// Compressed input may unpack to this many bytes, and to this many more for each of its own.
const FREE_BYTES: u64 = 8 << 20;
const MOST_EXPANSION: u64 = 500;
/// What messages call `-`.
pub(crate) const STANDARD: &str = "standard input";

/// The file at `path`, or standard input for `-`, with its name for messages.
pub(crate) fn open(path: &Path) -> Result<(String, Box<dyn Read + Send>)> {
    if path == Path::new("-") {
        return Ok((STANDARD.to_owned(), Box::new(io::stdin())));
    }
    Ok((path.display().to_string(), Box::new(File::open(path).map_err(Error::io(path.display()))?)))
}

/// The files in the folder at `path` by name, other than hidden ones, or else `path` itself.
pub(crate) fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let paths =
        fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>());
    let mut paths = paths.map_err(Error::io(path.display()))?;
    paths.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    let refuse = |path: &Path, problem: &str| {
        Err(Error::Input { file: path.display().to_string(), line: None, problem: problem.to_owned() })
    };
    match paths.iter().find(|path| path.is_dir()) {
        Some(inner) => refuse(inner, "folders inside a folder are not read; name the files or folders that you want"),
        None if paths.is_empty() => refuse(path, "the folder has no files"),
        None => Ok(paths),
    }
}

/// The first four bytes of `input`, and all of it still to be read.
pub(crate) fn with_magic<R: Read>(mut input: R) -> io::Result<([u8; 4], impl Read + use<R>)> {
    let mut head = Vec::new();
    input.by_ref().take(4).read_to_end(&mut head)?;
    Ok((head[..].try_into().unwrap_or_default(), Cursor::new(head).chain(input)))
}

/// The text in `input`, which may be compressed. A byte-order mark is obeyed and removed.
pub(crate) fn decoded<'a>(input: impl Read + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    let ((magic, input), taken) = (with_magic(input)?, Arc::<AtomicU64>::default());
    let counted = |input| BufReader::with_capacity(1 << 16, Counting(input, taken.clone()));
    let bytes: Box<dyn Read + Send> = match magic {
        [0x1f, 0x8b, ..] => {
            Box::new(Unpacked { decoder: MultiGzDecoder::new(counted(input)), kind: "gzip", given: 0, taken })
        }
        [0x28, 0xb5, 0x2f, 0xfd] => {
            Box::new(Unpacked { decoder: zstd::Decoder::with_buffer(counted(input))?, kind: "zstd", given: 0, taken })
        }
        _ => Box::new(input),
    };
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)))
}

/// Refuses compressed input that has grown from `packed` bytes to more than any log would.
pub(crate) fn check_expansion(unpacked: u64, packed: u64) -> io::Result<()> {
    if unpacked <= FREE_BYTES + MOST_EXPANSION * packed {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it unpacks to more than the limit of {MOST_EXPANSION} times its size; if you trust it, unpack it first"
    )))
}

/// All the text at `path`, with its name for messages.
pub(crate) fn read_all(path: &Path) -> Result<(String, Vec<u8>)> {
    let ((name, input), mut bytes) = (open(path)?, Vec::new());
    decoded(input).and_then(|mut text| text.read_to_end(&mut bytes)).map_err(Error::io(&name))?;
    Ok((name, bytes))
}

/// The same for a file that people write, such as rules, with `\n` for every kind of line ending.
pub(crate) fn read_text(path: &Path) -> Result<(String, String)> {
    let ((file, mut bytes), problem) = (read_all(path)?, "this is not UTF-8 text; save the file as UTF-8".to_owned());
    unify_line_endings(&mut bytes, 0, &mut false);
    let text = String::from_utf8(bytes).map_err(|_| Error::Input { file: file.clone(), line: None, problem })?;
    Ok((file, text))
}

/// Counts the bytes taken from a reader.
pub(crate) struct Counting<R>(pub R, pub Arc<AtomicU64>);

impl<R: Read> Read for Counting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.fetch_add(count as u64, Ordering::Relaxed))
    }
}

/// Holds a decoder to the limit, and says what its errors mean for the user.
struct Unpacked<R> {
    decoder: R,
    kind: &'static str,
    given: u64,
    taken: Arc<AtomicU64>,
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(format!(
                "the {} data is damaged or cut short ({error}); copy the file again",
                self.kind
            )),
        })?;
        self.given += count as u64;
        check_expansion(self.given, self.taken.load(Ordering::Relaxed)).map(|()| count)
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
