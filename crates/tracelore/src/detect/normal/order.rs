//! What follows the last two events: counts, backed off as Witten and Bell do.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::CountTables;
use crate::detect::encoded::Trace;
use crate::log::Symbol;
use crate::stats::WittenBell;

/// Surprise is cut off here when many events are added up, so that one wild event cannot pass for many odd ones.
pub(in crate::detect) const SURPRISE_CAP: f32 = 5.0;

/// The runs of two and three symbols that were seen. After the events come symbols for an unseen event, the end,
/// the start, and whatever came before a case that is open at its start.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "SavedGrams", into = "SavedGrams")]
pub(in crate::detect) struct Grams {
    unseen: Symbol,
    pub pairs: Vec<[Symbol; 2]>,
    /// Each is two pairs that overlap.
    triples: Vec<[u32; 2]>,
    pair_ids: HashMap<u64, u32>,
    /// By first pair and last symbol: the triple, and its second pair.
    triple_ids: HashMap<u64, (u32, u32)>,
}

#[derive(Serialize, Deserialize)]
struct SavedGrams {
    unseen: Symbol,
    pairs: Vec<[Symbol; 2]>,
    triples: Vec<[u32; 2]>,
}

impl From<Grams> for SavedGrams {
    fn from(Grams { unseen, pairs, triples, .. }: Grams) -> Self {
        Self { unseen, pairs, triples }
    }
}

impl From<SavedGrams> for Grams {
    fn from(SavedGrams { unseen, pairs, triples }: SavedGrams) -> Self {
        let pair_ids = pairs.iter().zip(0..).map(|(&[first, second], id)| (pair_key(first, second), id)).collect();
        let entry = |(&[first, second], id): (&[u32; 2], u32)| {
            Some((pairs.get(second as usize)?[1].key_in(first), (id, second)))
        };
        let triple_ids = triples.iter().zip(0..).filter_map(entry).collect();
        Self { unseen, pairs, triples, pair_ids, triple_ids }
    }
}

fn pair_key(first: Symbol, second: Symbol) -> u64 {
    second.key_in(u32::from(first))
}

/// The last symbol of a case so far, and the pair that it ended if that is known.
#[derive(Clone, Copy, Debug)]
pub(in crate::detect) struct Context {
    pub symbol: Symbol,
    pub pair: Option<u32>,
}

/// A symbol in its context, with the runs that it completes.
#[derive(Clone, Copy, Debug)]
pub(in crate::detect) struct Move {
    pub from: Context,
    pub symbol: Symbol,
    pub pair: Option<u32>,
    pub triple: Option<u32>,
}

impl Move {
    pub fn to(self) -> Context {
        Context { symbol: self.symbol, pair: self.pair }
    }
}

impl Grams {
    pub fn of(traces: &[Trace], unseen: Symbol) -> Self {
        let mut grams = Self::from(SavedGrams { unseen, pairs: Vec::new(), triples: Vec::new() });
        for trace in traces {
            let mut context = grams.start(trace.censoring.open_start);
            for symbol in
                trace.steps.iter().map(|step| step.symbol).chain((!trace.censoring.open_end).then_some(grams.end()))
            {
                let Move { mut pair, triple, .. } = grams.step(context, symbol);
                if pair.is_none() && !grams.is_open(context) {
                    pair = Some(grams.pairs.len() as u32);
                    grams.pair_ids.insert(pair_key(context.symbol, symbol), grams.pairs.len() as u32);
                    grams.pairs.push([context.symbol, symbol]);
                }
                if let Some((first, second)) = context.pair.zip(pair).filter(|_| triple.is_none()) {
                    grams.triple_ids.insert(symbol.key_in(first), (grams.triples.len() as u32, second));
                    grams.triples.push([first, second]);
                }
                context = Context { symbol, pair };
            }
        }
        grams
    }

    pub fn end(&self) -> Symbol {
        self.unseen.after(1)
    }

    pub fn start(&self, open: bool) -> Context {
        Context { symbol: self.unseen.after(2 + u32::from(open)), pair: None }
    }

    pub fn is_open(&self, context: Context) -> bool {
        context.symbol == self.start(true).symbol
    }

    pub fn symbol_count(&self) -> usize {
        self.unseen.index() + 4
    }

    pub fn triple_count(&self) -> usize {
        self.triples.len()
    }

    #[inline]
    pub fn step(&self, from: Context, symbol: Symbol) -> Move {
        match from.pair.and_then(|pair| self.triple_ids.get(&symbol.key_in(pair))) {
            Some(&(triple, pair)) => Move { from, symbol, pair: Some(pair), triple: Some(triple) },
            None => {
                Move { from, symbol, pair: self.pair_ids.get(&pair_key(from.symbol, symbol)).copied(), triple: None }
            }
        }
    }

