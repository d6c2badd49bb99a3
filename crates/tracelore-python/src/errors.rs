//! The library's errors and remarks, in Python's terms.

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::import_exception;
use pyo3::prelude::*;
use tracelore::Error;

import_exception!(tracelore.errors, InputError);
import_exception!(tracelore.errors, ModelFileError);
import_exception!(tracelore.errors, UnsuitableError);
import_exception!(tracelore.errors, UsageError);

/// `text` and the `next` word, which needs no space if it is a keyword's value.
fn joined(text: String, next: String) -> String {
    let is_value =
        text.ends_with('=') && (next.starts_with(|letter: char| letter.is_ascii_digit()) || next.starts_with("none"));
    text + if is_value { "" } else { " " } + &next
}

/// `message`, with each flag such as `--no-time` as the keyword `no_time=`. What is quoted from a log is left alone.
pub fn with_keywords(message: &str) -> String {
    let translate = |(at, part): (usize, &str)| {
        let word = |word: &str| match word.split_once("--") {
            Some((before @ ("" | "`" | "'" | "("), flag))
                if flag.starts_with(|letter: char| letter.is_ascii_lowercase()) =>
            {
                let end =
                    flag.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-').unwrap_or(flag.len());
                format!("{before}{}={}", flag[..end].replace('-', "_"), flag[end..].trim_start_matches('='))
            }
            _ => word.to_owned(),
        };
        if at % 2 == 1 { part.to_owned() } else { part.split(' ').map(word).reduce(joined).unwrap_or_default() }
    };
    message.split('"').enumerate().map(translate).collect::<Vec<_>>().join("\"")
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
