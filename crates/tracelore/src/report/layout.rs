//! Where the parts of a graph go on the page.

use std::collections::BTreeMap;

use dagre::graph::GraphOptions;
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use unicode_width::UnicodeWidthStr;

use crate::models::Graph;
use crate::words::{printable, shorten};

pub(super) const LINE_HEIGHT: f64 = 15.0;
const LONGEST_NAME: usize = 60;
/// Names are broken between words at about this width, since a wide drawing is shrunk until it cannot be read.
const NAME_WIDTH: usize = 23;
const MARGIN: f64 = 12.0;
/// How far a loop reaches out from its node.
const LOOP_REACH: f64 = 22.0;

pub(super) type Point = [f64; 2];

/// A line of text.
pub(super) struct Line {
    pub text: String,
    /// Whether it is a detail, shown smaller and fainter.
    pub is_detail: bool,
}

/// Lines of text around a centre.
#[derive(Default)]
pub(super) struct Label {
    pub centre: Point,
    pub size: Point,
    pub lines: Vec<Line>,
}

impl Label {
    fn push(&mut self, text: &str, is_detail: bool) {
        let text = printable(text);
        let lines = if is_detail { vec![text.into_owned()] } else { wrapped(&shorten(&text, LONGEST_NAME)) };
        lines.into_iter().filter(|line| !line.is_empty()).for_each(|line| self.push_line(line, is_detail));
    }

    fn push_line(&mut self, text: String, is_detail: bool) {
        // No font is at hand to measure with, so err on the wide side.
        let capitals = text.chars().filter(|c| c.is_uppercase()).count() as f64;
        let width = (text.width() as f64 + 0.3 * capitals) * if is_detail { 5.7 } else { 6.6 };
        self.size = [self.size[0].max(width + 4.0), self.size[1] + LINE_HEIGHT];
        self.lines.push(Line { text, is_detail });
    }
}

fn wrapped(name: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in name.split(' ') {
        match lines.last_mut().filter(|line| line.width() + word.width() < NAME_WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

/// All the edges from one node to another that are drawn alike, as one arrow.
#[derive(Default)]
pub(super) struct Arrow {
    /// The nodes that it leaves and enters.
    pub ends: [usize; 2],
    pub points: Vec<Point>,
    pub label: Label,
    pub weight: f64,
    pub dashed: bool,
}

pub(super) struct Layout {
    pub size: Point,
    pub nodes: Vec<Label>,
    pub arrows: Vec<Arrow>,
}

impl Layout {
    pub fn of(graph: &Graph) -> Self {
        let mut nodes: Vec<Label> = Vec::new();
        for node in &graph.nodes {
            let mut label = Label::default();
            label.push(&node.label, false);
            node.details.iter().for_each(|detail| label.push(detail, true));
            nodes.push(Label { size: [label.size[0].max(20.0) + 14.0, label.size[1] + 12.0], ..label });
        }
        let mut arrows: BTreeMap<(usize, usize, bool), Arrow> = BTreeMap::new();
        for edge in &graph.edges {
            // A node has room for one loop.
            let arrow = arrows.entry((edge.from, edge.to, edge.dashed && edge.from != edge.to)).or_default();
            arrow.label.push(&edge.label, false);
            arrow.label.push(&edge.detail, true);
            arrow.ends = [edge.from, edge.to];
            arrow.weight += edge.weight;
            arrow.dashed |= edge.dashed;
        }
        place(&mut nodes, &mut arrows);
        Self::framed(nodes, arrows.into_values().collect())
    }

    /// Moves everything to just inside the top left corner, and measures the whole.
    fn framed(mut nodes: Vec<Label>, mut arrows: Vec<Arrow>) -> Self {
        let mut size = [0.0; 2];
        for axis in 0..2 {
            let labels = nodes.iter().chain(arrows.iter().map(|arrow| &arrow.label));
            let ends = labels.flat_map(|label| [-0.5, 0.5].map(|side| label.centre[axis] + side * label.size[axis]));
            let all = ends.chain(arrows.iter().flat_map(|arrow| &arrow.points).map(|point| point[axis]));
            let (least, most) = all.fold((f64::MAX, f64::MIN), |(least, most), at| (least.min(at), most.max(at)));
            size[axis] = (most - least + 2.0 * MARGIN).ceil();
            let on_arrows =
                arrows.iter_mut().flat_map(|arrow| arrow.points.iter_mut().chain([&mut arrow.label.centre]));
            nodes
                .iter_mut()
                .map(|node| &mut node.centre)
                .chain(on_arrows)
                .for_each(|point| point[axis] += MARGIN - least);
        }
        Self { size, nodes, arrows }
    }
}

/// Has dagre place the nodes and arrows, from top to bottom.
fn place(nodes: &mut [Label], arrows: &mut BTreeMap<(usize, usize, bool), Arrow>) {
    let mut graph =
        dagre::graph::Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    for (index, node) in nodes.iter().enumerate() {
        graph.set_node(
            index.to_string(),
            Some(NodeLabel { width: node.size[0], height: node.size[1], ..NodeLabel::default() }),
        );
    }
    let heaviest = arrows.values().map(|arrow| arrow.weight).fold(f64::MIN_POSITIVE, f64::max);
    // Cycles are broken by a search that takes edges in the order given, so busy ones first makes them run downwards.
    let mut busiest_first: Vec<_> = arrows.iter_mut().collect();
    busiest_first.sort_by(|one, other| other.1.weight.total_cmp(&one.1.weight));
    for (name, ((from, to, _), arrow)) in busiest_first.iter().enumerate() {
        let ([width, height], weight) = (arrow.label.size, 1 + (9.0 * arrow.weight / heaviest) as i32);
        let width = width + if from == to { 2.0 * LOOP_REACH } else { 0.0 };
        let label = EdgeLabel { width, height, weight, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        graph.set_edge(from.to_string(), to.to_string(), Some(label), Some(&name.to_string()));
    }
    dagre::layout(
        &mut graph,
        Some(LayoutOptions { nodesep: 16.0, edgesep: 12.0, ranksep: 30.0, ..LayoutOptions::default() }),
    );
    for (index, node) in nodes.iter_mut().enumerate() {
        node.centre = graph
            .node(&index.to_string())
            .map_or([0.0; 2], |placed| [placed.x, placed.y].map(Option::unwrap_or_default));
    }
    for (name, (&(from, to, _), arrow)) in busiest_first.into_iter().enumerate() {
        if from == to {
            let (side, middle) = (nodes[from].centre[0] + nodes[from].size[0] / 2.0, nodes[from].centre[1]);
            arrow.points = [(0.0, -9.0), (1.0, 0.0), (0.0, 9.0)]
                .map(|(out, down)| [side + out * LOOP_REACH, middle + down])
                .into();
            arrow.label.centre = [side + LOOP_REACH + 3.0 + arrow.label.size[0] / 2.0, middle];
        } else if let Some(placed) = graph.edge(&from.to_string(), &to.to_string(), Some(&name.to_string())) {
            arrow.points = placed.points.iter().map(|point| [point.x, point.y]).collect();
            arrow.label.centre = [placed.x, placed.y].map(Option::unwrap_or_default);
        }
    }
}
