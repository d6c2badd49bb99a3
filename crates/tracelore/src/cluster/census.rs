//! What the driver knows of a sharded log: enough to make every choice that depends on all of it.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;

use super::Cluster;
use super::messages::{Outline, Question, Request, SampledDelay, pack, unpack};
use crate::log::times::{NO_DELAY, Times};
use crate::log::{Censoring, Log, LongPauses, Pauses, Reading, Source, Symbol};
use crate::{Error, Result};

/// A log whose events are held by a [`Cluster`]. Its cases are numbered in order of first appearance, as a [`Log`]'s are.
pub struct ShardedLog {
    /// The first and the last event of each case, under the whole log's alphabet.
    pub(super) tips: Log,
    /// For each case, the event after its last.
    pub(super) case_ends: Vec<u32>,
    /// For each case, its shard and its number there.
    pub(super) homes: Vec<(u32, u32)>,
    /// For each shard, its cases.
    pub(super) members: Vec<Vec<usize>>,
    pub(super) delays: Vec<SampledDelay>,
    pub(super) longest: i64,
    pub(super) first_delays: bool,
}

/// The clock of all shards, at the finest scale that any has, with no ticks yet.
fn common_clock(tips: &[Log]) -> Result<Option<Times>> {
    let clocks = || tips.iter().filter(|log| log.case_count() > 0).map(Log::clock);
    let kind = |clock: Option<(_, crate::log::Unit)>| clock.map(|(clock, unit)| (clock, unit.seconds));
    if clocks().zip(clocks().skip(1)).any(|(one, next)| kind(one) != kind(next)) {
        return Err(Error::Unsuitable(
            "the times are not written alike in all of the table; give their column a type of time".to_owned(),
        ));
    }
    let finest = clocks().flatten().max_by_key(|(_, unit)| unit.decimals);
    Ok(finest.map(|(clock, unit)| Times { clock, unit, ticks: Vec::new(), offsets: Vec::new() }))
}

impl ShardedLog {
    /// Takes the measure of the shards of a table that was read in this way.
    ///
    /// # Errors
    ///
    /// Those of the `cluster`, and `Error::Unsuitable` if the shards are empty or their times are unlike.
    pub fn survey(cluster: &dyn Cluster, reading: Reading) -> Result<Self> {
        let tips = Log { sources: vec![Source { reading, ..Source::of_frame() }], ..Log::default() };
        let members = vec![Vec::new(); cluster.shard_count()];
        let mut log = Self {
            tips,
            case_ends: Vec::new(),
            homes: Vec::new(),
            members,
            delays: Vec::new(),
            longest: NO_DELAY,
            first_delays: false,
        };
        let (mut shards, mut cases, mut longest) = (Vec::<Log>::new(), Vec::new(), Vec::new());
        for (shard, outline) in (0..).zip(log.ask::<Outline>(cluster, &[], |_| Question::Outline)?) {
            cases.extend((0..).zip(outline.cases).map(|(case, (row, length))| (row, length, (shard, case))));
            log.first_delays |= outline.first_delays;
            longest.push(outline.longest);
            shards.push(outline.tips.into());
        }
        if cases.is_empty() {
            return Err(Error::Unsuitable("the table has no events".to_owned()));
        }
        log.tips.times = common_clock(&shards)?;
        for ((shard, longest), common) in shards.iter_mut().zip(longest).zip(log.tips.times.iter().cycle()) {
            let own = shard
                .times
                .iter_mut()
                .filter(|_| longest != NO_DELAY)
                .map(|times| times.unit.convert(longest, common.unit));
            log.longest = own.fold(log.longest, i64::max);
            shard.times.iter_mut().for_each(|times| times.rescale(common.unit.decimals));
        }
        let alphabet: Vec<&str> =
            shards.iter().flat_map(Log::event_types).collect::<BTreeSet<_>>().into_iter().collect();
        let ranks: Vec<Vec<Symbol>> = shards
            .iter()
            .map(|shard| {
                shard.event_types().map(|name| Symbol::new(alphabet.partition_point(|&other| other < name))).collect()
            })
            .collect();
        log.tips.alphabet = alphabet.iter().collect();
        cases.sort_unstable();
        for (case, (_, length, home)) in cases.into_iter().enumerate() {
            let (shard, own) = (home.0 as usize, home.1 as usize);
            log.tips.case_names.push(shards[shard].case_name(own));
            for event in shards[shard].case_events(own) {
                log.tips.events.push(ranks[shard][shards[shard].events[event]]);
                log.tips
                    .times
                    .iter_mut()
                    .zip(&shards[shard].times)
                    .for_each(|(all, own)| all.ticks.push(own.ticks[event]));
            }
            log.tips.case_ends.push(log.tips.events.len() as u32);
            log.case_ends.push(log.event_count() as u32 + length);
            log.homes.push(home);
            log.members[shard].push(case);
        }
        let starts = |shard: usize| log.members[shard].iter().map(|&case| log.case_events(case).start as u32).collect();
        let samples = log.ask::<Vec<SampledDelay>>(cluster, &[], |shard| Question::Delays {
            starts: starts(shard),
            events: log.event_count(),
        })?;
        for (sample, ranks) in samples.into_iter().zip(&ranks) {
            let rank = |kind: Symbol| ranks[kind];
            log.delays.extend(
                sample.into_iter().map(|(place, delay, before, after)| (place, delay, before.map(rank), rank(after))),
            );
        }
        Ok(log)
    }

    /// The number of cases.
    pub fn case_count(&self) -> usize {
        self.case_ends.len()
    }

    /// The number of events in all cases.
    pub fn event_count(&self) -> usize {
        self.case_ends.last().map_or(0, |&end| end as usize)
    }

    pub(super) fn case_events(&self, case: usize) -> std::ops::Range<usize> {
        crate::log::between_ends(&self.case_ends, case)
    }

    /// As [`Log::censoring_given`] would judge the whole log.
    pub(super) fn censoring(&self, known: &LongPauses) -> Vec<Censoring> {
        let pauses = self.delays.iter().filter_map(|&(_, delay, before, after)| Some((delay, [before?, after])));
        self.tips.judged(|| Pauses::new(pauses.collect(), self.event_count(), self.tips.alphabet.len()));
        self.tips.censoring_given(known)
    }

    /// Each shard's answer to `question(shard)`, when cases have this `censoring`.
    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        cluster: &dyn Cluster,
        censoring: &[Censoring],
        question: impl Fn(usize) -> Question,
    ) -> Result<Vec<T>> {
        cluster.ask(self.requests(censoring, question))?.iter().map(|bytes| unpack(bytes)).collect()
    }

    pub(super) fn requests(&self, censoring: &[Censoring], question: impl Fn(usize) -> Question) -> Vec<Vec<u8>> {
        let request = |(shard, cases): (usize, &Vec<usize>)| {
            let censoring = cases.iter().filter_map(|&case| censoring.get(case).copied()).collect();
            pack(&Request {
                decimals: self.tips.clock().map(|(_, unit)| unit.decimals),
                censoring,
                question: question(shard),
            })
        };
        self.members.iter().enumerate().map(request).collect()
    }

    /// The shards' `answers` about each of their cases, in the order of the whole log.
    pub(super) fn in_order<T: Copy>(&self, answers: Vec<Vec<T>>) -> Vec<T> {
        self.homes.iter().map(|&(shard, case)| answers[shard as usize][case as usize]).collect()
    }
}
