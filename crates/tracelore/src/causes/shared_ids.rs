//! Links without rules: each event is linked to the latest earlier one that has the same id.

use std::sync::Arc;

use crate::log::names::Names;
use crate::log::{Causes, Certainty, EventId, Link, LinkKind, Log, is_id_name};
use crate::words::ids::ids_in;

/// A value that more events than this have, and than this share of them, names a class and not one thing.
const MOST_EVENTS: usize = 200;
const MOST_SHARE: f64 = 0.01;
/// A shorter value means the same thing only within one attribute.
const DISTINCT_LENGTH: usize = 5;

/// Gives `log` a causal graph of inferred links, if any of its events share an id.
///
/// Ids are also looked for among the words of the attributes that pass `is_text`.
pub(crate) fn link_shared_ids(log: &mut Log, is_text: impl Fn(&str) -> bool) {
    let names_ids = |name: &str| is_id_name(name) && !name.starts_with("case:");
    let roles: Vec<(&str, bool, bool)> =
        log.attribute_names().map(|name| (name, names_ids(name), is_text(name))).collect();
    if roles.iter().all(|&(_, is_id, is_text)| !is_id && !is_text) {
        return;
    }
    let (mut ids, mut mentions, mut name) = (Names::<()>::default(), Vec::new(), String::new());
    for event in 0..log.event_count() {
        for (index, value) in log.attributes(event).filter(|&(index, _)| roles[index].1 || roles[index].2) {
            let ((attribute, is_id, is_text), value) = (roles[index], &*value.text());
            let own = is_id.then_some((if value.len() < DISTINCT_LENGTH { attribute } else { "" }, value));
            for (key, id) in own.into_iter().chain(ids_in(if is_text { value } else { "" })) {
                name.clear();
                name.extend([key, if key.is_empty() { "" } else { " " }, id]);
                mentions.push((ids.intern(&name), log.time_order(event)));
            }
        }
    }
    rayon::slice::ParallelSliceMut::par_sort_unstable(&mut mentions[..]);
    // A line that joined several cases is one mention.
    mentions.dedup_by_key(|(id, (time, line, _))| (*id, *time, *line));
    let most = MOST_EVENTS.max((MOST_SHARE * log.event_count() as f64) as usize);
    let pairs =
        mentions.chunk_by(|one, other| one.0 == other.0).filter(|run| run.len() <= most).flat_map(|run| run.windows(2));
    let link = |pair: &[(u32, (i64, u32, EventId))]| {
        let [cause, effect] = [0, 1].map(|end| pair[end].1.2);
        Link { cause, effect, kind: LinkKind::Cause, certainty: Certainty::Inferred, relation: 0, fact: pair[0].0 }
    };
    let mut links: Vec<Link> = pairs.map(link).collect();
    links.sort_by_key(|link| (link.effect, link.cause));
    links.dedup_by_key(|link| (link.effect, link.cause));
    if !links.is_empty() {
        let facts = vec![("shared id".to_owned(), ids.into_strings())];
        log.causes = Some(Arc::new(Causes { links, facts, ..Causes::default() }));
    }
}
