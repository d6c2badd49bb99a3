//! An HMM's probabilities, to read and to set.

use super::parameters::{Parameters, Rows};
use super::{History, Hmm, SavedHmm};
use crate::log::Alphabet;
use crate::models::encoding::Encoding;
use crate::models::kinds::Fitted;
use crate::models::{Endings, Model};
use crate::{Error, Result};

/// The probabilities of an HMM. Each row sums to one.
///
/// `endings` and `transitions` have a row for each state or, if the model emits on transitions, such a block of rows
/// for each column of `emissions`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrices {
    /// The event types, sorted.
    pub events: Vec<String>,
    /// The first state.
    pub start: Vec<f64>,
    /// States × events, with one more column for any unseen event. A new model may leave that out.
    pub emissions: Vec<Vec<f64>>,
    /// States × bins of delays. Empty without time.
    pub delays: Vec<Vec<f64>>,
    /// Going on and ending. Empty for a model without endings.
    pub endings: Vec<Vec<f64>>,
    /// The next state, given that the case goes on.
    pub transitions: Vec<Vec<f64>>,
}

impl Matrices {
    /// These, as parameters of a model of `symbols` event types. They may yet be unsound.
    pub(super) fn parameters(mut self, symbols: usize) -> Result<Parameters> {
        self.emissions.iter_mut().filter(|row| row.len() == symbols).for_each(|row| row.push(0.0));
        if self.endings.is_empty() {
            self.endings = vec![vec![1.0]; self.transitions.len()];
        }
        let rows = |rows: Vec<Vec<f64>>| Rows::try_from(rows).map_err(|_| unsound());
        Ok(Parameters {
            start: rows(vec![self.start])?,
            events: rows(self.emissions)?,
            delays: rows(self.delays)?,
            endings: rows(self.endings)?,
            transitions: rows(self.transitions)?,
        })
    }
}

pub(super) fn unsound() -> Error {
    let states = tracelore_lattice::MAX_STATES;
    Error::Usage(format!(
        "the matrices must fit each other and the events, with 1 to {states} states and rows of probabilities that sum to 1"
    ))
}

impl Model {
    /// The probabilities of an HMM. None for other kinds.
    pub fn matrices(&self) -> Option<Matrices> {
        let Fitted::Hmm(hmm) = &self.fitted else { return None };
        let Parameters { start, events, delays, endings, transitions } = hmm.saved.parameters.clone();
        Some(Matrices {
            events: self.encoding.events.0.clone(),
            start: start.values,
            emissions: events.into(),
            delays: delays.into(),
            endings: if endings.width > 1 { endings.into() } else { Vec::new() },
            transitions: transitions.into(),
        })
    }

    /// An HMM with these probabilities. It takes its bins and its way of reading from a model that it is `like`, and
    /// otherwise has no time.
    ///
    /// # Errors
    ///
    /// `Error::Usage` unless the matrices fit each other and their rows sum to one.
    pub fn from_matrices(matrices: Matrices, like: Option<&Self>) -> Result<Self> {
        let plain = Encoding {
            events: Alphabet(Vec::new()),
            timing: None,
            endings: Endings::None,
            mean_length: 10.0,
            reading: None,
            others: None,
        };
        let mut encoding =
            Encoding { events: Alphabet(matrices.events.clone()), ..like.map_or(plain, |like| like.encoding.clone()) };
        if matrices.endings.is_empty() == encoding.shape().has_endings {
            encoding.endings = if matrices.endings.is_empty() { Endings::None } else { Endings::default() };
        }
        if !encoding.is_sound() {
            return Err(Error::Usage("the events must be different, and sorted as text".to_owned()));
        }
        // Delays that were set by hand take the place of those that the steps had.
        let keeps_delays = |like: &&Self| {
            like.matrices().is_some_and(|own| (&own.events, &own.delays) == (&matrices.events, &matrices.delays))
        };
        let delays = like.filter(keeps_delays).map(|like| like.delays.without_states()).unwrap_or_default();
        let parameters = matrices.parameters(encoding.events.len())?;
        let earlier = like.and_then(|like| if let Fitted::Hmm(hmm) = &like.fitted { Some(&hmm.saved) } else { None });
        let (visits, cases) = (earlier.filter(|earlier| earlier.visits.len() == parameters.states()))
            .map_or((vec![1.0; parameters.states()], [1e9, 0.0]), |earlier| (earlier.visits.clone(), earlier.cases));
        let hmm = Hmm::of_saved(SavedHmm { parameters, visits, cases, history: History::default() }, encoding.shape());
        Ok(Self { fitted: Fitted::Hmm(hmm.ok_or_else(unsound)?), encoding, delays: delays.into() })
    }
}
