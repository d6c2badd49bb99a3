//! Options in messages. The library writes `⟨no_time⟩` or `⟨rules=none⟩`, and each front end spells that in its own way.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// `message`, with each option that it names as `spell(name, value)` writes it.
///
/// Errors, remarks and a log's notes name options in angle brackets. What they quote from a log is left alone.
///
/// ```
/// let flag = |name: &str, _: Option<&str>| format!("--{name}");
/// assert_eq!(tracelore::spell_options(r#"no "⟨a⟩"; pass ⟨case⟩"#, flag), r#"no "⟨a⟩"; pass --case"#);
/// ```
pub fn spell_options(message: &str, spell: impl Fn(&str, Option<&str>) -> String) -> String {
    static QUOTE_OR_OPTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\B"[^"\n]*"\B|⟨([a-z0-9_]+)(?:=([^⟩]*))?⟩"#).expect("the pattern is sound"));
    if !message.contains('⟨') {
        return message.to_owned();
    }
    let replace = |found: &Captures| match found.get(1) {
        Some(name) => spell(name.as_str(), found.get(2).map(|value| value.as_str())),
        None => found[0].to_owned(),
    };
    QUOTE_OR_OPTION.replace_all(message, replace).into_owned()
}
