//! One backward pass: how well the rest of a case would go from each state, summed by where the case really was.

use super::MAX_STATES;
use super::candidate::{Candidate, LABEL_WEIGHT};
use super::problem::{Goal, Problem, sorted_by_key};
use crate::log::Symbol;
use crate::models::automaton::cells::Cell;
use crate::models::automaton::corpus::Token;
use crate::models::automaton::routes::StateId;
use crate::stats::posterior;

/// The sums take no more floats than about this. Beyond it, neighbouring cells share a slot.
const MAX_SUMS: usize = 8 << 20;

/// Events of one symbol, read in one state, whose delays lie in the same cells.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub state: StateId,
    pub symbol: Symbol,
    pub first_cell: Cell,
    /// The state that they lead to now.
    pub target: StateId,
    /// Where they end in [`Slots::positions`].
    end: u32,
}

/// All events, sorted into slots.
pub(super) struct Slots {
    /// In order of state, symbol and cell.
    pub all: Vec<Slot>,
    positions: Vec<u32>,
}

impl Slots {
    /// A slot takes in further cells, short of a guard's edge, until it has `least` events.
    pub fn new(problem: &Problem, candidate: &Candidate, least: usize) -> Self {
        let state_at = |at: u32| usize::from(candidate.path[at as usize]);
        let positions = sorted_by_key(problem.by_kind.iter().copied(), candidate.states(), state_at);
        let (mut all, mut start, mut end): (Vec<Slot>, usize, usize) = (Vec::new(), 0, 0);
        for alike in positions.chunk_by(|&one, &next| {
            problem.corpus.at(one) == problem.corpus.at(next) && state_at(one) == state_at(next)
        }) {
            let (token, state, target) =
                (problem.corpus.at(alike[0]), state_at(alike[0]) as StateId, state_at(alike[0] + 1) as StateId);
            let joins = |last: &&mut Slot| {
                (last.state, last.symbol, last.target) == (state, token.symbol(), target) && end - start < least
            };
            match all.last_mut().filter(joins) {
                Some(last) => last.end += alike.len() as u32,
                None => {
                    all.push(Slot {
                        state,
                        symbol: token.symbol(),
                        first_cell: token.cell,
                        target,
                        end: (end + alike.len()) as u32,
                    });
                    start = end;
                }
            }
            end += alike.len();
        }
        Self { all, positions }
    }

    /// Slots as fine as memory allows.
    pub fn finest(problem: &Problem, candidate: &Candidate) -> Self {
        let (events, states) = (problem.by_kind.len(), candidate.states());
        let is_small = events.min(problem.kinds.len() * states) * states <= MAX_SUMS;
        Self::new(problem, candidate, if is_small { 1 } else { (events * states).div_ceil(MAX_SUMS) })
    }

    /// The slots of each state and symbol, with their rows of `gains`.
    pub fn by_transition<'a>(&'a self, mut gains: &'a [f32]) -> impl Iterator<Item = (&'a [Slot], &'a [f32])> {
        let states = gains.len() / self.all.len().max(1);
        let alongs = self.all.chunk_by(|one, next| (one.state, one.symbol) == (next.state, next.symbol));
        alongs.map(move |along| (along, gains.split_off(..along.len() * states).unwrap_or_default()))
    }

    pub fn positions(&self, slot: usize) -> &[u32] {
        &self.positions
            [slot.checked_sub(1).map_or(0, |before| self.all[before].end as usize)..self.all[slot].end as usize]
    }
}

