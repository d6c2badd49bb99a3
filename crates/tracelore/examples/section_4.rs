//! Repeats the experiment in section 4 of the RTI+ paper, and draws its Figure 5.
//!
//! `cargo run --release --example section_4 -- [METHOD] [SEED]` writes `figure-5.svg`: the true automaton beside the
//! one learned from 2,000 of its strings, with the transitions on which they differ dashed.

use std::collections::HashMap;
use std::error::Error;
use std::ops::RangeInclusive;

use tracelore::models::{AutomatonOptions, Graph, LearnOptions, Learner, Method, RandomAutomaton, SampleOptions};
use tracelore::{Cell, Log, Model, Silent, report, write_file};

const STRINGS: usize = 2000;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let method: Method = arguments.next().map_or(Ok(Method::default()), |name| name.parse())?;
    let seed = arguments.next().map_or(Ok(0), |seed| seed.parse())?;

    let truth = RandomAutomaton { seed, ..RandomAutomaton::default() }.generate()?;
    let strings = truth.sample(&SampleOptions { cases: STRINGS, length: None, seed }, &Silent)?;
    let learner = Learner::Automaton(AutomatonOptions { method, ..AutomatonOptions::default() });
    let options = LearnOptions { bins: "0,10,20,30,40,50,60,70,80,90".parse()?, ..LearnOptions::default() };
    let learned = Model::learn(&strings, &learner, &options, &Silent)?;

    let counterparts = counterparts(&learned, &truth, &strings);
    let true_transitions = transitions(&truth, Some);
    let learned_transitions = transitions(&learned, |state| counterparts.get(&state).copied());
    let left = drawing(&truth, &true_transitions, &learned_transitions, Some);
    let right = drawing(&learned, &learned_transitions, &true_transitions, |state| counterparts.get(&state).copied());

    let wrong = right.edges.iter().filter(|edge| edge.dashed).count();
    println!("True: {truth}\nLearned by {method}: {learned}, of which {wrong} differ\nWrote figure-5.svg");
    let figure = report::svg_side_by_side(&[("True", &left), (&format!("Learned by {method}"), &right)]);
    Ok(write_file("figure-5.svg".as_ref(), |out| out.write_all(figure.as_bytes()))?)
}

/// For each state of `learned`, the state that `truth` is most often in at the same time.
fn counterparts(learned: &Model, truth: &Model, strings: &Log) -> HashMap<u32, u32> {
    let mut together: HashMap<(u32, u32), usize> = HashMap::from([((0, 0), STRINGS)]);
    for pair in learned.run(strings, &Silent).states().into_iter().zip(truth.run(strings, &Silent).states()) {
        *together.entry(pair).or_default() += 1;
    }
    let mut pairs: Vec<_> = together.into_iter().collect();
    pairs.sort_by_key(|&(pair, count)| (count, pair));
    // Later pairs replace earlier ones, so the commonest stays.
    pairs.into_iter().map(|(pair, _)| pair).collect()
}

/// A transition, with its states under the true automaton's numbers.
#[derive(PartialEq)]
struct Transition {
    from: Option<u32>,
    event: String,
    delays: RangeInclusive<u32>,
    to: Option<u32>,
}

/// The transitions of `model`, in the order of its graph's edges.
fn transitions(model: &Model, true_state: impl Fn(u32) -> Option<u32>) -> Vec<Transition> {
    let number = |cell: &Cell| match cell {
        Cell::Count(count) => *count as u32,
        Cell::Exact(text) => text.parse().unwrap_or(u32::MAX),
        _ => u32::MAX,
    };
    let rows = model.table().into_iter().zip(model.graph().edges);
    rows.map(|(row, edge)| Transition {
        from: true_state(number(&row[0])),
        event: edge.label,
        delays: number(&row[2])..=number(&row[3]),
        to: true_state(number(&row[4])),
    })
    .collect()
}

/// The graph of `model` without probabilities, dashed where its `own` transitions are not among the `others`.
fn drawing(model: &Model, own: &[Transition], others: &[Transition], true_state: impl Fn(u32) -> Option<u32>) -> Graph {
    let mut graph = model.graph();
    for (state, node) in (0..).zip(&mut graph.nodes) {
        node.label = true_state(state).map_or("?".to_owned(), |state| state.to_string());
        node.details = Vec::from_iter((state == 0).then(|| "start".to_owned()));
    }
    for (edge, transition) in graph.edges.iter_mut().zip(own) {
        edge.dashed = !others.contains(transition);
        edge.detail = edge.detail.rsplit_once(" · ").map_or("", |(guard, _)| guard).to_owned();
        edge.weight = 1.0;
    }
    graph
}
