//! The transitions and delays that differ significantly between two logs.
//!
//! Events of one case are not independent, so every test takes the case as its unit.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::log::Log;
use crate::log::times::NO_DELAY;
use crate::stats::{chi_squared_ln_tail, discoveries, rank, rank_sum_ln_p, share_evidence};
use crate::words::{END, START, percent, unlike_marks};
use crate::{Cell, Table};

/// The share of reported changes that may be chance.
const FALSE_SHARE: f64 = 0.05;
/// Shares and delays must differ by this factor too, since in a large log any trifle is significant.
const LEAST_FACTOR: f64 = 1.15;
const FEWEST_TIMED_CASES: usize = 5;

/// One difference between two logs.
#[derive(Clone, Debug)]
pub struct Change {
    /// The event before, or `(start)`.
    pub from: String,
    /// The event, or `(end)`.
    pub event: String,
    /// Whether it is the delay that differs, and not how often the event comes next.
    pub is_delay: bool,
    /// The share or the median delay, before and after. Delays are in seconds, or in the logs' own unit.
    pub values: [f64; 2],
    /// The same in words.
    pub words: [String; 2],
    /// The number of cases with this transition, before and after.
    pub cases: [usize; 2],
    /// The logarithm of its p-value.
    pub ln_p: f64,
}

impl Change {
    /// What changed, in a sentence with no full stop.
    pub fn sentence(&self) -> String {
        let (Self { from, event, words: [before, after], .. }, rose) = (self, self.values[1] > self.values[0]);
        let how = if rose { "more" } else { "less" };
        match (from.as_str(), event.as_str()) {
            _ if self.is_delay => format!(
                "{event} comes {} after {from}: typically {after}, and {before} before",
                if rose { "later" } else { "sooner" }
            ),
            (START, _) => format!("Cases start with {event} {how} often: {after}, and {before} before"),
            (_, END) => format!("Cases stop after {from} {how} often: {after} of the time, and {before} before"),
            _ => format!("{event} follows {from} {how} often: {after} of the time, and {before} before"),
        }
    }
}

/// What the cases of one log do with one transition.
#[derive(Default)]
struct Usage {
    cases: usize,
    /// Sums over cases, of the times that it is taken, their square, and their product with the chances to take it.
    taken: [f64; 3],
    /// Each case's median delay.
    delays: Vec<f64>,
}

/// For each transition its usage, and for each event the sums of the chances to leave it and of their squares.
struct TransitionCounts<'a> {
    usages: BTreeMap<[&'a str; 2], Usage>,
    chances: HashMap<&'a str, [f64; 2]>,
}

fn tally(log: &Log) -> TransitionCounts<'_> {
    let (delays, types) = (log.delays(), log.alphabet.len() as u32);
    let number = |ticks: i64| log.clock().map_or(0.0, |(_, unit)| unit.as_float(ticks));
    let (mut usages, mut chances) = (HashMap::<[u32; 2], Usage>::default(), vec![[0.0; 2]; types as usize + 1]);
    let number_of = |event: usize| u32::from(log.events[event]);
    let mut steps: Vec<([u32; 2], i64)> = Vec::new();
    for (events, censoring) in log.cases().zip(log.censoring()) {
        let before = |event: usize| if event == events.start { types } else { number_of(event - 1) };
        let step = |event: usize| ([before(event), number_of(event)], delays.get(event).copied().unwrap_or(NO_DELAY));
        steps.clear();
        steps.extend(events.clone().skip(usize::from(censoring.open_start)).map(step));
        steps.extend((!censoring.open_end).then(|| ([before(events.end), types + 1], NO_DELAY)));
        steps.sort_unstable();
        for leaving in steps.chunk_by(|one, other| one.0[0] == other.0[0]) {
            let (tries, sums) = (leaving.len() as f64, &mut chances[leaving[0].0[0] as usize]);
            *sums = [sums[0] + tries, sums[1] + tries * tries];
            for same in leaving.chunk_by(|one, other| one.0 == other.0) {
                let (usage, taken) = (usages.entry(same[0].0).or_default(), same.len() as f64);
                usage.cases += 1;
                usage.taken = [usage.taken[0] + taken, usage.taken[1] + taken * taken, usage.taken[2] + taken * tries];
                usage.delays.extend(Some(rank(same, 0.5).1).filter(|&delay| delay != NO_DELAY).map(number));
            }
        }
    }
    let name = |index: u32| {
        index
            .checked_sub(types)
            .map_or_else(|| unlike_marks(log.alphabet.get(index as usize)), |past| [START, END][past as usize])
    };
    usages.values_mut().for_each(|usage| usage.delays.sort_unstable_by(f64::total_cmp));
    TransitionCounts {
        usages: usages.into_iter().map(|(pair, usage)| (pair.map(name), usage)).collect(),
        chances: (0..).map(name).zip(chances).collect(),
    }
}

