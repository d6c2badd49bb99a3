//! What users stored with a release still opens, and gives the results that it gave then.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

type Row = BTreeMap<String, String>;

/// The rows of CSV or of JSON Lines.
fn rows(text: &str) -> Vec<Row> {
    if !text.starts_with('{') {
        return csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect();
    }
    let object = |line| serde_json::from_str::<BTreeMap<String, serde_json::Value>>(line).unwrap();
    text.lines().map(|line| object(line).into_iter().map(|(key, value)| (key, value.to_string())).collect()).collect()
}

/// The last digits of a number may depend on the processor.
fn agree(then: &str, now: &str) -> bool {
    match (then.parse::<f64>(), now.parse::<f64>()) {
        (Ok(then), Ok(now)) => then == now || (then - now).abs() <= 1e-4 * then.abs().max(0.01),
        _ => then == now,
    }
}

#[test]
fn stored_files_give_their_results() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    for file in fs::read_dir(folder.join("files")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let results = fs::read_to_string(folder.join(format!("results/{}.txt", name.split('.').next().unwrap())));
        for block in results.unwrap().split("$ tracelore ").skip(1) {
            let (words, printed) = block.split_once('\n').unwrap();
            let mut command = Command::new(env!("CARGO_BIN_EXE_tracelore"));
            let done = command.args(words.split(' ')).current_dir(&folder).output().unwrap();
            assert!(done.status.success(), "{words}: {}", String::from_utf8_lossy(&done.stderr));
            let (then, now) = (rows(printed), rows(&String::from_utf8(done.stdout).unwrap()));
            assert_eq!(then.len(), now.len(), "{words}");
            // A later release may add columns.
            for (then, now) in then.iter().zip(&now) {
                assert!(then.iter().all(|(column, value)| agree(value, &now[column])), "{words}\n{then:?}\n{now:?}");
            }
        }
    }
}
