//! Censoring: which cases were cut off by the start or the end of the log.
//!
//! A case's last event is followed by silence until the log ends. Among all events of that type, some were followed
//! by a longer silence and then went on, and others ended their case. The first kind's share of the two is the
//! chance that this case would have gone on. Starts are judged in the same way, with time reversed.

use rayon::prelude::*;

use super::times::NO_DELAY;
use super::{Clock, Log, Symbol, cached};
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
pub(crate) struct Censoring {
    pub open_start: bool,
    pub open_end: bool,
}

/// A case seen from one edge of the log.
struct Tip {
    event_type: Symbol,
    /// The ticks between the case's outermost event and the edge.
    silence: i64,
}

/// For each event type, a pause before it and one after it that are about as long as any.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub(crate) struct LongPauses(pub Vec<[i64; 2]>);

/// Stands for pauses so long that the log is too short to show where they end.
pub(crate) const ENDLESS: i64 = i64::MAX;

impl LongPauses {
    /// Whether a case may have begun unseen, if its `first` event came this long after the log or the stream did.
    pub fn hides_start(&self, first: Symbol, silence: i64) -> bool {
        self.0.get(first.index()).is_some_and(|&[before, _]| silence <= before)
    }

    /// Whether a case may yet go on, if it has been silent this long since its `last` event.
    pub fn hides_end(&self, last: Symbol, silence: i64) -> bool {
        self.0.get(last.index()).is_some_and(|&[_, after]| silence <= after)
    }
}

/// What a log's own pauses say.
#[derive(Debug, Default)]
pub(crate) struct Judged {
    cases: Vec<Censoring>,
    /// Whether its cases share one clock, so that silences at its two ends mean anything.
    has_one_clock: bool,
    period: [i64; 2],
    long_pauses: LongPauses,
}

impl Log {
    /// Judges each case. Cases are whole where time is absent, is given as delays, or restarts in each case.
    pub(crate) fn censoring(&self) -> &[Censoring] {
        self.known_censoring.as_ref().unwrap_or_else(|| &self.judged(|| Pauses::of(self)).cases)
    }

    /// The same, where a silence that is within the `known` pauses of another log also leaves a case open.
    pub(crate) fn censoring_given(&self, known: &LongPauses) -> Vec<Censoring> {
        let mut cases = self.censoring().to_vec();
        let judged =
            self.derived.censoring.get().filter(|judged| judged.has_one_clock && self.known_censoring.is_none());
        for (case, [start, end]) in judged.into_iter().flat_map(|judged| self.tips(judged.period)) {
            cases[case].open_start |= known.hides_start(start.event_type, start.silence);
            cases[case].open_end |= known.hides_end(end.event_type, end.silence);
        }
        cases
    }

    pub(crate) fn long_pauses(&self) -> LongPauses {
        self.judged(|| Pauses::of(self)).long_pauses.clone()
    }

    /// Each case that has events, seen from the two ends of the log's `period`.
    fn tips(&self, period: [i64; 2]) -> impl Iterator<Item = (usize, [Tip; 2])> {
        let ticks = self.times.as_ref().map_or(&[][..], |times| &times.ticks);
        let tip = move |event: usize, edge: i64| Tip {
            event_type: self.events[event],
            silence: ticks[event].saturating_sub(edge).saturating_abs(),
        };
        let filled = self.cases().enumerate().filter(|(_, events)| !events.is_empty());
        filled.map(move |(case, events)| (case, [tip(events.start, period[0]), tip(events.end - 1, period[1])]))
    }

    /// Judges the log by these `pauses`, unless that was done before. Of the log itself, only the tips of its cases count.
    pub(crate) fn judged(&self, pauses: impl FnOnce() -> Pauses) -> &Judged {
        cached(&self.derived.censoring, || self.judge(pauses))
    }

    fn judge(&self, pauses: impl FnOnce() -> Pauses) -> Judged {
        let is_cut = self.window().is_some_and(|window| !window.is_natural());
        let mut cases = vec![Censoring { open_start: is_cut, open_end: is_cut }; self.case_count()];
        let Some((times, period)) = self.instants().zip(self.period()) else {
            return Judged { cases, ..Judged::default() };
        };
        let (filled, (starts, ends)): (Vec<usize>, (Vec<Tip>, Vec<Tip>)) =
            self.tips(period).map(|(case, [start, end])| (case, (start, end))).unzip();
        let pauses = pauses();
        let [after, before] = [0, 1].map(|side| pauses.by_type(side));
        let has_one_clock = !is_cut && !pauses.time_restarts(times.clock, &starts, &ends);
        if has_one_clock {
            let (open_starts, open_ends) = rayon::join(|| pauses.open(&starts, &before), || pauses.open(&ends, &after));
            for ((case, open_start), open_end) in filled.into_iter().zip(open_starts).zip(open_ends) {
                cases[case] = Censoring { open_start, open_end };
            }
        }
        let many_are_open = cases.iter().filter(|case| case.open_end).count() * 20 > self.case_count();
        let long = |sorted: &Vec<i64>| match (!sorted.is_empty()).then(|| rank(sorted, LONG_SHARE)) {
            None => NO_DELAY,
            Some(long) if many_are_open && long > period[1].saturating_sub(period[0]) / 4 => ENDLESS,
            Some(long) => long,
        };
        let long_pauses = before.iter().zip(&after).map(|(before, after)| [long(before), long(after)]).collect();
        Judged { cases, has_one_clock, period, long_pauses: LongPauses(long_pauses) }
    }
}

/// The delays inside cases.
pub(crate) struct Pauses {
    /// Each delay with the event types before and after it, shortest first.
    sorted: Vec<(i64, [Symbol; 2])>,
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
    pub fn new(mut sample: Vec<(i64, [Symbol; 2])>, events: usize, event_types: usize) -> Self {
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
        self.sorted.iter().for_each(|(pause, types)| by_type[types[side]].push(*pause));
        by_type
    }

    /// Which `tips` are open, judging each by the pauses beside its event type.
    fn open(&self, tips: &[Tip], by_type: &[Vec<i64>]) -> Vec<bool> {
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
