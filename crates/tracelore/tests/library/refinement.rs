use rand::RngExt;
use tracelore::models::{Endings, LearnOptions, Method, RandomAutomaton, SampleOptions};
use tracelore::{Log, Model, Silent};

use crate::support::*;

fn sample(model: &Model, cases: usize, seed: u64) -> Log {
    model.sample(&SampleOptions { cases, length: None, seed }, &Silent).unwrap()
}

/// The share of `log`'s events at which `learned` is in the state that most often goes with `truth`'s.
fn agreement(truth: &Model, learned: &Model, log: &Log) -> f64 {
    let mut together = vec![vec![0; 512]; 512];
    truth
        .run(log, &Silent)
        .states()
        .into_iter()
        .zip(learned.run(log, &Silent).states())
        .for_each(|(one, other)| together[one as usize][other as usize] += 1);
    together.iter().map(|row| f64::from(*row.iter().max().unwrap())).sum::<f64>() / log.event_count() as f64
}

#[test]
fn the_papers_automata_are_recovered() {
    for seed in 0..8 {
        let truth = RandomAutomaton { seed, ..RandomAutomaton::default() }.generate().unwrap();
        let learned = learn(&sample(&truth, 2000, 1), &automaton(Method::Refined));
        assert_eq!(learned.graph().nodes.len(), 8, "seed {seed}");
        assert!(agreement(&truth, &learned, &sample(&truth, 1000, 2)) > 0.98, "seed {seed}");
    }
}

/// At this size the greedy learner's first mistakes bury the structure, and climbing alone cannot dig it out.
#[test]
fn local_optima_are_escaped() {
    let truth =
        RandomAutomaton { states: 32, symbols: 8, splits: 16, ..RandomAutomaton::default() }.generate().unwrap();
    let (train, test) = (sample(&truth, 2000, 1), sample(&truth, 1000, 2));
    assert!(agreement(&truth, &learn(&train, &automaton(Method::Greedy)), &test) < 0.6);
    assert!(agreement(&truth, &learn(&train, &automaton(Method::Refined)), &test) > 0.9);
}

#[test]
fn a_source_with_one_state_gives_one_state() {
    for seed in 0..6 {
        let truth = RandomAutomaton { states: 1, splits: 0, seed, ..RandomAutomaton::default() }.generate().unwrap();
        let log = sample(&truth, [50, 2000, 20_000][seed as usize % 3], 1);
        assert_eq!(learn(&log, &automaton(Method::Refined)).graph().nodes.len(), 1, "seed {seed}");
    }
}

#[test]
fn a_delay_may_depend_on_the_event_without_more_states() {
    let mut random = random(1);
    let mut row = |_| {
        format!("8{}\n", (0..8).map(|_| if random.random() { " quick 1" } else { " slow 500" }).collect::<String>())
    };
    let log = read(format!("300 2\n{}", (0..300).map(&mut row).collect::<String>()));
    let options = LearnOptions { endings: Endings::None, ..LearnOptions::default() };
    let model = Model::learn(&log, &automaton(Method::Refined), &options, &Silent).unwrap();
    assert_eq!(model.graph().nodes.len(), 1);
    assert!(model.run(&log, &Silent).case_terms().iter().all(|terms| terms.delay > -0.05));
}

#[test]
fn an_untimed_log_gives_a_probabilistic_dfa() {
    // The chance of ending depends on whether the number of a's is even, which no chain can know.
    let mut random = random(2);
    let mut row = |_| {
        let mut events = vec!["b"];
        while !random.random_bool(if events.iter().filter(|&&event| event == "a").count() % 2 == 0 { 0.3 } else { 0.0 })
        {
            events.push(if random.random() { "a" } else { "b" });
        }
        events.join(" ") + "\n"
    };
    let model = learn(&read((0..1000).map(&mut row).collect::<String>()), &automaton(Method::Refined));
    let ending = |text: &str| model.run(&read(text), &Silent).case_terms()[0].ending.exp();
    assert!(model.graph().nodes.len() <= 3);
    assert!((ending("b a b b b b b b b b b a") - 0.3).abs() < 0.03 && ending("b a b b b b b b b b b b") < 0.01);
}

#[test]
fn guards_are_shown_in_peoples_units() {
    let graph = learn(&read(ORDERS), &automaton(Method::Refined)).graph();
    let guards: Vec<&str> =
        graph.edges.iter().filter(|edge| edge.label == "paid").map(|edge| edge.detail.as_str()).collect();
    assert!(guards.iter().any(|guard| guard.starts_with("over ") && guard.contains(" min")), "{guards:?}");
}

#[test]
fn one_long_case_needs_no_deep_stack() {
    let log = read("a b c ".repeat(100_000));
    for method in Method::NAMES {
        let model = learn(&log, &automaton(method.parse().unwrap()));
        assert!(*method != "refined" || scores(&model, &log)[0] > -50.0, "{model}");
    }
}
