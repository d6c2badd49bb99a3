use rand::RngExt;
use serde_json::json;
use tracelore::models::Method;
use tracelore::{Model, Silent};

use crate::support::*;

/// The paper's Figure 2, as far as the example's string walks through it.
#[test]
fn example_2_of_the_paper() {
    let state = |[a, b]: [u32; 2], bins: [u32; 4], targets: [u32; 2]| {
        let moves = [a, b].into_iter().zip(targets).enumerate().map(|(event, (share, to))| {
            json!({"event": event, "delays": bins.map(|bin| bin * share * 1000), "transitions": [{"min_delay": 0, "to": to, "count": share * 100_000}]})
        });
        json!({"starts": 0, "ends": 0, "delays_by_event": false, "moves": moves.collect::<Vec<_>>()})
    };
    let file = json!({
        "format": "tracelore-model", "version": 1,
        "encoding": {
            "events": ["a", "b"], "endings": "none", "mean_length": 4.0, "reading": null,
            "timing": {"unit": {"decimals": 0, "seconds": false}, "bins": [0, 3, 5, 7], "knots": [[0, 2], [3, 4], [5, 6], [7, 10]], "first_delays": true},
        },
        "model": {"automaton": {
            "method": "rti-plus", "empty_cases": 0, "weights": {"events": 0.01, "endings": 0.01, "state_delays": 0.01, "event_delays": 0.01},
            "states": [state([5, 5], [20, 20, 40, 20], [1, 0]), state([5, 5], [30, 30, 20, 20], [1, 2]), state([8, 2], [25; 4], [0, 2])],
        }},
    });
    let model = Model::from_json("figure 2", file.to_string().as_bytes()).unwrap();
    let probability = scores(&model, &read("1 2\n4 a 3 b 1 a 9 b 5\n"))[0].exp();
    assert!((probability / 1.25e-5 - 1.0).abs() < 1e-6, "{probability}");
}

/// A request is answered in under 40 and then mostly accepted, or later and then mostly refused.
fn requests(cases: usize) -> String {
    let mut random = random(6);
    let row = |_| {
        let wait = random.random_range(0..100);
        let verdict = if random.random_bool(if wait < 40 { 0.9 } else { 0.1 }) { "accept" } else { "refuse" };
        format!("3 ask {} answer {wait} {verdict} {}\n", random.random_range(0..100), random.random_range(0..100))
    };
    format!("{cases} 4\n{}", (0..cases).map(row).collect::<String>())
}

#[test]
fn every_method_finds_a_guard() {
    for method in Method::NAMES {
        let table = rows(learn(&read(requests(3000)), &automaton(method.parse().unwrap())).table());
        let answers: Vec<&Vec<String>> = table.iter().filter(|row| row[1] == "answer").collect();
        let cut = answers.iter().position(|row| row[3] == "39").unwrap_or_else(|| panic!("{method}: {answers:?}"));
        assert!(answers[cut + 1][2] == "40" && answers[cut][4] != answers[cut + 1][4]);
        assert!(*method == "rti-plus" || (answers.len() == 2 && answers[1][3].is_empty()), "{method}: {answers:?}");
    }
}

#[test]
fn a_first_event_has_no_delay_and_not_one_of_zero() {
    let rows: String =
        (0..200).map(|case| format!("{case},a,{0}\n{case},a,{1}\n", case * 1000, case * 1000 + 7)).collect();
    let log = read(format!("case,event,time\n{rows}"));
    let model = learn(&log, &automaton(Method::default()));
    let run = model.run(&log, &Silent);
    assert_eq!(run.event_terms(100)[0].delay, 0.0);
    assert_eq!(run.predictions(100, 1, 1)[0].delay, Some([7; 3]));
}

#[test]
fn one_odd_event_does_not_make_the_later_ones_odd() {
    let model = learn(&read("a b c d e f\n".repeat(200)), &automaton(Method::default()));
    for (case, odd) in [("a b new c d e f", 2), ("a b d e f", 2), ("c d e f", 0)] {
        let terms = model.run(&read(case), &Silent).event_terms(0);
        let unlikely: Vec<usize> = (0..terms.len()).filter(|&at| terms[at].total() < -1.0).collect();
        assert_eq!(unlikely, [odd], "{case}");
    }
}
