//! The models of normal behaviour, each drawn at a few levels of detail.

mod histogram;

use foldhash::HashMap;
use rayon::prelude::*;

use super::part::{Context, Module, Part, modules, page_data};

use super::selection::Selection;
use crate::Silent;
use crate::debrief::Debrief;
use crate::models::training::training_cases;
use crate::models::{Graph, Model, Run};
use crate::report::svg;
use crate::words::percent;
use histogram::Histogram;

/// The numbers of edges at each level of detail.
const LEVELS: [usize; 6] = [5, 9, 14, 20, 30, 44];

page_data! {
    pub(super) struct Normal {
        figures: Vec<Figure>,
        /// The SVG of each level of each figure in turn.
        #[serde(skip)]
        drawings: Vec<String>,
    }

    struct Figure {
        #[cfg_attr(test, ts(type = r#""chain" | "automaton" | "hmm""#))]
        name: &'static str,
        about: String,
        transitions: usize,
        levels: Vec<Level>,
        /// Those of the most detailed level. The others have the first so many of them.
        nodes: Vec<State>,
        edges: Vec<Edge>,
        /// The state that each action leads to, or -1.
        states: Vec<i32>,
        /// What the event types that it does not know are drawn as.
        other_types: Option<String>,
    }

    struct Level {
        /// The share of the steps taken that its edges carry.
        share: String,
        /// Whether that is nearly all of them.
        is_enough: bool,
        edges: usize,
    }

    struct State {
        label: String,
        state: Option<u32>,
    }

    struct Edge {
        from: usize,
        to: usize,
        label: String,
        detail: String,
        delays: Option<Histogram>,
    }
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
        let mut before = (!span.censoring.open_start).then_some(0);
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
fn walk(model: &Model, graph: &Graph, debrief: &Debrief, selection: &Selection) -> (Vec<i32>, Vec<Option<Histogram>>) {
    let (log, run) = (debrief.log, model.run(debrief.log, &Silent));
    let of_events = run.active_states();
    let of_actions =
        selection.actions().map(|action| log.in_active(action).map_or(-1, |event| of_events[event] as i32)).collect();
    let delays = match debrief.baseline.log().map(|baseline| model.run(baseline, &Silent)) {
        Some(normal) => delays_by_edge(graph, &normal, &normal.active_states()),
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
    let share = |graph: &Graph| if whole.edges.is_empty() { 1.0 } else { graph.weight() / whole.weight() };
    let level = |graph: &Graph| Level {
        share: percent(share(graph)),
        is_enough: share(graph) > 0.95,
        edges: graph.edges.len(),
    };
    let edges = fullest.edges.iter().cloned().zip(histograms);
    let figure = Figure {
        name,
        about: model.to_string(),
        transitions: whole.edges.len(),
        levels: graphs.iter().map(level).collect(),
        nodes: fullest.nodes.iter().map(|node| State { label: node.label.clone(), state: node.state }).collect(),
        edges: edges
            .map(|(edge, delays)| Edge { from: edge.from, to: edge.to, label: edge.label, detail: edge.detail, delays })
            .collect(),
        states,
        other_types: model.encoding.others.map(|others| model.encoding.name(others).to_owned()),
    };
    (figure, drawings)
}

impl Part for Normal {
    const MODULES: &[Module] = modules!["view"];

    fn of(Context { debrief, selection, .. }: &Context) -> Self {
        let models = [("chain", &debrief.chain), ("automaton", &debrief.automaton), ("hmm", &debrief.hmm)];
        let (figures, drawings): (_, Vec<Vec<String>>) =
            models.into_par_iter().map(|(name, model)| figure(name, model, debrief, selection)).unzip();
        Self { figures, drawings: drawings.concat() }
    }

    fn take_drawings(&mut self) -> Vec<(&'static str, String)> {
        self.drawings.drain(..).map(|svg| ("drawing", svg)).collect()
    }
}
