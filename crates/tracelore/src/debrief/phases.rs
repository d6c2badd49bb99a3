//! Phases: hidden states that alternate tightly, taken as one.

use std::cmp::Reverse;

use crate::log::Log;
use crate::words::name_after;

/// States are joined until a run of one phase has this many events on average, or two phases are left.
const WANTED_RUN: f64 = 5.0;
/// Short cases are not folded into fewer runs than this.
const RUNS_IN_A_CASE: f64 = 5.0;
/// More colours than this cannot be told apart.
const MOST_PHASES: usize = 6;
/// Nor can two phases that have this much of their events in common.
const ALIKE_FROM: f64 = 0.6;

/// The phase of each event of a log.
#[derive(Clone, Debug, Default)]
pub(crate) struct Phases {
    /// For each active event, an index into `names`.
    pub of_events: Vec<u8>,
    /// What each phase is called, the commonest first.
    pub names: Vec<String>,
}

/// Some states, and how often they have each type of event.
struct Phase {
    states: Vec<usize>,
    counts: Vec<usize>,
    size: f64,
}

impl Phase {
    fn overlap(&self, other: &Self) -> f64 {
        self.counts
            .iter()
            .zip(&other.counts)
            .map(|(&own, &theirs)| (own as f64 / self.size).min(theirs as f64 / other.size))
            .sum()
    }

    fn name(&self, log: &Log) -> String {
        let mut ranked: Vec<(&str, usize)> = log.event_types().zip(self.counts.iter().copied()).collect();
        ranked.sort_by_key(|&(_, count)| Reverse(count));
        name_after(ranked.into_iter().map(|(name, count)| (name, count as f64)), self.size)
    }
}

/// The two phases to join next, the later first. `flow` counts the moves between states, in either direction.
fn next_to_join(phases: &[Phase], flow: &[Vec<f64>], most_changes: f64) -> Option<[usize; 2]> {
    let pairs = || (0..phases.len()).flat_map(|one| (0..one).map(move |other| [one, other]));
    let between = |[one, other]: [usize; 2]| -> f64 {
        phases[one].states.iter().flat_map(|&from| phases[other].states.iter().map(move |&to| flow[from][to])).sum()
    };
    let alike = pairs().find(|&[one, other]| phases[one].overlap(&phases[other]) >= ALIKE_FROM);
    if alike.is_some() || (phases.len() <= MOST_PHASES && pairs().map(between).sum::<f64>() <= most_changes) {
        return alike;
    }
    // Flow is measured against what the two sizes alone would give, or a large phase would swallow all.
    let tightness = |&pair: &[usize; 2]| between(pair) / (phases[pair[0]].size * phases[pair[1]].size);
    pairs().max_by(|one, other| tightness(one).total_cmp(&tightness(other)))
}

impl Phases {
    /// Joins the `states` of the events of `log`, of which there are at most 256 different ones.
    pub fn of(log: &Log, states: &[u32]) -> Self {
        let count = states.iter().max().map_or(0, |&last| last as usize + 1);
        let mut phases: Vec<Phase> = (0..count)
            .map(|state| Phase { states: vec![state], counts: vec![0; log.alphabet.len()], size: 0.0 })
            .collect();
        for (&state, &event) in states.iter().zip(&log.events) {
            phases[state as usize].counts[event] += 1;
            phases[state as usize].size += 1.0;
        }
        phases.retain(|phase| phase.size > 0.0);
        let mut flow = vec![vec![0.0; count]; count];
        for pair in log.cases().flat_map(|events| states[events].windows(2)) {
            flow[pair[0] as usize][pair[1] as usize] += 1.0;
            flow[pair[1] as usize][pair[0] as usize] += 1.0;
        }
        let most_changes = (states.len() as f64 / WANTED_RUN).max(RUNS_IN_A_CASE * log.case_count() as f64);
        while phases.len() > 2
            && let Some([one, other]) = next_to_join(&phases, &flow, most_changes)
        {
            let (gone, kept) = (phases.remove(one), &mut phases[other]);
            kept.counts.iter_mut().zip(gone.counts).for_each(|(count, more)| *count += more);
            kept.states.extend(gone.states);
            kept.size += gone.size;
        }
        phases.sort_by(|one, other| other.size.total_cmp(&one.size));
        let mut of_states = vec![0; count];
        phases
            .iter()
            .zip(0..)
            .for_each(|(phase, index)| phase.states.iter().for_each(|&state| of_states[state] = index));
        Self {
            of_events: states.iter().map(|&state| of_states[state as usize]).collect(),
            names: phases.iter().map(|phase| phase.name(log)).collect(),
        }
    }
}
