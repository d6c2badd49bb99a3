//! Logs as everyday programs write them.

use tracelore::formats::{self, ReadOptions};
use tracelore::log::Severity::{Error, Info, Warning};
use tracelore::{Log, Silent};

use crate::support::*;

fn times(log: &Log) -> Vec<String> {
    log.events_by_line().into_iter().filter_map(|event| log.time(event)).collect()
}

fn in_folder(files: &[(&str, &str)], options: &ReadOptions) -> Log {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    formats::read(&[folder.path()], options, &Silent).unwrap()
}

#[test]
fn a_lines_date_and_zone_are_kept() {
    for (line, time) in [
        ("E0607 08:09:10.5 77 main.go:9] stuck", "2001-06-07T08:09:10.5"),
        ("<Jun 7, 2023 8:09:10 PM JST> <Info> stuck", "2023-06-07T20:09:10+09:00"),
        ("Wed Jun  7 08:09:10 IST 2023 pump stuck", "2023-06-07T08:09:10"),
        ("2023-06-07\t08:09:10 -05 pump stuck", "2023-06-07T08:09:10-05:00"),
        ("2023-06-07 08:09:10 -12 degrees outside", "2023-06-07T08:09:10"),
        ("2023-06-07 08:09:10 +0300 +03 pump stuck", "2023-06-07T08:09:10+03:00"),
        ("pumpd 20230607080910.25 pump stuck", "2023-06-07T08:09:10.25"),
        ("case,event,time\n1,a,2023-06-07T08:09:10[Asia/Kolkata]", "2023-06-07T08:09:10+05:30"),
    ] {
        assert_eq!(times(&read(line)), [time], "{line}");
    }
}

#[test]
fn a_clock_that_counts_from_the_start_is_read_in_seconds() {
    assert_eq!(times(&read(" 0:58 Kill: a\n 1:03 Kill: b\n61:00 Exit: c\n")), ["58", "63", "3660"]);
    assert_eq!(times(&read("[    0.500000] usb: found\n[  110.250000] usb: lost\n")), ["0.5", "110.25"]);
    assert_eq!(times(&read("09:58 pump on\n10:03 pump off\n")), ["1970-01-01T09:58:00", "1970-01-01T10:03:00"]);
}

#[test]
fn the_hour_that_comes_twice_is_told_apart_in_a_given_zone() {
    let options = ReadOptions { zone: Some("Europe/Berlin".parse().unwrap()), ..ReadOptions::default() };
    let log = try_read("2024-10-27 02:59:00 pump on\n2024-10-27 02:01:00 pump off\n", &options).unwrap();
    assert_eq!(times(&log), ["2024-10-27T02:59:00+02:00", "2024-10-27T02:01:00+01:00"]);
}