    /// Visits each step with its position, and then the ending unless the case is open there.
    #[inline]
    pub fn walk(&self, trace: &Trace, mut visit: impl FnMut(usize, Move)) {
        let mut context = self.start(trace.censoring.open_start);
        for at in 0..trace.steps.len() + usize::from(!trace.censoring.open_end) {
            let step = self.step(context, trace.steps.get(at).map_or(self.end(), |step| step.symbol));
            visit(at, step);
            context = step.to();
        }
    }

    pub fn is_sound(&self, unseen: Symbol) -> bool {
        self.unseen == unseen
            && self.pairs.as_flattened().iter().all(|&symbol| (symbol.index()) < self.symbol_count())
            && self.triples.as_flattened().iter().all(|&pair| (pair as usize) < self.pairs.len())
    }
}

/// How much surprise a context leads one to expect.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::detect) struct Expectation {
    pub entropy: f32,
    /// The mean of capped surprise, and of its square.
    pub capped: [f32; 2],
    /// The surprise that is added when the shorter context is fallen back on.
    backing_off: f32,
}

impl Expectation {
    fn add(&mut self, chance: f32, surprise: f32) {
        let capped = surprise.min(SURPRISE_CAP);
        self.entropy += chance * surprise;
        self.capped = [self.capped[0] + chance * capped, self.capped[1] + chance * capped * capped];
    }
}

/// The surprise, which is minus the log-probability, of each run of one length, and what each context expects.
#[derive(Clone, Debug)]
struct Level {
    surprises: Vec<f32>,
    contexts: Vec<Expectation>,
}

impl Level {
    /// `runs` gives each run's context and its shorter run. `shorter` gives each context's shorter context.
    fn above(
        lower: &Self,
        counts: &[u32],
        runs: impl Iterator<Item = [usize; 2]> + Clone,
        shorter: Vec<usize>,
    ) -> Self {
        let followers = runs.clone().zip(counts).map(|([context, _], &count)| (context, count as f32));
        let smoothing = WittenBell::new(shorter.len(), followers);
        let (mut contexts, mut covered) = (vec![Expectation::default(); shorter.len()], vec![0.0; shorter.len()]);
        let surprise = |([context, run], &count): ([usize; 2], &u32)| {
            let chance =
                smoothing.probability(context, count as f32, (-lower.surprises[run]).exp()).max(f32::MIN_POSITIVE);
            contexts[context].add(chance, -chance.ln());
            covered[context] += chance;
            -chance.ln()
        };
        let surprises = runs.zip(counts).map(surprise).collect();
        for (context, expected) in contexts.iter_mut().enumerate() {
            expected.backing_off = -smoothing.left_over(context).ln();
            expected.add(
                (1.0_f32 - covered[context]).max(0.0),
                expected.backing_off + lower.contexts[shorter[context]].entropy,
            );
        }
        Self { surprises, contexts }
    }
}

#[derive(Clone, Debug)]
pub(in crate::detect) struct OrderModel([Level; 3]);

impl OrderModel {
    /// An unseen type counts as `novel` events.
    pub fn new(grams: &Grams, tally: &CountTables, novel: f32) -> Self {
        let total = tally.symbols.iter().map(|&count| count as f32).sum::<f32>() + novel;
        let surprises: Vec<f32> =
            tally.symbols.iter().map(|&count| (total / if count == 0 { novel } else { count as f32 }).ln()).collect();
        let mut root = Expectation::default();
        tally.symbols.iter().zip(&surprises).for_each(|(&count, &surprise)| root.add(count as f32 / total, surprise));
        let singles = Level { surprises, contexts: vec![root] };
        let wide = |run: &[u32; 2]| run.map(|part| part as usize);
        let pairs = Level::above(
            &singles,
            &tally.pairs,
            grams.pairs.iter().map(|pair| pair.map(Symbol::index)),
            vec![0; grams.symbol_count()],
        );
        let seconds = grams.pairs.iter().map(|pair| pair[1].index()).collect();
        let triples = Level::above(&pairs, &tally.triples, grams.triples.iter().map(wide), seconds);
        Self([singles, pairs, triples])
    }

    /// The surprise of a move, given only the symbol before it.
    #[inline]
    pub fn pair_surprise(&self, step: Move) -> f32 {
        let [singles, pairs, _] = &self.0;
        let fallen_back = || pairs.contexts[step.from.symbol].backing_off + singles.surprises[step.symbol];
        step.pair.map_or_else(fallen_back, |pair| pairs.surprises[pair as usize])
    }

    /// The surprise of a move, and what its context led one to expect.
    #[inline]
    pub fn surprise(&self, step: Move) -> (f32, &Expectation) {
        let [_, pairs, triples] = &self.0;
        let Some(context) = step.from.pair.map(|pair| &triples.contexts[pair as usize]) else {
            return (self.pair_surprise(step), &pairs.contexts[step.from.symbol]);
        };
        let fallen_back = || context.backing_off + self.pair_surprise(step);
        (step.triple.map_or_else(fallen_back, |triple| triples.surprises[triple as usize]), context)
    }
}
