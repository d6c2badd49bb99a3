//! A causal graph as tables. An `id` is an action's number.

use crate::log::{CausalGraph, Certainty, EventId, LinkKind};
use crate::words::count;
use crate::{Cell, Table};

impl<'a> CausalGraph<'a> {
    /// The size of the graph, in a phrase.
    pub fn size(self) -> String {
        let (actions, links) = (self.log.event_count(), self.causal_links().count());
        [count(actions, "action"), count(links, "causal link"), count(self.gaps().len(), "gap")].join(", ")
    }

    /// `columns`, and `file_columns` too if the log has several files, whose cells name the files of a row's actions.
    fn table<const FILES: usize>(
        self,
        columns: &[&'static str],
        file_columns: [&'static str; FILES],
        count: usize,
        row: impl Fn(usize) -> (Vec<Cell<'a>>, [EventId; FILES]) + Send + Sync + 'a,
    ) -> Table<'a> {
        let files = if self.log.sources().len() > 1 { FILES } else { 0 };
        let file = move |action: EventId| self.log.origin(action).map(|(source, _)| source.name.as_str()).into();
        Table::by_index(&[columns, &file_columns[..files]].concat(), count, move |index| {
            let (mut cells, actions) = row(index);
            cells.extend(actions.into_iter().take(files).map(file));
            cells
        })
    }

    /// A row for each edge.
    pub fn link_table(self) -> Table<'a> {
        let row = move |index: usize| {
            let (log, link) = (self.log, &self.links()[index]);
            let cells = vec![
                log.line_cell(link.cause),
                log.line_cell(link.effect),
                LinkKind::NAMES[link.kind as usize].into(),
                self.fact(link).into(),
                Certainty::NAMES[link.certainty as usize].into(),
                log.event_name(link.cause).into(),
                log.event_name(link.effect).into(),
                link.cause.index().into(),
                link.effect.index().into(),
            ];
            (cells, [link.cause, link.effect])
        };
        let columns =
            ["cause_line", "effect_line", "kind", "fact", "certainty", "cause", "effect", "cause_id", "effect_id"];
        self.table(&columns, ["cause_file", "effect_file"], self.links().len(), row)
    }

    /// A row for each action.
    pub(crate) fn action_table(self) -> Table<'a> {
        let log = self.log;
        let row = move |action: usize| {
            let (marks, time) = (log.marks(action), log.time_cell(action));
            let (case, name) = (log.case_name(log.case_of(action)).into(), log.event_name(action).into());
            let others: Vec<&str> = self.participants(action).map(|case| log.case_name(case)).collect();
            let (passive, key_moment) = (marks.passive.into(), marks.key_moment.into());
            let involves = (!others.is_empty()).then(|| others.join("; ")).into();
            (
                vec![action.into(), case, name, time, log.line_cell(action), passive, key_moment, involves],
                [action.into()],
            )
        };
        let columns = ["id", "case", "action", "time", "line", "passive", "key_moment", "involves"];
        self.table(&columns, ["file"], log.event_count(), row)
    }

    /// A row for each missing premise.
    pub fn gap_table(self) -> Table<'a> {
        let row = move |index: usize| {
            let (log, gap) = (self.log, &self.gaps()[index]);
            let (case, name) = (log.case_name(log.case_of(gap.action)).into(), log.event_name(gap.action).into());
            let (fact, fate) = (gap.fact.as_str().into(), gap.absence.to_string().into());
            (vec![log.line_cell(gap.action), case, name, fact, fate, gap.action.index().into()], [gap.action])
        };
        self.table(&["line", "case", "action", "fact", "fate", "id"], ["file"], self.gaps().len(), row)
    }
}
