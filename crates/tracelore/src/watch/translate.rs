//! From a stream's records to the events that a monitor judges, through rules if there are any.

use std::rc::Rc;

use crate::causes::{Outcome, Replay, Rules};
use crate::detect::{Event, Monitor, Profile};
use crate::formats::Chunk;
use crate::log::record::Problem;
use crate::log::{Clock, Format, Unit, Value, is_loosely};

/// Facts are not forgotten while there are fewer than this.
const FEW_FACTS: usize = 200_000;

/// A chunk, with its names looked up.
pub(super) struct Prepared {
    chunk: Chunk,
    /// For each event type, the rules' type of record.
    kinds: Vec<Option<usize>>,
    /// For each attribute, the rules' slot.
    slots: Vec<Option<usize>>,
    group_attribute: Option<usize>,
}

/// A record that waits for its turn.
pub(super) struct Held {
    /// In the profile's ticks. Zero without time.
    pub time: i64,
    pub line: u64,
    from: Rc<Prepared>,
    case: usize,
    event: usize,
}

impl Held {
    /// Without one, nothing can come before it.
    pub fn has_time(&self) -> bool {
        self.from.chunk.log.instants().is_some()
    }
}

pub(super) struct Translator<'a> {
    profile: &'a Profile,
    rules: Option<(&'a Rules, Replay<'a>)>,
    /// The number of facts at which to forget the idle ones next.
    most_facts: usize,
}

impl<'a> Translator<'a> {
    pub fn new(profile: &'a Profile, rules: Option<&'a Rules>) -> Self {
        let unit = profile.unit().unwrap_or(Unit { decimals: 0, seconds: false });
        Self { profile, rules: rules.map(|rules| (rules, Replay::new(rules, unit))), most_facts: FEW_FACTS }
    }

    pub fn prepare(&self, chunk: Chunk) -> crate::Result<Prepared> {
        let (log, rules) = (&chunk.log, self.rules.as_ref().map(|(rules, _)| rules));
        let group = self.profile.group_by().map(|name| log.attribute_index(name));
        // A few records may lack it, but not a table's header.
        let has_header = matches!(log.sources()[0].reading.format, Format::Csv | Format::Tsv);
        let is_offered = |name: &str| log.attributes.offered().iter().any(|other| is_loosely(other, name));
        if has_header
            && self.profile.group_by().is_some_and(|name| !is_offered(name))
            && let Some(Err(error)) = group
        {
            return Err(error);
        }
        Ok(Prepared {
            kinds: log.event_types().map(|name| rules?.type_named(name)).collect(),
            slots: log.attribute_names().map(|name| rules?.slot_of(name)).collect(),
            group_attribute: group.and_then(Result::ok),
            chunk,
        })
    }

    /// The ticks of `event` in the profile's unit, if the chunk's clock is or is not one of delays.
    fn ticks(&self, from: &Prepared, event: usize, as_delay: bool) -> Option<i64> {
        let times = from.chunk.log.times.as_ref().filter(|times| (times.clock == Clock::Delay) == as_delay)?;
        let ticks = Some(times.ticks[event]).filter(|&ticks| !as_delay || ticks >= 0)?;
        Some(times.unit.convert(ticks, self.profile.unit()?))
    }

    pub fn hold(&self, from: Rc<Prepared>) -> Vec<Held> {
        let held = |(case, event): (usize, usize)| {
            let line = (i64::from(from.chunk.log.lines[event]) + from.chunk.line_offset) as u64;
            Held { time: self.ticks(&from, event, false).unwrap_or(0), line, from: from.clone(), case, event }
        };
        from.chunk.log.cases_and_events().map(held).collect()
    }

    pub fn show(
        &mut self,
        &Held { line, ref from, case, event: record, time: now }: &Held,
        monitor: &mut Monitor,
    ) -> Result<(), Problem> {
        let log = &from.chunk.log;
        let group = from.group_attribute.and_then(|index| log.attribute(record, index)).map(Value::text);
        let event = Event {
            time: self.ticks(from, record, false),
            delay: self.ticks(from, record, true),
            line: Some(line),
            group: group.as_deref(),
            ..Event::new(log.case_name(case), log.event_name(record))
        };
        if let Some(times) = &log.times {
            monitor.set_clock(times.clock, times.offsets.get(record).copied());
        }
        let Some(((_, replay), kind)) = self.rules.as_mut().zip(from.kinds[log.events[record]]) else {
            monitor.observe(&event);
            return Ok(());
        };
        if replay.fact_count() > self.most_facts {
            replay.forget_before(now.saturating_sub(monitor.longest_wait()), 10 * FEW_FACTS);
            self.most_facts = FEW_FACTS.max(2 * replay.fact_count());
        }
        replay.links.clear();
        replay.gaps.clear();
        let fields = log.attributes(record).filter_map(|(name, value)| Some((from.slots[name]?, value)));
        if let Outcome::Action(act) = replay.step(kind, now, fields)? {
            let gap = act.gap.map(ToString::to_string);
            monitor.observe(&Event {
                case: &act.case,
                name: &act.name,
                gap: gap.as_deref(),
                is_passive: act.marks.passive,
                ..event
            });
        }
        Ok(())
    }
}
