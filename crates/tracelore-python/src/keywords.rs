//! Taking typed values out of keyword arguments.

use std::str::FromStr;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyRange, PyRangeMethods, PyString};
use tracelore::Error;

use crate::errors::raised;

/// Keyword arguments. None and False stand for the library's default.
pub struct Keywords<'py>(Bound<'py, PyDict>);

/// A value that the library parses from text, such as a choice or a range of states.
pub struct Parsed<T>(pub T);

/// Any value as text, since a column may be named by a number. A range and a list are written as people type them.
pub struct Text(pub String);

impl<'py> Keywords<'py> {
    /// What `read` makes of `keywords`, all of which it must take.
    pub fn read<T>(keywords: &Bound<'py, PyAny>, read: impl FnOnce(&Self) -> PyResult<T>) -> PyResult<T> {
        let keywords = Self(keywords.cast::<PyDict>()?.copy()?);
        let options = read(&keywords)?;
        match keywords.0.iter().find(|(_, value)| is_given(value)) {
            Some((name, _)) => Err(raised(Error::Usage(format!("there is no option {name}= here")))),
            None => Ok(options),
        }
    }

    pub fn take<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)?.filter(is_given) else { return Ok(None) };
        self.0.del_item(name)?;
        value.extract().map(Some).map_err(|error: T::Error| {
            let cause = error.into().value(value.py()).to_string();
            raised(Error::Usage(format!("{name}={value:?} will not do: {cause}")))
        })
    }

    pub fn or<T: FromPyObjectOwned<'py>>(&self, name: &str, default: T) -> PyResult<T> {
        Ok(self.take(name)?.unwrap_or(default))
    }

    pub fn text(&self, name: &str) -> PyResult<Option<String>> {
        Ok(self.take(name)?.map(|Text(text)| text))
    }

    pub fn parsed<T: FromStr<Err = Error>>(&self, name: &str) -> PyResult<Option<T>> {
        Ok(self.take(name)?.map(|Parsed(value)| value))
    }
}

fn is_given(value: &Bound<PyAny>) -> bool {
    !value.is_none() && !value.is(PyBool::new(value.py(), false))
}

impl FromPyObject<'_, '_> for Text {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(Self(match (value.cast::<PyRange>(), value.try_iter()) {
            (Ok(range), _) if range.step()? == 1 => format!("{}..{}", range.start()?, range.stop()? - 1),
            (_, Ok(items)) if !value.is_instance_of::<PyString>() => {
                items.map(|item| Ok(item?.to_string())).collect::<PyResult<Vec<_>>>()?.join(",")
            }
            _ => value.to_string(),
        }))
    }
}

impl<T: FromStr<Err = Error>> FromPyObject<'_, '_> for Parsed<T> {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        value.extract::<Text>()?.0.parse().map(Self).map_err(raised)
    }
}
