//! Facts as rules name them, and the check that what is needed is also produced.

use super::mistake::{Mistake, Place};
use super::tokens::{Line, Token};
use super::{Reader, index_of};
use crate::causes::rules::{Fact, Relation};
use crate::words::count;

/// A mention of a relation, or of one of its values.
pub(super) struct Use {
    relation: usize,
    value: Option<usize>,
    produces: bool,
    place: Place,
}

/// The number of keys of a relation that only `drop all` has named so far.
const UNKNOWN: usize = usize::MAX;

impl Reader {
    pub(super) fn relation(&mut self, name: Token, produces: bool) -> usize {
        let relations = &mut self.rules.relations;
        let relation = relations.iter().position(|known| known.name == name.text).unwrap_or_else(|| {
            relations.push(Relation { name: name.text.to_owned(), key_count: UNKNOWN, values: Vec::new() });
            relations.len() - 1
        });
        self.uses.push(Use { relation, value: None, produces, place: name.place });
        relation
    }

    pub(super) fn fact(&mut self, line: &mut Line, produces: bool) -> Result<Fact, Mistake> {
        let name = line.name("a fact")?;
        line.choose(&["("])?;
        let keys = if line.sees(0, ")") { Vec::new() } else { line.list(|line| self.term(line))? };
        let place = Place { end: line.place().end, ..name.place };
        line.choose(&[")"])?;
        let relation = self.relation(name, produces);
        match std::mem::replace(&mut self.rules.relations[relation].key_count, keys.len()) {
            earlier if earlier == UNKNOWN || earlier == keys.len() => Ok(Fact { relation, keys }),
            earlier => {
                let problem = format!("`{}` has {} here and {earlier} above", name.text, count(keys.len(), "key"));
                Err(Mistake::new(place, problem, "give all its keys each time"))
            }
        }
    }

    /// The index of the value `name` among those of `relation`.
    pub(super) fn value(&mut self, relation: usize, name: Token, produces: bool) -> usize {
        let value = index_of(&mut self.rules.relations[relation].values, name.text);
        self.uses.push(Use { relation, value: Some(value), produces, place: name.place });
        value
    }

    pub(super) fn check_relations(&self) -> Result<(), Mistake> {
        let produced = || self.uses.iter().filter(|known| known.produces);
        let is_met = |need: &Use| produced().any(|made| (made.relation, made.value) == (need.relation, need.value));
        let Some(need) = self.uses.iter().find(|need| !is_met(need)) else { return Ok(()) };
        let Relation { name, values, .. } = &self.rules.relations[need.relation];
        Err(match need.value {
            None => Mistake::new(need.place, format!("nothing produces `{name}`"), "some rule must `put` or `add` it")
                .or_spelling(name, produced().map(|made| self.rules.relations[made.relation].name.as_str())),
            Some(value) => {
                let problem = format!("nothing gives `{name}` a value called `{}`", values[value]);
                let siblings = produced().filter(|made| made.relation == need.relation);
                Mistake::new(need.place, problem, "store it by `with` where the fact is made")
                    .or_spelling(&values[value], siblings.filter_map(|made| Some(values[made.value?].as_str())))
            }
        })
    }
}
