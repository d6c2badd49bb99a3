//! Why a case is odd, in plain words that say what was expected.

use std::cmp::Reverse;

use super::findings::Oddity;
use super::normal::{Bag, Move, Normal, level_range};
use super::profile::Peers;
use super::tape::{Symbol, Trace, Vocabulary};
use super::views::{ODD_DELAY, View};
use crate::log::Log;
use crate::words::{percent, thousands, times};

/// A reason marks no more steps than this.
const MARKED_STEPS: usize = 5;

pub(super) struct Reason {
    pub kind: Oddity,
    /// What it shares with other cases that are odd in the same way.
    pub title: String,
    pub text: String,
    /// The steps that stand out, the oddest first.
    pub steps: Vec<usize>,
}

/// What a case's steps were in the log.
pub(super) trait Witness {
    fn name(&self, step: usize) -> &str;

    /// Such as "line 7".
    fn place(&self, step: usize) -> Option<String>;

    /// Such as "needed lock(a), which had expired".
    fn gap(&self, step: usize) -> Option<String>;
}

/// A log, and the event that a case starts with.
impl Witness for (&Log, usize) {
    fn name(&self, step: usize) -> &str {
        self.0.event_name(self.1 + step)
    }

    fn place(&self, step: usize) -> Option<String> {
        self.0.place(self.1 + step)
    }

    fn gap(&self, step: usize) -> Option<String> {
        let action = self.0.in_whole(self.1 + step);
        Some(self.0.story()?.gaps_of(action).first()?.to_string())
    }
}

pub(super) struct Reasoner<'a> {
    vocabulary: &'a Vocabulary,
    peers: &'a Peers,
    pub normal: Normal,
    /// For each symbol, the pairs that start with it, commonest first.
    pub leaving: Vec<Vec<u32>>,
}

/// One case under examination.
struct Hearing<'a> {
    by: &'a Reasoner<'a>,
    trace: &'a Trace<'a>,
    witness: &'a dyn Witness,
    /// With the ending last, if it has one.
    moves: Vec<Move>,
}

impl<'a> Reasoner<'a> {
    pub fn new(vocabulary: &'a Vocabulary, peers: &'a Peers) -> Self {
        let (grams, counts) = (&peers.layout.grams, &peers.tally.pairs);
        let mut leaving = vec![Vec::new(); grams.symbol_count()];
        grams
            .pairs
            .iter()
            .zip(0..)
            .filter(|&(_, id)| counts[id as usize] > 0)
            .for_each(|(pair, id)| leaving[pair[0] as usize].push(id));
        leaving.iter_mut().for_each(|pairs| pairs.sort_by_key(|&pair: &u32| Reverse(counts[pair as usize])));
        Self { vocabulary, peers, normal: peers.normal(), leaving }
    }

    /// The reason that `view` gives, pointing `at` a step or, for counts, a symbol.
    pub fn explain(&self, trace: &Trace, view: View, at: usize, witness: &dyn Witness) -> Reason {
        let mut hearing = Hearing { by: self, trace, witness, moves: Vec::new() };
        self.peers.layout.grams.walk(trace, |_, moved| hearing.moves.push(moved));
        let novel = trace.steps.iter().position(|step| self.normal.counts.is_novel[step.symbol as usize]);
        let (kind, title, text, steps) = match (view, novel) {
            _ if trace.steps.is_empty() => {
                (Oddity::Ending, "has no events".to_owned(), "has no events".to_owned(), Vec::new())
            }
            (View::Causes, _) => hearing.gap(at),
            (View::Order | View::Counts | View::Drift, Some(at)) => hearing.novelty(at),
            (View::Order | View::Ending | View::Drift, _) if at == trace.steps.len() => hearing.ending(),
            (View::Order | View::Ending | View::Drift, _) => hearing.order(at, view == View::Drift),
            (View::Habit, _) => hearing.habit(at),
            (View::Delay | View::DelayHabit, _) => hearing.delay(at),
            (View::Pace, _) => hearing.pace(at == 1),
            (View::Counts, _) => hearing.counts(at as Symbol),
        };
        Reason { kind, title, text, steps: steps.into_iter().take(MARKED_STEPS).collect() }
    }

    /// A rough length of time.
    pub fn phrase(&self, ticks: i64) -> String {
        self.vocabulary.unit.map(|unit| unit.rough_phrase(ticks)).unwrap_or_default()
    }

    /// "2 s to 5 s": nine in ten of the delays of `pair`.
    pub fn usual_delay(&self, pair: u32) -> Option<String> {
        let [low, high] = [0.05, 0.95].map(|share| self.peers.layout.delays.quantile(&self.peers.tally, pair, share));
        let [low, high] = [low?, high?].map(|ticks| self.phrase(ticks));
        Some(match low.split_once(' ') {
            _ if low == high => low,
            Some((number, unit)) if high.split_once(' ').is_some_and(|(_, other)| other == unit) => {
                format!("{number} to {high}")
            }
            _ => format!("{low} to {high}"),
        })
    }

