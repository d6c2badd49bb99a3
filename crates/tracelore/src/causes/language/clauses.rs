//! A rule: its trigger, and the lines below it.

use super::Reader;
use super::mistake::{Mistake, Place};
use super::tokens::{Kind, Line};
use crate::causes::rules::{Action, Clause, Piece, Premise, Rule, Term, Test};
use crate::log::decimal::Decimal;
use crate::log::unit::parse_duration;
use crate::log::{LinkKind, Marks};

const VERBS: &[&str] =
    &["if", "do", "involve", "mark", "maybe", "take", "read", "peek", "after", "put", "add", "drop", "when"];

impl Reader {
    fn rule(&mut self) -> &mut Rule {
        self.rules.rules.last_mut().expect("clauses are read only after a trigger")
    }

    pub(super) fn begin_rule(&mut self, line: &mut Line) -> Result<(), Mistake> {
        self.trigger = line.place();
        self.bound = self.rules.common.fields.iter().map(|field| field.slot).collect();
        for name in line.list(|line| line.name("a type of record"))? {
            let index = self.declared_type(name)?;
            let is_guarded = |&rule: &usize| {
                let clauses = self.rules.rules.get(rule).map(|rule| &rule.clauses);
                clauses.is_none_or(|clauses| clauses.iter().any(|clause| matches!(clause, Clause::If { .. })))
            };
            if !self.rules.types[index].rules.iter().all(is_guarded) {
                let problem = format!("a rule above has no `if`, and takes every `{}` before this one can", name.text);
                return Err(Mistake::new(name.place, problem, "move this rule above that one, or join the two"));
            }
            let kind = &mut self.rules.types[index];
            kind.rules.push(self.rules.rules.len());
            self.bound.extend(kind.fields.iter().map(|field| field.slot));
        }
        self.rules.rules.push(Rule { line: self.trigger.line + 1, ..Rule::default() });
        Ok(())
    }

