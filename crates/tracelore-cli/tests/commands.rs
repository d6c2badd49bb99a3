//! The command, run as users run it.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

const ORDERS: &str = include_str!("../../../examples/orders.csv");

/// A folder that holds `orders.csv`.
struct Folder(tempfile::TempDir);

struct Outcome {
    status: i32,
    out: String,
    remarks: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("orders.csv", ORDERS);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tracelore"));
        command
            .args(words.split(' '))
            .current_dir(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn feed(&self, words: &str, input: &str) -> Outcome {
        let mut child = self.command(words).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let done = child.wait_with_output().unwrap();
        let [out, remarks] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: done.status.code().unwrap(), out, remarks }
    }

    fn run(&self, words: &str) -> String {
        let outcome = self.feed(words, "");
        assert_eq!(outcome.status, 0, "{words}: {}", outcome.remarks);
        outcome.out
    }
}

#[test]
fn the_main_job_needs_no_flags() {
    let folder = Folder::new();
    for _ in 0..2 {
        assert!(folder.run("debrief orders.csv").contains("order-057"));
    }
    assert!(folder.read("report.html").contains("order-057"));
}

#[test]
fn every_command_works_on_every_kind() {
    let folder = Folder::new();
    let events = ORDERS.lines().count() - 1;
    for kind in ["automaton", "markov", "hmm --states 2..4 --folds 3", "auto"] {
        folder.run(&format!("learn {kind} orders.csv -o model.json --threads 2"));
        for (words, header, rows) in [
            ("score model.json orders.csv", "case,events,log_probability,per_event", 160),
            ("score model.json orders.csv --events", "case,position,event,log_probability,", events),
            ("decode model.json orders.csv", "case,position,event,state,", events),
            ("predict model.json orders.csv --top 2", "case,rank,event,probability,delay,", 320),
            ("detect orders.csv --method box-plot --threshold -2", "case,score,unusual,reason", 160),
        ] {
            let out = folder.run(words);
            assert!(out.starts_with(header) && out.lines().count() == rows + 1, "{kind} {words}: {}", &out[..200]);
        }
        for (format, start) in [
            ("csv", if kind == "automaton" { "from,event,min_delay,max_delay,to,count" } else { "" }),
            ("dot", "digraph"),
            ("svg", "<svg"),
        ] {
            folder.run(&format!("export model.json -o model.{format}"));
            assert!(folder.read(&format!("model.{format}")).starts_with(start));
            assert_eq!(
                folder.run(&format!("export model.json --to {format}")),
                folder.read(&format!("model.{format}"))
            );
        }
        let sample = folder.run("sample model.json -n 25");
        assert!(folder.feed("inspect - --json", &sample).out.contains("\"cases\": 25,"));
        assert_ne!(folder.run("sample model.json -n 25 --seed 1"), sample);
    }
}

#[test]
fn failures_exit_1_and_wrong_usage_exits_2() {
    let folder = Folder::new();
    folder.write("bad.csv", "case,event,time\nx,a,1\nx,b,noon\n");
    for (words, status, message) in [
        ("inspect bad.csv", 1, "bad.csv, line 3: \"noon\" is not a time"),
        ("inspect absent.csv", 1, "absent.csv"),
        ("score orders.csv orders.csv", 1, "not a Tracelore model"),
        ("learn markov orders.csv -o nowhere/model.json", 1, "nowhere"),
        ("learn automaton orders.csv -o m.json --bins 5,1", 2, "ascending"),
        ("learn automaton orders.csv -o m.json --significance 2", 2, "between 0 and 1"),
        ("convert orders.csv -o orders.what", 2, "--to"),
        ("inspect", 2, "<LOG>"),
    ] {
        let outcome = folder.feed(words, "");
        assert!(
            outcome.status == status && outcome.out.is_empty() && outcome.remarks.contains(message),
            "{words}: {}",
            outcome.remarks
        );
    }
}

#[test]
fn no_file_of_the_users_is_lost() {
    let folder = Folder::new();
    folder.write("report.html", "mine");
    folder.write("earlier.rti", "earlier");
    for words in ["debrief orders.csv", "learn markov orders.csv -o ./orders.csv", "convert orders.csv -o earlier.rti"]
    {
        assert_ne!(folder.feed(words, "").status, 0, "{words}");
    }
    assert_eq!(["report.html", "earlier.rti", "orders.csv"].map(|name| folder.read(name)), ["mine", "earlier", ORDERS]);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::new();
    folder.run("learn markov orders.csv -o model.json");
    let mut child = folder.command("sample model.json -n 20000").spawn().unwrap();
    drop(child.stdout.take());
    let done = child.wait_with_output().unwrap();
    assert!(done.status.success() && done.stderr.is_empty());
}

