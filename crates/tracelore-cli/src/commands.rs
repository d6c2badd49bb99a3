//! Each command as a few calls to the library.

use std::ffi::OsString;

use clap::CommandFactory;
use tracelore::models::{AnyModel, DecodeOptions, Endings, Run, SampleOptions};
use tracelore::report::{self, ExportFormat, ExportOptions};
use tracelore::{Log, Model, Progress, Result, Table, check_output, formats};

use crate::arguments::{Applied, Arguments, Command, LogOutput};
use crate::judge;
use crate::terminal::{Terminal, is_screen, with_flags};

pub fn run(command: Command, words: &[OsString], terminal: &Terminal) -> Result<()> {
    match command {
        Command::Debrief { output, judging, modelling, input } => {
            judge::write_debrief(output, &judging, &modelling, &input, words, terminal)
        }
        Command::Inspect { json, input } => {
            let mut summary = formats::read(&input.logs, &input.with_attributes()?, terminal)?.summary();
            summary.notes.iter_mut().for_each(|note| *note = with_flags(note));
            if json {
                terminal.print(serde_json::to_string_pretty(&summary).expect("a summary is plain data") + "\n")
            } else {
                terminal.print(summary)
            }
        }
        Command::Convert { output, input } => {
            check_output(&output.file.path, input.files())?;
            write_log(
                &formats::read(&input.logs, &input.with_attributes()?.for_copying(), terminal)?,
                &output,
                terminal,
            )
        }
        Command::Causes(causes) => crate::causes::causes(&causes, terminal),
        Command::Why(why) => crate::causes::why(&why, terminal),
        Command::Rules { rules } => crate::causes::rules(rules.as_deref(), terminal),
        Command::Learn(kind) => crate::learn::run(&kind, terminal),
        Command::Score { events, endings, applied } => {
            apply(&applied, endings, terminal, |run| if events { run.event_table() } else { run.case_table() })
        }
        Command::Predict { top, applied } => apply(&applied, None, terminal, |run| {
            run.model().remark_on_rough_delays(terminal);
            run.prediction_table(top)
        }),
        Command::Decode { last, confidence, applied } => {
            applied.check_output()?;
            let model = AnyModel::load(&applied.model)?;
            let log = formats::read(&applied.input.logs, &model.read_options(applied.input.options()?), terminal)?;
            terminal.begin("Running the model", None);
            terminal.show(
                model.decode(&log, DecodeOptions { last_only: last, confidence }, terminal)?,
                &applied.output.path,
            )
        }
        Command::Generate(generate) => AnyModel::Generative(generate.options().generate()?).save(&generate.output.path),
        Command::Sample { model, cases, length, seed, output } => {
            check_output(&output.file.path, [&model])?;
            let log = Model::load(&model)?.sample(&SampleOptions { cases, length, seed: seed.value }, terminal)?;
            write_log(&log, &output, terminal)
        }
        Command::Export { model, to, max_edges, curves, output } => {
            check_output(&output.path, [&model])?;
            let model = AnyModel::load(&model)?;
            if !curves && is_screen(&output.path) && to.is_none_or(|format| format == ExportFormat::Csv) {
                return terminal.show(model.table(), &output.path);
            }
            report::export(&model, &output.path, &ExportOptions { format: to, max_edges, curves }, terminal)
        }
        Command::Compare { before, after, output, reading } => {
            judge::compare([&before, &after], &output.path, &reading, terminal)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "tracelore", &mut script);
            terminal.print(String::from_utf8_lossy(&script))
        }
        Command::Watch(watch) => judge::watch(&watch, terminal),
        Command::Detect(detect) => judge::detect(&detect, terminal),
    }
}

fn write_log(log: &Log, output: &LogOutput, terminal: &Terminal) -> Result<()> {
    if is_screen(&output.file.path) && output.to.is_none() {
        return terminal.show(log.table(), &output.file.path);
    }
    formats::write(log, &output.file.path, output.to, terminal)
}

fn apply(
    applied: &Applied,
    endings: Option<Endings>,
    terminal: &Terminal,
    table: impl for<'a> FnOnce(&'a Run<'a>) -> Table<'a>,
) -> Result<()> {
    let Applied { model, output, input } = applied;
    applied.check_output()?;
    let model = Model::load(model)?;
    let log = formats::read(&input.logs, &model.read_options(input.options()?), terminal)?;
    terminal.begin("Running the model", None);
    let run =
        endings.map_or_else(|| model.run(&log, terminal), |endings| model.run_with_endings(&log, endings, terminal));
    terminal.show(table(&run), &output.path)
}
