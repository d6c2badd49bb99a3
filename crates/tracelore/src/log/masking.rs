//! A log with its secrets masked.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::names::{Names, Strings};
use super::{Log, Reading, Story};
use crate::secrets::{Masker, is_secret_name, secrets_in};

/// A shorter name of a case equals a secret only by chance.
const SHORTEST_SECRET: usize = 5;

/// A log's masked copy, made when it is first needed. A clone starts without one, since clones are made to be changed.
#[derive(Debug, Default)]
pub(crate) struct MaskedTwin {
    /// None if there was nothing to mask.
    twin: OnceLock<Option<Box<Log>>>,
    /// In the copy itself, what was masked in making it.
    pub masker: Masker,
}

impl Clone for MaskedTwin {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Log {
    /// How the log was read, as a model may keep it.
    pub(crate) fn stored_reading(&self, keep_secrets: bool) -> Option<Reading> {
        let mut reading = self.reading()?.clone();
        let templates = reading.text.templates.iter_mut().flatten().filter(|_| !keep_secrets);
        templates.for_each(|template| *template = Masker::of_names().text(template).into_owned());
        Some(reading)
    }

    /// The secrets among the attributes of `event`.
    pub(crate) fn secrets_of(&self, event: usize) -> Vec<&str> {
        let mut found = Vec::new();
        for (index, value) in self.attributes(event) {
            match is_secret_name(self.attributes.names().get(index)) {
                true => found.push(value),
                false => found.extend(secrets_in(value).map(|secret| &value[secret.value])),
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
        let numbers: Vec<u32> = masked.iter().map(|name| names.intern(name)).collect();
        log.events.iter_mut().for_each(|event| *event = numbers[*event as usize]);
        log.sort_alphabet(names.strings());
        Cow::Owned(log)
    }

    /// The names of the cases, with a number in place of any that is a secret, such as a session's token.
    fn masked_case_names(&self, masker: &Masker) -> Strings {
        let is_secret_column =
            self.reading().and_then(|reading| reading.columns.case.as_deref()).is_some_and(is_secret_name);
        let name = |case: usize| {
            let (name, first) = (self.case_name(case), self.case_events(case).next());
            let is_secret = is_secret_column
                || secrets_in(name).next().is_some()
                || first.is_some_and(|event| {
                    let is_name = |secret: &str| secret.split([' ', '=', ';']).any(|part| part == name);
                    name.len() >= SHORTEST_SECRET && self.secrets_of(event).into_iter().any(is_name)
                });
            if is_secret { Cow::Owned(format!("{} {}", masker.hide(name), case + 1)) } else { name.into() }
        };
        (0..self.case_count()).into_par_iter().with_min_len(1 << 10).map(name).collect::<Vec<_>>().into_iter().collect()
    }

    /// The log with no secrets in its event types, its names of cases and its missing causes. Its cases and events keep
    /// their numbers. Attributes and facts are many, so whoever shows a few of them masks those.
    pub(crate) fn masked(&self) -> &Self {
        self.masked.twin.get_or_init(|| self.masked_copy().map(Box::new)).as_deref().unwrap_or(self)
    }

    fn masked_copy(&self) -> Option<Self> {
        let (of_types, masker) = (Masker::of_names(), Masker::default());
        let (log, whole) = (self.with_masked_types(&of_types), self.whole().with_masked_types(&of_types));
        let case_names = whole.masked_case_names(&masker);
        let mut gaps = self.story().map(|story| story.gaps.clone()).unwrap_or_default();
        gaps.iter_mut().for_each(|gap| gap.fact = masker.known(&gap.fact, &whole.secrets_of(gap.action as usize)));
        if masker.count() == 0 && matches!(whole, Cow::Borrowed(_)) {
            return None;
        }
        masker.include(&of_types);
        let story = self.story().map(|story| {
            let actions = Self { case_names: case_names.clone(), ..whole.into_owned() };
            Arc::new(Story { actions, gaps, ..story.clone() })
        });
        Some(Self { case_names, story, masked: MaskedTwin { twin: None.into(), masker }, ..log.into_owned() })
    }
}
