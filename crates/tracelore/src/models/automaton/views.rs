//! Automata as graphs and as tables. Both show the counted shares, without smoothing.

use super::states::{Move, State, Transition};
use crate::log::Unit;
use crate::log::times::NO_DELAY;
use crate::models::encoding::Encoding;
use crate::models::graph::{Edge, Graph, Node};
use crate::models::step_delays::StepDelays;
use crate::words::percent;
use crate::{Cell, Table};

const COLUMNS: [&str; 6] = ["from", "event", "min_delay", "max_delay", "to", "count"];

/// A transition with what it needs to be shown.
struct Shown<'a> {
    from: usize,
    event: &'a str,
    transition: &'a Transition,
    max_delay: Option<i64>,
    /// Its share of all that happened in its state.
    share: f64,
    unit: Unit,
}

fn shown<'a>(states: &'a [State], encoding: &'a Encoding) -> impl Iterator<Item = Shown<'a>> {
    let unit = encoding.timing.as_ref().map_or(Unit { decimals: 0, seconds: false }, |timing| timing.unit);
    states.iter().enumerate().flat_map(move |(from, state)| {
        let visits = state.visits();
        state.moves.iter().flat_map(move |found: &Move| {
            let event = encoding.name(found.event);
            found.bounded().map(move |(transition, max_delay)| Shown {
                from,
                event,
                transition,
                max_delay,
                share: f64::from(transition.count) / visits,
                unit,
            })
        })
    })
}

impl<'a> Shown<'a> {
    /// The guard in words, or None if it lets every delay through.
    fn guard(&self) -> Option<String> {
        let phrase = |ticks: i64| self.unit.phrase(ticks);
        Some(match (self.transition.min_delay, self.max_delay) {
            (..=0, None) => return None,
            (_, Some(NO_DELAY)) => "with no delay known".to_owned(),
            (_, Some(0)) => "at once".to_owned(),
            (..=0, Some(most)) => format!("up to {}", phrase(most)),
            (least, None) => format!("over {}", phrase(least - 1)),
            (least, Some(most)) => format!("over {}, up to {}", phrase(least - 1), phrase(most)),
        })
    }

    fn edge(&self, more: Option<String>) -> Edge {
        let detail = self.guard().into_iter().chain(more).collect::<Vec<_>>().join(" · ");
        let Transition { min_delay, to, count } = *self.transition;
        Edge {
            from: self.from,
            to: to as usize,
            label: self.event.to_owned(),
            detail,
            weight: count.into(),
            dashed: false,
            guard: self.guard().map(|_| [min_delay, self.max_delay.unwrap_or(i64::MAX)]),
        }
    }

    /// The cells under [`COLUMNS`], and one more.
    fn row(&self, more: Cell<'a>) -> Vec<Cell<'a>> {
        let bound = |delay: Option<i64>| {
            delay.filter(|_| self.max_delay != Some(NO_DELAY)).map(|delay| Cell::Exact(self.unit.number(delay))).into()
        };
        let Transition { min_delay, to, count } = *self.transition;
        vec![
            self.from.into(),
            self.event.into(),
            bound(Some(min_delay.max(0))),
            bound(self.max_delay),
            (to as usize).into(),
            (count as usize).into(),
            more,
        ]
    }
}

fn node(state: usize, details: Vec<String>, is_final: bool) -> Node {
    Node {
        label: if state == 0 { "0 (start)".to_owned() } else { state.to_string() },
        details,
        is_final,
        state: Some(state as u32),
    }
}

pub(super) fn graph(states: &[State], encoding: &Encoding, own: &StepDelays) -> Graph {
    let nodes = states.iter().enumerate().map(|(index, state)| {
        let delays = state.delays(encoding.shape().bins);
        // Where nearly all cases start or end, the few that wait are not typical.
        let many_wait = delays.iter().map(|&count| f64::from(count)).sum::<f64>() > 0.1 * state.visits();
        let waits = encoding
            .timing
            .as_ref()
            .filter(|_| many_wait)
            .and_then(|timing| timing.typical(own.median_in(index), &delays));
        let ending = f64::from(state.ends) / state.visits();
        let ends = (ending > 0.005).then(|| format!("ends {}", percent(ending)));
        node(index, waits.map(|delay| format!("waits {delay}")).into_iter().chain(ends).collect(), ending > 0.25)
    });
    Graph {
        nodes: nodes.collect(),
        edges: shown(states, encoding).map(|shown| shown.edge(Some(percent(shown.share)))).collect(),
    }
}

pub(super) fn table<'a>(states: &'a [State], encoding: &'a Encoding) -> Table<'a> {
    Table::new(
        &[&COLUMNS[..], &["probability"]].concat(),
        shown(states, encoding).map(|shown| shown.row(shown.share.into())),
    )
}

pub(super) fn acceptor_graph(states: &[State], encoding: &Encoding) -> Graph {
    let nodes = states.iter().enumerate().map(|(index, state)| node(index, Vec::new(), state.ends > 0));
    Graph { nodes: nodes.collect(), edges: shown(states, encoding).map(|shown| shown.edge(None)).collect() }
}

pub(super) fn acceptor_table<'a>(states: &'a [State], encoding: &'a Encoding) -> Table<'a> {
    let accepts = |state: u32| if states[state as usize].ends > 0 { "true" } else { "false" };
    Table::new(
        &[&COLUMNS[..], &["to_accepts"]].concat(),
        shown(states, encoding).map(move |shown| shown.row(accepts(shown.transition.to).into())),
    )
}
