//! The words of a text that look like ids.

fn is_uuid(word: &str) -> bool {
    word.len() == 36
        && word
            .bytes()
            .enumerate()
            .all(|(at, byte)| if [8, 13, 18, 23].contains(&at) { byte == b'-' } else { byte.is_ascii_hexdigit() })
}

pub(crate) fn is_id_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    ["_id", "-id", "session", "job", "order", "request", "trace", "task", "ticket", "transaction", "user"]
        .iter()
        .any(|end| key.ends_with(end))
        || (key.ends_with("id") && !key.ends_with("alid") && !key.ends_with("aid"))
}

/// The words of `line` that have a digit, each with the word before it and what stands between them.
pub(crate) fn numbered_words(line: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let (mut rest, mut before) = (line, "");
    let words = std::iter::from_fn(move || {
        let (between, from) = rest.split_at(rest.find(is_in_word)?);
        let word;
        (word, rest) = from.split_at(from.find(|c| !is_in_word(c)).unwrap_or(from.len()));
        Some((std::mem::replace(&mut before, word), between, word))
    });
    words.filter(|(.., word)| word.contains(|c: char| c.is_ascii_digit()))
}

/// The letters that a word such as `blk_17` or `ORD0042` starts with, and the sign after them.
pub(crate) fn prefix(word: &str) -> Option<&str> {
    let letters = word.bytes().take_while(u8::is_ascii_alphabetic).count();
    match word.as_bytes().get(letters) {
        _ if letters == 0 || is_uuid(word) => None,
        Some(b'_' | b'-') => Some(&word[..=letters]),
        _ => (word.len() >= letters + 3 && word[letters..].bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| &word[..letters]),
    }
}

pub(crate) fn is_keyed(key: &str, between: &str) -> bool {
    key.starts_with(char::is_alphabetic)
        && !key.contains(|c: char| c.is_ascii_digit())
        && between.bytes().all(|byte| b"=:# \"'".contains(&byte))
}

/// The words of `text` that are likely to name one thing, each with its key if it is only a short number.
pub(crate) fn ids_in(text: &str) -> impl Iterator<Item = (&str, &str)> {
    numbered_words(text).filter_map(|(key, between, word)| {
        let is_long_hex =
            word.len() >= 12 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) && word.contains(char::is_alphabetic);
        let stands_alone = is_uuid(word) || is_long_hex || (prefix(word).is_some() && word.len() >= 5);
        (stands_alone || (is_keyed(key, between) && is_id_key(key)))
            .then_some((if stands_alone { "" } else { key }, word))
    })
}
