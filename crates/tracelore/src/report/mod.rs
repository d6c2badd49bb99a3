//! Pictures and pages. Text from a log is escaped where it is written, and nowhere else.

mod axis;
mod causal;
mod curves;
mod dot;
mod export;
mod layout;
mod page;
mod svg;

pub use causal::{GraphExport, GraphFormat};
use curves::curves;
pub use dot::dot;
#[doc(hidden)]
pub use export::drawing;
pub use export::{ExportFormat, ExportOptions, export};
#[doc(hidden)]
pub use page::is_page;
pub use page::{check_notes, page, page_with_remarks};
pub use svg::{svg, svg_side_by_side};
