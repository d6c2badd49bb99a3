//! Options are parsed by the command's own grammar, so that both have the same defaults and checks.

use clap::{Args, Command, FromArgMatches, Subcommand};
use tracelore::formats::ReadOptions;
use tracelore::{Error, Result};
use tracelore_cli::arguments::{Kind, Reading};

/// Stands where the grammar wants a file.
pub const NO_FILE: &str = "-";

fn parsed<T: FromArgMatches>(grammar: Command, words: impl IntoIterator<Item = String>) -> Result<T> {
    let matches = grammar.no_binary_name(true).disable_help_flag(true).try_get_matches_from(words);
    matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        let text = error.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        Error::Usage(cause.split_whitespace().collect::<Vec<_>>().join(" "))
    })
}

/// `flags`, as the arguments of a command that wants so many `files`.
pub fn parse<T: Args>(flags: &[String], files: usize) -> Result<T> {
    parsed(T::augment_args(Command::new("tracelore")), flags.iter().cloned().chain(vec![NO_FILE.to_owned(); files]))
}

/// `flags`, as those of `learn KIND`.
pub fn kind(name: &str, flags: &[String]) -> Result<Kind> {
    let words = [name, NO_FILE, "--output", NO_FILE].map(str::to_owned).into_iter().chain(flags.iter().cloned());
    parsed(Kind::augment_subcommands(Command::new("tracelore")), words)
}

/// The options that reading `flags` stand for, with no attributes kept.
pub fn reading(flags: &[String]) -> Result<ReadOptions> {
    let options = if flags.is_empty() { ReadOptions::default() } else { parse::<Reading>(flags, 0)?.options()? };
    Ok(ReadOptions { skip_attributes: true, ..options })
}
