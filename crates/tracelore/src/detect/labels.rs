//! Holding verdicts against known labels.

use std::fmt;
use std::path::Path;

use foldhash::HashMap;

use super::Detection;
use crate::log::Log;
use crate::log::label::verdict;
use crate::words::{count, plain, quoted, thousands};
use crate::{Error, Progress, Result, formats};

const LABEL_COLUMNS: [&str; 8] = ["abnormal", "anomaly", "anomalous", "isanomaly", "unusual", "odd", "label", "class"];

/// How well verdicts agree with labels. It prints as a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// The number of cases that have a label.
    pub cases: usize,
    /// The share of flagged cases that are abnormal, or 0 if none is flagged.
    pub precision: f64,
    /// The share of abnormal cases that are flagged.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// The mean precision at the rank of each abnormal case. Cases with equal scores share a rank.
    pub average_precision: f64,
}

/// Reads a table of cases and their labels, and gives for each case of `log` whether it is abnormal.
///
/// # Errors
///
/// If the file cannot be read as a table of cases and labels.
pub fn read_labels(path: &Path, log: &Log, progress: &dyn Progress) -> Result<Vec<Option<bool>>> {
    let (file, header, rows) = formats::read_small_table(path)?;
    let refuse = |line: Option<u64>, problem: String| Error::Input { file: file.clone(), line, problem };
    let named = LABEL_COLUMNS.iter().find_map(|wanted| header.iter().skip(1).position(|name| plain(name) == *wanted));
    let column = 1 + named.or((header.len() == 2).then_some(0)).ok_or_else(|| {
        refuse(None, "labels need the case in the first column, and a column called abnormal or label".to_owned())
    })?;
    let mut labels = HashMap::default();
    for (line, row) in &rows {
        let abnormal = match plain(&row[column]).as_str() {
            _ if row[column].trim().is_empty() => continue,
            "anomaly" | "anomalous" | "abnormal" | "unusual" | "odd" => Some(true),
            "normal" | "ok" => Some(false),
            _ => verdict(&row[column]),
        };
        let unclear = || {
            refuse(
                Some(*line),
                format!("{} is not a label; write 1 for abnormal and 0 for normal", quoted(&row[column])),
            )
        };
        if labels
            .insert(row[0].as_str(), abnormal.ok_or_else(unclear)?)
            .is_some_and(|earlier| Some(earlier) != abnormal)
        {
            return Err(refuse(Some(*line), format!("case {} has another label above; keep one", quoted(&row[0]))));
        }
    }
    let found: Vec<Option<bool>> = (0..log.case_count()).map(|case| labels.remove(log.case_name(case))).collect();
    if let Some(example) = labels.keys().min() {
        progress.remark(&format!(
            "The log has no case for {} of the labels, such as {}.",
            thousands(labels.len()),
            quoted(example)
        ));
    }
    match found.contains(&Some(true)) {
        true => Ok(found),
        false => Err(refuse(
            None,
            "no case of the log is labelled abnormal; check that the first column names its cases".to_owned(),
        )),
    }
}

impl Detection {
    /// The accuracy on the cases that have a label in `abnormal`, of which one at least must be true.
    pub fn accuracy(&self, abnormal: &[Option<bool>]) -> Accuracy {
        let labelled = self.verdicts.iter().zip(abnormal).filter_map(|(verdict, label)| Some((verdict, (*label)?)));
        let mut ranked: Vec<_> = labelled.collect();
        ranked.sort_by(|one, other| other.0.score.total_cmp(&one.0.score));
        let (mut seen, mut hits, mut area) = (0.0, 0.0, 0.0);
        for ties in ranked.chunk_by(|one, other| one.0.score == other.0.score) {
            let found = ties.iter().filter(|(_, abnormal)| *abnormal).count() as f64;
            (seen, hits) = (seen + ties.len() as f64, hits + found);
            area += found * hits / seen;
        }
        let flagged = || ranked.iter().filter(|(verdict, _)| verdict.unusual);
        let (caught, flagged) = (flagged().filter(|(_, abnormal)| *abnormal).count() as f64, flagged().count() as f64);
        let (precision, recall) = (caught / flagged.max(1.0), caught / hits);
        Accuracy {
            cases: ranked.len(),
            precision,
            recall,
            f1: 2.0 * caught / (flagged + hits),
            average_precision: area / hits,
        }
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { cases, precision, recall, f1, average_precision } = self;
        let cases = count(*cases, "labelled case");
        write!(
            out,
            "On {cases}: precision {precision:.3}, recall {recall:.3}, F1 {f1:.3}, average precision {average_precision:.3}."
        )
    }
}
