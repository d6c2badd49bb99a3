//! A graph as SVG. Its colours are variables with defaults, so that a page can give it its own.

use quick_xml::escape::escape;

use super::layout::{Arrow, LINE_HEIGHT, Label, Layout, Point};
use crate::models::Graph;
use crate::words::printable;

const STYLE: &str = "<style>\
.graph{font:12px Arial,'Liberation Sans',Helvetica,sans-serif;background:var(--card,#fff)}\
.graph text{text-anchor:middle;fill:var(--ink,#1c2430);unicode-bidi:plaintext}\
.graph .detail{font-size:11px;fill:var(--faint,#566273)}\
.graph .node rect{fill:var(--tint,#e8f0fa);stroke:var(--accent,#1f62b0)}\
.graph .node text:not(.detail){font-weight:600}\
.graph .curve{fill:none;stroke:var(--line,#8493a6)}\
.graph .head{fill:var(--line,#8493a6)}\
.graph .dashed{stroke-dasharray:6 4;stroke:var(--odd,#b8480a)}\
.graph .backing{fill:var(--card,#fff);opacity:.88}\
</style>";
const HEAD_LENGTH: f64 = 8.0;

/// Lays out and draws `graph`. Thicker arrows are busier.
pub fn svg(graph: &Graph) -> String {
    let layout = Layout::of(graph);
    framed(layout.size, &body(graph, &layout))
}

/// Draws `graphs` from left to right, each under its title.
pub fn svg_side_by_side(graphs: &[(&str, &Graph)]) -> String {
    const TITLE_HEIGHT: f64 = 32.0;
    let (mut size, mut all) = ([0.0; 2], String::new());
    for (title, graph) in graphs {
        let layout = Layout::of(graph);
        let title =
            format!(r#"<text x="{}" y="-8" font-size="16">{}</text>"#, layout.size[0] / 2.0, escape(printable(title)));
        all += &format!("<g transform=\"translate({} {TITLE_HEIGHT})\">{title}{}</g>\n", size[0], body(graph, &layout));
        size = [size[0] + layout.size[0], size[1].max(layout.size[1] + TITLE_HEIGHT)];
    }
    framed(size, &all)
}

fn framed([width, height]: Point, body: &str) -> String {
    let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
    format!("<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"graph\" role=\"img\" {size}>{STYLE}\n{body}</svg>\n")
}

fn body(graph: &Graph, layout: &Layout) -> String {
    let heaviest = layout.arrows.iter().map(|arrow| arrow.weight).fold(f64::MIN_POSITIVE, f64::max);
    let group =
        |Arrow { ends: [from, to], .. }: &Arrow, body: String| format!("<g data-edge=\"{from} {to}\">{body}</g>\n");
    let thickness = |arrow: &Arrow| 0.8 + 3.2 * (arrow.weight / heaviest).sqrt();
    let mut out: String = layout.arrows.iter().map(|arrow| group(arrow, curve(arrow, thickness(arrow)))).collect();
    out.extend(
        layout.arrows.iter().map(|arrow| group(arrow, rectangle(&arrow.label, 0.0, "backing") + &text(&arrow.label))),
    );
    for (index, (node, label)) in graph.nodes.iter().zip(&layout.nodes).enumerate() {
        let border = rectangle(label, 0.0, "") + &if node.is_final { rectangle(label, 3.0, "") } else { String::new() };
        out += &format!(
            "<g class=\"node\" data-node=\"{index}\"><title>{}</title>{border}{}</g>\n",
            escape(printable(&node.label)),
            text(label)
        );
    }
    out
}

fn rectangle(Label { centre, size, .. }: &Label, inset: f64, class: &str) -> String {
    let [width, height] = size.map(|length| length - 2.0 * inset);
    let (x, y, radius) = (centre[0] - width / 2.0, centre[1] - height / 2.0, 8.0 - inset);
    format!(r#"<rect class="{class}" x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{radius}"/>"#)
}

fn text(label: &Label) -> String {
    let first_baseline = label.centre[1] - LINE_HEIGHT * label.lines.len() as f64 / 2.0 + 11.5;
    let lines = label.lines.iter().enumerate().map(|(index, line)| {
        let (y, class) =
            (first_baseline + LINE_HEIGHT * index as f64, if line.is_detail { r#" class="detail""# } else { "" });
        format!(r#"<text x="{:.1}" y="{y:.1}"{class}>{}</text>"#, label.centre[0], escape(&line.text))
    });
    lines.collect()
}

/// A smooth line through the arrow's points, so that its label lies on it, and its head.
fn curve(arrow: &Arrow, thickness: f64) -> String {
    let [start, ref middle @ .., tip] = arrow.points[..] else { return String::new() };
    let before = middle.last().unwrap_or(&start);
    let length = (tip[0] - before[0]).hypot(tip[1] - before[1]).max(1.0);
    let along = [0, 1].map(|axis| (tip[axis] - before[axis]) / length);
    let base = [0, 1].map(|axis| tip[axis] - along[axis] * HEAD_LENGTH.min(length));
    let at = |[x, y]: Point| format!("{x:.1} {y:.1}");
    let (mut path, mut from) = (format!("M{}", at(start)), start);
    // The line runs straight up or down at each inner point, and straight at the node at each end.
    for (index, &to) in middle.iter().chain([&base]).enumerate() {
        let (level, halfway) = (from[1].midpoint(to[1]), from[0].midpoint(to[0]));
        let (first, second) =
            (if index == 0 { halfway } else { from[0] }, if index == middle.len() { halfway } else { to[0] });
        path += &format!("C{} {} {}", at([first, level]), at([second, level]), at(to));
        from = to;
    }
    let wing = |side: f64| at([base[0] - side * along[1], base[1] + side * along[0]]);
    let (class, spread) = (if arrow.dashed { "curve dashed" } else { "curve" }, 2.6 + thickness * 0.7);
    let head = format!(r#"<path class="head" d="M{}L{}L{}z"/>"#, at(tip), wing(spread), wing(-spread));
    format!("<path class=\"{class}\" stroke-width=\"{thickness:.1}\" d=\"{path}\"/>{head}\n")
}
