//! The findings, each case beside a normal one, and the box plot.

use std::collections::BTreeMap;

use super::part::{Context, Module, Part, modules, page_data};
use crate::debrief::{Alignment, Debrief};
use crate::stats::thinned;

const PLOTTED_CASES: usize = 1500;

page_data! {
    pub(super) struct Unusual {
        findings: Vec<Finding>,
        /// By lane.
        pairings: BTreeMap<usize, Pairing>,
        spread: Spread,
    }

    struct Finding {
        kind: String,
        title: String,
        total: usize,
        lanes: Vec<usize>,
    }

    /// An unusual case beside the normal one called `name`.
    struct Pairing {
        name: String,
        is_excerpt: bool,
        columns: Vec<Column>,
    }

    /// The event of the unusual case, that of the normal one, and whether the first is odd.
    struct Column(Option<Shown>, Option<Shown>, bool);

    /// An event and its delay.
    struct Shown(String, Option<String>);

    /// The thesis's box plot.
    struct Spread {
        /// The low whisker, the three quartiles and the high whisker.
        r#box: [f64; 5],
        fence: f64,
        /// The lane and the value of the unusual cases, and of a sample of the others.
        dots: Vec<(usize, f32)>,
    }
}

impl Part for Unusual {
    const MODULES: &[Module] = modules!["view", "box-plot"];

    fn of(page @ Context { debrief, selection, .. }: &Context) -> Self {
        let findings = debrief.detection.findings.iter().map(|finding| Finding {
            kind: finding.kind.to_string(),
            title: finding.title.clone(),
            total: finding.cases.len(),
            lanes: finding.cases.iter().filter_map(|&case| selection.lane(case)).collect(),
        });
        let pairings = debrief
            .pairings
            .iter()
            .filter_map(|(case, found)| Some((selection.lane(*case)?, pairing(debrief, *case, found))));
        Self { findings: findings.collect(), pairings: pairings.collect(), spread: spread(page) }
    }
}

fn pairing(debrief: &Debrief, case: usize, Alignment { normal, columns, is_excerpt }: &Alignment) -> Pairing {
    let sides = [(debrief.log.active(), case), (debrief.baseline.log().unwrap_or(debrief.log).active(), *normal)];
    let is_odd = |event: usize| debrief.detection.verdicts[case].odd_events.contains(&debrief.log.of_active(event));
    let column = |events: &[Option<usize>; 2]| {
        let [own, other] = [0, 1].map(|side| {
            let ((log, case), event) = (sides[side], events[side]?);
            let delay = log.clock().zip(log.delay(case, event)).map(|((_, unit), ticks)| unit.phrase(ticks));
            Some(Shown(log.event_name(event).to_owned(), delay))
        });
        Column(own, other, events[0].is_some_and(is_odd))
    };
    Pairing {
        name: sides[1].0.case_name(*normal).to_owned(),
        is_excerpt: *is_excerpt,
        columns: columns.iter().map(column).collect(),
    }
}

fn spread(Context { debrief, selection, .. }: &Context) -> Spread {
    let (plot, is_sampled) = (&debrief.spread.box_plot, thinned(selection.lanes.len(), PLOTTED_CASES));
    let cases = selection.lanes.iter().map(|lane| lane.case).enumerate();
    let shown =
        cases.filter(|(lane, case)| is_sampled(lane) || debrief.pairings.iter().any(|(paired, _)| paired == case));
    Spread {
        r#box: [plot.low_whisker, plot.lower_quartile, plot.median, plot.upper_quartile, plot.high_whisker],
        fence: plot.low_fence,
        dots: shown.filter_map(|(lane, case)| Some((lane, debrief.spread.means[case]? as f32))).collect(),
    }
}
