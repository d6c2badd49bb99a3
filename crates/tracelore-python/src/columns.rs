//! A table of results as a dictionary of NumPy arrays.

use foldhash::HashMap;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use tracelore::{Cell, Table};

/// Stands for a missing text.
const NONE: u32 = u32::MAX;

/// Strings, each different one stored once, so that Python needs only one object for it.
#[derive(Default)]
pub struct Texts {
    codes: Vec<u32>,
    distinct: HashMap<Box<str>, u32>,
}

impl Texts {
    fn push(&mut self, text: &str) {
        let (known, next) = (self.distinct.get(text).copied(), self.distinct.len() as u32);
        self.codes.push(known.unwrap_or_else(|| *self.distinct.entry(text.into()).or_insert(next)));
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(values: I) -> Self {
        let mut texts = Self::default();
        values.into_iter().for_each(|value| texts.push(value.as_ref()));
        texts
    }
}

impl<'py> IntoPyObject<'py> for Texts {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let mut strings: Vec<Py<PyAny>> = (0..=self.distinct.len()).map(|_| py.None()).collect();
        self.distinct
            .iter()
            .for_each(|(text, &code)| strings[code as usize] = PyString::new(py, text).into_any().unbind());
        let objects = self.codes.iter().map(|&code| strings[self.distinct.len().min(code as usize)].clone_ref(py));
        Ok(objects.collect::<Vec<_>>().into_pyarray(py).into_any())
    }
}

/// A column takes its type from its values. Whole numbers with gaps become floats, with NaN in the gaps.
enum Column {
    Empty(usize),
    Flags(Vec<bool>),
    Counts(Vec<i64>),
    Numbers(Vec<f64>),
    Texts(Texts),
}

impl Column {
    fn push(&mut self, cell: Cell) {
        let number = |cell: &Cell| match cell {
            Cell::Count(count) => *count as f64,
            Cell::Number(number) => *number,
            Cell::Exact(text) => text.parse().unwrap_or(f64::NAN),
            _ => f64::NAN,
        };
        match (&mut *self, cell) {
            (Self::Empty(count), Cell::Empty) => *count += 1,
            (Self::Flags(flags), cell) => flags.push(cell == Cell::Flag(true)),
            (Self::Counts(counts), Cell::Count(count)) => counts.push(count as i64),
            (Self::Numbers(numbers), cell) => numbers.push(number(&cell)),
            (Self::Texts(texts), Cell::Empty) => texts.codes.push(NONE),
            (Self::Texts(texts), Cell::Text(text)) => texts.push(&text),
            (Self::Texts(texts), cell) => texts.push(&number(&cell).to_string()),
            (Self::Counts(counts), cell) => {
                *self = Self::Numbers(counts.iter().map(|&count| count as f64).chain([number(&cell)]).collect())
            }
            (&mut Self::Empty(count), cell) => {
                *self = match cell {
                    Cell::Text(_) => Self::Texts(Texts { codes: vec![NONE; count], ..Texts::default() }),
                    Cell::Flag(_) => Self::Flags(vec![false; count]),
                    Cell::Count(_) if count == 0 => Self::Counts(Vec::new()),
                    _ => Self::Numbers(vec![f64::NAN; count]),
                };
                self.push(cell);
            }
        }
    }
}

pub struct Columns(Vec<(&'static str, Column)>);

impl From<Table<'_>> for Columns {
    fn from(table: Table) -> Self {
        let mut columns: Vec<_> = table.columns.iter().map(|&name| (name, Column::Empty(0))).collect();
        for row in table {
            columns.iter_mut().zip(row).for_each(|((_, column), cell)| column.push(cell));
        }
        Self(columns)
    }
}

impl<'py> IntoPyObject<'py> for Columns {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let arrays = PyDict::new(py);
        for (name, column) in self.0 {
            match column {
                Column::Empty(count) => {
                    arrays.set_item(name, Texts { codes: vec![NONE; count], ..Texts::default() })?
                }
                Column::Flags(flags) => arrays.set_item(name, flags.into_pyarray(py))?,
                Column::Counts(counts) => arrays.set_item(name, counts.into_pyarray(py))?,
                Column::Numbers(numbers) => arrays.set_item(name, numbers.into_pyarray(py))?,
                Column::Texts(texts) => arrays.set_item(name, texts)?,
            }
        }
        Ok(arrays)
    }
}
