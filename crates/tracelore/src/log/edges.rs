//! Which cases were cut off by the start or the end of the log.
//!
//! A case's last event is followed by silence until the log ends. Among all events of that type, some were followed
//! by a longer silence and then went on, and others ended their case. The first kind's share of the two is the
//! chance that this case would have gone on. Starts are judged in the same way, with time reversed.

use rayon::prelude::*;

use super::times::NO_DELAY;
use super::{Clock, Log};
use crate::stats::{rank, thinned};

/// A case is open if the chance that it goes on beyond the log is above this.
const OPEN_ABOVE: f64 = 0.1;
/// Lets the pauses of all event types, and a faint chance of ending, speak for a type that is rarely seen.
const PRIOR_WEIGHT: f64 = 0.25;
/// Open cases must not count as endings, so the estimate is repeated with their doubt allowed for.
const ROUNDS: usize = 8;
/// A pause is long if this share of the others are shorter.
const LONG_SHARE: f64 = 0.999;
/// Pauses are taken from about this many events.
pub(crate) const PAUSE_SAMPLE: usize = 400_000;

/// Whether a case may reach beyond the log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct Edges {
    pub open_start: bool,
    pub open_end: bool,
}

/// A case seen from one edge of the log.
struct Tip {
    event_type: usize,
    /// The ticks between the case's outermost event and the edge.
    silence: i64,
}

impl Log {
    /// Judges each case. Cases are whole where time is absent, is given as delays, or restarts in each case.
    pub(crate) fn edges(&self) -> Vec<Edges> {
        self.edges_given(&[])
    }

    /// The same, where a silence that is within the `known` pauses of its event type also leaves a case open.
    pub(crate) fn edges_given(&self, known: &[[i64; 2]]) -> Vec<Edges> {
        self.edges_by(|| Pauses::of(self), known)
    }

    /// The same by these `pauses`. Of the log itself, only the first and the last event of each case count.
    pub(crate) fn edges_by(&self, pauses: impl FnOnce() -> Pauses, known: &[[i64; 2]]) -> Vec<Edges> {
        if let Some(edges) = &self.known_edges {
            return edges.clone();
        }
        let mut edges = vec![Edges::default(); self.case_count()];
        if self.window().is_some_and(|window| !window.is_natural()) {
            return vec![Edges { open_start: true, open_end: true }; self.case_count()];
        }
        let Some((times, [first, last])) = self.instants().zip(self.period()) else { return edges };
        let filled = || self.cases().enumerate().filter(|(_, events)| !events.is_empty());
        let tip = |event: usize, edge: i64| Tip {
            event_type: self.events[event] as usize,
            silence: times.ticks[event].saturating_sub(edge).saturating_abs(),
        };
        let starts: Vec<Tip> = filled().map(|(_, events)| tip(events.start, first)).collect();
        let ends: Vec<Tip> = filled().map(|(_, events)| tip(events.end - 1, last)).collect();
        let pauses = pauses();
        if pauses.time_restarts(times.clock, &starts, &ends) {
            return edges;
        }
        let (open_starts, open_ends) = rayon::join(|| pauses.open(&starts, 1), || pauses.open(&ends, 0));
        let is_within =
            |tip: &Tip, side: usize| known.get(tip.event_type).is_some_and(|long| tip.silence <= long[side]);
        for (at, (case, _)) in filled().enumerate() {
            edges[case] = Edges {
                open_start: open_starts[at] || is_within(&starts[at], 0),
                open_end: open_ends[at] || is_within(&ends[at], 1),
            };
        }
        edges
    }
}

/// For each event type, a pause before it and one after it that are about as long as any.
pub(crate) type LongPauses = Vec<[i64; 2]>;

/// Stands for pauses so long that the log is too short to show where they end.
pub(crate) const ENDLESS: i64 = i64::MAX;

