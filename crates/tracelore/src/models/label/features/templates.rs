//! Which values near an event make up a feature, and CRF++'s notation for that.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::sheet::Field;
use crate::input::read_text;
use crate::log::{Format, Log};
use crate::words::quoted;
use crate::{Error, Result};

pub(in crate::models::label) const MAX_OFFSET: usize = 50;
const MAX_TEMPLATES: usize = 1000;

/// A family of features: one for each combination of the values of some fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(in crate::models::label) struct Template {
    /// The text before, between and after the values in a feature's name.
    pub texts: Vec<String>,
    pub fields: Vec<usize>,
    /// Where to look, as an offset for each field. With several placements, a feature is the same at any of them.
    pub placements: Vec<Vec<i32>>,
}

impl Template {
    /// Named after its `cells`, each a field and an offset. With none, it is the feature `name` that is always there.
    pub fn of(cells: &[(usize, i32)], fields: &[Field], name: &str) -> Self {
        let text = |(at, &(field, offset)): (usize, &(usize, i32))| {
            format!("{}{}[{offset}]=", if at == 0 { "" } else { " & " }, fields[field])
        };
        let texts = cells.iter().enumerate().map(text).chain([name.to_owned()]).collect();
        let (fields, offsets) = cells.iter().copied().unzip();
        Self { texts, fields, placements: vec![offsets] }
    }

    pub fn is_sound(&self, field_count: usize) -> bool {
        let fits = |offsets: &Vec<i32>| {
            offsets.len() == self.fields.len()
                && offsets.iter().all(|offset| offset.unsigned_abs() as usize <= MAX_OFFSET)
        };
        self.texts.len() == self.fields.len() + 1
            && self.fields.iter().all(|&field| field < field_count)
            && !self.placements.is_empty()
            && self.placements.iter().all(fits)
    }
}

/// Feature templates in CRF++'s notation.
///
/// A line such as `U05:%x[-1,0]/%x[0,0]` makes a feature of the values at those rows and columns. Rows count from the
/// event. A column is a number, with 0 for the event, or `event`, `delay` or an attribute's name. A line that starts with
/// `B` ties the feature to the label before, and `B` alone makes the transitions between labels.
#[derive(Clone, Debug)]
pub struct Templates {
    name: String,
    lines: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    number: u64,
    is_paired: bool,
    texts: Vec<String>,
    /// Each offset and column.
    cells: Vec<(i32, String)>,
}

fn parse_line(number: u64, line: &str) -> Result<Line, String> {
    if !line.starts_with(['U', 'u', 'B', 'b']) {
        return Err(format!("{} is no template; each starts with U or B, as in U01:%x[-1,0]", quoted(line)));
    }
    let mut parts = line.split("%x[");
    let (mut texts, mut cells) = (Vec::from_iter(parts.next().map(str::to_owned)), Vec::new());
    for part in parts {
        let cell = part.split_once(']').and_then(|(inside, after)| {
            let (row, column) = inside.split_once(',')?;
            let offset =
                row.trim().parse::<i32>().ok().filter(|offset| offset.unsigned_abs() as usize <= MAX_OFFSET)?;
            texts.push(after.to_owned());
            Some((offset, column.trim().to_owned()))
        });
        cells.push(
            cell.ok_or(format!("write each value as %x[ROW,COLUMN], with a row from -{MAX_OFFSET} to {MAX_OFFSET}"))?,
        );
    }
    match texts.iter().find(|text| text.contains('%')) {
        Some(text) => Err(format!("{} is not understood; the only macro is %x[ROW,COLUMN]", quoted(text))),
        None => Ok(Line { number, is_paired: line.starts_with(['B', 'b']), texts, cells }),
    }
}

impl Templates {
    /// Reads a template file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or has a mistake.
    pub fn load(path: &Path) -> Result<Self> {
        let (name, text) = read_text(path)?;
        Self::parse(&name, &text)
    }

    /// Reads the text of a template file. `name` appears in messages.
    ///
    /// # Errors
    ///
    /// `Error::Input`, with the line of the first mistake.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let mut templates = Self { name: name.to_owned(), lines: Vec::new() };
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if !line.is_empty() && !line.starts_with('#') {
                templates
                    .lines
                    .push(parse_line(number, line).map_err(|problem| templates.mistake(Some(number), problem))?);
            }
        }
        if !templates.lines.iter().any(|line| !line.is_paired) || templates.lines.len() > MAX_TEMPLATES {
            return Err(
                templates.mistake(None, format!("there must be a U template, and at most {MAX_TEMPLATES} in all"))
            );
        }
        Ok(templates)
    }

    fn mistake(&self, line: Option<u64>, problem: String) -> Error {
        Error::Input { file: self.name.clone(), line, problem }
    }

    /// The fields of `log` that are used, and the unary and the paired templates over them.
    pub(in crate::models::label) fn resolve(&self, log: &Log, label: &str) -> Result<(Vec<Field>, [Vec<Template>; 2])> {
        let (mut fields, mut all) = (Vec::new(), [Vec::<Template>::new(), Vec::new()]);
        for line in &self.lines {
            let mut template = Template { texts: line.texts.clone(), ..Template::default() };
            for (_, column) in &line.cells {
                let field = field_of(log, column, label).map_err(|problem| self.mistake(Some(line.number), problem))?;
                template.fields.push(fields.iter().position(|known| *known == field).unwrap_or(fields.len()));
                fields.extend((!fields.contains(&field)).then_some(field));
            }
            // As in CRF++, templates that spell their features alike share them.
            let family = &mut all[usize::from(line.is_paired)];
            let is_alike = |other: &Template| other.texts == template.texts && other.fields == template.fields;
            let place = family.iter().position(is_alike).unwrap_or(family.len());
            family.extend((place == family.len()).then_some(template));
            family[place].placements.push(line.cells.iter().map(|&(offset, _)| offset).collect());
        }
        Ok((fields, all))
    }
}

fn field_of(log: &Log, column: &str, label: &str) -> Result<Field, String> {
    let is_conll = log.reading().is_some_and(|reading| reading.format == Format::Conll);
    let attribute = log.attribute_index(column).ok().and_then(|index| log.attribute_names().nth(index));
    match (column, attribute) {
        ("0" | "event", _) => Ok(Field::Event),
        (_, Some(name)) if name == label => {
            Err(format!("column {} holds the labels, which cannot be a feature", quoted(column)))
        }
        (_, Some(name)) => Ok(Field::Attribute(name.to_owned())),
        ("delay", None) if log.clock().is_some() => Ok(Field::Delay),
        _ if is_conll => Err(format!("the log has no column {}; they count from 0", quoted(column))),
        _ => {
            let delay = log.clock().map(|_| "delay");
            let names = ["event"].into_iter().chain(delay).chain(log.attribute_names().filter(|name| *name != label));
            Err(format!(
                "the log has no column {}; name one of {}",
                quoted(column),
                names.take(30).collect::<Vec<_>>().join(", ")
            ))
        }
    }
}
