//! The cases that leave a log's main ways, which would mask each other if they were learned from.
//!
//! A system's ordinary steps are each in many cases, or missing from many. Its failures have events of their own, or
//! lack ordinary ones. So a wide gap shows in the shares of cases that have or lack each type. A process with a long
//! tail of rare steps has no such gap, and so no exceptions.

use super::encoded::Trace;
use super::normal::Bag;

/// In fewer cases than this, gaps come by chance.
const FEWEST_CASES: usize = 300;
/// A gap is a fall by this factor, from at least the first of these shares of the cases to at most the second.
const GAP: usize = 5;
const GAP_SHARES: [f64; 2] = [0.02, 0.04];
/// A few rare ways may well be ordinary branches, and are exceptions only up to this share of the cases in all.
const FEW_KINDS_SHARE: f64 = 0.0075;
/// Failures are varied, so from this many unrelated kinds on they may be up to the larger share. They also cut cases
/// short, so the lack of an ordinary step counts for several.
const MANY_KINDS: usize = 5;
const KINDS_OF_A_LACK: usize = 3;
const MANY_KINDS_SHARE: f64 = 0.1;

/// The cases that have an event type or, if most do, those that lack it.
struct Minority {
    cases: Vec<u32>,
    is_lack: bool,
}

/// For each of `traces`, whether it is an exception. They have so many `symbols`.
pub(super) fn exceptions(traces: &[Trace], symbols: usize) -> Vec<bool> {
    let mut minorities = if traces.len() < FEWEST_CASES { Vec::new() } else { minorities(traces, symbols) };
    minorities.sort_by_key(|minority| std::cmp::Reverse(minority.cases.len()));
    let [least_above, most_below] = GAP_SHARES.map(|share| (share * traces.len() as f64) as usize);
    let follows_gap = |&at: &usize| {
        let (above, below) =
            (at.checked_sub(1).map_or(traces.len(), |at| minorities[at].cases.len()), minorities[at].cases.len());
        below <= most_below && above >= least_above.max(GAP * below)
    };
    let mut candidates = (0..minorities.len()).filter(follows_gap).filter_map(|at| few(&minorities[at..], traces));
    candidates.next().unwrap_or_else(|| vec![false; traces.len()])
}

/// Which of `traces` are in any of the `rare` minorities, the largest first, unless too many are.
fn few(rare: &[Minority], traces: &[Trace]) -> Option<Vec<bool>> {
    let (mut is_in, mut count, mut kinds) = (vec![false; traces.len()], 0, 0);
    for Minority { cases: minority, is_lack } in rare {
        // A case that was cut off shows that a step is not in all cases, but cannot be blamed for lacking it.
        let blamed = minority.iter().filter(|&&case| !is_lack || traces[case as usize].is_countable);
        let fresh = blamed.filter(|&&case| !std::mem::replace(&mut is_in[case as usize], true)).count();
        count += fresh;
        let is_unrelated = 2 * fresh > minority.len() && 10 * fresh >= rare[0].cases.len();
        kinds += usize::from(is_unrelated) * if *is_lack { KINDS_OF_A_LACK } else { 1 };
    }
    let most = if kinds >= MANY_KINDS { MANY_KINDS_SHARE } else { FEW_KINDS_SHARE };
    (count as f64 <= most * traces.len() as f64).then_some(is_in)
}

fn minorities(traces: &[Trace], symbols: usize) -> Vec<Minority> {
    let (mut bag, mut holders) = (Bag::new(symbols), vec![Vec::new(); symbols]);
    for (trace, case) in traces.iter().zip(0..) {
        bag.fill(trace);
        bag.present.iter().for_each(|&symbol| holders[symbol].push(case));
    }
    let minority = |holders: Vec<u32>| {
        if 2 * holders.len() <= traces.len() {
            return Minority { cases: holders, is_lack: false };
        }
        let mut holders = holders.into_iter().peekable();
        let lacking = (0..).take(traces.len()).filter(|case| holders.next_if_eq(case).is_none());
        Minority { cases: lacking.collect(), is_lack: true }
    };
    holders.into_iter().map(minority).collect()
}
