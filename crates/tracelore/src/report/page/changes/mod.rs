//! What differs from the baseline.

use super::part::{Context, Module, Part, modules, page_data};

const LISTED: usize = 100;

page_data! {
    pub(super) struct Changes {
        /// None unless the baseline is a log.
        changes: Option<ChangeList>,
    }

    struct ChangeList {
        total: usize,
        listed: Vec<Change>,
    }

    struct Change {
        from: String,
        event: String,
        is_delay: bool,
        values: [f64; 2],
        words: [String; 2],
        cases: [usize; 2],
        sentence: String,
    }
}

impl Part for Changes {
    const MODULES: &[Module] = modules!["view"];

    fn of(page: &Context) -> Self {
        let shown = |change: &crate::debrief::Change| {
            let crate::debrief::Change { from, event, is_delay, values, words, cases, .. } = change.clone();
            Change { from, event, is_delay, values, words, cases, sentence: change.sentence() }
        };
        let list = |all: &Vec<_>| ChangeList { total: all.len(), listed: all.iter().take(LISTED).map(shown).collect() };
        Self { changes: page.debrief.changes.as_ref().map(list) }
    }
}
