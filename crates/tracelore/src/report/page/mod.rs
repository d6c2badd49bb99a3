//! The debrief as one page that needs no network: its data as JSON, its drawings, and the modules that show them.

mod changes;
mod frame;
mod method;
mod normal;
mod notes;
mod opening;
mod part;
mod selection;
mod timeline;
#[cfg(test)]
mod types;
mod unusual;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use askama::Template;

use crate::debrief::Debrief;
use crate::secrets::Masker;
use crate::{Progress, Silent};
pub use notes::check_notes;
use part::{Context, Module, Part, page_data};
use selection::Selection;

const SIGNATURE: &str = r#"<meta name="generator" content="Tracelore">"#;

/// Declares [`Data`] and [`MODULES`] from the folders of the page.
macro_rules! parts {
    ($($folder:ident::$part:ident),+ $(,)?) => {
        page_data! {
            /// What the script is given.
            struct Data {
                $(#[serde(flatten)] $folder: $folder::$part,)+
            }
        }

        /// The script, by folder. An import map gives each module its text, so that building needs no bundler.
        const MODULES: &[(&str, &[Module])] = &[$((stringify!($folder), $folder::$part::MODULES)),+];

        impl Data {
            /// Makes all parts side by side, and takes their drawings.
            fn of(page: &Context) -> (Self, Vec<(&'static str, String)>) {
                $(let mut $folder = None;)+
                rayon::scope(|scope| {
                    $(scope.spawn(|_| $folder = Some($folder::$part::of(page)));)+
                });
                let mut data = Self { $($folder: $folder.expect("the scope waits for every part"),)+ };
                let drawings = [$(data.$folder.take_drawings()),+].concat();
                (data, drawings)
            }
        }
    };
}

// After the frame come the tabs, in their order.
parts![
    frame::Frame,
    opening::Opening,
    timeline::Timeline,
    unusual::Unusual,
    normal::Normal,
    changes::Changes,
    method::Method
];

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    title: &'a str,
    sentences: &'a [String],
    /// Both are JSON that is safe inside a script element.
    data: String,
    import_map: String,
    drawings: Vec<(&'static str, String)>,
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
        masker.iter().for_each(|masker| masker.include(&log.derived.masker));
    }
    let context = Context { debrief, selection: Selection::of(debrief), masker, arguments };
    let (data, drawings) = Data::of(&context);
    context.masker.iter().for_each(|masker| masker.remark(progress));
    let (title, sentences) = (&data.frame.title, &data.opening.sentences);
    Page { title, sentences, data: script_json(&data), import_map: script_json(&import_map()), drawings }.to_string()
}

/// Every module as a `data:` address, with one more that lists the tabs.
fn import_map() -> serde_json::Value {
    let address = |code: &str| {
        format!(
            "data:text/javascript;charset=utf-8,{}",
            code.replace('%', "%25").replace('#', "%23").replace('\n', "%0A")
        )
    };
    let mut imports = serde_json::Map::new();
    for (folder, modules) in MODULES {
        imports.extend(modules.iter().map(|(name, code)| (format!("page/{folder}/{name}.js"), address(code).into())));
    }
    let tabs: Vec<&str> = MODULES[1..].iter().map(|(folder, _)| *folder).collect();
    let list: String =
        tabs.iter().map(|tab| format!("import {{ tab as {tab} }} from \"page/{tab}/view.js\";\n")).collect();
    imports.insert(
        "page/tabs.js".to_owned(),
        address(&format!("{list}export const tabs = [{}];", tabs.join(", "))).into(),
    );
    serde_json::json!({ "imports": imports })
}

/// Whether the file at `path` is a page that [`page`] made, and so can be replaced without being named.
pub fn is_page(path: &Path) -> bool {
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head)).is_ok()
        && String::from_utf8_lossy(&head).contains(SIGNATURE)
}
