use rand::RngExt;
use tracelore::detect::{Baseline, DetectOptions, Detection, Profile, detect, read_labels};
use tracelore::formats::ReadOptions;
use tracelore::{Log, Silent};

use crate::simulator::Oddity;
use crate::support::*;
use crate::workshop::{Fault, clean, one_of_each, workshop};

fn judge(log: &Log, baseline: Baseline) -> Detection {
    detect(log, baseline, &DetectOptions::default(), &Silent).unwrap()
}

fn flagged(log: &Log, detection: &Detection) -> Vec<String> {
    let unusual = detection.verdicts.iter().enumerate().filter(|(_, verdict)| verdict.unusual);
    unusual.map(|(case, verdict)| format!("{}: {}", log.case_name(case), verdict.reason)).collect()
}

fn f1(log: &Log, baseline: Baseline, is_odd: impl Fn(usize) -> bool) -> f64 {
    let labels: Vec<_> =
        (0..log.case_count()).map(|case| Some(is_odd(log.case_name(case)[1..].parse().unwrap()))).collect();
    judge(log, baseline).accuracy(&labels).f1
}

#[test]
fn each_kind_of_fault_is_found_and_described() {
    let (baseline, log) = (read(clean(2000, 1)), read(workshop(200, 2, one_of_each)));
    let found = flagged(&log, &judge(&log, Baseline::Log(&baseline)));
    let wanted = [
        ["p10: ", "cut"],
        ["p20: pack came ", "after inspect (line"],
        ["p30: ", "line"],
        ["p40: jam (line", "never"],
        ["p50: has screw 6 times", "4 times"],
    ];
    assert!(found.len() <= wanted.len() + 1, "{found:#?}");
    assert!(
        wanted.iter().all(|[start, part]| found.iter().any(|found| found.starts_with(start) && found.contains(part))),
        "{found:#?}"
    );
}

#[test]
fn clean_logs_get_next_to_no_flags_whatever_the_baselines_size_and_wherever_they_are_cut() {
    let runs = (0..30).filter(|&seed| {
        let (baseline, text) = (read(clean([50, 200, 1000][seed % 3], seed as u64)), clean(600, 100 + seed as u64));
        let lines: Vec<&str> = text.lines().collect();
        let log = read([&lines[..1], &lines[1 + 31 * seed..lines.len() - 57 * seed]].concat().join("\n"));
        assert!(100 * flagged(&log, &judge(&log, Baseline::Itself)).len() < log.case_count());
        !flagged(&log, &judge(&log, Baseline::Log(&baseline))).is_empty()
    });
    assert!(runs.count() <= 3);
}

#[test]
fn odd_cases_in_the_baseline_do_not_hide_those_of_the_log() {
    let every = |period: usize| {
        move |part: usize| if part % period == 3 { one_of_each(10 + part / period % 5 * 10) } else { Fault::None }
    };
    let log = read(workshop(3000, 3, every(11)));
    let [pure, dirty] = [clean(3000, 4), workshop(3000, 4, every(101))]
        .map(|text| f1(&log, Baseline::Log(&read(text)), |part| part % 11 == 3));
    assert!(pure > 0.97 && dirty > pure - 0.05, "{pure} {dirty}");
}

#[test]
fn a_quarter_of_noise_is_found_with_no_baseline_and_reads_as_few_findings() {
    let log = read(workshop(3000, 5, |part| if part % 4 == 1 { Fault::Noise } else { Fault::None }));
    let (f1, detection) = (f1(&log, Baseline::Itself, |part| part % 4 == 1), judge(&log, Baseline::Itself));
    assert!(f1 > 0.9, "{f1} {detection}");
    assert!(detection.findings.len() <= 12);
    assert_eq!(
        detection.findings.iter().map(|finding| finding.cases.len()).sum::<usize>(),
        flagged(&log, &detection).len()
    );
}

#[test]
fn failures_that_repeat_are_found_with_no_baseline_but_one_rare_branch_is_not() {
    let jobs = |rare: &[&str]| {
        let job = |job: usize| {
            let usual = ["open read close", "open read read close", "open seek read close"][job % 3];
            format!("{}\n", rare.get(job % 70).unwrap_or(&usual))
        };
        read((0..3500).map(job).collect::<String>())
    };
    let log = jobs(&["open timeout", "open read denied close", "open", "open read retry read close"]);
    let found = judge(&log, Baseline::Itself);
    assert!(found.verdicts.iter().enumerate().all(|(job, verdict)| verdict.unusual == (job % 70 < 4)), "{found}");
    let log = jobs(&["open read archive close"]);
    assert_eq!(flagged(&log, &judge(&log, Baseline::Itself)), [""; 0]);
}

#[test]
fn a_long_tail_of_rare_pages_is_not_taken_for_noise() {
    let mut random = random(3);
    let mut session = |_| {
        let page = |_| format!(" page{}", random.random::<f64>().powf(-1.1).min(300.0) as u32);
        format!("login{} logout\n", (0..5).map(page).collect::<String>())
    };
    let log = read((0..3000).map(&mut session).collect::<String>());
    assert!(100 * flagged(&log, &judge(&log, Baseline::Itself)).len() < log.case_count());
}