#[test]
fn a_file_with_no_year_or_zone_takes_those_of_the_others() {
    let files = [
        ("a.jsonl", r#"{"time":"2022-01-01T00:00:05+01:00","msg":"pump on"}"#),
        ("syslog", "Dec 31 23:59:58 elm cron[3]: job began"),
    ];
    assert_eq!(times(&in_folder(&files, &ReadOptions::default()))[1], "2021-12-31T23:59:58+01:00");
}

#[test]
fn folders_name_the_partitions_of_a_table() {
    let files =
        [("_SUCCESS", ""), ("case=a%2Fb/0.csv", "event,time\nx,1\ny,3\n"), ("case=c/0.csv", "event,time\nx,2\n")];
    assert_eq!(outline(&in_folder(&files, &ReadOptions::default())), ["a/b: x y+2", "c: x"]);
}

pub const KNOWN: [(&str, &str, tracelore::log::Severity); 8] = [
    (
        r#"{"__REALTIME_TIMESTAMP":"1700000000000000","PRIORITY":"3","MESSAGE":"disk 7 full"}"#,
        "ERROR disk <*> full",
        Error,
    ),
    (r#"{"log":"WARN disk full\n","stream":"stderr","time":"2024-01-01T00:00:00Z"}"#, "WARN disk full", Warning),
    (
        r#"{"Records":[{"eventVersion":"1","eventName":"Put","eventTime":"2024-01-01T00:00:00Z","errorCode":"Denied"}]}"#,
        "Put",
        Error,
    ),
    ("{\n \"data\": {\"rows\": [\n {\"event\": \"a\", \"time\": 1, \"level\": \"info\"}]}\n}", "a", Info),
    (
        "#Fields: date time cs-method cs-uri-stem sc-status\n2024-01-01 00:00:00 GET /orders/17 503\n",
        "GET /orders/<*> 503",
        Error,
    ),
    ("192.0.2.1 - - [01/Jan/2024:00:00:00 +0000] \"GET /a HTTP/1.1\" 404 0\n", "GET /a 404", Warning),
    ("<27>1 2024-01-01T00:00:00Z elm pumpd 7 - [a b=\"c\"] disk full\n", "ERROR disk full", Error),
    ("2024-01-01T00:00:00Z ##[error]It broke\n", "##[error]It broke", Error),
];

#[test]
fn known_logs_have_their_event_time_and_severity() {
    for (text, event, severity) in KNOWN {
        let log = read(text);
        assert_eq!((log.event_count(), log.event_name(0), log.severity(0)), (1, event, Some(severity)), "{text}");
        assert!(log.time(0).is_some(), "{text}");
    }
}

#[test]
fn a_duration_needs_a_unit_or_an_end() {
    let durations = |text: &str| {
        let log = read(text);
        log.event_ids().map(|event| log.duration(event)).collect::<Vec<_>>()
    };
    assert_eq!(durations("case,event,start,end\n1,a,1,4\n1,b,2,\n1,c,5,3\n"), [Some(3.0), None, None]);
    assert_eq!(durations("case,event,time,Latency (ms)\n1,a,1,250\n"), [Some(0.25)]);
    assert_eq!(durations("case,event,time,duration\n1,a,1,250\n1,b,2,2 min\n"), [None, Some(120.0)]);
    assert_eq!(
        durations("case,event,time,lifecycle\n1,a,1,start\n1,b,2,complete\n1,a,7,complete\n"),
        [None, None, Some(6.0)]
    );
    // The start of the whole case is not that of its events.
    assert_eq!(outline(&read("case,event,time,start\n1,a,2,1\n1,b,5,1\n")), ["1: a b+3"]);
}

#[test]
fn outcomes_and_severities_keep_their_own_types() {
    let types = |words: [&str; 4], form: &str| {
        let line = |at: usize| format!("2024-01-01 00:00:{at:02} {}\n", form.replace("{}", words[at % 4]));
        read((0..40).map(line).collect::<String>()).event_types().count()
    };
    assert_eq!(types(["SUCCESS", "FAILED", "TIMEOUT", "ABORTED"], "INFO build ended as {}"), 4);
    assert_eq!(types(["shipped", "returned", "delayed", "packed"], "INFO the parcel was {}"), 4);
    assert_eq!(types(["KeyError", "OSError", "IOException", "TypeError"], "INFO the worker raised {}"), 4);
    assert_eq!(types(["INFO", "DEBUG", "WARN", "ERROR"], "{} the call took 5 ms"), 3);
    assert_eq!(types(["ann", "bob", "ahmed", "cy"], "INFO a session opened for {}"), 1);
    assert_eq!(types(["订单1已创建", "订单2已创建", "用户3已登录", "用户4已登录"], "INFO {}"), 2);
}

#[test]
fn messages_are_not_lists_of_symbols_and_may_have_a_stray_byte() {
    assert_eq!(read("Fetching the sources\nBuilding module one\n  cc -c a.c\nDone\n").event_count(), 3);
    assert_eq!(
        read(b"2024-01-01 00:00:00 caf\xe9 is open\n\x00\x002024-01-01 00:00:01 shop is shut\n").event_count(),
        2
    );
    assert!(try_read(b"case,event\n1,caf\xe9 is open all day long\n", &ReadOptions::default()).is_err());
}
