//! JSON objects that are spread over lines, or that wrap their records in an array.

use serde_json::value::RawValue;

use super::documents::{Document, Members, Places, is_whole_value, members};
use super::lines::Objects;
use crate::formats::ReadOptions;
use crate::formats::codecs::Head;
use crate::formats::infer::Header;
use crate::formats::source::Fault;
use crate::log::record::RecordSink;
use crate::words::quoted;

/// Records are looked for in objects that are nested no deeper than this.
const DEEPEST: usize = 3;

pub struct Wrapped(pub ReadOptions);

/// An array of objects.
struct Candidate<'a> {
    name: String,
    array: &'a RawValue,
    /// How many of the event and of the case or time its first object has usual names for.
    usual_names: usize,
}

impl Wrapped {
    /// Whether `head` starts with an object that is no line of JSON Lines.
    pub fn fits(head: &Head) -> bool {
        let (first, second) = (head.first_line(), head.content_lines().nth(1));
        if !first.starts_with('{') {
            return false;
        }
        match serde_json::from_str::<Members>(first) {
            Ok(top) => second.is_none() && Self(head.options.clone()).array(&top).map_or(true, |array| array.is_some()),
            Err(error) if second.is_none() => error.is_eof() && first.contains('['),
            Err(error) => error.is_eof() && (first.ends_with(['{', '[']) || !second.is_some_and(is_whole_value)),
        }
    }

    fn usual_names(&self, object: &Members) -> usize {
        let names: Vec<String> = object.keys().cloned().collect();
        usize::from(Header(&names).names_events(&self.0)) + usize::from(Header(&names).names_cases_or_times())
    }

    fn gather<'a>(&self, object: &Members<'a>, depth: usize, found: &mut Vec<Candidate<'a>>) {
        for (name, &value) in object {
            let inside = value.get().strip_prefix('[').map(str::trim_start).filter(|inside| inside.starts_with('{'));
            let first = inside.and_then(|inside| serde_json::Deserializer::from_str(inside).into_iter().next()?.ok());
            match first {
                Some(first) => {
                    found.push(Candidate { name: name.clone(), array: value, usual_names: self.usual_names(&first) })
                }
                None if depth < DEEPEST => self.gather(&members(value.get()).unwrap_or_default(), depth + 1, found),
                None => {}
            }
        }
    }

    /// The array that holds the records of a document with these members, unless it is a record itself.
    fn array<'a>(&self, top: &Members<'a>) -> Result<Option<&'a RawValue>, Fault> {
        if top.contains_key("ocel:events") || (top.contains_key("objectTypes") && top.contains_key("events")) {
            return Err(Fault::in_file(
                "this is an OCEL log, whose events have no one case; flatten it by one type of object",
            ));
        }
        let mut found = Vec::new();
        self.gather(top, 1, &mut found);
        let most = found.iter().map(|array| array.usual_names).max().unwrap_or(0);
        found.retain(|array| array.usual_names == most && (most == 2 || self.usual_names(top) < 2));
        match &found[..] {
            [one, other, ..] => Err(Fault::in_file(format!(
                "both {} and {} could hold the records; save the one that does as a file of its own",
                quoted(&one.name),
                quoted(&other.name)
            ))),
            _ => Ok(found.first().map(|only| only.array)),
        }
    }
}

impl Document for Wrapped {
    type Parsed<'a> = &'a RawValue;

    fn records<'a>(
        &self,
        document: &'a RawValue,
        places: &mut Places<'a>,
        sink: &mut impl RecordSink,
    ) -> Result<(), Fault> {
        let records: Vec<&RawValue> = match self.array(&members(document.get()).unwrap_or_default())? {
            Some(array) => places.parse(array.get())?.0,
            None => vec![document],
        };
        let mut objects = Objects::default();
        records.into_iter().try_for_each(|record| objects.read(record.get(), places.line_of(record.get()), sink))
    }
}
