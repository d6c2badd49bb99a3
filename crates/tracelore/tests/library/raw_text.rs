use tracelore::formats::ReadOptions;
use tracelore::log::{Certainty, TextReading};
use tracelore::{Log, Model, Silent};

use crate::support::*;

type Layout<'a> = &'a dyn Fn(usize, &str) -> String;

const USERS: [&str; 6] = ["ann", "bob", "cy", "dee", "eve", "flo"];

/// Jobs that start, and then finish or fail, in the given layout.
fn jobs(count: usize, line: impl Fn(usize, &str) -> String) -> String {
    let messages = |job: usize| {
        let end = if job.is_multiple_of(5) { "failed" } else { "finished" };
        [
            format!("job-{job} started for {}", USERS[job % 6]),
            format!("job-{job} read {} bytes from /data/{}", job * 37, USERS[job % 4]),
            format!("job-{job} {end}"),
        ]
    };
    (0..count).flat_map(messages).enumerate().map(|(at, message)| line(at, &message) + "\n").collect()
}

fn java(at: usize, message: &str) -> String {
    format!("2024-03-31 10:{:02}:{:02},5 INFO  [pool {}] org.shop.Worker: {message}", at / 60, at % 60, USERS[at % 2])
}

const TYPES: [&str; 4] = ["<*> failed", "<*> finished", "<*> read <*> bytes from <*>", "<*> started for <*>"];

fn with_text(text: &str, pattern: Option<&str>, case_pattern: Option<&str>) -> Log {
    let text_reading = TextReading {
        pattern: pattern.map(str::to_owned),
        case_pattern: case_pattern.map(str::to_owned),
        ..TextReading::default()
    };
    try_read(text, &ReadOptions { text: text_reading, ..ReadOptions::default() }).unwrap()
}

#[test]
fn each_layout_gives_the_same_cases_types_and_delays() {
    let clock = |at: usize| format!("10:{:02}:{:02}", at / 60, at % 60);
    let layouts: [Layout; 6] = [
        &java,
        &|at, message| format!("\x1b[32m{}\x1b[0m", java(at, message).replacen(' ', "\u{a0}", 1)),
        &|at, message| format!("Mar  3 {} {} worker[{}]: {message}", clock(at), USERS[at % 2], 7 + at % 2),
        &|at, message| format!("[Sun Mar 31 {} 2024] [notice] {message}", clock(at)),
        &|at, message| format!("20240331-{}:0|Step|77|{message}", clock(at)),
        &|at, message| {
            format!(
                "time=2024-03-31T{}Z level=info job={} msg=\"{message}\"",
                clock(at),
                message.split(' ').next().unwrap()
            )
        },
    ];
    for layout in layouts {
        let log = read(jobs(60, layout));
        assert_eq!(log.event_types().collect::<Vec<_>>(), TYPES, "{}", layout(0, ""));
        assert_eq!(
            (log.case_count(), outline(&log)[1].as_str()),
            (60, "job-1: <*> started for <*> <*> read <*> bytes from <*>+1 <*> finished+1")
        );
    }
}

#[test]
fn a_stack_trace_stays_with_its_line_across_blocks() {
    let trace = "\njava.io.IOException: 2024-01-01 00:00:00 is past\n\tat org.shop.Worker.run(Worker.java:7)";
    let log = read(jobs(1100, |at, message| java(at, message) + if at % 3 == 2 { trace } else { "" }).repeat(2));
    assert_eq!((log.event_count(), log.event_types().count()), (6600, 4));
    assert!(log.attributes(log.case_events(0).end - 1).any(|(_, value)| value == trace.trim()));
}

#[test]
fn a_line_joins_each_of_its_cases_and_lines_with_none_are_counted() {
    let text =
        format!("cut off\n{}{}\n{}\n", jobs(40, java), java(500, "job-1 waits for job-2"), java(501, "all is quiet"));
    let log = read(&text);
    assert!(outline(&log)[1..3].iter().all(|case| case.contains("waits for")) && log.case_count() == 40);
    assert!(
        ["Left out: 1 line with no id.", "Left out: 1 line before the first entry."]
            .iter()
            .all(|note| log.notes().contains(&note.to_string()))
    );
    assert_eq!(try_read(&text, &ReadOptions::default().for_copying()).unwrap().case_name(40), "(no id)");
}

#[test]
fn an_access_log_gives_requests_and_suggests_its_clients() {
    let line = |at: usize| {
        format!(
            "10.0.0.{} - - [31/Mar/2024:10:00:{:02} +0200] \"GET /orders/{at}?x=y HTTP/1.1\" {} 12 \"-\" \"Agent {}\"\n",
            at % 7,
            at % 60,
            [200, 404][at % 2],
            USERS[at % 6]
        )
    };
    let text: String = (0..60).map(line).collect();
    let log = read(&text);
    assert_eq!(log.event_types().collect::<Vec<_>>(), ["GET /orders/<*> 200", "GET /orders/<*> 404"]);
    let suggested = log.notes().iter().find_map(|note| note.strip_prefix("⟨case_pattern=")?.split('⟩').next()).unwrap();
    assert_eq!((log.case_count(), with_text(&text, None, Some(suggested)).case_count()), (1, 7));
}

#[test]
fn a_pattern_overrides_everything_and_a_missing_year_moves_on() {
    let log = with_text(
        "ann/go 1 Dec 31 23:59:59\n  more\nann/go 2 Jan 1 00:00:01\n",
        Some(r"^(?<case>\w+)/(?<event>\w+ \d) (?<time>.*)"),
        None,
    );
    assert_eq!(outline(&log), ["ann: go 1 go 2+2"]);
}

#[test]
fn a_model_keeps_its_templates_and_a_new_message_is_novel() {
    let model = Model::from_json("model", json(&learn(&read(jobs(60, java)), &chain(Some(1)))).as_bytes()).unwrap();
    let text = format!("{}\n{}\n", java(0, "job-9 started for zed"), java(1, "job-9 caught fire"));
    let log = try_read(text, &model.read_options(ReadOptions::default())).unwrap();
    assert_eq!(outline(&log), ["job-9: <*> started for <*> <*> caught fire+1"]);
    let terms = model.run(&log, &Silent).event_terms(0);
    assert!(terms[0].event > -1.0 && terms[1].event < -5.0);
}

#[test]
fn events_that_share_an_id_are_linked_as_inferred() {
    let text = "case,event,time,payment_id,colour\na,ask,1,7,red\nb,pay,2,7,red\nb,ship,3,,red\na,thank,4,7,red\n";
    let log = try_read(text, &ReadOptions { infers_links: true, ..ReadOptions::default() }).unwrap();
    assert_eq!(
        links(&log),
        ["2 3 cause shared id(payment_id 7) inferred", "3 5 cause shared id(payment_id 7) inferred"]
    );
    let log = try_read(jobs(20, java), &ReadOptions { infers_links: true, ..ReadOptions::default() }).unwrap();
    let graph = log.causal_graph().unwrap();
    assert!(graph.links().iter().all(|link| link.certainty == Certainty::Inferred));
    assert!(
        graph
            .explain(graph.action_at(48, None).unwrap(), 9)
            .to_string()
            .contains("line 46, through shared id(job-15) [inferred]")
    );
}

#[test]
fn symbols_with_delays_are_not_taken_for_times() {
    assert_eq!(
        outline(&read("2 20:dsf/time\n1 2 12:30.55 11:10.25\n1 1 10:20.75\n")),
        ["1: 12+30.55 11+10.25", "2: 10+20.75"]
    );
}
