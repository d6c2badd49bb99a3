//! Which of a log's actions a page has room for.

use std::ops::Range;

use crate::causes::{Direction, Neighbours};
use crate::debrief::Debrief;
use crate::log::EventId;
use crate::stats::scattered;

/// The page holds no more actions or cases than this, and no more of one case than [`LONGEST_LANE`].
const MOST_ACTIONS: usize = 90_000;
const MOST_CASES: usize = 12_000;
const LONGEST_LANE: usize = 20_000;
/// Unusual cases leave a part of the room for normal ones to be seen beside.
const FOR_UNUSUAL: usize = MOST_ACTIONS * 3 / 4;
/// So many of the causes of each moment are sure to be there.
const CAUSES_OF_A_MOMENT: usize = 30;

/// What the page holds of one case.
pub(super) struct Stretch {
    pub case: usize,
    pub actions: Range<usize>,
    /// The place in the page of its first action.
    pub first: usize,
}

/// The actions that have places in the page.
pub(super) struct Selection {
    /// In the log's order.
    pub lanes: Vec<Stretch>,
    /// The actions, the most important first.
    pub by_importance: Vec<Range<usize>>,
}

impl Selection {
    pub fn of(debrief: &Debrief) -> Self {
        let (log, detection) = (debrief.log, &debrief.detection);
        let (mut stretches, mut by_importance, mut used) = (vec![None; log.case_count()], Vec::new(), 0);
        let mut take = |case: usize, focus: Option<EventId>, room: usize| {
            let actions = log.case_events(case);
            let start = focus
                .map_or(0, EventId::index)
                .saturating_sub(LONGEST_LANE / 2)
                .min(actions.end.saturating_sub(LONGEST_LANE))
                .max(actions.start);
            let stretch = start..actions.end.min(start + LONGEST_LANE);
            if stretches[case].is_none() && used + stretch.len() <= room && by_importance.len() < MOST_CASES {
                used += stretch.len();
                by_importance.push(stretches[case].insert(stretch).clone());
            }
        };
        debrief
            .moments
            .iter()
            .for_each(|moment| take(log.case_of(moment.action).index(), Some(moment.action), usize::MAX));
        let causes = log.causal_graph().map(|graph| Neighbours::new(graph, Direction::Causes));
        for moment in &debrief.moments {
            let behind = causes.iter().flat_map(|causes| causes.reach(moment.action, CAUSES_OF_A_MOMENT));
            moment
                .chain
                .iter()
                .copied()
                .chain(behind)
                .for_each(|action| take(log.case_of(action).index(), Some(action), MOST_ACTIONS));
        }
        let fits = log.event_count() <= MOST_ACTIONS;
        for case in debrief.pairings.iter().map(|(case, _)| *case).chain(detection.ranked()) {
            let focus = detection.verdicts[case].odd_events.first().copied();
            take(case, focus, if fits { MOST_ACTIONS } else { FOR_UNUSUAL });
        }
        // The sample is spread evenly, wherever it stops.
        let mut rest: Vec<usize> = (0..log.case_count()).collect();
        rest.sort_unstable_by_key(|&case| scattered(case));
        rest.into_iter().for_each(|case| take(case, None, MOST_ACTIONS));
        let mut place = 0;
        let lanes = stretches.into_iter().enumerate().filter_map(|(case, stretch)| {
            let stretch = stretch?;
            place += stretch.len();
            Some(Stretch { case, first: place - stretch.len(), actions: stretch })
        });
        Self { lanes: lanes.collect(), by_importance }
    }

    /// The chosen actions, in the order of their places.
    pub fn actions(&self) -> impl Iterator<Item = EventId> + Clone {
        self.lanes.iter().flat_map(|lane| lane.actions.clone()).map(EventId::new)
    }

    pub fn place(&self, action: impl Into<EventId>) -> Option<usize> {
        let action = action.into().index();
        let lane = self.lanes.get(self.lanes.partition_point(|lane| lane.actions.end <= action))?;
        Some(lane.first + action.checked_sub(lane.actions.start)?)
    }

    /// The places of those `actions` that have one.
    pub fn places(&self, actions: &[EventId]) -> Vec<usize> {
        actions.iter().filter_map(|&action| self.place(action)).collect()
    }

    pub fn lane(&self, case: usize) -> Option<usize> {
        self.lanes.binary_search_by_key(&case, |lane| lane.case).ok()
    }
}
