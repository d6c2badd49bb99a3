//! Why one action happened and what it led to, as text trees.

use std::collections::BTreeMap;
use std::fmt;

use foldhash::HashSet;

use super::neighbours::{Direction, Neighbours};
use crate::log::{CausalGraph, Certainty, EventId, Link};
use crate::words::{count, file_name, printable, quoted, shorten};
use crate::{Error, Result};

const QUOTED_WIDTH: usize = 160;

/// The causes and consequences of one action. It prints as two trees.
pub struct Explanation<'a> {
    graph: CausalGraph<'a>,
    action: EventId,
    trees: [Vec<Row<'a>>; 2],
    /// The text to quote for each action.
    pub quotes: BTreeMap<EventId, String>,
}

struct Row<'a> {
    /// The branches of the rows above that pass by this one.
    indent: String,
    is_last: bool,
    entry: Entry<'a>,
}

enum Entry<'a> {
    Action { link: &'a Link, action: EventId, is_repeat: bool },
    Note(String),
}

impl<'a> CausalGraph<'a> {
    /// The action that the record on `line` made. `file` is needed if the log has several.
    ///
    /// # Errors
    ///
    /// `Error::Usage` if `file` is needed, and `Error::Unsuitable` if no action starts there.
    pub fn action_at(self, line: u32, file: Option<&str>) -> Result<EventId> {
        let log = self.log;
        if file.is_none() && log.sources().len() > 1 {
            return Err(Error::Usage("the log has several files; say which the line is in with ⟨file⟩".to_owned()));
        }
        let is_meant = |name: &str| file.is_none_or(|file| file == name || file == file_name(name));
        let lines = log.event_ids().filter_map(|action| {
            log.origin(action).filter(|(source, _)| is_meant(&source.name)).map(|(_, found)| (found, action))
        });
        match lines.min_by_key(|&(found, _)| (found.abs_diff(line), found)) {
            Some((found, action)) if found == line => Ok(action),
            Some((found, action)) => Err(Error::Unsuitable(format!(
                "no action starts on line {line}; the nearest is {} on line {found}",
                quoted(log.event_name(action))
            ))),
            None => Err(Error::Unsuitable(format!("no action comes from {}", quoted(file.unwrap_or_default())))),
        }
    }

    /// Explains `action` by the nearest `limit` actions in each direction.
    pub fn explain(self, action: EventId, limit: usize) -> Explanation<'a> {
        let trees = [Direction::Causes, Direction::Consequences].map(|direction| self.tree(action, direction, limit));
        Explanation { graph: self, action, trees, quotes: BTreeMap::new() }
    }

    fn tree(self, root: EventId, direction: Direction, limit: usize) -> Vec<Row<'a>> {
        let neighbours = Neighbours::new(self, direction);
        let shown: HashSet<EventId> = neighbours.reach(root, limit).into_iter().collect();
        // Last first, as a stack needs them.
        let children = |action: EventId, indent: String| {
            let links = neighbours.of(action).filter(|(_, other)| shown.contains(other));
            let mut entries: Vec<Entry> =
                links.map(|(link, action)| Entry::Action { link, action, is_repeat: false }).collect();
            let hidden = neighbours.of(action).len() - entries.len();
            entries.extend(
                (hidden > 0)
                    .then(|| Entry::Note(format!("… {}; a higher limit shows more", count(hidden, "more action")))),
            );
            let gaps = self.gaps_of(action).iter().filter(|_| direction == Direction::Causes);
            entries.extend(gaps.map(|gap| Entry::Note(format!("gap: {gap}"))));
            entries.into_iter().rev().enumerate().map(move |(at, entry)| Row {
                indent: indent.clone(),
                is_last: at == 0,
                entry,
            })
        };
        let (mut rows, mut opened) = (Vec::new(), HashSet::default());
        let mut stack: Vec<Row> = children(root, String::new()).collect();
        while let Some(mut row) = stack.pop() {
            if let Entry::Action { action, is_repeat, .. } = &mut row.entry {
                *is_repeat = !opened.insert(*action);
                if !*is_repeat {
                    stack.extend(children(*action, row.indent.clone() + if row.is_last { "   " } else { "│  " }));
                }
            }
            rows.push(row);
        }
        rows
    }

    /// "blue-1: start_firing (red-4)": the case, the action, and any others that it involves.
    pub(crate) fn headline(self, action: EventId) -> String {
        let log = self.log;
        let others: Vec<&str> = self.participants(action).map(|case| log.case_name(case)).collect();
        let others = if others.is_empty() { String::new() } else { format!(" ({})", others.join(", ")) };
        format!("{}: {}{others}", log.case_name(log.case_of(action)), log.event_name(action))
    }
}

impl Explanation<'_> {
    /// Every action that is shown.
    pub fn actions(&self) -> impl Iterator<Item = EventId> {
        let rows = self.trees.iter().flatten();
        let others =
            rows.filter_map(|row| if let Entry::Action { action, .. } = row.entry { Some(action) } else { None });
        others.chain([self.action])
    }

    fn describe(&self, action: EventId) -> String {
        let log = self.graph.log;
        let parts =
            [Some(self.graph.headline(action)), log.time(action).map(|time| format!("at {time}")), log.place(action)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn quote(&self, out: &mut fmt::Formatter, indent: &str, action: EventId) -> fmt::Result {
        let quote = self.quotes.get(&action);
        quote.map_or(Ok(()), |text| writeln!(out, "{indent}  {}", printable(&shorten(text, QUOTED_WIDTH))))
    }
}

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", printable(&self.describe(self.action)))?;
        self.quote(out, "", self.action)?;
        let headings = [("Because of", "The log shows no cause."), ("It led to", "It led to nothing in the log.")];
        for (rows, (heading, nothing)) in self.trees.iter().zip(headings) {
            writeln!(out, "\n{}", if rows.is_empty() { nothing } else { heading })?;
            for Row { indent, is_last, entry } in rows {
                let (branch, below) = if *is_last { ("└─", "   ") } else { ("├─", "│  ") };
                match *entry {
                    Entry::Note(ref note) => writeln!(out, "{indent}{branch} {}", printable(note))?,
                    Entry::Action { link, action, is_repeat } => {
                        let mut text = format!("{}, through {}", self.describe(action), self.graph.fact(link));
                        text.extend((link.certainty != Certainty::Certain).then(|| format!(" [{}]", link.certainty)));
                        text.extend(is_repeat.then_some(", as above"));
                        writeln!(out, "{indent}{branch} {}", printable(&text))?;
                        if !is_repeat {
                            self.quote(out, &format!("{indent}{below}"), action)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
