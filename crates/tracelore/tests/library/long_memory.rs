//! A dependency 30 events long, which only the LSTM sees.

use rand::RngExt;
use tracelore::detect::{Baseline, DetectOptions, Profile, ProfileOptions, detect};
use tracelore::models::{HmmOptions, Learner, LstmOptions};
use tracelore::{Log, Silent};

use crate::support::*;

const ODD: usize = 10;

/// Each case takes two locks, works for 29 events, and releases the second lock. The first `odd` release the wrong one.
fn jobs(cases: usize, odd: usize, seed: u64) -> Log {
    let mut random = random(seed);
    let mut job = |case: usize| {
        let second = random.random_range(0..2);
        let work: String =
            (0..29).map(|step| format!(" w{}", 2 * (step % 3) + usize::from(random.random_bool(0.1)))).collect();
        format!(
            "lock{} lock{second}{work} free{} free{}\n",
            1 - second,
            second ^ usize::from(case < odd),
            second ^ usize::from(case >= odd)
        )
    };
    read((0..cases).map(&mut job).collect::<String>())
}

#[test]
fn the_lstm_scores_the_wrong_release_as_a_surprise_and_the_hmm_and_the_chain_do_not() {
    let (train, test) = (jobs(1500, 0, 1), jobs(100, ODD, 2));
    let surprises = |learner: Learner| {
        let model = learn(&train, &learner);
        let run = model.run(&test, &Silent);
        let mean = |cases: std::ops::Range<usize>| {
            cases.clone().map(|case| -run.event_terms(case)[31].event).sum::<f64>() / cases.len() as f64
        };
        mean(0..ODD) - mean(ODD..100)
    };
    let lstm = surprises(Learner::Lstm(LstmOptions::default()));
    let (hmm, chain) = (surprises(Learner::Hmm(HmmOptions::default())), surprises(chain(None)));
    assert!(lstm > 4.0 && hmm < 0.5 && chain < 0.5, "{lstm} {hmm} {chain}");
}

#[test]
fn detection_finds_those_cases_with_the_lstm_and_not_without() {
    let (baseline, log) = (jobs(2000, 0, 3), jobs(300, ODD, 4));
    let flagged = |lstm| {
        let mut json = Vec::new();
        Profile::learn(&baseline, &ProfileOptions { lstm, ..Default::default() }, &Silent)
            .unwrap()
            .write_json(&mut json)
            .unwrap();
        let profile = Profile::from_json("", &json).unwrap();
        let verdicts = detect(&log, Baseline::Profile(&profile), &DetectOptions::default(), &Silent).unwrap().verdicts;
        verdicts
            .into_iter()
            .enumerate()
            .filter(|(_, verdict)| verdict.unusual)
            .map(|(case, verdict)| (case, verdict.reason))
            .collect::<Vec<_>>()
    };
    let found = flagged(true);
    assert!(found.len() <= ODD + 1 && found.iter().take(ODD).map(|(case, _)| *case).eq(0..ODD), "{found:?}");
    assert!(found[0].1.contains("does not fit what came earlier in the case; usually free"), "{found:?}");
    assert!(flagged(false).iter().all(|(case, _)| *case >= ODD));
}
