//! Pictures and pages. Text from a log is escaped where it is written, and nowhere else.

mod axis;
mod causal;
mod curves;
mod dot;
mod export;
mod layout;
mod page;
mod svg;

pub use causal::{CausalGraph, GraphFormat};
pub use curves::curves;
pub use dot::dot;
pub use export::{ExportFormat, ExportOptions, drawing, export};
pub use page::{is_page, page};
pub use svg::{svg, svg_side_by_side};