/// Slots × states: the log-likelihood that a slot's suffixes would gain by going on from each state.
pub(super) fn gains(problem: &Problem, candidate: &Candidate, slots: &Slots) -> Vec<f32> {
    let states = candidate.states();
    let mut slot_at = vec![u32::MAX; problem.kind_at.len()];
    (0..slots.all.len())
        .for_each(|slot| slots.positions(slot).iter().for_each(|&at| slot_at[at as usize] = slot as u32));
    let (emissions, (targets, target_rows)) = (emissions(problem, candidate), targets(problem, candidate));
    let mut sums = vec![0.0; slots.all.len() * states];
    // The log-likelihood of what follows from each state, less that from the state that the case is really in.
    let (mut later, mut now) = (&mut [0.0_f32; MAX_STATES], &mut [0.0_f32; MAX_STATES]);
    for ((&kind, &slot), &state) in problem.kind_at.iter().zip(&slot_at).zip(&candidate.path).rev() {
        let emitted = &emissions[problem.columns[kind as usize] as usize * states..][..states];
        let own = emitted[usize::from(state)];
        if slot == u32::MAX {
            later.iter_mut().zip(emitted).for_each(|(value, emitted)| *value = emitted - own);
            continue;
        }
        sums[slot as usize * states..][..states].iter_mut().zip(later.iter()).for_each(|(sum, value)| *sum += value);
        let targets = &targets[target_rows[kind as usize] as usize..][..states];
        for ((value, emitted), &target) in now.iter_mut().zip(emitted).zip(targets) {
            *value = (emitted - own) + later[usize::from(target) % MAX_STATES];
        }
        std::mem::swap(&mut later, &mut now);
    }
    sums
}

/// Columns × states: the log-probability of each outcome and bin.
pub(super) fn emissions(problem: &Problem, candidate: &Candidate) -> Vec<f32> {
    let (shape, states, prior) = (problem.corpus.shape, candidate.states(), candidate.prior(problem));
    let (background, weights, width) = (&prior.means.background, prior.weights, shape.bins + 1);
    let mut table = vec![0.0; problem.row_length() * states];
    for (state, row) in candidate.rows().enumerate() {
        let mut set =
            |column: usize, chance: f64| table[column * states + state] = (chance as f32).max(f32::MIN_POSITIVE).ln();
        if problem.goal == Goal::Labels {
            let (columns, labels) = (problem.mark_columns(), problem.mark_columns().map(|column| row[column]));
            columns
                .into_iter()
                .zip(posterior(&labels, &[0.5; 2], LABEL_WEIGHT))
                .for_each(|(column, chance)| set(column, chance));
            continue;
        }
        let counts = problem.counts(row);
        let (by_event, [going_on, ending]) =
            (prior.delay_evidence(counts.events.clone()).1, prior.endings(counts.goes_and_ends()));
        let (mut events, mut shared) = (vec![0; shape.symbols], vec![0; shape.bins]);
        for (symbol, count, delays) in counts.events {
            events[symbol.index()] = count;
            shared.iter_mut().zip(delays).for_each(|(sum, count)| *sum += count);
        }
        set(problem.mark_columns()[1], ending);
        for (symbol, chance) in posterior(&events, &background.outcomes, weights.events).enumerate() {
            let bins = match by_event {
                true => posterior(
                    &row[symbol * width..][..shape.bins],
                    background.bins_of(Symbol::new(symbol)),
                    weights.event_delays,
                ),
                false => posterior(&shared, &background.bins, weights.state_delays),
            };
            bins.chain([1.0]).enumerate().for_each(|(bin, share)| set(symbol * width + bin, going_on * chance * share));
        }
    }
    table
}

/// Rows that give each state's target, and where each kind's row starts. Kinds between the same cuts share one.
fn targets(problem: &Problem, candidate: &Candidate) -> (Vec<u16>, Vec<u32>) {
    let (states, routes) = (candidate.states() as StateId, &candidate.routes);
    let (mut table, mut rows) = (Vec::new(), Vec::new());
    for kinds in problem
        .kinds
        .chunk_by(|one, next| one.symbol() == next.symbol())
        .filter(|kinds| problem.corpus.is_event(kinds[0]))
    {
        let mut cuts: Vec<Cell> = (0..states)
            .flat_map(|state| routes.guards(state, kinds[0].symbol()))
            .map(|guard| guard.first_cell)
            .collect();
        cuts.sort_unstable_by(|one, other| other.cmp(one));
        for token in kinds {
            let (symbol, cell) = (token.symbol(), token.cell);
            if cuts.last().is_some_and(|&cut| cut <= cell) {
                cuts.truncate(cuts.partition_point(|&cut| cut > cell));
                table.extend((0..states).map(|state| routes.get(state, Token::new(symbol, cell)) as u16));
            }
            rows.push(table.len() as u32 - states);
        }
    }
    (table, rows)
}
