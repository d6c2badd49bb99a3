//! Profiles, and the jobs that review a log: detection, comparison, causes and the debrief.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use tracelore::debrief::{DebriefOptions, WHY_LIMIT, change_table, episodes};
use tracelore::detect::{self as detection, OwnedBaseline, ProfileOptions, read_labels};
use tracelore::formats::ReadOptions;
use tracelore::report::{self, GraphExport, GraphFormat};
use tracelore::{DEFAULT_SEED, Log, Progress, Result, check_output, write_file};

use crate::columns::Columns;
use crate::job::run;
use crate::keywords::Keywords;
use crate::options::{Reading, judging, modelling};
use crate::source::Source;

#[pyclass(frozen, from_py_object, module = "tracelore._native")]
#[derive(Clone)]
pub struct Profile(pub Arc<detection::Profile>);

#[pymethods]
impl Profile {
    #[new]
    fn new(py: Python, json: Vec<u8>) -> PyResult<Self> {
        run(py, move |_| detection::Profile::from_json("the pickle", &json).map(|profile| Self(profile.into())))
    }

    fn __getnewargs__(&self, py: Python) -> PyResult<(Vec<u8>,)> {
        let mut json = Vec::new();
        py.detach(|| self.0.write_json(&mut json))?;
        Ok((json,))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let profile = self.0.clone();
        run(py, move |_| profile.save(&path))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn group_by(&self) -> Option<&str> {
        self.0.group_by()
    }
}

/// A profile, or a log with the way to read it.
#[derive(FromPyObject)]
#[expect(clippy::large_enum_variant, reason = "there is one in a call")]
pub enum Given {
    Profile(Profile),
    Log(Source, Reading),
}

fn read_both(
    source: &Source,
    given: Option<Given>,
    options: ReadOptions,
    profiling: &ProfileOptions,
    progress: &dyn Progress,
) -> Result<(Arc<Log>, OwnedBaseline)> {
    let baseline = |ReadOptions { skip_attributes, needs_cases, .. }| match given {
        None => Ok(OwnedBaseline::Itself),
        Some(Given::Profile(profile)) => Ok(OwnedBaseline::Profile(profile.0)),
        Some(Given::Log(source, own)) => {
            source.log(&ReadOptions { skip_attributes, needs_cases, ..own.0 }, progress).map(OwnedBaseline::Log)
        }
    };
    OwnedBaseline::read_both(options, profiling, baseline, |options| source.log(options, progress))
}

/// The verdicts, their summary, and against any labels the precision, recall, F1 and average precision.
#[pyfunction]
pub fn detect(
    source: Source,
    reading: Reading,
    baseline: Option<Given>,
    keywords: &Bound<PyAny>,
) -> PyResult<(Columns, String, Option<[f64; 4]>)> {
    let (options, labels) =
        Keywords::read(keywords, |given| Ok((judging(given, DEFAULT_SEED)?, given.take::<PathBuf>("labels")?)))?;
    run(keywords.py(), move |link| {
        let (log, baseline) = read_both(&source, baseline, reading.0, &options.profile, link)?;
        let labels = labels.map(|path| read_labels(&path, &log, link)).transpose()?;
        let detection = detection::detect(&log, baseline.borrowed(), &options, link)?;
        let accuracy = labels.map(|labels| detection.accuracy(&labels));
        let figures = accuracy.map(|found| [found.precision, found.recall, found.f1, found.average_precision]);
        Ok((detection.table(&log).into(), detection.to_string(), figures))
    })
}

#[pyfunction]
pub fn compare(py: Python, before: Given, after: Source, reading: Reading) -> PyResult<Columns> {
    run(py, move |link| match read_both(&after, Some(before), reading.0, &ProfileOptions::default(), link)? {
        (after, OwnedBaseline::Log(before)) => Ok(change_table(&tracelore::debrief::compare(&before, &after)).into()),
        _ => Err(tracelore::Error::Usage("two logs are compared, not a profile".to_owned())),
    })
}

/// The page, the summary, the verdicts and the moments.
#[pyfunction]
pub fn debrief(
    source: Source,
    reading: Reading,
    baseline: Option<Given>,
    keywords: &Bound<PyAny>,
) -> PyResult<(String, String, Columns, Columns)> {
    let options = Keywords::read(keywords, |given| {
        let learn = modelling(given)?;
        Ok(DebriefOptions { detect: judging(given, learn.seed)?, learn })
    })?;
    run(keywords.py(), move |link| {
        let (log, baseline) =
            read_both(&source, baseline, reading.with_attributes(true), &options.detect.profile, link)?;
        let debrief = tracelore::debrief::debrief(&log, baseline.borrowed(), &options, link)?;
        Ok((
            report::page_with_remarks(&debrief, &[], link),
            debrief.to_string(),
            debrief.detection.table(&log).into(),
            debrief.moment_table().into(),
        ))
    })
}

/// Writes a page to `path`, unless that holds notes or is one of the files of `sources`.
#[pyfunction]
pub fn write_text(py: Python, path: PathBuf, text: String, sources: Vec<Source>) -> PyResult<()> {
    run(py, move |_| {
        check_output(&path, sources.iter().flat_map(Source::files_read))?;
        report::check_notes(&path)?;
        write_file(&path, |out| out.write_all(text.as_bytes()))
    })
}

#[derive(IntoPyObject)]
pub enum Part {
    Table(Columns),
    Text(String),
}

/// The `nodes`, `edges`, `gaps`, `svg` or `size` of a causal graph, or else its file, which is written to `output`.
#[pyfunction]
pub fn causal_part(source: Source, part: String, keywords: &Bound<PyAny>) -> PyResult<Part> {
    let (is_folded, seed, output, format) = Keywords::read(keywords, |given| {
        let (is_folded, seed) = (given.or("episodes", false)?, given.or("seed", DEFAULT_SEED)?);
        Ok((is_folded, seed, given.or("output", PathBuf::new())?, given.parsed::<GraphFormat>("to")?))
    })?;
    let log = source.held()?;
    run(keywords.py(), move |link| {
        let (causes, is_folded) = (log.needed_causal_graph()?, is_folded && !matches!(&*part, "gaps" | "size"));
        let episodes = is_folded.then(|| episodes(&log, &DebriefOptions::seeded(seed), link)).transpose()?;
        let graph = GraphExport { graph: causes, episodes: episodes.as_ref() };
        Ok(match &*part {
            "nodes" => Part::Table(graph.nodes().into()),
            "edges" => Part::Table(graph.edges().into()),
            "gaps" => Part::Table(causes.gap_table().into()),
            "svg" => Part::Text(graph.svg()),
            "size" => Part::Text(causes.size()),
            _ => {
                check_output(&output, source.files_read())?;
                graph.write(&output, format).map(|()| Part::Text(String::new()))?
            }
        })
    })
}

#[pyfunction]
pub fn why(source: Source, keywords: &Bound<PyAny>) -> PyResult<String> {
    let (line, file, limit) = Keywords::read(keywords, |given| {
        Ok((given.or("line", 0)?, given.text("file")?, given.or("limit", WHY_LIMIT)?))
    })?;
    let log = source.held()?;
    run(keywords.py(), move |_| Ok(tracelore::debrief::why(&log, line, file.as_deref(), limit)?.to_string()))
}
