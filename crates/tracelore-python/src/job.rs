//! Running the library on its own threads, while the calling thread lets go of the GIL and listens for Ctrl-C.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tracelore::{Error, Progress, Result};

use crate::errors::{raised, remark};

/// How often signals are looked at.
const POLL: Duration = Duration::from_millis(50);
const WAITING_NEWS: usize = 1024;

/// The number of threads, where 0 is one for each core, and the pool with the process that it was made in.
struct Threads(usize, Option<(u32, Arc<ThreadPool>)>);

/// Only a thread that has the GIL locks this, so a `fork` never copies it locked.
fn threads(_: Python) -> MutexGuard<'static, Threads> {
    static THREADS: Mutex<Threads> = Mutex::new(Threads(0, None));
    let mut threads = THREADS.lock().unwrap_or_else(PoisonError::into_inner);
    // A forked child has its parent's pool but none of its threads, and must not even drop it.
    std::mem::forget(threads.1.take_if(|(process, _)| *process != std::process::id()));
    threads
}

fn new_pool(count: usize) -> PyResult<Arc<ThreadPool>> {
    let pool = ThreadPoolBuilder::new().num_threads(count).build();
    pool.map(Arc::new)
        .map_err(|error| raised(Error::Usage(format!("the threads would not start ({error}); use fewer"))))
}

#[pyfunction]
pub fn set_threads(py: Python, count: u16) {
    *threads(py) = Threads(count.into(), None);
}

type Call = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// What work has to tell the calling thread.
pub enum News {
    Remark(String),
    /// A line of output.
    Line(Vec<u8>),
    /// Something that only the calling thread can do.
    Call(Call),
    Done(std::thread::Result<Result<Box<dyn Any + Send>>>),
}

/// The work's end of a [`Job`].
pub struct Link {
    news: SyncSender<News>,
    is_cancelled: Arc<AtomicBool>,
}

impl Link {
    pub fn send(&self, news: News) -> Result<()> {
        self.news.send(news).map_err(|_| Error::Cancelled)
    }

    /// Has the calling thread run `call`, and waits for its result. If it raises, so does the job.
    pub fn call<T: Send + 'static>(&self, call: impl FnOnce(Python) -> PyResult<T> + Send + 'static) -> Result<T> {
        let (sender, result) = sync_channel(1);
        self.send(News::Call(Box::new(move |py| call(py).map(|value| _ = sender.send(value)))))?;
        result.recv().map_err(|_| Error::Cancelled)
    }
}

impl Progress for Link {
    fn remark(&self, text: &str) {
        let _ = self.send(News::Remark(text.to_owned()));
    }

    fn cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// Work that is under way. Dropping this cancels it, and does not wait for it to stop.
pub struct Job {
    news: Receiver<News>,
    is_cancelled: Arc<AtomicBool>,
    _pool: Arc<ThreadPool>,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

impl Job {
    fn start<T: Send + 'static>(pool: Arc<ThreadPool>, work: impl FnOnce(&Link) -> Result<T> + Send + 'static) -> Self {
        let ((sender, news), is_cancelled) = (sync_channel(WAITING_NEWS), Arc::<AtomicBool>::default());
        let link = Link { news: sender, is_cancelled: is_cancelled.clone() };
        pool.spawn(move || {
            let outcome =
                catch_unwind(AssertUnwindSafe(|| work(&link).map(|value| Box::new(value) as Box<dyn Any + Send>)));
            let _ = link.send(News::Done(outcome));
        });
        Self { news, is_cancelled, _pool: pool }
    }

    /// Starts work that waits for something outside, and so must not hold up the shared threads.
    pub fn apart<T: Send + 'static>(
        py: Python,
        work: impl FnOnce(&Link) -> Result<T> + Send + 'static,
    ) -> PyResult<Self> {
        let count = threads(py).0;
        Ok(Self::start(new_pool(count)?, work))
    }

    /// The next news other than a remark or a call. None once the work is over.
    pub fn next(&mut self, py: Python) -> PyResult<Option<News>> {
        loop {
            let news = &mut self.news;
            match py.detach(move || news.recv_timeout(POLL)) {
                Ok(News::Remark(text)) => remark(py, &text)?,
                Ok(News::Call(call)) => call(py)?,
                Ok(News::Done(Err(panic))) => resume_unwind(panic),
                Ok(News::Done(Ok(Err(error)))) => return Err(raised(error)),
                Ok(news) => return Ok(Some(news)),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
    }

    /// The work's result.
    pub fn finish<T: 'static>(mut self, py: Python) -> PyResult<T> {
        loop {
            if let News::Done(Ok(Ok(value))) = self.next(py)?.expect("work ends with its result") {
                return Ok(*value.downcast().expect("the result has the work's type"));
            }
        }
    }
}

/// Runs `work` on the shared threads.
pub fn run<T: Send + 'static>(py: Python, work: impl FnOnce(&Link) -> Result<T> + Send + 'static) -> PyResult<T> {
    let pool = {
        let mut threads = threads(py);
        let pool = threads.1.take().map_or_else(|| new_pool(threads.0), |(_, pool)| Ok(pool))?;
        threads.1.insert((std::process::id(), pool)).1.clone()
    };
    Job::start(pool, work).finish(py)
}

#[derive(Default)]
struct Remarks(Mutex<Vec<String>>);

impl Progress for Remarks {
    fn remark(&self, text: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_owned());
    }
}

/// Runs `work` on this thread, which saves the time of waking another. It must be too small to be shared out.
pub fn run_here<T>(py: Python, work: impl FnOnce(&dyn Progress) -> Result<T>) -> PyResult<T> {
    // Rayon asks its global pool for its size even then. That pool gets no work, so one thread will do.
    static GLOBAL: Once = Once::new();
    GLOBAL.call_once(|| _ = ThreadPoolBuilder::new().num_threads(1).build_global());
    let remarks = Remarks::default();
    let outcome = work(&remarks);
    remarks.0.into_inner().unwrap_or_default().iter().try_for_each(|text| remark(py, text))?;
    outcome.map_err(raised)
}
