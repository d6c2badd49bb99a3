//! The facts that hold at one moment of a replay.

use std::collections::VecDeque;

use crate::log::names::{Names, Strings};
use crate::log::{Absence, EventId};

/// The expiry of a fact that has no lifetime.
pub(super) const NEVER: i64 = i64::MAX;

/// One copy of a fact.
#[derive(Debug)]
pub(super) struct Token {
    /// None if a rule with no action made it.
    pub producer: Option<EventId>,
    /// The last moment at which it holds.
    pub expires: i64,
    pub values: Box<[Box<str>]>,
}

/// The tokens of one fact, oldest first. Most facts have one at most, and it is found with no further memory access.
#[derive(Debug, Default)]
pub(super) struct Queue {
    pub oldest: Option<Token>,
    others: Option<Box<Others>>,
    /// What became of the last token to go.
    pub absence: Absence,
    /// How many of its relation's sweeps have been applied to it.
    sweeps_seen: u32,
    last_used: i64,
}

/// The tokens behind the oldest.
#[derive(Debug, Default)]
struct Others {
    tokens: VecDeque<Token>,
    /// Set once a token expires before an older one: the next moment at which all must be looked at.
    out_of_turn: Option<i64>,
}

impl Queue {
    pub fn len(&self) -> usize {
        usize::from(self.oldest.is_some()) + self.others.as_ref().map_or(0, |others| others.tokens.len())
    }

    pub fn tokens(&self) -> impl DoubleEndedIterator<Item = &Token> {
        self.oldest.iter().chain(self.others.iter().flat_map(|others| &others.tokens))
    }

    pub fn push(&mut self, token: Token) {
        let Some(last) = self.tokens().next_back().map(|last| last.expires) else { return self.oldest = Some(token) };
        let others = self.others.get_or_insert_default();
        if last > token.expires || others.out_of_turn.is_some() {
            others.out_of_turn = Some(others.out_of_turn.unwrap_or(NEVER).min(token.expires));
        }
        others.tokens.push_back(token);
    }

    fn pop(&mut self) -> Option<Token> {
        std::mem::replace(&mut self.oldest, self.others.as_mut().and_then(|others| others.tokens.pop_front()))
    }

    /// Removes up to `count` of the oldest tokens.
    pub fn remove(&mut self, count: usize, why: Absence) {
        for _ in 0..count.min(self.len()) {
            self.pop();
            self.absence = why;
        }
    }

    #[inline]
    fn expire(&mut self, now: i64) {
        if let Some(others) = self.others.as_mut().filter(|others| others.out_of_turn.is_some_and(|first| first < now))
        {
            others.tokens.retain(|token| token.expires >= now);
            others.out_of_turn = others.tokens.iter().map(|token| token.expires).min();
        }
        while self.oldest.as_ref().is_some_and(|token| token.expires < now) {
            self.remove(1, Absence::Expired);
        }
    }

    /// Time and sweeps take effect only when a fact is looked at, so that neither costs a pass over all facts.
    #[inline]
    fn catch_up(&mut self, sweeps: &[i64], now: i64) {
        if let Some(&swept) = sweeps.get(self.sweeps_seen as usize) {
            self.expire(swept);
            self.remove(usize::MAX, Absence::Cancelled);
            self.sweeps_seen = sweeps.len() as u32;
        }
        self.expire(now);
    }
}

/// The facts of one relation. With a table each, the few that are in constant use stay close together in memory.
#[derive(Default)]
pub(super) struct Facts {
    /// By their keys as they are written, such as `blue-1, red-4`.
    queues: Names<Queue>,
    /// The moments at which all were dropped.
    sweeps: Vec<i64>,
}

impl Facts {
    /// The number of the fact with this `key`, and its tokens as of `now`.
    #[inline]
    pub fn find(&mut self, key: &str, now: i64) -> (u32, &mut Queue) {
        let (fact, queue) = self.queues.entry(key);
        queue.catch_up(&self.sweeps, now);
        queue.last_used = now;
        (fact, queue)
    }

    pub fn sweep(&mut self, now: i64) {
        self.sweeps.push(now);
    }

    /// How much is remembered.
    pub fn size(&self) -> usize {
        self.queues.len() + self.sweeps.len()
    }

    /// Forgets the facts that nothing has used since `moment` and all but the newest `most`, and numbers the rest anew.
    pub fn forget_before(&mut self, moment: i64, most: usize, now: i64) {
        let Self { queues, sweeps } = std::mem::take(self);
        let oldest = queues.len().saturating_sub(most) as u32;
        let (keys, queues) = queues.into_parts();
        let mut kept: Vec<(u32, Queue)> =
            queues.filter(|(fact, queue)| queue.last_used >= moment && *fact >= oldest).collect();
        kept.sort_unstable_by_key(|(fact, _)| *fact);
        for (fact, mut queue) in kept {
            queue.catch_up(&sweeps, now);
            *self.queues.entry(keys.get(fact as usize)).1 = Queue { sweeps_seen: 0, ..queue };
        }
    }

    /// Each fact's key, and the number of tokens that still hold.
    pub fn finish(self, now: i64) -> (Strings, usize) {
        let (keys, queues) = self.queues.into_parts();
        let open = queues.map(|(_, mut queue)| {
            queue.catch_up(&self.sweeps, now);
            queue.len()
        });
        (keys, open.sum())
    }
}
