//! A whole log of records, replayed into a log of actions with its causal graph.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::language::{Mistake, nearest};
use super::replay::{Act, Outcome, Replay};
use super::rules::{Clause, Rules};
use crate::log::names::{Names, Strings};
use crate::log::{CaseId, Causes, Clock, EventId, Log, Symbol, Unit};
use crate::words::{count, quoted, thousands};
use crate::{Error, Progress, Result};

/// Tallies in notes name no more kinds than this.
const LISTED: usize = 8;

/// Records are replayed this many at a time, while the names that came of the ones before are numbered.
const STRETCH: usize = 1 << 16;

/// A graph may have so many edges, and so many more for each record.
const FREE_LINKS: usize = 10_000_000;
const LINKS_PER_RECORD: usize = 10;

/// The actions of one stretch, by name.
#[derive(Default)]
struct NamedActions {
    records: Vec<u32>,
    names: Strings,
    cases: Strings,
    involved: Strings,
    /// For each of `involved`, its action's index here.
    involving: Vec<u32>,
}

impl NamedActions {
    fn add(&mut self, record: usize, act: &Act) {
        for name in &act.involves {
            self.involved.push(name);
            self.involving.push(self.records.len() as u32);
        }
        self.records.push(record as u32);
        self.names.push(&act.name);
        self.cases.push(&act.case);
    }
}

/// The actions in the order of their making.
#[derive(Default)]
struct Actions {
    /// The record behind each.
    records: Vec<u32>,
    names: Names,
    events: Vec<Symbol>,
    case_names: Names,
    cases: Vec<u32>,
    involved: Names,
    participants: Vec<(u32, u32)>,
}

impl Actions {
    fn add(&mut self, named: NamedActions) {
        let involving = named.involving.iter().map(|action| self.records.len() as u32 + action);
        self.participants.extend(involving.zip(named.involved.iter().map(|name| self.involved.intern(name))));
        self.events.extend(named.names.iter().map(|name| Symbol::new(self.names.intern(name) as usize)));
        self.cases.extend(named.cases.iter().map(|name| self.case_names.intern(name)));
        self.records.extend(named.records);
    }
}

/// Replays `records`, which is one case in time order. `unmatched` counts those already left out, by type.
pub(crate) fn apply_rules(
    mut records: Log,
    mut unmatched: BTreeMap<String, usize>,
    rules: &Rules,
    keeps_attributes: bool,
    progress: &dyn Progress,
) -> Result<Log> {
    let unit = check_time(&records, rules)?;
    let kinds: Vec<Option<usize>> = records.event_types().map(|name| rules.type_named(name)).collect();
    let slots: Vec<Option<usize>> = records.attribute_names().map(|name| rules.slot_of(name)).collect();
    let (mut replay, mut made, mut causes) = (Replay::new(rules, unit), Actions::default(), Causes::default());
    let (mut seen, mut passed_over) = (vec![vec![]; rules.types.len()], vec![0; kinds.len()]);
    let (mut now, mut refusal, mut only_facts) = (0, None, 0);
    replay.most_links = FREE_LINKS + LINKS_PER_RECORD * records.event_count();
    progress.begin("Replaying", Some(records.event_count() as u64));
    let mut replay_from = |start: usize| {
        let mut named = NamedActions::default();
        for (record, &event) in records.events.iter().enumerate().skip(start).take(STRETCH) {
            if replay.links.len() > replay.most_links {
                break;
            }
            let kind = kinds[event].expect("records of other types were left out");
            seen[kind].resize(rules.slots.len(), false);
            now = records.times.as_ref().map_or(0, |times| times.ticks[record]);
            let fields = records.attributes(record).filter_map(|(name, value)| Some((slots[name]?, value)));
            match replay.step(kind, now, fields.inspect(|&(slot, _)| seen[kind][slot] = true)) {
                Err(problem) => _ = refusal.get_or_insert_with(|| records.error_at(record, problem)),
                Ok(Outcome::Unmatched) => passed_over[event] += 1,
                Ok(Outcome::OnlyFacts) => only_facts += 1,
                Ok(Outcome::Action(act)) => {
                    causes.marks.push(act.marks);
                    named.add(record, &act);
                }
            }
        }
        named
    };
    let mut named = NamedActions::default();
    for start in (0..records.event_count()).step_by(STRETCH) {
        named = rayon::join(|| replay_from(start), || made.add(named)).0;
        progress.step(STRETCH as u64)?;
    }
    made.add(named);
    // A misspelt field is the likelier cause of a refusal, and the more useful thing to say.
    if replay.links.len() <= replay.most_links {
        check_fields(&records, rules, &seen)?;
    }
    refusal.map_or(Ok(()), Err)?;
    let (keys, open): (Vec<_>, Vec<_>) = replay.facts.into_iter().map(|facts| facts.finish(now)).unzip();
    causes.facts = rules.relations.iter().map(|relation| relation.name.clone()).zip(keys).collect();
    (causes.links, causes.gaps) = (replay.links, replay.gaps);
    for (name, records) in records.event_types().zip(passed_over).filter(|(_, records)| *records > 0) {
        *unmatched.entry(name.to_owned()).or_default() += records;
    }
    for (kind, _) in rules.types.iter().zip(&seen).filter(|(kind, seen)| seen.is_empty() && !kind.rules.is_empty()) {
        let strangers = unmatched.keys().map(String::as_str).filter(|name| rules.type_named(name).is_none());
        if let Some(near) = nearest(&kind.name, strangers) {
            progress.remark(&format!("No record has the type {}, but some have {}.", quoted(&kind.name), quoted(near)));
        }
    }
    let strangers = unmatched
        .iter()
        .filter(|(name, _)| rules.type_named(name).is_none())
        .map(|(name, records)| (name.as_str(), *records));
    if let Some(list) = list_counts(strangers).filter(|_| !made.records.is_empty()) {
        progress.remark(&format!("Left out, since the rules declare no such records: {list}."));
    }
    let unmatched = list_counts(unmatched.iter().map(|(name, records)| (name.as_str(), *records)));
    if made.records.is_empty() {
        let found = unmatched.map_or_else(String::new, |found| format!("; the log has {found}"));
        return Err(Error::Unsuitable(format!("the rules {} make no action of this log{found}", quoted(rules.name()))));
    }
    let open = list_counts(rules.relations.iter().map(|relation| relation.name.as_str()).zip(open));
    unmatched
        .into_iter()
        .for_each(|list| records.note_omission(format!("Left out, since no rule matched them: {list}.")));
    if only_facts > 0 {
        records.note_omission(format!(
            "Left out, since they changed facts but made no action: {}.",
            count(only_facts, "record")
        ));
    }
    records.notes.extend(open.map(|list| format!("Facts left open at the end: {list}.")));
    if !keeps_attributes && rules.compare_by.as_ref().is_none_or(|name| records.attribute_index(name).is_err()) {
        records.attributes = Arc::default();
    }
    causes.compare_by = rules.compare_by.clone();
    Ok(assemble(records, made, causes))
}