impl Log {
    pub(crate) fn long_pauses(&self) -> LongPauses {
        let Some([first, last]) = self.period() else { return Vec::new() };
        let pauses = Pauses::of(self);
        let [after, before] = [0, 1].map(|side| pauses.by_type(side));
        let (span, edges) = (last.saturating_sub(first), self.edges_by(|| pauses, &[]));
        let is_cut_off = edges.iter().filter(|edges| edges.open_end).count() * 20 > self.case_count();
        let long = |sorted: &Vec<i64>| match (!sorted.is_empty()).then(|| rank(sorted, LONG_SHARE)) {
            None => NO_DELAY,
            Some(long) if is_cut_off && long > span / 4 => ENDLESS,
            Some(long) => long,
        };
        before.iter().zip(&after).map(|(before, after)| [long(before), long(after)]).collect()
    }
}

/// The delays inside cases.
pub(crate) struct Pauses {
    /// Each delay with the event types before and after it, shortest first.
    sorted: Vec<(i64, [u32; 2])>,
    /// The number of delays that each one stands for.
    weight: f64,
    event_types: usize,
}

impl Pauses {
    fn of(log: &Log) -> Self {
        let ticks = log.times.as_ref().map_or(&[][..], |times| &times.ticks);
        let sample = log.cases().flat_map(|events| events.skip(1)).filter(thinned(log.event_count(), PAUSE_SAMPLE));
        let pause =
            |event: usize| (ticks[event].saturating_sub(ticks[event - 1]), [log.events[event - 1], log.events[event]]);
        Self::new(sample.map(pause).collect(), log.event_count(), log.alphabet.len())
    }

    /// The pauses of a log of so many `events`, given the usual `sample` of them.
    pub fn new(mut sample: Vec<(i64, [u32; 2])>, events: usize, event_types: usize) -> Self {
        sample.par_sort_unstable_by_key(|pause| pause.0);
        Self { sorted: sample, weight: (events as f64 / PAUSE_SAMPLE as f64).max(1.0), event_types }
    }

    /// Whether each case has its own clock: all start together, or nearly so while their ends are spread out.
    fn time_restarts(&self, clock: Clock, starts: &[Tip], ends: &[Tip]) -> bool {
        if self.sorted.is_empty() || (starts.len() > 1 && starts.iter().all(|tip| tip.silence == 0)) {
            return true;
        }
        let long_pause = rank(&self.sorted, 0.9).0;
        let crowded = |tips: &[Tip]| 2 * tips.iter().filter(|tip| tip.silence <= long_pause).count() > tips.len();
        clock == Clock::Number && crowded(starts) && !crowded(ends)
    }

    /// The pauses that have each event type on the given `side`, shortest first.
    fn by_type(&self, side: usize) -> Vec<Vec<i64>> {
        let mut by_type = vec![Vec::new(); self.event_types];
        self.sorted.iter().for_each(|(pause, types)| by_type[types[side] as usize].push(*pause));
        by_type
    }

    /// Which `tips` are open, judging each by the pauses that have its event type on the given `side`.
    fn open(&self, tips: &[Tip], side: usize) -> Vec<bool> {
        let by_type = self.by_type(side);
        let going_on: Vec<f64> = (tips.iter())
            .map(|tip| {
                let own = &by_type[tip.event_type];
                let longer = own.len() - own.partition_point(|&pause| pause < tip.silence);
                let shorter_anywhere = self.sorted.partition_point(|pause| pause.0 < tip.silence);
                longer as f64 * self.weight + PRIOR_WEIGHT * (1.0 - shorter_anywhere as f64 / self.sorted.len() as f64)
            })
            .collect();
        let mut chances = vec![0.0; tips.len()];
        for _ in 0..ROUNDS {
            let mut endings = vec![PRIOR_WEIGHT; self.event_types];
            for (tip, chance) in tips.iter().zip(&chances) {
                endings[tip.event_type] += 1.0 - chance;
            }
            for ((tip, chance), going_on) in tips.iter().zip(&mut chances).zip(&going_on) {
                let other_endings = endings[tip.event_type] - (1.0 - *chance);
                *chance = going_on / (going_on + other_endings);
            }
        }
        chances.into_iter().map(|chance| chance > OPEN_ABOVE).collect()
    }
}
