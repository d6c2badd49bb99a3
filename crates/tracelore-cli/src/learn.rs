//! The `learn` command.

use std::path::Path;

use tracelore::models::Labeller;
use tracelore::{Error, Learned, LearningTask, Progress, Result, Table, check_output, formats};

use crate::arguments::Kind;
use crate::terminal::Terminal;

pub fn run(kind: &Kind, terminal: &Terminal) -> Result<()> {
    let ((input, output), task, standard_output) = (kind.files(), kind.task()?, Path::new("-"));
    let read = || formats::read(&input.logs, &task.read_options(input.options()?), terminal);
    let show =
        |table: Table| if output == Some(standard_output) { Ok(()) } else { terminal.show(table, standard_output) };
    let path = match (output, &task) {
        (Some(path), _) => path,
        (None, LearningTask::BestLabeller(options)) => {
            return show(Labeller::compare(&read()?, options, terminal)?.table());
        }
        (None, _) => return Err(Error::Usage("name the model file with -o".to_owned())),
    };
    let template = if let Kind::Labeller(flags) = kind { flags.template.as_ref() } else { None };
    check_output(path, input.files().chain(template))?;
    let description = match task.run(&read()?, show, terminal)? {
        Learned::Model(model) => model.save(path).map(|()| model.to_string())?,
        Learned::Profile(profile) => profile.save(path).map(|()| profile.to_string())?,
    };
    terminal.remark(&format!("Learned: {description}."));
    Ok(())
}
