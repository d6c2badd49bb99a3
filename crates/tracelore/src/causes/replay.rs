//! Running records through rules, one at a time.

use std::borrow::Cow;
use std::fmt::Write;

use super::facts::{Facts, NEVER, Queue, Token};
use super::rules::{Clause, Fact, Premise, Rule, Rules, Test};
use crate::log::decimal::Decimal;
use crate::log::record::Problem;
use crate::log::{Absence, Certainty, EventId, Gap, Link, Marks, Unit, Value};
use crate::words::thousands;

/// The state of a replay. Actions are numbered from 0 as they are made.
pub(crate) struct Replay<'r> {
    rules: &'r Rules,
    unit: Unit,
    pub(super) facts: Vec<Facts>,
    /// The current record's fields and bound values. An empty one is absent.
    slots: Vec<String>,
    key: String,
    now: i64,
    next_action: usize,
    /// The links and gaps of all actions since these were last emptied.
    pub links: Vec<Link>,
    pub gaps: Vec<Gap>,
    /// A record that takes `links` beyond this is refused.
    pub most_links: usize,
}

/// What a rule made of a record.
pub(crate) struct Act<'a> {
    pub name: Cow<'a, str>,
    pub case: Cow<'a, str>,
    pub involves: Vec<Cow<'a, str>>,
    pub marks: Marks,
    /// Its first missing premise.
    pub gap: Option<&'a Gap>,
}

/// What became of a record.
pub(crate) enum Outcome<'a> {
    Unmatched,
    OnlyFacts,
    Action(Act<'a>),
}

impl<'r> Replay<'r> {
    /// Starts with no facts. Times will be ticks of `unit`.
    pub fn new(rules: &'r Rules, unit: Unit) -> Self {
        Self {
            rules,
            unit,
            facts: rules.relations.iter().map(|_| Facts::default()).collect(),
            slots: vec![String::new(); rules.slots.len()],
            key: String::new(),
            now: 0,
            next_action: 0,
            links: Vec::new(),
            gaps: Vec::new(),
            most_links: usize::MAX,
        }
    }

