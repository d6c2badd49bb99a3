//! What the XML formats share.

use memchr::memmem;

use crate::log::record::Problem;

pub(super) const CUT_SHORT: &str =
    "the file ends before its tags are closed, so it was cut short; copy or export it again";

/// The end of the last `tag` in `bytes`.
pub(super) fn after_last_tag(bytes: &[u8], tag: &[u8]) -> Option<usize> {
    // Comments and character data are the only places where this text is not a tag.
    let (mut last, mut from) = (None, 0);
    loop {
        let opening = memmem::find(&bytes[from..], b"<!").map_or(bytes.len(), |at| from + at);
        last = memmem::rfind(&bytes[from..opening], tag).map(|at| from + at + tag.len()).or(last);
        let closing: &[u8] = match bytes.get(opening + 2) {
            Some(b'-') => b"-->",
            Some(b'[') => b"]]>",
            _ => b">",
        };
        match memmem::find(&bytes[opening..], closing) {
            Some(at) => from = opening + at,
            None => return last,
        }
    }
}

pub(super) fn malformed(error: impl std::fmt::Display) -> Problem {
    format!("the XML is broken ({error}); mend it, or export the log again")
}
