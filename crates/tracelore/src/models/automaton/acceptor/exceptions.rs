//! Making a nearly right structure agree with every case.

use super::suffixes::{Suffixes, Verdicts};
use crate::models::automaton::corpus::{Corpus, Token};
use crate::models::automaton::routes::{Guard, Routes, StateId};

/// Gives each case that is outvoted in its last state a path of its own, through copies of the states on its way.
///
/// None if that would take more than `max_states`. Every transition that a case fires must be in `routes`.
pub(super) fn with_exceptions(
    mut routes: Routes,
    corpus: &Corpus,
    suffixes: &Suffixes,
    max_states: usize,
) -> Option<Routes> {
    let events =
        |start: u32| corpus.tokens[start as usize..].iter().copied().take_while(|&token| corpus.is_event(token));
    let last_states: Vec<StateId> =
        corpus.starts.iter().map(|&start| events(start).fold(0, |state, token| routes.get(state, token))).collect();
    let mut verdicts = vec![Verdicts::default(); routes.states()];
    corpus
        .starts
        .iter()
        .zip(&last_states)
        .for_each(|(&start, &state)| verdicts[state as usize][suffixes.side(start)] += 1);
    let is_outvoted = |&(&start, &state): &(&u32, &StateId)| {
        let [rejected, accepted] = verdicts[state as usize];
        (accepted > rejected) != suffixes.accepted[start as usize]
    };
    let outvoted: Vec<u32> =
        corpus.starts.iter().zip(&last_states).filter(is_outvoted).map(|(&start, _)| start).collect();
    if outvoted.is_empty() {
        return Some(routes);
    }
    // The start state keeps only its role as the start, so that no case comes upon a private path later on.
    let shared_start = routes.copy_state(0);
    routes.map_values(|state| if state == 0 { shared_start } else { state });
    for start in outvoted {
        let mut state = 0;
        for token in events(start) {
            let mut next = routes.get(state, token);
            if next <= shared_start {
                next = routes.copy_state(next);
                divert(&mut routes, state, token, next, corpus.cells.len());
            }
            state = next;
        }
        if routes.states() > max_states {
            return None;
        }
    }
    Some(routes)
}

/// Sends just the one cell of `token` from `state` to `target`.
fn divert(routes: &mut Routes, state: StateId, token: Token, target: StateId, cells: usize) {
    let after = Token::new(token.symbol(), token.cell + 1);
    let mut guards: Vec<Guard> = routes
        .guards(state, token.symbol())
        .filter(|guard| ![token.cell, after.cell].contains(&guard.first_cell))
        .collect();
    guards.push(Guard { first_cell: token.cell, value: target });
    guards.extend(
        (usize::from(after.cell) < cells).then(|| Guard { first_cell: after.cell, value: routes.get(state, after) }),
    );
    guards.sort_by_key(|guard| guard.first_cell);
    routes.set_guards(state, token.symbol(), &guards);
}
