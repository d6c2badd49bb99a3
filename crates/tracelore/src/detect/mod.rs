//! Finding the cases that are unusual, and saying why.

mod box_plot;

use crate::log::Log;
use crate::stats::BoxPlot;
use crate::words::named_enum;
use crate::{Progress, Result, Table};

named_enum! {
    /// A way of scoring cases and drawing the line.
    #[derive(Default)]
    pub enum DetectMethod {
        /// The thesis's: mean log-probability per event under a first-order chain, against a box plot's fence.
        #[default]
        BoxPlot = "box-plot",
    }
}

/// How to look for unusual cases.
#[derive(Clone, Debug, Default)]
pub struct DetectOptions {
    /// The detector.
    pub method: DetectMethod,
    /// The log-probability per event below which a case is unusual, in place of the fence. Its sign is ignored.
    pub threshold: Option<f64>,
}

/// What was found about one case.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// Higher is odder.
    pub score: f64,
    /// Whether the score is past the threshold.
    pub unusual: bool,
    /// Why, in plain words. Empty unless the case is unusual.
    pub reason: String,
    /// The events that stand out, the oddest first. Empty unless the case is unusual.
    pub odd_events: Vec<usize>,
}

/// The verdicts on a log's cases.
#[derive(Clone, Debug)]
pub struct Detection {
    /// One for each case, in the log's order.
    pub verdicts: Vec<Verdict>,
    /// The spread of log-probability per event among the baseline's cases.
    pub box_plot: BoxPlot,
    /// The log-probability per event below which a case is unusual.
    pub threshold: f64,
}

/// Judges the cases of `log` against those of `baseline`, or against each other.
pub fn detect(
    log: &Log,
    baseline: Option<&Log>,
    options: &DetectOptions,
    progress: &dyn Progress,
) -> Result<Detection> {
    match options.method {
        DetectMethod::BoxPlot => box_plot::detect(log, baseline, options.threshold, progress),
    }
}

impl Detection {
    /// The unusual cases, the oddest first.
    pub fn ranked(&self) -> Vec<usize> {
        let mut cases: Vec<usize> = (0..self.verdicts.len()).filter(|&case| self.verdicts[case].unusual).collect();
        cases.sort_by(|&one, &other| self.verdicts[other].score.total_cmp(&self.verdicts[one].score));
        cases
    }

    /// A row for each case of `log`, which must be the log that was judged.
    pub fn table<'a>(&'a self, log: &'a Log) -> Table<'a> {
        let rows = self.verdicts.iter().enumerate().map(|(case, verdict)| {
            let unusual = if verdict.unusual { "true" } else { "false" };
            vec![log.case_name(case).into(), verdict.score.into(), unusual.into(), verdict.reason.as_str().into()]
        });
        Table::new(&["case", "score", "unusual", "reason"], rows)
    }
}
