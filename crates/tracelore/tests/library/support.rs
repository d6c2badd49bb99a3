use proptest::test_runner::{Config, RngSeed};
use rand::SeedableRng;
use tracelore::causes::Rules;
use tracelore::formats::{ReadOptions, RuleChoice, read_from};
use tracelore::models::{AutomatonOptions, LearnOptions, Learner, MarkovOptions, Method};
use tracelore::{Log, Model, Result, Silent, Table};

use crate::simulator::{Truth, simulate};

pub type Random = rand::rngs::Xoshiro256PlusPlus;

pub const ORDERS: &str = include_str!("../../../../examples/orders.csv");

pub fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn seeded_cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn try_read(text: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Log> {
    read_from("log", text.as_ref(), options, &Silent)
}

pub fn read(text: impl AsRef<[u8]>) -> Log {
    try_read(text, &ReadOptions::default()).unwrap()
}

/// Each case as `name: event event+delay …`.
pub fn outline(log: &Log) -> Vec<String> {
    let event = |case, event| match log.delay_text(case, event) {
        Some(delay) => format!(" {}+{delay}", log.event_name(event)),
        None => format!(" {}", log.event_name(event)),
    };
    let events = |case| log.case_events(case).map(|index| event(case, index)).collect::<String>();
    (0..log.case_count()).map(|case| format!("{}:{}", log.case_name(case), events(case))).collect()
}

pub fn automaton(method: Method) -> Learner {
    Learner::Automaton(AutomatonOptions { method, ..AutomatonOptions::default() })
}

pub fn chain(order: Option<usize>) -> Learner {
    Learner::Markov(MarkovOptions { order })
}

pub fn learn(log: &Log, learner: &Learner) -> Model {
    Model::learn(log, learner, &LearnOptions::default(), &Silent).unwrap()
}

pub fn scores(model: &Model, log: &Log) -> Vec<f64> {
    model.run(log, &Silent).log_probabilities()
}

pub fn json(model: &Model) -> String {
    let mut out = Vec::new();
    model.write_json(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// The rows of `table`, without its header.
pub fn rows(table: Table) -> Vec<Vec<String>> {
    let mut out = Vec::new();
    table.write_csv(&mut out).unwrap();
    csv::Reader::from_reader(&out[..]).deserialize().map(Result::unwrap).collect()
}

pub fn with_rules(rules: &str, log: &str) -> Result<Log> {
    let rules = RuleChoice::Given(Rules::parse("my.rules", rules)?.into());
    try_read(log, &ReadOptions { rules, ..ReadOptions::default() })
}

/// Each link as `cause_line effect_line kind fact certainty`, sorted.
pub fn links(log: &Log) -> Vec<String> {
    let mut links: Vec<String> =
        rows(log.causal_graph().unwrap().link_table()).iter().map(|row| row[..5].join(" ")).collect();
    links.sort();
    links
}

pub fn exercise(units: usize, seed: u64) -> (String, Truth) {
    let mut text = Vec::new();
    let truth = simulate(units, seed, &mut text).unwrap();
    (String::from_utf8(text).unwrap(), truth)
}
