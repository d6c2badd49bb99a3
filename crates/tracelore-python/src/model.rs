//! Learning a model of any sort, and applying it.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use tracelore::log::EventId;
use tracelore::models::{AcceptorOptions, AnyModel, DecodeOptions, Matrices, Run, SampleOptions};
use tracelore::report::{self, ExportOptions};
use tracelore::{DEFAULT_SEED, Error, Learned, Log, Progress, Result};

use crate::columns::Columns;
use crate::errors::raised;
use crate::job::{run, run_here};
use crate::judge::Profile;
use crate::keywords::Keywords;
use crate::options::{Reading, generating, learning};
use crate::source::Source;

type Rows = Vec<Vec<f64>>;
/// The events, and the start, emissions, delays, endings and transitions.
type Parts = (Vec<String>, Vec<f64>, Rows, Rows, Rows, Rows);

#[pyclass(frozen, from_py_object, module = "tracelore._native")]
#[derive(Clone)]
pub struct Model(pub Arc<AnyModel>);

impl From<tracelore::Model> for Model {
    fn from(model: tracelore::Model) -> Self {
        Self(Arc::new(AnyModel::Generative(model)))
    }
}

#[derive(IntoPyObject)]
pub enum Stored {
    Model(Model),
    Profile(Profile),
}

/// A `kind` of model or a profile, and any comparison of kinds or methods.
#[pyfunction]
pub fn learn(
    kind: &str,
    source: Source,
    reading: Reading,
    keywords: &Bound<PyAny>,
) -> PyResult<(Stored, Option<Columns>)> {
    let task = Keywords::read(keywords, |given| learning(given, kind, reading.0.label.clone()))?;
    run(keywords.py(), move |link| {
        let (log, mut shown) = (source.log(&task.read_options(reading.0), link)?, None);
        let show = |table: tracelore::Table| {
            shown = Some(table.into());
            Ok(())
        };
        let stored = match task.run(&log, show, link)? {
            Learned::Model(model) => Stored::Model(Model(model.into())),
            Learned::Profile(profile) => Stored::Profile(Profile(profile.into())),
        };
        Ok((stored, shown))
    })
}

#[pyfunction]
pub fn generate(keywords: &Bound<PyAny>) -> PyResult<Model> {
    let options = Keywords::read(keywords, generating)?;
    run(keywords.py(), move |_| Ok(options.generate()?.into()))
}

/// The events that models go by, in the order of the rows that they came from.
fn active_by_line(log: &Log) -> impl Iterator<Item = EventId> {
    log.events_by_line().into_iter().filter(|&event| !log.marks(event).passive)
}

/// `values`, which go by event, in the order of the rows that the events came from.
fn by_line<T: Clone>(log: &Log, values: &[T]) -> Vec<T> {
    active_by_line(log).map(|event| values[event].clone()).collect()
}

