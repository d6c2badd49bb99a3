//! How many events of each type a case has, whatever their order, given the number of the type that tells most of it.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Bag, CountTables};
use crate::detect::encoded::Trace;
use crate::log::Symbol;
use crate::stats::thinned;

/// The least count of each level.
const FLOORS: [u32; LEVELS] = [0, 1, 2, 3, 4, 5, 7, 10, 15, 22, 33, 50, 80, 150, 400, 1500];
const LEVELS: usize = 16;
const TABLE: usize = LEVELS * LEVELS;
/// From this level up a count is a rough size, and lends some weight to the levels beside it.
const ROUGH_FROM: usize = 5;
const LENT: f32 = 0.2;
/// Only so many of the most widespread types are counted, and fewer still can be another's guide.
const COUNTED_TYPES: usize = 128;
const GUIDES: usize = 32;
const SAMPLED_CASES: usize = 10_000;

#[inline]
fn level(count: u32) -> usize {
    if count <= 5 { count as usize } else { FLOORS.partition_point(|&floor| floor <= count) - 1 }
}

/// The counts that share a level.
pub(in crate::detect) fn level_range(level: usize) -> RangeInclusive<u32> {
    FLOORS[level]..=FLOORS.get(level + 1).map_or(u32::MAX, |next| next - 1)
}

/// Each counted type, and its guide.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::detect) struct CountLayout(Vec<[Symbol; 2]>);

impl CountLayout {
    /// `holders` has the number of cases with each symbol.
    pub fn of(traces: &[Trace], holders: &[u32]) -> Self {
        let countable: Vec<&Trace> = traces.iter().filter(|trace| trace.is_countable).collect();
        let (symbols, mut bag) = (holders.len(), Bag::new(holders.len()));
        let mut counted: Vec<usize> = (0..symbols).filter(|&symbol| holders[symbol] > 0).collect();
        counted.sort_by_key(|&symbol| Reverse(holders[symbol]));
        counted.truncate(COUNTED_TYPES);
        let mut columns = vec![Vec::new(); counted.len()];
        for case in (0..countable.len()).filter(thinned(countable.len(), SAMPLED_CASES)) {
            bag.fill(countable[case]);
            columns.iter_mut().zip(&counted).for_each(|(column, &symbol)| column.push(level(bag.counts[symbol]) as u8));
        }
        let with_guide = |own: usize| {
            let guides = (0..counted.len().min(GUIDES)).filter(|&guide| guide != own);
            let best = guides
                .map(|guide| (cost(&columns[guide], &columns[own]), guide))
                .min_by(|one, other| one.0.total_cmp(&other.0));
            // No case has the last symbol, so as a guide it says nothing.
            [counted[own], best.map_or(symbols - 1, |(_, guide)| counted[guide])].map(Symbol::new)
        };
        Self((0..counted.len()).into_par_iter().map(with_guide).collect())
    }

    pub fn cell_count(&self) -> usize {
        self.0.len() * TABLE
    }

    /// Each counted type, and the cell that a case falls in for it.
    #[inline]
    pub fn cells(&self, bag: &Bag) -> impl Iterator<Item = (Symbol, usize)> {
        self.0.iter().enumerate().map(|(table, pair)| {
            let [own, guide] = pair.map(|symbol| level(bag.counts[symbol]));
            (pair[0], table * TABLE + guide * LEVELS + own)
        })
    }

    /// The guide of `symbol`, and the cases at each level of `symbol`: all, and those that are like `bag` in the guide.
    pub fn levels(&self, tally: &CountTables, symbol: Symbol, bag: &Bag) -> Option<(Symbol, [[u32; LEVELS]; 2])> {
        let table = self.0.iter().position(|pair| pair[0] == symbol)?;
        let (guide, rows) = (self.0[table][1], tally.counts[table * TABLE..][..TABLE].as_chunks::<LEVELS>().0);
        let all = std::array::from_fn(|own| rows.iter().fold(0_u32, |sum, row| sum.saturating_add(row[own])));
        Some((guide, [all, rows[level(bag.counts[guide])]]))
    }

    pub fn is_sound(&self, symbols: usize) -> bool {
        self.0.as_flattened().iter().all(|&symbol| (symbol.index()) < symbols)
    }
}

/// The surprise that is left in `own` when `guide` is known, with a charge for each cell in use.
fn cost(guide: &[u8], own: &[u8]) -> f64 {
    let mut rows = [[0_u32; LEVELS]; LEVELS];
    guide.iter().zip(own).for_each(|(&guide, &own)| rows[usize::from(guide)][usize::from(own)] += 1);
    let row_cost = |row: &[u32; LEVELS]| {
        let total = f64::from(row.iter().sum::<u32>());
        row.iter()
            .filter(|&&count| count > 0)
            .map(|&count| 2.0 + f64::from(count) * (total / f64::from(count)).ln())
            .sum::<f64>()
    };
    rows.iter().map(row_cost).sum()
}

#[derive(Clone, Debug)]
pub(in crate::detect) struct CountModel {
    /// The surprise of each cell.
    pub cells: Vec<f32>,
    /// For each symbol, the surprise that a case has it at all.
    pub presence: Vec<f32>,
    /// For each symbol, whether no case has had it.
    pub is_novel: Vec<bool>,
}

impl CountModel {
    /// `novel_share` of the cases are expected to have a new type.
    pub fn new(tally: &CountTables, novel_share: f32) -> Self {
        let cases = tally.cases[0] as f32 + 1.0;
        // Twice over, as a count that is new for its guide's level and new altogether gets it from the tables.
        let novelty = (-2.0 * novel_share.ln()).max(0.0);
        let presence = |&holders: &u32| if holders == 0 { novelty } else { (cases / holders as f32).ln().min(novelty) };
        Self {
            cells: tally
                .counts
                .chunks(TABLE)
                .flat_map(surprises)
                .map(|surprise| surprise.min(2.0 * cases.ln()))
                .collect(),
            presence: tally.holders.iter().map(presence).collect(),
            is_novel: tally.holders.iter().map(|&holders| holders == 0).collect(),
        }
    }
}

fn surprises(counts: &[u32]) -> [f32; TABLE] {
    let near = |level: usize| {
        let beside = [level.wrapping_sub(1), level + 1]
            .into_iter()
            .filter(move |&other| other < LEVELS && other.min(level) >= ROUGH_FROM);
        beside.map(|other| (other, LENT)).chain([(level, 1.0)])
    };
    let rows: [[f32; LEVELS]; LEVELS] = std::array::from_fn(|guide| {
        std::array::from_fn(|own| {
            let cells = near(guide)
                .flat_map(|(row, down)| near(own).map(move |(column, across)| (row * LEVELS + column, down * across)));
            cells.map(|(cell, weight)| weight * counts[cell] as f32).sum()
        })
    });
    let overall: [f32; LEVELS] = std::array::from_fn(|own| rows.iter().map(|row| row[own]).sum::<f32>() + 0.1);
    let whole: f32 = overall.iter().sum();
    let totals =
        rows.map(|row| (row.iter().sum::<f32>(), row.iter().filter(|&&count| count > 0.0).count() as f32 + 1.0));
    std::array::from_fn(|cell| {
        let ((total, kinds), own) = (totals[cell / LEVELS], cell % LEVELS);
        ((total + kinds) / (rows[cell / LEVELS][own] + kinds * overall[own] / whole)).ln()
    })
}
