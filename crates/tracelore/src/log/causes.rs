//! What led to what: a log's actions, the links between them, and the causes that are missing.

use super::names::Strings;
use super::{CaseId, EventId, Log, cached};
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

/// An edge of the causal graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// The earlier action.
    pub cause: EventId,
    /// The later action.
    pub effect: EventId,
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
    pub action: EventId,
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

/// What a log holds of its causal graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Causes {
    /// For each event. Empty unless the links come from rules.
    pub marks: Vec<Marks>,
    /// Sorted by effect.
    pub links: Vec<Link>,
    /// Sorted by action.
    pub gaps: Vec<Gap>,
    /// Each relation's name, and the keys of its facts.
    pub facts: Vec<(String, Strings)>,
    /// Each action with another case that it involves, sorted.
    pub participants: Vec<(EventId, CaseId)>,
    /// The attribute that makes cases comparable.
    pub compare_by: Option<String>,
}

/// The causal graph of a log. Its nodes are the log's events, which are called actions here.
#[derive(Clone, Copy, Debug)]
pub struct CausalGraph<'a> {
    pub(crate) log: &'a Log,
    pub(crate) causes: &'a Causes,
}

impl<'a> CausalGraph<'a> {
    /// The edges, in order of effect.
    pub fn links(self) -> &'a [Link] {
        &self.causes.links
    }

    /// Those of the edges that are causes, and not mere continuity.
    pub(crate) fn causal_links(self) -> impl Iterator<Item = &'a Link> {
        self.links().iter().filter(|link| link.kind == LinkKind::Cause)
    }

    /// The fact that passed along `link`.
    pub fn fact(self, link: &Link) -> String {
        let (name, keys) = &self.causes.facts[usize::from(link.relation)];
        [name, "(", keys.get(link.fact as usize), ")"].concat()
    }

    /// The missing premises, in order of action.
    pub fn gaps(self) -> &'a [Gap] {
        &self.causes.gaps
    }

    /// The premises that `action` lacked.
    pub fn gaps_of(self, action: impl Into<EventId>) -> &'a [Gap] {
        run_of(self.gaps(), action.into(), |gap| gap.action)
    }

    /// The other cases that `action` involves.
    pub fn participants(self, action: impl Into<EventId>) -> impl Iterator<Item = CaseId> {
        run_of(&self.causes.participants, action.into(), |pair| pair.0).iter().map(|&(_, case)| case)
    }

    /// Whether its links come from shared ids, and not from rules or spans.
    pub fn is_inferred(self) -> bool {
        self.causes.marks.is_empty() && self.log.details.parents.is_empty()
    }
}

/// The stretch of `sorted` that is about `action`.
fn run_of<T>(sorted: &[T], action: EventId, key: impl Fn(&T) -> EventId) -> &[T] {
    &sorted[sorted.partition_point(|item| key(item) < action)..sorted.partition_point(|item| key(item) <= action)]
}

impl Log {
    /// The causal graph, if the log was read with rules or its links were inferred.
    pub fn causal_graph(&self) -> Option<CausalGraph<'_>> {
        self.causes.as_deref().map(|causes| CausalGraph { log: self, causes })
    }

    /// The same, for a job that cannot do without.
    ///
    /// # Errors
    ///
    /// [`Error::NoCauses`] if the log has none.
    pub fn needed_causal_graph(&self) -> Result<CausalGraph<'_>> {
        self.causal_graph().ok_or(Error::NoCauses)
    }

    /// Whether rules made its events.
    pub(crate) fn has_rules(&self) -> bool {
        self.causes.as_ref().is_some_and(|causes| !causes.marks.is_empty())
    }

    /// How rules marked `event`.
    pub fn marks(&self, event: impl Into<EventId>) -> Marks {
        self.causes.as_ref().and_then(|causes| causes.marks.get(event.into().index()).copied()).unwrap_or_default()
    }

    fn active_part(&self) -> Option<&(Box<Self>, Vec<EventId>)> {
        let marks = &self.causes.as_ref()?.marks;
        let part = || {
            let ids: Vec<EventId> = self.event_ids().filter(|&event| !marks[event].passive).collect();
            (self.only(&ids.iter().map(|&event| u32::from(event)).collect::<Vec<_>>()).into(), ids)
        };
        cached(&self.derived.active, || marks.iter().any(|marks| marks.passive).then(part)).as_ref()
    }

    /// The same cases without their passive events, which is what models of order and timing go by.
    #[doc(hidden)]
    pub fn active(&self) -> &Self {
        self.active_part().map_or(self, |(active, _)| active)
    }

    /// The event that is at `index` in [`Log::active`].
    pub(crate) fn of_active(&self, index: usize) -> EventId {
        self.active_part().map_or(index.into(), |(_, ids)| ids[index])
    }

    /// Where `event` is in [`Log::active`], unless it is passive.
    pub(crate) fn in_active(&self, event: EventId) -> Option<usize> {
        self.active_part().map_or(Some(event.index()), |(_, ids)| ids.binary_search(&event).ok())
    }

    /// The `values` of the active events as those of all events, with `passive` for the others.
    pub(crate) fn with_passive<T: Clone>(&self, values: Vec<T>, passive: T) -> Vec<T> {
        let Some((_, ids)) = self.active_part() else { return values };
        let mut all = vec![passive; self.event_count()];
        ids.iter().zip(values).for_each(|(&event, value)| all[event] = value);
        all
    }
}
