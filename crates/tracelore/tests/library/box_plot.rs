use tracelore::Silent;
use tracelore::detect::{Baseline, DetectMethod, DetectOptions, detect};

use crate::support::*;

const BOX_PLOT: DetectOptions = DetectOptions {
    method: DetectMethod::BoxPlot,
    threshold: None,
    false_alarms: 0.1,
    profile: tracelore::detect::ProfileOptions { group_by: None, lstm: false, seed: 0, keep_secrets: false },
};

#[test]
fn the_examples_planted_cases_rank_first() {
    let log = read(ORDERS);
    let detection = detect(&log, Baseline::Itself, &BOX_PLOT, &Silent).unwrap();
    let mut top: Vec<&str> = detection.ranked().into_iter().take(4).map(|case| log.case_name(case)).collect();
    top.sort_unstable();
    assert_eq!(top, ["order-023", "order-057", "order-088", "order-112"]);
}

#[test]
fn a_reason_points_at_the_odd_event() {
    let (baseline, log) = (read("a b c\n".repeat(50)), read("a b c\na b a b c\n"));
    let verdicts = detect(&log, Baseline::Log(&baseline), &BOX_PLOT, &Silent).unwrap().verdicts;
    assert!(!verdicts[0].unusual && verdicts[1].unusual);
    assert_eq!(verdicts[1].odd_events, [5.into()]);
    assert!(
        verdicts[1].reason.starts_with("a came after b (line 2)") && verdicts[1].reason.contains("is c"),
        "{}",
        verdicts[1].reason
    );
}

#[test]
fn a_threshold_replaces_the_fence() {
    let log = read(ORDERS);
    let detection =
        detect(&log, Baseline::Itself, &DetectOptions { threshold: Some(-1.0), ..BOX_PLOT }, &Silent).unwrap();
    assert!(!detection.ranked().is_empty());
    assert!(detection.verdicts.iter().all(|verdict| verdict.unusual == (verdict.score > 1.0)));
}
