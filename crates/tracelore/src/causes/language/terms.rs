//! Values: names, numbers, and text with names in braces.

use super::Reader;
use super::mistake::{Mistake, Place};
use super::tokens::{Kind, Line, Token};
use crate::causes::rules::{Piece, Term};
use crate::log::decimal::Decimal;

impl Reader {
    pub(super) fn term(&self, line: &mut Line) -> Result<Term, Mistake> {
        let mut alternatives = Vec::new();
        while alternatives.is_empty() || line.eat("or") {
            alternatives.push(match line.take(Kind::Text) {
                Some(text) => self.template(text)?,
                None => match line.name("a field, or text in quotes")? {
                    Token { kind: Kind::Bare, text, .. } if Decimal::parse(text).is_some() => {
                        vec![Piece::Text(text.to_owned())]
                    }
                    name => vec![Piece::Slot(self.bound_slot(name.text, name.place)?)],
                },
            });
        }
        Ok(Term(alternatives))
    }

    /// A backslash makes the next character plain text.
    pub(super) fn template(&self, token: Token) -> Result<Vec<Piece>, Mistake> {
        let (mut pieces, mut rest) = (Vec::new(), token.text);
        while !rest.is_empty() {
            let (piece, length) = if let Some(inside) = rest.strip_prefix('{') {
                let unclosed = || Mistake::new(token.place, "a brace is not closed", "close it, or write \\{");
                let (name, start) = (inside.split_once('}').ok_or_else(unclosed)?.0, token.place.end - rest.len());
                let place = Place { start, end: start + name.len(), ..token.place };
                (Piece::Slot(self.bound_slot(name, place)?), name.len() + 2)
            } else if let Some(plain) = rest.strip_prefix('\\').and_then(|after| after.chars().next()) {
                (Piece::Text(plain.into()), 1 + plain.len_utf8())
            } else {
                let length = rest.find(['{', '\\']).unwrap_or(rest.len());
                (Piece::Text(rest[..length].to_owned()), length)
            };
            pieces.push(piece);
            rest = &rest[length..];
        }
        Ok(pieces)
    }

    pub(super) fn bound_slot(&self, name: &str, place: Place) -> Result<usize, Mistake> {
        let names = || self.bound.iter().map(|&slot| self.rules.slots[slot].as_str());
        names().position(|bound| bound == name).map(|at| self.bound[at]).ok_or_else(|| {
            let advice =
                "declare it as a field of the record, bind it with `giving` above, or put plain text in quotes";
            Mistake::new(place, format!("`{name}` is not bound here"), advice).or_spelling(name, names())
        })
    }
}
