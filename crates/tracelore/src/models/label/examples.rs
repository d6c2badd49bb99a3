//! The labelled events of a log, as stretches that can be sampled and held out.

use std::ops::Range;

use rand::seq::SliceRandom;

use super::features::{Field, Sheet};
use crate::log::{Format, Log};
use crate::stats::seeded;
use crate::words::{case_twins, count, quoted, thousands};
use crate::{Error, Progress, Result};

pub(super) const MAX_LABELS: usize = tracelore_lattice::MAX_STATES;
/// What people and programs write for no label.
const UNKNOWN: [&str; 7] = ["", "?", "NA", "N/A", "#N/A", "NaN", "null"];

/// Consecutive events of one case.
#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub case: Range<usize>,
    pub events: Range<usize>,
}

impl Stretch {
    /// Equal parts of at most `length` events.
    pub fn pieces(&self, length: usize) -> impl Iterator<Item = Self> {
        let count = self.events.len().div_ceil(length);
        let cut = move |piece: usize| self.events.start + self.events.len() * piece / count;
        (0..count).map(move |piece| Self { case: self.case.clone(), events: cut(piece)..cut(piece + 1) })
    }
}

pub(super) fn event_count(stretches: &[Stretch]) -> usize {
    stretches.iter().map(|stretch| stretch.events.len()).sum()
}

pub(super) fn is_label(text: &str) -> bool {
    !UNKNOWN.contains(&text)
}

/// Whether `labels` mark chunks, as `B-NP`, `I-NP` and `O` do.
pub(super) fn are_chunk_tags(labels: &[String]) -> bool {
    labels.iter().all(|label| label == "O" || label.starts_with("B-") || label.starts_with("I-"))
}

pub(super) struct Examples {
    /// The attribute that holds the labels.
    pub column: String,
    /// Sorted.
    pub labels: Vec<String>,
    /// Each event's index in `labels`, which means nothing outside `stretches`.
    pub truth: Vec<u8>,
    pub stretches: Vec<Stretch>,
}

fn label_column(log: &Log, asked: Option<&str>) -> Result<String> {
    let is_conll = log.reading().is_some_and(|reading| reading.format == Format::Conll);
    let name = asked.or(log.attribute_names().last().filter(|_| is_conll)).unwrap_or("label");
    let found = log.attribute_index(name).ok().and_then(|index| log.attribute_names().nth(index));
    found.map(str::to_owned).ok_or_else(|| {
        let others: Vec<String> = log.attribute_names().take(30).map(quoted).collect();
        let choice = if others.is_empty() { String::new() } else { format!(", from {}", others.join(", ")) };
        Error::Unsuitable(format!("no event has a label in {}; name their column with ⟨label⟩{choice}", quoted(name)))
    })
}

impl Examples {
    pub fn of(log: &Log, column: Option<&str>, progress: &dyn Progress) -> Result<Self> {
        let column = label_column(log, column)?;
        let values = Sheet::read(log, vec![Field::Attribute(column.clone())])?.values.remove(0);
        let mut labels: Vec<String> = values.words.iter().filter(|text| is_label(text)).map(str::to_owned).collect();
        labels.sort_unstable();
        if !(2..=MAX_LABELS).contains(&labels.len()) {
            let (column, found) = (quoted(&column), count(labels.len(), "different label"));
            let advice = if labels.len() < 2 {
                "a blank is unknown, so label ordinary events too"
            } else {
                "choose another column"
            };
            return Err(Error::Unsuitable(format!("{column} has {found}, and needs 2 to {MAX_LABELS}; {advice}")));
        }
        for [twin, label] in case_twins(labels.iter().map(String::as_str)) {
            progress.remark(&format!("{} and {} count as different labels.", quoted(twin), quoted(label)));
        }
        let index_of = |text: &str| labels.binary_search_by(|label| label.as_str().cmp(text)).ok().map(|at| at as u8);
        let indices: Vec<Option<u8>> = values.words.iter().map(index_of).collect();
        let label = |id: &u32| indices[*id as usize];
        let mut stretches = Vec::new();
        for case in log.cases() {
            let mut start = case.start;
            for run in values.ids[case.clone()].chunk_by(|one, next| label(one).is_some() == label(next).is_some()) {
                stretches
                    .extend(label(&run[0]).map(|_| Stretch { case: case.clone(), events: start..start + run.len() }));
                start += run.len();
            }
        }
        if event_count(&stretches) < log.event_count() {
            let (labelled, all) = (thousands(event_count(&stretches)), count(log.event_count(), "event"));
            progress.remark(&format!("Learning from the {labelled} of {all} that have a label."));
        }
        let truth = values.ids.iter().map(|id| label(id).unwrap_or(0)).collect();
        Ok(Self { column, labels, truth, stretches })
    }

    /// Labels × labels: how often one follows another.
    pub fn follows(&self) -> Vec<u32> {
        let mut counts = vec![0; self.labels.len().pow(2)];
        for pair in self.stretches.iter().flat_map(|stretch| self.truth[stretch.events.clone()].windows(2)) {
            counts[usize::from(pair[0]) * self.labels.len() + usize::from(pair[1])] += 1;
        }
        counts
    }
}

/// Stretches to learn from, and others to test on.
pub(super) struct Fold {
    pub train: Vec<Stretch>,
    pub test: Vec<Stretch>,
}

/// Up to five folds of a sample of `most` events: as many as it takes to hold out `tested`. Few cases are cut up.
pub(super) fn folds(stretches: &[Stretch], [most, tested]: [usize; 2], seed: u64) -> Vec<Fold> {
    const FOLDS: usize = 5;
    let size = event_count(stretches).min(most);
    let longest = (size / if stretches.len() < FOLDS { 2 * FOLDS } else { 3 }).max(8);
    let mut pieces: Vec<Stretch> =
        stretches.iter().flat_map(|stretch| stretch.pieces(longest.min(most / 20))).collect();
    pieces.shuffle(&mut seeded(seed, 0));
    let mut taken = 0;
    pieces.retain(|piece| {
        taken += piece.events.len();
        taken <= most
    });
    let count = if pieces.len() < 2 { 0 } else { FOLDS.min(pieces.len()) };
    let part = |fold: usize, is_test: bool| {
        (0..pieces.len()).filter(|at| (at % count == fold) == is_test).map(|at| pieces[at].clone()).collect()
    };
    let needed = (tested * FOLDS).div_ceil(size.max(1));
    (0..count.min(needed)).map(|fold| Fold { train: part(fold, false), test: part(fold, true) }).collect()
}
