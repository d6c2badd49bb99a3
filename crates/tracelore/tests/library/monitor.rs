use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::Value;
use tracelore::detect::{Event, Monitor, MonitorOptions, Profile};
use tracelore::formats::ReadOptions;
use tracelore::watch::{WatchOptions, Watched, watch};
use tracelore::{Progress, Silent};

use crate::simulator::Oddity;
use crate::support::*;
use crate::workshop::{clean, one_of_each, workshop};

fn profile(text: &str) -> Profile {
    Profile::learn(&read(text), &Default::default(), &Silent).unwrap()
}

fn watch_text(profile: &Profile, text: impl AsRef<[u8]>) -> (Vec<Value>, Watched) {
    let (folder, mut out) = (tempfile::tempdir().unwrap(), Vec::new());
    let (path, options) = (folder.path().join("stream"), WatchOptions { follow: false, ..WatchOptions::default() });
    fs::write(&path, text).unwrap();
    let watched = watch(profile, &path, ReadOptions::default(), &options, &mut out, &Silent).unwrap();
    (serde_json::Deserializer::from_slice(&out).into_iter().map(Result::unwrap).collect(), watched)
}

#[test]
fn times_that_lack_their_day_or_year_run_on_across_the_pieces_of_a_stream() {
    // The long notes make for many pieces.
    let stream = |start: jiff::civil::DateTime, format: &str| {
        let time = |minutes: i64| (start + jiff::Span::new().minutes(minutes)).strftime(format).to_string();
        let row = |minute: i64| {
            let (case, event) = (minute / 2, ["ask", "answer"][minute as usize % 2]);
            format!("{case},{event},{},{}\n", time(minute), "x".repeat(200))
        };
        format!("case,event,time,note\n{}", (0..6000).map(row).collect::<String>())
    };
    let date = jiff::civil::date;
    for (start, format) in [(date(2023, 5, 1), "%T"), (date(2023, 12, 30), "%b %e %T"), (date(2024, 2, 27), "%b %e %T")]
    {
        let profile = profile(&stream(date(2023, 6, 1).into(), format));
        let (alerts, watched) = watch_text(&profile, stream(start.into(), format));
        assert_eq!((alerts.len(), watched.late_events, watched.events), (0, 0, 6000), "{start} {alerts:?}");
    }
}

#[test]
fn each_kind_of_fault_gets_its_alert_and_clean_cases_keep_to_the_rate() {
    let (profile, text) = (profile(&clean(3000, 1)), workshop(5000, 2, one_of_each));
    let (alerts, watched) = watch_text(&profile, &text);
    let first =
        |case: &str| alerts.iter().find(|alert| alert["case"] == case).unwrap_or_else(|| panic!("{case}: {alerts:#?}"));
    assert_eq!(
        ["p10", "p20", "p30", "p40", "p50"].map(|case| first(case)["alert"].as_str().unwrap()),
        ["event", "overdue", "overdue", "event", "case"]
    );
    assert!(text.lines().nth(first("p40")["line"].as_u64().unwrap() as usize - 1).unwrap().starts_with("p40,jam,"));
    assert!(alerts.len() <= 5 + 10 && watched.events == text.lines().count() - 1, "{alerts:#?}");
}

#[test]
fn bad_lines_are_counted_and_lines_a_little_out_of_order_are_put_right() {
    let (profile, text) = (profile(&clean(1000, 1)), clean(300, 3));
    let mut lines: Vec<&[u8]> = text.lines().map(str::as_bytes).collect();
    (1..lines.len() - 1).step_by(7).for_each(|at| lines.swap(at, at + 1));
    for (at, bad) in
        [&b"p1,cut,soon,tin"[..], b"\xff\xfe", b"p1,,1700000000,tin", b"p1,\"cut,1700000000", b"p1,cut,,tin"]
            .into_iter()
            .enumerate()
    {
        lines.insert(100 + 200 * at, bad);
    }
    let (alerts, watched) = watch_text(&profile, lines.join(&b"\r\n"[..]));
    assert_eq!((alerts.len(), watched.bad_lines, watched.events), (0, 5, text.lines().count() - 1), "{alerts:#?}");
}

