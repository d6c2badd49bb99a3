//! The ways of naming events that an XES file declares.

use crate::formats::codecs::xml::{attribute, opening_tags};
use crate::log::record::Problem;
use crate::words::quoted;

/// Each classifier's name, and its keys as written.
#[derive(Clone)]
pub struct Classifiers(Vec<(String, String)>);

impl Classifiers {
    /// Reads those before the first trace. Faults in the XML are left for the parser to report.
    pub fn declared_in(head: &str) -> Self {
        let classifiers = opening_tags(head).take_while(|tag| tag.local_name().as_ref() != "trace").filter(|tag| {
            tag.local_name().as_ref() == "classifier" && attribute(tag, "scope").as_deref() != Some("trace")
        });
        Self(
            classifiers
                .filter_map(|tag| Some((attribute(&tag, "name")?.into(), attribute(&tag, "keys")?.into())))
                .collect(),
        )
    }

    /// Their names in a list, if there are any.
    pub fn list(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.iter().map(|(name, _)| quoted(name)).collect::<Vec<_>>().join(", "))
    }

    /// The keys of the classifier called `name`, given the `fields` that events have.
    pub fn keys(&self, name: &str, fields: &[String]) -> Result<Vec<String>, Problem> {
        let (_, keys) = self.0.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let others = self.list().unwrap_or_else(|| "none, so use ⟨event⟩".to_owned());
            format!("there is no classifier {}; the file has {others}", quoted(name))
        })?;
        // The standard puts a key with spaces in single quotes, but older files leave it bare.
        let (mut rest, mut found) = (keys.trim(), Vec::new());
        while !rest.is_empty() {
            let known = fields.iter().filter(|field| {
                !field.is_empty()
                    && rest.strip_prefix(*field).is_some_and(|after| after.is_empty() || after.starts_with(' '))
            });
            let (key, after) = match (rest.strip_prefix('\''), known.map(String::len).max()) {
                (Some(inside), _) => inside.split_once('\'').unwrap_or((inside, "")),
                (None, Some(length)) => rest.split_at(length),
                (None, None) => rest.split_once(' ').unwrap_or((rest, "")),
            };
            found.push(key.to_owned());
            rest = after.trim_start();
        }
        Ok(found)
    }
}
