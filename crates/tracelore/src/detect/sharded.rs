//! Detection against a profile, in the three steps that a cluster takes apart.

use std::borrow::Cow;

use super::combined::{members, reason, scores, tape_against};
use super::judge::against_baseline;
pub(crate) use super::profile::values as group_values;
use super::reasons::{Reason, Reasoner};
use super::ruling::{Ruling, rulings};
use super::views::{Marks, View};
use super::{DetectOptions, Profile};
use crate::log::{Log, LongPauses};

/// The baseline's long pauses for the event types of `log`.
pub(crate) fn long_pauses(log: &Log, profile: &Profile) -> LongPauses {
    profile.vocabulary.pauses_for(log)
}

/// The group and the marks of each case of `log`, given its `values` of the attribute that groups go by.
pub(crate) fn mark(log: &Log, values: &[Option<Cow<str>>], profile: &Profile) -> Vec<(usize, Marks)> {
    let (tape, mut marks) = (tape_against(log, profile), Vec::new());
    for (group, cases) in members(log, values, profile).into_iter().enumerate().filter(|(_, cases)| !cases.is_empty()) {
        marks.extend(
            scores(&tape, &profile.groups[group], &cases)
                .into_iter()
                .zip(cases)
                .map(|(scores, case)| (case, (group, scores.marks))),
        );
    }
    marks.sort_unstable_by_key(|(case, _)| *case);
    marks.into_iter().map(|(_, marks)| marks).collect()
}

/// The ruling on each case, given the `marks` of all.
pub(crate) fn rule(marks: &[(usize, Marks)], profile: &Profile, options: &DetectOptions) -> Vec<Ruling> {
    let mut by_group = vec![Vec::new(); profile.groups.len()];
    marks.iter().for_each(|&(group, marks)| by_group[group].push(marks));
    let judge = |(peers, cases): (&super::profile::Peers, &Vec<Marks>)| match cases.is_empty() {
        true => Vec::new(),
        false => against_baseline(&peers.scores, cases, options.false_alarms, profile.groups.len()),
    };
    let judgements: Vec<_> = profile.groups.iter().zip(&by_group).map(judge).collect();
    let rulings = rulings(&judgements.iter().map(Vec::as_slice).collect::<Vec<_>>(), true, options.false_alarms);
    let mut rulings: Vec<_> = rulings.into_iter().map(Vec::into_iter).collect();
    marks.iter().filter_map(|&(group, _)| rulings[group].next()).collect()
}

/// The reason that each of the `wanted` cases has by its view, and the line that it points to.
pub(crate) fn explain(
    log: &Log,
    values: &[Option<Cow<str>>],
    profile: &Profile,
    wanted: &[(u32, View)],
) -> Vec<(Reason, u32)> {
    let (tape, mut reasons) = (tape_against(log, profile), Vec::new());
    for (group, peers) in profile.groups.iter().enumerate() {
        let own = wanted
            .iter()
            .map(|&(case, view)| (case as usize, view))
            .filter(|&(case, _)| profile.group_of(values[case].as_deref()) == group);
        let (cases, views): (Vec<usize>, Vec<View>) = own.unzip();
        let Some(reasoner) = cases.first().map(|_| Reasoner::new(&profile.vocabulary, peers)) else { continue };
        for ((scores, &case), view) in scores(&tape, peers, &cases).iter().zip(&cases).zip(views) {
            let reason = reason(&tape, &reasoner, case, scores, view);
            reasons.push((case, reason.steps.first().map_or(0, |&event| log.lines[event]), reason));
        }
    }
    reasons.sort_unstable_by_key(|(case, ..)| *case);
    reasons.into_iter().map(|(_, line, reason)| (reason, line)).collect()
}
