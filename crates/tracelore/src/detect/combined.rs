//! The default detector: all scorers, judged together.

use std::borrow::Cow;

use rayon::prelude::*;

use super::decision::{Decision, decisions};
use super::encoded::{EncodedLog, Trace, Vocabulary};
use super::exceptions::exceptions;
use super::held_out::held_out;
use super::judge::{CaseScore, against_baseline, among_themselves, outlier_threshold};
use super::normal::TableIndex;
use super::profile::{Group, Peers, Profile, grouping, groups, is_active, values};
use super::reasons::{Explainer, Reason};
use super::scorers::{CaseScorer, LocatedScores, Scorer, marks_of};
use super::{DetectOptions, Detection, memory};
use crate::log::Log;
use crate::{Progress, Result};

/// With fewer cases than this in a baseline, finding nothing says little.
const SMALL_BASELINE: usize = 300;

/// The cases of one group, and what was made of each.
struct Judged<'a> {
    peers: &'a Peers,
    cases: Vec<usize>,
    scores: Vec<LocatedScores>,
    case_scores: Vec<CaseScore>,
}

/// The cases of `log` in the terms of `profile`.
pub(super) fn encoded_against<'a>(log: &'a Log, profile: &Profile) -> EncodedLog<'a> {
    let mut encoded = EncodedLog::new(log, &profile.vocabulary);
    if let Some(predictor) = profile.memory.as_ref().and_then(|network| memory::load(network, &profile.vocabulary)) {
        memory::apply(&mut encoded, &profile.vocabulary, &predictor);
    }
    encoded
}

/// The cases in each group of `profile`, given their `values` of its attribute.
pub(super) fn members(log: &Log, values: &[Option<Cow<str>>], profile: &Profile) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); profile.groups.len()];
    for (case, value) in values.iter().enumerate() {
        members[profile.group_of(value.as_deref())].extend(is_active(log, case).then_some(case));
    }
    members
}

pub(super) fn scores(encoded: &EncodedLog, peers: &Peers, cases: &[usize]) -> Vec<LocatedScores> {
    let normal = peers.normal();
    let score = |cases: &[usize]| {
        let mut case_scorer = CaseScorer::new(&peers.layout);
        cases.iter().map(|&case| case_scorer.score(&peers.layout, &normal, &encoded.trace(case))).collect::<Vec<_>>()
    };
    cases.par_chunks(cases.len() / 64 + 16).flat_map_iter(score).collect()
}

/// The reason that `scorer` gives for a case, with events of the log for its steps.
pub(super) fn reason(
    encoded: &EncodedLog,
    explainer: &Explainer,
    case: usize,
    scores: &LocatedScores,
    scorer: Scorer,
) -> Reason {
    let start = encoded.events(case).start;
    let mut reason = explainer.explain(
        &encoded.trace(case),
        scorer,
        scores.at[scorer as usize] as usize,
        &(encoded.with_passive, start),
    );
    reason.steps.iter_mut().for_each(|step| *step = encoded.with_passive.of_active(start + *step).index());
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
    let (encoded, members) =
        (encoded_against(log, profile), members(log, &values(log, profile.group_by.as_deref())?, profile));
    let judge = |(peers, cases): (&'a Peers, Vec<usize>)| {
        let scores = scores(&encoded, peers, &cases);
        let case_scores =
            against_baseline(&peers.scores, &marks_of(&scores), options.false_alarms, profile.groups.len());
        Judged { peers, cases, scores, case_scores }
    };
    let judged: Vec<Judged> =
        profile.groups.par_iter().zip(members).filter(|(_, cases)| !cases.is_empty()).map(judge).collect();
    progress.step(0)?;
    Ok(conclude(&encoded, &profile.vocabulary, &judged, true, profile.group_by(), options))
}

pub(super) fn alone(log: &Log, options: &DetectOptions, progress: &dyn Progress) -> Result<Detection> {
    let (vocabulary, false_share) = (Vocabulary::of(log), options.false_alarms);
    let mut encoded = EncodedLog::new(log, &vocabulary);
    if options.profile.lstm {
        memory::learn(&mut encoded, &vocabulary, options.profile.seed, progress)?;
    }
    let judge = |Group { mut cases, own, .. }: Group| {
        let traces: Vec<Trace> = cases.iter().map(|&case| encoded.trace(case)).collect();
        let layout = TableIndex::of(&traces, &vocabulary);
        let judge_by = |trusted: &[bool], exceptions: &[bool]| {
            let (scores, tally) = held_out(&layout, &traces, |case| trusted[case], |_| true);
            (among_themselves(&scores, exceptions, false_share), scores, tally)
        };
        let (mut case_scores, mut scores, mut tally) = judge_by(&vec![true; traces.len()], &[]);
        // Cases that are odd in the same way mask each other, so the outliers and the exceptions are struck
        // off and all are judged again. Striking off a whole excess would also take out what is rare and normal.
        if !case_scores.iter().any(|case_score| case_score.in_excess) {
            let threshold = outlier_threshold(case_scores.iter().map(|case_score| case_score.surprise), false_share);
            let exceptions = exceptions(&traces, layout.grams.symbol_count());
            let trusts =
                |(case_score, is_exception): (&CaseScore, &bool)| case_score.surprise < threshold && !is_exception;
            let trusted: Vec<bool> = case_scores.iter().zip(&exceptions).map(trusts).collect();
            if trusted.contains(&false) {
                (case_scores, scores, tally) = judge_by(&trusted, &exceptions);
            }
        }
        cases.truncate(own);
        case_scores.truncate(own);
        (Peers { name: None, layout, tally, scores: Vec::new(), peaks: Vec::new() }, (cases, scores, case_scores))
    };
    let group_by = grouping(log, options.profile.group_by.as_deref());
    let groups = groups(log, group_by.as_deref())?;
    let (peers, rest): (Vec<Peers>, Vec<_>) = groups.into_par_iter().filter(|group| group.own > 0).map(judge).unzip();
    let judged = peers.iter().zip(rest).map(|(peers, (cases, scores, case_scores))| Judged {
        peers,
        cases,
        scores,
        case_scores,
    });
    progress.step(0)?;
    Ok(conclude(&encoded, &vocabulary, &judged.collect::<Vec<_>>(), false, group_by.as_deref(), options))
}

fn conclude(
    encoded: &EncodedLog,
    vocabulary: &Vocabulary,
    judged: &[Judged],
    has_baseline: bool,
    group_by: Option<&str>,
    options: &DetectOptions,
) -> Detection {
    let case_scores: Vec<&[CaseScore]> = judged.iter().map(|group| &group.case_scores[..]).collect();
    let ruled = judged.iter().zip(decisions(&case_scores, has_baseline, options.false_alarms)).flat_map(
        |(group, decisions)| {
            let explainer = Explainer::new(vocabulary, group.peers);
            let explain = |((&case, scores), decision): ((&usize, &LocatedScores), Decision)| {
                (
                    case,
                    decision,
                    decision.scorer.map(|scorer| Box::new(reason(encoded, &explainer, case, scores, scorer))),
                )
            };
            group.cases.par_iter().zip(&group.scores).zip(decisions).with_min_len(256).map(explain).collect::<Vec<_>>()
        },
    );
    Detection::of(encoded.log.case_count(), ruled, group_by)
}