#[test]
fn rules_apply_to_a_stream() {
    let ((normal, truth), (text, _)) = (exercise(400, 1), exercise(60, 2));
    let is_normal =
        |line: &&str| truth.odd_units.iter().all(|(unit, _)| !line.contains(&format!("\"unit\":\"{unit}\"")));
    let (alerts, _) = watch_text(&profile(&normal.lines().filter(is_normal).collect::<Vec<_>>().join("\n")), text);
    let blind = &truth.odd_units.iter().find(|(_, oddity)| *oddity == Oddity::FiresBlind).unwrap().0;
    assert!(alerts.iter().any(|alert| alert["case"] == **blind && alert["kind"] == "causes"), "{alerts:#?}");
}

#[test]
fn ended_and_abandoned_cases_are_let_go() {
    let profile = profile(&clean(300, 1));
    let mut monitor = Monitor::new(&profile, &MonitorOptions { max_cases: 5000, ..MonitorOptions::default() }).unwrap();
    for case in 0..40_000 {
        monitor
            .observe(&Event { time: (case < 30_000).then_some(200 * case), ..Event::new(&case.to_string(), "load") });
        assert!(monitor.open_cases() <= 5000);
    }
    assert!(monitor.take_alerts().iter().filter(|alert| alert.alert == "overdue").count() > 28_000);
}

/// Collects the alerts of a watch on another thread, and stops it when told to.
#[derive(Default)]
struct Listener(Mutex<(Vec<u8>, bool)>);

impl Write for &Listener {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Progress for Listener {
    fn cancelled(&self) -> bool {
        self.0.lock().unwrap().1
    }
}

impl Listener {
    fn hears(&self, words: &str) -> bool {
        let (start, has) = (Instant::now(), || String::from_utf8_lossy(&self.0.lock().unwrap().0).contains(words));
        while !has() && start.elapsed() < Duration::from_secs(60) {
            std::thread::sleep(Duration::from_millis(10));
        }
        has()
    }
}

#[test]
fn a_file_is_followed_through_rotation_and_silence_raises_an_alert() {
    let rows = (0..500).map(|case| format!("{case},ask,{case}.00\n{case},answer,{case}.1{}\n", case % 7));
    let (profile, listener) =
        (profile(&rows.fold("case,event,time\n".to_owned(), |text, row| text + &row)), Listener::default());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("live.csv");
    let append = |path: &Path, text: &str| {
        fs::File::options().append(true).create(true).open(path).unwrap().write_all(text.as_bytes()).unwrap()
    };
    append(&path, "case,event,time\na,ask,1.0\na,bo");
    let heard = std::thread::scope(|scope| {
        scope.spawn(|| {
            watch(&profile, &path, ReadOptions::default(), &WatchOptions::default(), &mut &listener, &listener).unwrap()
        });
        append(&path, "om,1.1\n");
        let first = listener.hears("boom (line 3)");
        let old = folder.path().join("old.csv");
        fs::rename(&path, &old).unwrap();
        // As under logrotate, the successor stands empty while the writer still holds the old file.
        append(&path, "");
        std::thread::sleep(std::time::Duration::from_millis(200));
        append(&old, "z,late,1.2\n");
        let late = listener.hears("late (line 4)");
        append(&path, "case,event,time\nb,ask,2.0\nb,answer,2.1\nc,ask,3.0\n");
        let second = listener.hears("\"overdue\",\"case\":\"c\",\"event\":\"ask\",\"line\":4");
        fs::write(&path, "d,crash,90\n").unwrap();
        let third = listener.hears("crash (line 1)");
        listener.0.lock().unwrap().1 = true;
        [first, late, second, third]
    });
    assert_eq!(heard, [true; 4]);
}
