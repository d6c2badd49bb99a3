//! A short cut through the commonest JSON objects. Anything else is left to serde.

/// The text of the string that `text` starts with and what follows it, if it has no escapes.
#[inline]
fn plain_string(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('"')?;
    let (string, rest) = inside.split_at(inside.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?);
    Some((string, rest.strip_prefix('"')?))
}

/// The same for a number that has no exponent.
#[inline]
fn plain_number(text: &str) -> Option<(&str, &str)> {
    let digits = |from: usize| {
        Some(from + text[from..].bytes().take_while(u8::is_ascii_digit).count()).filter(|&end| end > from)
    };
    let start = usize::from(text.starts_with('-'));
    let whole = digits(start).filter(|&end| end == start + 1 || !text[start..].starts_with('0'))?;
    Some(text.split_at(if text[whole..].starts_with('.') { digits(whole + 1)? } else { whole }))
}

/// Nearly every line is an object of plain strings and numbers, and taking it apart directly saves a third of the time.
#[inline]
pub fn plain_members<'a>(text: &'a str, members: &mut Vec<(&'a str, &'a str)>) -> Option<()> {
    let after = |text: &'a str, sign: char| text.strip_prefix(sign).map(|rest| rest.strip_prefix(' ').unwrap_or(rest));
    let mut rest = after(text, '{')?;
    members.clear();
    loop {
        let (name, value) = plain_string(rest)?;
        let value = after(value, ':')?;
        let (value, next) = plain_string(value).or_else(|| plain_number(value))?;
        members.push((name, value));
        if next == "}" {
            return Some(());
        }
        rest = after(next, ',')?;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn what_is_taken_apart_directly_is_json(text in r#"\{ ?"a": ?(-?[01]{0,2}\.?[01e]?|"[é\\\t"]{0,2}"),? ?("b":1)?\}"#) {
            let mut members = Vec::new();
            if super::plain_members(&text, &mut members).is_some() {
                let object: std::collections::BTreeMap<&str, &serde_json::value::RawValue> = serde_json::from_str(&text).unwrap();
                prop_assert_eq!(members, object.iter().map(|(name, raw)| (*name, raw.get().trim_matches('"'))).collect::<Vec<_>>());
            }
        }
    }
}
