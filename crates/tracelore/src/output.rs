//! Writing a file so that it is either whole or as it was.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::words::printable;
use crate::{Error, Result};

/// The temporary files that are being written, or were.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every output that is not yet complete, and ends the process. For a handler of Ctrl-C.
pub fn abandon(status: i32) -> ! {
    // The lock is held to the end, so that no other file is begun.
    let paths = unfinished();
    paths.iter().for_each(|path| _ = fs::remove_file(path));
    std::process::exit(status)
}

/// What the end of a file's name says, in lower case.
pub(crate) struct Extensions {
    pub format: Option<String>,
    pub compression: Option<&'static str>,
}

pub(crate) fn extensions(path: &Path) -> Extensions {
    let extension = |path: &Path| Some(path.extension()?.to_string_lossy().to_lowercase());
    let compression = ["gz", "zst"].into_iter().find(|&name| extension(path).as_deref() == Some(name));
    Extensions {
        format: compression.map_or_else(|| extension(path), |_| extension(&path.with_extension(""))),
        compression,
    }
}

/// Runs `write` on a temporary file that takes the place of `path` only once it is complete.
///
/// `-` is standard output, and a name that ends in `.gz` or `.zst` is compressed.
///
/// # Errors
///
/// `Error::Io` if the file cannot be written.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if path == Path::new("-") {
        let out = io::stdout().lock();
        let written = if out.is_terminal() { buffered(Screen::new(out), write) } else { buffered(out, write) };
        return written.map_err(Error::io("standard output"));
    }
    let fill = |file: &File| match extensions(path).compression {
        Some("gz") => {
            let mut encoder = GzEncoder::new(file, Compression::default());
            buffered(&mut encoder, write).and_then(|()| encoder.try_finish())
        }
        Some("zst") => {
            let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            buffered(&mut encoder, write).and_then(|()| encoder.do_finish())
        }
        _ => buffered(file, write),
    };
    replace(path, fill).map_err(Error::io(path.display()))
}

/// Refuses, before any work is done, an `output` that is one of the `inputs` or that has no folder to go in.
///
/// # Errors
///
/// If the output is refused.
pub fn check_output(output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
    if let Some(folder) = output.parent().filter(|folder| *folder != Path::new("")) {
        fs::metadata(folder).map_err(Error::io(folder.display()))?;
    }
    let target = fs::canonicalize(output).ok().filter(|target| target.is_file());
    // Standard input may be redirected from the very same file.
    let source =
        |input: &Path| fs::canonicalize(if input == Path::new("-") { Path::new("/dev/stdin") } else { input }).ok();
    if target.is_some()
        && inputs.into_iter().any(|input| {
            source(input.as_ref()).is_some_and(|source| {
                Some(&source) == target.as_ref() || Some(&*source) == target.as_deref().and_then(Path::parent)
            })
        })
    {
        return Err(Error::Usage(format!(
            "{} is also an input, and would be lost; name another output",
            output.display()
        )));
    }
    Ok(())
}

/// Spells out whatever could steer a terminal, but for tabs and the ends of lines.
struct Screen<W> {
    out: W,
    /// An unfinished line, which may stop inside a character.
    pending: Vec<u8>,
}

impl<W: Write> Screen<W> {
    fn new(out: W) -> Self {
        Self { out, pending: Vec::new() }
    }

    fn show(&mut self, length: usize) -> io::Result<()> {
        for piece in String::from_utf8_lossy(&self.pending[..length]).split_inclusive(['\n', '\t']) {
            let text = piece.trim_end_matches(['\n', '\t']);
            write!(self.out, "{}{}", printable(text), &piece[text.len()..])?;
        }
        self.pending.drain(..length);
        Ok(())
    }
}

impl<W: Write> Write for Screen<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let whole_lines = memchr::memrchr(b'\n', bytes).map_or(0, |at| self.pending.len() + at + 1);
        self.pending.extend(bytes);
        self.show(whole_lines).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.show(self.pending.len()).and_then(|()| self.out.flush())
    }
}

fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    out.flush()
}

fn replace(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        // A device or a pipe must be written to, not replaced.
        return fill(&File::options().write(true).open(path)?);
    }
    // Following a link keeps it a link.
    let path = if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    // Made by the usual call, so that a new file gets the usual mode and not that of a private one.
    let mut paths = unfinished();
    let temporary = tempfile::Builder::new().prefix(".tracelore-").make_in(folder, |name| File::create_new(name))?;
    paths.retain(|path| path.exists());
    paths.push(temporary.path().to_owned());
    drop(paths);
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    fill(temporary.as_file())?;
    temporary.as_file().sync_data()?;
    temporary.persist(&path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.csv");
        write_file(&path, |out| out.write_all(b"earlier")).unwrap();
        let failed = write_file(&path, |out| {
            out.write_all(&[b'x'; 200_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(failed.is_err());
        assert_eq!(fs::read(&path).unwrap(), b"earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_screen_gets_no_escapes_however_the_bytes_are_cut() {
        let mut screen = Screen::new(Vec::new());
        "a\x1b[2J\tb\n\u{9b}é".bytes().for_each(|byte| screen.write_all(&[byte]).unwrap());
        screen.flush().unwrap();
        assert_eq!(String::from_utf8(screen.out).unwrap(), "a\\u{1b}[2J\tb\n\\u{9b}é");
    }

    #[cfg(unix)]
    #[test]
    fn links_and_modes_survive() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (target, link) = (folder.path().join("target"), folder.path().join("link"));
        fs::write(&target, "old").unwrap();
        fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&target, &link).unwrap();
        write_file(&link, |out| out.write_all(b"new")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&target).unwrap(), b"new");
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
