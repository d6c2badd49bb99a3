//! The actions that the page holds, in columns. The script knows an action by its index in these.

use std::collections::BTreeMap;

use crate::formats::masked_excerpts;
use crate::log::times::NO_OFFSET;
use crate::log::{Clock, EventId};
use crate::report::page::part::{Context, page_data};
use crate::words::shorten;

/// Source lines are cut to this length, and take no more bytes than this in all.
const LONGEST_QUOTE: usize = 400;
const QUOTED_BYTES: usize = 6_000_000;

page_data! {
    pub(super) struct Actions {
        r#type: Vec<usize>,
        /// Since the clock's origin. With delays it is since the case began, and with no time it is the position.
        time: Vec<f64>,
        /// Minutes ahead of UTC.
        offset: Option<Vec<i16>>,
        line: Vec<u32>,
        file: Option<Vec<usize>>,
        /// -1 for a passive action.
        phase: Vec<i16>,
        quote: Vec<String>,
    }
}

impl Actions {
    /// Also gives the number of source lines that there was no room for.
    pub fn of(page @ Context { debrief, selection, .. }: &Context) -> (Self, usize) {
        let (log, mut quotes, all) = (debrief.log, quotes(page), || selection.actions());
        let (unquoted, origin) =
            (quotes.values().filter(|text| text.is_empty()).count(), log.period().map_or(0, |[first, _]| first));
        let times = selection.lanes.iter().flat_map(|lane| {
            lane.actions.clone().scan(0_i64, move |elapsed, action| {
                *elapsed = elapsed.saturating_add(log.delay(lane.case, action).unwrap_or(0));
                Some(match &log.times {
                    None => (action - log.case_events(lane.case).start) as f64,
                    Some(times) if times.clock == Clock::Delay => times.unit.as_float(*elapsed),
                    Some(times) => times.unit.as_float(times.ticks[action].saturating_sub(origin)),
                })
            })
        });
        let offset = |action: EventId| {
            log.times.as_ref()?.offsets.get(action.index()).copied().filter(|&minutes| minutes != NO_OFFSET)
        };
        let offsets: Vec<i16> = all().map(|action| offset(action).unwrap_or(0)).collect();
        let phase = |action| log.in_active(action).map_or(-1, |event| debrief.episodes.phases.of_events[event].into());
        let actions = Self {
            r#type: all().map(|action| log.events[action].index()).collect(),
            time: times.collect(),
            offset: offsets.iter().any(|&minutes| minutes != 0).then_some(offsets),
            line: all().map(|action| log.origin(action).map_or(0, |(_, line)| line)).collect(),
            file: (log.sources().len() > 1).then(|| all().map(|action| log.source_of(action).unwrap_or(0)).collect()),
            phase: all().map(phase).collect(),
            quote: all().map(|action| quotes.remove(&action).unwrap_or_default()).collect(),
        };
        (actions, unquoted)
    }
}

/// The source line of each action that has one. It is empty if there is no room for it.
fn quotes(Context { debrief, selection, masker, .. }: &Context) -> BTreeMap<EventId, String> {
    let mut all = masked_excerpts(debrief.log, selection.actions(), masker.as_ref());
    let (mut kept, mut room) = (BTreeMap::new(), QUOTED_BYTES);
    let of_moments = debrief.moments.iter().flat_map(|moment| moment.chain.iter().copied());
    for action in of_moments.chain(selection.by_importance.iter().cloned().flatten().map(EventId::new)) {
        if let Some(text) = all.remove(&action).map(|text| shorten(&text, LONGEST_QUOTE).into_owned()) {
            let escapes = text.bytes().filter(|byte| matches!(byte, b'<' | ..b' ')).count();
            room = room.saturating_sub(text.len() + 5 * escapes + text.matches(['"', '\\']).count());
            kept.insert(action, if room > 0 { text } else { String::new() });
        }
    }
    kept
}
