//! Delays that are predicted, sampled or drawn are those of their own step.

use rand::RngExt;
use tracelore::models::{HmmOptions, Learner, LstmOptions, Method, SampleOptions};
use tracelore::{Log, Model, Silent};

use crate::support::*;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// Cases in which `steps` gives each event with its usual delay, which then varies by 2%.
fn log_of(steps: impl Fn(usize) -> Vec<(String, i64)>) -> Log {
    let (mut random, mut text) = (random(0), "case,event,delay\n".to_owned());
    for case in 0..200 {
        for (event, delay) in steps(case) {
            text += &format!("{case},{event},{} s\n", (delay as f64 * random.random_range(0.98..1.02)).round());
        }
    }
    read(text)
}

fn trims() -> impl Iterator<Item = (String, i64)> {
    (0..30).map(|at| (format!("trim{}", at % 3), 2 + at))
}

fn kinds() -> [Learner; 5] {
    [
        chain(None),
        automaton(Method::default()),
        automaton(Method::RtiPlus),
        Learner::Hmm(HmmOptions { states: "4".parse().ok(), ..HmmOptions::default() }),
        Learner::Lstm(LstmOptions { hidden: 16, epochs: 60, weight_noise: 0.0, ..LstmOptions::default() }),
    ]
}

fn predicted(model: &Model, log: &Log, case: usize, seen: usize) -> [i64; 3] {
    let next = log.event_name(log.case_events(case).start + seen);
    let predictions = model.run(log, &Silent).predictions(case, seen, usize::MAX);
    predictions.iter().find(|prediction| prediction.event == Some(next)).unwrap().delay.unwrap()
}

fn is_near(found: i64, usual: i64) -> bool {
    (found - usual).abs() <= usual / 40
}

#[test]
fn every_kind_tells_an_hour_from_ten_days_that_share_a_bin() {
    let log = log_of(|_| trims().chain([("cure".to_owned(), HOUR), ("ship".to_owned(), 10 * DAY)]).collect());
    for learner in kinds() {
        let model = Model::from_json("model", json(&learn(&log, &learner)).as_bytes()).unwrap();
        for (seen, usual) in [(30, HOUR), (31, 10 * DAY)] {
            assert!(predicted(&model, &log, 0, seen).iter().all(|&delay| is_near(delay, usual)), "{model}");
        }
        let options = SampleOptions { cases: 50, length: Some(200), ..SampleOptions::default() };
        let sample = model.sample(&options, &Silent).unwrap();
        let cures = sample.cases_and_events().filter(|&(_, event)| sample.event_name(event) == "cure");
        let delays: Vec<i64> = cures.map(|(case, event)| sample.delay(case, event).unwrap()).collect();
        assert!(delays.len() > 10 && delays.iter().all(|&delay| is_near(delay, HOUR)), "{model}");
    }
    let drawn: Vec<String> = learn(&log, &chain(Some(1))).graph().edges.into_iter().map(|edge| edge.detail).collect();
    assert!(drawn.contains(&"100% · 10 d".to_owned()) && drawn.iter().any(|detail| detail.ends_with("· 1 h")));
    let states = learn(&log, &automaton(Method::default())).graph().nodes;
    assert!(states.iter().any(|node| node.details.contains(&"waits 1 h".to_owned())));
}

#[test]
fn a_model_with_memory_keeps_what_the_past_says_of_a_delay() {
    let log = log_of(|case| {
        let (first, wait) = if case % 2 == 0 { ("express", 100) } else { ("freight", DAY) };
        [(first, 50), ("pack", 500), ("ship", wait)].map(|(event, delay)| (event.to_owned(), delay)).into()
    });
    for learner in [&kinds()[1], &kinds()[4]] {
        let model = learn(&log, learner);
        assert!(is_near(predicted(&model, &log, 0, 2)[1], 100), "{model}");
        assert!(is_near(predicted(&model, &log, 1, 2)[1], DAY), "{model}");
    }
}
