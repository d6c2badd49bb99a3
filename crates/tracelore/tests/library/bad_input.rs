use proptest::prelude::*;
use tracelore::Error;
use tracelore::formats::ReadOptions;

use crate::support::*;

#[test]
fn a_fault_is_named_with_its_line() {
    let event = r#"<event><string key="concept:name" value="a"/></event>"#;
    let late_fault =
        format!("case,event,time\n{}x,a,soon\n{}x,a,never\n", "x,a,1\n".repeat(100_000), "x,a,1\n".repeat(100_000));
    let cases: [(&[u8], Option<u64>, &str); 27] = [
        (b" \n", None, "empty"),
        (b"case,event\n", None, "no events"),
        (b"who,what\nx,a\n", None, "⟨event⟩"),
        (b"case,event,activity\nx,a,b\n", None, "choose with ⟨event⟩"),
        (b"case,event,time,timestamp\nx,a,1,2\n", None, "choose with ⟨time⟩"),
        (b"id,event\n1,a\n2,b\n3,a\n", None, "⟨case⟩"),
        (b"case,event\nx,a\nx,\n", Some(3), "no event"),
        (b"case,event\nx,a\n,b\n", Some(3), "no case"),
        (b"case,event,time\nx,a,1\nx,b,\n", Some(3), "no time"),
        (b"case,event,time\nx,a,2024-02-30\n", Some(2), "not a time"),
        (b"case,event,time\nx,a,2024-01-01T10:00Z\nx,a,2024-01-01T11:00\n", Some(3), "no UTC offset"),
        (b"case,event,date,time\nx,a,20240101,82800\n", Some(2), "may hold its date"),
        (b"case,event,time\nx,a,1711886700\ny,a,1711886700000\n", Some(3), "milliseconds"),
        (b"case\tevent\ttime\nx\t\"a\t1\nx\tb\"\t2\n", Some(2), "quote"),
        (b"case,event,delay\nx,a,-1\n", Some(2), "not a delay"),
        (b"case,event\nx,a,b\n", Some(2), "3 fields"),
        (b"case,event\nx,\"a\ny,b\n", Some(2), "quote"),
        (b"case,event\nx,\"a\ny,b\nz,\"c\n", Some(2), "quote"),
        (b"case,event\nx,a\nx,caf\xe9\n", Some(3), "UTF-8"),
        (b"{\"event\": \"a\"}\n{\"event\": \"a\"\n", Some(2), "JSON"),
        (b"3 2\n2 a 3 b 10\n1 a 7\n", Some(1), "promises 3"),
        (b"3 2\n2 a 3 b 10\n2 a 7\n1 a 1\n", Some(3), "length as 2"),
        (b"1 2\n1 1 5\n", None, "⟨format⟩"),
        (b">p\nMK\n12\n", Some(3), "not part of a sequence"),
        (&format!("<log>\n<trace>{event}</trace>\n").into_bytes(), Some(2), "cut short"),
        (&format!("<log>\n<trace>{event}</trace>\n{event}</log>").into_bytes(), Some(3), "outside any trace"),
        (late_fault.as_bytes(), Some(100_002), "soon"),
    ];
    for (bytes, wanted_line, cause) in cases {
        match try_read(bytes, &ReadOptions::default()) {
            Err(Error::Input { line, problem, .. }) => {
                assert!(line == wanted_line && problem.contains(cause), "{cause}: {line:?} {problem}")
            }
            other => panic!("{cause}: {:?}", other.map(|log| outline(&log))),
        }
    }
}

#[test]
fn gzip_that_is_cut_short_is_refused() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut gzip, ORDERS.as_bytes()).unwrap();
    let bytes = gzip.finish().unwrap();
    let error = try_read(&bytes[..bytes.len() - 20], &ReadOptions::default()).unwrap_err();
    assert!(error.to_string().contains("cut short"), "{error}");
}

const SEEDS: [&str; 7] = [
    "case,event,time\nx,\"a\",2024-01-01T10:00:00.5+01:00\ny,b,2024-01-02T10:00Z\n",
    "case;event;time\nx;a;9223372036854775807\nx;b;-9223372036854775807\n",
    "{\"case\": {\"id\": 1}, \"event\": \"a\\n\", \"delay\": 1.5e3}\n",
    "<log><trace><event><string key=\"concept:name\" value=\"a&amp;\"/></event></trace></log>",
    "2 2\n2 a 3 b 10\n1 a 7\n",
    "2 2:dsf/time\n1 2 a:3.0 b:10\n0 0\n",
    ">p one\nMKV\n>q\nA\n",
];

proptest! {
    #![proptest_config(seeded_cases(3000))]

    #[test]
    fn a_damaged_file_is_read_or_refused(
        seed in prop::sample::select(&SEEDS[..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, "[\n\r\t ,;:\"<>/{}0-9a-e.é-]{0,3}"), 1..4),
    ) {
        let mut bytes = seed.as_bytes().to_vec();
        for (place, removed, inserted) in edits {
            let at = place.index(bytes.len());
            bytes.splice(at..(at + removed).min(bytes.len()), inserted.bytes());
        }
        match try_read(&bytes, &ReadOptions::default()) {
            Ok(log) => {
                prop_assert_eq!(log.summary().events, log.cases().map(|events| events.len()).sum::<usize>());
                if log.event_count() > 0 {
                    let model = learn(&log, &automaton(Default::default()));
                    prop_assert!(scores(&model, &log).iter().all(|score| score.is_finite()));
                }
            }
            Err(error) => prop_assert!(error.to_string().starts_with("log")),
        }
    }
}
