//! The few moments that are most worth discussing.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::causes::{Direction, Neighbours};
use crate::detect::Detection;
use crate::log::{CaseId, CausalGraph, EventId, Gap, Log, Symbol};
use crate::words::{count, named_enum, times};

const MOST_MOMENTS: usize = 10;
const FEWEST_MOMENTS: usize = 5;
/// Key moments are sure of this many places, however much else was found.
const KEPT_FOR_KEY_MOMENTS: usize = 4;
/// A key moment is weighed by at most this many of its causes, and as many of its consequences.
const WEIGHED: usize = 60;
const LONGEST_CHAIN: usize = 7;
/// With no causes to show, an event is shown with this many before it.
const LEAD_UP: usize = 3;

named_enum! {
    /// Why a moment was chosen.
    pub enum MomentKind {
        /// Its case is unusual.
        Unusual = "unusual",
        /// The rules mark it.
        Key = "key",
        /// It lacks a cause.
        Gap = "gap",
        /// Its case is among the oddest, but within what chance explains.
        Rare = "rare",
    }
}

/// Something to talk about.
#[derive(Clone, Debug)]
pub struct Moment {
    /// Why it was chosen.
    pub kind: MomentKind,
    /// The action at its heart.
    pub action: EventId,
    /// What happened, in a phrase.
    pub title: String,
    /// Why it matters, in a sentence or two.
    pub text: String,
    /// The actions that led to it, oldest first, and then itself.
    pub chain: Vec<EventId>,
    /// Whether the chain is of causes, and not just of what came before in the case.
    pub is_causal: bool,
}

struct Chooser<'a> {
    log: &'a Log,
    causes: Option<Neighbours<'a>>,
}

/// A key moment, with the numbers of its causes and consequences, and the other cases among its causes.
struct Weighed {
    action: EventId,
    before: usize,
    after: usize,
    others: Vec<CaseId>,
}

/// The moments of `log`, the most notable first.
pub(super) fn moments(log: &Log, detection: &Detection) -> Vec<Moment> {
    let chooser = Chooser { log, causes: log.causal_graph().map(|graph| Neighbours::new(graph, Direction::Causes)) };
    let odd = |kind, case: usize, title: &str, more: String| {
        let (verdict, name) = (&detection.verdicts[case], log.case_name(case));
        let action = *verdict.odd_events.first()?;
        Some(chooser.moment(kind, action, format!("{name}: {title}"), format!("{}.{more}", verdict.reason)))
    };
    let of_findings = detection.findings.iter().filter_map(|finding| {
        let more = match finding.cases.len() - 1 {
            0 => String::new(),
            others if finding.is_mixed => format!(" {} odd in a like way.", others_are(others)),
            others => format!(" {} odd in the same way.", others_are(others)),
        };
        odd(MomentKind::Unusual, finding.cases[0], &detection.verdicts[finding.cases[0]].title, more)
    });
    let key = log.causal_graph().map(|graph| chooser.key_moments(graph)).unwrap_or_default();
    let mut moments: Vec<Moment> = of_findings.take(MOST_MOMENTS - key.len().min(KEPT_FOR_KEY_MOMENTS)).collect();
    let gaps = log.causal_graph().map(|graph| chooser.gaps(graph, &moments)).unwrap_or_default();
    let room = MOST_MOMENTS - moments.len();
    let kept_for_gaps = gaps.len().min(2).min(room.saturating_sub(KEPT_FOR_KEY_MOMENTS));
    moments.extend(key.into_iter().take(room - kept_for_gaps).chain(gaps).take(room));
    for case in detection.ranked() {
        let verdict = &detection.verdicts[case];
        if moments.len() < FEWEST_MOMENTS && moments.iter().all(|moment| log.case_of(moment.action).index() != case) {
            moments.extend(odd(
                if verdict.unusual { MomentKind::Unusual } else { MomentKind::Rare },
                case,
                &verdict.title,
                String::new(),
            ));
        }
    }
    moments
}

fn others_are(others: usize) -> String {
    format!("{} {}", count(others, "other case"), if others == 1 { "is" } else { "are" })
}

