//! Logs made of some of another's events.

use super::Log;
use super::grouping::gather;
use super::times::Times;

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
            attributes: self.attributes.clone(),
            sources: self.sources.clone(),
            notes: self.notes.clone(),
            ..Self::default()
        }
    }

    /// The same cases with only the `kept` events, which ascend.
    pub(crate) fn only(&self, kept: &[u32]) -> Self {
        let mut used = vec![false; self.alphabet.len()];
        kept.iter().for_each(|&event| used[self.events[event as usize] as usize] = true);
        let ranks: Vec<u32> =
            used.iter().scan(0, |rank, &used| Some(std::mem::replace(rank, *rank + u32::from(used)))).collect();
        Self {
            alphabet: self.alphabet.iter().zip(used).filter(|(_, used)| *used).map(|(name, _)| name).collect(),
            events: kept.iter().map(|&event| ranks[self.events[event as usize] as usize]).collect(),
            case_names: self.case_names.clone(),
            case_ends: self.case_ends.iter().map(|&end| kept.partition_point(|&event| event < end) as u32).collect(),
            labels: self.labels.clone(),
            ..self.selection(kept)
        }
    }
}
