//! Which of a log's actions a page has room for.

use std::ops::Range;

use crate::causes::{Direction, Neighbours};
use crate::debrief::Debrief;
use crate::stats::scattered;

/// The page holds no more actions or cases than this, and no more of one case than [`LONGEST_LANE`].
const MOST_ACTIONS: usize = 90_000;
const MOST_CASES: usize = 12_000;
const LONGEST_LANE: usize = 20_000;
/// Unusual cases leave a part of the room for normal ones to be seen beside.
const FOR_UNUSUAL: usize = MOST_ACTIONS * 3 / 4;
/// So many of the causes of each moment are sure to be there.
const CAUSES_OF_A_MOMENT: usize = 30;

/// Stretches of cases. Actions are numbered as in the whole log, and have places in the page.
pub(super) struct Selection {
    /// Each case, its stretch, and the place of that stretch's first action. In the log's order.
    pub lanes: Vec<(usize, Range<usize>, usize)>,
    /// The actions, the most important first.
    pub by_importance: Vec<Range<usize>>,
}

impl Selection {
    pub fn of(debrief: &Debrief) -> Self {
        let (log, whole, detection) = (debrief.log, debrief.log.whole(), &debrief.detection);
        let (mut stretches, mut by_importance, mut used) = (vec![None; whole.case_count()], Vec::new(), 0);
        let mut take = |case: usize, focus: Option<usize>, room: usize| {
            let actions = whole.case_events(case);
            let start = focus
                .unwrap_or(0)
                .saturating_sub(LONGEST_LANE / 2)
                .min(actions.end.saturating_sub(LONGEST_LANE))
                .max(actions.start);
            let stretch = start..actions.end.min(start + LONGEST_LANE);
            if stretches[case].is_none() && used + stretch.len() <= room && by_importance.len() < MOST_CASES {
                used += stretch.len();
                by_importance.push(stretches[case].insert(stretch).clone());
            }
        };
        debrief.moments.iter().for_each(|moment| take(whole.case_of(moment.action), Some(moment.action), usize::MAX));
        let causes = log.story().map(|story| Neighbours::new(story, Direction::Causes));
        for moment in &debrief.moments {
            let behind = causes.iter().flat_map(|causes| causes.reach(moment.action, CAUSES_OF_A_MOMENT));
            moment
                .chain
                .iter()
                .copied()
                .chain(behind)
                .for_each(|action| take(whole.case_of(action), Some(action), MOST_ACTIONS));
        }
        let fits = whole.event_count() <= MOST_ACTIONS;
        for case in debrief.pairings.iter().map(|(case, _)| *case).chain(detection.ranked()) {
            let focus = detection.verdicts[case].odd_events.first().map(|&event| log.in_whole(event));
            take(case, focus, if fits { MOST_ACTIONS } else { FOR_UNUSUAL });
        }
        // The sample is spread evenly, wherever it stops.
        let mut rest: Vec<usize> = (0..whole.case_count()).collect();
        rest.sort_unstable_by_key(|&case| scattered(case));
        rest.into_iter().for_each(|case| take(case, None, MOST_ACTIONS));
        let mut place = 0;
        let lanes = stretches.into_iter().enumerate().filter_map(|(case, stretch)| {
            let stretch = stretch?;
            place += stretch.len();
            Some((case, stretch.clone(), place - stretch.len()))
        });
        Self { lanes: lanes.collect(), by_importance }
    }

    /// The chosen actions, in the order of their places.
    pub fn actions(&self) -> impl Iterator<Item = usize> + Clone {
        self.lanes.iter().flat_map(|(_, stretch, _)| stretch.clone())
    }

    pub fn place(&self, action: usize) -> Option<usize> {
        let (_, stretch, first) =
            self.lanes.get(self.lanes.partition_point(|(_, stretch, _)| stretch.end <= action))?;
        Some(first + action.checked_sub(stretch.start)?)
    }

    pub fn lane(&self, case: usize) -> Option<usize> {
        self.lanes.binary_search_by_key(&case, |lane| lane.0).ok()
    }
}
