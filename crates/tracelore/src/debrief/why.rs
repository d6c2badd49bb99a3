//! Why one event happened, with the lines that show it.

use crate::causes::Explanation;
use crate::{Error, Log, Result, formats};

/// The actions that [`why`] shows in each direction, unless it is told otherwise.
pub const WHY_LIMIT: usize = 50;
const HIGHEST_LIMIT: usize = 5000;

/// What led to the action on `line` of `file`, and what it led to: at most `limit` actions of each.
///
/// # Errors
///
/// [`Error::NoCauses`] if the log has no causal graph, [`Error::Unsuitable`] if no action starts on the line, and
/// [`Error::Usage`] if the limit is out of range or the file is needed.
pub fn why<'a>(log: &'a Log, line: u32, file: Option<&str>, limit: usize) -> Result<Explanation<'a>> {
    if !(1..=HIGHEST_LIMIT).contains(&limit) {
        return Err(Error::Usage(format!("⟨limit⟩ must lie between 1 and {HIGHEST_LIMIT}")));
    }
    let causes = log.needed_causal_graph()?;
    let mut explanation = causes.explain(causes.action_at(line, file)?, limit);
    explanation.quotes = formats::excerpts(log, explanation.actions());
    Ok(explanation)
}
