//! The commands `causes`, `why` and `rules`.

use std::path::Path;

use tracelore::causes::{Rules, pack_table};
use tracelore::debrief::{DebriefOptions, episodes};
use tracelore::formats::ReadOptions;
use tracelore::models::LearnOptions;
use tracelore::report::CausalGraph;
use tracelore::{Progress, Result, check_output, formats};

use crate::arguments::{Causes, Why};
use crate::terminal::{Terminal, is_screen};

pub fn causes(arguments: &Causes, terminal: &Terminal) -> Result<()> {
    let (input, path) = (&arguments.input, &arguments.output.path);
    check_output(path, input.files())?;
    let log = formats::read(&input.logs, &ReadOptions { infers_links: true, ..input.options()? }, terminal)?;
    let story = log.needed_story()?;
    terminal.remark(&format!("{}.", story.size()));
    log.notes().iter().for_each(|note| terminal.remark(note));
    let learn = LearnOptions { seed: arguments.seed.value, ..LearnOptions::default() };
    let options = DebriefOptions { learn, ..DebriefOptions::default() };
    let episodes = arguments.episodes.then(|| episodes(&log, &options, terminal)).transpose()?;
    let graph = CausalGraph { story, episodes: episodes.as_ref() };
    terminal.clear();
    match arguments {
        Causes { gaps: true, .. } => terminal.show(story.gap_table(), path),
        Causes { nodes: true, .. } => terminal.show(graph.nodes(), path),
        Causes { to: None, .. } if is_screen(path) => terminal.show(graph.edges(), path),
        Causes { to, .. } => graph.write(path, *to),
    }
}

pub fn why(Why { line, file, limit, input }: &Why, terminal: &Terminal) -> Result<()> {
    let log = formats::read(&input.logs, &input.with_links()?, terminal)?;
    let story = log.needed_story()?;
    let mut explanation = story.explain(story.action_at(*line, file.as_deref())?, usize::from(*limit));
    explanation.quotes = formats::excerpts(story.actions(), explanation.actions());
    terminal.print(explanation)
}

pub fn rules(name: Option<&Path>, terminal: &Terminal) -> Result<()> {
    match name {
        Some(name) => terminal.print(Rules::load(name)?),
        None => terminal.show(pack_table(), Path::new("-")),
    }
}
