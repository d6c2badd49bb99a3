//! Whatever a log can be read from.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::PyReadonlyArray1;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyString, PyTuple};
use pyo3_arrow::PyTable;
use tracelore::formats::{self, Frame, ReadOptions, Sequences};
use tracelore::{Error, Log, Progress, Result, check_output, detect};

use crate::columns::Columns;
use crate::errors::{raised, with_keywords};
use crate::job::{run, run_here};
use crate::judge::Profile;
use crate::options::Reading;

/// One case of at most this many events is not worth another thread. Even its tables are made in one part.
pub const SHORT_CASE: usize = 2000;

#[derive(Clone)]
pub enum Origin {
    Files(Vec<PathBuf>),
    Frame(Frame),
    /// It was made in memory, and there is only one way to read it.
    Made,
}

#[pyclass(frozen, from_py_object, module = "tracelore._native")]
#[derive(Clone)]
pub struct Source {
    pub origin: Origin,
    /// As it was read before, which serves again if it can.
    log: Option<Arc<Log>>,
}

impl Source {
    pub fn made(log: Log) -> Self {
        Self { origin: Origin::Made, log: Some(Arc::new(log)) }
    }

    pub fn log(&self, options: &ReadOptions, progress: &dyn Progress) -> Result<Arc<Log>> {
        match (&self.origin, &self.log) {
            (_, Some(log)) if options.are_met_by(log) => Ok(log.clone()),
            (Origin::Files(paths), _) => formats::read(paths, options, progress).map(Arc::new),
            (Origin::Frame(frame), _) => formats::read_frame(frame, options, progress).map(Arc::new),
            (Origin::Made, _) => Err(Error::Usage("this log cannot be read in another way".to_owned())),
        }
    }

    /// The log, if it is one short case that is at hand.
    pub fn short_case(&self) -> Option<&Log> {
        self.log.as_deref().filter(|log| self.is_made() && log.case_count() == 1 && log.event_count() <= SHORT_CASE)
    }

    pub fn held(&self) -> PyResult<Arc<Log>> {
        self.log.clone().ok_or_else(|| raised(Error::Usage("the log has not been read".to_owned())))
    }

    fn of_sequences(py: Python, sequences: Sequences) -> PyResult<Self> {
        let log = if sequences.size().1 <= SHORT_CASE {
            run_here(py, |_| sequences.into_log())
        } else {
            run(py, |_| sequences.into_log())
        };
        log.map(Self::made)
    }

    pub fn files_read(&self) -> &[PathBuf] {
        if let Origin::Files(paths) = &self.origin { paths } else { &[] }
    }
}

pub fn frame(table: PyTable) -> Frame {
    let (batches, schema) = table.into_inner();
    Frame::new(schema, &batches)
}

/// The refusal of what the current case has in place of an event.
fn misfit(sequences: &Sequences, found: &Bound<PyAny>, advice: &str) -> PyErr {
    let problem = format!("case {} has {found:?} for an event; {advice}", sequences.size().0 + 1);
    raised(Error::Input { file: "the sequences".to_owned(), line: None, problem })
}

/// Adds an event, which is named as it would be in a table.
fn push(sequences: &mut Sequences, event: &Bound<PyAny>) -> PyResult<()> {
    let number = event.cast::<PyFloat>().ok().map(|number| number.value());
    let kind = if let Ok(name) = event.cast::<PyString>() {
        sequences.event_type(name.to_str()?)
    } else if event.is_none() || number.is_some_and(f64::is_nan) || event.hasattr(intern!(event.py(), "__len__"))? {
        return Err(misfit(sequences, event, "give a name or a number"));
    } else {
        sequences.event_type(
            &number.map_or_else(|| event.str().map(|name| name.to_string()), |number| Ok(number.to_string()))?,
        )
    };
    sequences.push(kind);
    Ok(())
}

#[pymethods]
impl Source {
    #[staticmethod]
    fn files(paths: Vec<PathBuf>) -> Self {
        Self { origin: Origin::Files(paths), log: None }
    }

    #[staticmethod]
    fn frame(table: PyTable) -> Self {
        Self { origin: Origin::Frame(frame(table)), log: None }
    }

    #[staticmethod]
    fn sequences(cases: &Bound<PyAny>, case_labels: Vec<String>, event_labels: Vec<String>) -> PyResult<Self> {
        let mut sequences = Sequences::default();
        (sequences.case_labels, sequences.event_labels) = (case_labels, event_labels);
        for case in cases.try_iter()? {
            let case = case?;
            let events =
                case.try_iter().map_err(|_| misfit(&sequences, &case, "give each case as a list of events"))?;
            for event in events {
                let event = event?;
                let Ok(pair) = event.cast::<PyTuple>() else {
                    push(&mut sequences, &event)?;
                    continue;
                };
                let Ok((event, delay)) = pair.extract::<(Bound<PyAny>, Option<f64>)>() else {
                    return Err(misfit(
                        &sequences,
                        pair,
                        "give an event, or a pair of an event and its delay in seconds",
                    ));
                };
                push(&mut sequences, &event)?;
                sequences.delays.push(delay.unwrap_or(f64::NAN));
            }
            sequences.end_case();
            cases.py().check_signals()?;
        }
        Self::of_sequences(cases.py(), sequences)
    }

    #[staticmethod]
    fn symbols(py: Python, symbols: PyReadonlyArray1<i64>, lengths: PyReadonlyArray1<usize>) -> PyResult<Self> {
        Self::of_sequences(py, Sequences::of_symbols(symbols.as_slice()?, lengths.as_slice()?).map_err(raised)?)
    }

    fn is_made(&self) -> bool {
        matches!(self.origin, Origin::Made)
    }

    fn unread(&self) -> Self {
        Self { log: self.log.clone().filter(|_| self.is_made()), ..self.clone() }
    }

    /// The profile, if this is one file that holds one.
    fn profile(&self, py: Python) -> PyResult<Option<Profile>> {
        let [path] = self.files_read() else { return Ok(None) };
        let path = path.clone();
        run(py, move |_| {
            detect::Profile::is_at(&path).then(|| Ok(Profile(detect::Profile::load(&path)?.into()))).transpose()
        })
    }

    #[pyo3(signature = (reading, with_links = false))]
    fn read(&self, py: Python, reading: Reading, with_links: bool) -> PyResult<Self> {
        let source = self.clone();
        run(py, move |link| Ok(Self { log: Some(source.log(&reading.with_attributes(with_links), link)?), ..source }))
    }

    fn size(&self) -> PyResult<(usize, usize)> {
        self.held().map(|log| (log.case_count(), log.event_count()))
    }

    /// As text, and as JSON.
    fn summary(&self, py: Python) -> PyResult<(String, String)> {
        let log = self.held()?;
        run(py, move |_| {
            let mut summary = log.summary();
            summary.notes.iter_mut().for_each(|note| *note = with_keywords(note));
            Ok((summary.to_string(), serde_json::to_string(&summary).expect("a summary is plain data")))
        })
    }

    fn table(&self, py: Python) -> PyResult<Columns> {
        let log = self.held()?;
        run(py, move |_| Ok(log.table().into()))
    }

    fn write(&self, py: Python, reading: Reading, path: PathBuf, format: Option<String>) -> PyResult<()> {
        let source = self.clone();
        run(py, move |link| {
            check_output(&path, source.files_read())?;
            let log = source.log(&reading.with_attributes(false).for_copying(), link)?;
            formats::write(&log, &path, format.map(|name| name.parse()).transpose()?, link)
        })
    }
}
