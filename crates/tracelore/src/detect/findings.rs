//! Cases that are odd in the same way, taken together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Verdict;
use crate::words::named_enum;

/// Beyond this many findings, the smaller ones of each kind are merged.
const DISTINCT: usize = 6;

named_enum! {
    /// What about a case is odd.
    #[derive(PartialOrd, Ord)]
    pub enum Oddity {
        /// An action lacks its premise.
        Causes = "causes",
        /// An event was never seen before.
        Novelty = "novelty",
        /// Events come in an unexpected order.
        Order = "order",
        /// It stops where cases do not stop.
        Ending = "ending",
        /// Its delays are too long or too short.
        Timing = "timing",
        /// It has too many or too few of an event.
        Counts = "counts",
    }
}

/// Unusual cases that have something in common.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What about them is odd.
    pub kind: Oddity,
    /// What they have in common, in a phrase.
    pub title: String,
    /// Whether it holds several small findings of one kind.
    pub is_mixed: bool,
    /// The cases, the oddest first.
    pub cases: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Findings(BTreeMap<(Oddity, String), Vec<usize>>);

impl Findings {
    pub fn add(&mut self, kind: Oddity, title: String, case: usize) {
        self.0.entry((kind, title)).or_default().push(case);
    }

    /// The largest first, and those that were merged last.
    pub fn finish(self, verdicts: &[Verdict]) -> Vec<Finding> {
        let mut all: Vec<Finding> =
            self.0.into_iter().map(|((kind, title), cases)| Finding { kind, title, is_mixed: false, cases }).collect();
        all.sort_by_key(|finding| Reverse(finding.cases.len()));
        let mut small = all.split_off(all.len().min(DISTINCT));
        small.sort_by_key(|finding| finding.kind);
        all.extend(small.chunk_by(|one, other| one.kind == other.kind).map(|alike| {
            let title = match alike[0].kind {
                _ if alike.len() == 1 => &alike[0].title,
                Oddity::Causes => "various actions lack a cause",
                Oddity::Novelty => "various events never seen before",
                Oddity::Order => "various events out of their usual order",
                Oddity::Ending => "various unusual endings",
                Oddity::Timing => "various unusual delays",
                Oddity::Counts => "unusual numbers of various events",
            };
            Finding {
                kind: alike[0].kind,
                title: title.to_owned(),
                is_mixed: alike.len() > 1,
                cases: alike.iter().flat_map(|finding| finding.cases.clone()).collect(),
            }
        }));
        for finding in &mut all {
            finding
                .cases
                .sort_by(|&one, &other| verdicts[other].score.total_cmp(&verdicts[one].score).then(one.cmp(&other)));
        }
        all
    }
}
