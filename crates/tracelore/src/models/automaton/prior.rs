//! The Dirichlet priors on a state's distributions, and the evidence for a state under them.

use serde::{Deserialize, Serialize};

use crate::log::Symbol;
use crate::models::background::Background;
use crate::models::encoding::Shape;
use crate::stats::{best_weight, ln_rising, posterior};

/// An event in one state, with its count and its delays by bin.
pub(super) type Tallied<'a> = (Symbol, u32, &'a [u32]);

/// All that happened in one state.
///
/// A case can end only after an event. If the start state's ending also had to explain that no case is empty, it
/// could never be entered again.
#[derive(Clone, Copy)]
pub(super) struct Counts<Events> {
    pub events: Events,
    /// How many of the events were their case's first.
    pub starts: u32,
    pub ends: u32,
}

impl<'a, Events: Iterator<Item = Tallied<'a>> + Clone> Counts<Events> {
    /// The number of times that a case went on from here after an event, and that it ended.
    pub fn goes_and_ends(&self) -> [u32; 2] {
        [
            self.events.clone().fold(0, |sum, (_, count, _)| count.saturating_add(sum)).saturating_sub(self.starts),
            self.ends,
        ]
    }
}

/// The log's overall shares, which are the priors' means.
#[derive(Clone, Debug)]
pub(super) struct Means {
    /// Gives the end no share.
    pub background: Background,
    /// The chances of going on and of ending, after an event.
    pub endings: [f64; 2],
}

impl Means {
    pub fn of<'a, Events: Iterator<Item = Tallied<'a>> + Clone>(
        shape: Shape,
        states: impl Iterator<Item = Counts<Events>> + Clone,
    ) -> Self {
        let background =
            Background::new(Shape { has_endings: false, ..shape }, states.clone().flat_map(|state| state.events));
        let [goes, ends] =
            [0, 1].map(|side| 0.5 + states.clone().map(|state| f64::from(state.goes_and_ends()[side])).sum::<f64>());
        Self {
            background,
            endings: if shape.has_endings { [goes / (goes + ends), ends / (goes + ends)] } else { [1.0, 0.0] },
        }
    }
}

/// The priors' strengths in pseudo-counts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Weights {
    pub events: f64,
    pub endings: f64,
    /// For delays that all events of a state share.
    pub state_delays: f64,
    /// For the delays of one event in a state.
    pub event_delays: f64,
}

impl Weights {
    pub const fn all(weight: f64) -> Self {
        Self { events: weight, endings: weight, state_delays: weight, event_delays: weight }
    }

    pub fn is_sound(self) -> bool {
        [self.events, self.endings, self.state_delays, self.event_delays]
            .iter()
            .all(|weight| (1e-6..=1e6).contains(weight))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Prior<'a> {
    pub means: &'a Means,
    pub weights: Weights,
    /// Whether a state may give each event its own delays, which the paper does not.
    pub allows_event_delays: bool,
}

/// The log-probability of a sequence with these counts, over all distributions that the prior allows.
#[inline]
pub(super) fn marginal(counts: impl Iterator<Item = (u32, f64)>, weight: f64) -> f64 {
    let (mut sum, mut total) = (0.0, 0);
    for (count, mean) in counts {
        sum += ln_rising(weight * mean, count);
        total += count;
    }
    sum - ln_rising(weight, total)
}

impl Prior<'_> {
    /// The log marginal likelihood of all that happened in a state.
    pub fn evidence<'t>(self, state: Counts<impl Iterator<Item = Tallied<'t>> + Clone>) -> f64 {
        self.event_evidence(state.events.clone())
            + self.ending_evidence(state.goes_and_ends())
            + self.delay_evidence(state.events).0
    }

    /// The chances of going on and of ending, given the counts of both.
    pub fn endings(self, counts: [u32; 2]) -> [f64; 2] {
        let ending = posterior(&counts, &self.means.endings, self.weights.endings).last().unwrap_or(0.0);
        [1.0 - ending, ending]
    }

    fn event_evidence<'t>(self, events: impl Iterator<Item = Tallied<'t>>) -> f64 {
        marginal(
            events.map(|(symbol, count, _)| (count, self.means.background.outcomes[symbol.index()])),
            self.weights.events,
        )
    }

    fn ending_evidence(self, counts: [u32; 2]) -> f64 {
        marginal(counts.into_iter().zip(self.means.endings), self.weights.endings)
    }

    /// The evidence for a state's delays under the better of the two forms, and whether that is the one by event.
    pub fn delay_evidence<'t>(self, events: impl Iterator<Item = Tallied<'t>>) -> (f64, bool) {
        let background = &self.means.background;
        if background.bins.len() < 2 {
            return (0.0, false);
        }
        let (mut shared, mut by_event) = (vec![0; background.bins.len()], 0.0);
        for (symbol, _, delays) in events {
            shared.iter_mut().zip(delays).for_each(|(sum, count)| *sum += count);
            by_event += marginal(
                delays.iter().copied().zip(background.bins_of(symbol).iter().copied()),
                self.weights.event_delays,
            );
        }
        let shared = marginal(shared.into_iter().zip(background.bins.iter().copied()), self.weights.state_delays);
        if self.allows_event_delays && by_event > shared { (by_event, true) } else { (shared, false) }
    }

    /// The weights under which `states` are likeliest, searched for from the present ones.
    pub fn fitted<'t, Events: Iterator<Item = Tallied<'t>> + Clone>(
        mut self,
        states: impl Iterator<Item = Counts<Events>> + Clone,
    ) -> Weights {
        let mut fit = |weight: fn(&mut Weights) -> &mut f64, evidence: &dyn Fn(Self, Counts<Events>) -> f64| {
            let start = *weight(&mut self.weights);
            *weight(&mut self.weights) = best_weight(start, |value| {
                let mut prior = self;
                *weight(&mut prior.weights) = value;
                states.clone().map(|state| evidence(prior, state)).sum()
            });
        };
        fit(|weights| &mut weights.events, &|prior, state| prior.event_evidence(state.events));
        fit(|weights| &mut weights.endings, &|prior, state| prior.ending_evidence(state.goes_and_ends()));
        fit(|weights| &mut weights.state_delays, &|prior, state| prior.delay_evidence(state.events).0);
        fit(|weights| &mut weights.event_delays, &|prior, state| prior.delay_evidence(state.events).0);
        self.weights
    }
}
