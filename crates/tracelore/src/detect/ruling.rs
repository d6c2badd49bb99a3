//! From judgements to verdicts: which cases are flagged, and which get a reason.

use super::findings::Findings;
use super::judge::{Judgement, by_pattern, glaring_from};
use super::reasons::Reason;
use super::views::View;
use super::{Detection, Verdict};
use crate::log::EventId;

/// This many of the oddest cases get a reason even if they are not unusual.
const EXPLAINED: usize = 10;
const LEAST_NOTABLE: f64 = 2.5;

/// A verdict that has yet to be put in words.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ruling {
    pub score: f64,
    pub unusual: bool,
    /// The view to take its reason from, if it is to have one.
    pub view: Option<View>,
}

/// The rulings on the cases of all `groups`.
pub(super) fn rulings(groups: &[&[Judgement]], has_baseline: bool, false_share: f64) -> Vec<Vec<Ruling>> {
    let all = || groups.iter().copied().flatten();
    let surprises = if has_baseline { by_pattern(all()) } else { all().map(|judgement| judgement.surprise).collect() };
    let glaring = glaring_from(surprises.into_iter(), false_share);
    let mut highest: Vec<f64> = all().map(|judgement| judgement.score).collect();
    let notable = if highest.len() > EXPLAINED {
        *highest.select_nth_unstable_by(EXPLAINED, |one, other| other.total_cmp(one)).1
    } else {
        0.0
    };
    let of_group = |judgements: &&[Judgement]| {
        // Among a crowd the procedure would let in its share of normal cases, which the crowd's edge keeps out.
        let has_crowd = judgements.iter().any(|judgement| judgement.in_crowd);
        let glaring = if has_crowd { (2.0 * judgements.len() as f64 / false_share).ln() } else { glaring };
        let ruling = |&Judgement { score, surprise, in_crowd, view, .. }: &Judgement| {
            let unusual = in_crowd || surprise >= glaring;
            Ruling {
                score: score.max(0.0),
                unusual,
                view: (unusual || score > notable.max(LEAST_NOTABLE)).then_some(view),
            }
        };
        judgements.iter().map(ruling).collect()
    };
    groups.iter().map(of_group).collect()
}

impl Detection {
    /// The detection in so many cases, given the ruling and any reason on some. A reason's steps are events of the log.
    pub(crate) fn of(
        cases: usize,
        ruled: impl Iterator<Item = (usize, Ruling, Option<Box<Reason>>)>,
        group_by: Option<&str>,
    ) -> Self {
        let (mut verdicts, mut findings) = (vec![Verdict::default(); cases], Findings::default());
        for (case, Ruling { score, unusual, .. }, reason) in ruled {
            verdicts[case] = Verdict { score, unusual, ..Verdict::default() };
            if let Some(Reason { kind, title, text, steps }) = reason.map(|reason| *reason) {
                verdicts[case] = Verdict {
                    score,
                    unusual,
                    reason: text,
                    title: title.clone(),
                    odd_events: steps.into_iter().map(EventId::new).collect(),
                };
                if unusual {
                    findings.add(kind, title, case);
                }
            }
        }
        Self { group_by: group_by.map(str::to_owned), ..Self::new(verdicts, findings) }
    }
}
