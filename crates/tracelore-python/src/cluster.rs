//! The two ends of a cluster. Python only carries bytes between them.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3_arrow::PyTable;
use tracelore::cluster::{self, Cluster};
use tracelore::log::Reading;
use tracelore::{Error, Result};
use tracelore_cli::arguments::Judging;

use crate::columns::Columns;
use crate::flags;
use crate::job::{Job, Link, News, run};
use crate::judge::Profile;
use crate::model::Model;
use crate::source::{Source, frame};

fn reading(json: &str) -> Result<Reading> {
    serde_json::from_str(json).map_err(|error| Error::Usage(error.to_string()))
}

/// A number for the case in each row of a table that has only that column.
#[pyfunction]
pub fn case_keys(py: Python<'_>, table: PyTable) -> PyResult<Bound<'_, PyArray1<u64>>> {
    let frame = frame(table);
    Ok(run(py, move |_| cluster::case_keys(&frame))?.into_pyarray(py))
}

/// The shard of a `table` of whole cases, which has these `rows` of the whole and is read `like` that.
#[pyfunction]
pub fn shard(
    py: Python,
    table: PyTable,
    rows: PyReadonlyArray1<u32>,
    like: String,
    group_by: Option<String>,
) -> PyResult<Vec<u8>> {
    let (frame, rows) = (frame(table), rows.as_array().to_vec());
    run(py, move |_| cluster::shard(&frame, &reading(&like)?, &rows, group_by.as_deref()))
}

#[pyfunction]
pub fn answer(py: Python, shard: PyBackedBytes, question: PyBackedBytes) -> PyResult<Vec<u8>> {
    run(py, move |_| cluster::answer(&shard, &question))
}

struct Remote<'a>(&'a Link, usize);

impl Cluster for Remote<'_> {
    fn shard_count(&self) -> usize {
        self.1
    }

    fn ask(&self, questions: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        let (sender, answers) = sync_channel(1);
        self.0.send(News::Ask(questions, sender))?;
        answers.recv().map_err(|_| Error::Cancelled)
    }
}

/// Runs `work` against a cluster of so many `shards`. `ask` is called on this thread, where Dask expects it.
fn drive<T: Send + 'static>(
    ask: &Bound<PyAny>,
    shards: usize,
    work: impl FnOnce(&dyn Cluster, &Link) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    Job::apart(ask.py(), move |link| work(&Remote(link, shards), link))?
        .finish(ask.py(), |questions| ask.call1((questions,))?.extract())
}

#[pyclass(frozen, module = "tracelore._native")]
pub struct ShardedLog(Arc<cluster::ShardedLog>, usize);

#[pymethods]
impl ShardedLog {
    #[new]
    fn new(ask: &Bound<PyAny>, shards: usize, like: String) -> PyResult<Self> {
        drive(ask, shards, move |cluster, _| {
            Ok(Self(cluster::ShardedLog::survey(cluster, reading(&like)?)?.into(), shards))
        })
    }

    /// How a table that starts with `head` is to be read, as JSON, and its columns with the case first.
    #[staticmethod]
    fn plan(py: Python, head: Source, flags: Vec<String>) -> PyResult<(String, Vec<String>)> {
        run(py, move |link| {
            let reading =
                cluster::plan(|options| head.log(options, link).map(Arc::unwrap_or_clone), flags::reading(&flags)?)?;
            let tracelore::log::Columns { case, event, time, delay, date } = reading.columns.clone();
            Ok((
                serde_json::to_string(&reading).expect("a reading is plain data"),
                case.into_iter().chain(event).chain(time).chain(delay).chain(date).collect(),
            ))
        })
    }

    fn size(&self) -> (usize, usize) {
        (self.0.case_count(), self.0.event_count())
    }

    fn learn(&self, ask: &Bound<PyAny>, kind: String, flags: Vec<String>, start: Option<Model>) -> PyResult<Model> {
        let log = self.0.clone();
        drive(ask, self.1, move |cluster, link| {
            let start = start.map(|start| start.0.generative().cloned()).transpose()?;
            let refusal = || Error::Usage("a cluster learns automata, Markov chains and HMMs".to_owned());
            let kind = flags::kind(&kind, &flags)?;
            let (learner, learning) = kind.learner(start, None)?.ok_or_else(refusal)?;
            Ok(log.learn(cluster, &learner, &learning.modelling.options(), link)?.into())
        })
    }

    fn score(&self, ask: &Bound<PyAny>, model: Model) -> PyResult<Columns> {
        let log = self.0.clone();
        drive(ask, self.1, move |cluster, _| Ok(log.score(cluster, model.0.generative()?)?.into()))
    }

    fn detect(&self, ask: &Bound<PyAny>, profile: Profile, flags: Vec<String>) -> PyResult<(Columns, String)> {
        let log = self.0.clone();
        drive(ask, self.1, move |cluster, _| {
            let (detection, cases) =
                log.detect(cluster, &profile.0, &flags::parse::<Judging>(&flags, 0)?.options(tracelore::DEFAULT_SEED))?;
            Ok((detection.table(&cases).into(), detection.to_string()))
        })
    }
}
