//! A chain as a graph and as a table. Both show the counted shares, without smoothing.

use foldhash::HashMap;

use super::Chain;
use super::grams::{Gram, GramId, ROOT, start_symbol};
use crate::Table;
use crate::models::encoding::Encoding;
use crate::models::graph::{Edge, Graph, Node};
use crate::models::step_delays::StepDelays;
use crate::words::{START, percent};

impl Chain {
    /// The events of a context, oldest first.
    fn context_events<'a>(&self, encoding: &'a Encoding, context: GramId) -> Vec<&'a str> {
        if context == ROOT {
            return vec!["(any)"];
        }
        let name = |symbol| if symbol == start_symbol(encoding.shape()) { START } else { encoding.name(symbol) };
        self.counts.grams.symbols(context).into_iter().map(name).collect()
    }

    pub(super) fn context_name(&self, encoding: &Encoding, context: GramId) -> String {
        self.context_events(encoding, context).join(" > ")
    }

    /// Each counted gram with its share of what followed its context.
    fn shares(&self) -> impl Iterator<Item = (&Gram, f64)> {
        let grams = &self.counts.grams;
        let mut totals = vec![0.0; grams.all.len()];
        grams.counted().for_each(|(_, gram)| totals[gram.prefix as usize] += f64::from(gram.count));
        grams.counted().map(move |(_, gram)| (gram, f64::from(gram.count) / totals[gram.prefix as usize]))
    }

    pub(super) fn drawing(&self, encoding: &Encoding, own: &StepDelays) -> Graph {
        let (grams, end) = (&self.counts.grams, encoding.shape().end());
        let (mut nodes, mut places) = (Vec::new(), HashMap::default());
        let mut node = |context: Option<GramId>| {
            *places.entry(context).or_insert_with(|| {
                let label = context
                    .map_or_else(|| encoding.name(end).to_owned(), |context| self.context_name(encoding, context));
                nodes.push(Node { label, details: Vec::new(), is_final: context.is_none(), state: context });
                nodes.len() - 1
            })
        };
        // With no case seen from its start, the drawing grows from the busiest context.
        let has_start = grams.counted().any(|(_, gram)| gram.prefix == grams.start);
        let busiest = grams.counted().max_by_key(|(_, gram)| gram.count).map(|(_, gram)| gram.prefix);
        node(Some(busiest.filter(|_| !has_start).unwrap_or(grams.start)));
        let edges = (self.shares())
            .map(|(gram, share)| {
                let (from, to) = (node(Some(gram.prefix)), node((gram.last != end).then_some(gram.context)));
                let label = if grams.order == 0 && gram.last != end { encoding.name(gram.last) } else { "" };
                let previous = grams.get(gram.prefix).last;
                let delays = match gram.prefix {
                    ROOT => own.of_event(gram.last),
                    _ => own.of_step(((previous != start_symbol(encoding.shape())).then_some(previous), gram.last)),
                };
                let bins = self.counts.delays.get(&self.counts.delay_key(previous, gram.last));
                let typical = (encoding.timing.as_ref().zip(bins))
                    .and_then(|(timing, bins)| timing.typical(delays.map(|delays| delays.quantile(0.5)), bins));
                let detail = percent(share) + &typical.map_or_else(String::new, |delay| format!(" · {delay}"));
                Edge { from, to, label: label.to_owned(), detail, weight: gram.count.into(), ..Edge::default() }
            })
            .collect();
        Graph { nodes, edges }
    }

    pub(super) fn transition_table<'a>(&'a self, encoding: &'a Encoding) -> Table<'a> {
        let mut shares: Vec<(&Gram, f64)> = self.shares().collect();
        shares.sort_by_key(|(gram, _)| (gram.prefix, std::cmp::Reverse(gram.count)));
        let rows = shares.into_iter().map(|(gram, share)| {
            let from = self.context_name(encoding, gram.prefix);
            vec![from.into(), encoding.name(gram.last).into(), (gram.count as usize).into(), share.into()]
        });
        Table::new(&["from", "event", "count", "probability"], rows)
    }
}
