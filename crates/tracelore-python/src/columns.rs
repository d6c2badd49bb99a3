//! A table of results as a dictionary of NumPy arrays.

use std::convert::Infallible;
use std::ops::Range;

use foldhash::HashMap;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use tracelore::{Cell, Table};

/// Stands for a missing text.
const NONE: u32 = u32::MAX;

/// No more different strings than this are looked for again. Beyond them, values seldom repeat but in runs.
const REMEMBERED: usize = 256;

/// Strings, with those that repeat stored once, so that Python needs only one object for them.
#[derive(Default)]
pub struct Texts {
    codes: Vec<u32>,
    /// The strings end to end, and where each lies.
    text: String,
    places: Vec<Range<usize>>,
    known: HashMap<Box<str>, u32>,
}

impl Texts {
    fn missing(count: usize) -> Self {
        Self { codes: vec![NONE; count], ..Self::default() }
    }

    fn get(&self, code: u32) -> Option<&str> {
        self.places.get(code as usize).map(|place| &self.text[place.clone()])
    }

    fn push(&mut self, text: &str) {
        let latest = self.codes.last().copied().filter(|&code| self.get(code) == Some(text));
        let code = latest.or_else(|| self.known.get(text).copied()).unwrap_or_else(|| {
            self.places.push(self.text.len()..self.text.len() + text.len());
            self.text.push_str(text);
            self.known.extend((self.known.len() < REMEMBERED).then(|| (text.into(), self.places.len() as u32 - 1)));
            self.places.len() as u32 - 1
        });
        self.codes.push(code);
    }

    fn append(&mut self, other: Self) {
        let (codes, bytes) = (self.places.len() as u32, self.text.len());
        self.codes.extend(other.codes.into_iter().map(|code| code.saturating_add(codes)));
        self.places.extend(other.places.into_iter().map(|place| place.start + bytes..place.end + bytes));
        self.text += &other.text;
    }
}

impl<'py> IntoPyObject<'py> for Texts {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let string = |place: &Range<usize>| PyString::new(py, &self.text[place.clone()]).into_any().unbind();
        let strings: Vec<Py<PyAny>> = self.places.iter().map(string).chain([py.None()]).collect();
        let objects = self.codes.iter().map(|&code| strings[self.places.len().min(code as usize)].clone_ref(py));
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
    fn append(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Counts(all), Self::Counts(more)) => all.extend(more),
            (Self::Numbers(all), Self::Numbers(more)) => all.extend(more),
            (Self::Texts(all), Self::Texts(more)) => all.append(more),
            (_, Self::Empty(count)) => (0..count).for_each(|_| self.push(Cell::Empty)),
            (_, Self::Flags(more)) => more.into_iter().for_each(|flag| self.push(flag.into())),
            (_, Self::Counts(more)) => more.into_iter().for_each(|count| self.push(Cell::Count(count as u64))),
            (_, Self::Numbers(more)) => more.into_iter().for_each(|number| self.push(number.into())),
            (_, Self::Texts(more)) => more.codes.iter().for_each(|&code| self.push(more.get(code).into())),
        }
    }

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
                    Cell::Text(_) => Self::Texts(Texts::missing(count)),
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

impl<'a> From<Table<'a>> for Columns {
    fn from(table: Table<'a>) -> Self {
        let mut columns: Vec<_> = table.columns.iter().map(|&name| (name, Column::Empty(0))).collect();
        let width = columns.len();
        let digest = |rows: &mut dyn Iterator<Item = Vec<Cell<'a>>>| {
            let mut part: Vec<Column> = (0..width).map(|_| Column::Empty(0)).collect();
            rows.for_each(|row| part.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell)));
            part
        };
        let Ok(()) = table.digest(digest, |part| {
            columns.iter_mut().zip(part).for_each(|((_, column), more)| column.append(more));
            Ok::<_, Infallible>(())
        });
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
                Column::Empty(count) => arrays.set_item(name, Texts::missing(count))?,
                Column::Flags(flags) => arrays.set_item(name, flags.into_pyarray(py))?,
                Column::Counts(counts) => arrays.set_item(name, counts.into_pyarray(py))?,
                Column::Numbers(numbers) => arrays.set_item(name, numbers.into_pyarray(py))?,
                Column::Texts(texts) => arrays.set_item(name, texts)?,
            }
        }
        Ok(arrays)
    }
}
