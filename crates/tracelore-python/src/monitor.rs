//! Judging events as they come: one at a time, or from a file.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use tracelore::detect::{self, Event};
use tracelore::log::{Clock, Unit};
use tracelore::watch::WatchOptions;
use tracelore::{Error, Progress};

use crate::errors::raised;
use crate::job::{Job, Link, News, run};
use crate::judge::Profile;
use crate::keywords::Keywords;
use crate::options::{Reading, monitoring};

type Borrowing<'a> = detect::Monitor<'a>;

self_cell::self_cell! {
    struct Owned {
        owner: Arc<detect::Profile>,
        #[not_covariant]
        dependent: Borrowing,
    }
}

#[pyclass(frozen, module = "tracelore._native")]
pub struct Monitor(Mutex<Owned>);

impl Monitor {
    /// Gives `work` the monitor and the profile's unit. Returns any alerts as JSON.
    fn alerts(&self, work: impl FnOnce(&mut detect::Monitor, Option<Unit>) -> PyResult<()>) -> PyResult<Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).with_dependent_mut(|profile, monitor| {
            work(monitor, profile.unit())?;
            Ok(monitor
                .take_alerts()
                .iter()
                .map(|alert| serde_json::to_string(alert).expect("an alert is plain data"))
                .collect())
        })
    }
}

fn ticks(number: Option<f64>, unit: Option<Unit>, read: fn(Unit, f64) -> Option<i64>) -> PyResult<Option<i64>> {
    let wrong = |number: f64| raised(Error::Usage(format!("{number} is not a time")));
    number.zip(unit).map(|(number, unit)| read(unit, number).ok_or_else(|| wrong(number))).transpose()
}

#[pymethods]
impl Monitor {
    #[new]
    fn new(profile: Profile, keywords: &Bound<PyAny>) -> PyResult<Self> {
        let options = Keywords::read(keywords, monitoring)?;
        run(keywords.py(), move |_| {
            Owned::try_new(profile.0, |profile| detect::Monitor::new(profile, &options)).map(|owned| Self(owned.into()))
        })
    }

    /// `clock` is the time and the delay. `calendar` says whether the time is a date, and its offset in minutes.
    fn observe(
        &self,
        case: &str,
        name: &str,
        group: Option<&str>,
        clock: [Option<f64>; 2],
        calendar: (bool, Option<i16>),
    ) -> PyResult<Vec<String>> {
        self.alerts(|monitor, unit| {
            monitor.set_clock(if calendar.0 { Clock::Calendar } else { Clock::Number }, calendar.1);
            monitor.observe(&Event {
                time: ticks(clock[0], unit, Unit::moment)?,
                delay: ticks(clock[1], unit, Unit::ticks)?,
                group,
                ..Event::new(case, name)
            });
            Ok(())
        })
    }

    fn advance(&self, now: f64) -> PyResult<Vec<String>> {
        self.alerts(|monitor, unit| {
            ticks(Some(now), unit, Unit::moment).map(|now| now.into_iter().for_each(|now| monitor.advance(now)))
        })
    }
}

/// Sends each line that is written to it.
struct Lines<'a>(&'a Link, Vec<u8>);

impl Write for Lines<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.extend(bytes);
        if bytes.ends_with(b"\n") {
            self.0.send(News::Line(std::mem::take(&mut self.1))).map_err(io::Error::other)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[pyclass(frozen, module = "tracelore._native")]
pub struct Watcher(Mutex<Job>);

#[pymethods]
impl Watcher {
    #[new]
    fn new(profile: Profile, path: PathBuf, reading: Reading, follow: bool, keywords: &Bound<PyAny>) -> PyResult<Self> {
        let options = Keywords::read(keywords, |given| {
            let reorder = given.text("reorder")?.unwrap_or(WatchOptions::default().reorder);
            Ok(WatchOptions { monitor: monitoring(given)?, reorder, follow })
        })?;
        let job = Job::apart(keywords.py(), move |link| {
            let watched =
                tracelore::watch::watch(&profile.0, &path, reading.0, &options, &mut Lines(link, Vec::new()), link)?;
            link.remark(&watched.to_string());
            Ok(())
        });
        job.map(|job| Self(job.into()))
    }

    /// The next alert as JSON, or None at the end of the stream.
    fn next_alert(&self, py: Python) -> PyResult<Option<Vec<u8>>> {
        let mut job = self
            .0
            .try_lock()
            .map_err(|_| raised(Error::Usage("another thread is waiting for these alerts".to_owned())))?;
        Ok(if let Some(News::Line(line)) = job.next(py)? { Some(line) } else { None })
    }
}
