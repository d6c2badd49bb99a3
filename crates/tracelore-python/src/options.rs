//! The library's options, from the keywords that stand for them. Defaults and checks are the library's.

use std::path::PathBuf;

use pyo3::prelude::*;
use tracelore::detect::{DetectOptions, MonitorOptions, ProfileOptions};
use tracelore::formats::{ReadOptions, RuleChoice};
use tracelore::log::{Columns, TextReading};
use tracelore::models::{
    AcceptorOptions, AutomatonOptions, HmmOptions, LabelMethod, LabelOptions, LearnOptions, Learner, LstmOptions,
    MarkovOptions, RandomAutomaton, Templates,
};
use tracelore::{DEFAULT_SEED, Error, LearningTask};

use crate::errors::raised;
use crate::keywords::{Keywords, Text};
use crate::model::Model;

/// The options `$usual`, with each of the `$field`s set by the keyword of its name.
macro_rules! overridden {
    ($keywords:expr, $usual:expr, $($field:ident),+) => {{
        let mut options = $usual;
        $(options.$field = $keywords.or(stringify!($field), options.$field)?;)+
        options
    }};
}

/// How to read a log, with no attributes kept.
pub struct Reading(pub ReadOptions);

impl FromPyObject<'_, '_> for Reading {
    type Error = PyErr;

    fn extract(keywords: Borrowed<PyAny>) -> PyResult<Self> {
        Keywords::read(&keywords, |given| {
            let rules =
                given.take::<PathBuf>("rules")?.as_deref().map(RuleChoice::named).transpose().map_err(raised)?;
            let event = given.text("event")?.iter().flat_map(|names| names.split(',')).map(str::to_owned).collect();
            let (case, time, delay) = (given.text("case")?, given.text("time")?, given.text("delay")?);
            let (pattern, case_pattern) = (given.text("pattern")?, given.text("case_pattern")?);
            Ok(Self(ReadOptions {
                format: given.parsed("format")?,
                rules: rules.unwrap_or_default(),
                columns: Columns { case, event, time, delay, date: None },
                text: TextReading { pattern, case_pattern, ..TextReading::default() },
                window: given.parsed("window")?,
                date_order: given.parsed("date_order")?,
                zone: given.parsed("zone")?,
                sheet: given.text("sheet")?,
                label: given.text("label")?,
                classifier: given.text("classifier")?,
                skip_attributes: true,
                ..overridden!(given, ReadOptions::default(), lifecycle, no_time)
            }))
        })
    }
}

impl Reading {
    pub fn with_attributes(self, infers_links: bool) -> ReadOptions {
        ReadOptions { skip_attributes: false, infers_links, ..self.0 }
    }
}

pub fn modelling(given: &Keywords) -> PyResult<LearnOptions> {
    Ok(LearnOptions {
        endings: given.parsed("endings")?.unwrap_or_default(),
        bins: given.parsed("bins")?.unwrap_or_default(),
        ..overridden!(given, LearnOptions::default(), seed, keep_secrets)
    })
}

fn profiling(given: &Keywords, seed: u64) -> PyResult<ProfileOptions> {
    let usual = ProfileOptions { group_by: given.text("group_by")?, seed, ..ProfileOptions::default() };
    Ok(overridden!(given, usual, lstm, seed, keep_secrets))
}

/// `seed` serves unless the keywords still have one.
pub fn judging(given: &Keywords, seed: u64) -> PyResult<DetectOptions> {
    let share = given.text("false_alarms")?.as_deref().map(DetectOptions::parse_share).transpose().map_err(raised)?;
    Ok(DetectOptions {
        method: given.parsed("method")?.unwrap_or_default(),
        false_alarms: share.unwrap_or(DetectOptions::default().false_alarms),
        profile: profiling(given, seed)?,
        threshold: given.take("threshold")?,
    })
}

pub fn monitoring(given: &Keywords) -> PyResult<MonitorOptions> {
    Ok(overridden!(given, MonitorOptions::default(), false_alarms, max_cases))
}

pub fn generating(given: &Keywords) -> PyResult<RandomAutomaton> {
    Ok(overridden!(given, RandomAutomaton::default(), states, symbols, splits, delays, bins, mean_length, seed))
}

fn lstm(given: &Keywords) -> PyResult<LstmOptions> {
    Ok(overridden!(given, LstmOptions::default(), hidden, layers, epochs, patience, weight_noise))
}

fn hmm(given: &Keywords) -> PyResult<HmmOptions> {
    let start = given.take::<Model>("start")?.map(|start| start.0.generative().cloned()).transpose().map_err(raised)?;
    Ok(HmmOptions {
        states: given.parsed("states")?,
        emits_on_transitions: given.or("emit_on_transitions", false)?,
        start: start.map(Box::new),
        ..overridden!(given, HmmOptions::default(), folds, restarts, iterations, tolerance, pseudo_count, inertia)
    })
}

fn labelling(given: &Keywords, column: Option<String>) -> PyResult<LearningTask> {
    let options = LabelOptions {
        column,
        templates: given.take::<PathBuf>("template")?.as_deref().map(Templates::load).transpose().map_err(raised)?,
        lstm: lstm(given)?,
        bidirectional: !given.or("one_way", false)?,
        ..overridden!(given, LabelOptions::default(), context, c1, c2, iterations, states, seed, keep_secrets)
    };
    Ok(match given.take("method")? {
        Some(Text(name)) if name == LabelMethod::ALL => LearningTask::BestLabeller(options),
        Some(Text(name)) => LearningTask::Labeller(LabelOptions { method: name.parse().map_err(raised)?, ..options }),
        None => LearningTask::Labeller(options),
    })
}

/// The task of learning a `kind` of model or a profile. A labeller's labels are in the column `label`.
pub fn learning(given: &Keywords, kind: &str, label: Option<String>) -> PyResult<LearningTask> {
    let learner = match kind {
        "automaton" => Learner::Automaton(AutomatonOptions {
            method: given.parsed("method")?.unwrap_or_default(),
            ..overridden!(given, AutomatonOptions::default(), significance, max_states, patience)
        }),
        "markov" => Learner::Markov(overridden!(given, MarkovOptions::default(), order)),
        "lstm" => Learner::Lstm(lstm(given)?),
        "hmm" => return Ok(LearningTask::hmm(hmm(given)?, modelling(given)?, given.text("weight")?)),
        "auto" => return modelling(given).map(LearningTask::BestModel),
        "labeller" => return labelling(given, label),
        "profile" => return profiling(given, DEFAULT_SEED).map(LearningTask::Profile),
        "acceptor" => {
            let usual = AcceptorOptions { positive: given.text("positive")?, ..AcceptorOptions::default() };
            return Ok(LearningTask::Acceptor(overridden!(given, usual, seed, keep_secrets)));
        }
        _ => return Err(raised(Error::Usage(format!("there is no kind of model called {kind}")))),
    };
    Ok(LearningTask::Model(learner, modelling(given)?))
}
