//! A causal graph as a table, as JSON or for Graphviz.

use std::io::{self, Write};
use std::path::Path;

use super::dot::dot;
use super::export::format_of;
use super::svg::svg;
use crate::debrief::Episodes;
use crate::log::{CausalGraph, Certainty, LinkKind};
use crate::models::{Edge, Graph, Node};
use crate::words::{count, named_enum};
use crate::{Result, Table, write_file};

const DRAWN_NODES: usize = 30;

named_enum! {
    /// A form to write a causal graph in.
    pub enum GraphFormat {
        /// A row for each edge.
        Csv = "csv",
        /// Graphviz source.
        Dot = "dot",
        /// One object with `nodes`, `edges` and `gaps`.
        Json = "json",
    }
}

/// A causal graph to be shown, in full or folded.
#[derive(Clone, Copy)]
pub struct GraphExport<'a> {
    /// The actions and their links.
    pub graph: CausalGraph<'a>,
    /// The episodes, if they are to be the nodes.
    pub episodes: Option<&'a Episodes<'a>>,
}

impl<'a> GraphExport<'a> {
    /// A row for each node.
    pub fn nodes(self) -> Table<'a> {
        self.episodes.map_or_else(|| self.graph.action_table(), Episodes::table)
    }

    /// A row for each edge.
    pub fn edges(self) -> Table<'a> {
        self.episodes.map_or_else(|| self.graph.link_table(), Episodes::edge_table)
    }

    /// Writes the graph in this `format`, or else the one that the name implies. `-` is standard output.
    ///
    /// # Errors
    ///
    /// `Error::Io` if the file cannot be written, and `Error::Usage` if its name implies no format.
    pub fn write(self, path: &Path, format: Option<GraphFormat>) -> Result<()> {
        let format = format.map_or_else(|| format_of(path, GraphFormat::Csv), Ok)?;
        write_file(path, |out| match format {
            GraphFormat::Csv => self.edges().write_csv(out),
            GraphFormat::Dot => out.write_all(dot(&self.drawing()).as_bytes()),
            GraphFormat::Json => self.write_json(out),
        })
    }

    fn write_json(self, out: &mut dyn Write) -> io::Result<()> {
        for (start, table) in
            [("{\"nodes\":", self.nodes()), (",\n\"edges\":", self.edges()), (",\n\"gaps\":", self.graph.gap_table())]
        {
            out.write_all(start.as_bytes())?;
            table.write_json(out)?;
        }
        out.write_all(b"}\n")
    }

    /// A drawing of the graph or, if that is large, of the part around its last key moment or its busiest node.
    pub fn svg(self) -> String {
        let graph = self.drawing();
        let mut links = vec![0; graph.nodes.len()];
        graph.edges.iter().flat_map(|edge| [edge.from, edge.to]).for_each(|node| links[node] += 1);
        let centre = (0..links.len()).max_by_key(|&node| (graph.nodes[node].is_final, links[node]));
        svg(&centre
            .filter(|_| links.len() > DRAWN_NODES)
            .map_or_else(|| graph.clone(), |centre| graph.around(centre, DRAWN_NODES)))
    }

    fn drawing(self) -> Graph {
        let (graph, log) = (self.graph, self.graph.log);
        let node = |name: &str, action: usize, size: usize| {
            let mut details = vec![log.case_name(log.case_of(action)).to_owned()];
            details.extend(log.place(action).into_iter().chain((size > 1).then(|| count(size, "action"))));
            details.extend(graph.gaps_of(action).iter().map(|gap| format!("gap: {gap}")));
            Node { label: name.to_owned(), details, is_final: log.marks(action).key_moment, state: None }
        };
        let edge = |from: usize, to: usize, label: String| Edge { from, to, label, ..Edge::default() };
        match self.episodes {
            Some(episodes) => Graph {
                nodes: episodes
                    .all
                    .iter()
                    .map(|episode| node(episodes.name(episode), episode.actions.start, episode.actions.len()))
                    .collect(),
                edges: episodes
                    .edges
                    .iter()
                    .map(|&(from, to, links)| edge(from as usize, to as usize, count(links, "link")))
                    .collect(),
            },
            None => Graph {
                nodes: (0..log.event_count()).map(|action| node(log.event_name(action), action, 1)).collect(),
                edges: (graph.links().iter())
                    .map(|link| Edge {
                        detail: if link.certainty == Certainty::Certain {
                            String::new()
                        } else {
                            link.certainty.to_string()
                        },
                        dashed: link.kind == LinkKind::Continuity,
                        ..edge(link.cause.index(), link.effect.index(), graph.fact(link))
                    })
                    .collect(),
            },
        }
    }
}
