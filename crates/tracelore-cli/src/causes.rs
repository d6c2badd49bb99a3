//! The commands `causes`, `why` and `rules`.

use std::path::Path;

use tracelore::causes::{Rules, pack_table};
use tracelore::debrief::{DebriefOptions, Episodes, episodes};
use tracelore::formats::ReadOptions;
use tracelore::models::LearnOptions;
use tracelore::report::GraphExport;
use tracelore::{Log, Progress, Result, check_output, formats};

use crate::arguments::{Causes, Why};
use crate::terminal::{Terminal, is_screen};

pub fn causes(arguments: &Causes, terminal: &Terminal) -> Result<()> {
    let (input, path) = (&arguments.input, &arguments.output.path);
    check_output(path, input.files())?;
    let log = formats::read(&input.logs, &ReadOptions { infers_links: true, ..input.options()? }, terminal)?;
    let causes = log.needed_causal_graph()?;
    terminal.remark(&format!("{}.", causes.size()));
    log.notes().iter().for_each(|note| terminal.remark(note));
    let episodes = arguments.episodes(&log, terminal)?;
    let graph = GraphExport { graph: causes, episodes: episodes.as_ref() };
    terminal.clear();
    match arguments {
        Causes { gaps: true, .. } => terminal.show(causes.gap_table(), path),
        Causes { nodes: true, .. } => terminal.show(graph.nodes(), path),
        Causes { to: None, .. } if is_screen(path) => terminal.show(graph.edges(), path),
        Causes { to, .. } => graph.write(path, *to),
    }
}

pub fn why(arguments: &Why, terminal: &Terminal) -> Result<()> {
    terminal.print(arguments.explain(&formats::read(
        &arguments.input.logs,
        &arguments.input.with_links()?,
        terminal,
    )?)?)
}

impl Causes {
    /// The episodes of `log`, if they were asked for.
    pub fn episodes<'a>(&self, log: &'a Log, progress: &dyn Progress) -> Result<Option<Episodes<'a>>> {
        let learn = LearnOptions { seed: self.seed.value, ..LearnOptions::default() };
        self.episodes
            .then(|| episodes(log, &DebriefOptions { learn, ..DebriefOptions::default() }, progress))
            .transpose()
    }
}

impl Why {
    pub fn explain(&self, log: &Log) -> Result<String> {
        let causes = log.needed_causal_graph()?;
        let mut explanation = causes.explain(causes.action_at(self.line, self.file.as_deref())?, self.limit.into());
        explanation.quotes = formats::excerpts(log, explanation.actions());
        Ok(explanation.to_string())
    }
}

pub fn rules(name: Option<&Path>, terminal: &Terminal) -> Result<()> {
    match name {
        Some(name) => terminal.print(Rules::load(name)?),
        None => terminal.show(pack_table(), Path::new("-")),
    }
}
