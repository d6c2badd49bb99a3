//! A mistake in a rule file, shown with its line underlined.

use unicode_width::UnicodeWidthStr;

use crate::Error;
use crate::log::RuleText;
use crate::words::printable;

/// Some bytes of one line. Lines count from 0.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub line: usize,
    pub start: usize,
    pub end: usize,
}

#[derive(Debug)]
pub(crate) struct Mistake {
    place: Place,
    problem: String,
    advice: String,
}

impl Mistake {
    pub fn new(place: Place, problem: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { place, problem: problem.into(), advice: advice.into() }
    }

    /// Suggests the one of `known` that `name` is nearest to, in place of the advice, if any is near.
    pub fn or_spelling<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self { advice: nearest(name, known).map_or(self.advice, |near| format!("did you mean `{near}`?")), ..self }
    }

    pub fn in_file(self, source: &RuleText) -> Error {
        let Place { line, start, end } = self.place;
        let text = source.text.lines().nth(line).unwrap_or_default();
        let shown = |part: &str| printable(&part.replace('\t', "    ")).into_owned();
        let (indent, underline) = (" ".repeat(shown(&text[..start]).width()), shown(&text[start..end]).width().max(1));
        let (text, underline) = (shown(text), "^".repeat(underline));
        let problem = format!("{}\n  | {text}\n  | {indent}{underline} {}", self.problem, self.advice);
        Error::Input { file: source.name.clone(), line: Some(line as u64 + 1), problem }
    }
}

/// The one of `known` that `name` could be a slip for.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |other: &str| strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
    let others = known.into_iter().filter(|&other| other != name);
    let (slips, near) = others.map(|other| (distance(other), other)).min()?;
    (slips <= (name.chars().count() / 3).clamp(1, 3)).then_some(near)
}
