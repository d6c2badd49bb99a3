//! Reading a rule file. Each line is one statement, and a name is declared above its first use.

mod clauses;
mod declarations;
mod mistake;
mod relations;
mod terms;
mod tokens;

pub(super) use mistake::{Mistake, Place, nearest};

use super::Rules;
use super::rules::Term;
use crate::Result;
use crate::log::RuleText;
use relations::Use;
use tokens::Line;

/// The rules so far, and what is needed to check the next line.
#[derive(Default)]
struct Reader {
    rules: Rules,
    default_case: Option<Term>,
    /// The slots that have a value at this point of the current rule.
    bound: Vec<usize>,
    /// Where the current rule starts.
    trigger: Place,
    uses: Vec<Use>,
}

impl Rules {
    /// Reads and checks the text of a rule file. `name` appears in messages.
    ///
    /// # Errors
    ///
    /// `Error::Input`, with the line of the first mistake.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let source = RuleText { name: name.to_owned(), text: text.replace("\r\n", "\n").replace('\r', "\n") };
        let mut reader = Reader::default();
        let read = source.text.lines().enumerate().try_for_each(|(number, text)| reader.line(Line::new(number, text)?));
        read.and_then(|()| reader.finish()).map_err(|mistake| mistake.in_file(&source))?;
        Ok(Self { source, ..reader.rules })
    }
}

impl Reader {
    fn line(&mut self, mut line: Line) -> Result<(), Mistake> {
        if line.is_done() {
            return Ok(());
        }
        if line.eat("when") {
            self.end_rule()?;
            self.begin_rule(&mut line)?;
        } else if self.rules.rules.is_empty() {
            self.declaration(&mut line)?;
        } else {
            self.clause(&mut line)?;
        }
        line.end()
    }

    fn finish(&mut self) -> Result<(), Mistake> {
        if self.rules.rules.is_empty() {
            return Err(Mistake::new(Place::default(), "the file has no rules", "a rule starts with `when TYPE`"));
        }
        self.end_rule()?;
        self.check_relations()
    }

    fn slot(&mut self, name: &str) -> usize {
        index_of(&mut self.rules.slots, name)
    }
}

/// The place of `name` in `names`, to which it is added if it is new.
fn index_of(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    })
}
