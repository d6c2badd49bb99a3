//! Cases marked as accepted or rejected.

/// What a label says of its case: accepted, rejected, or neither.
pub(crate) fn verdict(label: &str) -> Option<bool> {
    let is_one_of = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(label));
    if is_one_of(&["1", "1.0", "+", "true", "yes", "accept", "accepted", "positive"]) {
        return Some(true);
    }
    is_one_of(&["0", "0.0", "-", "false", "no", "reject", "rejected", "negative"]).then_some(false)
}