fn check_time(records: &Log, rules: &Rules) -> Result<Unit> {
    let mut clauses = rules.rules.iter().flat_map(|rule| &rule.clauses);
    let refuse = |problem: &str| Err(Error::Unsuitable(problem.to_owned()));
    match records.clock() {
        Some((Clock::Delay, _)) => {
            refuse("rules need times and not delays; name the times with ⟨time⟩, or pass ⟨no_time⟩")
        }
        Some((_, unit)) => Ok(unit),
        None if records.event_count() > 0
            && clauses.any(|clause| matches!(clause, Clause::Make { lifetime: Some(_), .. })) =>
        {
            refuse("the rules let facts expire, but the log has no times; name them with ⟨time⟩")
        }
        None => Ok(Unit { decimals: 0, seconds: false }),
    }
}

/// Refuses a required field that no record of its type has. `seen` is empty for a type that never came.
fn check_fields(records: &Log, rules: &Rules, seen: &[Vec<bool>]) -> Result<()> {
    for (kind, seen) in seen.iter().enumerate().filter(|(_, seen)| !seen.is_empty()) {
        if let Some(field) = rules.required(kind).find(|field| !seen[field.slot]) {
            let name = &rules.slots[field.slot];
            let problem = format!("no `{}` record of the log has a field `{name}`", rules.types[kind].name);
            let mistake = Mistake::new(field.place, problem, "correct it, or declare it with `may have`");
            return Err(mistake.or_spelling(name, records.attributes.offered().iter()).in_file(&rules.source));
        }
    }
    Ok(())
}

/// "1,200 position, 3 radio", commonest first. None if all counts are zero.
fn list_counts<'a>(counts: impl Iterator<Item = (&'a str, usize)>) -> Option<String> {
    let mut counts: Vec<(&str, usize)> = counts.filter(|(_, count)| *count > 0).collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let mut parts: Vec<String> =
        counts.iter().take(LISTED).map(|(name, count)| format!("{} {name}", thousands(count))).collect();
    parts.extend((counts.len() > LISTED).then(|| format!("and {}", count(counts.len() - LISTED, "more kind"))));
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// Groups the actions into cases, and numbers all that refers to them in that order.
fn assemble(records: Log, mut made: Actions, mut causes: Causes) -> Log {
    let mut actions = Log { events: made.events, ..records.selection(&made.records) };
    drop(records);
    let cases: Vec<Option<u32>> = made.involved.strings().iter().map(|name| made.case_names.find(name)).collect();
    actions.case_names = std::mem::take(&mut made.case_names).into_strings();
    actions.sort_alphabet(made.names.strings());
    let order = actions.group(made.cases, false).unwrap_or_else(|| (0..).take(made.records.len()).collect());
    let mut places = made.records;
    order.iter().zip(0..).for_each(|(&action, place)| places[action as usize] = place);
    let place = |action: EventId| EventId::new(places[action] as usize);
    causes.links.par_iter_mut().for_each(|link| (link.cause, link.effect) = (place(link.cause), place(link.effect)));
    causes.links.par_sort_by_key(|link| link.effect);
    causes.gaps.iter_mut().for_each(|gap| gap.action = place(gap.action));
    causes.gaps.sort_by_key(|gap| gap.action);
    let known = |&(action, name): &(u32, u32)| {
        Some((place(EventId::new(action as usize)), CaseId::new(cases[name as usize]? as usize)))
    };
    causes.participants = made.participants.iter().filter_map(known).collect();
    causes.participants.sort_unstable();
    causes.marks = order.iter().map(|&action| causes.marks[action as usize]).collect();
    let passive = causes.marks.iter().filter(|marks| marks.passive).count();
    actions.notes.extend((passive > 0).then(|| format!("Models skip {}.", count(passive, "passive action"))));
    Log { causes: Some(Arc::new(causes)), ..actions }
}
