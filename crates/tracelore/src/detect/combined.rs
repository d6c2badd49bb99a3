//! The default detector: all views, judged together.

use rayon::prelude::*;

use super::findings::Findings;
use super::held_out::held_out;
use super::judge::{Judgement, against_baseline, among_themselves, by_pattern, glaring_from};
use super::memory;
use super::normal::Layout;
use super::profile::{Group, Peers, Profile, grouping, groups, is_active, values};
use super::reasons::Reasoner;
use super::tape::{Tape, Trace, Vocabulary};
use super::views::{Marks, Scorer, Scores};
use super::{DetectOptions, Detection, Verdict};
use crate::log::Log;
use crate::{Progress, Result};

/// This many of the oddest cases get a reason even if they are not unusual.
const EXPLAINED: usize = 10;
const LEAST_NOTABLE: f64 = 2.5;
/// With fewer cases than this in a baseline, finding nothing says little.
const SMALL_BASELINE: usize = 300;

/// The cases of one group, and what was made of each.
struct Judged<'a> {
    peers: &'a Peers,
    cases: Vec<usize>,
    scores: Vec<Scores>,
    judgements: Vec<Judgement>,
}

fn marks_of(scores: &[Scores]) -> Vec<Marks> {
    scores.iter().map(|scores| scores.marks).collect()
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
    let mut tape = Tape::new(log, &profile.vocabulary);
    if let Some(predictor) = profile.memory.as_ref().and_then(|network| memory::load(network, &profile.vocabulary)) {
        memory::apply(&mut tape, &profile.vocabulary, &predictor);
    }
    let mut members = vec![Vec::new(); profile.groups.len()];
    for (case, value) in values(log, profile.group_by.as_deref())?.into_iter().enumerate() {
        members[profile.group_of(value)].extend(is_active(log, case).then_some(case));
    }
    let judge = |(peers, cases): (&'a Peers, Vec<usize>)| {
        let Peers { layout, scores: baseline, .. } = peers;
        let normal = peers.normal();
        let score = |cases: &[usize]| {
            let mut scorer = Scorer::new(layout);
            cases.iter().map(|&case| scorer.score(layout, &normal, &tape.trace(case))).collect::<Vec<_>>()
        };
        let scores: Vec<Scores> = cases.par_chunks(cases.len() / 64 + 16).flat_map_iter(score).collect();
        let judgements = against_baseline(baseline, &marks_of(&scores), options.false_alarms, profile.groups.len());
        Judged { peers, cases, scores, judgements }
    };
    let judged: Vec<Judged> =
        profile.groups.par_iter().zip(members).filter(|(_, cases)| !cases.is_empty()).map(judge).collect();
    progress.step(0)?;
    Ok(Detection { group_by: profile.group_by.clone(), ..conclude(&tape, &profile.vocabulary, &judged, true, options) })
}

pub(super) fn alone(log: &Log, options: &DetectOptions, progress: &dyn Progress) -> Result<Detection> {
    let (vocabulary, false_share) = (Vocabulary::of(log), options.false_alarms);
    let mut tape = Tape::new(log, &vocabulary);
    if options.profile.lstm {
        memory::learn(&mut tape, &vocabulary, progress)?;
    }
    let judge = |Group { mut cases, own, .. }: Group| {
        let traces: Vec<Trace> = cases.iter().map(|&case| tape.trace(case)).collect();
        let layout = Layout::of(&traces, &vocabulary);
        let mut scores = held_out(&layout, &traces, |_| true);
        let mut judgements = among_themselves(&marks_of(&scores), false_share);
        // Cases that are odd in the same way vouch for each other, so the glaring ones are struck off and all are
        // judged again. Striking off a whole crowd would also take out what is rare and normal.
        let glaring = glaring_from(judgements.iter().map(|judgement| judgement.surprise), false_share);
        let has_crowd = judgements.iter().any(|judgement| judgement.in_crowd);
        let trusted: Vec<bool> = judgements.iter().map(|judgement| has_crowd || judgement.surprise < glaring).collect();
        if trusted.contains(&false) {
            scores = held_out(&layout, &traces, |case| trusted[case]);
            judgements = among_themselves(&marks_of(&scores), false_share);
        }
        let tally = layout.tally(traces.iter().zip(trusted).filter(|(_, trusted)| *trusted).map(|(trace, _)| trace));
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
    Ok(Detection { group_by, ..conclude(&tape, &vocabulary, &judged.collect::<Vec<_>>(), false, options) })
}

fn conclude(
    tape: &Tape,
    vocabulary: &Vocabulary,
    judged: &[Judged],
    has_baseline: bool,
    options: &DetectOptions,
) -> Detection {
    let all = || judged.iter().flat_map(|group| &group.judgements);
    let surprises = if has_baseline { by_pattern(all()) } else { all().map(|judgement| judgement.surprise).collect() };
    let glaring = glaring_from(surprises.into_iter(), options.false_alarms);
    let mut highest: Vec<f64> = all().map(|judgement| judgement.score).collect();
    let notable = if highest.len() > EXPLAINED {
        *highest.select_nth_unstable_by(EXPLAINED, |one, other| other.total_cmp(one)).1
    } else {
        0.0
    };
    let (mut verdicts, mut findings) = (vec![Verdict::default(); tape.log.case_count()], Findings::default());
    for Judged { peers, cases, scores, judgements } in judged {
        let has_crowd = judgements.iter().any(|judgement| judgement.in_crowd);
        let reasoner = Reasoner::new(vocabulary, peers);
        let verdict = |((&case, scores), judgement): ((&usize, &Scores), &Judgement)| {
            // Among a crowd the procedure would let in its share of normal cases, which the crowd's edge keeps out.
            let is_glaring = judgement.surprise
                >= if has_crowd { (2.0 * judgements.len() as f64 / options.false_alarms).ln() } else { glaring };
            let unusual = judgement.in_crowd || is_glaring;
            let reason = (unusual || judgement.score > notable.max(LEAST_NOTABLE)).then(|| {
                reasoner.explain(
                    &tape.trace(case),
                    judgement.view,
                    scores.at[judgement.view as usize] as usize,
                    &(tape.log, tape.events(case).start),
                )
            });
            (judgement.score, unusual, reason.map(Box::new))
        };
        let made: Vec<_> = cases.par_iter().zip(scores).zip(judgements).with_min_len(256).map(verdict).collect();
        for (&case, (score, unusual, reason)) in cases.iter().zip(made) {
            verdicts[case] = Verdict { score: score.max(0.0), unusual, ..Verdict::default() };
            if let Some(reason) = reason {
                let start = tape.events(case).start;
                verdicts[case].odd_events = reason.steps.iter().map(|step| start + step).collect();
                (verdicts[case].reason, verdicts[case].title) = (reason.text, reason.title.clone());
                if unusual {
                    findings.add(reason.kind, reason.title, case);
                }
            }
        }
    }
    Detection::new(verdicts, findings)
}
