//! A story as tables. An `id` is an action's number.

use crate::log::{Certainty, LinkKind, Story};
use crate::words::count;
use crate::{Cell, Table};

impl Story {
    /// The size of the graph, in a phrase.
    pub fn size(&self) -> String {
        let causal = self.links.iter().filter(|link| link.kind == LinkKind::Cause).count();
        let parts = [count(self.marks.len(), "action"), count(causal, "causal link"), count(self.gaps.len(), "gap")];
        parts.join(", ")
    }

    fn line(&self, action: usize) -> Cell<'_> {
        self.actions.origin(action).map(|(_, line)| line as usize).into()
    }

    /// `columns`, and `file_columns` too if the log has several files, whose cells name the files of a row's actions.
    fn table<'a, const FILES: usize>(
        &'a self,
        columns: &[&'static str],
        file_columns: [&'static str; FILES],
        count: usize,
        row: impl Fn(usize) -> (Vec<Cell<'a>>, [usize; FILES]) + Send + Sync + 'a,
    ) -> Table<'a> {
        let files = if self.actions.sources().len() > 1 { FILES } else { 0 };
        let file = |action: usize| self.actions.origin(action).map(|(source, _)| source.name.as_str()).into();
        Table::by_index(&[columns, &file_columns[..files]].concat(), count, move |index| {
            let (mut cells, actions) = row(index);
            cells.extend(actions.into_iter().take(files).map(file));
            cells
        })
    }

    /// A row for each edge.
    pub fn link_table(&self) -> Table<'_> {
        let row = |index: usize| {
            let link = &self.links[index];
            let (cause, effect) = (link.cause as usize, link.effect as usize);
            let cells = vec![
                self.line(cause),
                self.line(effect),
                LinkKind::NAMES[link.kind as usize].into(),
                self.fact(link).into(),
                Certainty::NAMES[link.certainty as usize].into(),
                self.actions.event_name(cause).into(),
                self.actions.event_name(effect).into(),
                cause.into(),
                effect.into(),
            ];
            (cells, [cause, effect])
        };
        let columns =
            ["cause_line", "effect_line", "kind", "fact", "certainty", "cause", "effect", "cause_id", "effect_id"];
        self.table(&columns, ["cause_file", "effect_file"], self.links.len(), row)
    }

    /// A row for each action.
    pub(crate) fn action_table(&self) -> Table<'_> {
        let log = &self.actions;
        let row = move |action: usize| {
            let (marks, time) = (self.marks[action], log.time_cell(action));
            let (case, name) = (log.case_name(log.case_of(action)).into(), log.event_name(action).into());
            let others: Vec<&str> = self.participants(action).map(|case| log.case_name(case)).collect();
            let (passive, key_moment) = (marks.passive.into(), marks.key_moment.into());
            let involves = (!others.is_empty()).then(|| others.join("; ")).into();
            (vec![action.into(), case, name, time, self.line(action), passive, key_moment, involves], [action])
        };
        let columns = ["id", "case", "action", "time", "line", "passive", "key_moment", "involves"];
        self.table(&columns, ["file"], log.event_count(), row)
    }

    /// A row for each missing premise.
    pub fn gap_table(&self) -> Table<'_> {
        let log = &self.actions;
        let row = move |index: usize| {
            let gap = &self.gaps[index];
            let action = gap.action as usize;
            let (case, name) = (log.case_name(log.case_of(action)).into(), log.event_name(action).into());
            let (fact, fate) = (gap.fact.as_str().into(), gap.absence.to_string().into());
            (vec![self.line(action), case, name, fact, fate, action.into()], [action])
        };
        self.table(&["line", "case", "action", "fact", "fate", "id"], ["file"], self.gaps.len(), row)
    }
}
