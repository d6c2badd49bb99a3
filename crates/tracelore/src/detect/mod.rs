//! Finding the cases that are unusual, and saying why.
//!
//! Normal behaviour is counted in `normal`, `scorers` score a case against it, `judge` draws the line, and `reasons`
//! puts it in words. A [`Profile`] stores a baseline for all this, and a [`Monitor`] applies it to a stream.
//!
//! ```
//! use tracelore::Silent;
//! use tracelore::formats::{ReadOptions, read_from};
//! use tracelore::detect::{Baseline, DetectOptions, detect};
//!
//! let read = |text: &str| read_from("jobs", text.as_bytes(), &ReadOptions::default(), &Silent);
//! let (normal, today) = (read(&"open read close\n".repeat(500))?, read("open read close\nopen crash close\n")?);
//! let found = detect(&today, Baseline::Log(&normal), &DetectOptions::default(), &Silent)?;
//! assert!(!found.verdicts[0].unusual && found.verdicts[1].reason.starts_with("crash"));
//! # Ok::<(), tracelore::Error>(())
//! ```

mod baseline;
pub(crate) mod box_plot;
mod combined;
mod decision;
mod encoded;
mod exceptions;
mod findings;
mod held_out;
mod judge;
mod labels;
mod memory;
mod monitor;
mod normal;
mod profile;
mod reasons;
mod scorers;
pub(crate) mod sharded;
mod wording;

use std::fmt;

pub use baseline::{Baseline, OwnedBaseline};
pub(crate) use box_plot::Spread;
pub use findings::{Finding, Oddity};
pub use labels::{Accuracy, read_labels};
pub use monitor::{Alert, Event, Monitor, MonitorOptions};
pub use profile::{Profile, ProfileOptions};
pub(crate) use reasons::Reason;
pub(crate) use scorers::Scorer;

use crate::log::{EventId, Log};
use crate::words::{count, named_enum, printable, thousands};
use crate::{Error, Progress, Result, Table};
use findings::Findings;

const BAD_SHARE: &str = "the share of false alarms must be between 0 and 1, such as 0.05 or 5%";

named_enum! {
    /// A way of scoring cases and drawing the line.
    #[derive(Default)]
    pub enum DetectMethod {
        /// Order, timing, counts, endings, novelty and causes together, with control of false alarms.
        #[default]
        Combined = "combined",
        /// The thesis's: mean log-probability per event under a first-order chain, against a box plot's fence.
        BoxPlot = "box-plot",
    }
}

/// How to look for unusual cases.
#[derive(Clone, Debug)]
pub struct DetectOptions {
    /// The detector.
    pub method: DetectMethod,
    /// The share of flagged cases that may be false alarms.
    pub false_alarms: f64,
    /// How normal behaviour is learned, unless a profile has it.
    pub profile: ProfileOptions,
    /// For the box plot, the log-probability per event below which a case is unusual. Its sign is ignored.
    pub threshold: Option<f64>,
}

impl Default for DetectOptions {
    fn default() -> Self {
        Self { method: DetectMethod::default(), false_alarms: 0.1, profile: ProfileOptions::default(), threshold: None }
    }
}

/// What was found about one case.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// Higher is odder.
    pub score: f64,
    /// Whether it is flagged.
    pub unusual: bool,
    /// What is oddest about it, in plain words. Empty unless the case is unusual or among the ten oddest.
    pub reason: String,
    /// The same in a phrase, which it shares with cases that are odd in the same way.
    pub title: String,
    /// The events that the reason points to, the oddest first.
    pub odd_events: Vec<EventId>,
}

/// The verdicts on a log's cases. It prints as a count and the findings.
#[derive(Clone, Debug)]
pub struct Detection {
    /// One for each case, in the log's order.
    pub verdicts: Vec<Verdict>,
    /// The unusual cases, grouped by what is odd about them.
    pub findings: Vec<Finding>,
    /// The attribute that chose each case's peers.
    pub group_by: Option<String>,
}

/// Judges the cases of `log`.
///
/// # Errors
///
/// `Error::Usage` if the options conflict, and `Error::Unsuitable` if the baseline has no events.
pub fn detect(log: &Log, baseline: Baseline, options: &DetectOptions, progress: &dyn Progress) -> Result<Detection> {
    options.check(baseline)?;
    progress.begin("Looking for unusual cases", None);
    match (options.method, baseline) {
        (DetectMethod::BoxPlot, _) => Ok(box_plot::detect(log, baseline.log(), options.threshold, progress)?.0),
        (_, Baseline::Profile(profile)) => combined::against(log, profile, options, progress),
        (_, Baseline::Log(baseline)) => {
            // Nobody else sees this profile.
            let unmasked = ProfileOptions { keep_secrets: true, ..options.profile.clone() };
            combined::against(log, &Profile::learn(baseline, &unmasked, progress)?, options, progress)
        }
        (_, Baseline::Itself) => combined::alone(log, options, progress),
    }
}

