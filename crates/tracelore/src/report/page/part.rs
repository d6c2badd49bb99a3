//! What each tab of the page provides, and what it is made from.

use super::selection::Selection;
use crate::debrief::Debrief;
use crate::log::Log;
use crate::secrets::Masker;
use crate::words::{count, short_paths};

/// A module of the page's script: its name in its folder, and its text.
pub(super) type Module = (&'static str, &'static str);

/// All that the page is made from.
pub(super) struct Context<'a> {
    pub debrief: &'a Debrief<'a>,
    pub selection: Selection,
    /// None if secrets are kept.
    pub masker: Option<Masker>,
    /// Those of the command that made the page, if one did.
    pub arguments: &'a [String],
}

/// The fields that one folder adds to the script's `data`, and the script that shows them.
pub(super) trait Part: serde::Serialize + Send + Sized {
    /// Those in its folder. The one called `view` exports the `tab`.
    const MODULES: &[Module];

    fn of(page: &Context) -> Self;

    /// Gives up any SVG, each with the class of the template that is to hold it.
    fn take_drawings(&mut self) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

/// The [`Module`]s of these names, from the folder of the calling file.
macro_rules! modules {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!($name, ".js")))),+] };
}

/// Declares structs that are written into the page, and from which `types.d.ts` is generated.
macro_rules! page_data {
    ($($item:item)+) => {$(
        #[derive(serde::Serialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )+};
}

pub(super) use modules;
pub(super) use page_data;

/// The files of the log, and those of its baseline. Folders are named only where two files share a name.
pub(super) fn file_names(debrief: &Debrief) -> [String; 2] {
    let sources = debrief.log.sources().iter().chain(debrief.baseline.log().into_iter().flat_map(Log::sources));
    let names = short_paths(&sources.map(|source| source.name.as_str()).collect::<Vec<_>>());
    <[_; 2]>::from(names.split_at(debrief.log.sources().len())).map(|names| match names.split_at_checked(3) {
        Some((first, more @ [_, ..])) => format!("{} and {}", first.join(", "), count(more.len(), "more file")),
        _ => names.join(", "),
    })
}
