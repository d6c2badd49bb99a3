//! What a caller can say about how to read a log.

use crate::log::{Columns, Format, Reading};

/// Overrides for what is otherwise found out from the file. The default overrides nothing.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The layout of the files.
    pub format: Option<Format>,
    /// The fields that hold the case, the event, and the time or delay.
    pub columns: Columns,
    /// The field that labels each case.
    pub label: Option<String>,
    /// Takes a field with a usual name, such as `label`, for the label if none is given.
    pub finds_label: bool,
    /// Names events by this classifier of an XES file.
    pub classifier: Option<String>,
    /// Adds the lifecycle transition, such as `start` or `complete`, to each event's name.
    pub lifecycle: bool,
    /// Ignores time, and takes events in file order.
    pub no_time: bool,
    /// Saves time and memory by keeping no fields but those with a role.
    pub skip_attributes: bool,
    /// How an earlier log was read. It is followed as far as the new file allows.
    pub like: Option<Reading>,
}
