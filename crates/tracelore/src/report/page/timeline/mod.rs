//! The timeline of the cases, and why each action happened.

use super::part::{Context, Module, Part, modules, page_data};

page_data! {
    pub(super) struct Timeline {
        case_total: usize,
        /// The name of each phase.
        phases: Vec<String>,
        /// The first action and the phase of each. One with the phase -1 is named after its first action.
        episodes: Vec<(usize, i16)>,
    }
}

impl Part for Timeline {
    const MODULES: &[Module] = modules!["view", "arrange", "lanes", "why", "causal-graph"];

    fn of(Context { debrief, selection, .. }: &Context) -> Self {
        let episodes = debrief.episodes.all.iter().filter_map(|episode| {
            let first = episode.actions.clone().find_map(|action| selection.place(action))?;
            Some((first, episode.phase.filter(|_| episode.actions.len() > 1).map_or(-1, i16::from)))
        });
        Self {
            case_total: debrief.log.case_count(),
            phases: debrief.episodes.phases.names.clone(),
            episodes: episodes.collect(),
        }
    }
}
