//! The fields of a record other than its case, event and time.

use super::names::{Names, Strings};
use super::record::Key;

/// The attributes of a run of consecutive records. Absent values take no room.
#[derive(Clone, Debug, Default)]
pub(crate) struct AttributeBlock {
    keys: Vec<u32>,
    values: Strings,
    /// For each record up to the last that has attributes, where they start in `keys`.
    starts: Vec<u32>,
}

impl AttributeBlock {
    /// Adds a value to `record`, which must be the latest.
    #[inline]
    pub fn push(&mut self, record: usize, key: Key, value: &str) {
        if self.starts.len() <= record {
            self.starts.resize(record + 1, self.keys.len() as u32);
        }
        self.keys.push(key.0);
        self.values.push(value);
    }

    /// Takes back the values of `record`, which must be the latest.
    pub fn discard(&mut self, record: usize) {
        if let Some(&start) = self.starts.get(record) {
            self.starts.truncate(record);
            self.keys.truncate(start as usize);
            self.values.truncate(start as usize);
        }
    }
}

/// The attributes of all records, left in the blocks that they were read in, since few jobs look at them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attributes {
    names: Names,
    /// The names of all fields, kept or not.
    offered: Names,
    /// Each block with its first record.
    blocks: Vec<(usize, AttributeBlock)>,
}

impl Attributes {
    /// Adds the block that starts at `first_record`, whose keys index `names`.
    pub fn append(&mut self, first_record: usize, mut block: AttributeBlock, names: &Strings) {
        names.iter().for_each(|name| _ = self.offered.intern(name));
        let mut renumbered = vec![None; names.len()];
        for key in &mut block.keys {
            *key = *renumbered[*key as usize].get_or_insert_with(|| self.names.intern(names.get(*key as usize)));
        }
        block.keys.shrink_to_fit();
        block.values.shrink_to_fit();
        block.starts.shrink_to_fit();
        self.blocks.push((first_record, block));
    }

    pub fn names(&self) -> &Strings {
        self.names.strings()
    }

    pub fn offered(&self) -> &Strings {
        self.offered.strings()
    }

    /// A record's values, each with the index of its name.
    pub fn of(&self, record: usize) -> impl Iterator<Item = (usize, &str)> {
        let block = self.blocks[..self.blocks.partition_point(|(first, _)| *first <= record)].last();
        block.into_iter().flat_map(move |(first, block)| {
            let start = |record: usize| block.starts.get(record - first).map_or(block.keys.len(), |&at| at as usize);
            (start(record)..start(record + 1)).map(|at| (block.keys[at] as usize, block.values.get(at)))
        })
    }
}
