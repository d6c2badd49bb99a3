//! Why a case is odd, in plain words that say what was expected.

use std::cmp::Reverse;

use super::encoded::Vocabulary;
use super::findings::Oddity;
use super::normal::{Move, Normal};
use super::profile::Peers;
use crate::log::{Log, Symbol};
use crate::words::{percent, spoken};

#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Reason {
    pub kind: Oddity,
    /// What it shares with other cases that are odd in the same way.
    pub title: String,
    pub text: String,
    /// The steps that stand out, the oddest first.
    pub steps: Vec<usize>,
}

/// What a case's steps were in the log.
pub(super) trait EventSource {
    fn name(&self, step: usize) -> &str;

    /// Such as "line 7".
    fn place(&self, step: usize) -> Option<String>;

    /// Such as "needed lock(a), which had expired".
    fn gap(&self, step: usize) -> Option<String>;
}

/// A log, and where among its active events a case starts.
impl EventSource for (&Log, usize) {
    fn name(&self, step: usize) -> &str {
        self.0.active().event_name(self.1 + step)
    }

    fn place(&self, step: usize) -> Option<String> {
        self.0.active().place(self.1 + step)
    }

    fn gap(&self, step: usize) -> Option<String> {
        let action = self.0.of_active(self.1 + step);
        Some(self.0.causal_graph()?.gaps_of(action).first()?.to_string())
    }
}

pub(super) struct Explainer<'a> {
    pub vocabulary: &'a Vocabulary,
    pub peers: &'a Peers,
    pub normal: Normal,
    /// For each symbol, the pairs that start with it, commonest first.
    pub leaving: Vec<Vec<u32>>,
}

impl<'a> Explainer<'a> {
    pub fn new(vocabulary: &'a Vocabulary, peers: &'a Peers) -> Self {
        let (grams, counts) = (&peers.layout.grams, &peers.tally.pairs);
        let mut leaving = vec![Vec::new(); grams.symbol_count()];
        grams
            .pairs
            .iter()
            .zip(0..)
            .filter(|&(_, id)| counts[id as usize] > 0)
            .for_each(|(pair, id)| leaving[pair[0]].push(id));
        leaving.iter_mut().for_each(|pairs| pairs.sort_by_key(|&pair: &u32| Reverse(counts[pair as usize])));
        Self { vocabulary, peers, normal: peers.normal(), leaving }
    }

    /// A rough length of time.
    pub fn phrase(&self, ticks: i64) -> String {
        self.vocabulary.unit.map(|unit| unit.rough_phrase(ticks)).unwrap_or_default()
    }

    /// "2 s to 5 s": nine in ten of the delays of `pair`.
    pub fn usual_delay(&self, pair: u32) -> Option<String> {
        let [low, high] = [0.05, 0.95].map(|share| self.peers.layout.delays.quantile(&self.peers.tally, pair, share));
        let [low, high] = [low?, high?].map(|ticks| self.phrase(ticks));
        Some(match low.split_once(' ') {
            _ if low == high => low,
            Some((number, unit))
                if !unit.contains(' ') && high.split_once(' ').is_some_and(|(_, other)| other == unit) =>
            {
                format!("{number} to {high}")
            }
            _ => format!("{low} to {high}"),
        })
    }

    /// "usually pathfind comes next (80%)": the likeliest thing but `moved` in its context.
    pub fn instead(&self, moved: Move) -> String {
        let grams = &self.peers.layout.grams;
        let others = self.leaving[moved.from.symbol]
            .iter()
            .map(|&pair| grams.pairs[pair as usize][1])
            .filter(|&other| other != moved.symbol);
        let chances =
            others.take(16).map(|other| (other, (-self.normal.order.surprise(grams.step(moved.from, other)).0).exp()));
        chances
            .max_by(|one, other| one.1.total_cmp(&other.1))
            .map_or_else(String::new, |(other, chance)| self.expectation(other, chance.into()))
    }

    /// "; usually pathfind comes there (80%)".
    pub fn expectation(&self, symbol: Symbol, chance: f64) -> String {
        let what = self
            .vocabulary
            .events
            .name(symbol)
            .map_or("the case ends".to_owned(), |name| format!("{} comes", spoken(name)));
        format!("; {} {what} there ({})", if chance > 0.5 { "usually" } else { "more often" }, percent(chance))
    }
}
