//! Every parser of our own, on mutations of sound input: it may refuse, and must not panic.
//!
//! `FUZZ_ROUNDS=1000000 cargo test fuzz` runs for minutes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::RngExt;
use rand::seq::IndexedRandom;
use tracelore::detect::{Baseline, DetectOptions, Monitor, MonitorOptions, Profile, detect};
use tracelore::formats::ReadOptions;
use tracelore::models::{HmmOptions, Learner};
use tracelore::{Model, Silent};

use crate::support::*;

const PIECES: [&str; 24] = [
    "0",
    "-1",
    "9999999999999999999",
    "4294967295",
    "65535",
    "1e308",
    "0.000000001",
    "null",
    "é",
    "\n",
    " ",
    "\"",
    "\\",
    "[",
    "]",
    "{",
    "}",
    "(",
    ":",
    ",",
    "/",
    "=",
    "|",
    "\t",
];

fn fuzz(samples: &[&str], cost: usize, run: impl Fn(&[u8])) {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(4000, |rounds| rounds.parse().unwrap());
    let mut random = random(rounds as u64);
    for _ in 0..rounds / cost {
        let mut bytes = samples.choose(&mut random).unwrap().as_bytes().to_vec();
        for _ in 0..random.random_range(1..4) {
            let [at, other] = [(); 2].map(|()| random.random_range(0..=bytes.len()));
            let digits = bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let end = bytes.len().min(at + if digits > 0 { digits } else { random.random_range(0..4) });
            let copied = bytes[other..].iter().copied().take(random.random_range(0..12)).collect();
            bytes.splice(
                at..end,
                if random.random_bool(0.7) { PIECES.choose(&mut random).unwrap().as_bytes().to_vec() } else { copied },
            );
        }
        assert!(catch_unwind(AssertUnwindSafe(|| run(&bytes))).is_ok(), "{:?}", String::from_utf8_lossy(&bytes));
    }
}

fn read_and_describe(bytes: &[u8]) {
    if let Ok(log) = try_read(bytes, &ReadOptions { needs_cases: true, infers_links: true, ..ReadOptions::default() }) {
        assert_eq!(log.summary().events, log.event_count());
    }
}

#[test]
fn fuzz_traces_and_everyday_logs() {
    use crate::traces::{CHROME, JAEGER, OTLP, TABLE, ZIPKIN};
    fuzz(&[OTLP, JAEGER, ZIPKIN, CHROME, TABLE], 2, read_and_describe);
    fuzz(&crate::everyday::KNOWN.map(|(text, ..)| text), 2, read_and_describe);
}

#[test]
fn fuzz_strings_and_tables() {
    let samples = [
        "2 2\n2 a 3 b 10\n1 a 7",
        "2 2\n2 0 1\n0",
        "2 2\n1 2 a b\n0 1 a",
        "1 2:dsf/time\n1 2 a:3.0 b:10.0",
        ">one\nMKV\n>two\nAA",
        "[{\"case\":1,\"event\":\"a\",\"time\":1.5},\n{\"case\":1,\"event\":\"b\",\"time\":2}]",
        "case;event;date;time\nc;a;13/02/24;1:05:00.5 PM\nc;b;3 Mar 2024;14:00 +0100",
        "<TacviewDebriefing><Event><Time>1</Time><PrimaryObject ID=\"1\"/><Action>HasFired</Action></Event></TacviewDebriefing>",
    ];
    fuzz(&samples, 1, read_and_describe);
}

#[test]
fn fuzz_line_layouts() {
    let samples = [
        "2024-03-31 10:00:00,5 INFO [a b] x.y.Z: job-1 took 5 KB user=ann\n\tat x\n2024-03-31 10:00:01,0 WARN [c] x.y: job-1 (done)",
        "Dec 31 23:59:59 host sshd[7]: open /a/b\nJan  1 00:00:01 host sshd[7]: close",
        "1.2.3.4 - - [31/Mar/2024:10:00:00 +0200] \"GET /a/1?b HTTP/1.1\" 200 5",
        "20171223-22:15:29:6|Step|3|on 3579\n17/06/09 20:10:40|Step|3|off",
        "time=1711886700 level=info msg=\"a \\\"b\\\" 1\" ok",
    ];
    fuzz(&samples, 4, read_and_describe);
}

#[test]
fn fuzz_rules() {
    let log = exercise(4, 0).0;
    fuzz(&[include_str!("../../rules/exercise.rules")], 4, |bytes| {
        _ = with_rules(&String::from_utf8_lossy(bytes), &log)
    });
}

#[test]
fn fuzz_model_files_and_profiles() {
    let log = read(crate::workshop::clean(6, 0));
    let hmm = Learner::Hmm(HmmOptions { states: Some("2".parse().unwrap()), ..HmmOptions::default() });
    let models = [automaton(Default::default()), chain(Some(2)), hmm].map(|learner| json(&learn(&log, &learner)));
    fuzz(&models.each_ref().map(String::as_str), 2, |bytes| {
        if let Ok(model) = Model::from_json("model", bytes) {
            let run = model.run(&log, &Silent);
            let _ = (run.case_terms(), run.states(), run.predictions(0, 2, 3), model.graph());
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("profile.json");
    Profile::learn(&log, &Default::default(), &Silent).unwrap().save(&path).unwrap();
    fuzz(&[&std::fs::read_to_string(&path).unwrap()], 8, |bytes| {
        std::fs::write(&path, bytes).unwrap();
        if let Ok(profile) = Profile::load(&path) {
            let _ = (
                detect(&log, Baseline::Profile(&profile), &DetectOptions::default(), &Silent),
                Monitor::new(&profile, &MonitorOptions::default()),
            );
        }
    });
}
