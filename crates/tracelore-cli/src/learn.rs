//! The `learn` command.

use std::path::Path;
use std::sync::Arc;

use tracelore::detect::{Profile, ProfileOptions};
use tracelore::formats::{self, ReadOptions};
use tracelore::models::{Acceptor, AcceptorOptions, AnyModel, Labeller};
use tracelore::{Error, Log, Model, Progress, Result, Table, check_output};

use crate::arguments::Kind;
use crate::terminal::Terminal;

/// What `learn` saves.
pub enum Learned {
    Model(Box<AnyModel>),
    Profile(Box<Profile>),
}

/// Learns from the log that `read` gives, and shows any comparison of kinds or methods. An HMM may have a `start`.
///
/// It gives nothing if it was asked only to compare.
pub fn learn(
    kind: &Kind,
    start: Option<Model>,
    read: &dyn Fn(&ReadOptions) -> Result<Arc<Log>>,
    show: &mut dyn FnMut(Table) -> Result<()>,
    progress: &dyn Progress,
) -> Result<Option<Learned>> {
    let reading = kind.files().0.options()?;
    let model = match kind {
        Kind::Profile { profiling, seed, secrets, .. } => {
            let options = ProfileOptions { keep_secrets: secrets.keep, ..profiling.options(seed.value) };
            return Ok(Some(Learned::Profile(
                Profile::learn(&*read(&options.read_options(reading))?, &options, progress)?.into(),
            )));
        }
        Kind::Auto(learning) => {
            let comparison = Model::learn_best(&*read(&reading)?, &learning.modelling.options(), progress)?;
            show(comparison.table())?;
            AnyModel::Generative(comparison.model)
        }
        Kind::Acceptor { positive, seed, secrets, .. } => {
            let log = read(&ReadOptions { finds_label: true, ..reading })?;
            AnyModel::Acceptor(Acceptor::learn(
                &log,
                &AcceptorOptions { positive: positive.clone(), seed: seed.value, keep_secrets: secrets.keep },
                progress,
            )?)
        }
        Kind::Labeller(flags) => {
            let (mut options, log) = (flags.options()?, read(&reading.for_labelling())?);
            if flags.compares() {
                let comparison = Labeller::compare(&log, &options, progress)?;
                options.method = comparison.trials[0].method;
                show(comparison.table())?;
            }
            if flags.output.is_none() {
                return Ok(None);
            }
            AnyModel::Labeller(Labeller::learn(&log, &options, progress)?)
        }
        Kind::Automaton { .. } | Kind::Markov { .. } | Kind::Hmm { .. } | Kind::Lstm { .. } => {
            let has_weights = matches!(kind, Kind::Hmm { hmm, .. } if hmm.weight.is_some());
            let log = read(&ReadOptions { skip_attributes: !has_weights, ..reading })?;
            let (learner, learning) = kind.learner(start, Some(&log))?.expect("these kinds have learners");
            AnyModel::Generative(Model::learn(&log, &learner, &learning.modelling.options(), progress)?)
        }
    };
    Ok(Some(Learned::Model(model.into())))
}

pub(crate) fn run(kind: &Kind, terminal: &Terminal) -> Result<()> {
    let ((input, output), standard_output) = (kind.files(), Path::new("-"));
    let template = if let Kind::Labeller(flags) = kind { flags.template.as_ref() } else { None };
    match output {
        Some(path) => check_output(path, input.files().chain(template))?,
        None if matches!(kind, Kind::Labeller(flags) if flags.compares()) => {}
        None => return Err(Error::Usage("name the model file with -o".to_owned())),
    }
    let read = |options: &ReadOptions| formats::read(&input.logs, options, terminal).map(Arc::new);
    let mut show =
        |table: Table| if output == Some(standard_output) { Ok(()) } else { terminal.show(table, standard_output) };
    let description = match learn(kind, None, &read, &mut show, terminal)?.zip(output) {
        Some((Learned::Model(model), path)) => model.save(path).map(|()| model.to_string())?,
        Some((Learned::Profile(profile), path)) => profile.save(path).map(|()| profile.to_string())?,
        None => return Ok(()),
    };
    terminal.remark(&format!("Learned: {description}."));
    Ok(())
}
