//! Labelling events, by the methods of the thesis's section 2.
//!
//! `examples` finds the labelled events, `features` describes each event by ids, and `methods` turn those into the
//! probability of each label. `tune` and `compare` choose settings and methods on held-out events.

mod compare;
mod examples;
mod features;
mod fit;
mod labeller;
mod labelling;
mod methods;
mod options;
mod tune;
mod views;

pub use compare::{MethodComparison, MethodTrial};
pub use features::Templates;
pub use labeller::Labeller;
pub(crate) use labeller::SavedLabeller;
pub use labelling::Labelling;
pub use options::{LabelMethod, LabelOptions};
