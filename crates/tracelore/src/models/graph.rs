//! A model as something to draw.

use std::collections::BinaryHeap;

/// Nodes joined by labelled edges. Node 0 is where cases start.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// The states.
    pub nodes: Vec<Node>,
    /// The transitions. Several may join the same two nodes.
    pub edges: Vec<Edge>,
}

/// A state in a [`Graph`].
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Its name.
    pub label: String,
    /// Further lines, shown smaller.
    pub details: Vec<String>,
    /// Whether many of the cases that get here stop here.
    pub is_final: bool,
    /// What [`Run::states`](super::Run::states) calls it, if events can lead to it.
    pub state: Option<u32>,
}

/// A transition in a [`Graph`].
#[derive(Clone, Debug, Default)]
pub struct Edge {
    /// The node that it leaves.
    pub from: usize,
    /// The node that it enters.
    pub to: usize,
    /// Its event, if the nodes do not say.
    pub label: String,
    /// Its guard and probability.
    pub detail: String,
    /// How often it was taken.
    pub weight: f64,
    /// Whether to draw it dashed.
    pub dashed: bool,
    /// The least and the greatest delay that take it, in ticks, if it has a guard.
    pub guard: Option<[i64; 2]>,
}

impl Graph {
    /// The graph with at most `limit` edges, grown from the start along the busiest, so that it stays connected.
    pub fn busiest(&self, limit: usize) -> Self {
        if self.edges.len() <= limit { self.clone() } else { self.grown(limit) }
    }

    /// The same, with its nodes and edges in the order of their adding. A lower limit gives the first so many.
    pub(crate) fn grown(&self, limit: usize) -> Self {
        let mut leaving = vec![Vec::new(); self.nodes.len()];
        for (index, edge) in self.edges.iter().enumerate() {
            // The bits of positive floats sort as the floats do.
            leaving[edge.from].push((edge.weight.to_bits(), std::cmp::Reverse(index)));
        }
        let mut places = vec![None; self.nodes.len()];
        places[0] = Some(0);
        let mut kept = Self { nodes: vec![self.nodes[0].clone()], edges: Vec::new() };
        let mut frontier = BinaryHeap::from(std::mem::take(&mut leaving[0]));
        while kept.edges.len() < limit {
            // Cases that began before the log may go where none from the start did.
            let unreached = || leaving.iter().flatten().max().copied();
            let Some((_, index)) = frontier.pop().or_else(unreached) else { break };
            let edge = &self.edges[index.0];
            let [from, to] = [edge.from, edge.to].map(|node| {
                *places[node].get_or_insert_with(|| {
                    kept.nodes.push(self.nodes[node].clone());
                    frontier.extend(leaving[node].drain(..).filter(|(_, other)| *other != index));
                    kept.nodes.len() - 1
                })
            });
            kept.edges.push(Edge { from, to, ..edge.clone() });
        }
        kept
    }

    /// The graph of the `limit` nodes that are fewest edges away from `centre`, either way.
    pub(crate) fn around(&self, centre: usize, limit: usize) -> Self {
        let mut kept = vec![centre];
        for next in 0..limit {
            let Some(&node) = kept.get(next).filter(|_| kept.len() < limit) else { break };
            for edge in self.edges.iter().filter(|edge| edge.from == node || edge.to == node) {
                let other = edge.from + edge.to - node;
                kept.extend((kept.len() < limit && !kept.contains(&other)).then_some(other));
            }
        }
        kept.sort_unstable();
        let place = |node: usize| kept.binary_search(&node).ok();
        let edges = self
            .edges
            .iter()
            .filter_map(|edge| Some(Edge { from: place(edge.from)?, to: place(edge.to)?, ..edge.clone() }));
        Self { nodes: kept.iter().map(|&node| self.nodes[node].clone()).collect(), edges: edges.collect() }
    }

    /// The sum of the edges' weights.
    pub fn weight(&self) -> f64 {
        self.edges.iter().map(|edge| edge.weight).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_edge_is_kept_only_with_a_way_to_it() {
        let edge = |from, to, weight| Edge { from, to, weight, ..Edge::default() };
        let graph = Graph {
            nodes: vec![Node::default(); 4],
            edges: vec![edge(0, 1, 2.0), edge(0, 3, 5.0), edge(1, 1, 90.0), edge(0, 2, 1.0)],
        };
        let kept = graph.busiest(3);
        assert_eq!(kept.nodes.len(), 3);
        assert_eq!(kept.edges.iter().map(|edge| (edge.from, edge.to)).collect::<Vec<_>>(), [(0, 1), (0, 2), (2, 2)]);
    }
}
