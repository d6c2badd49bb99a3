//! A log as rows of text, for the formats that have named fields.

use std::io;

use super::columns::{DELAY, OWN_FIELDS, OWN_LABEL};
use crate::log::{Clock, Log};

pub(super) struct Rows<'a> {
    log: &'a Log,
    /// `case`, `event`, `time` and `line`, then `delay`, the label and `file` where they apply, then the attributes.
    pub names: Vec<String>,
    /// The index of the first attribute in `names`.
    pub first_attribute: usize,
    has_delays: bool,
}

impl<'a> Rows<'a> {
    pub fn of(log: &'a Log) -> Self {
        let has_delays = matches!(log.clock(), Some((Clock::Delay, _)));
        let optional = [(DELAY, has_delays), (OWN_LABEL, log.label(0).is_some()), ("file", log.sources().len() > 1)];
        let own = OWN_FIELDS.into_iter().chain(optional.into_iter().filter_map(|(name, used)| used.then_some(name)));
        let mut names: Vec<String> = own.map(str::to_owned).collect();
        let first_attribute = names.len();
        for name in log.attribute_names() {
            let mut name = name.to_owned();
            // A `delay` would be read back with a role that it never had.
            while names.contains(&name) || name == DELAY {
                name.push('_');
            }
            names.push(name);
        }
        Self { log, names, first_attribute, has_delays }
    }

    /// Calls `write` with each event's values, in the order of `names`. An absent value is empty.
    pub fn for_each(&self, mut write: impl FnMut(&[&str]) -> io::Result<()>) -> io::Result<()> {
        let log = self.log;
        for (case, event) in log.cases_and_events() {
            let (time, origin) = (log.time(event).unwrap_or_default(), log.origin(event));
            let line = origin.map_or_else(String::new, |(_, line)| line.to_string());
            let delay = self.has_delays.then(|| log.delay_text(case, event).unwrap_or_default());
            let mut values = Vec::with_capacity(self.names.len());
            values.extend([log.case_name(case), log.event_name(event), &time, &line]);
            values.extend(delay.as_deref());
            values.extend(log.label(case));
            values.extend(origin.filter(|_| log.sources().len() > 1).map(|(source, _)| source.name.as_str()));
            values.resize(self.names.len(), "");
            log.attributes(event).for_each(|(index, value)| values[self.first_attribute + index] = value);
            write(&values)?;
        }
        Ok(())
    }
}