    /// Applies the first rule that matches a record of the type `kind`, given its `fields` by slot.
    pub fn step<'f>(
        &mut self,
        kind: usize,
        now: i64,
        fields: impl Iterator<Item = (usize, Value<'f>)>,
    ) -> Result<Outcome<'_>, Problem> {
        self.now = now;
        self.slots.iter_mut().for_each(String::clear);
        fields.for_each(|(slot, value)| value.append_to(&mut self.slots[slot]));
        let (rules, gaps_before) = (self.rules, self.gaps.len());
        let mut candidates = rules.types[kind].rules.iter().map(|&rule| &rules.rules[rule]);
        let Some(rule) = candidates.find(|rule| self.apply(rule)) else { return Ok(Outcome::Unmatched) };
        if self.links.len() > self.most_links {
            return Err(format!(
                "the causal graph is past the limit of {} edges, at the rule on line {} of {}; a `read every` links to all copies of its fact, so use them up with `take every`, or let them expire",
                thousands(self.most_links),
                rule.line,
                rules.name()
            ));
        }
        let Some(action) = &rule.action else { return Ok(Outcome::OnlyFacts) };
        self.next_action = self.next_action.wrapping_add(1);
        let (name, case) = (action.name.value(&self.slots), action.case.value(&self.slots));
        if name.is_empty() || case.is_empty() {
            let lacking = if name.is_empty() { "action" } else { "case" };
            return Err(format!(
                "this record lacks a field that its rule needs to name the {lacking}; fill it in, or guard the rule with `if FIELD is present`"
            ));
        }
        let involves = rule.involves.iter().map(|term| term.value(&self.slots)).collect();
        Ok(Outcome::Action(Act { name, case, involves, marks: rule.marks, gap: self.gaps.get(gaps_before) }))
    }

    /// The number of facts that are remembered.
    pub fn fact_count(&self) -> usize {
        self.facts.iter().map(Facts::size).sum()
    }

    /// Keeps an endless replay in bounded memory, with at `most` so many facts of a relation.
    /// Links made before no longer name their facts.
    pub fn forget_before(&mut self, moment: i64, most: usize) {
        self.facts.iter_mut().for_each(|facts| facts.forget_before(moment, most, self.now));
    }

    /// False if a guard fails, which is before anything has changed.
    fn apply(&mut self, rule: &Rule) -> bool {
        let action = rule.action.as_ref().map(|_| EventId::new(self.next_action));
        for clause in &rule.clauses {
            match clause {
                Clause::If { test, wanted } if self.test(test) == *wanted => {}
                Clause::If { .. } => return false,
                Clause::Need(premise) => self.need(premise, action),
                Clause::Make { fact, replaces, values, lifetime } => {
                    let count = self.rules.relations[fact.relation].values.len();
                    let mut stored: Box<[Box<str>]> = vec![Box::default(); count].into();
                    values.iter().for_each(|(at, term)| stored[*at] = term.value(&self.slots).into());
                    let expires = lifetime
                        .map_or(NEVER, |length| self.now.saturating_add(length.ticks_at_most(self.unit.decimals)));
                    if let Some(queue) = self.find(fact) {
                        queue.remove(if *replaces { usize::MAX } else { 0 }, Absence::Cancelled);
                        queue.push(Token { producer: action, expires, values: stored });
                    }
                }
                Clause::Drop(fact) => {
                    self.find(fact).into_iter().for_each(|queue| queue.remove(usize::MAX, Absence::Cancelled))
                }
                Clause::DropAll(relation) => self.facts[*relation].sweep(self.now),
            }
        }
        true
    }

    fn test(&mut self, test: &Test) -> bool {
        let number = |text: &str| Decimal::parse(text).map(Decimal::nanos);
        match test {
            Test::Holds(fact) => self.find(fact).is_some_and(|queue| queue.oldest.is_some()),
            Test::Present(term) => !term.value(&self.slots).is_empty(),
            Test::OneOf(term, others) => {
                let value = term.value(&self.slots);
                let as_number = number(&value);
                let equals = |other: Cow<str>| other == value || (as_number.is_some() && number(&other) == as_number);
                !value.is_empty() && others.iter().map(|other| other.value(&self.slots)).any(equals)
            }
            Test::Less { low, high, or_equal } => {
                let [low, high] = [low, high].map(|term| number(&term.value(&self.slots)));
                low.zip(high).is_some_and(|(low, high)| low < high || (*or_equal && low == high))
            }
        }
    }

    fn need(&mut self, premise: &Premise, action: Option<EventId>) {
        premise.giving.iter().for_each(|&(_, slot)| self.slots[slot].clear());
        let found = self.write_key(&premise.fact).then(|| self.facts[premise.fact.relation].find(&self.key, self.now));
        let absence = found.as_ref().map_or(Absence::Unknown, |(_, queue)| queue.absence);
        let Some((fact, queue)) = found.filter(|(_, queue)| queue.oldest.is_some()) else {
            let fact = || format!("{}({})", self.rules.relations[premise.fact.relation].name, self.key);
            let gap = action.filter(|_| !premise.optional).map(|action| Gap { action, fact: fact(), absence });
            return self.gaps.extend(gap);
        };
        for &(value, slot) in &premise.giving {
            self.slots[slot].extend(queue.oldest.as_ref().map(|token| &*token.values[value]));
        }
        let used = if premise.every { queue.len() } else { 1 };
        if let Some((kind, effect)) = premise.link.zip(action) {
            let certainty = match () {
                () if premise.inferred => Certainty::Inferred,
                () if used < queue.len() => Certainty::Ambiguous,
                () => Certainty::Certain,
            };
            let relation = premise.fact.relation as u16;
            let causes = queue.tokens().take(used).filter_map(|token| token.producer);
            let links = causes.filter(|&cause| cause != effect).map(|cause| Link {
                cause,
                effect,
                kind,
                certainty,
                relation,
                fact,
            });
            self.links.extend(links);
        }
        queue.remove(if premise.consumes { used } else { 0 }, Absence::Consumed);
    }

    /// None if the record lacks one of the keys.
    fn find(&mut self, fact: &Fact) -> Option<&mut Queue> {
        self.write_key(fact).then(|| self.facts[fact.relation].find(&self.key, self.now).1)
    }

    /// Writes the keys of `fact` as people read them, which is also what it is looked up by. False if a key is absent.
    fn write_key(&mut self, fact: &Fact) -> bool {
        self.key.clear();
        let mut is_whole = true;
        for (at, term) in fact.keys.iter().enumerate() {
            self.key.push_str(if at == 0 { "" } else { ", " });
            let value = term.value(&self.slots);
            is_whole &= !value.is_empty();
            match &*value {
                "" => self.key.push('?'),
                value if value.bytes().any(|byte| byte == b',' || byte == b'"') => _ = write!(self.key, "{value:?}"),
                value => self.key.push_str(value),
            }
        }
        is_whole
    }
}
