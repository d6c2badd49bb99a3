//! The thesis's detector (section 4.4). It looks only at the order of events.

use rayon::prelude::*;

use super::findings::{Findings, Oddity};
use super::{Detection, Verdict};
use crate::log::Log;
use crate::models::encoding::MAX_EVENT_TYPES;
use crate::models::{Endings, LearnOptions, Learner, MarkovOptions, Model, Run};
use crate::stats::BoxPlot;
use crate::words::{count, percent};
use crate::{Error, Progress, Result, Silent};

/// An event is marked only if it is less likely than this, and than the threshold.
const MARKED_BELOW: f64 = 0.1;
/// Equal cases must not be told apart by the rounding of their means.
const ROUNDING: f64 = 1e-9;

/// The mean log-probability per event of each case, and its spread among normal cases.
#[derive(Clone, Debug)]
pub(crate) struct Spread {
    /// None for a case with no events.
    pub means: Vec<Option<f64>>,
    pub box_plot: BoxPlot,
}

impl Spread {
    /// By a chain that is learned from `baseline`, or else from `log`. A `threshold` takes the place of the fence.
    pub fn of(log: &Log, baseline: Option<&Log>, threshold: Option<f64>, progress: &dyn Progress) -> Result<Self> {
        let chain = chain(baseline.unwrap_or(log), progress)?;
        Ok(Self::by(&chain.run(log, &Silent), baseline, threshold))
    }

    fn by(run: &Run, baseline: Option<&Log>, threshold: Option<f64>) -> Self {
        let means = mean_log_probabilities(run);
        let normal = baseline.map_or_else(|| means.clone(), |log| mean_log_probabilities(&run.model.run(log, &Silent)));
        let mut box_plot =
            BoxPlot::of(normal.into_iter().flatten().collect()).expect("a chain was learned from events");
        box_plot.low_fence = threshold.map_or(box_plot.low_fence, |given| -given.abs());
        Self { means, box_plot }
    }
}

fn chain(normal: &Log, progress: &dyn Progress) -> Result<Model> {
    let options = LearnOptions { endings: Endings::None, keep_secrets: true, ..LearnOptions::default() };
    Model::learn_overview(
        normal,
        &Learner::Markov(MarkovOptions { order: Some(1) }),
        &options,
        MAX_EVENT_TYPES,
        progress,
    )
}

pub(crate) fn detect(
    log: &Log,
    baseline: Option<&Log>,
    threshold: Option<f64>,
    progress: &dyn Progress,
) -> Result<(Detection, Spread)> {
    if threshold.is_some_and(|threshold| !threshold.is_finite()) {
        return Err(Error::Usage("the threshold must be a number, such as -2".to_owned()));
    }
    let chain = chain(baseline.unwrap_or(log), progress)?;
    let run = chain.run(log, progress);
    let spread = Spread::by(&run, baseline, threshold);
    let (means, threshold) = (&spread.means, spread.box_plot.low_fence);
    let empty = means.iter().filter(|mean| mean.is_none()).count();
    if empty > 0 {
        progress.remark(&format!("With no events to judge by, {} got the score 0.", count(empty, "case")));
    }
    let judge = |(case, mean): (usize, Option<f64>)| match mean {
        Some(mean) if mean < threshold - ROUNDING => Verdict { score: -mean, ..explain(&run, log, case, threshold) },
        _ => Verdict { score: -mean.unwrap_or(0.0), ..Verdict::default() },
    };
    let (verdicts, mut findings): (Vec<Verdict>, _) =
        (means.par_iter().copied().enumerate().map(judge).collect(), Findings::default());
    for (case, verdict) in verdicts.iter().enumerate().filter(|(_, verdict)| verdict.unusual) {
        findings.add(Oddity::Order, verdict.title.clone(), case);
    }
    Ok((Detection::new(verdicts, findings), spread))
}

fn mean_log_probabilities(run: &Run) -> Vec<Option<f64>> {
    let cases = run.case_terms().into_iter().zip(run.log.cases());
    cases.map(|(terms, events)| (!events.is_empty()).then(|| terms.event / events.len() as f64)).collect()
}

fn explain(run: &Run, with_passive: &Log, case: usize, threshold: f64) -> Verdict {
    let log = run.log;
    let events = log.case_events(case);
    let mut ranked: Vec<(usize, f64)> =
        events.clone().zip(run.event_terms(case).into_iter().map(|terms| terms.event)).collect();
    ranked.sort_by(|one, other| one.1.total_cmp(&other.1));
    let (oddest, ln_probability) = ranked[0];
    let marked = ranked.iter().take_while(|(event, ln)| *event == oddest || *ln < threshold.min(MARKED_BELOW.ln()));

    let when =
        if oddest == events.start { "first".to_owned() } else { format!("after {}", log.event_name(oddest - 1)) };
    let place = log.place(oddest).map_or_else(String::new, |place| format!(" ({place})"));
    let (name, chance) = (log.event_name(oddest), percent(ln_probability.exp()));
    let mut reason = format!("{name} came {when}{place}, which has a chance of {chance}");
    let usual = run.predictions(case, oddest - events.start, 1).pop();
    if let Some((event, chance)) =
        usual.and_then(|usual| Some((usual.event.filter(|&event| event != name)?, usual.probability)))
    {
        reason += &format!("; the likeliest there is {event} ({})", percent(chance));
    }
    Verdict {
        score: 0.0,
        unusual: true,
        reason,
        title: format!("{name} {when}"),
        odd_events: marked.map(|&(event, _)| with_passive.of_active(event)).collect(),
    }
}
