//! Hiding the parts of a message that are plainly values.

use crate::secrets::is_secret_name;
use crate::words::WILDCARD;

/// The rest of a longer message is left out of its type.
const MOST_WORDS: usize = 60;
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "DELETE", "HEAD", "PATCH", "OPTIONS"];
const CALENDAR_WORDS: [&str; 19] = [
    "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep",
    "Oct", "Nov", "Dec",
];
const SIZES: [&str; 8] = ["B", "KB", "MB", "GB", "TB", "KiB", "MiB", "GiB"];

// What a byte can be, as bits, so that one pass over a word tells all that it holds.
const MARK: u8 = 1;
const DIGIT: u8 = 2;
const SLASH: u8 = 4;
const NOT_HEX: u8 = 8;
const LETTER: u8 = 16;
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'=' | b',' | b';' | b':' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'"' | b'\'' | b'|' | b'<' | b'>' => {
                MARK
            }
            b'0'..=b'9' | b'@' => DIGIT,
            b'/' | b'\\' => SLASH | NOT_HEX,
            b'a'..=b'f' | b'A'..=b'F' => LETTER,
            b'g'..=b'z' | b'G'..=b'Z' | 128.. => LETTER | NOT_HEX,
            _ => NOT_HEX,
        };
        byte += 1;
    }
    classes
};

fn is_mark(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == MARK
}

/// The length of `text` up to its first mark, and the classes of those bytes.
#[inline]
fn first_piece(text: &str) -> (usize, u8) {
    let classes = text.bytes().map(|byte| CLASSES[usize::from(byte)]).take_while(|&class| class != MARK);
    classes.fold((0, 0), |(length, all), class| (length + 1, all | class))
}

/// Whether a word, or a part of one between marks, is a number, an id, a path or an address.
#[inline]
fn is_value(piece: &str, classes: u8) -> bool {
    let is_path = || piece.matches(['/', '\\']).count() > 1 || (piece.len() > 1 && piece.starts_with('/'));
    classes & DIGIT != 0
        || (classes & SLASH != 0 && is_path())
        || (classes & NOT_HEX == 0 && piece.len() >= 8)
        || (piece.len() == 3 && CALENDAR_WORDS.contains(&piece))
}

/// Writes the first line of `message` to `out` with a wildcard for each run of values.
///
/// If it is a request in an access log, its status is returned.
pub fn mask<'a>(message: &'a str, out: &mut String) -> Option<&'a str> {
    out.clear();
    let (line, mut after_value) = (message.split('\n').next().unwrap_or_default(), false);
    let is_ascii = line.is_ascii();
    let mut words = line.split_ascii_whitespace().take(MOST_WORDS);
    while let Some(word) = words.next() {
        let (before, start) = (out.len(), out.len() + usize::from(!out.is_empty()));
        out.push_str(if before == 0 { "" } else { " " });
        // A request is known by its method, its path and its status.
        if word.strip_prefix('"').is_some_and(|method| METHODS.contains(&method))
            && before == 0
            && let Some(status) = request(&word[1..], words.clone(), out)
        {
            return Some(status);
        }
        if !is_ascii && word.contains(is_unspaced) {
            mask_unspaced(word, out);
            after_value = false;
            continue;
        }
        let (mut rest, mut values, mut names) = (word, 0, 0);
        while !rest.is_empty() {
            let (mut end, classes) = first_piece(rest);
            if classes & SLASH != 0 && rest[end..].starts_with(['=', ':']) && is_value(&rest[..end], classes) {
                // A path goes on through its port and its query.
                end = rest.bytes().position(|byte| is_mark(byte) && !b"=:".contains(&byte)).unwrap_or(rest.len());
            }
            let (piece, after) = rest.split_at(end);
            // A name such as `s3_secret` stays, so that its value can be known for a secret.
            let is_name = || {
                after.starts_with("()")
                    || (classes & LETTER != 0 && after.starts_with(['=', ':', '"']) && is_secret_name(piece))
            };
            let is_value = (is_value(piece, classes) && !is_name()) || (after_value && SIZES.contains(&piece));
            out.push_str(if is_value { WILDCARD } else { piece });
            (values, names) = (values + usize::from(is_value), names + usize::from(!is_value && classes & LETTER != 0));
            let marks = after.bytes().take_while(|&byte| is_mark(byte)).count();
            out.push_str(&after[..marks]);
            rest = &after[marks..];
        }
        let is_all_values = values > 0 && names == 0;
        if is_all_values {
            out.truncate(if after_value { before } else { start });
            out.push_str(if after_value { "" } else { WILDCARD });
            // A bracket that an earlier word opened is still closed.
            let last = word.bytes().rfind(|byte| !b",:.".contains(byte));
            if let Some(close @ (b']' | b')')) = last
                && !word.contains(['[', '('])
            {
                out.push(close.into());
            }
        }
        after_value = is_all_values;
    }
    None
}

/// Whether `letter` is of a script that puts no spaces between words: Thai, Japanese or Chinese.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// In such a script, each stretch of ASCII stands for a word.
fn mask_unspaced(mut text: &str, out: &mut String) {
    while !text.is_empty() {
        let is_word = |letter: char| letter.is_ascii() && !is_mark(letter as u8);
        let (word, rest) = text.split_at(text.find(|letter| !is_word(letter)).unwrap_or(text.len()));
        let between;
        (between, text) = rest.split_at(rest.find(is_word).unwrap_or(rest.len()));
        out.extend([if is_value(word, first_piece(word).1) { WILDCARD } else { word }, between]);
    }
}

/// Writes "GET /orders/<*> 200", if the `words` go on as in a web server's access log.
fn request<'a>(method: &str, mut words: impl Iterator<Item = &'a str>, out: &mut String) -> Option<&'a str> {
    let (target, version, status) = (words.next()?, words.next()?, words.next()?);
    (version.starts_with("HTTP/") && status.len() == 3).then_some(())?;
    *out += &request_type(method, target, status);
    Some(status)
}

/// The event type of a request: its method, the start of its path without any values, and its status.
pub fn request_type(method: &str, target: &str, status: &str) -> String {
    let path = target.split('?').next().unwrap_or(target).split('/').take(4);
    let parts: Vec<&str> = path.map(|part| if is_value(part, first_piece(part).1) { WILDCARD } else { part }).collect();
    [method, &parts.join("/"), status].join(" ").trim().to_owned()
}