#[test]
fn a_random_automaton_is_learned_back_from_its_sample() {
    let folder = Folder::new();
    folder.run("generate --states 5 --splits 2 -o true.json");
    folder.run("sample true.json -n 3000 -o strings.rti");
    assert!(
        folder.feed("learn automaton strings.rti -o learned.json", "").remarks.contains("5 states and 22 transitions")
    );
}

#[test]
fn an_acceptor_takes_its_labels_from_a_column() {
    let folder = Folder::new();
    folder.write("runs.csv", "case,event,label\nx,a,ok\nx,b,ok\ny,a,bad\nz,b,bad\n");
    assert!(folder.feed("learn acceptor runs.csv -o model.json", "").remarks.contains("--positive"));
    folder.run("learn acceptor runs.csv --positive ok -o model.json");
    let verdicts = folder.run("decode model.json runs.csv --last");
    assert_eq!(
        verdicts.lines().map(|row| row.split(',').nth(4).unwrap()).collect::<Vec<_>>(),
        ["label", "accept", "reject", "reject"]
    );
    assert!(folder.feed("score model.json runs.csv", "").remarks.contains("decode"));
}

#[test]
fn an_hmms_curves_can_be_exported() {
    let folder = Folder::new();
    folder.run("learn hmm orders.csv --states 2..3 --folds 2 --restarts 1 --iterations 4 --tolerance 0 -o model.json");
    // Five values for each of two sizes in two folds, and for the final fit.
    assert_eq!(folder.run("export model.json --curves").lines().count(), 1 + 5 * 5);
    assert!(folder.run("export model.json --curves --to svg").contains("chosen"));
}

#[test]
fn a_profile_serves_detect_and_watch_and_compare_needs_none() {
    let folder = Folder::new();
    let normal: String =
        (0..400).map(|case| format!("{case},ask,{case}0\n{case},answer,{case}{}\n", 1 + case % 2)).collect();
    folder.write("normal.csv", &format!("case,event,time\n{normal}"));
    folder.write("labels.csv", "case,abnormal\na,0\nb,1\n");
    folder.run("learn profile normal.csv -o normal.json.gz");
    let today = "case,event,time\na,ask,0\na,answer,1\nb,ask,10\nb,crash,11\nc,ask,20\nc,answer,21\n";
    let judged = folder.feed("detect - --baseline normal.json.gz --labels labels.csv", today);
    assert!(judged.out.contains(",true,crash (line 5)") && judged.remarks.contains("F1 1.000"), "{}", judged.out);
    let watched = folder.feed("watch normal.json.gz", &format!("{today}broken\n"));
    assert!(
        watched.out.contains(r#""case":"b","event":"crash","line":5"#)
            && watched.remarks.contains("1 alert, 1 bad line")
    );
    assert_eq!(folder.run("compare normal.csv normal.csv").lines().count(), 1);
}

#[test]
fn a_printed_pack_gives_the_graph_that_the_pack_does() {
    let folder = Folder::new();
    folder.write("exercise.jsonl", include_str!("../../../examples/exercise.jsonl"));
    folder.write("mine.rules", &folder.run("rules exercise"));
    assert_eq!(
        folder.run("causes exercise.jsonl --rules mine.rules --to dot"),
        folder.run("causes exercise.jsonl --to dot")
    );
    assert!(folder.run("convert exercise.jsonl").contains(",position,"));
    assert!(!folder.run("convert exercise.jsonl --rules exercise").contains(",position,"));
}

#[test]
fn a_table_is_written_as_its_name_says_and_can_keep_to_the_unusual() {
    let folder = Folder::new();
    folder.run("detect orders.csv --unusual -o found.json");
    let found: Vec<serde_json::Value> = serde_json::from_str(&folder.read("found.json")).unwrap();
    assert_eq!(found.len(), folder.run("detect orders.csv").matches(",true,").count());
    assert!(found.len() > 1 && found.is_sorted_by(|one, next| one["score"].as_f64() >= next["score"].as_f64()));
    assert_eq!(folder.feed("detect orders.csv -o found.xlsx", "").status, 2);
}

#[test]
fn messages_name_options_as_flags() {
    let folder = Folder::new();
    let clash = folder.feed("inspect orders.csv --time time --no-time", "");
    assert!(clash.status == 2 && clash.remarks.contains("only one of --time, --delay and --no-time"));
    let doubt = folder.feed("inspect -", "case,event,time\n1,a,01/02/2024\n1,b,02/02/2024\n");
    assert!(doubt.remarks.contains("pass --date-order dmy or --date-order mdy"));
}
