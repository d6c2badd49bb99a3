//! The attributes of all records, as a chunk of each column for each block that was read.
//!
//! Blocks are typed and packed on the threads that parse them, and are never joined, since few jobs look at them.

use super::chunk::{Chunk, ChunkBuilder, Packed};
use crate::log::Value;
use crate::log::names::{Names, Strings};
use crate::log::record::Key;

/// A column that fewer than one record in so many has is listed by record, so that rare fields cost no room or time.
const SPARSE_BELOW: usize = 16;

/// The attributes of a run of consecutive records, as they are read.
#[derive(Debug, Default)]
pub(crate) struct BlockBuilder {
    /// For each key, the records that have a value, and those values.
    columns: Vec<(Vec<u32>, ChunkBuilder)>,
    /// The latest record, and the keys that it has.
    latest: (usize, Vec<Key>),
}

#[derive(Clone, Debug)]
struct Column {
    /// Its key, and later its index in the log.
    attribute: usize,
    first_record: u32,
    values: Chunk,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    columns: Vec<Column>,
    /// The columns that many records have. Unless all do, each has every record's place in it, or -1.
    dense: Vec<(usize, Option<Packed>)>,
    /// The values of the others, sorted: the record, the column and the place in it.
    sparse: Vec<[u32; 3]>,
}

impl BlockBuilder {
    /// Gives `record`, which must be the latest, a value. One that it had for this key is replaced.
    #[inline]
    pub fn push(&mut self, record: usize, key: Key, value: Value) {
        if self.columns.len() <= key.0 as usize {
            self.columns.resize_with(key.0 as usize + 1, Default::default);
        }
        if std::mem::replace(&mut self.latest.0, record) != record {
            self.latest.1.clear();
        }
        let (records, values) = &mut self.columns[key.0 as usize];
        if records.last() == Some(&(record as u32)) {
            values.pop();
        } else {
            records.push(record as u32);
            self.latest.1.push(key);
        }
        values.push(value);
    }

    /// Takes back the values of `record`, which must be the latest.
    pub fn discard(&mut self, record: usize) {
        for key in self.latest.1.drain(..).filter(|_| self.latest.0 == record) {
            let (records, values) = &mut self.columns[key.0 as usize];
            records.pop();
            values.pop();
        }
    }

    /// The block of so many records.
    pub fn finish(self, count: usize) -> Block {
        let mut block = Block::default();
        for (key, (records, values)) in self.columns.into_iter().enumerate() {
            let (Some(&first_record), column) =
                (records.first().filter(|&&first| (first as usize) < count), block.columns.len())
            else {
                continue;
            };
            block.columns.push(Column { attribute: key, first_record, values: values.finish() });
            if records.len() * SPARSE_BELOW < count {
                block.sparse.extend(records.into_iter().zip(0..).map(|(record, at)| [record, column as u32, at]));
                continue;
            }
            let places = (!records.iter().copied().take(count).eq(0..count as u32)).then(|| {
                let mut places = vec![-1; count + 1];
                records.into_iter().zip(0..).for_each(|(record, at)| places[record as usize] = at);
                Packed::of(places.into_iter())
            });
            block.dense.push((column, places));
        }
        block.sparse.sort_unstable();
        block
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Attributes {
    names: Names,
    /// The names of all fields, kept or not.
    offered: Names,
    blocks: Vec<Block>,
    /// For each block, the record after its last.
    ends: Vec<u32>,
}

impl Attributes {
    /// Adds the `block` of the next `count` records, whose keys index `names`.
    pub fn append(&mut self, count: usize, mut block: Block, names: &Strings) {
        names.iter().for_each(|name| _ = self.offered.intern(name));
        let mut columns: Vec<&mut Column> = block.columns.iter_mut().collect();
        columns.sort_by_key(|column| column.first_record);
        for column in columns {
            column.attribute = self.names.intern(names.get(column.attribute)) as usize;
        }
        self.blocks.push(block);
        self.ends.push(self.ends.last().unwrap_or(&0) + count as u32);
    }

    pub fn names(&self) -> &Strings {
        self.names.strings()
    }

    pub fn offered(&self) -> &Strings {
        self.offered.strings()
    }

    /// The columns that `record` has a value in, each with the place of that value.
    #[inline]
    fn places(&self, record: usize) -> impl Iterator<Item = (&Column, usize)> {
        static EMPTY: Block = Block { columns: Vec::new(), dense: Vec::new(), sparse: Vec::new() };
        let index = self.ends.partition_point(|&end| end as usize <= record);
        let (block, record) = match self.blocks.get(index) {
            Some(block) => (block, record - crate::log::between_ends(&self.ends, index).start),
            None => (&EMPTY, 0),
        };
        let dense = block.dense.iter().filter_map(move |(column, places)| {
            Some((*column, places.as_ref().map_or(Some(record), |places| places.get(record).try_into().ok())?))
        });
        let sparse = block.sparse[block.sparse.partition_point(|entry| (entry[0] as usize) < record)..].iter();
        let sparse = sparse
            .map_while(move |entry| (entry[0] as usize == record).then_some((entry[1] as usize, entry[2] as usize)));
        dense.chain(sparse).map(|(column, at)| (&block.columns[column], at))
    }

    /// A record's values, each with the index of its name.
    #[inline]
    pub fn of(&self, record: usize) -> impl Iterator<Item = (usize, Value<'_>)> {
        self.places(record).map(|(column, at)| (column.attribute, column.values.get(at)))
    }

    #[inline]
    pub fn get(&self, record: usize, attribute: usize) -> Option<Value<'_>> {
        self.places(record).find(|(column, _)| column.attribute == attribute).map(|(column, at)| column.values.get(at))
    }
}
