//! A rule file, checked and with its names numbered.

use std::borrow::Cow;

use regex::Regex;

use super::language::Place;
use crate::log::decimal::Decimal;
use crate::log::{LinkKind, Marks, RuleText};
use crate::words::plain;

/// A checked rule file. It prints as its text.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub(crate) source: RuleText,
    pub(crate) about: String,
    pub(crate) type_field: Option<String>,
    pub(crate) time_field: Option<String>,
    pub(crate) time_style: TimeStyle,
    pub(crate) compare_by: Option<String>,
    /// What all records share.
    pub(crate) common: RecordType,
    pub(crate) types: Vec<RecordType>,
    /// The names of fields and of values bound from facts. A slot is an index into these.
    pub(super) slots: Vec<String>,
    pub(super) relations: Vec<Relation>,
    pub(super) rules: Vec<Rule>,
}

/// How the time field is written.
#[derive(Clone, Debug, Default)]
pub(crate) enum TimeStyle {
    #[default]
    Usual,
    Seconds,
    Formatted(String),
}

/// A declared type of record.
#[derive(Clone, Debug, Default)]
pub(crate) struct RecordType {
    pub name: String,
    pub fields: Vec<Field>,
    /// What a line of text looks like, if records are lines.
    pub pattern: Option<Regex>,
    /// Whether records of this type give away the kind of log.
    pub is_sign: bool,
    /// The rules that it triggers, in the file's order.
    pub(super) rules: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub slot: usize,
    pub is_required: bool,
    pub(super) place: Place,
}

#[derive(Clone, Debug)]
pub(super) struct Relation {
    pub name: String,
    pub key_count: usize,
    /// The names of the values that its facts hold.
    pub values: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rule {
    /// Its `when`, counted from 1.
    pub line: usize,
    /// Every `If` comes before any clause that changes a fact or adds an edge.
    pub clauses: Vec<Clause>,
    pub action: Option<Action>,
    pub involves: Vec<Term>,
    pub marks: Marks,
}

#[derive(Clone, Debug)]
pub(super) struct Action {
    pub name: Term,
    pub case: Term,
}

#[derive(Clone, Debug)]
pub(super) enum Clause {
    If { test: Test, wanted: bool },
    Need(Premise),
    Make { fact: Fact, replaces: bool, values: Vec<(usize, Term)>, lifetime: Option<Decimal> },
    Drop(Fact),
    DropAll(usize),
}

#[derive(Clone, Debug)]
pub(super) enum Test {
    Holds(Fact),
    Present(Term),
    OneOf(Term, Vec<Term>),
    Less { low: Term, high: Term, or_equal: bool },
}

#[derive(Clone, Debug)]
pub(super) struct Premise {
    pub fact: Fact,
    pub link: Option<LinkKind>,
    pub consumes: bool,
    pub every: bool,
    pub optional: bool,
    pub inferred: bool,
    /// Each of the fact's values that is wanted, and the slot for it.
    pub giving: Vec<(usize, usize)>,
}

#[derive(Clone, Debug)]
pub(super) struct Fact {
    pub relation: usize,
    pub keys: Vec<Term>,
}

/// Alternatives, of which the first that has all its slots filled counts.
#[derive(Clone, Debug, Default)]
pub(super) struct Term(pub Vec<Vec<Piece>>);

#[derive(Clone, Debug)]
pub(super) enum Piece {
    Text(String),
    Slot(usize),
}

impl Term {
    /// Empty if it has no value.
    #[inline]
    pub fn value<'a>(&'a self, slots: &'a [String]) -> Cow<'a, str> {
        let text = |piece: &'a Piece| match piece {
            Piece::Text(text) => text.as_str(),
            Piece::Slot(slot) => slots[*slot].as_str(),
        };
        match self.0.iter().find(|pieces| pieces.iter().all(|piece| !text(piece).is_empty())).map(Vec::as_slice) {
            None => "".into(),
            Some([piece]) => text(piece).into(),
            Some(pieces) => pieces.iter().map(text).collect::<String>().into(),
        }
    }
}

impl Rules {
    /// The pack's name, or the file's.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// Whether records are lines of text that the rules' patterns take apart.
    pub(crate) fn reads_lines(&self) -> bool {
        self.types.iter().any(|kind| kind.pattern.is_some())
    }

    pub(crate) fn type_named(&self, name: &str) -> Option<usize> {
        self.types.iter().position(|kind| kind.name == name)
    }

    /// Whether any rule is triggered by records of this type.
    pub(crate) fn heeds(&self, type_name: &str) -> bool {
        self.type_named(type_name).is_some_and(|kind| !self.types[kind].rules.is_empty())
    }

    /// The slot for a log's field, which may be spelled with other letter case, spaces and punctuation.
    pub(crate) fn slot_of(&self, field: &str) -> Option<usize> {
        let declared = || self.types.iter().chain([&self.common]).flat_map(|kind| &kind.fields).map(|field| field.slot);
        let loose = plain(field);
        (declared().find(|&slot| self.slots[slot] == field))
            .or_else(|| declared().find(|&slot| plain(&self.slots[slot]) == loose))
    }

    /// The fields that a record of the type `kind` must have.
    pub(crate) fn required(&self, kind: usize) -> impl Iterator<Item = &Field> {
        self.common.fields.iter().chain(&self.types[kind].fields).filter(|field| field.is_required)
    }
}

impl std::fmt::Display for Rules {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.source.text)
    }
}
