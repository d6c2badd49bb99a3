use rand::RngExt;
use tracelore::Silent;

use crate::support::*;

/// Jobs that start all through a period and go `start`, `work` some times, `done`. Only `window` is logged.
fn jobs(window: std::ops::Range<u32>, restart: bool) -> String {
    let (mut random, mut text) = (random(2), "case,event,time\n".to_owned());
    for job in 0..1000 {
        let mut time = if restart { 0 } else { job * 10 };
        for event in ["start"].into_iter().chain(vec!["work"; random.random_range(1..6)]).chain(["done"]) {
            time += random.random_range(50..150);
            if window.contains(&time) {
                text += &format!("{job},{event},{time}\n");
            }
        }
    }
    text
}

#[test]
fn cases_cut_off_by_the_edge_are_open_and_others_are_not() {
    let log = read(jobs(2000..8000, false));
    let unlike = |pick: fn(std::ops::Range<usize>) -> usize, name| {
        log.cases().filter(|events| log.event_name(pick(events.clone())) != name).count()
    };
    let (headless, unfinished) = (unlike(|events| events.start, "start"), unlike(|events| events.end - 1, "done"));
    assert!(headless > 20 && unfinished > 20);
    assert_eq!((log.summary().open_starts, log.summary().open_ends), (headless, unfinished));
    // None of them is taken for a case that ends early.
    let model = learn(&log, &chain(Some(1)));
    assert!(model.run(&log, &Silent).case_terms().iter().all(|terms| terms.ending > -0.01));
}

#[test]
fn a_case_that_stops_long_before_the_edge_has_ended() {
    let log = read(jobs(2000..8000, false) + "early,start,3000\nearly,work,3100\n");
    let ending = learn(&log, &chain(Some(1))).run(&log, &Silent).case_terms().last().unwrap().ending;
    assert!(ending < -5.0, "{ending}");
}

#[test]
fn cases_are_whole_where_time_restarts() {
    let summary = read(jobs(0..u32::MAX, true)).summary();
    assert_eq!((summary.open_starts, summary.open_ends), (0, 0));
}

#[test]
fn an_open_start_is_scored_if_it_is_unseen_or_taken_as_whole() {
    let model = learn(&read(jobs(0..u32::MAX, true)), &chain(Some(1)));
    let [new, late] = ["never", "work"].map(|first| read(format!("case,event,time\nx,{first},0\nx,done,90\n")));
    assert!(model.run(&new, &Silent).event_terms(0)[0].event < -5.0);
    assert_eq!(model.run(&late, &Silent).event_terms(0)[0].event, 0.0);
    assert!(model.run_with_endings(&late, tracelore::models::Endings::All, &Silent).event_terms(0)[0].event < -5.0);
}
