//! Profiles, and the jobs that review a log: detection, comparison, causes and the debrief.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use pyo3::prelude::*;
use tracelore::debrief::{DebriefOptions, change_table};
use tracelore::detect::{self as detection, Baseline, DetectOptions, read_labels};
use tracelore::formats::ReadOptions;
use tracelore::report::{self, GraphExport};
use tracelore::{Log, Progress, Result, check_output, write_file};
use tracelore_cli::arguments::{Causes, Detect, Judging, Modelling, Reading, Why};
use tracelore_cli::judge::Normal;

use crate::columns::Columns;
use crate::flags::{self, parse};
use crate::job::run;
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

/// A profile, or a log with the flags to read it by.
#[derive(FromPyObject)]
pub enum Given {
    Profile(Profile),
    Log(Source, Vec<String>),
}

/// Reads the log in `source` and its baseline, both by `options` unless the baseline has flags of its own.
fn read_both(
    source: &Source,
    given: Option<Given>,
    options: ReadOptions,
    judging: &DetectOptions,
    progress: &dyn Progress,
) -> Result<(Arc<Log>, Normal)> {
    let options = judging.profile.read_options(options);
    let normal = match given {
        None => Normal::Itself,
        Some(Given::Profile(profile)) => Normal::Profile(profile.0),
        Some(Given::Log(source, flags)) => {
            let own = ReadOptions { skip_attributes: options.skip_attributes, ..flags::reading(&flags)? };
            Normal::Log(source.log(&judging.profile.read_options(own), progress)?)
        }
    };
    Ok((source.log(&normal.baseline().read_options(options), progress)?, normal))
}

/// The verdicts, their summary, and against any labels the precision, recall, F1 and average precision.
#[pyfunction]
pub fn detect(
    py: Python,
    source: Source,
    baseline: Option<Given>,
    flags: Vec<String>,
) -> PyResult<(Columns, String, Option<[f64; 4]>)> {
    run(py, move |link| {
        let Detect { judging, seed, labels, input, .. } = parse(&flags, 1)?;
        let options = judging.options(seed.value);
        let (log, normal) = read_both(&source, baseline, input.options()?, &options, link)?;
        let labels = labels.map(|path| read_labels(&path, &log, link)).transpose()?;
        let detection = detection::detect(&log, normal.baseline(), &options, link)?;
        let accuracy = labels.map(|labels| detection.accuracy(&labels));
        let figures = accuracy.map(|found| [found.precision, found.recall, found.f1, found.average_precision]);
        Ok((detection.table(&log).into(), detection.to_string(), figures))
    })
}

#[pyfunction]
pub fn compare(py: Python, before: Given, after: Source, flags: Vec<String>) -> PyResult<Columns> {
    run(py, move |link| {
        let (after, before) =
            read_both(&after, Some(before), flags::reading(&flags)?, &DetectOptions::default(), link)?;
        let Baseline::Log(before) = before.baseline() else {
            return Err(tracelore::Error::Usage("two logs are compared, not a profile".to_owned()));
        };
        Ok(change_table(&tracelore::debrief::compare(before, &after)).into())
    })
}

#[derive(Args)]
struct DebriefFlags {
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    modelling: Modelling,
    #[command(flatten)]
    reading: Reading,
}

/// The page, the summary, the verdicts and the moments.
#[pyfunction]
pub fn debrief(
    py: Python,
    source: Source,
    baseline: Option<Given>,
    flags: Vec<String>,
) -> PyResult<(String, String, Columns, Columns)> {
    run(py, move |link| {
        let DebriefFlags { judging, modelling, reading } = parse(&flags, 0)?;
        let options = DebriefOptions { learn: modelling.options(), detect: judging.options(modelling.options().seed) };
        let (log, normal) = read_both(
            &source,
            baseline,
            ReadOptions { infers_links: true, ..reading.options()? },
            &options.detect,
            link,
        )?;
        let debrief = tracelore::debrief::debrief(&log, normal.baseline(), &options, link)?;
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

/// The `nodes`, `edges`, `gaps`, `svg` or `size` of a causal graph, or else its `file`, which is written.
#[pyfunction]
pub fn causal_part(py: Python, source: Source, flags: Vec<String>, part: String) -> PyResult<Part> {
    run(py, move |link| {
        let arguments: Causes = parse(&flags, 1)?;
        let log = source.log(&arguments.input.with_links()?, link)?;
        let (causes, has_episodes) = (log.needed_causal_graph()?, !matches!(&*part, "gaps" | "size"));
        let episodes = if has_episodes { arguments.episodes(&log, link)? } else { None };
        let graph = GraphExport { graph: causes, episodes: episodes.as_ref() };
        Ok(match &*part {
            "nodes" => Part::Table(graph.nodes().into()),
            "edges" => Part::Table(graph.edges().into()),
            "gaps" => Part::Table(causes.gap_table().into()),
            "svg" => Part::Text(graph.svg()),
            "size" => Part::Text(causes.size()),
            _ => {
                check_output(&arguments.output.path, source.files_read())?;
                graph.write(&arguments.output.path, arguments.to).map(|()| Part::Text(String::new()))?
            }
        })
    })
}

#[pyfunction]
pub fn why(py: Python, source: Source, flags: Vec<String>) -> PyResult<String> {
    run(py, move |link| {
        let arguments: Why = parse(&flags, 1)?;
        arguments.explain(&*source.log(&arguments.input.with_links()?, link)?)
    })
}
