//! The kinds of id in a text log, and whether one of them groups its lines into cases.

use std::collections::BTreeMap;

use foldhash::HashMap;
use regex::Regex;

use crate::secrets::{STARS, secrets_in};
use crate::stats::rank;
use crate::words::ids::{is_id_key, is_keyed, numbered_words, prefix};
use crate::words::{count, percent, quoted};

/// A kind makes the cases if it is on this share of the lines, and is worth suggesting from the lower share.
const CLEAR_SHARE: f64 = 0.9;
const SUGGESTED_SHARE: f64 = 0.1;
const FEWEST_IDS: usize = 5;
/// A case keeps to a part of the log, where a size or a status comes back throughout.
const LONGEST_SPAN: f64 = 0.35;
const TRIED_KINDS: usize = 6;
const UUID: &str = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
const ADDRESS: &str = r"\b\d{1,3}(?:\.\d{1,3}){3}\b";
const PROCESS: &str = r"\w\[(\d+)\]:";

pub struct IdKind {
    pub pattern: Regex,
    pub example: String,
    share: f64,
    distinct: usize,
    /// Whether its ids each hold several lines that belong together.
    groups: bool,
}

/// Adds the distinct ids of `line` to `ids`. An id is the pattern's first group, or else its whole match.
pub fn find<'a>(pattern: &Regex, line: &'a str, ids: &mut Vec<&'a str>) {
    let mut add = |id: &'a str| ids.extend((!id.is_empty() && !ids.contains(&id)).then_some(id));
    match pattern.captures_len() {
        1 => pattern.find_iter(line).for_each(|found| add(found.as_str())),
        _ => pattern
            .captures_iter(line)
            .filter_map(|groups| groups.iter().skip(1).flatten().next())
            .for_each(|id| add(id.as_str())),
    }
}

impl IdKind {
    fn measure(pattern: &str, is_named: bool, lines: &[&str]) -> Option<Self> {
        let (pattern, mut ids, mut covered) = (Regex::new(pattern).ok()?, Vec::new(), 0);
        let mut seen: HashMap<&str, [usize; 3]> = HashMap::default();
        for (at, line) in lines.iter().enumerate() {
            ids.clear();
            find(&pattern, line, &mut ids);
            covered += usize::from(!ids.is_empty());
            ids.iter().for_each(|id| {
                _ = seen
                    .entry(id)
                    .and_modify(|[_, last, lines]| (*last, *lines) = (at, *lines + 1))
                    .or_insert([at, at, 1])
            });
        }
        let mut spans: Vec<usize> =
            seen.values().flat_map(|&[first, last, lines]| std::iter::repeat_n(last - first, lines)).collect();
        spans.sort_unstable();
        let (first, example) = seen.iter().map(|(&id, places)| (places[0], id)).min()?;
        let is_secret = secrets_in(lines[first]).any(|secret| lines[first][secret.value].contains(example));
        let example = if is_secret { STARS } else { example }.to_owned();
        let is_local = rank(&spans, 0.5) as f64 <= LONGEST_SPAN * lines.len() as f64;
        let repeats = seen.len() >= FEWEST_IDS && 2 * seen.len() <= covered;
        let (share, distinct) = (covered as f64 / lines.len() as f64, seen.len());
        (repeats && share >= SUGGESTED_SHARE).then_some(Self {
            pattern,
            example,
            share,
            distinct,
            groups: is_local || is_named,
        })
    }

    pub fn suggestion(&self) -> String {
        let (ids, example, share) = (count(self.distinct, "id"), quoted(&self.example), percent(self.share));
        format!(
            "⟨case_pattern={}⟩ would make cases of {ids} such as {example}, on {share} of the first lines.",
            self.pattern.as_str().replace('\'', r"\x27").replace('⟩', r"\x{27e9}")
        )
    }
}

/// The kind of id that clearly groups `lines`, or else the kinds that might.
pub fn choose(lines: &[&str]) -> (Option<IdKind>, Vec<IdKind>) {
    let mut votes: BTreeMap<(&str, bool), usize> = BTreeMap::new();
    for (key, between, word) in lines.iter().flat_map(|line| numbered_words(line)) {
        let kind = prefix(word).map(|prefix| (prefix, false)).or(is_keyed(key, between).then_some((key, true)));
        kind.into_iter().for_each(|kind| *votes.entry(kind).or_default() += 1);
    }
    let mut ranked: Vec<_> =
        votes.into_iter().filter(|&(_, votes)| votes as f64 >= SUGGESTED_SHARE * lines.len() as f64).collect();
    ranked.sort_by_key(|&((name, is_key), votes)| (is_key && !is_id_key(name), std::cmp::Reverse(votes)));
    let found = ranked.into_iter().take(TRIED_KINDS).map(|((name, is_key), _)| match is_key {
        true => (format!(r#"\b{name}[=:# "']+([\w-]*\d[\w-]*)"#), is_id_key(name), is_id_key(name)),
        false if name.ends_with(['_', '-']) => {
            (format!(r"\b{name}[\w-]*\d[\w-]*"), true, is_id_key(&name[..name.len() - 1]))
        }
        false => (format!(r"\b{name}\d+\b"), true, is_id_key(name)),
    });
    let always =
        [(UUID, true), (PROCESS, true), (ADDRESS, false)].map(|(pattern, is_id)| (pattern.to_owned(), is_id, false));
    let measure = |(pattern, is_id, is_named): (String, bool, bool)| {
        IdKind::measure(&pattern, is_named, lines)
            .filter(|kind| is_id || pattern == ADDRESS || (kind.groups && kind.share >= CLEAR_SHARE))
            .map(|kind| IdKind { groups: kind.groups && is_id, ..kind })
    };
    let mut kinds: Vec<IdKind> = found.chain(always).filter_map(measure).collect();
    kinds.sort_by(|one, other| other.groups.cmp(&one.groups).then(other.share.total_cmp(&one.share)));
    // Two patterns may find the very same ids.
    kinds.dedup_by(|one, other| (one.share, one.distinct) == (other.share, other.distinct));
    let clear = kinds.iter().filter(|kind| kind.groups && kind.share >= CLEAR_SHARE).count();
    kinds.truncate(3);
    if clear == 1 { (kinds.into_iter().next(), Vec::new()) } else { (None, kinds) }
}
