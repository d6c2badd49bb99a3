//! The sentence for each way in which a case can be odd.

use std::borrow::Cow;

use super::encoded::Trace;
use super::findings::Oddity;
use super::normal::{Bag, Move, level_range};
use super::profile::Peers;
use super::reasons::{EventSource, Explainer, Reason};
use super::scorers::{ODD_DELAY, Scorer};
use crate::log::Symbol;
use crate::words::{percent, spoken, thousands, times};

/// A reason marks no more steps than this.
const MARKED_STEPS: usize = 5;

/// Puts in words what is odd about one case.
struct CaseExplainer<'a> {
    by: &'a Explainer<'a>,
    trace: &'a Trace<'a>,
    source: &'a dyn EventSource,
    /// With the ending last, if it has one.
    moves: Vec<Move>,
}

/// The kind of oddity, its title, its reason and its steps.
type Parts = (Oddity, String, String, Vec<usize>);

impl Explainer<'_> {
    /// The reason that `scorer` gives, pointing `at` a step or, for counts, a symbol.
    pub fn explain(&self, trace: &Trace, scorer: Scorer, at: usize, source: &dyn EventSource) -> Reason {
        let mut case = CaseExplainer { by: self, trace, source, moves: Vec::new() };
        self.peers.layout.grams.walk(trace, |_, moved| case.moves.push(moved));
        let novel = trace.steps.iter().position(|step| self.normal.counts.is_novel[step.symbol]);
        let (kind, title, text, steps) = match (scorer, novel) {
            _ if trace.steps.is_empty() => {
                (Oddity::Ending, "has no events".to_owned(), "has no events".to_owned(), Vec::new())
            }
            (Scorer::Causes, _) => case.gap(at),
            (Scorer::Order | Scorer::Counts | Scorer::Drift | Scorer::Memory, Some(at)) => case.novelty(at),
            (Scorer::Order | Scorer::Ending | Scorer::Drift, _) if at == trace.steps.len() => case.ending(),
            (Scorer::Order | Scorer::Ending | Scorer::Drift, _) => case.order(at, scorer == Scorer::Drift),
            (Scorer::Memory, _) => case.recall(),
            (Scorer::Habit, _) => case.habit(at),
            (Scorer::Delay | Scorer::DelayHabit, _) => case.delay(at),
            (Scorer::Pace, _) => case.pace(at == 1),
            (Scorer::Counts, _) => case.counts(Symbol::new(at)),
        };
        Reason { kind, title, text, steps: steps.into_iter().take(MARKED_STEPS).collect() }
    }
}

