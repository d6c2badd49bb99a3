//! Tables that have a row for each event.

use super::{Clock, Log};
use crate::{Cell, Table};

impl Log {
    /// A row for each event, with its time and delay.
    pub fn table(&self) -> Table<'_> {
        self.event_table(&["time", "delay"], false, move |case| {
            self.case_events(case)
                .map(move |event| [self.time_cell(event), self.delay_text(case, event).map(Cell::Exact).into()])
        })
    }

    pub(crate) fn time_cell(&self, event: usize) -> Cell<'_> {
        let is_number = matches!(self.clock(), Some((Clock::Number, _)));
        self.time(event).map(|time| if is_number { Cell::Exact(time) } else { time.into() }).into()
    }

    /// Rows that say which event they are about, and then hold the cells that `of_case` gives for it.
    ///
    /// A row given for an empty case has position 0. With `last_only`, each case keeps only its last row.
    pub(crate) fn event_table<'a, Rows: Iterator<Item: IntoIterator<Item = Cell<'a>>> + 'a>(
        &'a self,
        columns: &[&'static str],
        last_only: bool,
        of_case: impl Fn(usize) -> Rows + 'a,
    ) -> Table<'a> {
        let (has_files, width) = (self.sources.len() > 1, columns.len() + 5);
        let rows = self.cases().enumerate().flat_map(move |(case, events)| {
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
        Table::new(&names.collect::<Vec<_>>(), rows)
    }
}
