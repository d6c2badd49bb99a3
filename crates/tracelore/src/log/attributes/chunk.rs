//! One attribute's values in one block of records: numbers, or codes into a dictionary.

use crate::log::Value;
use crate::log::names::{Names, Strings};

/// After this many values, a dictionary is given up if most of them were new.
const TRIAL_VALUES: usize = 512;

/// Whole numbers, each in as few bytes as their range needs.
#[derive(Clone, Debug)]
pub(super) struct Packed {
    least: i64,
    offsets: Offsets,
}

#[derive(Clone, Debug)]
enum Offsets {
    Zero,
    Bytes(Box<[u8]>),
    Shorts(Box<[u16]>),
    Words(Box<[u32]>),
    Longs(Box<[u64]>),
}

impl Packed {
    pub fn of(values: impl Iterator<Item = i64> + Clone) -> Self {
        let least = values.clone().min().unwrap_or(0);
        let offsets = values.map(|value| value.abs_diff(least));
        let offsets = match offsets.clone().max().unwrap_or(0) {
            0 => Offsets::Zero,
            1..0x100 => Offsets::Bytes(offsets.map(|offset| offset as u8).collect()),
            0x100..0x1_0000 => Offsets::Shorts(offsets.map(|offset| offset as u16).collect()),
            0x1_0000..0x1_0000_0000 => Offsets::Words(offsets.map(|offset| offset as u32).collect()),
            _ => Offsets::Longs(offsets.collect()),
        };
        Self { least, offsets }
    }

    #[inline]
    pub fn get(&self, at: usize) -> i64 {
        self.least.wrapping_add_unsigned(match &self.offsets {
            Offsets::Zero => 0,
            Offsets::Bytes(offsets) => offsets[at].into(),
            Offsets::Shorts(offsets) => offsets[at].into(),
            Offsets::Words(offsets) => offsets[at].into(),
            Offsets::Longs(offsets) => offsets[at],
        })
    }
}

#[derive(Clone, Debug)]
pub(super) enum Chunk {
    Decimals { digits: Packed, decimals: Packed },
    Floats(Box<[f64]>),
    Codes { codes: Packed, words: Strings },
}

impl Chunk {
    #[inline]
    pub fn get(&self, at: usize) -> Value<'_> {
        match self {
            Self::Decimals { digits, decimals } => {
                Value::Decimal { digits: digits.get(at), decimals: decimals.get(at) as u8 }
            }
            Self::Floats(numbers) => Value::Float(numbers[at]),
            Self::Codes { codes, words } => Value::Text(words.get(codes.get(at) as usize)),
        }
    }
}

/// A chunk that is being filled. It holds numbers until a value comes that is not of their type.
#[derive(Clone, Debug)]
pub(super) enum ChunkBuilder {
    Decimals(Vec<(i64, u8)>),
    Floats(Vec<f64>),
    Codes(Vec<u32>, Box<Names>),
}

impl Default for ChunkBuilder {
    fn default() -> Self {
        Self::Decimals(Vec::new())
    }
}

impl ChunkBuilder {
    #[inline]
    pub fn push(&mut self, value: Value) {
        let value =
            if let (Self::Decimals(_), Value::Text(text)) = (&self, value) { Value::parse(text) } else { value };
        match (&mut *self, value) {
            (Self::Decimals(numbers), Value::Decimal { digits, decimals }) => numbers.push((digits, decimals)),
            (Self::Floats(numbers), Value::Float(number)) => numbers.push(number),
            (Self::Codes(codes, words), value) if codes.len() > TRIAL_VALUES && 2 * words.len() > codes.len() => {
                codes.push(words.len() as u32);
                words.push_unlisted(&value.text());
            }
            (Self::Codes(codes, words), value) => codes.push(words.intern(&value.text())),
            _ => self.retype(value),
        }
    }

    #[cold]
    fn retype(&mut self, value: Value) {
        let earlier: Vec<Value> = match self {
            Self::Decimals(numbers) => {
                numbers.iter().map(|&(digits, decimals)| Value::Decimal { digits, decimals }).collect()
            }
            Self::Floats(numbers) => numbers.iter().copied().map(Value::Float).collect(),
            Self::Codes(..) => unreachable!("a dictionary takes any value"),
        };
        let are_floats = earlier.is_empty() && matches!(value, Value::Float(_));
        *self = if are_floats { Self::Floats(Vec::new()) } else { Self::Codes(Vec::new(), Box::default()) };
        earlier.into_iter().chain([value]).for_each(|value| self.push(value));
    }

    pub fn pop(&mut self) {
        match self {
            Self::Decimals(numbers) => _ = numbers.pop(),
            Self::Floats(numbers) => _ = numbers.pop(),
            Self::Codes(codes, _) => _ = codes.pop(),
        }
    }

    pub fn finish(self) -> Chunk {
        match self {
            Self::Decimals(numbers) => Chunk::Decimals {
                digits: Packed::of(numbers.iter().map(|number| number.0)),
                decimals: Packed::of(numbers.iter().map(|number| number.1.into())),
            },
            Self::Floats(numbers) => Chunk::Floats(numbers.into()),
            Self::Codes(codes, words) => {
                let mut words = words.into_strings();
                words.shrink_to_fit();
                Chunk::Codes { codes: Packed::of(codes.iter().map(|&code| code.into())), words }
            }
        }
    }
}
