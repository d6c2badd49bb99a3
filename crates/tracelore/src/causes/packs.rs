//! The built-in rule files, and loading those of users.

use std::path::Path;
use std::sync::OnceLock;

use super::Rules;
use super::language::nearest;
use crate::words::{file_name, quoted};
use crate::{Error, Result, Table, input};

/// Each pack's name and text, and whether it reads lines of text.
const PACKS: [(&str, &str, bool); 3] = [
    ("exercise", include_str!("../../rules/exercise.rules"), false),
    ("tacview", include_str!("../../rules/tacview.rules"), false),
    ("counter-strike", include_str!("../../rules/counter-strike.rules"), true),
];

fn pack(index: usize) -> &'static Rules {
    static PARSED: [OnceLock<Rules>; PACKS.len()] = [const { OnceLock::new() }; PACKS.len()];
    PARSED[index].get_or_init(|| Rules::parse(PACKS[index].0, PACKS[index].1).expect("the packs are tested"))
}

/// The packs for lines of text, or the others. Patterns are compiled only for a log that could need them.
pub(crate) fn packs(for_lines: bool) -> impl Iterator<Item = &'static Rules> {
    (0..PACKS.len()).filter(move |&index| PACKS[index].2 == for_lines).map(pack)
}

/// A row for each built-in pack.
pub fn pack_table() -> Table<'static> {
    Table::new(
        &["pack", "about"],
        (0..PACKS.len()).map(pack).map(|rules| vec![rules.name().into(), rules.about.as_str().into()]),
    )
}

impl Rules {
    /// The built-in pack of this name, or else the rule file at this path.
    ///
    /// # Errors
    ///
    /// If there is no such pack or file, or the file has a mistake.
    pub fn load(name: &Path) -> Result<Self> {
        let (names, wanted) = (PACKS.map(|(name, ..)| name), name.to_string_lossy());
        if let Some(index) = names.iter().position(|&pack| pack == wanted) {
            return Ok(pack(index).clone());
        }
        if !name.exists() && wanted != "-" {
            let advice = nearest(&wanted, names)
                .map_or_else(|| format!("the packs are {}", names.join(", ")), |near| format!("did you mean {near}?"));
            return Err(Error::Usage(format!("{} is neither a rule file nor a pack; {advice}", quoted(&wanted))));
        }
        let (file, text) = input::read_text(name)?;
        let mut rules = Self::parse(&file, &text)?;
        // Models and pages keep the name, and get passed around.
        rules.source.name = file_name(&file).to_owned();
        Ok(rules)
    }
}
