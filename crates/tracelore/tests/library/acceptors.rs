use proptest::prelude::*;
use rand::RngExt;
use tracelore::models::{Acceptor, AcceptorOptions, AnyModel};
use tracelore::{Result, Silent};

use crate::support::*;

type Labelled = (bool, Vec<(usize, u32)>);

fn file(cases: &[Labelled], is_timed: bool) -> String {
    let event =
        |&(symbol, delay): &(usize, u32)| if is_timed { format!(" s{symbol}:{delay}") } else { format!(" s{symbol}") };
    let row = |(label, events): &Labelled| {
        format!("{} {}{}\n", u8::from(*label), events.len(), events.iter().map(event).collect::<String>())
    };
    format!("{} 4\n{}", cases.len(), cases.iter().map(row).collect::<String>())
}

fn learn_acceptor(text: &str) -> Result<Acceptor> {
    Acceptor::learn(&read(text), &AcceptorOptions::default(), &Silent)
}

fn accuracy(acceptor: &Acceptor, cases: &[Labelled], is_timed: bool) -> f64 {
    let verdicts = acceptor.accepts(&read(file(cases, is_timed)), &Silent);
    verdicts.iter().zip(cases).filter(|(verdict, case)| **verdict == case.0).count() as f64 / cases.len() as f64
}

/// Cases labelled by a random DRTA with 8 states, 4 symbols and `splits` guards.
fn labelled_by_random_automaton(seed: u64, splits: usize, count: usize) -> Vec<Labelled> {
    let random = &mut random(seed);
    let mut transitions: Vec<(u32, [usize; 2])> =
        (0..32).map(|_| (0, [random.random_range(0..8), random.random_range(0..8)])).collect();
    rand::seq::index::sample(random, 32, splits)
        .into_iter()
        .for_each(|split| transitions[split].0 = random.random_range(1..100));
    let mut case = |_| {
        let events: Vec<(usize, u32)> =
            (0..random.random_range(0..20)).map(|_| (random.random_range(0..4), random.random_range(0..100))).collect();
        let next = |state: usize, &(symbol, delay): &(usize, u32)| {
            transitions[state * 4 + symbol].1[usize::from(delay >= transitions[state * 4 + symbol].0)]
        };
        (events.iter().fold(0, next) % 2 == 0, events)
    };
    (0..count).map(&mut case).collect()
}

#[test]
fn random_automata_are_recovered_with_and_without_time() {
    for (splits, least) in [(0, 1.0), (4, 0.99)] {
        let mut accuracies: Vec<f64> = (0..5)
            .map(|seed| {
                let (cases, is_timed) = (labelled_by_random_automaton(seed, splits, 4000), splits > 0);
                let acceptor = learn_acceptor(&file(&cases[..2000], is_timed)).unwrap();
                assert_eq!(accuracy(&acceptor, &cases[..2000], is_timed), 1.0);
                accuracy(&acceptor, &cases[2000..], is_timed)
            })
            .collect();
        accuracies.sort_by(f64::total_cmp);
        assert!(accuracies[2] >= least, "{accuracies:?}");
    }
}

#[test]
fn cases_that_contradict_each_other_are_named() {
    let error = learn_acceptor("3 2\n1 2 a:1 b:5\n0 2 a:1 b:6\n0 2 a:1 b:5\n").unwrap_err().to_string();
    assert!(
        error.contains("\"1\" (labelled \"1\", line 2)") && error.contains("\"3\" (labelled \"0\", line 4)"),
        "{error}"
    );
}

#[test]
fn delays_too_many_for_the_grid_are_still_told_apart() {
    let cases: Vec<Labelled> = (0..10_000).map(|delay| (delay > 5_001 && delay != 7_003, vec![(0, delay)])).collect();
    assert_eq!(accuracy(&learn_acceptor(&file(&cases, true)).unwrap(), &cases, true), 1.0);
}

proptest! {
    #![proptest_config(seeded_cases(200))]

    #[test]
    fn even_random_labels_are_all_honoured_also_after_saving(
        cases in prop::collection::btree_map(prop::collection::vec((0..2_usize, 0..4_u32), 0..6), any::<bool>(), 2..60),
        is_timed in any::<bool>(),
    ) {
        let mut cases: Vec<Labelled> = cases.into_iter().map(|(events, label)| (label, events)).collect();
        if !is_timed {
            cases.retain(|(_, events)| events.iter().all(|&(_, delay)| delay == 0) || events.len() == 5);
            cases.sort_by_key(|(_, events)| events.iter().map(|event| event.0).collect::<Vec<_>>());
            cases.dedup_by_key(|(_, events)| events.iter().map(|event| event.0).collect::<Vec<_>>());
        }
        prop_assume!(cases.iter().any(|case| case.0) && cases.iter().any(|case| !case.0));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("acceptor.json");
        AnyModel::Acceptor(learn_acceptor(&file(&cases, is_timed)).unwrap()).save(&path).unwrap();
        let AnyModel::Acceptor(acceptor) = AnyModel::load(&path).unwrap() else { panic!("another sort was loaded") };
        prop_assert_eq!(accuracy(&acceptor, &cases, is_timed), 1.0);
    }
}
