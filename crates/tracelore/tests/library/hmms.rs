use rand::RngExt;
use serde_json::{Value, json};
use tracelore::models::{Endings, HmmOptions, LearnOptions, Learner};
use tracelore::{Log, Model, Progress, Silent};

use crate::support::*;

/// The thesis's example of weather and clothes (section 3.2), with a start of our own.
const START: [f64; 3] = [0.5, 0.3, 0.2];
const MOVES: [[f64; 3]; 3] = [[0.3, 0.5, 0.2], [0.3, 0.5, 0.2], [0.2, 0.4, 0.4]];
const EMITS: [[f64; 3]; 3] = [[0.8, 0.2, 0.0], [0.4, 0.5, 0.1], [0.1, 0.2, 0.7]];
const CASES: [&[usize]; 3] = [&[0, 1, 2, 2, 0], &[2], &[1, 0, 0, 2]];

fn weather() -> Model {
    let file = json!({
        "format": "tracelore-model", "version": 1,
        "encoding": {"events": ["0", "1", "2"], "timing": null, "endings": "none", "mean_length": 4.0, "reading": null},
        "model": {"hmm": {
            "parameters": {
                "start": [START], "events": EMITS.map(|[a, b, c]| [a, b, c, 0.0]), "delays": [], "endings": [[1], [1], [1]], "transitions": MOVES,
            },
            "visits": [1, 1, 1], "cases": [1, 0],
            "history": {"trials": [], "final_fit": {"training": [], "validation": []}, "converged": true},
        }},
    });
    Model::from_json("weather", file.to_string().as_bytes()).unwrap()
}

fn clothes() -> Log {
    read(CASES.map(|case| case.iter().map(|symbol| format!("{symbol} ")).collect::<String>() + "\n").concat())
}

/// Every path through `case`, with its probability.
fn paths(case: &[usize]) -> Vec<(Vec<usize>, f64)> {
    let weigh = |number: usize| {
        let path: Vec<usize> = (0..case.len()).map(|at| number / 3_usize.pow(at as u32) % 3).collect();
        let moves: f64 = path.windows(2).map(|pair| MOVES[pair[0]][pair[1]]).product();
        let chance = START[path[0]]
            * moves
            * path.iter().zip(case).map(|(&state, &symbol)| EMITS[state][symbol]).product::<f64>();
        (path, chance)
    };
    (0..3_usize.pow(case.len() as u32)).map(weigh).collect()
}

fn parameter(model: &Model, part: &str, row: usize, column: usize) -> f64 {
    serde_json::from_str::<Value>(&json(model)).unwrap()["model"]["hmm"]["parameters"][part][row][column]
        .as_f64()
        .unwrap()
}

fn one_pass(options: HmmOptions) -> Model {
    let plain =
        HmmOptions { start: Some(Box::new(weather())), iterations: 1, tolerance: 0.0, pseudo_count: 0.0, ..options };
    learn(&clothes(), &Learner::Hmm(plain))
}

#[test]
fn scores_paths_and_posteriors_agree_with_enumeration() {
    let (model, log) = (weather(), clothes());
    let run = model.run(&log, &Silent);
    for (index, case) in CASES.into_iter().enumerate() {
        let paths = paths(case);
        let total: f64 = paths.iter().map(|(_, chance)| chance).sum();
        assert!((run.log_probabilities()[index] - total.ln()).abs() < 1e-12);
        let decoded: Vec<usize> = run.states()[log.case_events(index)].iter().map(|&state| state as usize).collect();
        let chosen = paths.iter().find(|(path, _)| *path == decoded).unwrap().1;
        assert!(paths.iter().all(|(_, chance)| *chance <= chosen * (1.0 + 1e-12)));
        for (at, row) in run.posteriors(index).unwrap().into_iter().enumerate() {
            let wanted: f64 = paths.iter().filter(|(path, _)| path[at] == 1).map(|(_, chance)| chance / total).sum();
            assert!((row[1] - wanted).abs() < 1e-12);
        }
    }
}

