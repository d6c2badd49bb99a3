//! Records: what every format is read into.

/// A field's name, numbered by the [`RecordSink`] that will get its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(pub u32);

/// Why a record was refused, and what to do. The reader adds the file and the line.
pub(crate) type Problem = String;

/// Takes records field by field, so that a reader never has to copy one.
pub(crate) trait RecordSink {
    /// The key for the field called `name`.
    fn key(&mut self, name: &str) -> Key;

    /// Starts a case that holds all records up to the next call, in formats that keep a case together.
    /// A case without a name is numbered.
    fn begin_case(&mut self, name: Option<&str>);

    /// Adds a field to the current record.
    fn field(&mut self, key: Key, value: &str) -> Result<(), Problem>;

    /// Counts lines that start no record, and either carry one on or belong to none.
    fn other_lines(&mut self, _count: usize, _carry_on: bool) {}

    /// Completes the record that starts on `line`.
    fn end_record(&mut self, line: u64) -> Result<(), Problem>;
}
