//! One line of a rule file, as tokens.

use super::mistake::{Mistake, Place};
use crate::words::quoted_length;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, name, number or sign.
    Bare,
    /// A name in backticks.
    Name,
    /// Text in double quotes.
    Text,
    /// A regular expression between slashes.
    Pattern,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// Without its quotes.
    pub text: &'a str,
    pub place: Place,
}

pub(super) struct Line<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    end: Place,
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || "_.:-".contains(c)
}

impl<'a> Line<'a> {
    pub fn new(number: usize, text: &'a str) -> Result<Self, Mistake> {
        let (mut tokens, mut rest) = (Vec::<Token>::new(), text.trim_start());
        while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
            let start = text.len() - rest.len();
            let place = |length: usize| Place { line: number, start, end: start + length };
            let kind = match first {
                '`' => Kind::Name,
                '"' => Kind::Text,
                '/' => Kind::Pattern,
                _ => Kind::Bare,
            };
            let length = match first {
                _ if kind != Kind::Bare => quoted_length(rest).ok_or_else(|| {
                    Mistake::new(place(rest.len()), "this is not closed", format!("end it with {first}"))
                })?,
                '<' | '>' if rest[1..].starts_with('=') => 2,
                _ if is_in_word(first) => rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            let inside = if kind == Kind::Bare { &rest[..length] } else { &rest[1..length - 1] };
            tokens.push(Token { kind, text: inside, place: place(length) });
            rest = rest[length..].trim_start();
        }
        let end = tokens.last().map_or(0, |last| last.place.end);
        Ok(Self { tokens, next: 0, end: Place { line: number, start: end, end } })
    }

    pub fn is_done(&self) -> bool {
        self.next == self.tokens.len()
    }

    /// Whether the token that is `ahead` of the next one is `word`.
    pub fn sees(&self, ahead: usize, word: &str) -> bool {
        self.tokens.get(self.next + ahead).is_some_and(|token| token.kind == Kind::Bare && token.text == word)
    }

    /// Moves past `words` if they come next.
    pub fn eat(&mut self, words: &str) -> bool {
        let found = words.split(' ').enumerate().all(|(ahead, word)| self.sees(ahead, word));
        self.next += if found { words.split(' ').count() } else { 0 };
        found
    }

    pub fn place(&self) -> Place {
        self.tokens.get(self.next).map_or(self.end, |token| token.place)
    }

    /// Moves past whichever of `choices` comes next.
    pub fn choose(&mut self, choices: &[&'static str]) -> Result<&'static str, Mistake> {
        choices.iter().copied().find(|choice| self.eat(choice)).ok_or_else(|| {
            let listed: Vec<String> = choices.iter().map(|choice| format!("`{choice}`")).collect();
            let found = self.tokens.get(self.next).map_or("", |token| token.text);
            let words = choices
                .iter()
                .copied()
                .filter(|choice| choice.starts_with(char::is_alphabetic) && found.starts_with(char::is_alphabetic));
            self.expected(&listed.join(" or ")).or_spelling(found, words)
        })
    }

    /// The next token, if it is of this `kind`.
    pub fn take(&mut self, kind: Kind) -> Option<Token<'a>> {
        let token = *self.tokens.get(self.next).filter(|token| token.kind == kind)?;
        self.next += 1;
        Some(token)
    }

    /// The next token, which must be the name of `what`.
    pub fn name(&mut self, what: &str) -> Result<Token<'a>, Mistake> {
        let is_word = self.tokens.get(self.next).is_some_and(|token| token.text.starts_with(is_in_word));
        let name = self.take(Kind::Name).or_else(|| if is_word { self.take(Kind::Bare) } else { None });
        name.ok_or_else(|| self.expected(&format!("the name of {what}")))
    }

    /// One or more items with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Mistake>) -> Result<Vec<T>, Mistake> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn expected(&self, what: &str) -> Mistake {
        let problem = if self.is_done() { "the line stops too soon" } else { "this does not fit here" };
        Mistake::new(self.place(), problem, format!("expected {what}"))
    }

    pub fn end(&self) -> Result<(), Mistake> {
        if self.is_done() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }
}