impl CaseExplainer<'_> {
    fn name(&self, at: usize) -> Cow<'_, str> {
        spoken(self.source.name(at))
    }

    fn place(&self, at: usize) -> String {
        self.source.place(at).map_or_else(String::new, |place| format!(" ({place})"))
    }

    /// "after order_move", or "first".
    fn after(&self, at: usize) -> String {
        at.checked_sub(1).map_or("first".to_owned(), |before| format!("after {}", self.name(before)))
    }

    /// `at`, and then the other steps that pass `test`.
    fn alike(&self, at: usize, test: impl Fn(usize) -> bool) -> Vec<usize> {
        [at].into_iter().chain((0..self.trace.steps.len()).filter(|&other| other != at && test(other))).collect()
    }

    fn gap(&self, at: usize) -> Parts {
        let (steps, name) = (self.trace.steps, self.name(at));
        let all = self.alike(at, |other| steps[other].has_gap && steps[other].symbol == steps[at].symbol);
        let again = if all.len() > 1 { format!("; it lacked a cause {}", times(all.len())) } else { String::new() };
        let text =
            format!("{name}{} {}{again}", self.place(at), self.source.gap(at).unwrap_or("lacked a cause".to_owned()));
        (Oddity::Causes, format!("{name} without its cause"), text, all)
    }

    fn novelty(&self, at: usize) -> Parts {
        let name = self.name(at);
        let text = format!("{name}{} never occurs in normal cases{}", self.place(at), self.by.instead(self.moves[at]));
        (Oddity::Novelty, format!("{name}, never seen in normal cases"), text, vec![at])
    }

    fn ending(&self) -> Parts {
        let (last, name) = (self.trace.steps.len() - 1, self.name(self.trace.steps.len() - 1));
        let text = format!("stopped after {name}{}{}", self.place(last), self.by.instead(self.moves[last + 1]));
        (Oddity::Ending, format!("stops after {name}"), text, vec![last])
    }

    fn order(&self, at: usize, is_one_of_many: bool) -> Parts {
        let (order, moved, name) = (&self.by.normal.order, self.moves[at], self.name(at));
        let mut after = self.after(at);
        if at > 1 && order.pair_surprise(moved) < 0.5 * order.surprise(moved).0 {
            after = format!("after {} and {}", self.name(at - 2), self.name(at - 1));
        }
        let text = format!("{name} came {after}{}{}", self.place(at), self.by.instead(moved));
        if is_one_of_many {
            let all = self.alike(at, |other| order.surprise(self.moves[other]).0 > 2.5);
            return (
                Oddity::Order,
                "many rare steps".to_owned(),
                format!("took many rare steps. For one, {text}"),
                all,
            );
        }
        (Oddity::Order, format!("{name} {}", self.after(at)), text, vec![at])
    }

    fn recall(&self) -> Parts {
        let (recall, last) = (self.trace.recall.unwrap_or_default(), self.trace.steps.len() - 1);
        let (at, is_ending) = (last.min(recall.at as usize), recall.at as usize > last);
        let (kind, what) = match self.name(at) {
            name if is_ending => (Oddity::Ending, format!("stopping after {name}")),
            name => (Oddity::Order, name.into_owned()),
        };
        let instead = self.by.expectation(recall.expected, f64::from(recall.percent.min(99)) / 100.0);
        let text = format!("{what}{} does not fit what came earlier in the case{instead}", self.place(at));
        (kind, format!("{what}, at odds with earlier events"), text, vec![at])
    }

    fn habit(&self, at: usize) -> Parts {
        let (moved, name, after) = (self.moves[at], self.name(at), self.after(at));
        let mut all = self.alike(at, |other| self.moves[other].pair == moved.pair);
        let tries = self.trace.steps.iter().filter(|step| step.symbol == moved.from.symbol).count();
        let usually = percent((-self.by.normal.order.pair_surprise(moved)).exp().into());
        let first = self.source.place(at).map_or_else(String::new, |place| format!(" (first at {place})"));
        let text = format!(
            "{name} came {after} {} of {} times{first}; usually {usually} of the time",
            thousands(all.len()),
            thousands(tries)
        );
        let title = if moved.symbol == moved.from.symbol {
            format!("{name} again and again")
        } else {
            format!("{name} {after}")
        };
        // The end of the longest run shows the habit best.
        let longest = all
            .chunk_by(|one, next| one + 1 == *next)
            .rev()
            .max_by_key(|run| run.len())
            .and_then(|run| run.last().copied());
        all.sort_by_key(|&step| Some(step) != longest);
        (Oddity::Order, title, text, all)
    }

    /// The surprise and the slowness of a step's delay.
    fn timing(&self, at: usize) -> (f32, f32) {
        let cell =
            self.by.normal.delays.judge(&self.by.peers.layout.delays, self.moves[at].pair, self.trace.steps[at].delay);
        cell.map_or((0.0, 0.0), |cell| (cell.surprise, cell.slowness))
    }

    fn delay(&self, at: usize) -> Parts {
        let (pair, name, after, slowness) = (self.moves[at].pair, self.name(at), self.after(at), self.timing(at).1);
        let taken = self.by.vocabulary.unit.map(|unit| unit.phrase(self.trace.steps[at].delay)).unwrap_or_default();
        let usual = pair.and_then(|pair| self.by.usual_delay(pair)).unwrap_or_default();
        let (how, usual) = match slowness {
            1.5.. => ("late", usual),
            ..-1.5 => ("early", usual),
            _ => ("at a rare time", "sooner or later than that".to_owned()),
        };
        let is_alike = |(surprise, other): (f32, f32)| surprise > ODD_DELAY && (other > 0.0) == (slowness > 0.0);
        let all = self.alike(at, |other| self.moves[other].pair == pair && is_alike(self.timing(other)));
        let tries = self.moves.iter().filter(|other| other.pair == pair).count();
        let again = if all.len() > 1 {
            format!(". It came {how} {} of {} times", all.len(), thousands(tries))
        } else {
            String::new()
        };
        let when = if at == 0 { format!("first, after a wait of {taken}") } else { format!("{taken} {after}") };
        (
            Oddity::Timing,
            format!("{name} {how} {after}"),
            format!("{name} came {when}{}; usually {usual}{again}", self.place(at)),
            all,
        )
    }

    fn pace(&self, is_slow: bool) -> Parts {
        let (sign, how) = if is_slow { (1.0, "slow") } else { (-1.0, "fast") };
        let lean = |at: &usize| sign * self.timing(*at).1 * (1.0 + self.timing(*at).0);
        let oddest = (0..self.trace.steps.len()).max_by(|one, other| lean(one).total_cmp(&lean(other))).unwrap_or(0);
        let (.., example, steps) = self.delay(oddest);
        (Oddity::Timing, format!("{how} throughout"), format!("ran {how} throughout. For one, {example}"), steps)
    }

    fn counts(&self, symbol: Symbol) -> Parts {
        let (Peers { layout, tally, .. }, vocabulary) = (self.by.peers, self.by.vocabulary);
        let mut bag = Bag::new(layout.grams.symbol_count());
        bag.fill(self.trace);
        let (name, count) = (spoken(vocabulary.events.name(symbol).unwrap_or_default()), bag.counts[symbol]);
        let commonest =
            |levels: &[u32]| level_range((0..levels.len()).rev().max_by_key(|&level| levels[level]).unwrap_or(0));
        let (mut usual, mut given) = (0..=0, String::new());
        if let Some((guide, [all, alike])) =
            layout.counts.levels(tally, symbol, &bag).filter(|_| self.trace.is_countable)
        {
            let cases = |levels: &[u32]| levels.iter().map(|&cases| u64::from(cases)).sum::<u64>();
            let is_guided =
                cases(&alike) > 0 && commonest(&alike) != commonest(&all) && !commonest(&alike).contains(&count);
            usual = commonest(if is_guided { &alike } else { &all });
            if let Some(guide_name) =
                vocabulary.events.name(guide).map(spoken).filter(|_| is_guided || usual.contains(&count))
            {
                let had = bag.counts[guide];
                given = if had == 0 {
                    format!(" and no {guide_name}")
                } else {
                    format!(" and {guide_name} {}", times(had as usize))
                };
            }
        }
        let all: Vec<usize> =
            (0..self.trace.steps.len()).rev().filter(|&at| self.trace.steps[at].symbol == symbol).collect();
        let last = all.first().copied().unwrap_or(self.trace.steps.len() - 1);
        let had = if count == 0 { format!("no {name}") } else { format!("{name} {}", times(count as usize)) };
        let (title, expected) = match (*usual.start(), *usual.end()) {
            _ if usual.contains(&count) => (format!("{had}{given}"), "those rarely go together".to_owned()),
            (0, 0) => (format!("has {name}"), format!("such cases usually have no {name}")),
            (low, high) => {
                let title = if count == 0 {
                    had.clone()
                } else {
                    format!("too {} {name}", if count < low { "few" } else { "many" })
                };
                let range = if low == high {
                    times(low as usize)
                } else {
                    format!("about {}", times(low.midpoint(high.min(2 * low)) as usize))
                };
                (title, format!("such cases usually have {name} {range}"))
            }
        };
        let place = self
            .source
            .place(last)
            .map_or_else(String::new, |place| format!(" ({}{place})", if count == 1 { "" } else { "up to " }));
        (
            Oddity::Counts,
            title,
            format!("has {had}{given}{place}; {expected}"),
            if all.is_empty() { vec![last] } else { all },
        )
    }
}
