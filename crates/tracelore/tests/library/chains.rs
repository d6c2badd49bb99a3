use rand::RngExt;
use tracelore::Silent;

use crate::support::*;

/// Strings in which an event repeats the one `lag` places back nine times in ten.
fn echoes(lag: usize, cases: usize, length: usize) -> String {
    let (mut random, mut text) = (random(4), String::new());
    for _ in 0..cases {
        let mut events: Vec<&str> = Vec::new();
        for at in 0..length {
            let fresh = ["a", "b", "c"][random.random_range(0..3)];
            events.push(if lag > 0 && at >= lag && random.random_bool(0.9) { events[at - lag] } else { fresh });
        }
        text += &(events.join(" ") + "\n");
    }
    text
}

#[test]
fn the_order_of_a_known_source_is_found() {
    for lag in 0..4 {
        for (cases, length) in [(200, 60), (1, 12_000)] {
            let model = learn(&read(echoes(lag, cases, length)), &chain(None));
            assert!(model.to_string().contains(&format!("order {lag} ")), "{lag} in {cases} cases: {model}");
        }
    }
}

#[test]
fn the_table_holds_maximum_likelihood_estimates() {
    let table = rows(learn(&read("a b\na b\na a\nb\n"), &chain(Some(1))).table());
    let wanted = ["(start),a,3,0.75", "(start),b,1,0.25", "a,b,2,0.5", "a,a,1,0.25", "a,(end),1,0.25", "b,(end),3,1"];
    assert_eq!(table.iter().map(|row| row.join(",")).collect::<Vec<_>>(), wanted);
}

#[test]
fn back_off_worked_by_hand() {
    // Overall a, b and the end have 2 each. With half a count each and one for unseen events, b has 2.5 of 8.
    // After a, b came twice and nothing else did, which leaves one pseudo-count.
    let log = read("a b\na b\n");
    let model = learn(&log, &chain(Some(1)));
    let after_a = |text| model.run(&read(text), &Silent).event_terms(0)[1].event.exp();
    assert!((after_a("a b") - (2.0 + 2.5 / 8.0) / 3.0).abs() < 1e-12);
    assert!((after_a("a new") - 0.5 / 8.0 / 3.0).abs() < 1e-12);
}

#[test]
fn predicted_delays_follow_the_previous_event() {
    let log = read(format!("100 3\n{}{}", "2 a 0 c 5\n".repeat(50), "2 b 0 c 900\n".repeat(50)));
    let model = learn(&log, &chain(Some(1)));
    let next = |case| model.run(&log, &Silent).predictions(case, 1, 1).remove(0).delay.unwrap();
    assert_eq!([next(0), next(99)], [[5; 3], [900; 3]]);
}
