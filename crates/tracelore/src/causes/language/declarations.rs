//! The statements above the first rule, which describe the log.

use regex::Regex;

use super::Reader;
use super::mistake::Mistake;
use super::tokens::{Kind, Line, Token};
use crate::causes::rules::{Field, RecordType, TimeStyle};

const STATEMENTS: &[&str] =
    &["about", "record", "every record", "type is", "time is", "case is", "compare by", "recognise by", "when"];

impl Reader {
    pub(super) fn declaration(&mut self, line: &mut Line) -> Result<(), Mistake> {
        let text = |line: &mut Line| {
            line.take(Kind::Text).map(|token| token.text.to_owned()).ok_or_else(|| line.expected("text in quotes"))
        };
        match line.choose(STATEMENTS)? {
            "about" => self.rules.about = text(line)?,
            "every record" => {
                let (fields, pattern) = self.contents(line)?;
                self.bound.extend(fields.iter().map(|field| field.slot));
                self.rules.common.fields.extend(fields);
                self.rules.common.pattern = pattern.or(self.rules.common.pattern.take());
            }
            "record" => self.record(line)?,
            "type is" => self.rules.type_field = Some(line.name("a field")?.text.to_owned()),
            "time is" => {
                self.rules.time_field = Some(line.name("a field")?.text.to_owned());
                self.rules.time_style = match () {
                    () if line.is_done() => TimeStyle::Usual,
                    () if line.choose(&["in seconds", "as"])? == "as" => TimeStyle::Formatted(text(line)?),
                    () => TimeStyle::Seconds,
                };
            }
            "case is" => self.default_case = Some(self.term(line)?),
            "compare by" => {
                let name = line.name("a field")?;
                self.bound_slot(name.text, name.place)?;
                self.rules.compare_by = Some(name.text.to_owned());
            }
            _ => {
                for name in line.list(|line| line.name("a type of record"))? {
                    let kind = self.declared_type(name)?;
                    self.rules.types[kind].is_sign = true;
                }
            }
        }
        Ok(())
    }

    fn record(&mut self, line: &mut Line) -> Result<(), Mistake> {
        let names = line.list(|line| line.name("a type of record"))?;
        let (fields, pattern) = if line.is_done() { (Vec::new(), None) } else { self.contents(line)? };
        for name in names {
            let index = self.rules.type_named(name.text).unwrap_or_else(|| {
                self.rules.types.push(RecordType { name: name.text.to_owned(), ..RecordType::default() });
                self.rules.types.len() - 1
            });
            let kind = &mut self.rules.types[index];
            if pattern.is_some() && kind.pattern.is_some() {
                return Err(Mistake::new(name.place, "this type has a pattern already", "give this one another name"));
            }
            kind.fields.extend(fields.iter().cloned());
            kind.pattern = pattern.clone().or(kind.pattern.take());
        }
        Ok(())
    }

    /// The fields that are listed, or a pattern with a field for each of its named groups.
    fn contents(&mut self, line: &mut Line) -> Result<(Vec<Field>, Option<Regex>), Mistake> {
        let verb = line.choose(&["has", "may have", "matches"])?;
        if verb != "matches" {
            let field =
                |name: Token| Field { slot: self.slot(name.text), is_required: verb == "has", place: name.place };
            return Ok((line.list(|line| line.name("a field"))?.into_iter().map(field).collect(), None));
        }
        let Token { text, place, .. } = line.take(Kind::Pattern).ok_or_else(|| line.expected("a /pattern/"))?;
        let pattern = Regex::new(text).map_err(|error| {
            let reason = error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
            Mistake::new(place, "this is not a regular expression", reason)
        })?;
        let groups = pattern.capture_names().flatten();
        Ok((groups.map(|name| Field { slot: self.slot(name), is_required: false, place }).collect(), Some(pattern)))
    }

    pub(super) fn declared_type(&self, name: Token) -> Result<usize, Mistake> {
        self.rules.type_named(name.text).ok_or_else(|| {
            let advice = format!("declare it above the rules, with `record {}`", name.text);
            Mistake::new(name.place, format!("no type of record is called `{}`", name.text), advice)
                .or_spelling(name.text, self.rules.types.iter().map(|kind| kind.name.as_str()))
        })
    }
}
