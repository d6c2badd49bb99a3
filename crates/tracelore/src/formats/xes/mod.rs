//! XES (IEEE 1849). A trace's attributes reach each of its events with `case:` before their names, as in pm4py.

mod classifiers;
mod read;
mod write;

pub(super) use classifiers::Classifiers;
pub(super) use read::Xes;
pub(super) use write::write;

const NAME: &str = "concept:name";
const TIME: &str = "time:timestamp";
const CASE_PREFIX: &str = "case:";
/// The field that holds the name of an event's trace.
pub(super) const TRACE_NAME: &str = "case:concept:name";
