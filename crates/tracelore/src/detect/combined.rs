//! The default detector: all views, judged together.

use std::borrow::Cow;

use rayon::prelude::*;

use super::exceptions::exceptions;
use super::held_out::held_out;
use super::judge::{Judgement, against_baseline, among_themselves, glaring_from};
use super::memory;
use super::normal::Layout;
use super::profile::{Group, Peers, Profile, grouping, groups, is_active, values};
use super::reasons::{Reason, Reasoner};
use super::ruling::{Ruling, rulings};
use super::tape::{Tape, Trace, Vocabulary};
use super::views::{Scorer, Scores, View, marks_of};
use super::{DetectOptions, Detection};
use crate::log::Log;
use crate::{Progress, Result};

/// With fewer cases than this in a baseline, finding nothing says little.
const SMALL_BASELINE: usize = 300;

/// The cases of one group, and what was made of each.
struct Judged<'a> {
    peers: &'a Peers,
    cases: Vec<usize>,
    scores: Vec<Scores>,
    judgements: Vec<Judgement>,
}

/// The cases of `log` in the terms of `profile`.
pub(super) fn tape_against<'a>(log: &'a Log, profile: &Profile) -> Tape<'a> {
    let mut tape = Tape::new(log, &profile.vocabulary);
    if let Some(predictor) = profile.memory.as_ref().and_then(|network| memory::load(network, &profile.vocabulary)) {
        memory::apply(&mut tape, &profile.vocabulary, &predictor);
    }
    tape
}

/// The cases in each group of `profile`, given their `values` of its attribute.
pub(super) fn members(log: &Log, values: &[Option<Cow<str>>], profile: &Profile) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); profile.groups.len()];
    for (case, value) in values.iter().enumerate() {
        members[profile.group_of(value.as_deref())].extend(is_active(log, case).then_some(case));
    }
    members
}

pub(super) fn scores(tape: &Tape, peers: &Peers, cases: &[usize]) -> Vec<Scores> {
    let normal = peers.normal();
    let score = |cases: &[usize]| {
        let mut scorer = Scorer::new(&peers.layout);
        cases.iter().map(|&case| scorer.score(&peers.layout, &normal, &tape.trace(case))).collect::<Vec<_>>()
    };
    cases.par_chunks(cases.len() / 64 + 16).flat_map_iter(score).collect()
}

/// The reason that `view` gives for a case, with events of the log for its steps.
pub(super) fn reason(tape: &Tape, reasoner: &Reasoner, case: usize, scores: &Scores, view: View) -> Reason {
    let start = tape.events(case).start;
    let mut reason =
        reasoner.explain(&tape.trace(case), view, scores.at[view as usize] as usize, &(tape.with_passive, start));
    reason.steps.iter_mut().for_each(|step| *step = tape.with_passive.of_active(start + *step).index());
    reason
}

pub(super) fn against<'a>(
    log: &Log,
    profile: &'a Profile,
    options: &DetectOptions,
    progress: &dyn Progress,
) -> Result<Detection> {
    if profile.vocabulary.unit.is_some() && log.clock().is_none() {
        progress.remark("The baseline has delays but this log has no times, so only its events are judged.");
    }
    if profile.groups.iter().all(|peers| peers.scores.len() < SMALL_BASELINE) && log.case_count() > 10 {
        progress.remark("A baseline of under a few hundred cases can hardly prove one case unusual. Look at the highest scores too.");
    }
    let (tape, members) =
        (tape_against(log, profile), members(log, &values(log, profile.group_by.as_deref())?, profile));
    let judge = |(peers, cases): (&'a Peers, Vec<usize>)| {
        let scores = scores(&tape, peers, &cases);
        let judgements =
            against_baseline(&peers.scores, &marks_of(&scores), options.false_alarms, profile.groups.len());
        Judged { peers, cases, scores, judgements }
    };
    let judged: Vec<Judged> =
        profile.groups.par_iter().zip(members).filter(|(_, cases)| !cases.is_empty()).map(judge).collect();
    progress.step(0)?;
    Ok(conclude(&tape, &profile.vocabulary, &judged, true, profile.group_by(), options))
}

pub(super) fn alone(log: &Log, options: &DetectOptions, progress: &dyn Progress) -> Result<Detection> {
    let (vocabulary, false_share) = (Vocabulary::of(log), options.false_alarms);
    let mut tape = Tape::new(log, &vocabulary);
    if options.profile.lstm {
        memory::learn(&mut tape, &vocabulary, options.profile.seed, progress)?;
    }
    let judge = |Group { mut cases, own, .. }: Group| {
        let traces: Vec<Trace> = cases.iter().map(|&case| tape.trace(case)).collect();
        let layout = Layout::of(&traces, &vocabulary);
        let judge_by = |trusted: &[bool], exceptions: &[bool]| {
            let (scores, tally) = held_out(&layout, &traces, |case| trusted[case], |_| true);
            (among_themselves(&scores, exceptions, false_share), scores, tally)
        };
        let (mut judgements, mut scores, mut tally) = judge_by(&vec![true; traces.len()], &[]);
        // Cases that are odd in the same way vouch for each other, so the glaring ones and the exceptions are struck
        // off and all are judged again. Striking off a whole crowd would also take out what is rare and normal.
        if !judgements.iter().any(|judgement| judgement.in_crowd) {
            let glaring = glaring_from(judgements.iter().map(|judgement| judgement.surprise), false_share);
            let exceptions = exceptions(&traces, layout.grams.symbol_count());
            let trusts = |(judgement, is_exception): (&Judgement, &bool)| judgement.surprise < glaring && !is_exception;
            let trusted: Vec<bool> = judgements.iter().zip(&exceptions).map(trusts).collect();
            if trusted.contains(&false) {
                (judgements, scores, tally) = judge_by(&trusted, &exceptions);
            }
        }
        cases.truncate(own);
        judgements.truncate(own);
        (Peers { name: None, layout, tally, scores: Vec::new(), peaks: Vec::new() }, (cases, scores, judgements))
    };
    let group_by = grouping(log, options.profile.group_by.as_deref());
    let groups = groups(log, group_by.as_deref())?;
    let (peers, rest): (Vec<Peers>, Vec<_>) = groups.into_par_iter().filter(|group| group.own > 0).map(judge).unzip();
    let judged =
        peers.iter().zip(rest).map(|(peers, (cases, scores, judgements))| Judged { peers, cases, scores, judgements });
    progress.step(0)?;
    Ok(conclude(&tape, &vocabulary, &judged.collect::<Vec<_>>(), false, group_by.as_deref(), options))
}

fn conclude(
    tape: &Tape,
    vocabulary: &Vocabulary,
    judged: &[Judged],
    has_baseline: bool,
    group_by: Option<&str>,
    options: &DetectOptions,
) -> Detection {
    let judgements: Vec<&[Judgement]> = judged.iter().map(|group| &group.judgements[..]).collect();
    let ruled =
        judged.iter().zip(rulings(&judgements, has_baseline, options.false_alarms)).flat_map(|(group, rulings)| {
            let reasoner = Reasoner::new(vocabulary, group.peers);
            let explain = |((&case, scores), ruling): ((&usize, &Scores), Ruling)| {
                (case, ruling, ruling.view.map(|view| Box::new(reason(tape, &reasoner, case, scores, view))))
            };
            group.cases.par_iter().zip(&group.scores).zip(rulings).with_min_len(256).map(explain).collect::<Vec<_>>()
        });
    Detection::of(tape.log.case_count(), ruled, group_by)
}
