//! The workers' side: making shards, and answering questions about one.

use std::borrow::Cow;
use std::hash::BuildHasher;

use super::messages::{Outline, Packed, Question, Request, SampledDelay, pack, unpack};
use crate::detect::{Profile, sharded};
use crate::formats::{Frame, ReadOptions, RuleChoice, first_column, read_frame};
use crate::log::times::NO_DELAY;
use crate::log::{Log, PAUSE_SAMPLE, Reading};
use crate::models::cases::Cases;
use crate::models::encoding::Encoding;
use crate::models::step_delays::sketch_steps;
use crate::models::{automaton, hmm, markov};
use crate::stats::thinned;
use crate::{Error, Model, Result, Silent};

/// For each row of a `frame` whose one column names the case, a number that is the same wherever the case is.
///
/// # Errors
///
/// If the column has a type that cannot be read.
pub fn case_keys(frame: &Frame) -> Result<Vec<u64>> {
    let (hasher, mut keys) = (foldhash::quality::FixedState::with_seed(0), Vec::new());
    first_column(frame, |case| keys.push(hasher.hash_one(case))).map(|()| keys)
}

/// How all shards are to be read, given a way to `read` the first rows of the table by these `options`.
///
/// # Errors
///
/// If the table has no columns of cases and events, or the options have rules, windows or labels.
pub fn plan(read: impl FnOnce(&ReadOptions) -> Result<Log>, options: ReadOptions) -> Result<Reading> {
    if options.window.is_some() || options.label.is_some() || matches!(options.rules, RuleChoice::Given(_)) {
        return Err(Error::Usage("a cluster takes no rules, windows or labels".to_owned()));
    }
    let head = read(&ReadOptions { rules: RuleChoice::None, ..options })?;
    match head.reading().cloned() {
        Some(reading) if reading.columns.case.is_some() && reading.text.templates.is_none() => Ok(reading),
        _ => Err(Error::Unsuitable(
            "a cluster needs a column of cases and one of event types; choose them with ⟨case⟩ and ⟨event⟩".to_owned(),
        )),
    }
}

/// The shard of some whole cases, which is read as the [`plan`] says. They have these `rows` of the whole table.
///
/// The first value of the attribute `group_by` is kept for each case.
///
/// # Errors
///
/// `Error::Input`, with the row of the whole table that cannot be read.
pub fn shard(frame: &Frame, plan: &Reading, rows: &[u32], group_by: Option<&str>) -> Result<Vec<u8>> {
    let (columns, no_time) = (plan.columns.clone(), plan.columns.time.is_none() && plan.columns.delay.is_none());
    let options = ReadOptions {
        columns,
        no_time,
        date_order: plan.date_order,
        zone: plan.zone.clone(),
        skip_attributes: group_by.is_none(),
        ..ReadOptions::default()
    };
    let mut log = match (!rows.is_empty()).then(|| read_frame(frame, &options, &Silent)).transpose() {
        Err(Error::Input { file, line, problem }) => {
            return Err(Error::Input {
                file,
                line: line.and_then(|line| Some((*rows.get(line as usize - 1)?).into())),
                problem,
            });
        }
        log => log?.unwrap_or_default(),
    };
    let group_by = group_by.filter(|name| log.attribute_index(name).is_ok());
    let groups: Vec<Option<String>> =
        sharded::group_values(&log, group_by)?.into_iter().map(|value| value.map(Cow::into_owned)).collect();
    log.lines.iter_mut().for_each(|line| *line = rows[*line as usize - 1]);
    Ok(pack(&(Packed::from(log), groups)))
}

