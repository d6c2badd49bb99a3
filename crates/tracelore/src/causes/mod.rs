//! From records to actions joined by cause and effect.
//!
//! [`Rules`] say which facts each record needs and leaves behind. Replaying a log through them once, in time order,
//! gives its [`Story`](crate::log::Story). Facts are resources, as in linear logic, and never trigger rules, so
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
//! let story = log.needed_story()?;
//! assert_eq!(story.fact(&story.links()[0]), "held(a)");
//! assert_eq!(story.gaps()[0].fact, "held(b)");
//! # Ok::<(), tracelore::Error>(())
//! ```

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
#[doc(hidden)]
pub use packs::pack_table;
pub(crate) use packs::packs;
pub(crate) use replay::{Outcome, Replay};
pub use rules::Rules;
pub(crate) use rules::TimeStyle;
