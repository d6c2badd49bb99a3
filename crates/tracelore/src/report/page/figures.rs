//! The models of normal behaviour, each drawn at a few levels of detail.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::histogram::Histogram;
use super::selection::Selection;
use crate::Silent;
use crate::debrief::Debrief;
use crate::models::training::training_cases;
use crate::models::{Graph, Model, Run};
use crate::report::svg;

/// The numbers of edges at each level of detail.
const LEVELS: [usize; 6] = [5, 9, 14, 20, 30, 44];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Figure {
    name: &'static str,
    about: String,
    transitions: usize,
    levels: Vec<Level>,
    /// Those of the most detailed level. The others have the first so many of them.
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// The state that each action of the page leads to, or -1.
    states: Vec<i64>,
    /// What the event types that it does not know are drawn as.
    other_types: Option<String>,
}

#[derive(Serialize)]
struct Level {
    /// The share of the steps taken that its edges carry.
    share: f64,
    edges: usize,
}

#[derive(Serialize)]
struct Node {
    label: String,
    state: Option<u32>,
}

#[derive(Serialize)]
struct Edge {
    from: usize,
    to: usize,
    label: String,
    detail: String,
    delays: Option<Histogram>,
}

/// The delays of the events that take each edge of `graph`, when they lead to these `states`.
fn delays_by_edge(graph: &Graph, run: &Run, states: &[u32]) -> Vec<Vec<i64>> {
    let mut nodes =
        vec![None; graph.nodes.iter().filter_map(|node| node.state).max().map_or(0, |last| last as usize + 1)];
    for (index, node) in graph.nodes.iter().enumerate() {
        node.state.into_iter().for_each(|state| nodes[state as usize] = Some(index));
    }
    let mut between: HashMap<(usize, usize), Vec<usize>> = HashMap::default();
    graph
        .edges
        .iter()
        .enumerate()
        .for_each(|(index, edge)| between.entry((edge.from, edge.to)).or_default().push(index));
    let mut delays = vec![Vec::new(); graph.edges.len()];
    for span in training_cases(run.log).into_iter().map(|case| run.encoded.spans[case]) {
        let mut before = (!span.edges.open_start).then_some(0);
        for (step, &state) in run.encoded.steps(span).zip(&states[span.events()]) {
            let after = nodes.get(state as usize).copied().flatten();
            let ends = std::mem::replace(&mut before, after).zip(after).filter(|_| step.bin().is_some());
            let is_taken = |edge: &&usize| {
                let edge = &graph.edges[**edge];
                (edge.label.is_empty() || edge.label == run.model.encoding.name(step.symbol))
                    && edge.guard.is_none_or(|[least, most]| (least..=most).contains(&step.delay))
            };
            if let Some(&edge) = ends.and_then(|ends| between.get(&ends)?.iter().find(is_taken)) {
                delays[edge].push(step.delay);
            }
        }
    }
    delays
}

/// The state of each action of the page, and the histogram of each edge of `graph`.
fn walk(model: &Model, graph: &Graph, debrief: &Debrief, selection: &Selection) -> (Vec<i64>, Vec<Option<Histogram>>) {
    let (log, run) = (debrief.log, model.run(debrief.log, &Silent));
    let (of_events, mut of_actions) = (run.states(), vec![-1; selection.actions().count()]);
    for (event, &state) in of_events.iter().enumerate().filter(|(_, state)| **state != u32::MAX) {
        selection.place(log.in_whole(event)).into_iter().for_each(|place| of_actions[place] = state.into());
    }
    let delays = match debrief.baseline.log().map(|baseline| model.run(baseline, &Silent)) {
        Some(normal) => delays_by_edge(graph, &normal, &normal.states()),
        None => delays_by_edge(graph, &run, &of_events),
    };
    let histogram = |delays: Vec<i64>| Histogram::of(delays, model.encoding.timing.as_ref()?.unit);
    (of_actions, delays.into_par_iter().map(histogram).collect())
}

fn figure(name: &'static str, model: &Model, debrief: &Debrief, selection: &Selection) -> (Figure, Vec<String>) {
    let whole = model.graph();
    let limits = &LEVELS[..LEVELS.len().min(1 + LEVELS.partition_point(|&limit| limit < whole.edges.len()))];
    let graphs: Vec<Graph> = limits.iter().map(|&limit| whole.grown(limit)).collect();
    let fullest = &graphs[graphs.len() - 1];
    let (drawings, (states, histograms)) =
        rayon::join(|| graphs.par_iter().map(svg).collect(), || walk(model, fullest, debrief, selection));
    let level = |graph: &Graph| Level {
        share: if whole.edges.is_empty() { 1.0 } else { graph.weight() / whole.weight() },
        edges: graph.edges.len(),
    };
    let edges = fullest.edges.iter().cloned().zip(histograms);
    let figure = Figure {
        name,
        about: model.to_string(),
        transitions: whole.edges.len(),
        levels: graphs.iter().map(level).collect(),
        nodes: fullest.nodes.iter().map(|node| Node { label: node.label.clone(), state: node.state }).collect(),
        edges: edges
            .map(|(edge, delays)| Edge { from: edge.from, to: edge.to, label: edge.label, detail: edge.detail, delays })
            .collect(),
        states,
        other_types: model.encoding.others.map(|others| model.encoding.name(others).to_owned()),
    };
    (figure, drawings)
}

/// The figures, and the SVG of each of their levels in turn.
pub(super) fn figures(debrief: &Debrief, selection: &Selection) -> (Vec<Figure>, Vec<String>) {
    let models = [("chain", &debrief.chain), ("automaton", &debrief.automaton), ("hmm", &debrief.hmm)];
    let (figures, drawings): (_, Vec<Vec<String>>) =
        models.into_par_iter().map(|(name, model)| figure(name, model, debrief, selection)).unzip();
    (figures, drawings.concat())
}