impl Model {
    /// Runs `work` on the log in `source`, read as this model's own was.
    fn on_log<T: Send + 'static>(
        &self,
        py: Python,
        source: Source,
        reading: Reading,
        work: impl FnOnce(&AnyModel, &Log, &dyn Progress) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let model = self.0.clone();
        run(py, move |link| work(&model, &*source.log(&model.read_options(reading.0), link)?, link))
    }

    fn on_run<T: Send + 'static>(
        &self,
        py: Python,
        source: Source,
        reading: Reading,
        endings: Option<String>,
        work: impl FnOnce(&Run, &Log) -> T + Send + 'static,
    ) -> PyResult<T> {
        let apply = move |model: &AnyModel, log: &Log, progress: &dyn Progress| {
            let model = model.generative()?;
            let run = endings
                .map(|name| name.parse())
                .transpose()?
                .map_or_else(|| model.run(log, progress), |endings| model.run_with_endings(log, endings, progress));
            Ok(work(&run, log))
        };
        match source.short_case() {
            Some(log) => run_here(py, |progress| apply(&self.0, log, progress)),
            None => self.on_log(py, source, reading, apply),
        }
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python, json: Vec<u8>) -> PyResult<Self> {
        run(py, move |_| AnyModel::from_json("the pickle", &json).map(|model| Self(model.into())))
    }

    fn __getnewargs__(&self, py: Python) -> PyResult<(Vec<u8>,)> {
        let mut json = Vec::new();
        py.detach(|| self.0.write_json(&mut json))?;
        Ok((json,))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        run(py, move |_| AnyModel::load(&path).map(|model| Self(model.into())))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let model = self.0.clone();
        run(py, move |_| model.save(&path))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn kind(&self) -> &'static str {
        self.0.kind()
    }

    fn table(&self, py: Python) -> PyResult<Columns> {
        let model = self.0.clone();
        run(py, move |_| Ok(model.table().into()))
    }

    fn drawing(&self, py: Python, as_svg: bool, max_edges: Option<usize>) -> PyResult<String> {
        let model = self.0.clone();
        run(py, move |link| Ok(report::drawing(&model, as_svg, max_edges, link)))
    }

    fn export(
        &self,
        py: Python,
        path: PathBuf,
        format: Option<String>,
        max_edges: Option<usize>,
        curves: bool,
    ) -> PyResult<()> {
        let model = self.0.clone();
        run(py, move |link| {
            report::export(
                &model,
                &path,
                &ExportOptions { format: format.map(|name| name.parse()).transpose()?, max_edges, curves },
                link,
            )
        })
    }

    fn curves(&self) -> Option<Columns> {
        let (states, history) = self.0.generative().ok()?.history()?;
        Some(history.table(states).into())
    }

    fn score(&self, py: Python, source: Source, reading: Reading, endings: Option<String>) -> PyResult<f64> {
        self.on_run(py, source, reading, endings, |run, _| run.log_probabilities().into_iter().sum())
    }

    fn scores<'py>(
        &self,
        py: Python<'py>,
        source: Source,
        reading: Reading,
        endings: Option<String>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(self.on_run(py, source, reading, endings, |run, _| run.log_probabilities())?.into_pyarray(py))
    }

    fn score_table(
        &self,
        py: Python,
        source: Source,
        reading: Reading,
        endings: Option<String>,
        by_event: bool,
    ) -> PyResult<Columns> {
        self.on_run(py, source, reading, endings, move |run, _| {
            if by_event { run.event_table() } else { run.case_table() }.into()
        })
    }

    fn predictions(&self, py: Python, source: Source, reading: Reading, top: usize) -> PyResult<Columns> {
        run_here(py, |progress| self.0.generative().map(|model| model.remark_on_rough_delays(progress)))?;
        self.on_run(py, source, reading, None, move |run, _| run.prediction_table(top).into())
    }

    fn states<'py>(&self, py: Python<'py>, source: Source, reading: Reading) -> PyResult<Bound<'py, PyArray1<u32>>> {
        Ok(self.on_run(py, source, reading, None, |run, log| by_line(log, &run.states()))?.into_pyarray(py))
    }

    fn decode(
        &self,
        py: Python,
        source: Source,
        reading: Reading,
        last_only: bool,
        confidence: bool,
    ) -> PyResult<Columns> {
        self.on_log(py, source, reading, move |model, log, link| {
            Ok(model.decode(log, DecodeOptions { last_only, confidence }, link)?.into())
        })
    }

    fn accepts<'py>(&self, py: Python<'py>, source: Source, reading: Reading) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let accepts = self.on_log(py, source, reading, |model, log, link| match model {
            AnyModel::Acceptor(acceptor) => Ok(acceptor.accepts(log, link)),
            _ => Err(Error::Usage("only an acceptor accepts".to_owned())),
        });
        Ok(accepts?.into_pyarray(py))
    }

    fn accuracy(&self, py: Python, source: Source, reading: Reading, positive: Option<String>) -> PyResult<f64> {
        self.on_log(py, source, reading, |model, log, link| match model {
            AnyModel::Acceptor(acceptor) => {
                acceptor.accuracy(log, &AcceptorOptions { positive, ..Default::default() }, link)
            }
            _ => Err(Error::Usage("only an acceptor accepts".to_owned())),
        })
    }

    fn label_names(&self) -> Vec<String> {
        if let AnyModel::Labeller(labeller) = &*self.0 { labeller.labels().to_vec() } else { Vec::new() }
    }

    /// The index of each row's label, and the share of any given ones that they match.
    fn labels<'py>(
        &self,
        py: Python<'py>,
        source: Source,
        reading: Reading,
    ) -> PyResult<(Bound<'py, PyArray1<usize>>, Option<f64>)> {
        let (labels, accuracy) = self.on_log(py, source, reading, |model, log, link| {
            let AnyModel::Labeller(labeller) = model else {
                return Err(Error::Usage("only a labeller labels".to_owned()));
            };
            let labelling = labeller.label(log, link)?;
            let index = |event: EventId| labeller.labels().partition_point(|label| **label < *labelling.of(event).0);
            let labels: Vec<usize> = active_by_line(log).map(index).collect();
            Ok((labels, labelling.accuracy().map(|(share, _)| share)))
        })?;
        Ok((labels.into_pyarray(py), accuracy))
    }

    /// Rows × labels, or rows × hidden states.
    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        source: Source,
        reading: Reading,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (values, shape) = self.on_log(py, source, reading, |model, log, link| {
            let log = log.active();
            let rows: Rows = if let AnyModel::Labeller(labeller) = model {
                labeller.probabilities(log, link)?
            } else {
                let run = model.generative()?.run(log, link);
                (0..log.case_count()).filter_map(|case| run.posteriors(case)).flatten().collect()
            };
            let values: Vec<f64> = log
                .events_by_line()
                .into_iter()
                .filter_map(|event| rows.get(event.index()))
                .flatten()
                .copied()
                .collect();
            Ok((values, [rows.len(), rows.first().map_or(0, Vec::len)]))
        })?;
        values.into_pyarray(py).reshape(shape)
    }

    fn sample(&self, py: Python, cases: Option<usize>, length: Option<usize>, seed: Option<u64>) -> PyResult<Source> {
        let options = SampleOptions {
            cases: cases.unwrap_or(SampleOptions::default().cases),
            length,
            seed: seed.unwrap_or(DEFAULT_SEED),
        };
        let model = self.0.clone();
        run(py, move |link| model.generative()?.sample(&options, link).map(Source::made))
    }

    fn matrices(&self) -> Option<Parts> {
        let Matrices { events, start, emissions, delays, endings, transitions } =
            self.0.generative().ok()?.matrices()?;
        Some((events, start, emissions, delays, endings, transitions))
    }

    #[staticmethod]
    fn from_matrices(parts: Parts, like: Option<Self>) -> PyResult<Self> {
        let (events, start, emissions, delays, endings, transitions) = parts;
        let like = like.as_ref().and_then(|like| like.0.generative().ok());
        tracelore::Model::from_matrices(Matrices { events, start, emissions, delays, endings, transitions }, like)
            .map(Self::from)
            .map_err(raised)
    }
}
