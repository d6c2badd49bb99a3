//! The models of normal behaviour, each drawn at a few levels of detail.

use rayon::prelude::*;
use serde::Serialize;

use super::selection::Selection;
use crate::Silent;
use crate::debrief::Debrief;
use crate::models::{Graph, Model};
use crate::report::svg;

/// The numbers of edges at each level of detail.
const LEVELS: [usize; 6] = [5, 9, 14, 20, 30, 44];

#[derive(Serialize)]
pub(super) struct Figure {
    name: &'static str,
    about: String,
    bins: Vec<String>,
    transitions: usize,
    levels: Vec<Level>,
    /// The state that each action of the page leads to, or -1.
    states: Vec<i64>,
}

#[derive(Serialize)]
struct Level {
    /// The share of the events that its edges carry.
    share: f64,
    nodes: Vec<(String, Option<u32>)>,
    edges: Vec<(usize, usize, String, String, Vec<f32>)>,
}

fn figure(name: &'static str, model: &Model, debrief: &Debrief, selection: &Selection) -> (Figure, Vec<String>) {
    let (log, whole) = (debrief.log, model.graph());
    let limits = &LEVELS[..LEVELS.len().min(1 + LEVELS.partition_point(|&limit| limit < whole.edges.len()))];
    let graphs: Vec<Graph> = limits.iter().map(|&limit| whole.busiest(limit)).collect();
    let states = || {
        let mut states = vec![-1; selection.actions().count()];
        for (event, state) in
            model.run(log, &Silent).states().into_iter().enumerate().filter(|(_, state)| *state != u32::MAX)
        {
            selection.place(log.in_whole(event)).into_iter().for_each(|place| states[place] = state.into());
        }
        states
    };
    let (drawings, states) = rayon::join(|| graphs.par_iter().map(svg).collect(), states);
    let level = |graph: Graph| Level {
        share: if whole.edges.is_empty() { 1.0 } else { graph.weight() / whole.weight() },
        nodes: graph.nodes.into_iter().map(|node| (node.label, node.state)).collect(),
        edges: (graph.edges.into_iter())
            .map(|edge| {
                (edge.from, edge.to, edge.label, edge.detail, edge.delays.iter().map(|&share| share as f32).collect())
            })
            .collect(),
    };
    let (levels, transitions) = (graphs.into_iter().map(level).collect(), whole.edges.len());
    (Figure { name, about: model.to_string(), bins: whole.bins, transitions, levels, states }, drawings)
}

/// The figures, and the SVG of each of their levels in turn.
pub(super) fn figures(debrief: &Debrief, selection: &Selection) -> (Vec<Figure>, Vec<String>) {
    let models = [("chain", &debrief.chain), ("automaton", &debrief.automaton), ("hmm", &debrief.hmm)];
    let (figures, drawings): (_, Vec<Vec<String>>) =
        models.into_par_iter().map(|(name, model)| figure(name, model, debrief, selection)).unzip();
    (figures, drawings.concat())
}
