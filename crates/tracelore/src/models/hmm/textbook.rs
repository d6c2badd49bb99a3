//! The textbook HMM over numbered symbols, with hmmlearn's meanings: no time, no endings, and zeros that stay zero.
#![expect(clippy::missing_errors_doc, reason = "only the Python package uses it")]

use rayon::prelude::*;
use tracelore_lattice::{FLOOR, Lattice, Sequence};

use super::corpus::{CaseRows, Corpus};
use super::layout::LatticeLayout;
use super::matrices::{Matrices, unsound};
use super::parameters::{Parameters, Rows};
use crate::log::{Censoring, Symbol, ranges_of_lengths};
use crate::models::cases::{Encoded, Span};
use crate::models::encoding::{MAX_EVENT_TYPES, Shape};
use crate::stats::{draw, seeded};
use crate::{Error, Progress, Result};

/// Sequences are shared among threads in runs of about this many symbols.
const RUN_SYMBOLS: usize = 1 << 15;

/// Sequences of symbols from 0, end to end.
pub struct Observations(Encoded);

impl Observations {
    /// `lengths` say where each sequence ends.
    pub fn new(symbols: &[i64], lengths: &[usize]) -> Result<Self> {
        let cases = ranges_of_lengths(lengths, symbols.len())?;
        if symbols.is_empty() {
            return Err(Error::Usage("there are no symbols".to_owned()));
        }
        if symbols.iter().fold(0, |most, &symbol| most.max(symbol as u64)) >= MAX_EVENT_TYPES as u64 {
            return Err(Error::Usage(format!("symbols must be whole numbers from 0 to {}", MAX_EVENT_TYPES - 1)));
        }
        let open = Censoring { open_start: false, open_end: true };
        let spans = cases.map(|events| Span::new(events, open)).collect();
        let symbols = symbols.iter().map(|&symbol| Symbol::new(symbol as usize)).collect();
        Ok(Self(Encoded { symbols, spans, ..Encoded::default() }))
    }

    /// One more than the highest symbol.
    pub fn symbol_count(&self) -> usize {
        self.0.symbols.iter().copied().max().map_or(0, |most| usize::from(most) + 1)
    }
}

/// How to run Baum-Welch on a [`TextbookHmm`].
#[derive(Clone, Debug, Default)]
pub struct BaumWelch {
    /// The most iterations.
    pub iterations: usize,
    /// It stops when an iteration gains less log-likelihood in all.
    pub tolerance: f64,
    /// Dirichlet priors for the start, the transitions and the emissions, each row after row. None keeps a part as it is.
    pub priors: [Option<Vec<f64>>; 3],
}

/// An HMM of a start, transitions and emissions.
#[derive(Clone, Debug)]
pub struct TextbookHmm {
    parameters: Parameters,
    layout: LatticeLayout,
}

impl TextbookHmm {
    /// Fails unless the matrices fit each other and their rows sum to one.
    pub fn new(start: Vec<f64>, transitions: Vec<Vec<f64>>, emissions: Vec<Vec<f64>>) -> Result<Self> {
        let shape = Shape { symbols: emissions.first().map_or(0, Vec::len), bins: 0, has_endings: false };
        let parameters = Matrices { start, transitions, emissions, ..Matrices::default() }.parameters(shape.symbols)?;
        let is_sound = shape.symbols <= MAX_EVENT_TYPES && parameters.is_sound(shape) && parameters.blocks() == 1;
        is_sound
            .then_some(Self { parameters, layout: LatticeLayout { shape, emits_on_transitions: false } })
            .ok_or_else(unsound)
    }

    /// The start, the transitions and the emissions, each row after row.
    pub fn matrices(&self) -> [Vec<f64>; 3] {
        let Parameters { start, transitions, events, .. } = &self.parameters;
        let emissions = events.iter().flat_map(|row| &row[..row.len() - 1]).copied().collect();
        [start.values.clone(), transitions.values.clone(), emissions]
    }

    fn check(&self, observations: &Observations) -> Result<()> {
        match (observations.symbol_count(), self.layout.shape.symbols) {
            (found, known) if found > known => {
                Err(Error::Usage(format!("there is a symbol {}, and the model has only {known}", found - 1)))
            }
            _ => Ok(()),
        }
    }

    fn in_runs<T: Send>(
        &self,
        observations: &Observations,
        work: impl Fn(&Lattice, &[Sequence]) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.check(observations)?;
        let (Observations(encoded), lattice) = (observations, self.layout.lattice(&self.parameters));
        let length = (RUN_SYMBOLS * encoded.spans.len() / encoded.symbols.len()).max(4);
        let run = |spans: &[Span]| work(&lattice, &CaseRows::of(encoded, spans, self.layout).sequences());
        Ok(encoded.spans.par_chunks(length).map(run).collect())
    }

    /// The exact log-probability of a sequence together with a `path`.
    fn joint(logarithms: &Parameters, sequence: &Sequence, path: &[u8]) -> f64 {
        let mut from = logarithms.start.row(0);
        let step = |(&symbol, &state): (&u32, &u8)| {
            let into = std::mem::replace(&mut from, logarithms.transitions.row(state.into()))[usize::from(state)];
            into + logarithms.events.row(state.into())[symbol as usize]
        };
        sequence.rows.iter().zip(path).map(step).sum()
    }

    fn logarithms(&self) -> Parameters {
        let mut logarithms = self.parameters.clone();
        logarithms.parts_mut().into_iter().flat_map(|rows| &mut rows.values).for_each(|value| *value = value.ln());
        logarithms
    }

