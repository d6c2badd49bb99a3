//! An HMM's states in order and by name, its graph (the thesis's Figure 7), and its table.

use super::model::SavedHmm;
use super::parameters::Parameters;
use crate::log::Symbol;
use crate::models::encoding::Encoding;
use crate::models::graph::{Edge, Graph, Node};
use crate::models::step_delays::StepDelays;
use crate::words::{START, name_after, percent, shorten};
use crate::{Cell, Table};

/// Lower probabilities are not drawn.
const DRAWN_FROM: f64 = 0.01;
const DRAWN_EMISSIONS: usize = 4;

/// A state's events with their probabilities, likeliest first.
fn emissions(parameters: &Parameters, state: usize) -> Vec<(Symbol, f64)> {
    let row = parameters.events.row(state);
    let mut ranked: Vec<(Symbol, f64)> = Symbol::all().zip(row[..row.len() - 1].iter().copied()).collect();
    ranked.sort_by(|one, other| other.1.total_cmp(&one.1));
    ranked
}

/// The states by their likeliest event, then its probability, so that the same model always comes out alike.
pub(super) fn reading_order(parameters: &Parameters) -> Vec<usize> {
    let mut keyed: Vec<(usize, (Symbol, f64))> =
        (0..parameters.states()).map(|state| (state, emissions(parameters, state)[0])).collect();
    keyed.sort_by(|(_, one), (_, other)| one.0.cmp(&other.0).then(other.1.total_cmp(&one.1)));
    keyed.into_iter().map(|(state, _)| state).collect()
}

pub(super) fn names(parameters: &Parameters, encoding: &Encoding) -> Vec<String> {
    let name = |state: usize| {
        name_after(
            emissions(parameters, state).into_iter().map(|(symbol, chance)| (encoding.name(symbol), chance)),
            1.0,
        )
    };
    (0..parameters.states()).map(name).collect()
}

pub(super) fn graph(saved: &SavedHmm, encoding: &Encoding, own: &StepDelays) -> Graph {
    let (parameters, states) = (&saved.parameters, saved.parameters.states());
    let mut graph = Graph { nodes: vec![Node { label: START.to_owned(), ..Node::default() }], ..Graph::default() };
    let mut connect = |from: usize, visits: f64, chances: &[f64]| {
        for (to, &chance) in (1..).zip(chances).filter(|(_, chance)| **chance >= DRAWN_FROM) {
            graph.edges.push(Edge { from, to, detail: percent(chance), weight: visits * chance, ..Edge::default() });
        }
    };
    connect(0, saved.cases[0], &parameters.start.values);
    for (state, name) in names(parameters, encoding).into_iter().enumerate() {
        // Where transitions depend on the event, the drawing shows their average.
        let (mut onward, mut ending) = (vec![0.0; states], 0.0);
        for (symbol, chance) in Symbol::all().zip(parameters.events.row(state)) {
            let row = parameters.block_after(symbol) * states + state;
            let going_on = parameters.endings.row(row)[0];
            onward
                .iter_mut()
                .zip(parameters.transitions.row(row))
                .for_each(|(sum, next)| *sum += chance * going_on * next);
            ending += chance * (1.0 - going_on);
        }
        connect(state + 1, saved.visits[state], &onward);
        let emitted =
            emissions(parameters, state).into_iter().take(DRAWN_EMISSIONS).filter(|(_, chance)| *chance >= DRAWN_FROM);
        let mut details: Vec<String> = emitted
            .map(|(symbol, chance)| format!("{} {}", shorten(encoding.name(symbol), 32), percent(chance)))
            .collect();
        // A state that only starts cases has probabilities for delays, but no event that waited in it.
        let (median, timing) = (own.median_in(state), encoding.timing.as_ref());
        let timing = timing.filter(|_| median.is_some() || !own.has_states());
        let typical = timing.and_then(|timing| timing.typical(median, parameters.delays.row(state)));
        details.extend(typical.map(|delay| format!("after {delay}")));
        details.extend((ending >= DRAWN_FROM).then(|| format!("ends {}", percent(ending))));
        graph.nodes.push(Node {
            label: format!("{state}: {name}"),
            details,
            is_final: ending > 0.25,
            state: Some(state as u32),
        });
    }
    graph
}

/// A row for each probability. `event` is what is emitted or, for a move that depends on it, what was.
pub(super) fn table<'a>(parameters: &'a Parameters, encoding: &'a Encoding) -> Table<'a> {
    let (states, name) = (parameters.states(), |symbol: usize| encoding.name(Symbol::new(symbol)));
    let parts = ["start", "emission", "delay", "ending", "transition"].into_iter().zip(parameters.parts());
    let rows = parts.flat_map(move |(part, rows)| {
        (0..rows.values.len()).filter(move |at| part != "ending" || at % rows.width == 1).map(move |at| {
            let (row, column) = (at / rows.width, at % rows.width);
            let after = (parameters.blocks() > 1).then(|| name(row / states));
            let least_delay =
                || encoding.timing.as_ref().map(|timing| Cell::Exact(timing.unit.number(timing.bins.edges()[column])));
            let (state, event, delay, to) = match part {
                "start" => (column, None, None, None),
                "emission" => (row, Some(name(column)), None, None),
                "delay" => (row, None, least_delay(), None),
                "ending" => (row % states, after, None, None),
                _ => (row % states, after, None, Some(column)),
            };
            vec![part.into(), state.into(), event.into(), delay.into(), to.into(), rows.values[at].into()]
        })
    });
    Table::new(&["part", "state", "event", "min_delay", "to", "probability"], rows)
}
