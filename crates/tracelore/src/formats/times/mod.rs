//! Times, from the ways that people write them to ticks.

mod calendar;
mod column;
mod numbers;
mod stamp;

pub(super) use calendar::OrderHints;
pub(super) use column::{TimeColumn, TimeHints};
pub(super) use numbers::date_alone;
pub(super) use stamp::Stamp;
