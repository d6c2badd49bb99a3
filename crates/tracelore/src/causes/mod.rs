//! From records to actions joined by cause and effect.
//!
//! [`Rules`] say which facts each record needs and leaves behind. Replaying a log through them once, in time order,
//! gives its [`CausalGraph`](crate::log::CausalGraph). Facts are resources, as in linear logic, and never trigger rules, so
//! there is no search and the graph has no cycles.
//!
//! ```
//! use tracelore::Silent;
//! use tracelore::formats::{ReadOptions, read_from};
//! use tracelore::causes::Rules;
//! use tracelore::formats::RuleChoice;
//!
//! let rules = "every record has user, file\nrecord lock, write\ncase is user\n\
//!     when lock\n do lock\n put held(file)\n\
//!     when write\n do write\n read held(file)\n";
//! let options = ReadOptions { rules: RuleChoice::Given(Rules::parse("locks", rules)?.into()), ..ReadOptions::default() };
//! let text = "time,event,user,file\n1,lock,ann,a\n2,write,ann,a\n3,write,bob,b\n";
//! let log = read_from("log.csv", text.as_bytes(), &options, &Silent)?;
//! let graph = log.needed_causal_graph()?;
//! assert_eq!(graph.fact(&graph.links()[0]), "held(a)");
//! assert_eq!(graph.gaps()[0].fact, "held(b)");
//! # Ok::<(), tracelore::Error>(())
//! ```

mod actions;
mod explain;
mod facts;
mod language;
mod neighbours;
mod packs;
mod parents;
mod replay;
mod rules;
mod shared_ids;
mod tables;

pub(crate) use actions::apply_rules;
pub use explain::Explanation;
pub(crate) use neighbours::{Direction, Neighbours};
#[doc(hidden)]
pub use packs::pack_table;
pub(crate) use packs::packs;
pub(crate) use parents::link_parents;
pub(crate) use replay::{Outcome, Replay};
pub use rules::Rules;
pub(crate) use rules::TimeStyle;
pub(crate) use shared_ids::link_shared_ids;
