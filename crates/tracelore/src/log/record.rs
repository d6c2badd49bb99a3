//! Records: what every format is read into.

use super::decimal::Decimal;
use super::times::time_text;
use super::unit::DAY;
use super::{Clock, Unit, Value};

/// A field's name, numbered by the [`RecordSink`] that will get its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(pub u32);

/// Why a record was refused, and what to do. The reader adds the file and the line.
pub(crate) type Problem = String;

/// A value from a format that has types.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Typed {
    Whole(i64),
    Float(f64),
    /// A time since 1970, in seconds with so many `decimals`. Without an `offset` in minutes it is local.
    Moment {
        ticks: i64,
        decimals: u8,
        offset: Option<i16>,
    },
    /// Days since 1970.
    Date(i32),
    /// A length of time.
    Seconds(Decimal),
}

impl Typed {
    pub fn to_text(self) -> String {
        let mut text = String::new();
        self.append_to(&mut text);
        text
    }

    /// Adds the value to `out` as a CSV file would have it.
    #[inline]
    pub fn append_to(self, out: &mut String) {
        let moment =
            |ticks, decimals, offset| time_text(Clock::Calendar, Unit { decimals, seconds: true }, ticks, offset);
        match self {
            Self::Whole(number) => Value::whole(number).append_to(out),
            Self::Float(number) => Value::Float(number).append_to(out),
            Self::Moment { ticks, decimals, offset } => *out += &moment(ticks, decimals, offset),
            Self::Date(days) => *out += moment(i64::from(days) * DAY, 0, None).trim_end_matches("T00:00:00"),
            Self::Seconds(Decimal { digits, decimals }) => Value::Decimal { digits, decimals }.append_to(out),
        }
    }
}

/// Takes records field by field, so that a reader never has to copy one.
pub(crate) trait RecordSink {
    /// The key for the field called `name`.
    fn key(&mut self, name: &str) -> Key;

    /// Starts a case that holds all records up to the next call, in formats that keep a case together.
    /// A case without a name is numbered.
    fn begin_case(&mut self, _name: Option<&str>) {}

    /// Adds a field to the current record.
    fn field(&mut self, key: Key, value: &str) -> Result<(), Problem>;

    /// The same for a value that has a type.
    fn typed(&mut self, key: Key, value: Typed) -> Result<(), Problem> {
        self.field(key, &value.to_text())
    }

    /// Whether the values of a field are of any use. A reader may skip the others.
    fn heeds(&self, _key: Key) -> bool {
        true
    }

    /// Counts lines that start no record, and either carry one on or belong to none.
    fn other_lines(&mut self, _count: usize, _carry_on: bool) {}

    /// Completes the record that starts on `line`.
    fn end_record(&mut self, line: u64) -> Result<(), Problem>;
}
