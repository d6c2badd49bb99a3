//! Probabilistic deterministic real-time automata. Without time they are probabilistic DFAs.
//!
//! A learner reads a [`corpus`] and returns a bare structure. That is then counted on all cases and smoothed.

mod acceptor;
mod cells;
mod corpus;
mod count;
mod frontier;
mod generate;
mod greedy;
mod model;
mod prior;
mod refine;
mod routes;
mod states;
mod views;

pub use acceptor::{Acceptor, AcceptorOptions};
pub(crate) use count::recount;
pub use generate::RandomAutomaton;
pub(crate) use model::{Automaton, SavedAutomaton};
pub(crate) use states::State;

use super::cases::Cases;
use super::encoding::Encoding;
use super::kinds::Kind;
use crate::words::named_enum;
use crate::{Error, Progress, Result};
use cells::Cells;
use corpus::Corpus;

named_enum! {
    /// A way of finding an automaton's structure.
    #[derive(Default)]
    pub enum Method {
        /// A search for the structure with the best penalised likelihood.
        #[default]
        Refined = "refined",
        /// RTI+ with its tests corrected for their number, and with endings.
        Greedy = "greedy",
        /// RTI+ as the paper defines it: no endings, and a probability for each delay, not each bin.
        RtiPlus = "rti-plus",
    }
}

/// How to learn an automaton.
#[derive(Clone, Debug)]
pub struct AutomatonOptions {
    /// The learner.
    pub method: Method,
    /// The level of the likelihood-ratio tests.
    pub significance: f64,
    /// The most states that the result may have.
    pub max_states: Option<usize>,
    /// How many tries in a row to escape a local optimum may fail before the refined search stops.
    pub patience: usize,
}

impl Default for AutomatonOptions {
    fn default() -> Self {
        Self { method: Method::default(), significance: 0.05, max_states: None, patience: 6 }
    }
}

impl Kind for Automaton {
    type Options = AutomatonOptions;
    type Saved = SavedAutomaton;

    fn learn(cases: &Cases, options: &AutomatonOptions, seed: u64, progress: &dyn Progress) -> Result<Self> {
        if !(options.significance > 0.0 && options.significance < 1.0) {
            return Err(Error::Usage("the significance must lie between 0 and 1".to_owned()));
        }
        if options.max_states == Some(0) {
            return Err(Error::Usage("an automaton needs one state at least".to_owned()));
        }
        let cases = anchored(cases);
        let cells = Cells::fit(&cases);
        let rules = greedy::Rules {
            significance: options.significance,
            corrected: options.method != Method::RtiPlus,
            max_states: options.max_states.unwrap_or(usize::MAX),
        };
        let structure = if options.method == Method::Refined {
            progress.begin("Learning the automaton", None);
            refine::learn(&cases, &cells, rules, options.patience, seed, progress)?
        } else {
            let corpus = Corpus::new(&cases, &cells);
            progress.begin("Learning the automaton", Some(corpus.tokens.len() as u64));
            greedy::learn(&corpus, rules, progress)?
        };
        let mut states = count::count(&structure, &cells, &cases);
        if states.len() < rules.max_states {
            states::part_end_from_start(&mut states);
        }
        Ok(Automaton::fit(states, options.method, cases.empty_count(), cases.encoding))
    }

    fn save(&self) -> SavedAutomaton {
        self.saved.clone()
    }

    fn load(saved: SavedAutomaton, encoding: &Encoding) -> Option<Self> {
        Self::of_saved(saved, encoding)
    }
}

/// A structure is learned from the cases whose start was seen. Where those are too few, all count as seen.
pub(crate) fn anchored<'a>(cases: &Cases<'a>) -> Cases<'a> {
    let mut cases = cases.clone();
    let open: usize = cases.spans.iter().filter(|span| span.censoring.open_start).map(|span| span.len()).sum();
    if 2 * open > cases.event_count() {
        cases.spans.to_mut().iter_mut().for_each(|span| span.censoring.open_start = false);
    }
    cases
}