    /// "usually pathfind comes next (80%)": the likeliest thing but `moved` in its context.
    fn instead(&self, moved: Move) -> String {
        let grams = &self.peers.layout.grams;
        let others = self.leaving[moved.from.symbol as usize]
            .iter()
            .map(|&pair| grams.pairs[pair as usize][1])
            .filter(|&other| other != moved.symbol);
        let chances =
            others.take(16).map(|other| (other, (-self.normal.order.surprise(grams.step(moved.from, other)).0).exp()));
        chances.max_by(|one, other| one.1.total_cmp(&other.1)).map_or_else(String::new, |(other, chance)| {
            let what = self.vocabulary.name(other).map_or("the case ends".to_owned(), |name| format!("{name} comes"));
            format!(
                "; {} {what} there ({})",
                if chance > 0.5 { "usually" } else { "more often" },
                percent(chance.into())
            )
        })
    }
}

type Parts = (Oddity, String, String, Vec<usize>);

impl Hearing<'_> {
    fn place(&self, at: usize) -> String {
        self.witness.place(at).map_or_else(String::new, |place| format!(" ({place})"))
    }

    /// "after order_move", or "first".
    fn after(&self, at: usize) -> String {
        at.checked_sub(1).map_or("first".to_owned(), |before| format!("after {}", self.witness.name(before)))
    }

    /// `at`, and then the other steps that pass `test`.
    fn alike(&self, at: usize, test: impl Fn(usize) -> bool) -> Vec<usize> {
        [at].into_iter().chain((0..self.trace.steps.len()).filter(|&other| other != at && test(other))).collect()
    }

    fn gap(&self, at: usize) -> Parts {
        let (steps, name) = (self.trace.steps, self.witness.name(at));
        let all = self.alike(at, |other| steps[other].has_gap && steps[other].symbol == steps[at].symbol);
        let again = if all.len() > 1 { format!("; it lacked a cause {}", times(all.len())) } else { String::new() };
        let text =
            format!("{name}{} {}{again}", self.place(at), self.witness.gap(at).unwrap_or("lacked a cause".to_owned()));
        (Oddity::Causes, format!("{name} without its cause"), text, all)
    }

    fn novelty(&self, at: usize) -> Parts {
        let name = self.witness.name(at);
        let text = format!("{name}{} never occurs in normal cases{}", self.place(at), self.by.instead(self.moves[at]));
        (Oddity::Novelty, format!("{name}, never seen in normal cases"), text, vec![at])
    }

    fn ending(&self) -> Parts {
        let (last, name) = (self.trace.steps.len() - 1, self.witness.name(self.trace.steps.len() - 1));
        let text = format!("stopped after {name}{}{}", self.place(last), self.by.instead(self.moves[last + 1]));
        (Oddity::Ending, format!("stops after {name}"), text, vec![last])
    }

    fn order(&self, at: usize, is_one_of_many: bool) -> Parts {
        let (order, moved, name) = (&self.by.normal.order, self.moves[at], self.witness.name(at));
        let mut after = self.after(at);
        if at > 1 && order.pair_surprise(moved) < 0.5 * order.surprise(moved).0 {
            after = format!("after {} and {}", self.witness.name(at - 2), self.witness.name(at - 1));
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

    fn habit(&self, at: usize) -> Parts {
        let (moved, name, after) = (self.moves[at], self.witness.name(at), self.after(at));
        let mut all = self.alike(at, |other| self.moves[other].pair == moved.pair);
        let tries = self.trace.steps.iter().filter(|step| step.symbol == moved.from.symbol).count();
        let usually = percent((-self.by.normal.order.pair_surprise(moved)).exp().into());
        let first = self.witness.place(at).map_or_else(String::new, |place| format!(" (first at {place})"));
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
        let cell = self.by.peers.layout.delays.cell(self.moves[at].pair, self.trace.steps[at].delay);
        cell.map(|cell| self.by.normal.delays.cells[cell]).map_or((0.0, 0.0), |cell| (cell.surprise, cell.slowness))
    }

    fn delay(&self, at: usize) -> Parts {
        let (pair, name, after, slowness) =
            (self.moves[at].pair, self.witness.name(at), self.after(at), self.timing(at).1);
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
        let (name, count) = (vocabulary.name(symbol).unwrap_or_default(), bag.counts[symbol as usize]);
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
            if let Some(guide_name) = vocabulary.name(guide).filter(|_| is_guided || usual.contains(&count)) {
                let had = bag.counts[guide as usize];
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
            .witness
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
