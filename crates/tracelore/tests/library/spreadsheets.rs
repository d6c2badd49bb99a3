//! Logs as people keep them in spreadsheets, each against its clean form.

use std::io::Write;

use jiff::ToSpan;
use jiff::civil::{DateTime, date};
use rand::RngExt;
use tracelore::formats::ReadOptions;
use tracelore::models::Method;

use crate::support::*;

fn text(cell: &str, text: &str) -> String {
    format!(r#"<c r="{cell}" t="inlineStr"><is><t>{text}</t></is></c>"#)
}

/// A sheet of notes, and one with these `rows`. Style 1 is a date and time, and style 2 a length of time.
fn workbook(rows: &str, merged: &str) -> Vec<u8> {
    let sheet = |rows: &str| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let relation = |id: &str, kind: &str, target: &str| {
        format!(
            r#"<Relationship Id="{id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
        )
    };
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, contents) in [
        ("_rels/.rels", format!("<Relationships>{}</Relationships>", relation("w", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", r#"<workbook xmlns:r="r"><sheets><sheet name="Notes" sheetId="1" r:id="a"/><sheet name="Log" sheetId="2" r:id="b"/></sheets></workbook>"#.to_owned()),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{}{}</Relationships>", relation("a", "worksheet", "worksheets/a.xml"), relation("b", "worksheet", "worksheets/b.xml"))),
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="46"/></cellXfs></styleSheet>"#.to_owned()),
        ("xl/worksheets/a.xml", sheet(&format!(r#"<row r="1">{}</row>"#, text("A1", "Read me")))),
        ("xl/worksheets/b.xml", format!("<worksheet><sheetData>{rows}</sheetData><mergeCells>{merged}</mergeCells></worksheet>")),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_is_read_from_the_sheet_that_holds_the_log() {
    let row = |number: u32, event: &str, days: f64| {
        format!(
            r#"<row r="{number}"><c r="B{number}"><v>7</v></c>{}<c r="D{number}" s="1"><v>{days}</v></c></row>"#,
            text(&format!("C{number}"), event)
        )
    };
    let header =
        [("B3", "Case ID"), ("C3", "Activity"), ("D3", "Timestamp")].map(|(cell, name)| text(cell, name)).concat();
    let log = format!(
        r#"<row r="1">{}</row><row r="3">{header}</row>{}{}"#,
        text("A1", "Orders"),
        row(4, "a", 45382.5),
        row(6, "b\nc", 45382.75)
    );
    let log = read(workbook(&log, ""));
    assert_eq!(outline(&log), ["7: a b\nc+21600"]);
    assert_eq!((log.time(0).unwrap().as_str(), log.origin(1).unwrap().1), ("2024-03-31T12:00:00", 6));
}

#[test]
fn merged_cells_count_in_each_of_their_rows_and_lengths_of_time_are_seconds() {
    let header = [("A1", "Case"), ("B1", "Event"), ("C1", "Delay")].map(|(cell, name)| text(cell, name)).concat();
    let rows = [header, text("A2", "x") + &text("B2", "a"), text("B3", "b") + r#"<c r="C3" s="2"><v>1.5</v></c>"#];
    let rows: String =
        rows.iter().zip(1..).map(|(cells, number)| format!(r#"<row r="{number}">{cells}</row>"#)).collect();
    let log = read(workbook(&rows, r#"<mergeCell ref="A2:A3"/>"#));
    assert_eq!((outline(&log), log.clock().unwrap().1.seconds), (vec!["x: a b+129600".to_owned()], true));
    assert!(try_read(workbook(&rows, ""), &ReadOptions::default()).unwrap_err().to_string().contains("line 3"));
}

#[test]
fn a_long_sheet_is_read_as_its_csv_though_its_rows_have_no_numbers() {
    let inline = |text: &str| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
    let mut rows = format!("<row>{}</row>", ["case", "event", "time", "cost"].map(inline).concat());
    let mut csv = "case,event,time,cost\n".to_owned();
    for at in 0..40_000 {
        let (case, event) = (at / 7, ["a &amp; b", "c"][at % 2]);
        let cost = if at % 5 == 0 { r#"<c t="e"><v>#N/A</v></c>"#.to_owned() } else { format!("<c><v>{at}.5</v></c>") };
        rows += &format!("<row><c><v>{case}</v></c>{}<c><v>{at}</v></c>{cost}</row>", inline(event));
        let cost = if at % 5 == 0 { String::new() } else { format!("{at}.5") };
        csv += &format!("{case},{},{at},{cost}\n", event.replace("&amp;", "&"));
    }
    let (found, wanted) = (read(workbook(&rows, "")), read(csv));
    assert_eq!(outline(&found), outline(&wanted));
    let detail = |log: &tracelore::Log, event| {
        (log.origin(event).unwrap().1, log.attribute(event, 0).map(|cost| cost.text().into_owned()))
    };
    assert!(found.event_ids().all(|event| detail(&found, event) == detail(&wanted, event)));
}

struct Change {
    ticket: i64,
    status: &'static str,
    time: DateTime,
    minutes: i64,
}

/// Tickets that are escalated if they wait over half an hour.
fn changes() -> Vec<Change> {
    let (mut random, mut changes) = (random(1), Vec::new());
    for ticket in 0..200 {
        let (mut time, wait) =
            (date(2026, 3, 2).at(8, 0, 0, 0) + (170 * ticket).minutes(), random.random_range(1..=60));
        let escalated = (wait > 30).then(|| ("Escalated", random.random_range(5..90)));
        let steps = [("New", 0), ("Assigned", wait)].into_iter().chain(escalated);
        for (status, minutes) in steps.chain([("Closed", random.random_range(5..600))]) {
            time += minutes.minutes();
            changes.push(Change { ticket, status, time, minutes });
        }
    }
    changes
}

fn sheet(header: &str, rest: impl Fn(&Change) -> String) -> String {
    let row = |change: &Change| format!("T-{},{},{}\n", change.ticket, change.status, rest(change));
    format!("{header}\n{}", changes().iter().map(row).collect::<String>())
}

fn stamped(header: &str, format: &str) -> String {
    sheet(header, |change| change.time.strftime(format).to_string())
}

fn length(change: &Change) -> String {
    format!("{}:{:02}", change.minutes / 60, change.minutes % 60)
}

#[test]
fn columns_that_lack_usual_names_are_told_by_what_they_hold() {
    let serial = |change: &Change| change.time.duration_since(date(1899, 12, 30).into()).as_secs_f64() / 86_400.0;
    let sheets = [
        stamped("Ticket no.,Status,Changed on", "%d/%m/%Y %H:%M"),
        stamped("Ticket number,Status,Date,Time changed", "%F,%R"),
        stamped("Ticket,Status,Changed on,Time", "%F,%R"),
        stamped("Ticket,Status,Changed on,Changed at,Created", "%F,%R,2026-01-01"),
        stamped("Ticket,Status,Date,Start time,End time", "%F,%R,00:00"),
        sheet("Ticket,Status,Date,Time", |change| format!("{},{}", serial(change).floor(), change.time.time())),
        stamped("Ticket,Status,Type,Time", "Bug,%F %R"),
        sheet("Ticket,Status,Time", |change| format!("{:.5}", serial(change))),
        sheet("Ticket,Status,Date", |change| format!("{:.10}", serial(change))),
        sheet("Ticket,Status,Delay", |change| if change.minutes > 0 { length(change) } else { String::new() }),
    ];
    let wanted = outline(&read(stamped("case,event,time", "%FT%T")));
    for text in sheets {
        assert_eq!(outline(&read(&text)), wanted, "{}", &text[..80]);
    }
}

#[test]
fn lengths_of_time_are_not_taken_for_times_of_day_nor_seconds_for_dates() {
    let refusal = try_read(sheet("Ticket,Status,Time", length), &ReadOptions::default()).unwrap_err().to_string();
    assert!(refusal.contains("⟨delay⟩"), "{refusal}");
    let spent = read(sheet("Ticket,Status,Date,Work", |change| format!("{},{}", change.time.date(), length(change))));
    assert_eq!(outline(&spent), outline(&read(stamped("case,event,time", "%F"))));
    assert_eq!(outline(&read("case,event,time\n1,a,45000.123456\n1,b,45001.5\n")), ["1: a b+1.376544"]);
}

#[test]
fn with_the_newest_first_ties_are_taken_from_the_bottom_up() {
    let text = stamped("case,event,date", "%F");
    let lines: Vec<&str> = text.lines().take(1).chain(text.lines().rev().take(changes().len())).collect();
    let mut cases = outline(&read(lines.join("\n")));
    cases.reverse();
    assert_eq!(cases, outline(&read(&text)));
    let one_day = try_read(
        "case,event,date\n1,b,2026-05-01\n1,a,2026-05-01\n",
        &ReadOptions::default().after(&read(lines.join("\n"))),
    );
    assert_eq!(outline(&one_day.unwrap()), ["1: a b+0"]);
}

#[test]
fn the_automaton_has_the_guard_and_ends_apart_from_its_start() {
    let table =
        rows(learn(&read(stamped("Ticket no.,Status,Changed on", "%F %R")), &automaton(Method::Refined)).table());
    assert_eq!([&table[0][1], &table[0][6]], ["New", "1"]);
    assert!(table.iter().all(|row| row[4] != "0"), "{table:?}");
    assert!(table.iter().any(|row| row[1] == "Assigned" && row[3] == "1800"), "{table:?}");
}
