//! Links without rules: each event is linked to the latest earlier one that has the same id.

use std::sync::Arc;

use super::columns::is_message;
use super::raw::{HEADER, ids_in};
use crate::log::names::Names;
use crate::log::{Certainty, Link, LinkKind, Log, Marks, Story};

/// A value that more events than this have, and than this share of them, names a class and not one thing.
const MOST_EVENTS: usize = 200;
const MOST_SHARE: f64 = 0.01;
/// A shorter value means the same thing only within one attribute.
const DISTINCT_LENGTH: usize = 5;

fn names_ids(attribute: &str) -> bool {
    let last = attribute.rsplit(['_', '.', ' ', '-', ':']).next().unwrap_or_default();
    let is_id = ["id", "uuid", "guid", "ref", "key"].iter().any(|word| last.eq_ignore_ascii_case(word))
        || last.ends_with("Id")
        || last.ends_with("ID");
    is_id && !attribute.starts_with("case:")
}

/// Gives `log` a story of inferred links, if any of its events share an id.
pub(super) fn infer(log: &mut Log) {
    let is_mined = log.reading().is_some_and(|reading| reading.text.templates.is_some());
    let is_text = |name: &str| is_mined && (name == HEADER || is_message(name));
    let roles: Vec<(&str, bool, bool)> =
        log.attribute_names().map(|name| (name, names_ids(name), is_text(name))).collect();
    if roles.iter().all(|&(_, is_id, is_text)| !is_id && !is_text) {
        return;
    }
    let (mut ids, mut mentions, mut name) = (Names::<()>::default(), Vec::new(), String::new());
    for event in 0..log.event_count() {
        for (index, value) in log.attributes(event) {
            let (attribute, is_id, is_text) = roles[index];
            let own = is_id.then_some((if value.len() < DISTINCT_LENGTH { attribute } else { "" }, value));
            for (key, id) in own.into_iter().chain(ids_in(if is_text { value } else { "" })) {
                name.clear();
                name.extend([key, if key.is_empty() { "" } else { " " }, id]);
                mentions.push((ids.intern(&name), log.moment_of(event)));
            }
        }
    }
    rayon::slice::ParallelSliceMut::par_sort_unstable(&mut mentions[..]);
    // A line that joined several cases is one mention.
    mentions.dedup_by_key(|(id, (time, line, _))| (*id, *time, *line));
    let most = MOST_EVENTS.max((MOST_SHARE * log.event_count() as f64) as usize);
    let pairs =
        mentions.chunk_by(|one, other| one.0 == other.0).filter(|run| run.len() <= most).flat_map(|run| run.windows(2));
    let link = |pair: &[(u32, (i64, u32, usize))]| {
        let [cause, effect] = [0, 1].map(|end| pair[end].1.2 as u32);
        Link { cause, effect, kind: LinkKind::Cause, certainty: Certainty::Inferred, relation: 0, fact: pair[0].0 }
    };
    let mut links: Vec<Link> = pairs.map(link).collect();
    links.sort_by_key(|link| (link.effect, link.cause));
    links.dedup_by_key(|link| (link.effect, link.cause));
    if !links.is_empty() {
        log.story = Some(Arc::new(Story {
            actions: log.clone(),
            marks: vec![Marks::default(); log.event_count()],
            links,
            facts: vec![("shared id".to_owned(), ids.into_strings())],
            active: (0..).take(log.event_count()).collect(),
            is_inferred: true,
            ..Story::default()
        }));
    }
}
