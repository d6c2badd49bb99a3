//! What shards are asked, and what they hold. Both ends must run the same release.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::detect::Scorer;
use crate::log::names::Strings;
use crate::log::times::Times;
use crate::log::{Censoring, Log, Symbol};
use crate::models::automaton::State;
use crate::models::encoding::Encoding;
use crate::models::hmm::Parameters;
use crate::{Error, Result};

pub(super) fn pack(message: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(message).expect("messages are plain data")
}

pub(super) fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let problem =
        |error| format!("a message from the cluster cannot be read ({error}); run the same Tracelore on all workers");
    postcard::from_bytes(bytes).map_err(|error| Error::Unsuitable(problem(error)))
}

/// A log's columns. A line is a row of the whole table.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Packed {
    alphabet: Strings,
    events: Vec<Symbol>,
    times: Option<Times>,
    case_names: Strings,
    case_ends: Vec<u32>,
    lines: Vec<u32>,
}

impl From<Log> for Packed {
    fn from(Log { alphabet, events, mut times, case_names, case_ends, lines, .. }: Log) -> Self {
        times.iter_mut().for_each(|times| times.offsets.clear());
        Self { alphabet, events, times, case_names, case_ends, lines }
    }
}

impl From<Packed> for Log {
    fn from(Packed { alphabet, events, times, case_names, case_ends, lines }: Packed) -> Self {
        Self {
            alphabet,
            events,
            times,
            case_names,
            case_ends,
            lines,
            sources: vec![crate::log::Source::of_frame()],
            ..Self::default()
        }
    }
}

/// A shard's cases, in brief.
#[derive(Serialize, Deserialize)]
pub(super) struct Outline {
    /// The first and the last event of each.
    pub tips: Packed,
    /// The first row and the number of events of each.
    pub cases: Vec<(u32, u32)>,
    /// The longest delay, and whether any first event has one.
    pub longest: i64,
    pub first_delays: bool,
}

/// The place of an event in the whole log, its delay, and the types before and after that. A first event has none before.
pub(super) type SampledDelay = (u32, i64, Option<Symbol>, Symbol);

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    /// Those of the whole log's times.
    pub decimals: Option<u8>,
    /// Those of each case, as judged on the whole log. Empty if they are not needed.
    pub censoring: Vec<Censoring>,
    pub question: Question,
}

/// Models and profiles go as the text of their files.
#[derive(Serialize, Deserialize)]
pub(super) enum Question {
    Outline,
    /// The sample of delays, given where each case starts among so many events.
    Delays {
        starts: Vec<u32>,
        events: usize,
    },
    /// Some stretches, each a case and a range within it.
    Steps(Encoding, Vec<(u32, u32, u32)>),
    SketchDelays(Encoding),
    CountChain(Encoding, usize),
    CountAutomaton(Encoding, Vec<State>),
    /// Its answer is kept as a shard, which alone is asked to `Expect`.
    PrepareHmm(Encoding, Parameters),
    Expect(Parameters),
    Score(Vec<u8>),
    Detect(Vec<u8>),
    Explain(Vec<u8>, Vec<(u32, Scorer)>),
}
