//! The causes and the consequences of each action.

use crate::log::{CausalGraph, EventId, Link, LinkKind};

/// Which way to follow links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Causes,
    Consequences,
}

/// A graph's causal links, indexed by the action that they are followed from.
pub(crate) struct Neighbours<'a> {
    links: &'a [Link],
    direction: Direction,
    starts: Vec<u32>,
    order: Vec<u32>,
}

impl<'a> Neighbours<'a> {
    pub fn new(graph: CausalGraph<'a>, direction: Direction) -> Self {
        let from = |link: &Link| if direction == Direction::Causes { link.effect } else { link.cause }.index();
        let causal = || graph.links().iter().enumerate().filter(|(_, link)| link.kind == LinkKind::Cause);
        let mut starts = vec![0; graph.log.event_count() + 1];
        causal().for_each(|(_, link)| starts[from(link)] += 1);
        (1..starts.len()).for_each(|action| starts[action] += starts[action - 1]);
        let mut order = vec![0; starts[graph.log.event_count()] as usize];
        for (index, link) in causal().rev() {
            starts[from(link)] -= 1;
            order[starts[from(link)] as usize] = index as u32;
        }
        Self { links: graph.links(), direction, starts, order }
    }

    /// The links of `action`, each with the action at its other end.
    pub fn of(&self, action: EventId) -> impl DoubleEndedIterator<Item = (&'a Link, EventId)> + ExactSizeIterator {
        self.order[self.starts[action] as usize..self.starts[action.index() + 1] as usize].iter().map(|&index| {
            let link = &self.links[index as usize];
            (link, if self.direction == Direction::Causes { link.cause } else { link.effect })
        })
    }

    /// Up to `limit` actions that can be reached from `action`, nearest first.
    pub fn reach(&self, action: EventId, limit: usize) -> Vec<EventId> {
        let (mut found, mut seen, mut next) = (vec![action], foldhash::HashSet::default(), 0);
        while let Some(&from) = found.get(next).filter(|_| found.len() <= limit) {
            let fresh = self.of(from).map(|(_, other)| other).filter(|&other| seen.insert(other));
            found.extend(fresh.take(limit + 1 - found.len()));
            next += 1;
        }
        found.split_off(1)
    }
}
