use proptest::prelude::*;
use tracelore::causes::Rules;

use crate::support::*;

const HEAD: &str = "every record has job\nrecord start has lock\nrecord stop\ncase is job\n";
const LOG: &str = "time,event,job,lock\n1,start,a,k\n2,stop,a,\n";

#[test]
fn a_mistake_is_underlined() {
    let error = with_rules(&format!("{HEAD}when start\n\tdo start\n\tput held(job, lokc)"), LOG).unwrap_err();
    let wanted = "my.rules, line 7: `lokc` is not bound here\n  |     put held(job, lokc)\n  |                   ^^^^ did you mean `lock`?";
    assert_eq!(error.to_string(), wanted);
}

#[test]
fn each_mistake_gets_its_own_advice() {
    for (rules, problem, advice) in [
        ("when stop\ndo stop\ntake held(lock)", "`lock` is not bound", "declare it as a field"),
        ("when start\nput held(job)\nwhen stop\ntake hold(job)", "nothing produces `hold`", "did you mean `held`?"),
        (
            "when start\nput held(job) with lock\nwhen stop\ntake held(job) giving lok",
            "a value called `lok`",
            "`lock`?",
        ),
        ("when start\nput held(job)\nwhen stop\ntake held(job, job)", "2 keys here and 1 above", "all its keys"),
        ("when strat\ndo x", "no type of record is called `strat`", "`start`?"),
        ("when start\ntkae held(job)", "does not fit", "`take`?"),
        ("when start\nput held(job)\nif job is \"a\"", "cannot follow", "peek"),
        ("when start\ndo a\nwhen start\ndo b", "takes every `start`", "move this rule"),
        ("when start\nput held(job) for ever", "does not fit", "`10 s`"),
        ("when start\nif job is \"a\" or \"b\"", "no choice", "one of"),
        ("when start\ndo \"x_{jbo}\"", "`jbo` is not bound", "`job`?"),
        ("when start\nmark passive", "makes none", "do NAME"),
        ("record bad matches /(/", "not a regular expression", "unclosed group"),
        ("record start has lokk\nwhen start\ndo start", "has a field `lokk`", "did you mean `lock`?"),
    ] {
        let error = with_rules(&format!("{HEAD}{rules}"), LOG).unwrap_err().to_string();
        assert!(error.contains(problem) && error.contains(advice) && error.contains('^'), "{error}");
    }
}

#[test]
fn values_flow_through_facts_and_numbers_compare_as_numbers() {
    let rules = "every record may have job, size, `Worker Id`\nrecord start, stop\n\
        when start\n  put running(job) with `Worker Id` or \"nobody\" as worker for 1.5min\n\
        when stop\n  peek running(job) giving worker\n  if size >= 10 and size is not 12.0\n  do \"big_{job}\" by worker or job";
    let log = "time,event,job,size,worker_id\n0,start,a,,w1\n0,start,b,,\n1,stop,a,9,\n2,stop,a,12,\n90,stop,a,10,\n90,stop,b,1e2,\n91,stop,a,11,\n";
    assert_eq!(outline(&with_rules(rules, log).unwrap()), ["w1: big_a", "nobody: big_b", "a: big_a"]);
}

proptest! {
    #![proptest_config(seeded_cases(500))]

    #[test]
    fn a_damaged_rule_file_is_read_or_refused_with_its_line(at in 0..1200_usize, length in 0..9_usize, new in "[ a-z(){},\"`/\\\\#é\n<=]{0,3}") {
        let mut text = include_str!("../../rules/exercise.rules").to_owned();
        text.replace_range(at..at + length, &new);
        if let Err(error) = Rules::parse("my.rules", &text) {
            prop_assert!(error.to_string().starts_with("my.rules, line "));
        }
    }
}
