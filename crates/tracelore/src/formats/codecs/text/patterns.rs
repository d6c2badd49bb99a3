//! Lines of text, taken apart by the patterns of a rule file.

use std::sync::Arc;

use regex::{CaptureLocations, Regex};

use crate::causes::Rules;
use crate::formats::codecs::{Conventions, Parser};
use crate::formats::source::{Block, Fault};
use crate::log::record::{Key, Problem, RecordSink};

const UNMATCHED: &str = "(line that fits no pattern)";

pub struct LinePatterns(pub Arc<Rules>);

impl LinePatterns {
    /// The field that holds the name of the pattern.
    pub const TYPE: &str = "(pattern)";
}

/// A pattern, and the field for each of its named groups.
pub struct Matcher {
    pattern: Regex,
    groups: Vec<(usize, Key)>,
    found: CaptureLocations,
}

impl Matcher {
    pub fn new(pattern: &Regex, sink: &mut impl RecordSink) -> Self {
        let groups = pattern.capture_names().enumerate().filter_map(|(group, name)| Some((group, sink.key(name?))));
        // A copy has its own scratch space, so threads do not wait for each other.
        Self { pattern: pattern.clone(), groups: groups.collect(), found: pattern.capture_locations() }
    }

    /// If `text` matches, gives its fields to `sink` and returns what follows the match.
    pub fn read<'a>(&mut self, text: &'a str, sink: &mut impl RecordSink) -> Result<Option<&'a str>, Problem> {
        // Failing to match is far quicker when no groups are asked for.
        let whole = self.pattern.is_match(text).then(|| self.pattern.captures_read(&mut self.found, text)).flatten();
        let Some(whole) = whole else { return Ok(None) };
        for &(group, key) in &self.groups {
            self.found.get(group).map_or(Ok(()), |(start, end)| sink.field(key, &text[start..end]))?;
        }
        Ok(Some(&text[whole.end()..]))
    }
}

impl Parser for LinePatterns {
    fn conventions(&self) -> Conventions {
        Conventions { rules: Some(self.0.clone()), has_standard_names: true, ..Conventions::default() }
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let type_key = sink.key(Self::TYPE);
        let mut prefix = self.0.common.pattern.as_ref().map(|pattern| Matcher::new(pattern, sink));
        let patterns = self.0.types.iter().filter_map(|kind| Some((kind.name.as_str(), kind.pattern.as_ref()?)));
        let mut matchers: Vec<(&str, Matcher)> =
            patterns.map(|(name, pattern)| (name, Matcher::new(pattern, sink))).collect();
        let mut read = |line: u64, text: &str| {
            let rest = prefix.as_mut().map_or(Ok(Some(text)), |prefix| prefix.read(text, sink))?;
            let mut kind = UNMATCHED;
            for (name, matcher) in &mut matchers {
                if rest.map(|rest| matcher.read(rest, sink)).transpose()?.flatten().is_some() {
                    kind = name;
                    break;
                }
            }
            sink.field(type_key, kind)?;
            sink.end_record(line)
        };
        block.lines().try_for_each(|(line, text)| read(line, text.trim()).map_err(Fault::at(line)))
    }
}
