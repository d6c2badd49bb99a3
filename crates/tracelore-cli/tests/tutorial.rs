//! The rules tutorial, run as it is written.

use std::fs::File;
use std::io::Write;
use std::process::Command;

#[test]
fn the_tutorial_prints_what_it_says() {
    let (folder, mut commands) = (tempfile::tempdir().unwrap(), 0);
    for block in include_str!("../../../docs/rules-tutorial.md").split("```").skip(1).step_by(2) {
        let (kind, body) = block.split_once('\n').unwrap();
        if let Some(name) = kind.strip_prefix("text ") {
            File::options()
                .append(true)
                .create(true)
                .open(folder.path().join(name))
                .unwrap()
                .write_all(body.as_bytes())
                .unwrap();
            continue;
        }
        let (words, wanted) = body.strip_prefix("$ tracelore ").unwrap().split_once('\n').unwrap();
        let done =
            Command::new(env!("CARGO_BIN_EXE_tracelore")).args(words.split(' ')).current_dir(&folder).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&done.stdout), wanted, "{}", String::from_utf8_lossy(&done.stderr));
        commands += 1;
    }
    assert_eq!(commands, 2);
}
