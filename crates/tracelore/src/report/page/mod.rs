//! The debrief as one page that needs no network: its data as JSON, its drawings, and the modules that show them.

mod data;
mod figures;
mod histogram;
mod method;
mod notes;
mod selection;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use askama::Template;

use super::curves;
use crate::debrief::Debrief;
use crate::secrets::Masker;
use crate::{Progress, Silent};
use data::Data;
pub use notes::check_notes;
use selection::Selection;

const SIGNATURE: &str = r#"<meta name="generator" content="Tracelore">"#;

macro_rules! modules {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../../page/", $name, ".js")))),+]
    };
}

/// The page's script. An import map gives each module its text, so that building needs no bundler.
const MODULES: [(&str, &str); 20] = modules![
    "main",
    "data",
    "dom",
    "format",
    "state",
    "pins",
    "notes",
    "zones",
    "opening",
    "moment",
    "timeline",
    "arrange",
    "lanes",
    "why",
    "causal-graph",
    "normal",
    "unusual",
    "box-plot",
    "changes",
    "method"
];

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    title: &'a str,
    sentences: &'a [String],
    /// Both are JSON that is safe inside a script element.
    data: String,
    import_map: String,
    drawings: Vec<String>,
    curves: Option<String>,
}

/// JSON in which no text can end a script element or start a comment in it.
fn script_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the page's data is plain").replace('<', "\\u003c")
}

/// The HTML for `debrief`. `arguments` are those of the command that made it, if one did.
pub fn page(debrief: &Debrief, arguments: &[String]) -> String {
    page_with_remarks(debrief, arguments, &Silent)
}

/// The same, saying how many secrets were masked.
pub fn page_with_remarks(debrief: &Debrief, arguments: &[String], progress: &dyn Progress) -> String {
    let masker = (!debrief.options.learn.keep_secrets).then(Masker::default);
    for log in [debrief.log].into_iter().chain(debrief.baseline.log()) {
        masker.iter().for_each(|masker| masker.include(&log.masked.masker));
    }
    let selection = Selection::of(debrief);
    let (mut data, (figures, drawings)) = rayon::join(
        || Data::of(debrief, &selection, arguments, masker.as_ref()),
        || figures::figures(debrief, &selection),
    );
    data.figures = figures;
    masker.iter().for_each(|masker| masker.remark(progress));
    let address = |code: &str| {
        format!(
            "data:text/javascript;charset=utf-8,{}",
            code.replace('%', "%25").replace('#', "%23").replace('\n', "%0A")
        )
    };
    let imports: serde_json::Map<_, _> =
        MODULES.iter().map(|(name, code)| (format!("page/{name}.js"), address(code).into())).collect();
    let history = debrief.hmm.history().filter(|(_, history)| !history.trials.is_empty());
    let page = Page {
        title: &data.title,
        sentences: &data.sentences,
        data: script_json(&data),
        import_map: script_json(&serde_json::json!({ "imports": imports })),
        drawings,
        curves: history.map(|(states, history)| curves(states, history)),
    };
    page.to_string()
}

/// Whether the file at `path` is a page that [`page`] made, and so can be replaced without being named.
pub fn is_page(path: &Path) -> bool {
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head)).is_ok()
        && String::from_utf8_lossy(&head).contains(SIGNATURE)
}
