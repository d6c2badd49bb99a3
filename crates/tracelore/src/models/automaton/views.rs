//! An automaton as a graph and as a table. Both show the counted shares, without smoothing.

use super::states::{State, Transition};
use crate::log::Unit;
use crate::log::times::NO_DELAY;
use crate::models::encoding::Encoding;
use crate::models::graph::{Edge, Graph, Node};
use crate::words::percent;
use crate::{Cell, Table};

/// A guard in words, or None if it lets every delay through.
fn guard_phrase(transition: &Transition, max_delay: Option<i64>, unit: Unit) -> Option<String> {
    Some(match (transition.min_delay, max_delay) {
        (..=0, None) => return None,
        (_, Some(NO_DELAY)) => "with no delay known".to_owned(),
        (_, Some(0)) => "at once".to_owned(),
        (..=0, Some(most)) => format!("up to {}", unit.phrase(most)),
        (least, None) => format!("over {}", unit.phrase(least - 1)),
        (least, Some(most)) => format!("over {}, up to {}", unit.phrase(least - 1), unit.phrase(most)),
    })
}

pub(super) fn graph(states: &[State], encoding: &Encoding) -> Graph {
    let (mut graph, timing) = (Graph::default(), encoding.timing.as_ref());
    for (from, state) in states.iter().enumerate() {
        let (visits, ends) = (state.visits(), f64::from(state.ends));
        let waits = timing
            .and_then(|timing| timing.typical(&state.delays(timing.bins.len())))
            .map(|delay| format!("waits {delay}"));
        let details =
            waits.into_iter().chain((ends > 0.005 * visits).then(|| format!("ends {}", percent(ends / visits))));
        let label = if from == 0 { "0 (start)".to_owned() } else { from.to_string() };
        graph.nodes.push(Node { label, details: details.collect(), is_final: ends > 0.25 * visits });
        for found in &state.moves {
            graph.edges.extend(found.bounded().map(|(transition, max_delay)| {
                let guard = timing.and_then(|timing| guard_phrase(transition, max_delay, timing.unit));
                let weight = f64::from(transition.count);
                let detail = guard.map_or_else(String::new, |guard| format!("{guard} · ")) + &percent(weight / visits);
                Edge {
                    from,
                    to: transition.to as usize,
                    label: encoding.name(found.event).to_owned(),
                    detail,
                    weight,
                    dashed: false,
                }
            }));
        }
    }
    graph
}

pub(super) fn table<'a>(states: &'a [State], encoding: &'a Encoding) -> Table<'a> {
    let unit = encoding.timing.as_ref().map_or(Unit { decimals: 0, seconds: false }, |timing| timing.unit);
    let rows = states.iter().enumerate().flat_map(move |(from, state)| {
        let visits = state.visits();
        state.moves.iter().flat_map(move |found| {
            found.bounded().map(move |(transition, max_delay)| {
                let bound = |delay: Option<i64>| {
                    delay
                        .filter(|_| max_delay != Some(NO_DELAY))
                        .map_or(Cell::Empty, |delay| Cell::Exact(unit.number(delay)))
                };
                vec![
                    from.into(),
                    encoding.name(found.event).into(),
                    bound(Some(transition.min_delay.max(0))),
                    bound(max_delay),
                    (transition.to as usize).into(),
                    (transition.count as usize).into(),
                    (f64::from(transition.count) / visits).into(),
                ]
            })
        })
    });
    Table::new(&["from", "event", "min_delay", "max_delay", "to", "count", "probability"], rows)
}
