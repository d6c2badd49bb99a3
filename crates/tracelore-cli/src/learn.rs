//! The `learn` command.

use std::path::Path;

use tracelore::detect::Profile;
use tracelore::formats::{self, ReadOptions};
use tracelore::models::{Acceptor, AcceptorOptions, AnyModel, AutomatonOptions, Labeller, Learner, MarkovOptions};
use tracelore::{Error, Log, Model, Progress, Result, check_output};

use crate::arguments::{Files, Kind, LabelFlags, Learning};
use crate::terminal::Terminal;

pub fn run(kind: Kind, terminal: &Terminal) -> Result<()> {
    match kind {
        Kind::Profile { profiling, files } => {
            let options = ReadOptions {
                skip_attributes: profiling.group_by.is_none(),
                needs_cases: true,
                ..files.input.options()?
            };
            let profile = Profile::learn(&read(&files, &options, terminal)?, &profiling.options(), terminal)?;
            profile.save(&files.output)?;
            terminal.remark(&format!("Learned: {profile}."));
            Ok(())
        }
        Kind::Automaton { method, significance, max_states, patience, learning } => generative(
            &Learner::Automaton(AutomatonOptions { method, significance, max_states, patience }),
            &learning,
            terminal,
        ),
        Kind::Markov { order, learning } => generative(&Learner::Markov(MarkovOptions { order }), &learning, terminal),
        Kind::Hmm { hmm, learning: Learning { modelling, files } } => {
            let log = read(
                &files,
                &ReadOptions { skip_attributes: hmm.weight.is_none(), ..files.input.options()? },
                terminal,
            )?;
            let model = Model::learn(&log, &Learner::Hmm(hmm.options(&log)?), &modelling.options(), terminal)?;
            save(&AnyModel::Generative(model), &files.output, terminal)
        }
        Kind::Lstm { lstm, learning } => generative(&Learner::Lstm(lstm.options()), &learning, terminal),
        Kind::Labeller(flags) => labeller(&flags, terminal),
        Kind::Auto(Learning { modelling, files }) => {
            let comparison =
                Model::learn_best(&read(&files, &files.input.options()?, terminal)?, &modelling.options(), terminal)?;
            save(&AnyModel::Generative(comparison.model.clone()), &files.output, terminal)?;
            let standard_output = Path::new("-");
            if files.output == standard_output { Ok(()) } else { terminal.show(comparison.table(), standard_output) }
        }
        Kind::Acceptor { positive, seed, files } => {
            let log = read(&files, &ReadOptions { finds_label: true, ..files.input.options()? }, terminal)?;
            let acceptor = Acceptor::learn(&log, &AcceptorOptions { positive, seed: seed.value }, terminal)?;
            save(&AnyModel::Acceptor(acceptor), &files.output, terminal)
        }
    }
}

fn generative(learner: &Learner, Learning { modelling, files }: &Learning, terminal: &Terminal) -> Result<()> {
    let log = read(files, &files.input.options()?, terminal)?;
    save(&AnyModel::Generative(Model::learn(&log, learner, &modelling.options(), terminal)?), &files.output, terminal)
}

fn labeller(flags: &LabelFlags, terminal: &Terminal) -> Result<()> {
    match &flags.output {
        Some(path) => check_output(path, flags.input.files().chain(&flags.template))?,
        None if flags.compares() => {}
        None => return Err(Error::Usage("name the model file with -o".to_owned())),
    }
    let mut options = flags.options()?;
    let log = formats::read(&flags.input.logs, &flags.input.options()?.for_labelling(), terminal)?;
    if flags.compares() {
        let (comparison, standard_output) = (Labeller::compare(&log, &options, terminal)?, Path::new("-"));
        options.method = comparison.trials[0].method;
        if flags.output.as_deref() != Some(standard_output) {
            terminal.show(comparison.table(), standard_output)?;
        }
    }
    let Some(path) = &flags.output else { return Ok(()) };
    save(&AnyModel::Labeller(Labeller::learn(&log, &options, terminal)?), path, terminal)
}

fn read(files: &Files, options: &ReadOptions, terminal: &Terminal) -> Result<Log> {
    check_output(&files.output, files.input.files())?;
    formats::read(&files.input.logs, options, terminal)
}

fn save(model: &AnyModel, path: &Path, terminal: &Terminal) -> Result<()> {
    model.save(path)?;
    terminal.remark(&format!("Learned: {model}."));
    Ok(())
}
