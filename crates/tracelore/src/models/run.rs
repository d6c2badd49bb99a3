//! A model run over a log: scores and predictions.

use super::cases::{Cases, Encoded, Span};
use super::encoding::Encoding;
use super::kinds::with_process;
use super::model::Model;
use super::options::Endings;
use super::process::{Process, Terms};
use crate::log::{Log, Symbol};
use crate::table::PART_ROWS;
use crate::{Cell, Progress, Table};

const PERCENTILES: [f64; 3] = [0.1, 0.5, 0.9];

/// A log as one model sees it. Made by [`Model::run`].
pub struct Run<'a> {
    pub(crate) model: &'a Model,
    /// The events that it goes by, which leaves out passive ones.
    pub(crate) log: &'a Log,
    pub(super) with_passive: &'a Log,
    pub(crate) encoded: Encoded,
}

/// Something that may come next in a case.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction<'a> {
    /// The event, or None for the end of the case.
    pub event: Option<&'a str>,
    /// Its probability.
    pub probability: f64,
    /// The 10th, 50th and 90th percentiles of its delay, in the model's ticks. None if it never had one.
    pub delay: Option<[i64; 3]>,
}

/// A row for each case of `log`, given its log-probability and its number of events.
pub(crate) fn case_table<'a>(
    log: &'a Log,
    totals: Vec<f64>,
    length: impl Fn(usize) -> usize + Send + Sync + 'a,
) -> Table<'a> {
    Table::by_index(&["case", "events", "log_probability", "per_event"], totals.len(), move |case| {
        let (events, total) = (length(case), totals[case]);
        vec![log.case_name(case).into(), events.into(), total.into(), (total / events.max(1) as f64).into()]
    })
}

impl Model {
    /// Prepares to score, decode or predict the cases of `log`.
    pub fn run<'a>(&'a self, log: &'a Log, progress: &dyn Progress) -> Run<'a> {
        self.run_with_endings(log, self.encoding.endings, progress)
    }

    /// The same, scoring these `endings` in place of those that the model was learned with, if it has any.
    pub fn run_with_endings<'a>(&'a self, log: &'a Log, endings: Endings, progress: &dyn Progress) -> Run<'a> {
        let endings = if self.encoding.shape().has_endings { endings } else { Endings::None };
        let changed = (endings != self.encoding.endings).then(|| Encoding { endings, ..self.encoding.clone() });
        let encoded = changed.as_ref().unwrap_or(&self.encoding).encode(log, progress);
        Run { model: self, log: log.active(), with_passive: log, encoded }
    }
}

impl<'a> Run<'a> {
    /// The model that is run.
    pub fn model(&self) -> &'a Model {
        self.model
    }

    pub(super) fn cases(&self) -> Cases<'_> {
        Cases::all(&self.model.encoding, &self.encoded)
    }

    /// The log-probability of each case.
    pub fn log_probabilities(&self) -> Vec<f64> {
        with_process!(&self.model.fitted, process => process.log_probabilities(&self.cases()))
    }

    /// The log-probability of each case, in its three terms.
    pub fn case_terms(&self) -> Vec<Terms> {
        with_process!(&self.model.fitted, process => process.score(&self.cases()))
    }

    /// The log-probability of each event of `case` but the passive ones. The last carries the ending.
    pub fn event_terms(&self, case: usize) -> Vec<Terms> {
        let (span, mut events) = (self.encoded.spans[case], Vec::new());
        let sum = with_process!(&self.model.fitted, process => process.score_case(&self.encoded, span, |terms| events.push(terms)));
        events.last_mut().into_iter().for_each(|last| last.ending = sum.ending);
        events
    }

    /// The `count` likeliest things to come after the first `seen` events of `case`.
    pub fn predictions(&self, case: usize, seen: usize, count: usize) -> Vec<Prediction<'a>> {
        let (span, events) = (self.encoded.spans[case], self.log.case_events(case));
        let seen = Span::new(events.start..events.start + seen.min(events.len()), span.censoring);
        with_process!(&self.model.fitted, process => self.predict(process, seen, count))
    }

    fn predict(&self, process: &impl Process, seen: Span, count: usize) -> Vec<Prediction<'a>> {
        let (encoding, shape) = (&self.model.encoding, self.model.encoding.shape());
        let cursor = process.walk(&self.encoded, seen, |_, _| ());
        let mut outcomes: Vec<(Symbol, f64)> = Symbol::all().zip(process.next_outcomes(&cursor)).collect();
        outcomes.retain(|&(symbol, probability)| symbol != shape.unseen() && probability > 0.0);
        let likelier = |one: &(Symbol, f64), other: &(Symbol, f64)| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0));
        if count < outcomes.len() {
            outcomes.select_nth_unstable_by(count, likelier);
            outcomes.truncate(count);
        }
        outcomes.sort_unstable_by(likelier);
        let (delays, previous) = (&self.model.delays, self.encoded.steps(seen).next_back().map(|step| step.symbol));
        let prediction = |(symbol, probability): (Symbol, f64)| {
            let event = (symbol != shape.end()).then(|| encoding.name(symbol));
            let delay = event.and(encoding.timing.as_ref()).and_then(|timing| {
                if !delays.is_empty() {
                    let own = delays.expected(process, &cursor, (previous, symbol))?;
                    return Some(PERCENTILES.map(|share| own.quantile(share)));
                }
                let bins = process.next_bins(&cursor, symbol);
                Some(PERCENTILES.map(|share| timing.quantile(&bins, share)))
            });
            Prediction { event, probability, delay }
        };
        outcomes.into_iter().map(prediction).collect()
    }

    /// A row for each case, with its log-probability in all and per event.
    pub fn case_table(&self) -> Table<'_> {
        case_table(self.log, self.log_probabilities(), |case| self.log.case_events(case).len())
    }

    /// A row for each event, with its log-probability in all and in its three terms.
    pub fn event_table(&self) -> Table<'_> {
        let cells = |terms: Terms| [terms.total(), terms.event, terms.delay, terms.ending].map(Cell::from);
        let columns = ["log_probability", "event_term", "delay_term", "ending_term"];
        self.log.event_table(&columns, false, move |case| self.event_terms(case).into_iter().map(cells))
    }

    /// Up to `count` rows for each case: what may come next, and after what delay.
    pub fn prediction_table(&self, count: usize) -> Table<'_> {
        let encoding = &self.model.encoding;
        let rows = move |case: usize| {
            self.predictions(case, usize::MAX, count).into_iter().enumerate().map(
                move |(rank, Prediction { event, probability, delay })| {
                    let number = |at: usize| Some(Cell::Exact(encoding.timing.as_ref()?.unit.number(delay?[at])));
                    let event = event.unwrap_or(encoding.name(encoding.shape().end()));
                    let cells = [self.log.case_name(case).into(), (rank + 1).into(), event.into(), probability.into()];
                    cells.into_iter().chain([1, 0, 2].map(|at| number(at).into())).collect()
                },
            )
        };
        let (cases, columns) =
            (self.log.case_count(), ["case", "rank", "event", "probability", "delay", "delay_low", "delay_high"]);
        Table::in_parts(&columns, cases.div_ceil(PART_ROWS), move |part| {
            (part * PART_ROWS..cases).take(PART_ROWS).flat_map(rows)
        })
    }
}