    pub(super) fn end_rule(&self) -> Result<(), Mistake> {
        match self.rules.rules.last() {
            Some(Rule { action: None, marks, involves, .. }) if *marks != Marks::default() || !involves.is_empty() => {
                Err(Mistake::new(self.trigger, "this rule describes an action but makes none", "add `do NAME`"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn clause(&mut self, line: &mut Line) -> Result<(), Mistake> {
        let place = line.place();
        let clause = match line.choose(VERBS)? {
            "if" => return self.guard(line, place),
            "do" => return self.action(line, place),
            "involve" => return line.list(|line| self.term(line)).map(|terms| self.rule().involves.extend(terms)),
            "mark" => {
                let (passive, marks) = (line.choose(&["passive", "key moment"])? == "passive", &mut self.rule().marks);
                *(if passive { &mut marks.passive } else { &mut marks.key_moment }) = true;
                return Ok(());
            }
            "maybe" => {
                let verb = line.choose(&["take", "read"])?;
                Clause::Need(Premise { optional: true, ..self.premise(line, verb)? })
            }
            verb @ ("put" | "add") => self.production(line, verb == "put")?,
            "drop" if !line.sees(1, "(") && line.eat("all") => {
                Clause::DropAll(self.relation(line.name("a fact")?, false))
            }
            "drop" => Clause::Drop(self.fact(line, false)?),
            verb => Clause::Need(self.premise(line, verb)?),
        };
        self.rule().clauses.push(clause);
        Ok(())
    }

    fn guard(&mut self, line: &mut Line, place: Place) -> Result<(), Mistake> {
        let only_looks =
            |clause: &Clause| matches!(clause, Clause::If { .. } | Clause::Need(Premise { link: None, .. }));
        if !self.rule().clauses.iter().all(only_looks) {
            let advice = "move it up, and get any value that it tests with `peek`";
            return Err(Mistake::new(place, "an `if` cannot follow a line that uses or changes facts", advice));
        }
        loop {
            let (test, wanted) = self.test(line)?;
            self.rule().clauses.push(Clause::If { test, wanted });
            if !line.eat("and") {
                return Ok(());
            }
        }
    }

    fn test(&mut self, line: &mut Line) -> Result<(Test, bool), Mistake> {
        if line.sees(1, "(") {
            let fact = self.fact(line, false)?;
            return Ok((Test::Holds(fact), line.choose(&["is present", "is missing"])? == "is present"));
        }
        let left = self.term(line)?;
        Ok(match line.choose(&["is present", "is missing", "is not", "is", "<=", ">=", "<", ">"])? {
            words @ ("is present" | "is missing") => (Test::Present(left), words == "is present"),
            words @ ("is" | "is not") => {
                let others =
                    if line.eat("one of") { line.list(|line| self.term(line))? } else { vec![self.term(line)?] };
                if others.iter().any(|other| other.0.len() > 1) {
                    return Err(Mistake::new(line.place(), "`or` gives no choice here", "write `is one of A, B`"));
                }
                (Test::OneOf(left, others), words == "is")
            }
            sign => {
                let right = self.term(line)?;
                let (low, high) = if sign.starts_with('<') { (left, right) } else { (right, left) };
                (Test::Less { low, high, or_equal: sign.ends_with('=') }, true)
            }
        })
    }

    fn action(&mut self, line: &mut Line, place: Place) -> Result<(), Mistake> {
        let name = match line.take(Kind::Text) {
            Some(text) => self.template(text)?,
            None => vec![Piece::Text(line.name("an action")?.text.to_owned())],
        };
        let case = if line.eat("by") { Some(self.term(line)?) } else { self.default_case.clone() };
        let case = case.ok_or_else(|| {
            Mistake::new(place, "this action belongs to no case", "add `by FIELD`, or `case is FIELD` above the rules")
        })?;
        match self.rule().action.replace(Action { name: Term(vec![name]), case }) {
            Some(_) => Err(Mistake::new(place, "a rule makes one action at most", "remove one `do`")),
            None => Ok(()),
        }
    }

    fn premise(&mut self, line: &mut Line, verb: &str) -> Result<Premise, Mistake> {
        let link = match verb {
            "peek" => None,
            "after" => Some(LinkKind::Continuity),
            _ => Some(LinkKind::Cause),
        };
        let [every, inferred] =
            ["every", "inferred"].map(|word| link.is_some() && !line.sees(1, "(") && line.eat(word));
        let fact = self.fact(line, false)?;
        let binding = |line: &mut Line| {
            let value = line.name("a value")?;
            let name = if line.eat("as") { line.name("the value in this rule")? } else { value };
            let slot = self.slot(name.text);
            if self.bound.contains(&slot) {
                let advice = format!("give it another name, as in `giving {0} as earlier_{0}`", value.text);
                return Err(Mistake::new(name.place, format!("`{}` is bound already", name.text), advice));
            }
            self.bound.push(slot);
            Ok((self.value(fact.relation, value, false), slot))
        };
        let giving = if line.eat("giving") { line.list(binding)? } else { Vec::new() };
        let optional = link != Some(LinkKind::Cause);
        Ok(Premise { fact, link, consumes: verb == "take", every, optional, inferred, giving })
    }

    fn production(&mut self, line: &mut Line, replaces: bool) -> Result<Clause, Mistake> {
        let fact = self.fact(line, true)?;
        let value = |line: &mut Line| {
            let is_renamed = ["as", "or"].iter().any(|word| line.sees(1, word));
            let (term, name) = if is_renamed {
                let term = self.term(line)?;
                line.choose(&["as"])?;
                (term, line.name("the value")?)
            } else {
                let name = line.name("a field")?;
                (Term(vec![vec![Piece::Slot(self.bound_slot(name.text, name.place)?)]]), name)
            };
            Ok((self.value(fact.relation, name, true), term))
        };
        let values = if line.eat("with") { line.list(value)? } else { Vec::new() };
        let lifetime = line.eat("for").then(|| lifetime(line)).transpose()?;
        Ok(Clause::Make { fact, replaces, values, lifetime })
    }
}

/// A length of time, in seconds or in the log's own unit.
fn lifetime(line: &mut Line) -> Result<Decimal, Mistake> {
    let wrong = line.expected("a length of time in ms, s, min, h or d, such as `10 s`");
    let words: String = std::iter::from_fn(|| line.take(Kind::Bare)).take(2).map(|token| token.text).collect();
    parse_duration(&words).ok_or(wrong)
}
