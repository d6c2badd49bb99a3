//! From records to actions joined by cause and effect.
//!
//! [`Rules`] say which facts each record needs and leaves behind. Replaying a log through them once, in time order,
//! gives its [`Story`](crate::log::Story). Facts are resources, as in linear logic, and never trigger rules, so
//! there is no search and the graph has no cycles.

mod explain;
mod facts;
mod language;
mod narrate;
mod neighbours;
mod packs;
mod replay;
mod rules;
mod tables;

pub use explain::Explanation;
pub(crate) use narrate::narrate;
pub(crate) use neighbours::{Direction, Neighbours};
pub use packs::pack_table;
pub(crate) use packs::packs;
pub(crate) use replay::{Outcome, Replay};
pub use rules::Rules;
pub(crate) use rules::TimeStyle;
