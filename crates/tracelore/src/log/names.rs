//! Many short strings, stored end to end.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A list of strings in one allocation.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub fn push(&mut self, value: &str) {
        self.text.push_str(value);
        self.ends.push(self.text.len());
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(values: I) -> Self {
        let mut strings = Self::default();
        values.into_iter().for_each(|value| strings.push(value.as_ref()));
        strings
    }
}

/// Distinct strings, numbered in order of first appearance.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    strings: Strings,
    /// Each name's number and hash. With the hash at hand the table grows without reading the strings again.
    table: HashTable<(u32, u32)>,
    hasher: RandomState,
}

/// The table takes its tags from the high bits and its places from the low ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Names {
    /// The number of `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, name: &str) -> u32 {
        let hash = self.hasher.hash_one(name.as_bytes()) as u32;
        let found =
            self.table.find(spread(hash), |&(id, other)| other == hash && self.strings.get(id as usize) == name);
        if let Some(&(id, _)) = found {
            return id;
        }
        let id = self.strings.len() as u32;
        self.strings.push(name);
        self.table.insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
        id
    }

    /// Gives the next number to a `name` that will never be looked up.
    pub fn push_unlisted(&mut self, name: &str) {
        self.strings.push(name);
    }

    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    pub fn into_strings(self) -> Strings {
        self.strings
    }

    pub fn len(&self) -> usize {
        self.strings.len()
    }
}
