//! Phases: hidden states that alternate tightly, taken as one.

use std::cmp::Reverse;

use crate::log::Log;

/// States are joined until a run of one phase has this many events on average, or two phases are left.
const WANTED_RUN: f64 = 5.0;
/// A phase is named after its commonest events, until they cover this much or number [`NAMING_EVENTS`].
const NAMING_SHARE: f64 = 0.7;
const NAMING_EVENTS: usize = 3;

/// The phase of each event of a log.
#[derive(Clone, Debug, Default)]
pub struct Phases {
    /// For each event, an index into `names`.
    pub of_events: Vec<u8>,
    /// What each phase is called, the commonest first.
    pub names: Vec<String>,
}

impl Phases {
    /// Joins the `states` of the events of `log`, of which there are at most 256 different ones.
    pub fn of(log: &Log, states: &[u32]) -> Self {
        let count = states.iter().max().map_or(0, |&last| last as usize + 1);
        let (mut visits, mut flow) = (vec![0.0; count], vec![vec![0.0; count]; count]);
        states.iter().for_each(|&state| visits[state as usize] += 1.0);
        for pair in log.cases().flat_map(|events| states[events].windows(2)) {
            flow[pair[0] as usize][pair[1] as usize] += 1.0;
            flow[pair[1] as usize][pair[0] as usize] += 1.0;
        }
        let mut phases: Vec<Vec<usize>> =
            (0..count).filter(|&state| visits[state] > 0.0).map(|state| vec![state]).collect();
        let size = |phase: &[usize]| phase.iter().map(|&state| visits[state]).sum::<f64>();
        while phases.len() > 2 {
            let between = |one: usize, other: usize| {
                phases[one]
                    .iter()
                    .flat_map(|&from| phases[other].iter().map(move |&to| (from, to)))
                    .map(|(from, to)| flow[from][to])
                    .sum::<f64>()
            };
            let pairs: Vec<(usize, usize, f64)> = (0..phases.len())
                .flat_map(|one| (0..one).map(move |other| (one, other)))
                .map(|(one, other)| (one, other, between(one, other)))
                .collect();
            let changes: f64 = pairs.iter().map(|pair| pair.2).sum();
            if changes * WANTED_RUN <= states.len() as f64 {
                break;
            }
            // Flow is measured against what the two sizes alone would give, or a large phase would swallow all.
            let tightness =
                |&(one, other, flow): &(usize, usize, f64)| flow / (size(&phases[one]) * size(&phases[other]));
            let Some(&(one, other, _)) = pairs.iter().max_by(|a, b| tightness(a).total_cmp(&tightness(b))) else {
                break;
            };
            let joined = phases.remove(one);
            phases[other].extend(joined);
        }
        phases.sort_by(|one, other| size(other).total_cmp(&size(one)));
        let mut of_states = vec![0; count];
        phases
            .iter()
            .enumerate()
            .for_each(|(phase, states)| states.iter().for_each(|&state| of_states[state] = phase as u8));
        let of_events: Vec<u8> = states.iter().map(|&state| of_states[state as usize]).collect();
        let mut counts = vec![vec![0; log.alphabet.len()]; phases.len()];
        of_events.iter().zip(&log.events).for_each(|(&phase, &event)| counts[usize::from(phase)][event as usize] += 1);
        Self { of_events, names: counts.iter().map(|counts| name(log, counts)).collect() }
    }
}

fn name(log: &Log, counts: &[usize]) -> String {
    let mut ranked: Vec<(&str, usize)> = log.event_types().zip(counts.iter().copied()).collect();
    ranked.sort_by_key(|&(_, count)| Reverse(count));
    let mut left = NAMING_SHARE * counts.iter().sum::<usize>() as f64;
    let naming = ranked.into_iter().take(NAMING_EVENTS).take_while(|&(_, count)| {
        left -= count as f64;
        left + count as f64 > 0.0
    });
    naming.map(|(name, _)| name).collect::<Vec<_>>().join(" / ")
}
