//! Tables that have a row for each event.

use std::sync::Arc;

use super::{Clock, EventId, Log};
use crate::table::PART_ROWS;
use crate::{Cell, Table};

/// A part is held in memory, so the rows of a longer case are made in turn.
const LONGEST_PART: usize = 1 << 16;

impl Log {
    /// A row for each event, with its time and delay.
    pub fn table(&self) -> Table<'_> {
        self.event_table(&["time", "delay"], false, move |case| {
            self.case_events(case)
                .map(move |event| [self.time_cell(event), self.delay_text(case, event).map(Cell::Exact).into()])
        })
    }

    pub(crate) fn time_cell(&self, event: impl Into<EventId>) -> Cell<'_> {
        let is_number = matches!(self.clock(), Some((Clock::Number, _)));
        self.time(event).map(|time| if is_number { Cell::Exact(time) } else { time.into() }).into()
    }

    pub(crate) fn line_cell(&self, event: impl Into<EventId>) -> Cell<'_> {
        self.origin(event).map(|(_, line)| line as usize).into()
    }

    /// Rows that say which event they are about, and then hold the cells that `of_case` gives for it.
    ///
    /// A row given for an empty case has position 0. With `last_only`, each case keeps only its last row.
    pub(crate) fn event_table<'a, Rows: Iterator<Item: IntoIterator<Item = Cell<'a>>> + 'a>(
        &'a self,
        columns: &[&'static str],
        last_only: bool,
        of_case: impl Fn(usize) -> Rows + Send + Sync + 'a,
    ) -> Table<'a> {
        let (has_files, width) = (self.sources.len() > 1, columns.len() + 5);
        let rows = Arc::new(move |case: usize| {
            let events = self.case_events(case);
            let skipped = if last_only { events.len().saturating_sub(1) } else { 0 };
            of_case(case).enumerate().skip(skipped).map(move |(index, cells)| {
                let event = events.clone().nth(index);
                let (origin, position) =
                    (event.and_then(|event| self.origin(event)), index + usize::from(event.is_some()));
                let mut row = Vec::with_capacity(width);
                row.extend([
                    self.case_name(case).into(),
                    position.into(),
                    event.map(|event| self.event_name(event)).into(),
                ]);
                row.extend(cells);
                row.push(origin.map(|(_, line)| line as usize).into());
                row.extend(has_files.then(|| origin.map(|(source, _)| source.name.as_str()).into()));
                row
            })
        });
        let names = ["case", "position", "event"]
            .into_iter()
            .chain(columns.iter().copied())
            .chain(["line"])
            .chain(has_files.then_some("file"));
        let names: Vec<_> = names.collect();
        if self.cases().any(|events| events.len() > LONGEST_PART) {
            return Table::new(&names, (0..self.case_count()).flat_map(move |case| rows(case)));
        }
        // A part has the cases that end within its share of the events.
        let first_case = move |part: usize| self.case_ends.partition_point(|&end| (end as usize) < part * PART_ROWS);
        Table::in_parts(&names, self.event_count() / PART_ROWS + 1, move |part| {
            let rows = rows.clone();
            (first_case(part)..first_case(part + 1)).flat_map(move |case| rows(case))
        })
    }
}