    /// Whether some path gives `sequence` a probability above zero.
    fn allows(&self, sequence: &Sequence) -> bool {
        let Parameters { start, transitions, events, .. } = &self.parameters;
        let mut reached: Vec<bool> = start.values.iter().map(|&chance| chance > 0.0).collect();
        let mut next = reached.clone();
        sequence.rows.iter().all(|&symbol| {
            next.fill(false);
            for state in (0..reached.len()).filter(|&state| reached[state] && events.row(state)[symbol as usize] > 0.0)
            {
                next.iter_mut().zip(transitions.row(state)).for_each(|(next, &chance)| *next |= chance > 0.0);
            }
            std::mem::swap(&mut reached, &mut next);
            reached.contains(&true)
        })
    }

    /// The log-probability of all sequences.
    pub fn score(&self, observations: &Observations) -> Result<f64> {
        // A lattice raises zeros to its floor, which would leave an impossible sequence a finite score.
        let has_zeros = self.matrices()[2].contains(&0.0);
        let score = |lattice: &Lattice, sequences: &[Sequence]| {
            let is_impossible =
                |sequence: &Sequence, score: f64| has_zeros && score < 0.5 * FLOOR.ln() && !self.allows(sequence);
            let scores = sequences.iter().zip(lattice.log_likelihoods(sequences));
            scores
                .map(|(sequence, score)| if is_impossible(sequence, score) { f64::NEG_INFINITY } else { score })
                .sum::<f64>()
        };
        Ok(self.in_runs(observations, score)?.into_iter().sum())
    }

    /// The likeliest states, and their log-probability together with the sequences.
    pub fn decode(&self, observations: &Observations) -> Result<(f64, Vec<u8>)> {
        let logarithms = self.logarithms();
        let runs = self.in_runs(observations, |lattice, sequences| {
            let paths = lattice.best_paths(sequences);
            (
                sequences
                    .iter()
                    .zip(&paths)
                    .map(|(sequence, path)| Self::joint(&logarithms, sequence, path))
                    .sum::<f64>(),
                paths.concat(),
            )
        })?;
        let (scores, paths): (Vec<f64>, Vec<Vec<u8>>) = runs.into_iter().unzip();
        Ok((scores.into_iter().sum(), paths.concat()))
    }

    /// The probability of each state at each symbol, row after row.
    pub fn posteriors(&self, observations: &Observations) -> Result<Vec<f64>> {
        let runs = self.in_runs(observations, |lattice, sequences| {
            let posteriors = lattice.posteriors(sequences);
            (0..posteriors.rows()).flat_map(|at| posteriors.row(at)).copied().collect::<Vec<f64>>()
        })?;
        Ok(runs.concat())
    }

    /// Improves the model, and returns the log-likelihood before each iteration.
    pub fn fit(
        &mut self,
        observations: &Observations,
        options: &BaumWelch,
        progress: &dyn Progress,
    ) -> Result<Vec<f64>> {
        self.check(observations)?;
        if options
            .priors
            .iter()
            .zip(self.matrices())
            .any(|(prior, values)| prior.as_ref().is_some_and(|prior| prior.len() != values.len()))
        {
            return Err(Error::Usage("each prior must have the shape of its matrix".to_owned()));
        }
        let rows = CaseRows::of(&observations.0, &observations.0.spans, self.layout);
        let (corpus, mut history) = (Corpus::new(&rows), Vec::<f64>::new());
        while history.len() < options.iterations
            && !history.last_chunk().is_some_and(|[before, last]| last - before < options.tolerance)
        {
            let (log_likelihood, mut counts) = corpus.expect(&self.layout.lattice(&self.parameters));
            let Parameters { start, transitions, events, .. } = &mut counts;
            let widths = [start.width, transitions.width, self.layout.shape.symbols];
            for ((counts, prior), width) in
                [&mut *start, transitions, events].into_iter().zip(&options.priors).zip(widths)
            {
                let prior = |row: usize, column: usize| {
                    prior.as_ref().filter(|_| column < width).map(|prior| prior[row * width + column])
                };
                let mode = |row, column| {
                    prior(row, column).map_or(0.0, |prior| (counts.row(row)[column] + (prior - 1.0)).max(0.0))
                };
                *counts = Rows::from_fn(counts.iter().len(), counts.width, mode);
            }
            // As in hmmlearn, a prior does not revive a start or a transition that is ruled out.
            for (counts, old) in [(start, &self.parameters.start), (transitions, &self.parameters.transitions)] {
                counts
                    .values
                    .iter_mut()
                    .zip(&old.values)
                    .filter(|(_, old)| **old == 0.0)
                    .for_each(|(count, _)| *count = 0.0);
            }
            // A row with no counts is kept, and the floor must not revive a zero.
            self.parameters =
                counts.combine(&self.parameters, |count, old| if old == 0.0 && count < 1e-12 { 0.0 } else { count });
            history.push(log_likelihood);
            progress.step(1)?;
        }
        Ok(history)
    }

    /// So many symbols, and their states, from the `first` state or else a drawn one.
    pub fn sample(&self, count: usize, first: Option<usize>, seed: u64) -> Result<(Vec<u16>, Vec<u8>)> {
        let (Parameters { start, transitions, events, .. }, mut random) = (&self.parameters, seeded(seed, 0));
        let mut state = first.unwrap_or_else(|| draw(&mut random, start.row(0)));
        if state >= start.width {
            return Err(Error::Usage(format!("the model has no state {state}")));
        }
        let step = |_| {
            let (symbol, next) = (draw(&mut random, events.row(state)), draw(&mut random, transitions.row(state)));
            (symbol as u16, std::mem::replace(&mut state, next) as u8)
        };
        Ok((0..count).map(step).unzip())
    }
}
