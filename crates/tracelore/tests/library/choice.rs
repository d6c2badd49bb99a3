use rand::RngExt;
use tracelore::models::{LearnOptions, RandomAutomaton, SampleOptions};
use tracelore::{Log, Model, Silent};

use crate::support::*;

fn winner(log: &Log) -> &'static str {
    let comparison = Model::learn_best(log, &LearnOptions::default(), &Silent).unwrap();
    assert!(
        comparison.entries.is_sorted_by(|one, next| one.per_event >= next.per_event) && comparison.entries.len() == 4
    );
    assert!(scores(&comparison.model, log).iter().all(|score| score.is_finite()));
    comparison.entries[0].kind
}

#[test]
fn an_automaton_wins_where_guards_decide() {
    let truth = RandomAutomaton { states: 6, splits: 8, ..RandomAutomaton::default() }.generate().unwrap();
    assert_eq!(
        winner(&truth.sample(&SampleOptions { cases: 1000, ..SampleOptions::default() }, &Silent).unwrap()),
        "automaton"
    );
}

#[test]
fn an_hmm_wins_where_a_slow_phase_shows_only_faintly() {
    let (mut random, mut phase) = (random(1), false);
    let mut event = |at: usize| {
        phase ^= random.random_bool(0.02);
        let symbol = 2 * usize::from(phase ^ random.random_bool(0.25)) + random.random_range(0..2);
        format!("e{symbol}{}", if random.random_bool(0.01) || at == 0 { "\n" } else { " " })
    };
    assert_eq!(winner(&read((0..12_000).map(&mut event).collect::<String>())), "hmm");
}

#[test]
fn a_log_too_small_to_split_is_refused() {
    let error = Model::learn_best(&read("a b"), &LearnOptions::default(), &Silent).unwrap_err();
    assert!(error.to_string().contains("too small"));
}
