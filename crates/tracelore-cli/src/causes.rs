//! The commands `causes`, `why` and `rules`.

use std::path::Path;

use tracelore::causes::{Rules, pack_table};
use tracelore::debrief::{DebriefOptions, Episodes, episodes};
use tracelore::formats::ReadOptions;
use tracelore::models::LearnOptions;
use tracelore::report::CausalGraph;
use tracelore::{Log, Progress, Result, check_output, formats};

use crate::arguments::{Causes, Why};
use crate::terminal::{Terminal, is_screen};

pub fn causes(arguments: &Causes, terminal: &Terminal) -> Result<()> {
    let (input, path) = (&arguments.input, &arguments.output.path);
    check_output(path, input.files())?;
    let log = formats::read(&input.logs, &ReadOptions { infers_links: true, ..input.options()? }, terminal)?;
    let story = log.needed_story()?;
    terminal.remark(&format!("{}.", story.size()));
    log.notes().iter().for_each(|note| terminal.remark(note));
    let episodes = arguments.episodes(&log, terminal)?;
    let graph = CausalGraph { story, episodes: episodes.as_ref() };
    terminal.clear();
    match arguments {
        Causes { gaps: true, .. } => terminal.show(story.gap_table(), path),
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
        let story = log.needed_story()?;
        let mut explanation = story.explain(story.action_at(self.line, self.file.as_deref())?, self.limit.into());
        explanation.quotes = formats::excerpts(story.actions(), explanation.actions());
        Ok(explanation.to_string())
    }
}

pub fn rules(name: Option<&Path>, terminal: &Terminal) -> Result<()> {
    match name {
        Some(name) => terminal.print(Rules::load(name)?),
        None => terminal.show(pack_table(), Path::new("-")),
    }
}
