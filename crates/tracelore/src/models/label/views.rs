//! A labeller as a graph, a table and a phrase.

use std::fmt;

use super::methods::{Linear, Rows, Weights};
use super::{LabelMethod, Labeller};
use crate::Table;
use crate::models::graph::{Edge, Graph, Node};
use crate::words::{START, count, percent, quoted};

impl Labeller {
    /// Which labels followed which in training, how often, and what share that is of all that followed the first.
    fn follows(&self) -> impl Iterator<Item = (usize, usize, u32, f64)> {
        self.about.follows.chunks(self.about.labels.len()).enumerate().flat_map(|(from, counts)| {
            let total: f64 = counts.iter().copied().map(f64::from).sum();
            let seen = counts.iter().enumerate().filter(|(_, count)| **count > 0);
            seen.map(move |(to, &count)| (from, to, count, f64::from(count) / total))
        })
    }

    /// The labels, and how they followed each other in training. Drawings grow from the first, so that is the busiest.
    pub(crate) fn graph(&self) -> Graph {
        let busiest = self.follows().max_by_key(|&(_, _, count, _)| count).map_or(0, |(from, ..)| from);
        let place = |label: usize| {
            if label == busiest {
                0
            } else if label == 0 {
                busiest
            } else {
                label
            }
        };
        let node = |at: usize| Node { label: self.about.labels[place(at)].clone(), ..Node::default() };
        let nodes = (0..self.about.labels.len()).map(node).collect();
        let edge = |(from, to, count, share): (_, _, u32, _)| Edge {
            from: place(from),
            to: place(to),
            detail: percent(share),
            weight: count.into(),
            ..Edge::default()
        };
        Graph { nodes, edges: self.follows().map(edge).collect() }
    }

    /// The weights, the largest first. A network's mean nothing alone, so it gives the transitions of its graph.
    pub(crate) fn table(&self) -> Table<'_> {
        let (labels, [unary, paired]) = (&self.about.labels, self.fit.features.names());
        let mut entries = Vec::new();
        let mut list = |linear: &Linear, rows: Rows, earlier: &[String], chosen: &[String]| {
            for (row, column, weight) in linear.entries() {
                let (feature, after) = rows.meaning(row).map_or_else(
                    || (&unary[row], None),
                    |(feature, after)| {
                        (&paired[feature], Some(earlier.get(after).map_or(START, String::as_str).to_owned()))
                    },
                );
                entries.push((feature.clone(), after, chosen[column].clone(), weight));
            }
        };
        match &self.fit.weights {
            Weights::Linear(linear) => list(linear, Rows::new(&self.fit.features, labels.len()), labels, labels),
            Weights::Iohmm(iohmm) => {
                let states: Vec<String> = (0..iohmm.rows.choices).map(|state| format!("(state {state})")).collect();
                list(&iohmm.moves, iohmm.rows, &states, &states);
                list(&iohmm.outputs, iohmm.rows, &states, labels);
            }
            Weights::Network(_) => {
                let rows = self.follows().map(|(from, to, count, share)| {
                    vec![
                        labels[from].as_str().into(),
                        labels[to].as_str().into(),
                        (count as usize).into(),
                        share.into(),
                    ]
                });
                return Table::new(&["from", "to", "count", "probability"], rows);
            }
        }
        entries.sort_by(|one, other| other.3.abs().total_cmp(&one.3.abs()));
        let rows = entries
            .into_iter()
            .map(|(feature, after, label, weight)| vec![feature.into(), after.into(), label.into(), weight.into()]);
        Table::new(&["feature", "after", "label", "weight"], rows)
    }
}

impl fmt::Display for Labeller {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let method = match self.fit.method {
            LabelMethod::Window => "sliding window".to_owned(),
            LabelMethod::RecurrentWindow => "recurrent sliding window".to_owned(),
            method => method.to_string().to_uppercase(),
        };
        let (labels, weights) = (count(self.about.labels.len(), "label"), count(self.fit.weights.len(), "weight"));
        write!(out, "{method} for the {labels} of {}, with {weights}", quoted(&self.about.column))?;
        self.fit.objective.iter().try_for_each(|objective| write!(out, " and an objective of {objective:.2}"))
    }
}
