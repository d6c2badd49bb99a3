//! Hiding the parts of a message that are plainly values.

pub(super) const WILDCARD: &str = "<*>";
/// The rest of a longer message is left out of its type.
const MOST_WORDS: usize = 60;
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "DELETE", "HEAD", "PATCH", "OPTIONS"];
const CALENDAR_WORDS: [&str; 19] = [
    "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep",
    "Oct", "Nov", "Dec",
];
const SIZES: [&str; 8] = ["B", "KB", "MB", "GB", "TB", "KiB", "MiB", "GiB"];

fn is_mark(byte: u8) -> bool {
    matches!(
        byte,
        b'=' | b',' | b';' | b':' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'"' | b'\'' | b'|' | b'<' | b'>'
    )
}

/// Whether a word, or a part of one between marks, is a number, an id, a path or an address.
fn is_value(piece: &str) -> bool {
    let (mut slashes, mut is_hex) = (0, piece.len() >= 8);
    for byte in piece.bytes() {
        if byte.is_ascii_digit() || byte == b'@' {
            return true;
        }
        (slashes, is_hex) = (slashes + usize::from(byte == b'/' || byte == b'\\'), is_hex && byte.is_ascii_hexdigit());
    }
    is_hex
        || slashes > 1
        || (slashes == 1 && piece.len() > 1 && piece.starts_with('/'))
        || (piece.len() == 3 && CALENDAR_WORDS.contains(&piece))
}

/// Writes the first line of `message` to `out` with a wildcard for each run of values.
pub(in crate::formats) fn mask(message: &str, out: &mut String) {
    out.clear();
    let (line, mut after_value) = (message.split('\n').next().unwrap_or_default(), false);
    let mut words = line.split_ascii_whitespace().take(MOST_WORDS);
    while let Some(word) = words.next() {
        let (before, start) = (out.len(), out.len() + usize::from(!out.is_empty()));
        out.push_str(if before == 0 { "" } else { " " });
        // A request is known by its method, its path and its status.
        if word.strip_prefix('"').is_some_and(|method| METHODS.contains(&method))
            && before == 0
            && request(&word[1..], words.clone(), out).is_some()
        {
            return;
        }
        let (mut rest, mut values, mut names) = (word, 0, 0);
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(rest.bytes().position(is_mark).unwrap_or(rest.len()));
            let is_value = (is_value(piece) && !after.starts_with("()")) || (after_value && SIZES.contains(&piece));
            out.push_str(if is_value { WILDCARD } else { piece });
            (values, names) =
                (values + usize::from(is_value), names + usize::from(!is_value && piece.contains(char::is_alphabetic)));
            let marks = after.bytes().take_while(|&byte| is_mark(byte)).count();
            out.push_str(&after[..marks]);
            rest = &after[marks..];
        }
        let is_all_values = values > 0 && names == 0;
        if is_all_values {
            out.truncate(if after_value { before } else { start });
            out.push_str(if after_value { "" } else { WILDCARD });
            let closes =
                |&close: &char| !word.contains(['[', '(']) && word.trim_end_matches([',', ':', '.']).ends_with(close);
            out.extend([']', ')'].into_iter().filter(closes));
        }
        after_value = is_all_values;
    }
}

/// Writes "GET /orders/<*> 200", if the `words` go on as in a web server's access log.
fn request<'a>(method: &str, mut words: impl Iterator<Item = &'a str>, out: &mut String) -> Option<()> {
    let (target, version, status) = (words.next()?, words.next()?, words.next()?);
    (version.starts_with("HTTP/") && status.len() == 3).then_some(())?;
    let parts = target.split('?').next()?.split('/').take(4).map(|part| if is_value(part) { WILDCARD } else { part });
    out.extend([method, " ", &parts.collect::<Vec<_>>().join("/"), " ", status]);
    Some(())
}
