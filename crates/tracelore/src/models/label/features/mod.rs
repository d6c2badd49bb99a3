//! The one feature extractor: fields are coded as ids, and templates combine ids near an event into features.

mod coding;
mod defaults;
mod dictionary;
mod sheet;
mod templates;

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(super) use defaults::{Reach, usual_fields};
pub(super) use dictionary::{Dictionary, Ids};
pub(super) use sheet::{Field, Sheet};
pub use templates::Templates;
pub(super) use templates::{MAX_OFFSET, Template};
pub(super) use tracelore_network::NONE;

use super::examples::Stretch;
use coding::{Coded, Coding};

/// A block holds at least this many events, which spreads the cost of setting it up.
const BLOCK_EVENTS: usize = 512;

/// All the features that a labeller knows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Features {
    pub fields: Vec<Field>,
    codings: Vec<Coding>,
    /// Those that bear on a label alone.
    pub unary: Dictionary,
    /// Those that bear on it together with an earlier label or a state.
    pub paired: Dictionary,
}

/// The features of a few stretches, whose events are numbered from 0.
pub(super) struct Block {
    /// The events of each stretch.
    pub runs: Vec<Range<usize>>,
    /// For each event, how many come before it in its stretch, and whether that starts a case.
    pub places: Vec<(u32, bool)>,
    pub unary: Ids,
    pub paired: Ids,
    /// Empty unless it is to be learned from.
    pub truth: Vec<u8>,
}

impl Block {
    pub fn len(&self) -> usize {
        self.places.len()
    }
}

/// `stretches` in groups that make a block each, smaller than usual if there is `room` for few events.
pub(super) fn grouped(stretches: &[Stretch], room: usize) -> Vec<&[Stretch]> {
    let (mut groups, mut start, mut events) = (Vec::new(), 0, 0);
    for (at, stretch) in stretches.iter().enumerate() {
        events += stretch.events.len();
        if events >= BLOCK_EVENTS.min(room) || at + 1 == stretches.len() {
            groups.push(&stretches[start..=at]);
            (start, events) = (at + 1, 0);
        }
    }
    groups
}

/// A log's fields, coded as some [`Features`] know them.
pub(super) struct Extractor<'a> {
    features: &'a Features,
    coded: Vec<Coded<'a>>,
}

impl Features {
    /// The features that `templates` give at least `fewest` times in `stretches`, first the unary and then the paired.
    pub fn fit(
        sheet: &Sheet,
        truth: &[u8],
        stretches: &[Stretch],
        templates: [Vec<Template>; 2],
        fewest: [u32; 2],
    ) -> Self {
        let codings: Vec<Coding> = (sheet.fields.par_iter().zip(&sheet.values))
            .map(|(field, values)| Coding::fit(field, values, truth, stretches))
            .collect();
        let coded = Coded::all(&codings, sheet);
        let [unary, paired] = templates;
        let (unary, paired) = (
            Dictionary::fit(unary, &coded, stretches, fewest[0]),
            Dictionary::fit(paired, &coded, stretches, fewest[1]),
        );
        Self { fields: sheet.fields.clone(), codings, unary, paired }
    }

    /// `sheet` must have these features' fields.
    pub fn extractor<'a>(&'a self, sheet: &'a Sheet) -> Extractor<'a> {
        Extractor { features: self, coded: Coded::all(&self.codings, sheet) }
    }

    /// What each unary and each paired feature is called.
    pub fn names(&self) -> [Vec<String>; 2] {
        [&self.unary, &self.paired].map(|dictionary| dictionary.names(|field, id| self.codings[field].name(id)))
    }

    pub fn is_sound(&self) -> bool {
        self.fields.len() == self.codings.len()
            && self.codings.iter().all(Coding::is_sound)
            && [&self.unary, &self.paired].iter().all(|dictionary| dictionary.is_sound(self.fields.len()))
    }
}

impl Extractor<'_> {
    /// `truth` is empty, or has the label of each event of the log.
    pub fn block(&self, stretches: &[Stretch], truth: &[u8]) -> Block {
        let (mut runs, mut places) = (Vec::new(), Vec::new());
        for Stretch { case, events } in stretches {
            runs.push(places.len()..places.len() + events.len());
            places.extend((0..events.len() as u32).map(|before| (before, events.start == case.start)));
        }
        let [unary, paired] =
            [&self.features.unary, &self.features.paired].map(|dictionary| dictionary.ids(&self.coded, stretches));
        let truth =
            stretches.iter().filter_map(|stretch| truth.get(stretch.events.clone())).flatten().copied().collect();
        Block { runs, places, unary, paired, truth }
    }
}