fn outline(log: &Log) -> Outline {
    let (delays, ends) = (log.delays(), log.cases().flat_map(|events| [events.start as u32, events.end as u32 - 1]));
    let ends: Vec<u32> = ends.collect();
    let tips = Log {
        alphabet: log.alphabet.clone(),
        events: ends.iter().map(|&event| log.events[event as usize]).collect(),
        case_names: log.case_names.clone(),
        case_ends: (1..=log.case_count() as u32).map(|case| 2 * case).collect(),
        ..log.selection(&ends)
    };
    Outline {
        tips: tips.into(),
        cases: log
            .cases()
            .map(|events| (log.lines[events.clone()].iter().copied().min().unwrap_or(0), events.len() as u32))
            .collect(),
        longest: delays.iter().copied().max().unwrap_or(NO_DELAY),
        first_delays: log.cases().any(|events| delays.get(events.start).is_some_and(|&delay| delay != NO_DELAY)),
    }
}

fn sampled_delays(log: &Log, starts: &[u32], events: usize) -> Vec<SampledDelay> {
    let (is_sampled, mut sample) = (thinned(events, PAUSE_SAMPLE), Vec::new());
    for ((case, events), &start) in log.cases().enumerate().zip(starts) {
        for (event, place) in events.zip(start..).filter(|&(_, place)| is_sampled(&(place as usize))) {
            let before = (place > start).then(|| log.events[event - 1]);
            sample.extend(log.delay(case, event).map(|delay| (place, delay, before, log.events[event])));
        }
    }
    sample
}

/// What a [`shard`] says to a `question` from a [`ShardedLog`](super::ShardedLog).
///
/// # Errors
///
/// If the bytes come from another release.
pub fn answer(shard: &[u8], question: &[u8]) -> Result<Vec<u8>> {
    let Request { decimals, censoring, question } = unpack(question)?;
    if let Question::Expect(parameters) = &question {
        return Ok(pack(&unpack::<hmm::OwnedCorpus>(shard)?.expect(parameters)));
    }
    let (packed, groups): (Packed, Vec<Option<String>>) = unpack(shard)?;
    let mut log = Log { known_censoring: (!censoring.is_empty()).then_some(censoring), ..Log::from(packed) };
    log.times.iter_mut().zip(decimals).for_each(|(times, decimals)| times.rescale(decimals));
    let on_cases = |encoding: &Encoding, work: &dyn Fn(&Cases) -> Vec<u8>| {
        work(&Cases::all(encoding, &encoding.encode(&log, &Silent)))
    };
    let groups: Vec<Option<Cow<str>>> = groups.iter().map(|group| group.as_deref().map(Cow::from)).collect();
    Ok(match question {
        Question::Outline => pack(&outline(&log)),
        Question::Delays { starts, events } => pack(&sampled_delays(&log, &starts, events)),
        Question::Steps(encoding, stretches) => on_cases(&encoding, &|cases| {
            let steps = |&(case, start, end): &(u32, u32, u32)| {
                cases.encoded.steps(cases.spans[case as usize]).take(end as usize).skip(start as usize).collect()
            };
            pack(&stretches.iter().map(steps).collect::<Vec<Vec<_>>>())
        }),
        Question::SketchDelays(encoding) => on_cases(&encoding, &|cases| pack(&sketch_steps(cases))),
        Question::CountChain(encoding, order) => on_cases(&encoding, &|cases| pack(&markov::count(cases, order))),
        Question::CountAutomaton(encoding, states) => {
            on_cases(&encoding, &|cases| pack(&automaton::recount(&states, cases)))
        }
        Question::PrepareHmm(encoding, parameters) => {
            on_cases(&encoding, &|cases| pack(&hmm::distributed::prepare(cases, &parameters)))
        }
        Question::Expect(_) => unreachable!("it was answered above"),
        Question::Score(model) => pack(&Model::from_json("the model", &model)?.run(&log, &Silent).log_probabilities()),
        Question::Detect(profile) => {
            pack(&sharded::score(&log, &groups, &Profile::from_json("the profile", &profile)?))
        }
        Question::Explain(profile, cases) => {
            pack(&sharded::explain(&log, &groups, &Profile::from_json("the profile", &profile)?, &cases))
        }
    })
}
