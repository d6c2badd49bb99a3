//! Times, from the ways that people write them to ticks.

mod calendar;
mod column;
mod files;
mod numbers;
mod stamp;
mod zone;

pub use calendar::OrderHints;
pub use column::{TimeColumn, TimeHints, minutes_and_seconds};
pub use files::join;
pub use numbers::date_alone;
pub use stamp::Stamp;
pub use zone::Zone;
