//! The parts of a workbook that its sheets share: their names, the strings, and what each style shows a number as.

use std::io::{Cursor, Read};
use std::sync::LazyLock;

use bytes::Bytes;
use foldhash::HashMap;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use regex::{Captures, Regex};
use zip::ZipArchive;

use crate::formats::codecs::xml::{append_text, attribute, malformed, opening_tags};
use crate::formats::source::{Fault, Text};
use crate::input::{self, check_expansion};
use crate::log::names::Strings;
use crate::log::record::Problem;

/// The number of 1 January 1970 in each of the two date systems.
const EPOCH_FROM_1900: i32 = 25_569;
const EPOCH_FROM_1904: i32 = 24_107;

pub type Archive = ZipArchive<Cursor<Bytes>>;

/// What a style shows a number as. All but the first count days.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    #[default]
    Number,
    Date,
    TimeOfDay,
    Length,
}

pub struct SheetEntry {
    pub name: String,
    pub is_visible: bool,
    pub path: String,
}

pub struct Workbook {
    pub archive: Archive,
    pub sheets: Vec<SheetEntry>,
    pub strings: Strings,
    pub styles: Vec<Shown>,
    pub epoch: i32,
}

pub fn damaged(error: impl std::fmt::Display) -> Fault {
    Fault::in_file(format!(
        "this is a zip archive but no sound xlsx file ({error}); unpack it, or save the sheet again"
    ))
}

/// The part at `path`, which is held to the size that it declares.
fn member<'a>(archive: &'a mut Archive, path: &str) -> Result<impl Read + Send + use<'a>, Fault> {
    let file = archive.by_name(path).map_err(|error| damaged(format!("{path}: {error}")))?;
    let size = file.size();
    Ok(file.take(size + 1))
}

pub fn part_text<'a>(archive: &'a mut Archive, path: &str) -> Result<Text<'a>, Fault> {
    Text::open(member(archive, path)?)
}

fn whole_part(archive: &mut Archive, path: &str) -> Result<String, Fault> {
    input::decoded(member(archive, path)?).and_then(std::io::read_to_string).map_err(damaged)
}

/// A link from one part to another.
struct Relation {
    id: String,
    kind: String,
    path: String,
}

fn relations(archive: &mut Archive, part: &str) -> Result<Vec<Relation>, Fault> {
    let (folder, name) = part.split_at(part.rfind('/').map_or(0, |at| at + 1));
    let relation = |tag: BytesStart| {
        let target = attribute(&tag, "Target")?;
        let path = target.strip_prefix('/').map_or_else(|| format!("{folder}{target}"), str::to_owned);
        Some(Relation {
            id: attribute(&tag, "Id")?.into(),
            kind: attribute(&tag, "Type")?.rsplit('/').next()?.into(),
            path,
        })
    };
    Ok(opening_tags(&whole_part(archive, &format!("{folder}_rels/{name}.rels"))?).filter_map(relation).collect())
}

impl Workbook {
    pub fn open(bytes: Bytes) -> Result<Self, Fault> {
        let packed = bytes.len() as u64;
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let unpacked = archive.decompressed_size().and_then(|size| size.try_into().ok());
        check_expansion(unpacked.unwrap_or(0), packed).map_err(Fault::Io)?;
        let main = relations(&mut archive, "")?.into_iter().find(|relation| relation.kind == "officeDocument");
        let main = main.ok_or_else(|| damaged("it has no workbook"))?.path;
        let (links, text) = (relations(&mut archive, &main)?, whole_part(&mut archive, &main)?);
        let sheet = |tag: BytesStart| {
            let id = attribute(&tag, "id").filter(|_| tag.local_name().as_ref() == "sheet")?;
            Some(SheetEntry {
                name: attribute(&tag, "name")?.into(),
                is_visible: attribute(&tag, "state").is_none_or(|state| state == "visible"),
                path: links.iter().find(|link| link.id == id && link.kind == "worksheet")?.path.clone(),
            })
        };
        // Some programs write a part under its usual name and do not link to it.
        let mut linked = |kind: &str| {
            let path =
                links.iter().find(|link| link.kind == kind).map_or(format!("xl/{kind}.xml"), |link| link.path.clone());
            if archive.index_for_name(&path).is_some() { whole_part(&mut archive, &path) } else { Ok(String::new()) }
        };
        let is_from_1904 =
            opening_tags(&text).any(|tag| matches!(attribute(&tag, "date1904").as_deref(), Some("1" | "true")));
        Ok(Self {
            sheets: opening_tags(&text).filter_map(sheet).collect(),
            strings: shared_strings(&linked("sharedStrings")?).map_err(damaged)?,
            styles: styles(&linked("styles")?),
            epoch: if is_from_1904 { EPOCH_FROM_1904 } else { EPOCH_FROM_1900 },
            archive,
        })
    }
}

