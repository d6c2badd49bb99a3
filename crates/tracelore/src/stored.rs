//! The files that users keep: JSON that starts by naming its format and version.

use std::io::{self, Read, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, Result, input};

/// One kind of file.
pub(crate) struct Envelope {
    pub kind: &'static str,
    /// Each turns the JSON of one version into that of the next, starting from version 1.
    pub migrations: &'static [fn(&mut Map<String, Value>)],
}

/// The part that every version has.
#[derive(Deserialize)]
struct Preamble {
    format: String,
    version: u64,
}

#[derive(Serialize)]
struct Whole<T> {
    format: String,
    version: u64,
    #[serde(flatten)]
    contents: T,
}

/// Whether `text` starts as a file of any kind does.
pub(crate) fn is_stored(text: &str) -> bool {
    text.starts_with(r#"{"format":"tracelore-"#)
}

impl Envelope {
    fn format(&self) -> String {
        format!("tracelore-{}", self.kind)
    }

    fn version(&self) -> u64 {
        self.migrations.len() as u64 + 1
    }

    /// The contents of a file of this or an earlier `version`.
    fn contents<T: DeserializeOwned>(&self, json: &[u8], version: u64) -> serde_json::Result<T> {
        if version == self.version() {
            return serde_json::from_slice(json);
        }
        let mut object = serde_json::from_slice(json)?;
        self.migrations[version as usize - 1..].iter().for_each(|migrate| migrate(&mut object));
        serde_json::from_value(Value::Object(object))
    }

    pub fn write(&self, contents: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, &Whole { format: self.format(), version: self.version(), contents })?;
        writeln!(out)
    }

    fn is_named_in(&self, json: &[u8]) -> bool {
        memchr::memmem::find(json, format!("\"{}\"", self.format()).as_bytes()).is_some()
    }

    /// Whether `path` is a file of this kind. A pipe is not looked at, since that would use it up.
    pub fn is_at(&self, path: &Path) -> bool {
        let mut head = Vec::new();
        let read = |file| input::decoded(file)?.take(64).read_to_end(&mut head);
        path.is_file() && std::fs::File::open(path).and_then(read).is_ok() && self.is_named_in(&head)
    }

    /// Parses the file `name`. `check` gives None if the parts of its contents do not fit together.
    pub fn read<T: DeserializeOwned, U>(
        &self,
        name: &str,
        json: &[u8],
        check: impl FnOnce(T) -> Option<U>,
    ) -> Result<U> {
        let (Self { kind, .. }, newest) = (self, self.version());
        let refuse = |problem: String| Error::Model { file: name.to_owned(), problem };
        let damaged =
            |reason: String| refuse(format!("the {kind} file is damaged ({reason}); restore it, or learn it again"));
        if !self.is_named_in(json) {
            return Err(refuse(format!("this is not a Tracelore {kind}; learn one from a log first")));
        }
        let Preamble { format, version } = serde_json::from_slice(json).map_err(|error| damaged(error.to_string()))?;
        if version > newest {
            return Err(refuse(format!(
                "the {kind} file has version {version}, and this release reads up to {newest}; use a newer Tracelore"
            )));
        }
        let misfit = || damaged("its parts do not fit together".to_owned());
        if format != self.format() || version == 0 {
            return Err(misfit());
        }
        check(self.contents(json, version).map_err(|error| damaged(error.to_string()))?).ok_or_else(misfit)
    }
}
