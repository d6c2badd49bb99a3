//! The commands `causes`, `why` and `rules`.

use std::path::Path;

use tracelore::causes::{Rules, pack_table};
use tracelore::debrief::{self, DebriefOptions};
use tracelore::formats::ReadOptions;
use tracelore::report::GraphExport;
use tracelore::{Progress, Result, check_output, formats};

use crate::arguments::{Causes, Why};
use crate::terminal::{Terminal, is_screen};

pub fn causes(arguments: &Causes, terminal: &Terminal) -> Result<()> {
    let (input, path) = (&arguments.input, &arguments.output.path);
    check_output(path, input.files())?;
    let log = formats::read(&input.logs, &ReadOptions { infers_links: true, ..input.options()? }, terminal)?;
    let causes = log.needed_causal_graph()?;
    terminal.remark(&format!("{}.", causes.size()));
    log.notes().iter().for_each(|note| terminal.remark(note));
    let options = DebriefOptions::seeded(arguments.seed.value);
    let episodes = arguments.episodes.then(|| debrief::episodes(&log, &options, terminal)).transpose()?;
    let graph = GraphExport { graph: causes, episodes: episodes.as_ref() };
    terminal.clear();
    match arguments {
        Causes { gaps: true, .. } => terminal.show(causes.gap_table(), path),
        Causes { nodes: true, .. } => terminal.show(graph.nodes(), path),
        Causes { to: None, .. } if is_screen(path) => terminal.show(graph.edges(), path),
        Causes { to, .. } => graph.write(path, *to),
    }
}

pub fn why(Why { line, file, limit, input }: &Why, terminal: &Terminal) -> Result<()> {
    let log = formats::read(&input.logs, &input.with_links()?, terminal)?;
    terminal.print(debrief::why(&log, *line, file.as_deref(), *limit)?)
}

pub fn rules(name: Option<&Path>, terminal: &Terminal) -> Result<()> {
    match name {
        Some(name) => terminal.print(Rules::load(name)?),
        None => terminal.show(pack_table(), Path::new("-")),
    }
}
