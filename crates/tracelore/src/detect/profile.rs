//! A baseline, reduced to all that detection needs.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::encoded::{EncodedLog, Trace, Vocabulary};
use super::held_out::held_out;
use super::memory;
use super::normal::{CountTables, Normal, TableIndex};
use super::scorers::Scores;
use crate::formats::ReadOptions;
use crate::log::{Log, Reading, Unit, Value};
use crate::models::lstm::SavedNetwork;
use crate::secrets::{Masker, opens_something};
use crate::stats::thinned;
use crate::stored::Envelope;
use crate::words::count;
use crate::{Error, Progress, Result, input};

/// A group with fewer cases is pooled with the other small ones.
const FEWEST_PEERS: usize = 10;
/// The held-out scores of about this many cases of each group are kept.
const KEPT_SCORES: usize = 20_000;
const FILE: Envelope = Envelope { kind: "profile", migrations: &[] };

/// How to learn what is normal.
#[derive(Clone, Debug, Default)]
pub struct ProfileOptions {
    /// Compares each case only with those that share this attribute. `none` overrides a choice made by rules.
    pub group_by: Option<String>,
    /// Adds an LSTM as a scorer, which takes longer and sees further back in a case.
    pub lstm: bool,
    /// Fixes the LSTM's training. Nothing else is random.
    pub seed: u64,
    /// Stores passwords, tokens and their like as they are, and not masked.
    pub keep_secrets: bool,
}

impl ProfileOptions {
    /// `options`, set to read a baseline or a log to be judged.
    pub fn read_options(&self, options: ReadOptions) -> ReadOptions {
        ReadOptions {
            needs_cases: true,
            skip_attributes: options.skip_attributes && self.group_by.is_none(),
            ..options
        }
    }
}

/// Normal behaviour, and how odd its own cases look. It prints as its size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    pub(super) vocabulary: Vocabulary,
    pub(super) reading: Option<Reading>,
    pub(super) group_by: Option<String>,
    pub(super) groups: Vec<Peers>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) memory: Option<SavedNetwork>,
    cases: usize,
}

/// The normal behaviour of one group of cases.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Peers {
    /// Their value of the attribute, or None for all the rest.
    pub name: Option<String>,
    pub layout: TableIndex,
    pub tally: CountTables,
    pub scores: Vec<Scores>,
    pub peaks: Vec<[f32; 3]>,
}

impl Peers {
    pub fn normal(&self) -> Normal {
        Normal::new(&self.layout, &self.tally)
    }
}

/// Some cases that are compared with each other.
pub(super) struct Group<'a> {
    pub name: Option<Cow<'a, str>>,
    pub cases: Vec<usize>,
    /// How many of `cases`, from the first, belong here. Any others only make up the numbers.
    pub own: usize,
}

/// The attribute that was asked for, or else the one that the rules name if the log has it.
pub(super) fn grouping(log: &Log, asked: Option<&str>) -> Option<String> {
    let by_rules = || log.causes.as_ref()?.compare_by.clone().filter(|name| log.attribute_index(name).is_ok());
    asked.map(str::to_owned).or_else(by_rules).filter(|name| name != "none")
}

/// Each case's first value of the attribute.
pub(crate) fn values<'a>(log: &'a Log, attribute: Option<&str>) -> Result<Vec<Option<Cow<'a, str>>>> {
    let index = attribute.map(|name| log.attribute_index(name)).transpose()?;
    let first = |mut events: Range<usize>| index.and_then(|index| events.find_map(|event| log.attribute(event, index)));
    Ok(log.cases().map(|events| first(events).map(Value::text)).collect())
}

/// Whether there is anything to judge. With rules, a case may have had things happen to it and have done nothing.
pub(super) fn is_active(log: &Log, case: usize) -> bool {
    !log.has_rules() || !log.active().case_events(case).is_empty()
}

/// The groups of `log`. The last is for all the rest.
pub(super) fn groups<'a>(log: &'a Log, attribute: Option<&str>) -> Result<Vec<Group<'a>>> {
    let mut by_value: BTreeMap<Option<Cow<str>>, Vec<usize>> = BTreeMap::new();
    for (case, value) in values(log, attribute)?.into_iter().enumerate().filter(|(case, _)| is_active(log, *case)) {
        by_value.entry(value).or_default().push(case);
    }
    let (large, small): (Vec<_>, Vec<_>) =
        by_value.into_iter().partition(|(name, cases)| name.is_some() && cases.len() >= FEWEST_PEERS);
    let mut rest: Vec<usize> = small.into_iter().flat_map(|(_, cases)| cases).collect();
    let own = rest.len();
    if own < FEWEST_PEERS {
        rest.extend(large.iter().flat_map(|(_, cases)| cases));
    }
    let large = large.into_iter().map(|(name, cases)| Group { name, own: cases.len(), cases });
    Ok(large.chain([Group { name: None, cases: rest, own }]).collect())
}

