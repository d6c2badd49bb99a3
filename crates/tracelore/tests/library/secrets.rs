//! Secrets stay out of what is made to be shared, and models still know the events that held them.

use tracelore::debrief::{DebriefOptions, debrief};
use tracelore::detect::{Baseline, DetectOptions, Profile, ProfileOptions, detect};
use tracelore::formats::ReadOptions;
use tracelore::models::{AnyModel, LabelOptions, Labeller, LearnOptions};
use tracelore::{Log, Model, Silent, report};

use crate::support::*;

/// Every secret in these logs has this in it.
const SECRET: &str = "Horse";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn text_log(secret: &str) -> String {
    lines(40, |at| {
        let messages = [
            format!("login of ada with password={secret}"),
            format!("upload as s3_secret=\"{secret} battery\" done"),
            format!("called with Authorization: Bearer {secret}"),
            format!("connected to db://ada:{secret}@host/x token={secret}{}", 10_000 + at / 2),
        ];
        messages.map(|message| format!("2026-01-05 10:00:{at:02} INFO job-{:04} {message}\n", at + 1)).concat()
    })
}

fn page(log: &Log, baseline: Baseline, keep_secrets: bool) -> String {
    let options =
        DebriefOptions { learn: LearnOptions { keep_secrets, ..LearnOptions::default() }, ..Default::default() };
    report::page(&debrief(log, baseline, &options, &Silent).unwrap(), &[])
}

fn stored(profile: &Profile) -> String {
    let mut out = Vec::new();
    profile.write_json(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn models_and_profiles_hold_no_secret_and_accept_a_changed_one() {
    let log = read(text_log("CorrectHorse"));
    let (model, profile) =
        (learn(&log, &chain(Some(1))), Profile::learn(&log, &ProfileOptions::default(), &Silent).unwrap());
    assert!(!json(&model).contains(SECRET) && !stored(&profile).contains(SECRET));
    let later = try_read(text_log("OtherPony"), &model.read_options(ReadOptions::default())).unwrap();
    assert_eq!(scores(&model, &later), scores(&model, &log));
    assert!(
        detect(&later, Baseline::Profile(&profile), &DetectOptions::default(), &Silent).unwrap().findings.is_empty()
    );
    let keeping = LearnOptions { keep_secrets: true, ..LearnOptions::default() };
    assert!(json(&Model::learn(&log, &chain(Some(1)), &keeping, &Silent).unwrap()).contains(SECRET));
}

#[test]
fn a_labeller_holds_no_secret_and_still_labels() {
    let rows = lines(60, |at| format!("{at},a,Horse{},sent key=Horse,up\n{at},a,,gone,down\n", at % 2));
    let log =
        try_read(format!("case,event,password,note,label\n{rows}"), &ReadOptions::default().for_labelling()).unwrap();
    let (labeller, mut out) = (Labeller::learn(&log, &LabelOptions::default(), &Silent).unwrap(), Vec::new());
    assert_eq!(labeller.label(&log, &Silent).unwrap().accuracy().unwrap().0, 1.0);
    AnyModel::Labeller(labeller).write_json(&mut out).unwrap();
    assert!(!String::from_utf8(out).unwrap().contains(SECRET));
}

#[test]
fn a_page_holds_no_secret_wherever_the_log_has_it() {
    let rules = "every record has id, api_key\nrecord open, use\ntype is event\ncase is id\nwhen open\n do open\n put access(api_key)\nwhen use\n read access(api_key)\n do use\n";
    let table = |header: &str| {
        format!("{header}\n") + &lines(40, |at| format!("c{at},open,Horse{}\nc{at},use,Horse{}\n", at % 3, at % 4))
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("my.rules"), rules).unwrap();
    let ruled = tracelore::formats::RuleChoice::named(&folder.path().join("my.rules")).unwrap();
    let (plain, mut by_token) = (ReadOptions { infers_links: true, ..ReadOptions::default() }, ReadOptions::default());
    by_token.columns.case = Some("session_token".to_owned());
    let mut by_pattern = plain.clone();
    by_pattern.text.case_pattern = Some(r"token=(\w+)".to_owned());
    for (text, options) in [
        (text_log("CorrectHorse"), plain.clone()),
        (text_log("CorrectHorse").replace("job-", "job "), plain.clone()),
        (text_log("CorrectHorse"), by_pattern),
        (table("case,event,api_key"), plain.clone()),
        (table("who,event,session_token"), by_token),
        (table("id,event,api_key"), ReadOptions { rules: ruled, ..plain.clone() }),
        (lines(40, |at| format!("{{\"case\":{},\"event\":\"a\",\"auth\":{{\"token\":\"Horse\"}}}}\n", at / 2)), plain),
    ] {
        let path = folder.path().join("log");
        std::fs::write(&path, &text).unwrap();
        let log = tracelore::formats::read(&[path], &options, &Silent).unwrap();
        let masked = page(&log, Baseline::Itself, false);
        assert!(!masked.contains(SECRET) && masked.contains("secret value"), "{text}");
        assert!(!page(&log, Baseline::Log(&log), false).contains(SECRET), "{text}");
        assert!(page(&log, Baseline::Itself, true).contains(SECRET), "{text}");
    }
}

#[test]
fn a_profile_that_kept_its_secrets_still_matches_and_does_not_leak_them() {
    let keeping = ProfileOptions { keep_secrets: true, ..ProfileOptions::default() };
    let normal = "open password=Horse close\n".repeat(300);
    let options = ReadOptions { format: "plain".parse().ok(), ..ReadOptions::default() };
    let profile = Profile::learn(&try_read(&normal, &options).unwrap(), &keeping, &Silent).unwrap();
    let page = page(&try_read(normal + "open crash close\n", &options).unwrap(), Baseline::Profile(&profile), false);
    assert!(page.contains("1 of the 301 cases is unusual") && !page.contains(SECRET));
}