#[test]
fn even_a_small_baseline_shows_a_delay_far_beyond_any_other() {
    let jobs = |slow: usize| {
        let job = |job: usize| {
            let wait = if job == slow { 31_536_000 } else { 60 + (job * 7919 % 60).pow(2) };
            format!("{job},ask,0\n{job},answer,{wait}\n")
        };
        read(format!("case,event,delay\n{}", (0..150).map(job).collect::<String>()))
    };
    let (baseline, log) = (jobs(usize::MAX), jobs(9));
    let found = flagged(&log, &judge(&log, Baseline::Log(&baseline)));
    assert!(found.len() == 1 && found[0].starts_with("9: answer came"), "{found:?}");
}

#[test]
fn each_planted_oddity_of_an_exercise_gets_a_reason_that_describes_it() {
    let (text, truth) = exercise(283, 5);
    let log = read(text);
    let found = flagged(&log, &judge(&log, Baseline::Itself));
    let described = truth.odd_units.iter().filter(|(unit, oddity)| {
        let words = match oddity {
            Oddity::Hesitates => "after order_move (line",
            Oddity::FiresBlind => "needed detection(",
            Oddity::Replans => "pathfind came after pathfind",
            Oddity::DropsOrders => "order_move came after pathfind",
        };
        found.iter().any(|found| found.starts_with(&format!("{unit}: ")) && found.contains(words))
    });
    assert!(described.count() + 1 >= truth.odd_units.len() && found.len() <= truth.odd_units.len() + 2, "{found:#?}");
}

#[test]
fn a_case_is_compared_with_its_peers() {
    let baseline = read(clean(3000, 6));
    // A steel part's delays, under the name of tin.
    let log = read(
        clean(40, 7)
            .lines()
            .map(|row| if row.starts_with("p8,") { row.replace("steel", "tin") } else { row.to_owned() } + "\n")
            .collect::<String>(),
    );
    let options = DetectOptions {
        profile: tracelore::detect::ProfileOptions { group_by: Some("Metal".to_owned()), ..Default::default() },
        ..DetectOptions::default()
    };
    let grouped = flagged(&log, &detect(&log, Baseline::Log(&baseline), &options, &Silent).unwrap());
    assert!(grouped.len() == 1 && grouped[0].starts_with("p8: inspect came"), "{grouped:?}");
    assert!(flagged(&log, &judge(&log, Baseline::Log(&baseline))).is_empty());
}

#[test]
fn a_saved_profile_judges_as_its_baseline_does_and_a_damaged_one_is_refused() {
    let (baseline, log) = (read(clean(300, 8)), read(workshop(100, 9, one_of_each)));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("normal.json");
    Profile::learn(&baseline, &Default::default(), &Silent).unwrap().save(&path).unwrap();
    let table = |baseline| rows(judge(&log, baseline).table(&log));
    assert_eq!(table(Baseline::Profile(&Profile::load(&path).unwrap())), table(Baseline::Log(&baseline)));
    let text = std::fs::read_to_string(&path).unwrap();
    for (old, new) in
        [("\"pairs\":[[", "\"pairs\":[[900,1],["), ("\"start\":0", "\"start\":99999"), ("\"gaps\":[0,", "\"gaps\":[")]
    {
        std::fs::write(&path, text.replacen(old, new, 1)).unwrap();
        assert!(Profile::load(&path).unwrap_err().to_string().contains("damaged"), "{new}");
    }
}

#[test]
fn accuracy_is_as_worked_by_hand() {
    let log = read("a\nb\nc\nd\n");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("labels.csv"), "BlockId;Label\r\n1;Anomaly\r\n2;-\r\n3;+\r\n").unwrap();
    let labels = read_labels(&folder.path().join("labels.csv"), &log, &Silent).unwrap();
    let mut detection = judge(&log, Baseline::Itself);
    for (verdict, score) in detection.verdicts.iter_mut().zip([3.0, 2.0, 1.0, 9.0]) {
        (verdict.score, verdict.unusual) = (score, score > 2.5);
    }
    let found = detection.accuracy(&labels);
    assert_eq!((found.cases, found.precision, found.recall), (3, 1.0, 0.5));
    assert!((found.f1 - 2.0 / 3.0).abs() < 1e-12 && (found.average_precision - 5.0 / 6.0).abs() < 1e-12);
}

#[test]
fn a_log_with_no_cases_is_cut_into_windows_and_an_outage_at_a_cut_is_seen() {
    let beats = |outage: usize| {
        (0..6000).map(move |at| {
            format!("{},{}\n", 10 * at + at % 3 + if at >= outage { 9000 } else { 0 }, ["a", "b"][at % 2])
        })
    };
    let text = beats(3000).fold("time,event\n".to_owned(), |text, row| text + &row);
    let cut = |text: &str, window: Option<&str>| {
        try_read(
            text,
            &ReadOptions {
                needs_cases: true,
                window: window.map(|window| window.parse().unwrap()),
                ..ReadOptions::default()
            },
        )
        .unwrap()
    };
    let log = cut(&text, None);
    assert!(log.notes().iter().any(|note| note.contains("120 windows of 50 events")));
    let found = flagged(&log, &judge(&log, Baseline::Itself));
    assert!(found.len() == 1 && found[0].starts_with("window 61: a came 9008 after b (line 3002)"), "{found:?}");
    assert_eq!(["100s", "gap:1min", "7"].map(|window| cut(&text, Some(window)).case_count()), [600, 2, 858]);
    let bursts = (0..900).fold("time,event\n".to_owned(), |text, at| text + &format!("{},a\n", at / 9 * 1000 + at % 9));
    assert!(cut(&bursts, None).notes().iter().any(|note| note.contains("100 windows at idle gaps")));
}