impl Profile {
    /// Learns from `baseline`.
    ///
    /// # Errors
    ///
    /// If the baseline has no events or lacks the attribute to group by, or secrets name its groups.
    pub fn learn(baseline: &Log, options: &ProfileOptions, progress: &dyn Progress) -> Result<Self> {
        if baseline.active().event_count() == 0 {
            return Err(Error::Unsuitable("the cases have no events to learn from".to_owned()));
        }
        let masker = Masker::of_names();
        let baseline =
            &*if options.keep_secrets { Cow::Borrowed(baseline) } else { baseline.with_masked_types(&masker) };
        masker.remark(progress);
        let (vocabulary, group_by) = (Vocabulary::of(baseline), grouping(baseline, options.group_by.as_deref()));
        let (mut encoded, groups) = (EncodedLog::new(baseline, &vocabulary), groups(baseline, group_by.as_deref())?);
        let is_secret = |value: &str| group_by.as_deref().is_some_and(opens_something) || masker.text(value) != value;
        if !options.keep_secrets && groups.iter().filter_map(|group| group.name.as_deref()).any(is_secret) {
            return Err(Error::Unsuitable(
                "the groups are named by secrets, which the profile would hold; choose others with ⟨group_by⟩, or pass ⟨keep_secrets⟩".to_owned(),
            ));
        }
        let memory =
            options.lstm.then(|| memory::learn(&mut encoded, &vocabulary, options.seed, progress)).transpose()?;
        progress.begin("Learning what is normal", Some(groups.len() as u64));
        let learn = |group: Group| {
            let traces: Vec<Trace> = group.cases.iter().map(|&case| encoded.trace(case)).collect();
            let layout = TableIndex::of(&traces, &vocabulary);
            let (kept, tally) = held_out(&layout, &traces, |_| true, thinned(traces.len(), KEPT_SCORES));
            let (scores, peaks) = kept.into_iter().map(|scores| (scores.by_scorer, scores.peaks)).unzip();
            progress.step(1)?;
            Ok(Peers { name: group.name.map(Cow::into_owned), layout, tally, scores, peaks })
        };
        let groups = groups.into_par_iter().map(learn).collect::<Result<_>>()?;
        let reading = baseline.stored_reading(options.keep_secrets);
        Ok(Self { vocabulary, reading, group_by, groups, memory, cases: baseline.case_count() })
    }

    /// What a tick of the baseline's time stands for, if it had time.
    pub fn unit(&self) -> Option<Unit> {
        self.vocabulary.unit
    }

    /// The event types of the baseline.
    pub(crate) fn event_types(&self) -> impl Iterator<Item = &str> {
        self.vocabulary.events.names()
    }

    /// The attribute that cases are grouped by.
    pub fn group_by(&self) -> Option<&str> {
        self.group_by.as_deref()
    }

    /// The group for a case with this value of the attribute.
    pub(super) fn group_of(&self, value: Option<&str>) -> usize {
        let named = &self.groups[..self.groups.len() - 1];
        named.binary_search_by(|peers| peers.name.as_deref().cmp(&value)).unwrap_or(named.len())
    }

    /// `options`, set to read a log in the way that the baseline was read.
    pub fn read_options(&self, options: ReadOptions) -> ReadOptions {
        ReadOptions {
            like: self.reading.clone(),
            skip_attributes: options.skip_attributes && self.group_by.is_none(),
            ..options
        }
    }

    /// Writes the text of a profile's file.
    ///
    /// # Errors
    ///
    /// If `out` fails.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        FILE.write(self, out)
    }

    /// Writes the profile to `path`, which is left as it was if that fails.
    ///
    /// # Errors
    ///
    /// `Error::Io` if the file cannot be written.
    pub fn save(&self, path: &Path) -> Result<()> {
        crate::write_file(path, |out| self.write_json(out))
    }

    /// Whether the file at `path` is a profile, and not a log.
    pub fn is_at(path: &Path) -> bool {
        FILE.is_at(path)
    }

    /// Reads a profile, which may be compressed.
    ///
    /// # Errors
    ///
    /// `Error::Io` if the file cannot be read, and `Error::Model` if it is damaged or from a newer release.
    pub fn load(path: &Path) -> Result<Self> {
        let (name, json) = input::read_all(path)?;
        Self::from_json(&name, &json)
    }

    /// Reads the text of a profile's file. `name` appears in messages.
    ///
    /// # Errors
    ///
    /// `Error::Model` if it is damaged or from a newer release.
    pub fn from_json(name: &str, json: &[u8]) -> Result<Self> {
        FILE.read(name, json, |profile: Self| {
            let is_sound = |peers: &Peers| peers.layout.is_sound(&peers.tally, &profile.vocabulary);
            let has_unit = profile.vocabulary.unit.is_none_or(|unit| unit.is_sound());
            let fits = profile.memory.iter().all(|network| memory::load(network, &profile.vocabulary).is_some());
            (has_unit && fits && !profile.groups.is_empty() && profile.groups.iter().all(is_sound)).then_some(profile)
        })
    }
}

impl std::fmt::Display for Profile {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "profile of {} with {}",
            count(self.cases, "case"),
            count(self.vocabulary.events.len(), "event type")
        )?;
        self.group_by.iter().try_for_each(|name| write!(out, ", in {} by {name}", count(self.groups.len(), "group")))
    }
}
