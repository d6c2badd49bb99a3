//! Times, from the ways that people write them to ticks.

mod calendar;
mod column;
mod numbers;
mod stamp;

pub use calendar::OrderHints;
pub use column::{TimeColumn, TimeHints};
pub use numbers::date_alone;
pub use stamp::Stamp;
