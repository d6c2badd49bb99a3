//! Detection against a profile, in the three steps that a cluster takes apart.

use std::borrow::Cow;

use super::combined::{encoded_against, members, reason, scores};
use super::decision::{Decision, decisions};
use super::judge::against_baseline;
pub(crate) use super::profile::values as group_values;
use super::reasons::{Explainer, Reason};
use super::scorers::{Scorer, Scores};
use super::{DetectOptions, Profile};
use crate::log::{Log, LongPauses};

/// The baseline's long pauses for the event types of `log`.
pub(crate) fn long_pauses(log: &Log, profile: &Profile) -> LongPauses {
    profile.vocabulary.pauses_for(log)
}

/// The group and the scores of each case of `log`, given its `values` of the attribute that groups go by.
pub(crate) fn score(log: &Log, values: &[Option<Cow<str>>], profile: &Profile) -> Vec<(usize, Scores)> {
    let (encoded, mut all) = (encoded_against(log, profile), Vec::new());
    for (group, cases) in members(log, values, profile).into_iter().enumerate().filter(|(_, cases)| !cases.is_empty()) {
        all.extend(
            scores(&encoded, &profile.groups[group], &cases)
                .into_iter()
                .zip(cases)
                .map(|(scores, case)| (case, (group, scores.by_scorer))),
        );
    }
    all.sort_unstable_by_key(|(case, _)| *case);
    all.into_iter().map(|(_, scores)| scores).collect()
}

/// The decision on each case, given the `scores` of all.
pub(crate) fn decide(scores: &[(usize, Scores)], profile: &Profile, options: &DetectOptions) -> Vec<Decision> {
    let mut by_group = vec![Vec::new(); profile.groups.len()];
    scores.iter().for_each(|&(group, scores)| by_group[group].push(scores));
    let judge = |(peers, cases): (&super::profile::Peers, &Vec<Scores>)| match cases.is_empty() {
        true => Vec::new(),
        false => against_baseline(&peers.scores, cases, options.false_alarms, profile.groups.len()),
    };
    let case_scores: Vec<_> = profile.groups.iter().zip(&by_group).map(judge).collect();
    let decisions = decisions(&case_scores.iter().map(Vec::as_slice).collect::<Vec<_>>(), true, options.false_alarms);
    let mut decisions: Vec<_> = decisions.into_iter().map(Vec::into_iter).collect();
    scores.iter().filter_map(|&(group, _)| decisions[group].next()).collect()
}

/// The reason that each of the `wanted` cases has by its scorer, and the line that it points to.
pub(crate) fn explain(
    log: &Log,
    values: &[Option<Cow<str>>],
    profile: &Profile,
    wanted: &[(u32, Scorer)],
) -> Vec<(Reason, u32)> {
    let (encoded, mut reasons) = (encoded_against(log, profile), Vec::new());
    for (group, peers) in profile.groups.iter().enumerate() {
        let own = wanted
            .iter()
            .map(|&(case, scorer)| (case as usize, scorer))
            .filter(|&(case, _)| profile.group_of(values[case].as_deref()) == group);
        let (cases, scorers): (Vec<usize>, Vec<Scorer>) = own.unzip();
        let Some(explainer) = cases.first().map(|_| Explainer::new(&profile.vocabulary, peers)) else { continue };
        for ((scores, &case), scorer) in scores(&encoded, peers, &cases).iter().zip(&cases).zip(scorers) {
            let reason = reason(&encoded, &explainer, case, scores, scorer);
            reasons.push((case, reason.steps.first().map_or(0, |&event| log.lines[event]), reason));
        }
    }
    reasons.sort_unstable_by_key(|(case, ..)| *case);
    reasons.into_iter().map(|(_, line, reason)| (reason, line)).collect()
}
