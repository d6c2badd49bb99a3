//! Untidy tables against their clean forms.

use tracelore::Silent;
use tracelore::formats::{self, ReadOptions};
use tracelore::log::DateOrder;

use crate::support::*;

fn times(values: &[&str], options: &ReadOptions) -> Result<Vec<String>, String> {
    let text: String = values.iter().map(|value| format!("c;a;{value}\n")).collect();
    let log = try_read(format!("case;event;time\n{text}"), options).map_err(|error| error.to_string())?;
    Ok((0..log.event_count()).map(|event| log.time(event).unwrap()).collect())
}

#[test]
fn the_usual_spellings_of_a_date_agree() {
    for (wanted, spellings) in [
        (
            "2024-03-31T14:05:00",
            &[
                "31/03/2024 14:05",
                "3/31/2024 2:05:00 PM",
                "31.03.2024 14:05:00",
                "31.3.24 14:05",
                "2024/03/31 14:05:00",
                "31 March 2024, 14:05",
                "March 31st, 2024 at 2:05 pm",
                "31-Mar-24 14:05:00",
                "Sun Mar 31 14:05:00 2024",
                "2024-3-31 14:05",
                "240331 140500",
            ][..],
        ),
        ("2024-03-31T00:05:07.006", &["20240331-0:5:7:6", "2024-03-31 00:05:07,006", "03/31/2024 12:05:07.006 AM"]),
        (
            "2024-03-31T14:05:00+02:00",
            &[
                "31/Mar/2024:14:05:00 +0200",
                "Sun, 31 Mar 2024 14:05:00 +0200",
                "2024-03-31 14:05:00 CEST",
                "2024-03-31 14:05 GMT+2",
            ],
        ),
        ("2024-03-31T14:05:00Z", &["2024-03-31 14:05:00 UTC"]),
    ] {
        spellings.iter().for_each(|spelling| {
            assert_eq!(times(&[spelling], &ReadOptions::default()), Ok(vec![wanted.to_owned()]), "{spelling}")
        });
    }
}

#[test]
fn the_whole_column_settles_day_and_month_or_the_message_names_the_option() {
    let plain = ReadOptions::default();
    assert_eq!(times(&["01/02/2024", "13/02/2024"], &plain).unwrap()[0], "2024-02-01T00:00:00");
    assert_eq!(times(&["01/02/2024", "02/13/2024"], &plain).unwrap()[0], "2024-01-02T00:00:00");
    let doubt = times(&["01/01/2024", "01/02/2024"], &plain).unwrap_err();
    assert!(
        doubt.contains("line 3")
            && doubt.contains("1 February 2024 or 2 January 2024")
            && doubt.contains("⟨date_order=dmy⟩")
    );
    assert!(times(&["13/01/2024", "01/13/2024"], &plain).unwrap_err().contains("line 3"));
    let told = ReadOptions { date_order: Some(DateOrder::MonthFirst), ..plain };
    assert_eq!(times(&["01/02/2024"], &told).unwrap(), ["2024-01-02T00:00:00"]);
    let model = learn(&read("case,event,time\nc,a,13/01/2024\n"), &chain(None));
    assert_eq!(times(&["01/02/2024"], &model.read_options(ReadOptions::default())).unwrap(), ["2024-02-01T00:00:00"]);
}

#[test]
fn a_decimal_comma_is_read_unless_it_could_mark_thousands() {
    assert_eq!(times(&["1,250", "2,5", "7"], &ReadOptions::default()).unwrap(), ["1.25", "2.5", "7"]);
    assert!(times(&["1,250", "7"], &ReadOptions::default()).unwrap_err().contains("thousands"));
    assert!(times(&["1.5", "2,5"], &ReadOptions::default()).unwrap_err().contains("alike"));
}

#[test]
fn a_date_and_a_time_in_two_columns_are_joined() {
    assert_eq!(
        outline(&read("Time,Case,Date,Event\n23:59:50,c,30.03.2024,a\n0:00:05,c,31.03.2024,b\n")),
        ["c: a b+15"]
    );
    assert!(
        try_read("case,event,date,time\nc,a,,10:00\n", &ReadOptions::default())
            .unwrap_err()
            .to_string()
            .contains("line 2")
    );
}

#[test]
fn a_json_array_is_read_with_its_lines_and_refused_if_cut_short() {
    let text = "[\n  {\"case\": 1,\n   \"event\": \"a}\\\"\"},\n  {\"case\": 1, \"event\": \"b\"}\n]\n";
    let log = read(text);
    assert_eq!((outline(&log), log.origin(1).unwrap().1), (vec!["1: a}\" b".to_owned()], 4));
    assert!(try_read(&text[..text.len() - 3], &ReadOptions::default()).unwrap_err().to_string().contains("cut short"));
    let many: Vec<String> =
        (0..30_000).map(|at| format!("{{\"case\":{},\"event\":\"{{{}\"}}", at / 3, at % 3)).collect();
    assert_eq!(read(format!("[{}]", many.join(","))).event_count(), 30_000);
}

#[test]
fn each_file_of_a_folder_is_a_case() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("b.csv", "event,time\nx,1\ny,3\n"), ("a.csv", "time,event\n5,y\n"), (".hidden", "junk")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let log =
        formats::read(&[folder.path()], &ReadOptions { needs_cases: true, ..ReadOptions::default() }, &Silent).unwrap();
    assert_eq!(outline(&log), ["a.csv: y", "b.csv: x y+2"]);
}

#[test]
fn formulas_stay_text_in_a_converted_table_and_come_back_as_they_were() {
    let (log, folder) = (read("case,event,=note\n=1+1,'=x,-5\n'plain,@y,+a\n"), tempfile::tempdir().unwrap());
    let path = folder.path().join("out.csv");
    formats::write(&log, &path, None, &Silent).unwrap();
    let text = std::fs::read_to_string(&path).unwrap();
    assert_eq!(text, "case,event,time,line,'=note\n'=1+1,''=x,,2,-5\n'plain,'@y,,3,'+a\n");
    assert_eq!(outline(&read(&text)), outline(&log));
    assert!(read(&text).attributes(1).any(|(_, value)| value == "+a"));
}

#[test]
fn the_same_log_in_every_format_gives_the_same_model() {
    let (log, folder) = (read(ORDERS), tempfile::tempdir().unwrap());
    let table = |log: &tracelore::Log| rows(learn(log, &automaton(Default::default())).table());
    for name in ["a.csv.zst", "a.tsv", "a.jsonl.gz", "a.xes", "a.parquet"] {
        formats::write(&log, &folder.path().join(name), None, &Silent).unwrap();
        assert_eq!(table(&read(std::fs::read(folder.path().join(name)).unwrap())), table(&log), "{name}");
    }
}
