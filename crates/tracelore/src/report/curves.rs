//! The thesis's Figure 6: how HMMs of each size did, and how each fold's fit went at the size chosen.

use super::axis::Axis;
use crate::models::{Curve, History, Trial};

const STYLE: &str = "<style>\
.curves{font:12px Arial,'Liberation Sans',Helvetica,sans-serif;background:var(--card,#fff)}\
.curves text{fill:var(--faint,#566273);text-anchor:middle}\
.curves .title{fill:var(--ink,#1c2430);font-weight:600}\
.curves .value{text-anchor:end}\
.curves .key{text-anchor:start}\
.curves path{fill:none;stroke:var(--rule,#dde3ea)}\
.curves .training{stroke:var(--accent,#1f62b0);stroke-width:1.5;stroke-dasharray:5 3}\
.curves .validation{stroke:var(--odd,#b8480a);stroke-width:1.5}\
.curves circle{fill:var(--odd,#b8480a)}\
</style>";
const PANEL_WIDTH: f64 = 470.0;
const BOTTOM: f64 = 250.0;
const TOP: f64 = 50.0;

/// The class of a line, and its points.
type Line = (&'static str, Vec<[f64; 2]>);

/// Draws the `history` of an HMM that has `states` states.
pub(super) fn curves(states: usize, history: &History) -> String {
    let chosen = history.trials.iter().find(|trial| trial.states == states);
    let by_iteration = |curve: &Curve| {
        let points =
            |values: &[f64]| values.iter().enumerate().map(|(iteration, &value)| [iteration as f64, value]).collect();
        [("training", points(&curve.training)), ("validation", points(&curve.validation))]
    };
    let panels = match chosen {
        None => vec![panel("The fit", "iteration", &by_iteration(&history.final_fit), None)],
        Some(chosen) => {
            let by_size =
                |value: fn(&_) -> f64| history.trials.iter().map(|trial| [trial.states as f64, value(trial)]).collect();
            let sizes = [("training", by_size(Trial::training)), ("validation", by_size(Trial::validation))];
            let folds: Vec<Line> = chosen.folds.iter().flat_map(by_iteration).collect();
            vec![
                panel(
                    "Each size, averaged over the folds",
                    "hidden states",
                    &sizes,
                    Some([states as f64, chosen.validation()]),
                ),
                panel(&format!("Each fold, with {states} states"), "iteration", &folds, None),
            ]
        }
    };
    let width = PANEL_WIDTH * panels.len() as f64;
    let placed: String = (0..)
        .zip(panels)
        .map(|(place, panel)| format!("<g transform=\"translate({})\">{panel}</g>\n", f64::from(place) * PANEL_WIDTH))
        .collect();
    let key = r#"<path class="training" d="M240 10h26"/><text class="key" x="271" y="14">training</text><path class="validation" d="M330 10h26"/><text class="key" x="361" y="14">held out</text>"#;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"curves\" role=\"img\" width=\"{width}\" height=\"292\" viewBox=\"0 0 {width} 292\">{STYLE}\
         <text class=\"key\" x=\"12\" y=\"14\">Log-likelihood per event (higher is better)</text>{key}\n{placed}</svg>\n"
    )
}

fn panel(title: &str, across: &str, lines: &[Line], marked: Option<[f64; 2]>) -> String {
    let (left, right, middle) = (62.0, PANEL_WIDTH - 14.0, PANEL_WIDTH / 2.0 + 24.0);
    let points = || lines.iter().flat_map(|(_, points)| points);
    let (x, y) = (
        Axis::over(points().map(|point| point[0]), [left, right]),
        Axis::over(points().map(|point| point[1]), [BOTTOM, TOP]),
    );
    let mut out =
        format!(r#"<text class="title" x="{middle}" y="40">{title}</text><text x="{middle}" y="286">{across}</text>"#);
    out.extend(y.ticks(6, 0.0).map(|(at, text)| {
        format!(
            r#"<path d="M{left} {at}H{right}"/><text class="value" x="{}" y="{}">{text}</text>"#,
            left - 6.0,
            at + 4.0
        )
    }));
    out.extend(x.ticks(11, 1.0).map(|(at, text)| format!(r#"<text x="{at}" y="{}">{text}</text>"#, BOTTOM + 17.0)));
    for (class, points) in lines.iter().filter(|(_, points)| !points.is_empty()) {
        let path: Vec<String> = points.iter().map(|point| format!("{} {}", x.at(point[0]), y.at(point[1]))).collect();
        out += &format!(r#"<path class="{class}" d="M{}"/>"#, path.join("L"));
    }
    out.extend(marked.map(|point| {
        let (x, y) = (x.at(point[0]), y.at(point[1]));
        format!(
            r#"<circle cx="{x}" cy="{y}" r="5"/><text x="{}" y="{}">chosen</text>"#,
            x.min(right - 14.0),
            if y < BOTTOM - 30.0 { y + 20.0 } else { y - 10.0 }
        )
    }));
    out
}
