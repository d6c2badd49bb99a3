//! The HMM behind `tracelore.hmm.CategoricalHMM`.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use tracelore::Result;
use tracelore::models::{self, BaumWelch};

use crate::errors::raised;
use crate::job::{run, run_here};
use crate::source::SHORT_CASE;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(frozen, from_py_object, module = "tracelore._native")]
#[derive(Clone)]
pub struct Observations {
    sequences: Arc<models::Observations>,
    is_short: bool,
}

#[pymethods]
impl Observations {
    #[new]
    fn new(symbols: PyReadonlyArray1<i64>, lengths: Option<PyReadonlyArray1<usize>>) -> PyResult<Self> {
        let (symbols, lengths) = (symbols.as_slice()?, lengths.as_ref().map(PyReadonlyArray1::as_slice).transpose()?);
        let sequences = models::Observations::new(symbols, lengths.unwrap_or(&[symbols.len()])).map_err(raised)?;
        Ok(Self {
            sequences: sequences.into(),
            is_short: lengths.is_none_or(|all| all.len() == 1) && symbols.len() <= SHORT_CASE,
        })
    }

    fn symbol_count(&self) -> usize {
        self.sequences.symbol_count()
    }
}

#[pyclass(frozen, module = "tracelore._native")]
pub struct TextbookHmm(Arc<models::TextbookHmm>);

fn widened<T: Into<i64>>(values: Vec<T>) -> Vec<i64> {
    values.into_iter().map(Into::into).collect()
}

impl TextbookHmm {
    fn apply<T: Send + 'static>(
        &self,
        py: Python,
        data: Observations,
        work: fn(&models::TextbookHmm, &models::Observations) -> Result<T>,
    ) -> PyResult<T> {
        let hmm = self.0.clone();
        if data.is_short {
            run_here(py, |_| work(&hmm, &data.sequences))
        } else {
            run(py, move |_| work(&hmm, &data.sequences))
        }
    }
}

#[pymethods]
impl TextbookHmm {
    #[new]
    fn new(
        start: PyReadonlyArray1<f64>,
        transitions: PyReadonlyArray2<f64>,
        emissions: PyReadonlyArray2<f64>,
    ) -> PyResult<Self> {
        let rows = |matrix: PyReadonlyArray2<f64>| matrix.as_array().outer_iter().map(|row| row.to_vec()).collect();
        models::TextbookHmm::new(start.as_array().to_vec(), rows(transitions), rows(emissions))
            .map(|hmm| Self(hmm.into()))
            .map_err(raised)
    }

    fn score(&self, py: Python, data: Observations) -> PyResult<f64> {
        self.apply(py, data, models::TextbookHmm::score)
    }

    fn decode<'py>(&self, py: Python<'py>, data: Observations) -> PyResult<(f64, Array<'py, i64>)> {
        let (score, states) =
            self.apply(py, data, |hmm, data| hmm.decode(data).map(|(score, states)| (score, widened(states))))?;
        Ok((score, states.into_pyarray(py)))
    }

    fn posteriors<'py>(&self, py: Python<'py>, data: Observations) -> PyResult<Array<'py, f64>> {
        Ok(self.apply(py, data, models::TextbookHmm::posteriors)?.into_pyarray(py))
    }

    /// The log-likelihood before each iteration, and the flattened start, transitions and emissions after the last.
    fn fit(
        &self,
        py: Python,
        data: Observations,
        iterations: usize,
        tolerance: f64,
        priors: [Option<Vec<f64>>; 3],
    ) -> PyResult<(Vec<f64>, [Vec<f64>; 3])> {
        let mut hmm = (*self.0).clone();
        run(py, move |link| {
            Ok((hmm.fit(&data.sequences, &BaumWelch { iterations, tolerance, priors }, link)?, hmm.matrices()))
        })
    }

    fn sample<'py>(
        &self,
        py: Python<'py>,
        count: usize,
        first: Option<usize>,
        seed: u64,
    ) -> PyResult<(Array<'py, i64>, Array<'py, i64>)> {
        let hmm = self.0.clone();
        let (symbols, states) = run(py, move |_| hmm.sample(count, first, seed))?;
        Ok((widened(symbols).into_pyarray(py), widened(states).into_pyarray(py)))
    }
}