#[test]
fn a_weighted_update_with_inertia_agrees_with_enumeration() {
    let weights = [1.0, 0.0, 2.5];
    let (mut moves, mut emits) = ([[0.0; 3]; 3], [[0.0; 3]; 3]);
    for (case, weight) in CASES.into_iter().zip(weights) {
        let total: f64 = paths(case).iter().map(|(_, chance)| chance).sum();
        for (path, chance) in paths(case) {
            path.windows(2).for_each(|pair| moves[pair[0]][pair[1]] += weight * chance / total);
            path.iter().zip(case).for_each(|(&state, &symbol)| emits[state][symbol] += weight * chance / total);
        }
    }
    let model = one_pass(HmmOptions { weights: Some(weights.into()), inertia: 0.25, ..HmmOptions::default() });
    for (part, counts, old) in [("transitions", moves, MOVES), ("events", emits, EMITS)] {
        for (row, column) in (0..9).map(|at| (at / 3, at % 3)) {
            let wanted = 0.75 * counts[row][column] / counts[row].iter().sum::<f64>() + 0.25 * old[row][column];
            assert!((parameter(&model, part, row, column) - wanted).abs() < 1e-12, "{part} {row} {column}");
        }
    }
}

/// Each state mostly emits a symbol of its own, and mostly moves on to the next.
fn well_separated(states: usize, seed: u64) -> Log {
    let random = &mut random(seed);
    let mut case = |_| {
        let mut state = random.random_range(0..states);
        let events = (0..50).map(|_| {
            state = if random.random_bool(0.7) { (state + 1) % states } else { random.random_range(0..states) };
            format!("e{} ", if random.random_bool(0.8) { state } else { random.random_range(0..10) })
        });
        events.collect::<String>() + "\n"
    };
    read((0..120).map(&mut case).collect::<String>())
}

fn learn_open(log: &Log, options: HmmOptions, seed: u64) -> Model {
    Model::learn(
        log,
        &Learner::Hmm(options),
        &LearnOptions { endings: Endings::None, seed, ..LearnOptions::default() },
        &Silent,
    )
    .unwrap()
}

#[test]
fn cross_validation_finds_the_size_of_a_known_source() {
    for states in [3, 5, 8] {
        let model = learn_open(&well_separated(states, 1), HmmOptions::default(), 0);
        let (found, history) = model.history().unwrap();
        assert_eq!(found, states);
        assert!(
            history.converged
                && history.trials.len() == 10
                && history.trials.iter().all(|trial| trial.folds.len() == 10)
        );
    }
}

#[test]
fn the_range_widens_when_the_best_is_at_its_top() {
    let cycle: String = (0..13).map(|event| format!("e{event} ")).collect();
    let log = read((1..40).map(|rounds| cycle.repeat(rounds % 4 + 1) + "\n").collect::<String>());
    assert_eq!(learn_open(&log, HmmOptions { folds: 3, ..HmmOptions::default() }, 0).history().unwrap().0, 13);
}

#[test]
fn states_have_the_same_order_and_names_whatever_the_seed() {
    for seed in 0..3 {
        let model =
            learn_open(&well_separated(3, 1), HmmOptions { states: "3".parse().ok(), ..HmmOptions::default() }, seed);
        assert_eq!(
            model.graph().nodes.iter().map(|node| &node.label).collect::<Vec<_>>(),
            ["(start)", "0: e0", "1: e1", "2: e2"]
        );
    }
}

#[test]
fn running_out_of_iterations_is_not_called_convergence() {
    struct Remarks(std::sync::Mutex<String>);
    impl Progress for Remarks {
        fn remark(&self, text: &str) {
            self.0.lock().unwrap().push_str(text);
        }
    }
    let (remarks, options) =
        (Remarks(Default::default()), HmmOptions { states: "4".parse().ok(), iterations: 3, ..HmmOptions::default() });
    let model =
        Model::learn(&well_separated(4, 1), &Learner::Hmm(options), &LearnOptions::default(), &remarks).unwrap();
    assert!(!model.history().unwrap().1.converged && remarks.0.lock().unwrap().contains("still improving"));
}

#[test]
fn delays_tell_states_apart_when_events_do_not() {
    let row = |case: usize| {
        format!(
            "40{}\n",
            (0..40).map(|at| if ((at + case) / 10).is_multiple_of(2) { " a 1" } else { " a 60" }).collect::<String>()
        )
    };
    let log = read(format!("20 1\n{}", (0..20).map(row).collect::<String>()));
    let states = learn_open(&log, HmmOptions { states: "2".parse().ok(), ..HmmOptions::default() }, 0)
        .run(&log, &Silent)
        .states();
    assert!((0..40).all(|at| (states[at] == states[0]) == (at / 10 % 2 == 0)));
}
