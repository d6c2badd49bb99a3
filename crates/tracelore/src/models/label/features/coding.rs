//! How the values of a field become ids: each word has its own, and numbers are binned.

use serde::{Deserialize, Serialize};

use super::NONE;
use super::sheet::{Field, Sheet, Values};
use super::templates::MAX_OFFSET;
use crate::models::label::examples::{Stretch, event_count};

/// Ids below this stand for places before and after a case.
const BEYOND: u32 = 2 * MAX_OFFSET as u32;
/// Numbers are cut into so many bins of like size, and then wherever the labels clearly change.
const EVEN_BINS: usize = 8;
const SPLIT_DEPTH: usize = 4;
/// Up to this many different numbers are taken as words. So are whole numbers that recur, as codes do.
const FEW_NUMBERS: usize = 16;
const MOST_CODES: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Coding {
    /// Sorted.
    Words(Vec<String>),
    /// The lower edges of all bins but the first. One more bin is for what is not a number.
    Cuts(Vec<f64>),
}

/// One field of a log, coded.
pub(super) struct Coded<'a> {
    values: &'a [u32],
    /// The id of each value.
    ids: Vec<u32>,
}

/// The different values that the events of `stretches` have, as indices into `values`.
pub(super) fn distinct(values: &Values, stretches: &[Stretch]) -> Vec<usize> {
    let mut seen = vec![false; values.numbers.len()];
    stretches.iter().flat_map(|stretch| &values.ids[stretch.events.clone()]).for_each(|&id| seen[id as usize] = true);
    (0..seen.len()).filter(|&id| seen[id]).collect()
}

/// Whether the `distinct` values, of so many `events`, are measurements.
pub(super) fn are_measurements(values: &Values, distinct: &[usize], events: usize) -> bool {
    let numbers = || distinct.iter().map(|&id| values.numbers[id]).filter(|number| !number.is_nan());
    let count = numbers().count();
    let are_codes = count <= MOST_CODES.min(events / 20) && numbers().all(|number| number.fract() == 0.0);
    count > FEW_NUMBERS && 10 * count >= 8 * distinct.len() && !are_codes
}

/// The number of nats that it takes to write the labels with these `counts`.
fn information(counts: &[u32]) -> f64 {
    let term = |count: u32| if count == 0 { 0.0 } else { f64::from(count) * f64::from(count).ln() };
    term(counts.iter().sum()) - counts.iter().copied().map(term).sum::<f64>()
}

/// Adds the places at which splitting the `sorted` numbers saves more in describing their labels than it costs.
fn split(sorted: &[(f64, u8)], labels: usize, depth: usize, cuts: &mut Vec<f64>) {
    let (mut below, mut above) = (vec![0; labels], vec![0; labels]);
    sorted.iter().for_each(|&(_, label)| above[usize::from(label)] += 1);
    let kinds = above.iter().filter(|&&count| count > 0).count() as f64;
    let (mut best, mut tried) = ((information(&above) - (kinds + 1.0) / 2.0 * (sorted.len() as f64).ln() - 2.0, 0), 0);
    for (at, pair) in (1..).zip(sorted.windows(2)).filter(|_| depth > 0) {
        below[usize::from(pair[0].1)] += 1;
        above[usize::from(pair[0].1)] -= 1;
        if pair[0].0 < pair[1].0 && at - tried > sorted.len() / 10_000 {
            let cost = information(&below) + information(&above);
            (best, tried) = (if cost < best.0 { (cost, at) } else { best }, at);
        }
    }
    if best.1 > 0 {
        cuts.push(sorted[best.1 - 1].0.midpoint(sorted[best.1].0));
        <[_; 2]>::from(sorted.split_at(best.1)).into_iter().for_each(|part| split(part, labels, depth - 1, cuts));
    }
}

impl Coding {
    pub fn fit(field: &Field, values: &Values, truth: &[u8], stretches: &[Stretch]) -> Self {
        let distinct = distinct(values, stretches);
        if *field == Field::Event
            || (*field != Field::Delay && !are_measurements(values, &distinct, event_count(stretches)))
        {
            let mut words: Vec<String> = distinct.into_iter().map(|id| values.words.get(id).to_owned()).collect();
            words.sort_unstable();
            return Self::Words(words);
        }
        let events = stretches.iter().flat_map(|stretch| stretch.events.clone());
        let mut sorted: Vec<(f64, u8)> =
            events.map(|event| (values.numbers[values.ids[event] as usize], truth[event])).collect();
        sorted.retain(|(number, _)| !number.is_nan());
        sorted.sort_by(|one, other| one.0.total_cmp(&other.0));
        let even = (1..EVEN_BINS).filter_map(|bin| {
            let (last, _) = sorted.get(sorted.len() * bin / EVEN_BINS)?;
            Some(last.midpoint(sorted.get(sorted.partition_point(|(number, _)| number <= last))?.0))
        });
        let mut cuts: Vec<f64> = even.collect();
        let labels = sorted.iter().map(|&(_, label)| usize::from(label) + 1).max().unwrap_or(0);
        split(&sorted, labels, SPLIT_DEPTH, &mut cuts);
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        Self::Cuts(cuts)
    }

    fn id(&self, values: &Values, value: usize) -> u32 {
        let index = match self {
            Self::Words(words) if value < values.words.len() => {
                words.binary_search_by(|word| word.as_str().cmp(values.words.get(value))).ok()
            }
            Self::Words(_) => None,
            Self::Cuts(cuts) if values.numbers[value].is_nan() => Some(cuts.len() + 1),
            Self::Cuts(cuts) => Some(cuts.partition_point(|&cut| cut <= values.numbers[value])),
        };
        index.map_or(NONE, |index| BEYOND + index as u32)
    }

    /// The value with this `id`. Places beyond the case are named as CRF++ names them.
    pub fn name(&self, id: u32) -> String {
        let Some(index) = id.checked_sub(BEYOND).map(|index| index as usize) else {
            return format!("_B{}{}", ['-', '+'][id as usize % 2], id / 2 + 1);
        };
        match self {
            Self::Words(words) => words.get(index).cloned().unwrap_or_default(),
            Self::Cuts(cuts) if index > cuts.len() => String::new(),
            Self::Cuts(cuts) => {
                let edge = |at: usize| cuts.get(at).map(|&cut| (cut as f32).to_string()).unwrap_or_default();
                format!("{}..{}", edge(index.wrapping_sub(1)), edge(index))
            }
        }
    }

    pub fn is_sound(&self) -> bool {
        match self {
            Self::Words(words) => words.is_sorted(),
            Self::Cuts(cuts) => cuts.is_sorted(),
        }
    }
}

impl<'a> Coded<'a> {
    pub fn all(codings: &[Coding], sheet: &'a Sheet) -> Vec<Self> {
        let coded = |(coding, values): (&Coding, &'a Values)| Self {
            values: &values.ids,
            ids: (0..values.numbers.len()).map(|value| coding.id(values, value)).collect(),
        };
        codings.iter().zip(&sheet.values).map(coded).collect()
    }

    /// The id at `offset` from `event`, which lies in `stretch`.
    #[inline]
    pub fn at(&self, stretch: &Stretch, event: usize, offset: i32) -> u32 {
        let place = event as i64 + i64::from(offset);
        match (stretch.case.start as i64 - 1 - place, place - stretch.case.end as i64) {
            (before @ 0.., _) => 2 * before as u32,
            (_, after @ 0..) => 2 * after as u32 + 1,
            _ => self.ids[self.values[place as usize] as usize],
        }
    }
}
