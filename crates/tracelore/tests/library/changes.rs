use tracelore::debrief::compare;

use crate::support::*;
use crate::workshop::{Fault, clean, workshop};

#[test]
fn planted_changes_are_found_and_nothing_else() {
    let after = workshop(500, 2, |part| if part % 5 == 0 { Fault::Skips } else { Fault::Dawdles });
    let changes = compare(&read(clean(500, 1)), &read(after));
    let mut found: Vec<String> =
        changes.iter().map(|change| format!("{} {} {}", change.from, change.event, change.is_delay)).collect();
    found.sort();
    assert_eq!(found, ["inspect pack true", "load cut false", "load drill false", "load punch false"]);
    assert_eq!(
        changes.iter().find(|change| change.event == "cut").unwrap().sentence(),
        "cut follows load less often: 80% of the time, and 100% before"
    );
}

#[test]
fn two_logs_of_one_process_rarely_differ() {
    assert!(
        (0..20).filter(|&seed| !compare(&read(clean(150, seed)), &read(clean(300, 50 + seed))).is_empty()).count() <= 2
    );
}

#[test]
fn one_cases_long_loop_is_no_change() {
    let usual = "a b c\na b b c\n".repeat(40);
    assert!(compare(&read(&usual), &read(format!("{usual}a {}c\n", "b ".repeat(500)))).is_empty());
}

#[test]
fn an_event_called_end_is_not_the_end_of_its_case() {
    let log = |going_on: usize| {
        let case =
            |case| format!("{case},a\n") + &format!("{case},(end)\n{case},b\n").repeat(usize::from(case < going_on));
        read("case,event\n".to_owned() + &(0..200).map(case).collect::<String>())
    };
    let (before, after) = (log(200), log(100));
    let mut found: Vec<_> = compare(&before, &after).into_iter().map(|change| (change.event, change.values)).collect();
    found.sort_by(|one, other| one.0.cmp(&other.0));
    assert_eq!(found, [("\"(end)\"".to_owned(), [1.0, 0.5]), ("(end)".to_owned(), [0.0, 0.5])]);
    let exported = rows(learn(&after, &chain(Some(1))).table());
    assert_eq!(
        exported.iter().filter(|row| row[0] == "a").map(|row| &row[1]).collect::<std::collections::BTreeSet<_>>().len(),
        2
    );
}
