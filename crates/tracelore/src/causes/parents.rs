//! Links from traces: a span is the cause of the spans and the log lines within it.

use std::sync::Arc;

use crate::log::{Causes, Certainty, Link, LinkKind, Log};

/// Gives `log` the causal graph of its parents. False if no event has one.
pub(crate) fn link_parents(log: &mut Log) -> bool {
    let link = |effect| {
        let cause = log.parent(effect)?;
        let fact = u32::from(log.events[cause]);
        Some(Link { cause, effect, kind: LinkKind::Cause, certainty: Certainty::Certain, relation: 0, fact })
    };
    let links: Vec<Link> = log.event_ids().filter_map(link).collect();
    let has_links = !links.is_empty();
    if has_links {
        let facts = vec![("span".to_owned(), log.alphabet.clone())];
        log.causes = Some(Arc::new(Causes { links, facts, ..Causes::default() }));
    }
    has_links
}
