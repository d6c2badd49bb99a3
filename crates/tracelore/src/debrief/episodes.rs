//! A log folded into episodes, so that its graph is small enough to discuss.

use std::ops::Range;

use super::phases::Phases;
use crate::Table;
use crate::log::{CausalGraph, EventId, Log};

/// A run of one case's actions.
#[derive(Clone, Debug)]
pub struct Episode {
    /// Its case.
    pub case: usize,
    /// The indices of its actions.
    pub actions: Range<usize>,
    /// The phase of its active actions, if it has any.
    pub phase: Option<u8>,
    /// Whether it is one action that must not be hidden: a key moment, or one that is unusual or has a gap.
    pub stands_alone: bool,
}

/// The simplified graph of a log.
#[derive(Clone, Debug)]
pub struct Episodes<'a> {
    log: &'a Log,
    /// The phases that the episodes are runs of.
    pub(crate) phases: Phases,
    /// Every action is in one episode. They are in the order of their actions.
    pub all: Vec<Episode>,
    /// The cause, the effect, and the number of causal links between their actions. Sorted.
    pub edges: Vec<(u32, u32, usize)>,
}

impl<'a> Episodes<'a> {
    /// Folds each run of a phase. The `unusual` events of `log` are kept apart.
    pub(crate) fn of(log: &'a Log, phases: Phases, unusual: impl IntoIterator<Item = EventId>) -> Self {
        let graph = log.causal_graph();
        let mut alone: Vec<bool> = log.event_ids().map(|action| log.marks(action).key_moment).collect();
        let gaps = graph.into_iter().flat_map(CausalGraph::gaps).map(|gap| gap.action);
        unusual.into_iter().chain(gaps).for_each(|action| alone[action] = true);
        let of_actions = log.with_passive(phases.of_events.iter().copied().map(Some).collect(), None);
        let (mut all, mut homes) = (Vec::<Episode>::new(), Vec::with_capacity(log.event_count()));
        for (case, action) in log.cases_and_events() {
            let (phase, stands_alone) = (of_actions[action], alone[action]);
            // A passive action has no phase, and joins whatever the case was doing.
            let goes_on = |last: &&mut Episode| {
                last.case == case
                    && !last.stands_alone
                    && !stands_alone
                    && last.phase.zip(phase).is_none_or(|(old, new)| old == new)
            };
            match all.last_mut().filter(goes_on) {
                Some(last) => (last.actions.end, last.phase) = (action + 1, last.phase.or(phase)),
                None => all.push(Episode { case, actions: action..action + 1, phase, stands_alone }),
            }
            homes.push(all.len() as u32 - 1);
        }
        let causal = graph.into_iter().flat_map(CausalGraph::causal_links);
        let mut pairs: Vec<(u32, u32)> =
            causal.map(|link| (homes[link.cause], homes[link.effect])).filter(|(from, to)| from != to).collect();
        pairs.sort_unstable();
        let edges = pairs.chunk_by(|one, other| one == other).map(|run| (run[0].0, run[0].1, run.len())).collect();
        Self { log, phases, all, edges }
    }

    /// Its phase's name, or that of its action if it has just one or is all passive.
    pub fn name(&self, episode: &Episode) -> &str {
        match episode.phase.filter(|_| episode.actions.len() > 1) {
            Some(phase) => &self.phases.names[usize::from(phase)],
            None => self.log.event_name(episode.actions.start),
        }
    }

    /// A row for each episode. Its actions are those with ids from `first_id` to `last_id`.
    pub fn table(&self) -> Table<'_> {
        let rows = self.all.iter().enumerate().map(|(id, episode)| {
            let (log, first, last) = (self.log, episode.actions.start, episode.actions.end - 1);
            let mut cells = vec![
                id.into(),
                log.case_name(episode.case).into(),
                self.name(episode).into(),
                episode.actions.len().into(),
            ];
            cells.extend([first, last].map(|action| log.time_cell(action)));
            cells.extend([first, last].map(|action| log.line_cell(action)));
            cells.extend([first.into(), last.into()]);
            cells
        });
        Table::new(
            &["id", "case", "episode", "actions", "start", "end", "first_line", "last_line", "first_id", "last_id"],
            rows,
        )
    }

    /// A row for each pair of episodes that causal links join.
    pub(crate) fn edge_table(&self) -> Table<'_> {
        let rows = self.edges.iter().map(|&(cause, effect, links)| {
            let ends = [cause as usize, effect as usize];
            let named = ends
                .map(|id| &self.all[id])
                .into_iter()
                .flat_map(|episode| [self.log.case_name(episode.case), self.name(episode)]);
            named.map(Into::into).chain([links, ends[0], ends[1]].map(Into::into)).collect()
        });
        Table::new(&["cause_case", "cause", "effect_case", "effect", "links", "cause_id", "effect_id"], rows)
    }
}
