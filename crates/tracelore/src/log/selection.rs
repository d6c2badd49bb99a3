//! Logs made of some of another's events.

use super::grouping::gather;
use super::times::Times;
use super::{Log, Symbol};

impl Log {
    /// The times, lines and attributes of the `chosen` events, which have no types or cases yet.
    pub(crate) fn selection(&self, chosen: &[u32]) -> Self {
        Self {
            times: self.times.as_ref().map(|times| Times {
                ticks: gather(&times.ticks, chosen),
                offsets: gather(&times.offsets, chosen),
                ..*times
            }),
            lines: gather(&self.lines, chosen),
            records: if self.records.is_empty() { chosen.to_vec() } else { gather(&self.records, chosen) },
            details: self.details.gather(chosen),
            attributes: self.attributes.clone(),
            sources: self.sources.clone(),
            notes: self.notes.clone(),
            omissions: self.omissions.clone(),
            ..Self::default()
        }
    }

    /// The same cases with only the `kept` events, which ascend.
    pub(crate) fn only(&self, kept: &[u32]) -> Self {
        let mut log = Self {
            events: gather(&self.events, kept),
            case_names: self.case_names.clone(),
            case_ends: self.case_ends.iter().map(|&end| kept.partition_point(|&event| event < end) as u32).collect(),
            labels: self.labels.clone(),
            ..self.selection(kept)
        };
        log.keep_used_types(self.alphabet.iter());
        log
    }

    /// Takes as the alphabet those of the sorted `names` that the events, which index them, use.
    pub(crate) fn keep_used_types<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        let mut used = vec![false; self.events.iter().max().map_or(0, |&last| last.index() + 1)];
        self.events.iter().for_each(|&event| used[event] = true);
        let ranks = used.iter().scan(0, |rank, &used| Some(std::mem::replace(rank, *rank + usize::from(used))));
        let ranks: Vec<Symbol> = ranks.map(Symbol::new).collect();
        self.events.iter_mut().for_each(|event| *event = ranks[*event]);
        self.alphabet = names.zip(used).filter(|(_, used)| *used).map(|(name, _)| name).collect();
    }
}
