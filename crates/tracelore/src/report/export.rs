//! A model as a drawing or a table.

use std::path::Path;
use std::str::FromStr;

use super::{curves, dot, svg};
use crate::models::AnyModel;
use crate::output::extensions;
use crate::words::{named_enum, percent, thousands};
use crate::{Error, Progress, Result, write_file};

/// Beyond this a drawing is unreadable, and its layout slow.
const DRAWN_EDGES: usize = 80;

named_enum! {
    /// A form to export a model in.
    pub enum ExportFormat {
        /// Graphviz source.
        Dot = "dot",
        /// A finished drawing.
        Svg = "svg",
        /// A row for each transition.
        Csv = "csv",
    }
}

/// What to export.
#[derive(Clone, Debug, Default)]
pub struct ExportOptions {
    /// The form. None takes it from the file's extension, and is CSV if there is none.
    pub format: Option<ExportFormat>,
    /// How many of the busiest transitions to draw. None is 80 for SVG, and all for DOT.
    pub max_edges: Option<usize>,
    /// Exports an HMM's training and validation curves in place of the model.
    pub curves: bool,
}

/// Writes `model` to `path`. `-` is standard output.
///
/// # Errors
///
/// `Error::Io` if the file cannot be written, and `Error::Usage` if the format does not suit the model or is not
/// known.
pub fn export(model: &AnyModel, path: &Path, options: &ExportOptions, progress: &dyn Progress) -> Result<()> {
    let format = options.format.map_or_else(|| format_of(path, ExportFormat::Csv), Ok)?;
    if options.curves {
        return export_curves(model, path, format);
    }
    if format == ExportFormat::Csv {
        return write_file(path, |out| model.table().write_csv(out));
    }
    let text = drawing(model, format == ExportFormat::Svg, options.max_edges, progress);
    write_file(path, |out| out.write_all(text.as_bytes()))
}

/// `model` as SVG or else DOT, with at most `max_edges` as in [`ExportOptions`].
pub fn drawing(model: &AnyModel, as_svg: bool, max_edges: Option<usize>, progress: &dyn Progress) -> String {
    let (draw, limit): (fn(&_) -> String, _) = if as_svg { (svg, DRAWN_EDGES) } else { (dot, usize::MAX) };
    model.generative().iter().for_each(|model| model.remark_on_rough_delays(progress));
    let whole = model.graph();
    let drawn = whole.busiest(max_edges.unwrap_or(limit));
    if drawn.edges.len() < whole.edges.len() {
        let (kept, all, share) =
            (drawn.edges.len(), thousands(whole.edges.len()), percent(drawn.weight() / whole.weight()));
        progress.remark(&format!("Drawing {kept} of {all} transitions, by following the busiest from the start. They carry {share} of the steps taken. ⟨max_edges⟩ draws more."));
    }
    progress.begin("Drawing", None);
    draw(&drawn)
}

/// The format that the extension of `path` names, or `usual` if it has none.
pub(super) fn format_of<F: FromStr>(path: &Path, usual: F) -> Result<F> {
    let refusal = |_| Error::Usage(format!("the name {} implies no format; pass ⟨to⟩", path.display()));
    extensions(path).format.map_or(Ok(usual), |extension| extension.parse().map_err(refusal))
}

fn export_curves(model: &AnyModel, path: &Path, format: ExportFormat) -> Result<()> {
    let history = if let AnyModel::Generative(model) = model { model.history() } else { None };
    let (states, history) = history.ok_or_else(|| Error::Unsuitable("only an HMM has training curves".to_owned()))?;
    match format {
        ExportFormat::Csv => write_file(path, |out| history.table(states).write_csv(out)),
        ExportFormat::Svg => write_file(path, |out| out.write_all(curves(states, history).as_bytes())),
        ExportFormat::Dot => Err(Error::Usage("curves can be exported as svg or csv".to_owned())),
    }
}
