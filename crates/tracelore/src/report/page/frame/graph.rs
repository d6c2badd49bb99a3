//! The part of the causal graph that is among the page's actions.

use crate::log::Certainty;
use crate::log::names::Names;
use crate::report::page::part::{Context, page_data};

page_data! {
    pub(super) struct Graph {
        /// Whether links come from shared ids, and not from rules.
        is_inferred: bool,
        has_rules: bool,
        /// Four numbers for each link: cause, effect, fact and certainty.
        links: Vec<usize>,
        facts: Vec<String>,
        certainties: Vec<&'static str>,
        /// An action for each of its links to one that the page does not hold.
        cut: Vec<usize>,
        key: Vec<usize>,
        gaps: Vec<(usize, String)>,
        /// An action, and the lane of another case that it involves.
        involved: Vec<(usize, usize)>,
    }
}

impl Graph {
    pub fn of(Context { debrief, selection, masker, .. }: &Context) -> Option<Self> {
        let (log, graph) = (debrief.log, debrief.log.causal_graph()?);
        let (mut facts, mut links, mut cut) = (Names::<()>::default(), Vec::new(), Vec::new());
        for link in graph.causal_links() {
            match [link.cause, link.effect].map(|action| selection.place(action)) {
                [Some(cause), Some(effect)] => {
                    let mut fact = graph.fact(link);
                    if let Some(masker) = masker.as_ref().filter(|_| log.attribute_names().next().is_some()) {
                        fact = masker
                            .known(&fact, &[link.cause, link.effect].map(|action| log.secrets_of(action)).concat());
                    }
                    links.extend([cause, effect, facts.intern(&fact) as usize, link.certainty as usize]);
                }
                ends => cut.extend(ends.into_iter().flatten()),
            }
        }
        let places = || selection.actions().enumerate();
        let others = |(place, action)| {
            graph.participants(action).filter_map(move |case| Some((place, selection.lane(case.index())?)))
        };
        Some(Self {
            is_inferred: graph.is_inferred(),
            has_rules: graph.log.has_rules(),
            links,
            facts: facts.strings().iter().map(str::to_owned).collect(),
            certainties: Certainty::NAMES.to_vec(),
            cut,
            key: places().filter(|&(_, action)| log.marks(action).key_moment).map(|(place, _)| place).collect(),
            gaps: graph.gaps().iter().filter_map(|gap| Some((selection.place(gap.action)?, gap.to_string()))).collect(),
            involved: places().flat_map(others).collect(),
        })
    }
}
