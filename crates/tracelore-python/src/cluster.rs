//! The two ends of a cluster. Python only carries bytes between them.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3_arrow::PyTable;
use tracelore::cluster::{self, Cluster};
use tracelore::log::Reading;
use tracelore::{DEFAULT_SEED, Error, LearningTask, Result};

use crate::columns::Columns;
use crate::job::{Job, Link, run};
use crate::judge::Profile;
use crate::keywords::Keywords;
use crate::model::Model;
use crate::options;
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

/// A `tracelore.dask._Shards`, and how many it has. It is called on the calling thread, where Dask expects it.
#[derive(Clone)]
struct Shards(Arc<Py<PyAny>>, usize);

struct Remote<'a>(&'a Link, Shards);

impl Cluster for Remote<'_> {
    fn shard_count(&self) -> usize {
        self.1.1
    }

    fn ask(&self, questions: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        let shards = self.1.0.clone();
        self.0.call(move |py| shards.call_method1(py, "ask", (questions,))?.extract(py))
    }

    fn keep(&self, questions: Vec<Vec<u8>>) -> Result<Box<dyn Cluster + '_>> {
        let shards = self.1.0.clone();
        let kept = self.0.call(move |py| shards.call_method1(py, "keep", (questions,)))?;
        Ok(Box::new(Remote(self.0, Shards(kept.into(), self.shard_count()))))
    }
}

impl Shards {
    fn drive<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&dyn Cluster, &Link) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let shards = self.clone();
        Job::apart(py, move |link| work(&Remote(link, shards), link))?.finish(py)
    }
}

#[pyclass(frozen, module = "tracelore._native")]
pub struct ShardedLog(Arc<cluster::ShardedLog>, Shards);

#[pymethods]
impl ShardedLog {
    #[new]
    fn new(py: Python, shards: Py<PyAny>, count: usize, like: String) -> PyResult<Self> {
        let shards = Shards(shards.into(), count);
        let log = shards.drive(py, move |cluster, _| cluster::ShardedLog::survey(cluster, reading(&like)?))?;
        Ok(Self(log.into(), shards))
    }

    /// How a table that starts with `head` is to be read, as JSON, and its columns with the case first.
    #[staticmethod]
    fn plan(py: Python, head: Source, reading: options::Reading) -> PyResult<(String, Vec<String>)> {
        run(py, move |link| {
            let reading = cluster::plan(|options| head.log(options, link).map(Arc::unwrap_or_clone), reading.0)?;
            Ok((
                serde_json::to_string(&reading).expect("a reading is plain data"),
                reading.columns.needed().cloned().collect(),
            ))
        })
    }

    fn size(&self) -> (usize, usize) {
        (self.0.case_count(), self.0.event_count())
    }

    fn learn(&self, kind: &str, keywords: &Bound<PyAny>) -> PyResult<Model> {
        let (log, task) = (self.0.clone(), Keywords::read(keywords, |given| options::learning(given, kind, None))?);
        self.1.drive(keywords.py(), move |cluster, link| match task {
            LearningTask::Model(learner, options) => Ok(log.learn(cluster, &learner, &options, link)?.into()),
            _ => Err(cluster::ShardedLog::unlearnable()),
        })
    }

    fn score(&self, py: Python, model: Model) -> PyResult<Columns> {
        let log = self.0.clone();
        self.1.drive(py, move |cluster, _| Ok(log.score(cluster, model.0.generative()?)?.into()))
    }

    fn detect(&self, profile: Profile, keywords: &Bound<PyAny>) -> PyResult<(Columns, String)> {
        let (log, options) = (self.0.clone(), Keywords::read(keywords, |given| options::judging(given, DEFAULT_SEED))?);
        self.1.drive(keywords.py(), move |cluster, _| {
            let (detection, cases) = log.detect(cluster, &profile.0, &options)?;
            Ok((detection.table(&cases).into(), detection.to_string()))
        })
    }
}
