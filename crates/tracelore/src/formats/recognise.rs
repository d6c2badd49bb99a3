//! Whether a log is of the kind that some rules are for.

use super::parser::Parser;
use super::text::Block;
use crate::causes::Rules;
use crate::log::names::Names;
use crate::log::record::{Key, Problem, RecordSink};

/// True if at least half of the `first` records are as `rules` declare them, and one is of a type that they look for.
pub(super) fn recognises(rules: &Rules, parser: &impl Parser, first: Block, type_field: &str) -> bool {
    let mut census = Census {
        rules,
        type_field,
        keys: Names::default(),
        slots: Vec::new(),
        record: Record::default(),
        balance: 0,
        has_sign: false,
    };
    // A fault is reported when the file is read.
    let _ = parser.parse(first, &mut census);
    census.has_sign && census.balance >= 0
}

#[derive(Default)]
struct Record {
    kind: Option<usize>,
    filled: Vec<usize>,
}

struct Census<'a> {
    rules: &'a Rules,
    type_field: &'a str,
    keys: Names,
    slots: Vec<Option<usize>>,
    record: Record,
    /// The records that fit, less those that do not.
    balance: i64,
    has_sign: bool,
}

impl RecordSink for Census<'_> {
    fn key(&mut self, name: &str) -> Key {
        let key = self.keys.intern(name);
        if key as usize == self.slots.len() {
            self.slots.push(self.rules.slot_of(name));
        }
        Key(key)
    }

    fn begin_case(&mut self, _: Option<&str>) {}

    fn field(&mut self, key: Key, value: &str) -> Result<(), Problem> {
        if self.keys.strings().get(key.0 as usize) == self.type_field {
            self.record.kind = self.rules.type_named(value.trim());
        }
        self.record.filled.extend(self.slots[key.0 as usize].filter(|_| !value.trim().is_empty()));
        Ok(())
    }

    fn end_record(&mut self, _: u64) -> Result<(), Problem> {
        let Record { kind, filled } = std::mem::take(&mut self.record);
        let fitting = kind.filter(|&kind| self.rules.required(kind).all(|field| filled.contains(&field.slot)));
        self.balance += if fitting.is_some() { 1 } else { -1 };
        self.has_sign |= fitting.is_some_and(|kind| self.rules.types[kind].is_sign);
        Ok(())
    }
}
