//! The lines of a pipe or a growing file, fetched on a thread of their own so that silence can be noticed.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use same_file::Handle;

use crate::{Error, Result, input};

const POLL: Duration = Duration::from_millis(50);
const TAIL_BYTES: usize = 256;
const READ_BYTES: usize = 128 << 10;
/// A longer line is cut here, and so is reported as a bad one.
const LONGEST_LINE: usize = 1 << 20;

pub(super) enum News {
    /// Whole lines, each ended by `\n`.
    Lines(Vec<u8>),
    /// The file was replaced or emptied, and starts again.
    Rotated,
    Failed(io::Error),
}

/// The stream ends when the channel closes. Dropping this lets the thread go.
pub(super) struct Source {
    pub name: String,
    pub news: Receiver<News>,
    _is_wanted: Arc<()>,
}

impl Source {
    /// Reads `path`, or standard input for `-`. A file is followed as it grows if `follows`.
    pub fn open(path: &Path, follows: bool) -> Result<Self> {
        let ((sender, news), wanted) = (sync_channel(4), Arc::new(()));
        let (name, input) = input::open(path)?;
        let followed = (follows && path.is_file()).then(|| (path.to_owned(), wanted.clone()));
        let fetch = move || {
            let done = match followed {
                Some((path, wanted)) => follow(path, &wanted, &sender),
                None => send_lines(input, &sender),
            };
            let _ = done.map_err(|error| sender.send(News::Failed(error)));
        };
        std::thread::Builder::new().spawn(fetch).map_err(Error::io(&name))?;
        Ok(Self { name, news, _is_wanted: wanted })
    }
}

fn send(sender: &SyncSender<News>, news: News) -> io::Result<()> {
    sender.send(news).map_err(|_| io::ErrorKind::BrokenPipe.into())
}

fn send_lines(input: impl Read + Send, sender: &SyncSender<News>) -> io::Result<()> {
    let (mut input, mut buffer, mut pending) = (input::decoded(input)?, vec![0; READ_BYTES], Vec::new());
    let mut after_carriage_return = false;
    loop {
        let (start, read) = (pending.len(), input.read(&mut buffer)?);
        pending.extend(if read == 0 && start > 0 { b"\n" } else { &buffer[..read] });
        input::unify_line_endings(&mut pending, start, &mut after_carriage_return);
        match memchr::memrchr(b'\n', &pending[start..]) {
            Some(end) => {
                let rest = pending.split_off(start + end + 1);
                send(sender, News::Lines(std::mem::replace(&mut pending, rest)))?;
            }
            None if pending.len() > LONGEST_LINE => pending = vec![0],
            None => {}
        }
        if read == 0 {
            return Ok(());
        }
    }
}

fn follow(path: PathBuf, wanted: &Arc<()>, sender: &SyncSender<News>) -> io::Result<()> {
    loop {
        send_lines(
            Growing { file: Handle::from_file(File::open(&path)?)?, path: &path, wanted, tail: Vec::new() },
            sender,
        )?;
        send(sender, News::Rotated)?;
    }
}

/// A file that ends only when another takes its place or it is emptied.
struct Growing<'a> {
    file: Handle,
    path: &'a Path,
    wanted: &'a Arc<()>,
    /// The last bytes read. If they are no longer there, the file was written anew.
    tail: Vec<u8>,
}

impl Growing<'_> {
    /// An empty successor does not count: log rotators make it before the writer leaves the old file.
    fn is_replaced(&self) -> bool {
        Handle::from_path(self.path)
            .is_ok_and(|now| now != self.file && now.as_file().metadata().is_ok_and(|facts| facts.len() > 0))
    }
}

impl Read for Growing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            // Looked at before reading, so that the last lines of the old file are not lost.
            let is_replaced = self.is_replaced();
            let file = self.file.as_file_mut();
            let mut there = vec![0; self.tail.len()];
            file.seek_relative(-(there.len() as i64))?;
            if file.read_exact(&mut there).is_err() || there != self.tail {
                return Ok(0);
            }
            let read = file.read(buffer)?;
            self.tail.extend(&buffer[read.saturating_sub(TAIL_BYTES)..read]);
            self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
            if read > 0 || is_replaced || Arc::strong_count(self.wanted) == 1 {
                return Ok(read);
            }
            std::thread::sleep(POLL);
        }
    }
}
