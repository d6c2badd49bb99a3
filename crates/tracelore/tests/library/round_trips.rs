use proptest::prelude::*;
use tracelore::formats::{self, ReadOptions};
use tracelore::log::Format;
use tracelore::{Log, Silent};

use crate::support::*;

fn through(log: &Log, format: Format) -> Log {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("log.{format}{}", if format == Format::Parquet { "" } else { ".gz" }));
    formats::write(log, &path, None, &Silent).unwrap();
    formats::read(&[path], &ReadOptions::default(), &Silent).unwrap()
}

fn details(log: &Log) -> Vec<(Option<String>, Vec<String>)> {
    let is_note = |&(index, _): &(usize, tracelore::log::Value)| log.attribute_names().nth(index) == Some("note");
    (0..log.event_count())
        .map(|event| {
            (
                log.time(event),
                log.attributes(event).filter(is_note).map(|(_, value)| value.text().into_owned()).collect(),
            )
        })
        .collect()
}

const NAME: &str = "[a-c=<&\"'é]([ ,;\t\n\\\\>א]?[a-c\"])?";
const TIMES: [(&str, &str); 4] = [
    ("time", "-?[0-9]{1,4}(\\.[0-9]{1,3})?"),
    ("time", "2024-0[1-9]-1[0-9]T1[0-9]:00:00(\\.[0-9]{1,9})?(Z|\\+05:30|-03:30)"),
    ("delay", "([0-9]{1,3}(\\.[0-9])?)?"),
    ("time", ""),
];

proptest! {
    #![proptest_config(seeded_cases(100))]

    #[test]
    fn formats_with_columns_keep_every_value(
        (column, rows) in prop::sample::select(&TIMES[..])
            .prop_flat_map(|(column, time)| (Just(column), prop::collection::vec((NAME, NAME, time, NAME), 1..20))),
    ) {
        let line = |(case, event, time, note): &(String, String, String, String)| {
            format!("{}\n", serde_json::json!({"case": case, "event": event, column: time, "note": note}))
        };
        let log = read(rows.iter().map(line).collect::<String>());
        prop_assert_eq!(log.event_count(), rows.len());
        for format in [Format::Csv, Format::Tsv, Format::JsonLines, Format::Xes, Format::Parquet] {
            let back = through(&log, format);
            prop_assert_eq!(outline(&back), outline(&log));
            // Parquet keeps the instants but not their offsets.
            let shown = |log| details(log).into_iter().map(|(time, notes)| (time.filter(|time| format != Format::Parquet || !time.contains('T')), notes)).collect::<Vec<_>>();
            prop_assert_eq!(shown(&back), shown(&log));
        }
    }

    #[test]
    fn string_formats_keep_what_they_can_hold(cases in prop::collection::vec((0..2, prop::collection::vec(("[A-D]", 0..50), 1..6)), 1..10)) {
        let row = |(label, events): &(i32, Vec<(String, i32)>)| {
            format!("{label} {}{}\n", events.len(), events.iter().map(|(name, delay)| format!(" {name}:{delay}")).collect::<String>())
        };
        let text = format!("{} 4:dsf/time\n{}", cases.len(), cases.iter().map(row).collect::<String>());
        let (log, untimed) = (read(&text), try_read(&text, &ReadOptions { no_time: true, ..ReadOptions::default() }).unwrap());
        for format in [Format::Rti, Format::TimedAbbadingo, Format::Csv, Format::Parquet, Format::Xes] {
            let back = through(&log, format);
            prop_assert_eq!(outline(&back), outline(&log));
            prop_assert!(format == Format::Rti || (0..cases.len()).all(|case| back.label(case) == log.label(case)), "{}", format);
        }
        for format in [Format::Pautomac, Format::Abbadingo, Format::Plain, Format::Fasta] {
            prop_assert_eq!(outline(&through(&log, format)), outline(&untimed));
        }
    }
}
