//! Many short strings, stored end to end.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A list of strings in one allocation.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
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

    pub fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.ends.shrink_to_fit();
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

/// Distinct strings, numbered in order of first appearance. Each may have a value, which is stored in its table entry.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names<T = ()> {
    strings: Strings,
    /// Each name's [`Print`], number and value.
    table: HashTable<(u64, u32, u32, T)>,
    hasher: RandomState,
}

/// All of a short name, or the hash of a long one. Most lookups then touch nothing but the table.
type Print = (u64, u32);

/// The second half of a long name's print.
const LONG: u32 = u32::MAX;

impl<T: Default> Names<T> {
    #[inline]
    fn print(&self, name: &[u8]) -> Print {
        let length = (name.len() as u32) << 24;
        match (name.first_chunk::<8>(), name.first_chunk::<4>().zip(name.last_chunk::<4>())) {
            _ if name.len() > 11 => (self.hasher.hash_one(name), LONG),
            (Some(first), Some((_, last))) => (u64::from_le_bytes(*first), length | u32::from_le_bytes(*last) >> 8),
            (_, Some((first, last))) => {
                (u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last)), length)
            }
            _ => (name.iter().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)), length),
        }
    }

    #[inline]
    fn bucket(&self, name: &str, print: Print) -> Option<usize> {
        self.table.find_bucket_index(self.hasher.hash_one(print), |&(head, tail, id, _)| {
            (head, tail) == print && (tail != LONG || self.strings.get(id as usize) == name)
        })
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        Some(self.table.get_bucket(self.bucket(name, self.print(name.as_bytes()))?)?.2)
    }

    /// The number of `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, name: &str) -> u32 {
        self.entry(name).0
    }

    /// The number and the value of `name`, which is added if it is new.
    #[inline]
    pub fn entry(&mut self, name: &str) -> (u32, &mut T) {
        let print = self.print(name.as_bytes());
        let bucket = self.bucket(name, print).unwrap_or_else(|| self.add(name, print));
        let (.., id, value) = self.table.get_bucket_mut(bucket).expect("the bucket was just found or filled");
        (*id, value)
    }

    #[inline(never)]
    fn add(&mut self, name: &str, (head, tail): Print) -> usize {
        let entry = (head, tail, self.strings.len() as u32, T::default());
        let hash = |&(head, tail, ..): &(u64, u32, u32, T)| self.hasher.hash_one((head, tail));
        self.strings.push(name);
        self.table.insert_unique(hash(&entry), entry, hash).bucket_index()
    }

    /// The names, and each value with its name's number, in no fixed order.
    pub fn into_parts(self) -> (Strings, impl Iterator<Item = (u32, T)>) {
        (self.strings, self.table.into_iter().map(|(.., id, value)| (id, value)))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_differ_in_any_one_byte_or_in_length_are_told_apart() {
        let variants = |length: usize| {
            (0..=length).map(move |odd| (0..length).map(|at| if at == odd { 'x' } else { '\0' }).collect())
        };
        let (all, mut names): (Vec<String>, Names) = ((0..20).flat_map(variants).collect(), Names::default());
        assert!(all.iter().map(|name| names.intern(name) as usize).eq(0..all.len()));
        assert!(all.iter().map(|name| names.find(name).unwrap() as usize).eq(0..all.len()));
    }
}
