//! Opening a file as UTF-8 bytes, whether or not it is compressed.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use percent_encoding::percent_decode_str;
use regex::bytes::Regex;
use walkdir::{DirEntry, WalkDir};

use crate::{Error, Result};

/// Compressed input may unpack to this many bytes, and to this many more for each of its own.
const FREE_BYTES: u64 = 8 << 20;
const MOST_EXPANSION: u64 = 500;
/// The most that `zstd --long` can be given. Only as much of a window is touched as the file fills.
const WIDEST_WINDOW: u32 = if usize::BITS > 32 { 31 } else { 30 };
const DECLARATION_BYTES: u64 = 256;
/// What messages call `-`.
pub(crate) const STANDARD: &str = "standard input";

/// The file at `path`, or standard input for `-`, with its name for messages.
pub(crate) fn open(path: &Path) -> Result<(String, Box<dyn Read + Send>)> {
    if path == Path::new("-") {
        return Ok((STANDARD.to_owned(), Box::new(io::stdin())));
    }
    Ok((path.display().to_string(), Box::new(File::open(path).map_err(Error::io(path.display()))?)))
}

/// The files in the folder at `path` and in those below it, by name, or else `path` itself.
///
/// Hidden and empty files are left out, and so are the marks that Spark and Dask leave, such as `_SUCCESS`.
pub(crate) fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let refuse =
        |problem: &str| Err(Error::Input { file: path.display().to_string(), line: None, problem: problem.to_owned() });
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.is_hidden();
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(|error| Error::io(path.display())(error.into()))?;
        let is_mark = entry.file_name().as_encoded_bytes().starts_with(b"_") && entry.path().extension().is_none();
        if entry.file_name() == "_delta_log" {
            return refuse("this is a Delta table, which keeps files that it no longer uses; export it as Parquet");
        }
        if entry.file_type().is_file() && !is_mark && entry.metadata().is_ok_and(|found| found.len() > 0) {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() { refuse("the folder has no files, or only empty ones") } else { Ok(files) }
}

/// The values that the folders between `root` and `file` give to all its records, as in `day=2024-03-31`.
pub(crate) fn partition_values(root: &Path, file: &Path) -> Vec<(String, String)> {
    let folders = file.strip_prefix(root).ok().and_then(Path::parent).into_iter().flatten();
    let pairs = folders.filter_map(|folder| folder.to_str()?.split_once('='));
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().replace("__HIVE_DEFAULT_PARTITION__", "");
    pairs.map(|(name, value)| (decoded(name), decoded(value))).collect()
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
        // The second kind is a frame that is to be skipped, with which pzstd starts.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            let mut decoder = zstd::Decoder::with_buffer(counted(input))?;
            decoder.window_log_max(WIDEST_WINDOW)?;
            Box::new(Unpacked { decoder, kind: "zstd", given: 0, taken })
        }
        _ => Box::new(input),
    };
    // A stream may be slow to give more, so only XML is read ahead.
    let ((opening, mut bytes), mut start) = (with_magic(bytes)?, Vec::new());
    bytes.by_ref().take(if opening == *b"<?xm" { DECLARATION_BYTES } else { 0 }).read_to_end(&mut start)?;
    let (encoding, bytes) = (declared_encoding(&start), Cursor::new(start).chain(bytes));
    Ok(Box::new(DecodeReaderBytesBuilder::new().encoding(encoding).utf8_passthru(true).strip_bom(true).build(bytes)))
}

/// The encoding that an XML declaration at the `start` of a file names, unless that is UTF-8 or is plainly untrue.
fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    static DECLARATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^<\?xml [^>]*encoding\s*=\s*["']([\w.-]+)"#).expect("the pattern is sound"));
    let label = (!start.is_empty()).then(|| DECLARATION.captures(start))??;
    Encoding::for_label(&label[1]).filter(|&encoding| encoding.is_ascii_compatible() && encoding != encoding_rs::UTF_8)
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