/// The changes from `before` to `after`, the clearest first.
pub fn compare(before: &Log, after: &Log) -> Vec<Change> {
    let ((old, new), unused) = (rayon::join(|| tally(before.active()), || tally(after.active())), Usage::default());
    let mut tested = Vec::new();
    for pair in old.usages.keys().chain(new.usages.keys().filter(|pair| !old.usages.contains_key(*pair))) {
        let usages = [&old, &new].map(|tally| tally.usages.get(pair).unwrap_or(&unused));
        let chances = [&old, &new].map(|tally| tally.chances.get(pair[0]).copied().unwrap_or_default());
        let change = |is_delay, values, words, ln_p| {
            let (from, event, cases) = (pair[0].to_owned(), pair[1].to_owned(), usages.map(|usage| usage.cases));
            Change { from, event, is_delay, values, words, cases, ln_p }
        };
        if chances.iter().all(|sums| sums[0] > 0.0) {
            let shares = [0, 1].map(|side| usages[side].taken[0] / chances[side][0]);
            tested.push(change(false, shares, shares.map(percent), share_ln_p(usages, chances)));
        }
        if usages.iter().all(|usage| usage.delays.len() >= FEWEST_TIMED_CASES) {
            let medians = usages.map(|usage| rank(&usage.delays, 0.5));
            let phrase = |(log, median): (&Log, f64)| {
                log.clock()
                    .map(|(_, unit)| unit.rough_phrase((median / unit.as_float(1)).round() as i64))
                    .unwrap_or_default()
            };
            let ln_p = rank_sum_ln_p(&usages[0].delays, &usages[1].delays);
            tested.push(change(true, medians, [(before, medians[0]), (after, medians[1])].map(phrase), ln_p));
        }
    }
    let least = discoveries(tested.iter().map(|change| -change.ln_p), FALSE_SHARE);
    let matters = |[one, other]: [f64; 2]| one.max(other) > LEAST_FACTOR * one.min(other);
    tested.retain(|change| -change.ln_p >= least && matters(change.values) && change.words[0] != change.words[1]);
    tested.sort_by(|one, other| one.ln_p.total_cmp(&other.ln_p));
    tested
}

/// A G test, scaled down by how much more the cases differ among themselves than independent events would.
fn share_ln_p(usages: [&Usage; 2], chances: [[f64; 2]; 2]) -> f64 {
    let (taken, tries) = (usages.map(|usage| usage.taken[0]), chances.map(|sums| sums[0]));
    let spread = |side: usize| {
        let share = taken[side] / tries[side];
        [
            usages[side].taken[1] - 2.0 * share * usages[side].taken[2] + share * share * chances[side][1],
            taken[side] * (1.0 - share),
        ]
    };
    let ([found, expected], [more_found, more_expected]) = (spread(0), spread(1));
    let design_effect = ((found + more_found) / (expected + more_expected).max(1e-9)).max(1.0);
    chi_squared_ln_tail(2.0 * share_evidence(taken, tries) / design_effect, 1)
}

/// A row for each of `changes`.
pub fn change_table(changes: &[Change]) -> Table<'_> {
    let rows = changes.iter().map(|change| {
        let names =
            [change.from.as_str(), &change.event, if change.is_delay { "delay" } else { "share" }].map(Cell::from);
        let numbers =
            [change.values[0], change.values[1]].map(Cell::from).into_iter().chain(change.cases.map(Cell::from));
        names.into_iter().chain(numbers).chain([change.ln_p.exp().into(), change.sentence().into()]).collect()
    });
    Table::new(&["from", "event", "what", "before", "after", "cases_before", "cases_after", "p_value", "change"], rows)
}