fn shared_strings(xml: &str) -> Result<Strings, Problem> {
    let (mut reader, mut strings, mut text) = (Reader::from_str(xml), Strings::default(), String::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().map_err(malformed)? {
            Event::Start(tag) if tag.local_name().as_ref() == "si" => {
                read_value(&mut reader, &mut text)?;
                strings.push(&text);
            }
            Event::Eof => return Ok(strings),
            _ => {}
        }
    }
}

/// Reads to the end of a cell or a shared string, and puts its value in `text`. True if it has a formula.
#[inline]
pub fn read_value(reader: &mut Reader<&[u8]>, text: &mut String) -> Result<bool, Problem> {
    let (mut depth, mut in_value, mut has_formula) = (1, false, false);
    text.clear();
    while depth > 0 {
        match reader.read_event().map_err(malformed)? {
            // A guide to pronunciation has text too.
            Event::Start(tag) if tag.local_name().as_ref() == "rPh" => {
                _ = reader.read_to_end(tag.name()).map_err(malformed)?
            }
            Event::Start(tag) => {
                (depth, in_value) = (depth + 1, matches!(tag.local_name().as_ref(), "v" | "t"));
                has_formula |= tag.local_name().as_ref() == "f";
            }
            Event::End(_) => (depth, in_value) = (depth - 1, false),
            Event::Eof => return Err("a cell is not closed".to_owned()),
            other if in_value => append_text(&other, text)?,
            _ => {}
        }
    }
    if text.contains("_x") {
        static ESCAPE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("_x([0-9A-Fa-f]{4})_").expect("the pattern is sound"));
        let letter = |found: &Captures| {
            u32::from_str_radix(&found[1], 16).ok().and_then(char::from_u32).unwrap_or('\u{fffd}').to_string()
        };
        *text = ESCAPE.replace_all(text, letter).into_owned();
    }
    Ok(has_formula)
}

fn styles(xml: &str) -> Vec<Shown> {
    let named = |name: &'static str| move |tag: &BytesStart| tag.local_name().as_ref() == name;
    let id = |tag: &BytesStart| attribute(tag, "numFmtId").and_then(|id| id.parse::<u32>().ok()).unwrap_or(0);
    let own = opening_tags(xml).take_while(|tag| !named("cellXfs")(tag)).filter(named("numFmt"));
    let own: HashMap<u32, Shown> =
        own.filter_map(|tag| Some((id(&tag), shown_by(&attribute(&tag, "formatCode")?)))).collect();
    // The built-in formats are those of ECMA-376, part 1, section 18.8.30.
    let shown = |id: u32| match id {
        _ if own.contains_key(&id) => own[&id],
        18..=21 | 45 | 47 => Shown::TimeOfDay,
        14..=17 | 22 | 27..=36 | 50..=58 => Shown::Date,
        46 => Shown::Length,
        _ => Shown::Number,
    };
    opening_tags(xml).skip_while(|tag| !named("cellXfs")(tag)).filter(named("xf")).map(|tag| shown(id(&tag))).collect()
}

fn shown_by(format_code: &str) -> Shown {
    static LITERAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(\[[hms]+\])|"[^"]*"|[\\_*].|\[[^\]]*\]|;.*"#).expect("the pattern is sound"));
    match LITERAL.replace_all(&format_code.to_lowercase(), "$1") {
        code if code.contains('[') => Shown::Length,
        code if code.contains(['d', 'y']) => Shown::Date,
        code if code.contains(['h', 's']) => Shown::TimeOfDay,
        code if code.contains('m') => Shown::Date,
        _ => Shown::Number,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_letters_outside_literals_make_a_format_one_of_time() {
        let formats = ["General", r#"0.0" days""#, r"[Red]0\h", "[$-409]d-mmm-yy;@", "mmm", "h:mm AM/PM", "[h]:mm"];
        let [number, date] = [Shown::Number, Shown::Date];
        assert_eq!(formats.map(shown_by), [number, number, number, date, date, Shown::TimeOfDay, Shown::Length]);
    }
}
