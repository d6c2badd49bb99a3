use std::io::Write;

use tracelore::Silent;
use tracelore::formats::{self, ReadOptions};
use tracelore::log::{Columns, Format, Value};

use crate::support::*;

const CLEAN: &str =
    "case,event,time\nNA,open,2024-03-31T00:30:00Z\nb,open,2024-03-31T00:31:00Z\nNA,shut,2024-03-31T01:30:00.5Z\n";
const WANTED: [&str; 2] = ["NA: open shut+3600.5", "b: open"];

const XES: &str = r#"<?xml version="1.0"?>
<log>
  <global scope="event"><string key="concept:name" value="default"/></global>
  <classifier name="Who" keys="concept:name 'done by'"/>
  <classifier name="Bare" keys="done by lifecycle:transition"/>
  <!-- <trace><event/></trace> -->
  <trace>
    <event>
      <string key="concept:name" value="R&amp;D"><string key="concept:name" value="nested"/></string>
      <string key="lifecycle:transition" value="start"/><string key="done by" value="x"/>
    </event>
    <string key="concept:name" value="one"/><int key="cost" value="7"/>
  </trace>
  <trace><string key="concept:name" value="one"/></trace>
</log>"#;

#[test]
fn every_spelling_of_a_log_reads_alike() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(CLEAN.as_bytes()).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        CLEAN.to_owned(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n,,\n\n"),
        format!("\u{feff}{}", CLEAN.trim_end()),
        format!("Exported events,,\n\n{CLEAN}"),
        CLEAN.replace("case,event,time", "Case ID,ACTIVITY,Complete Timestamp"),
        CLEAN.replace("case,event,time", "case:concept:name,concept:name,time:timestamp"),
        CLEAN.replace("T00:30:00Z", " 01:30:00+01:00").replace("T01:30:00.5Z", " 03:30:00.500+02:00"),
        "case,event,time\nNA,open,1711845000000\nb,open,1711845060000\nNA,shut,1711848600500\n".to_owned(),
        "case,event,delay\nNA,open,\nb,open,\nNA,shut,3600.5\n".to_owned(),
        "id,symb,attr/dsf:time\nNA,open,\nNA,shut,3600.50\nb,open,\n".to_owned(),
        r#"{"case": {"id": "NA"}, "event": {"name": "shut"}, "time": 3.6005e3, "tags": [1, {}]}
           {"case": {"id": "b"}, "event": {"name": "open"}, "time": 60, "tags": null}
           {"time": "0", "event": {"name": "\u006fpen"}, "case": {"id": "NA"}}"#
            .to_owned(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([gzip.finish().unwrap(), utf16]) {
        assert_eq!(outline(&read(&bytes)), WANTED, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn string_formats_are_told_apart_by_their_rows() {
    for (text, format, wanted) in [
        ("2 2\n2 a 3 b 10\n1 a 7", Format::Rti, ["1: a+3 b+10", "2: a+7"]),
        ("2 2\n2 0 1\n\n0\n", Format::Pautomac, ["1: 0 1", "2:"]),
        ("2 2\n1 2 a b\n0 1 a", Format::Abbadingo, ["1: a b", "2: a"]),
        ("2 2:dsf/time\n1 2 a:3.0 b:10.5\n0 0", Format::TimedAbbadingo, ["1: a+3 b+10.5", "2:"]),
        ("5 5 22 11\n22 5 9", Format::Plain, ["1: 5 5 22 11", "2: 22 5 9"]),
        ("5 22\n22 5 9 7", Format::Plain, ["1: 5 22", "2: 22 5 9 7"]),
        ("start\ttask\tend\nstart\tend", Format::Plain, ["1: start task end", "2: start end"]),
        (">p1 first\nMK\nv\n>p2\nA\n", Format::Fasta, ["p1: M K V", "p2: A"]),
    ] {
        let log = read(text);
        assert_eq!(
            (log.sources()[0].reading.format, outline(&log)),
            (format, wanted.map(String::from).to_vec()),
            "{text}"
        );
    }
    assert_eq!(read("2 2\n1 2 a b\n0 0").label(1), Some("0"));
    let named_dat =
        formats::read_from("timed.dat", &b"1 2\n1 2 a:3 b:10"[..], &ReadOptions::default(), &Silent).unwrap();
    assert_eq!(outline(&named_dat), ["1: a+3 b+10"]);
}

#[test]
fn ties_keep_file_order_and_lines_and_attributes_follow_their_events() {
    let log = read("case,event,time,note\nx,z,5,\"two\nlines\"\n\nx,a,5,tie\nx,m,1,first\n");
    assert_eq!(outline(&log), ["x: m z+4 a+0"]);
    let details = |event| (log.origin(event).unwrap().1, log.attributes(event).next().unwrap().1);
    assert_eq!(
        [0, 1, 2].map(details),
        [(6, "first"), (2, "two\nlines"), (5, "tie")].map(|(line, text)| (line, Value::Text(text)))
    );
}

#[test]
fn dates_count_calendar_days() {
    for times in [
        ["2024-03-30", "2024-04-01"],
        ["2024-03-30T00:00:00+01:00", "2024-04-01T00:00:00+02:00"],
        ["20240330", "20240401"],
    ] {
        assert_eq!(outline(&read(format!("case,event,time\nx,a,{}\nx,b,{}\n", times[0], times[1]))), ["x: a b+172800"]);
    }
}

#[test]
fn xes_names_come_from_the_classifier_or_lifecycle_when_asked() {
    let first = |options| outline(&try_read(XES, &options).unwrap()).remove(0);
    let classified = |name: &str| first(ReadOptions { classifier: Some(name.to_owned()), ..ReadOptions::default() });
    assert_eq!(outline(&read(XES)), ["one: R&D", "one #2:"]);
    assert_eq!(first(ReadOptions { lifecycle: true, ..ReadOptions::default() }), "one: R&D+start");
    assert_eq!([classified("Who"), classified("Bare")], ["one: R&D+x", "one: x+start"]);
    let log = read(XES);
    assert_eq!(log.origin(0).unwrap().1, 8);
    assert!(log.attribute_names().any(|name| name == "case:cost"));
    assert_eq!(
        log.notes().iter().filter(|note| note.contains("⟨lifecycle⟩") || note.contains("⟨classifier⟩")).count(),
        2
    );
}

#[test]
fn a_model_reads_the_next_log_as_it_read_its_own() {
    let text = "who,event,what,at\nx,e,a,1\nx,e,b,3\n";
    let columns = Columns {
        case: Some("who".into()),
        event: vec!["event".into(), "what".into()],
        time: Some("at".into()),
        ..Columns::default()
    };
    let model = learn(&try_read(text, &ReadOptions { columns, ..ReadOptions::default() }).unwrap(), &chain(Some(1)));
    let again = |text| outline(&try_read(text, &model.read_options(ReadOptions::default())).unwrap());
    assert_eq!(again(text), ["x: e+a e+b+2"]);
    assert_eq!(again("case,event\ny,e+a\n"), ["y: e+a"]);
}

#[test]
fn several_files_are_one_log() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["monday.csv", "tuesday.jsonl"].map(|name| folder.path().join(name));
    std::fs::write(&paths[0], "case,event,time\nx,a,1\ny,a,2\n").unwrap();
    std::fs::write(&paths[1], "\n{\"case\": \"x\", \"activity\": \"b\", \"time\": 1.25}").unwrap();
    let log = formats::read(&paths, &ReadOptions::default(), &Silent).unwrap();
    assert_eq!(outline(&log), ["x: a b+0.25", "y: a"]);
    let (source, line) = log.origin(1).unwrap();
    assert!(source.name.ends_with("tuesday.jsonl") && line == 2);
}

/// Long enough for many blocks, with quotes and line breaks at every place where one could be cut.
#[test]
fn blocks_are_cut_between_records() {
    let rows = 60_000;
    let row = |index: usize| {
        format!(
            "c{},e{},{},\"{}\"\"\r\n,{index}\",5\" disk\r\n",
            index % 1000,
            index % 7,
            rows - index,
            "x".repeat(index % 13)
        )
    };
    let log = read(format!("case,event,time,note,size\r\n{}", (0..rows).map(row).collect::<String>()));
    assert_eq!((log.case_count(), log.event_count()), (1000, rows));
    for (case, event) in log.cases_and_events() {
        let index = rows - log.time(event).unwrap().parse::<usize>().unwrap();
        assert_eq!((case, log.origin(event).unwrap().1 as usize), (index % 1000, 2 + 2 * index));
        assert!(log.attributes(event).next().unwrap().1.text().ends_with(&format!("\"\n,{index}")));
        assert!(log.delay(case, event).is_none_or(|delay| delay == 1000));
    }
}

#[test]
fn a_commented_trace_is_no_place_to_cut() {
    let trace = r#"<trace><event><string key="concept:name" value="a"/></event></trace>"#;
    let log = read(format!("<log>{}</log>", format!("{trace}<!-- {} -->", trace.repeat(50)).repeat(400)));
    assert_eq!(log.case_count(), 400);
}

#[test]
fn columns_called_line_and_label_are_only_attributes() {
    let log = read("case,event,time,line,label\nx,a,1,Assembly,0\n");
    assert_eq!(log.attributes(0).map(|(_, value)| value).collect::<Vec<_>>(), ["Assembly", "0"]);
    assert_eq!(log.label(0), None);
}

#[test]
fn compact_times_to_the_minute_are_dates() {
    assert_eq!(outline(&read("case,event,time\nx,a,202401011259\nx,b,202401011300\n")), ["x: a b+60"]);
}
