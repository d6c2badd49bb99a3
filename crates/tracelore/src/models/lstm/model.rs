//! An LSTM as a generative model.

use serde::{Deserialize, Serialize};
use tracelore_network::{NONE, State, Target};

use super::predictor::{Inputs, Outlook, first_inputs, inputs_of, target_of};
use super::{LstmOptions, Predictor, SavedNetwork};
use crate::log::Symbol;
use crate::models::cases::{Cases, Encoded, Span, Step};
use crate::models::encoding::Encoding;
use crate::models::graph::Graph;
use crate::models::kinds::Kind;
use crate::models::markov::{Chain, MarkovOptions, SavedChain};
use crate::models::process::{Process, Terms};
use crate::models::step_delays::StepDelays;
use crate::words::count;
use crate::{Progress, Result, Table};

#[derive(Clone, Debug)]
pub(crate) struct Lstm {
    predictor: Predictor,
    /// A network has no states to draw, so it is shown by the transitions that it learned from.
    outline: Chain,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedLstm {
    network: SavedNetwork,
    outline: SavedChain,
}

/// The network's memory, and the latest event, which it has yet to read.
#[derive(Clone)]
pub(crate) struct Cursor(State, Inputs);

impl Kind for Lstm {
    type Options = LstmOptions;
    type Saved = SavedLstm;

    fn learn(cases: &Cases, options: &LstmOptions, seed: u64, progress: &dyn Progress) -> Result<Self> {
        let predictor = Predictor::learn(cases, options, seed, progress)?;
        Ok(Self { predictor, outline: Chain::learn(cases, &MarkovOptions { order: Some(1) }, seed, progress)? })
    }

    fn save(&self) -> SavedLstm {
        SavedLstm { network: self.predictor.save(), outline: self.outline.save() }
    }

    fn load(saved: SavedLstm, encoding: &Encoding) -> Option<Self> {
        Some(Self {
            predictor: Predictor::load(&saved.network, encoding.shape())?,
            outline: Chain::load(saved.outline, encoding)?,
        })
    }
}

impl Lstm {
    /// Looks at what comes after `cursor`, supposing that it is `symbol`.
    fn peek<T>(&self, cursor: &Cursor, symbol: Symbol, look: impl FnOnce(Outlook) -> T) -> T {
        self.predictor.step(&mut cursor.0.clone(), cursor.1, Target { class: symbol.into(), detail: NONE }, look)
    }
}

fn terms(span: Span, outlook: Outlook) -> Terms {
    match outlook.ln_probabilities() {
        [ending, _] if outlook.position == span.len() => Terms { ending, ..Terms::default() },
        [event, delay] => Terms { event, delay, ending: 0.0 },
    }
}

impl Process for Lstm {
    type Cursor = Cursor;

    fn start(&self, open: bool) -> Cursor {
        Cursor(State::default(), first_inputs(self.predictor.shape, open))
    }

    fn advance(&self, cursor: &mut Cursor, step: Step) -> Terms {
        let inputs = std::mem::replace(&mut cursor.1, inputs_of(self.predictor.shape, step));
        let [event, delay] =
            self.predictor.step(&mut cursor.0, inputs, target_of(step), |next| next.ln_probabilities());
        Terms { event, delay, ending: 0.0 }
    }

    fn ending(&self, cursor: &Cursor) -> f64 {
        self.next_outcomes(cursor)[usize::from(self.predictor.shape.end())].ln()
    }

    fn next_outcomes(&self, cursor: &Cursor) -> Vec<f64> {
        let outcomes = self.predictor.shape.outcomes();
        self.peek(cursor, Symbol::default(), |next| next.outcomes().chain([0.0]).take(outcomes).collect())
    }

    fn next_bins(&self, cursor: &Cursor, symbol: Symbol) -> Vec<f64> {
        self.peek(cursor, symbol, |next| next.bins().collect())
    }

    fn score_case(&self, encoded: &Encoded, span: Span, mut visit: impl FnMut(Terms)) -> Terms {
        let mut sum = Terms::default();
        self.predictor.read(encoded, &[span], |_, outlook| {
            let terms = terms(span, outlook);
            sum += terms;
            if outlook.position < span.len() {
                visit(terms);
            }
        });
        sum
    }

    fn score(&self, cases: &Cases) -> Vec<Terms> {
        self.predictor.gather(cases, |sum, span, outlook| *sum += terms(span, outlook))
    }

    fn states(&self, cases: &Cases) -> Vec<u32> {
        self.outline.states(cases)
    }

    fn state_name(&self, encoding: &Encoding, state: u32) -> String {
        self.outline.state_name(encoding, state)
    }

    fn graph(&self, encoding: &Encoding, delays: &StepDelays) -> Graph {
        self.outline.graph(encoding, delays)
    }

    fn table<'a>(&'a self, encoding: &'a Encoding) -> Table<'a> {
        self.outline.table(encoding)
    }

    fn describe(&self) -> String {
        let shape = self.predictor.network.shape();
        format!("LSTM with {} of {} units", count(shape.layers, "layer"), shape.hidden)
    }
}
