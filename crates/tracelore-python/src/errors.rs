//! The library's errors and remarks, in Python's terms.

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::import_exception;
use pyo3::prelude::*;
use tracelore::Error;

import_exception!(tracelore.errors, InputError);
import_exception!(tracelore.errors, ModelFileError);
import_exception!(tracelore.errors, UnsuitableError);
import_exception!(tracelore.errors, UsageError);

/// One of the library's messages, with its options as keywords.
pub fn with_keywords(message: &str) -> String {
    tracelore::spell_options(message, |name, value| match value {
        Some(text) if text.parse::<f64>().is_err() => format!("{name}={text:?}"),
        number => format!("{name}={}", number.unwrap_or_default()),
    })
}

pub fn raised(error: Error) -> PyErr {
    let message = with_keywords(&error.to_string());
    match error {
        Error::Input { .. } => InputError::new_err(message),
        Error::Io { source, .. } => std::io::Error::new(source.kind(), message).into(),
        Error::Model { .. } => ModelFileError::new_err(message),
        Error::Usage(_) => UsageError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        _ => UnsuitableError::new_err(message),
    }
}

pub fn remark(py: Python, text: &str) -> PyResult<()> {
    let logger = py.import("logging")?.call_method1("getLogger", ("tracelore",))?;
    logger.call_method1("warning", ("%s", tracelore::printable(&with_keywords(text)))).map(drop)
}