impl DetectOptions {
    /// Reads a share of false alarms such as `0.01` or `1%`.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] if it is neither.
    pub fn parse_share(text: &str) -> Result<f64> {
        let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent.trim(), 100.0));
        number.parse().map(|number: f64| number / whole).map_err(|_| Error::Usage(BAD_SHARE.to_owned()))
    }

    pub(crate) fn check(&self, baseline: Baseline) -> Result<()> {
        let ProfileOptions { group_by, lstm, .. } = &self.profile;
        let problem = match (self.method, baseline) {
            _ if !(self.false_alarms > 0.0 && self.false_alarms < 1.0) => BAD_SHARE,
            (DetectMethod::BoxPlot, Baseline::Profile(_)) => "the box plot needs the baseline's log, not its profile",
            (DetectMethod::BoxPlot, _) if group_by.is_some() || *lstm => {
                "the box plot has no groups and no LSTM; drop ⟨group_by⟩ and ⟨lstm⟩"
            }
            (DetectMethod::Combined, _) if self.threshold.is_some() => {
                "a threshold is for ⟨method=box-plot⟩; this method has ⟨false_alarms⟩"
            }
            (_, Baseline::Profile(profile)) if group_by.is_some() && *group_by != profile.group_by => {
                "a profile's groups are fixed; give ⟨group_by⟩ when it is learned"
            }
            (_, Baseline::Profile(profile)) if *lstm && profile.memory.is_none() => {
                "this profile has no LSTM; give ⟨lstm⟩ when it is learned"
            }
            _ => return Ok(()),
        };
        Err(Error::Usage(problem.to_owned()))
    }
}

impl Detection {
    fn new(verdicts: Vec<Verdict>, findings: Findings) -> Self {
        Self { findings: findings.finish(&verdicts), verdicts, group_by: None }
    }

    /// The cases that have a reason: the unusual ones, then any others, each the oddest first.
    pub fn ranked(&self) -> Vec<usize> {
        let mut cases: Vec<usize> =
            (0..self.verdicts.len()).filter(|&case| !self.verdicts[case].reason.is_empty()).collect();
        cases.sort_by(|&one, &other| {
            let (one, other) = (&self.verdicts[one], &self.verdicts[other]);
            other.unusual.cmp(&one.unusual).then(other.score.total_cmp(&one.score))
        });
        cases
    }

    /// Replaces `from` by `to` in all its wording.
    pub(crate) fn reword(&mut self, from: &str, to: &str) {
        let of_verdicts = self.verdicts.iter_mut().flat_map(|verdict| [&mut verdict.reason, &mut verdict.title]);
        let texts = of_verdicts.chain(self.findings.iter_mut().map(|finding| &mut finding.title));
        texts.filter(|text| text.contains(from)).for_each(|text| *text = text.replace(from, to));
    }

    /// The odd events of the unusual cases.
    pub fn odd_events(&self) -> impl Iterator<Item = EventId> {
        self.verdicts.iter().filter(|verdict| verdict.unusual).flat_map(|verdict| verdict.odd_events.iter().copied())
    }

    /// How many cases are unusual, in a sentence.
    pub(crate) fn headline(&self) -> String {
        let all = count(self.verdicts.len(), "case");
        match self.findings.iter().map(|finding| finding.cases.len()).sum() {
            0_usize => format!("Nothing is unusual in the {all}."),
            1 => format!("1 of the {all} is unusual."),
            found => format!("{} of the {all} are unusual.", thousands(found)),
        }
    }

    /// A row for each case of `log`, which must be the log that was judged.
    pub fn table<'a>(&'a self, log: &'a Log) -> Table<'a> {
        self.rows(log, self.verdicts.len(), |case| case)
    }

    /// The same for the unusual cases alone, the oddest first.
    pub fn unusual_table<'a>(&'a self, log: &'a Log) -> Table<'a> {
        let cases = self.ranked();
        self.rows(log, cases.partition_point(|&case| self.verdicts[case].unusual), move |rank| cases[rank])
    }

    fn rows<'a>(
        &'a self,
        log: &'a Log,
        count: usize,
        case_at: impl Fn(usize) -> usize + Send + Sync + 'a,
    ) -> Table<'a> {
        let mut titles = vec![None; self.verdicts.len()];
        for finding in &self.findings {
            finding.cases.iter().for_each(|&case| titles[case] = Some(finding.title.as_str()));
        }
        let has_files = log.sources().len() > 1;
        let row = move |index: usize| {
            let case = case_at(index);
            let verdict = &self.verdicts[case];
            let origin = verdict.odd_events.first().filter(|_| verdict.unusual).and_then(|&event| log.origin(event));
            let mut row = vec![log.case_name(case).into(), verdict.score.into(), verdict.unusual.into()];
            row.extend([
                verdict.unusual.then_some(verdict.reason.as_str()).into(),
                titles[case].into(),
                origin.map(|(_, line)| line as usize).into(),
            ]);
            row.extend(has_files.then(|| origin.map(|(source, _)| source.name.as_str()).into()));
            row
        };
        let columns = ["case", "score", "unusual", "reason", "finding", "line", "file"];
        Table::by_index(&columns[..columns.len() - usize::from(!has_files)], count, row)
    }
}

impl fmt::Display for Detection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.headline())?;
        if let Some(&oddest) = self.ranked().first().filter(|_| self.findings.is_empty()) {
            writeln!(out, "The oddest, which may be chance: {}.", printable(&self.verdicts[oddest].reason))?;
        }
        let line =
            |finding: &Finding| writeln!(out, "{:>9}  {}", thousands(finding.cases.len()), printable(&finding.title));
        self.findings.iter().try_for_each(line)
    }
}
