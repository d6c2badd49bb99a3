//! Event types from free text. Each message's values are masked as it is parsed, and the distinct results are then
//! merged into templates.

mod mask;
mod templates;

pub use mask::{mask, request_type};
pub use templates::{mine, rename};
