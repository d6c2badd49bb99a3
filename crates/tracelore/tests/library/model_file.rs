use proptest::prelude::*;
use tracelore::models::{HmmOptions, Learner, Method, SampleOptions};
use tracelore::{Model, Silent};

use crate::support::*;

const LOG: &str = "3 2\n2 a 3 b 10\n1 a 7\n3 b 0 b 1 a 900\n";

fn files() -> Vec<String> {
    let hmm = Learner::Hmm(HmmOptions { states: "2".parse().ok(), iterations: 2, ..HmmOptions::default() });
    [automaton(Method::default()), chain(Some(2)), hmm]
        .iter()
        .map(|learner| json(&learn(&read(LOG), learner)))
        .collect()
}

#[test]
fn damaged_and_newer_files_are_told_apart() {
    let file = &files()[0];
    for (text, cause) in [
        (r#"{"format": "tracelore-model", "version": 99, "layout": "unknown"}"#, "newer Tracelore"),
        (&file[..file.len() / 2], "damaged"),
        (&file.replace("\"to\":", "\"to\":7"), "damaged"),
        (LOG, "not a Tracelore model"),
    ] {
        let error = Model::from_json("model.json", text.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with("model.json: ") && error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded_cases(1500))]

    #[test]
    fn a_file_with_any_number_changed_is_refused_or_still_works(
        mut file in prop::sample::select(files()),
        place in any::<prop::sample::Index>(),
        number in prop::sample::select(vec!["0", "1", "2", "3", "4", "-1", "255", "65535", "4294967295", "9223372036854775807"]),
    ) {
        let digits: Vec<usize> = file.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).collect();
        let at = *place.get(&digits);
        file.replace_range(at..=at, number);
        if let Ok(model) = Model::from_json("model", file.as_bytes()) {
            prop_assert!(scores(&model, &read(LOG)).iter().all(|score| score.is_finite()));
            prop_assert!(!model.graph().nodes.is_empty() && !rows(model.run(&read(LOG), &Silent).prediction_table(2)).is_empty());
            let options = SampleOptions { cases: 3, length: Some(20), seed: 0 };
            prop_assert_eq!(model.sample(&options, &Silent).unwrap().case_count(), 3);
        }
    }
}
