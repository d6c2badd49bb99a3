//! The thesis's Figure 9: a box plot of log-probability per event, with the unusual cases as dots.

use std::collections::BTreeSet;

use super::axis::Axis;
use crate::detect::Detection;

const WIDTH: f64 = 900.0;
const SIDE: f64 = 30.0;

pub(super) fn box_plot(detection: &Detection) -> String {
    let (plot, threshold) = (detection.box_plot, detection.threshold);
    let unusual = || detection.verdicts.iter().filter(|verdict| verdict.unusual).map(|verdict| -verdict.score);
    let axis = Axis::over(unusual().chain([threshold, plot.low_whisker, plot.high_whisker]), [SIDE, WIDTH - SIDE]);
    let x = |value: f64| axis.at(value).round();
    let [low, first, median, third, high, line] =
        [plot.low_whisker, plot.lower_quartile, plot.median, plot.upper_quartile, plot.high_whisker, threshold].map(x);

    let mut out = format!(
        r#"<svg class="box-plot" role="img" aria-label="Box plot of log-probability per event" viewBox="0 0 {WIDTH} 132">"#
    );
    out += &format!(r#"<path class="rule" d="M{SIDE} 92H{}M{low} 52H{high}M{low} 40v24M{high} 40v24"/>"#, WIDTH - SIDE);
    out += &format!(
        r#"<rect x="{first}" y="32" width="{}" height="40"/><path class="median" d="M{median} 32v40"/>"#,
        third - first
    );
    let anchor = if line < WIDTH / 4.0 { "start" } else { "end" };
    out += &format!(
        r#"<path class="threshold" d="M{line} 18V92"/><text x="{line}" y="13" text-anchor="{anchor}">unusual below {threshold:.2}</text>"#
    );
    // Dots that would fall on the same spot are drawn once.
    for dot in unusual().map(|value| x(value) as i64).collect::<BTreeSet<_>>() {
        out += &format!(r#"<circle cx="{dot}" cy="52" r="4"/>"#);
    }
    for (at, text) in axis.ticks(8, 0.0) {
        out +=
            &format!(r#"<path class="rule" d="M{at} 92v5"/><text x="{at}" y="110" text-anchor="middle">{text}</text>"#);
    }
    out + &format!(
        r#"<text x="{}" y="128" text-anchor="middle">log-probability per event (further left is odder)</text></svg>"#,
        WIDTH / 2.0
    )
}