impl Chooser<'_> {
    fn moment(&self, kind: MomentKind, action: EventId, title: String, text: String) -> Moment {
        let log = self.log;
        let mut chain = vec![action];
        // One line of descent reads as a story. It follows the latest cause, which is the one that tipped it.
        while let Some(cause) = self
            .causes
            .as_ref()
            .filter(|_| chain.len() < if kind == MomentKind::Key { LONGEST_CHAIN } else { LEAD_UP + 1 })
            .and_then(|causes| {
                causes
                    .of(chain[0])
                    .map(|(_, cause)| cause)
                    .max_by_key(|&cause| (log.time_order(cause), causes.of(cause).len()))
            })
        {
            chain.insert(0, cause);
        }
        let is_causal = chain.len() > 1 && kind == MomentKind::Key;
        if !is_causal {
            // What is odd about an event shows against what its case did just before.
            let start = log.case_events(log.case_of(action)).start;
            let is_active = |&before: &EventId| !log.marks(before).passive;
            chain.extend((start..action.index()).map(EventId::new).rev().filter(is_active).take(LEAD_UP));
            chain.sort_by_key(|&other| (other == action, log.time_order(other)));
            chain.dedup();
        }
        Moment { kind, action, title, text, chain, is_causal }
    }

    /// Those with most behind them and after them, but one of each type before a second of any.
    fn key_moments(&self, graph: CausalGraph) -> Vec<Moment> {
        let Some(causes) = &self.causes else { return Vec::new() };
        let (log, consequences) = (self.log, Neighbours::new(graph, Direction::Consequences));
        let weigh = |action: EventId| {
            let (before, after) = (causes.reach(action, WEIGHED), consequences.reach(action, WEIGHED));
            let mut others: Vec<CaseId> =
                before.iter().map(|&cause| log.case_of(cause)).filter(|&case| case != log.case_of(action)).collect();
            others.sort_unstable();
            others.dedup();
            Weighed { action, before: before.len(), after: after.len(), others }
        };
        let mut weighed: Vec<_> = log.event_ids().filter(|&action| log.marks(action).key_moment).map(weigh).collect();
        weighed.sort_by_key(|moment| Reverse(moment.before + 2 * moment.after + 3 * moment.others.len()));
        let mut seen = HashMap::<Symbol, usize>::default();
        let mut turns: Vec<_> = weighed
            .into_iter()
            .map(|moment| (*seen.entry(log.events[moment.action]).and_modify(|turn| *turn += 1).or_default(), moment))
            .collect();
        turns.sort_by_key(|(turn, _)| *turn);
        let describe = |(_, Weighed { action, before, after, others })| {
            let many = |number: usize, noun: &str| {
                if number == WEIGHED { format!("at least {}", count(number, noun)) } else { count(number, noun) }
            };
            let mut text = if before == 0 {
                "The log shows no cause for it".to_owned()
            } else {
                format!("It goes back to {}", many(before, "earlier action"))
            };
            let names: Vec<&str> = others.iter().take(3).map(|&case| log.case_name(case)).collect();
            text.extend((!names.is_empty()).then(|| format!(", involving {}", names.join(", "))));
            text.extend((others.len() > names.len()).then(|| format!(" and {} more", others.len() - names.len())));
            text.extend((after > 0).then(|| format!(", and led to {}", many(after, "later action"))));
            self.moment(MomentKind::Key, action, graph.headline(action), text + ".")
        };
        turns.into_iter().take(MOST_MOMENTS).map(describe).collect()
    }

    /// The first gap of each type of action that the `chosen` moments do not show, commonest first.
    fn gaps(&self, graph: CausalGraph, chosen: &[Moment]) -> Vec<Moment> {
        let (log, mut gaps) = (self.log, Vec::from_iter(graph.gaps()));
        let kind = |action: EventId| log.events[action];
        gaps.retain(|gap| {
            chosen
                .iter()
                .all(|moment| graph.gaps_of(moment.action).is_empty() || kind(moment.action) != kind(gap.action))
        });
        gaps.sort_by_key(|gap| (kind(gap.action), log.time_order(gap.action)));
        let mut alike: Vec<_> = gaps.chunk_by(|one, other| kind(one.action) == kind(other.action)).collect();
        alike.sort_by_key(|gaps| Reverse(gaps.len()));
        let describe = |gaps: &[&Gap]| {
            let (action, more) = (gaps[0].action, gaps.len() - 1);
            let more =
                if more > 0 { format!(" The same action lacks a cause {} more.", times(more)) } else { String::new() };
            self.moment(
                MomentKind::Gap,
                action,
                graph.headline(action) + ", with no cause",
                format!("It {}.{more}", gaps[0]),
            )
        };
        alike.into_iter().take(MOST_MOMENTS).map(describe).collect()
    }
}
