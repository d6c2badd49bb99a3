//! A graph in Graphviz's language.

use crate::models::Graph;
use crate::words::printable;

/// Graphviz source for `graph`.
pub fn dot(graph: &Graph) -> String {
    let mut text = String::from("digraph model {\n  node [shape=box, style=rounded];\n");
    for (index, node) in graph.nodes.iter().enumerate() {
        let label = label([&node.label].into_iter().chain(&node.details));
        text += &format!("  {index} [label={label}{}];\n", if node.is_final { ", peripheries=2" } else { "" });
    }
    for edge in &graph.edges {
        let (label, style) = (label([&edge.label, &edge.detail]), if edge.dashed { ", style=dashed" } else { "" });
        text += &format!("  {} -> {} [label={label}{style}];\n", edge.from, edge.to);
    }
    text + "}\n"
}

/// Graphviz reads backslash escapes and HTML entities even in a quoted label.
fn label<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    let escape = |line: &String| printable(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.into_iter().filter(|line| !line.is_empty()).map(escape).collect::<Vec<_>>().join("\\n"))
}
