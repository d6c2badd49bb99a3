//! From scores to verdicts: which cases are flagged, and which get a reason.

use super::findings::Findings;
use super::judge::{CaseScore, by_pattern, outlier_threshold};
use super::reasons::Reason;
use super::scorers::Scorer;
use super::{Detection, Verdict};
use crate::log::EventId;

/// This many of the oddest cases get a reason even if they are not unusual.
const EXPLAINED: usize = 10;
const LEAST_NOTABLE: f64 = 2.5;

/// A verdict that has yet to be put in words.
#[derive(Clone, Copy, Default)]
pub(crate) struct Decision {
    pub score: f64,
    pub unusual: bool,
    /// The scorer to take its reason from, if it is to have one.
    pub scorer: Option<Scorer>,
}

/// The decisions on the cases of all `groups`.
pub(super) fn decisions(groups: &[&[CaseScore]], has_baseline: bool, false_share: f64) -> Vec<Vec<Decision>> {
    let all = || groups.iter().copied().flatten();
    let surprises =
        if has_baseline { by_pattern(all()) } else { all().map(|case_score| case_score.surprise).collect() };
    let threshold = outlier_threshold(surprises.into_iter(), false_share);
    let mut highest: Vec<f64> = all().map(|case_score| case_score.score).collect();
    let notable = if highest.len() > EXPLAINED {
        *highest.select_nth_unstable_by(EXPLAINED, |one, other| other.total_cmp(one)).1
    } else {
        0.0
    };
    let of_group = |case_scores: &&[CaseScore]| {
        // Among an excess the procedure would let in its share of normal cases, which the excess's edge keeps out.
        let has_excess = case_scores.iter().any(|case_score| case_score.in_excess);
        let threshold = if has_excess { (2.0 * case_scores.len() as f64 / false_share).ln() } else { threshold };
        let decision = |&CaseScore { score, surprise, in_excess, scorer, .. }: &CaseScore| {
            let unusual = in_excess || surprise >= threshold;
            Decision {
                score: score.max(0.0),
                unusual,
                scorer: (unusual || score > notable.max(LEAST_NOTABLE)).then_some(scorer),
            }
        };
        case_scores.iter().map(decision).collect()
    };
    groups.iter().map(of_group).collect()
}

impl Detection {
    /// The detection in so many cases, given the decision and any reason on some. A reason's steps are events of the log.
    pub(crate) fn of(
        cases: usize,
        ruled: impl Iterator<Item = (usize, Decision, Option<Box<Reason>>)>,
        group_by: Option<&str>,
    ) -> Self {
        let (mut verdicts, mut findings) = (vec![Verdict::default(); cases], Findings::default());
        for (case, Decision { score, unusual, .. }, reason) in ruled {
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
