use std::io::{Read, Write, repeat};

use tracelore::Silent;
use tracelore::formats::{ReadOptions, read_from};

use crate::support::*;

fn refusal(input: impl Read + Send) -> String {
    read_from("log", input, &ReadOptions::default(), &Silent).unwrap_err().to_string()
}

#[test]
fn an_endless_line_is_refused() {
    assert!(refusal(b"case,event\nc,".chain(repeat(b'x'))).contains("limit of 256 MiB"));
}

#[test]
fn input_that_unpacks_without_end_is_refused() {
    let text = [b"case,event\n".to_vec(), b"c,a\n".repeat(8_000_000)].concat();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    gzip.write_all(&text).unwrap();
    for packed in [gzip.finish().unwrap(), zstd::encode_all(&text[..], 3).unwrap()] {
        assert!(refusal(&packed[..]).contains("500 times its size"));
    }
}

#[test]
fn too_many_event_types_and_too_deep_nesting_are_refused() {
    let types = (0..1_100_000).fold("event\n".to_owned(), |text, at| text + &format!("e{at}\n"));
    assert!(refusal(types.as_bytes()).contains("1,000,000 event types"));
    let nested = format!("[{}1{}]", "{\"a\":".repeat(100_000), "}".repeat(100_000));
    assert!(refusal(nested.as_bytes()).contains("nested deeper"));
}

#[test]
fn a_rule_that_links_everything_to_everything_is_refused_by_name() {
    let rules = "every record has id\nrecord a, b\ntype is event\ncase is id\nwhen a\n do a\n add seen(id)\nwhen b\n read every seen(id)\n do b\n";
    let error = with_rules(rules, &format!("event,id\n{}", "a,1\nb,1\n".repeat(50_000))).unwrap_err().to_string();
    assert!(error.contains("limit of 11,000,000 edges, at the rule on line 8 of my.rules"), "{error}");
}

#[test]
fn measurements_are_not_taken_for_events() {
    let learned = |value: fn(usize) -> String| {
        let log = read(format!("case,event\n{}", (0..300).map(|at| format!("1,{}\n", value(at))).collect::<String>()));
        tracelore::Model::learn(&log, &chain(Some(1)), &Default::default(), &tracelore::Silent)
    };
    assert!(learned(|at| format!("{:.2}", 20.0 + (at as f64).sin())).unwrap_err().to_string().contains("measurements"));
    assert!(learned(|at| at.to_string()).is_ok() && learned(|at| format!("1.{}", at % 5)).is_ok());
}
