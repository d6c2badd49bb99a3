//! A log with its secrets masked.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::names::{Names, Strings};
use super::{Causes, Derived, EventId, Log, Reading, Symbol, Value, cached};
use crate::secrets::{Masker, is_secret_name, opens_something, secrets_in};

/// A shorter name of a case equals a secret only by chance.
const SHORTEST_SECRET: usize = 5;

impl Log {
    /// How the log was read, as a model may keep it.
    pub(crate) fn stored_reading(&self, keep_secrets: bool) -> Option<Reading> {
        let mut reading = self.reading()?.clone();
        let templates = reading.text.templates.iter_mut().flatten().filter(|_| !keep_secrets);
        templates.for_each(|template| *template = Masker::of_names().text(template).into_owned());
        Some(reading)
    }

    /// The secrets among the attributes of `event`.
    pub(crate) fn secrets_of(&self, event: impl Into<EventId>) -> Vec<Cow<'_, str>> {
        let mut found = Vec::new();
        for (index, value) in self.attributes(event) {
            match value {
                _ if is_secret_name(self.attributes.names().get(index)) => found.push(value.text()),
                Value::Text(text) => found.extend(secrets_in(text).map(|secret| text[secret.value].into())),
                _ => {}
            }
        }
        found
    }

    /// The log with no secrets in its event types, which merges those that differ in nothing else.
    pub(crate) fn with_masked_types(&self, masker: &Masker) -> Cow<'_, Self> {
        let masked: Vec<Cow<str>> = self.event_types().map(|name| masker.text(name)).collect();
        if self.event_types().eq(masked.iter().map(|name| &**name)) {
            return Cow::Borrowed(self);
        }
        let (mut log, mut names) = (self.clone(), Names::<()>::default());
        let numbers: Vec<Symbol> = masked.iter().map(|name| Symbol::new(names.intern(name) as usize)).collect();
        log.events.iter_mut().for_each(|event| *event = numbers[*event]);
        log.sort_alphabet(names.strings());
        Cow::Owned(log)
    }

    /// The names of the cases, with a number in place of any that is a secret, such as a session's token.
    fn masked_case_names(&self, masker: &Masker) -> Strings {
        let is_secret_column =
            self.reading().and_then(|reading| reading.columns.case.as_deref()).is_some_and(opens_something);
        let name = |case: usize| {
            let (name, first) = (self.case_name(case), self.case_events(case).next());
            let is_secret = is_secret_column
                || secrets_in(name).next().is_some()
                || first.is_some_and(|event| {
                    let is_name = |secret: Cow<str>| secret.split([' ', '=', ';']).any(|part| part == name);
                    name.len() >= SHORTEST_SECRET && self.secrets_of(event).into_iter().any(is_name)
                });
            if is_secret { Cow::Owned(format!("{} {}", masker.hide(name), case + 1)) } else { name.into() }
        };
        (0..self.case_count()).into_par_iter().with_min_len(1 << 10).map(name).collect::<Vec<_>>().into_iter().collect()
    }

    /// The log with no secrets in its event types, its names of cases and its missing causes. Its cases and events keep
    /// their numbers. Attributes and facts are many, so whoever shows a few of them masks those.
    pub(crate) fn masked(&self) -> &Self {
        cached(&self.derived.masked, || self.masked_copy().map(Box::new)).as_deref().unwrap_or(self)
    }

    fn masked_copy(&self) -> Option<Self> {
        let (of_types, masker) = (Masker::of_names(), Masker::default());
        let (log, case_names) = (self.with_masked_types(&of_types), self.masked_case_names(&masker));
        let mut gaps = self.causes.as_ref().map(|causes| causes.gaps.clone()).unwrap_or_default();
        gaps.iter_mut().for_each(|gap| gap.fact = masker.known(&gap.fact, &self.secrets_of(gap.action)));
        if masker.count() == 0 && matches!(log, Cow::Borrowed(_)) {
            return None;
        }
        masker.include(&of_types);
        let causes = self.causes.as_deref().map(|causes| Arc::new(Causes { gaps, ..causes.clone() }));
        let derived = Derived { masked: None.into(), masker, ..Derived::default() };
        Some(Self { case_names, causes, derived, ..log.into_owned() })
    }
}
