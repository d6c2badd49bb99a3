//! The normal case that is most like an unusual one, lined up beside it.

use std::ops::Range;

use foldhash::HashSet;

use crate::log::{Log, Symbol};
use crate::stats::thinned;

/// A longer case is compared only around its oddest event.
const WHOLE_CASE: usize = 40;
const SURROUNDINGS: usize = 9;
/// Of about so many normal cases, those with the most similar counts are lined up, each to this length.
const CANDIDATES: usize = 20_000;
const LINED_UP: usize = 24;
const LONGEST: usize = 400;

/// An unusual case beside a normal one.
#[derive(Clone, Debug)]
pub(crate) struct Alignment {
    /// The normal case, in the baseline if there is one.
    pub normal: usize,
    /// Active events of the two side by side, with None where one has nothing.
    pub columns: Vec<[Option<usize>; 2]>,
    /// Whether this is only a stretch of each.
    pub is_excerpt: bool,
}

pub(super) struct Matcher<'a> {
    log: &'a Log,
    normal: &'a Log,
    /// For each of the log's event types, the normal log's number for it.
    types: Vec<Symbol>,
    /// Normal cases that differ from each other, with their events sorted.
    candidates: Vec<(usize, Vec<Symbol>)>,
}

fn sorted(events: impl Iterator<Item = Symbol>) -> Vec<Symbol> {
    let mut events: Vec<Symbol> = events.take(LONGEST).collect();
    events.sort_unstable();
    events
}

/// How many events two sorted lists share.
fn shared(one: &[Symbol], other: &[Symbol]) -> usize {
    let (mut at, mut other_at, mut found) = (0, 0, 0);
    while let Some((own, theirs)) = one.get(at).zip(other.get(other_at)) {
        (at, other_at, found) = (
            at + usize::from(own <= theirs),
            other_at + usize::from(theirs <= own),
            found + usize::from(own == theirs),
        );
    }
    found
}

impl<'a> Matcher<'a> {
    pub fn new(log: &'a Log, normal: &'a Log, is_normal: impl Fn(usize) -> bool) -> Self {
        let names: Vec<&str> = normal.event_types().collect();
        let types = log
            .event_types()
            .map(|name| names.binary_search(&name).map_or(Symbol::new(names.len()), Symbol::new))
            .collect();
        let (mut seen, mut room) = (HashSet::default(), 20 * CANDIDATES);
        let events = |case: usize| &normal.events[normal.case_events(case)];
        let cases = (0..normal.case_count()).filter(thinned(normal.case_count(), CANDIDATES));
        let distinct = cases.filter(|&case| is_normal(case) && !events(case).is_empty() && seen.insert(events(case)));
        let candidates = distinct.map(|case| (case, sorted(events(case).iter().copied()))).take_while(|(_, events)| {
            room = room.saturating_sub(events.len());
            room > 0
        });
        Self { log, normal, types, candidates: candidates.collect() }
    }

    /// The pairing for `case`, whose oddest event is `focus`. None if there are no normal cases.
    pub fn pair(&self, case: usize, focus: usize) -> Option<Alignment> {
        let events = self.log.case_events(case);
        let is_excerpt = events.len() > WHOLE_CASE;
        let own = if is_excerpt {
            focus.saturating_sub(SURROUNDINGS).max(events.start)..events.end.min(focus + SURROUNDINGS + 1)
        } else {
            events
        };
        let symbols: Vec<Symbol> = self.log.events[own.clone()].iter().map(|&event| self.types[event]).collect();
        let bag = sorted(symbols.iter().copied());
        let distance =
            |other: &[Symbol]| bag.len() + if is_excerpt { bag.len() } else { other.len() } - 2 * shared(&bag, other);
        let mut near: Vec<(usize, usize)> =
            self.candidates.iter().map(|(case, other)| (distance(other), *case)).collect();
        near.sort_unstable();
        let lined_up = near
            .into_iter()
            .take(LINED_UP)
            .map(|(_, normal)| (self.line_up(&symbols, &own, normal, is_excerpt), normal));
        let ((_, columns), normal) = lined_up.min_by_key(|((cost, _), _)| *cost)?;
        Some(Alignment { normal, columns, is_excerpt })
    }

    /// The fewest insertions and deletions that turn `symbols` into the `normal` case, or into any stretch of it.
    fn line_up(
        &self,
        symbols: &[Symbol],
        own: &Range<usize>,
        normal: usize,
        any_stretch: bool,
    ) -> (u32, Vec<[Option<usize>; 2]>) {
        let events = self.normal.case_events(normal);
        let other = &self.normal.events[events.start..events.end.min(events.start + LONGEST)];
        let mut costs =
            vec![(0..=other.len() as u32).map(|skipped| if any_stretch { 0 } else { skipped }).collect::<Vec<u32>>()];
        for (above, symbol) in symbols.iter().enumerate() {
            let mut row = vec![above as u32 + 1];
            for (left, theirs) in other.iter().enumerate() {
                row.push(if symbol == theirs { costs[above][left] } else { 1 + row[left].min(costs[above][left + 1]) });
            }
            costs.push(row);
        }
        let (mut at, mut columns) = (symbols.len(), Vec::new());
        let mut other_at = (0..=other.len())
            .filter(|&end| any_stretch || end == other.len())
            .min_by_key(|&end| costs[at][end])
            .unwrap_or(0);
        let cost = costs[at][other_at];
        while at > 0 || (other_at > 0 && !any_stretch) {
            let takes = match () {
                () if at > 0 && other_at > 0 && symbols[at - 1] == other[other_at - 1] => [true, true],
                () if at == 0 || (other_at > 0 && costs[at][other_at - 1] < costs[at - 1][other_at]) => [false, true],
                () => [true, false],
            };
            (at, other_at) = (at - usize::from(takes[0]), other_at - usize::from(takes[1]));
            columns.push([takes[0].then_some(own.start + at), takes[1].then_some(events.start + other_at)]);
        }
        columns.reverse();
        (cost, columns)
    }
}
