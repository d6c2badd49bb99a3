//! Keeping passwords, tokens and their like out of what is made to be shared: pages, models and profiles.

mod find;

use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;

use find::{is_outcome, places_in};
pub(crate) use find::{is_secret_name, opens_something, secrets_in};

use crate::Progress;
use crate::words::{WILDCARD, count, without_colours};

/// What stands for a secret in quoted text.
pub(crate) const STARS: &str = "***";

/// Masks secrets, and counts the different ones.
#[derive(Debug, Default)]
pub(crate) struct Masker {
    /// Whether it masks event types, in which a secret becomes a wildcard as any other value would.
    is_for_names: bool,
    masked: Mutex<HashSet<String>>,
}

impl Masker {
    pub fn of_names() -> Self {
        Self { is_for_names: true, ..Self::default() }
    }

    fn masked(&self) -> MutexGuard<'_, HashSet<String>> {
        self.masked.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What takes the place of `secret`.
    pub fn hide(&self, secret: &str) -> &'static str {
        if secret.contains(char::is_alphanumeric) {
            self.masked().insert(secret.to_owned());
        }
        if self.is_for_names { WILDCARD } else { STARS }
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let (mut masked, mut end) = (String::new(), 0);
        let (original, text) = (text, &*without_colours(text));
        // An event type is the same whether or not its secret was left empty.
        for secret in places_in(text).filter(|secret| self.is_for_names || !secret.value.is_empty()) {
            // Mining may or may not have left the quotes around a wildcard, and both must give the same name.
            let replaced = if self.is_for_names { secret.with_quotes } else { secret.value.clone() };
            masked.extend([&text[end..replaced.start], self.hide(&text[secret.value])]);
            end = replaced.end;
        }
        if end == 0 { original.into() } else { (masked + &text[end..]).into() }
    }

    /// The `value` of the field called `name`.
    pub fn field<'a>(&self, name: &str, value: &'a str) -> Cow<'a, str> {
        if is_secret_name(name) && !value.is_empty() && !is_outcome(value) {
            self.hide(value).into()
        } else {
            self.text(value)
        }
    }

    /// `text`, which may repeat some `known` secrets without their names.
    pub fn known(&self, text: &str, known: &[Cow<str>]) -> String {
        let mut text = self.text(text).into_owned();
        for secret in known.iter().map(|secret| &**secret).filter(|secret| secret.contains(char::is_alphanumeric)) {
            let is_apart = |&at: &usize| {
                !text[..at].ends_with(char::is_alphanumeric)
                    && !text[at + secret.len()..].starts_with(char::is_alphanumeric)
            };
            let places: Vec<usize> = text.rmatch_indices(secret).map(|(at, _)| at).filter(is_apart).collect();
            places.into_iter().for_each(|at| text.replace_range(at..at + secret.len(), self.hide(secret)));
        }
        text
    }

    /// Counts what `other` masked as its own.
    pub fn include(&self, other: &Self) {
        self.masked().extend(other.masked().iter().cloned());
    }

    pub fn count(&self) -> usize {
        self.masked().len()
    }

    /// How many were masked, in a sentence, if any were.
    pub fn report(&self) -> Option<String> {
        let values = count(self.count(), "secret value");
        (self.count() > 0).then(|| format!("Masked {values}, such as passwords and tokens. ⟨keep_secrets⟩ keeps them."))
    }

    pub fn remark(&self, progress: &dyn Progress) {
        self.report().iter().for_each(|text| progress.remark(text));
    }
}
