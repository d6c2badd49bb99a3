//! Working out what a file does not say: its format, its rules, and the roles of its columns.

mod column_sample;
mod details;
mod format;
mod header;
mod plan;
mod producers;
mod roles;
mod sample;

pub use details::Detail;
pub use format::choose_parser;
pub use header::{
    DELAY, DURATION, HEADER_ROWS, Header, JOINED_IDS, LABEL, OWN_FIELDS, OWN_LABEL, distinct_names, header_row,
    is_message,
};
pub use plan::{Inferred, Plan, settle_rules};
pub use sample::{Preview, Sample};
