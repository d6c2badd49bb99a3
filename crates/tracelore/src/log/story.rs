//! What led to what: a log's actions, the links between them, and the causes that are missing.

use super::Log;
use super::names::Strings;
use crate::words::named_enum;
use crate::{Error, Result};

named_enum! {
    /// What a link says of its two actions.
    pub enum LinkKind {
        /// The first made the second possible.
        Cause = "cause",
        /// The second merely carries on from the first. Explanations do not follow these.
        Continuity = "continuity",
    }
}

named_enum! {
    /// How far a link can be trusted.
    pub enum Certainty {
        /// The log leaves no choice.
        Certain = "certain",
        /// Several actions could have served, and the oldest was taken.
        Ambiguous = "ambiguous",
        /// The link rests on a likely guess.
        Inferred = "inferred",
    }
}

/// An edge of the causal graph. Actions are numbered as the events of [`Story::actions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The earlier action.
    pub cause: u32,
    /// The later action.
    pub effect: u32,
    /// Cause or continuity.
    pub kind: LinkKind,
    /// How far it can be trusted.
    pub certainty: Certainty,
    pub(crate) relation: u16,
    pub(crate) fact: u32,
}

named_enum! {
    /// Why a fact was not there when it was needed.
    #[derive(Default)]
    pub enum Absence {
        /// Nothing had produced it.
        #[default]
        Unknown = "never produced",
        /// It had grown too old.
        Expired = "expired",
        /// An earlier record had taken it.
        Consumed = "consumed",
        /// An earlier record had dropped it.
        Cancelled = "cancelled",
    }
}

/// A premise that an action lacked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    /// The action, which happened all the same.
    pub action: u32,
    /// The fact that it needed, such as `detection(blue-1, red-4)`.
    pub fact: String,
    /// What had become of that fact.
    pub absence: Absence,
}

impl std::fmt::Display for Gap {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let fate = match self.absence {
            Absence::Unknown => "nothing had produced",
            Absence::Expired => "had expired",
            Absence::Consumed => "was already used up",
            Absence::Cancelled => "had been cancelled",
        };
        write!(out, "needed {}, which {fate}", self.fact)
    }
}

/// What a rule says of the actions that it makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// It happens to the case, so models of order and timing skip it.
    pub passive: bool,
    /// It is worth discussing whenever it happens.
    pub key_moment: bool,
}

/// The causal graph of a log.
#[derive(Clone, Debug, Default)]
pub struct Story {
    pub(crate) actions: Log,
    pub(crate) marks: Vec<Marks>,
    /// Sorted by effect.
    pub(crate) links: Vec<Link>,
    /// Sorted by action.
    pub(crate) gaps: Vec<Gap>,
    /// Each relation's name, and the keys of its facts.
    pub(crate) facts: Vec<(String, Strings)>,
    /// Each action with another case that it involves, sorted.
    pub(crate) participants: Vec<(u32, u32)>,
    /// The action behind each event of the log that holds this story.
    pub(crate) active: Vec<u32>,
    /// Whether links come from shared ids, and not from rules.
    pub(crate) is_inferred: bool,
    /// The attribute that makes cases comparable.
    pub(crate) compare_by: Option<String>,
}

impl Story {
    /// Every action, passive ones too, in the same cases as the log that holds this story.
    pub fn actions(&self) -> &Log {
        &self.actions
    }

    /// The edges, in order of effect.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The fact that passed along `link`.
    pub fn fact(&self, link: &Link) -> String {
        let (name, keys) = &self.facts[usize::from(link.relation)];
        [name, "(", keys.get(link.fact as usize), ")"].concat()
    }

    /// The missing premises, in order of action.
    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// The premises that `action` lacked.
    pub fn gaps_of(&self, action: usize) -> &[Gap] {
        run_of(&self.gaps, action, |gap| gap.action)
    }

    /// How `action` is marked.
    pub fn marks(&self, action: usize) -> Marks {
        self.marks[action]
    }

    /// The other cases that `action` involves.
    pub fn participants(&self, action: usize) -> impl Iterator<Item = usize> {
        run_of(&self.participants, action, |pair| pair.0).iter().map(|&(_, case)| case as usize)
    }
}

/// The stretch of `sorted` that is about `action`.
fn run_of<T>(sorted: &[T], action: usize, key: impl Fn(&T) -> u32) -> &[T] {
    let from = |action: usize| sorted.partition_point(|item| (key(item) as usize) < action);
    &sorted[from(action)..from(action + 1)]
}

impl Log {
    /// The causal graph, if the log was read with rules or its links were inferred. The log's own events are then its active actions.
    pub fn story(&self) -> Option<&Story> {
        self.story.as_deref()
    }

    /// The causal graph, or an error that says how to get one.
    pub fn needed_story(&self) -> Result<&Story> {
        self.story().ok_or_else(|| {
            let advice = "name a pack or a rule file with --rules; `tracelore rules` lists the packs";
            Error::Unsuitable(format!(
                "no rules were applied to this log and its events share no ids, so it has no causes; {advice}"
            ))
        })
    }

    /// The causal graph, if rules made it.
    pub(crate) fn ruled_story(&self) -> Option<&Story> {
        self.story().filter(|story| !story.is_inferred)
    }

    /// The log with its passive actions too.
    pub fn whole(&self) -> &Self {
        self.story().map_or(self, Story::actions)
    }

    /// The number that `event` has in [`Log::whole`].
    pub fn in_whole(&self, event: usize) -> usize {
        self.story().map_or(event, |story| story.active[event] as usize)
    }
}
