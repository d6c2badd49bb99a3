//! Putting a log in the terms of an [`Encoding`].

use rayon::prelude::*;

use super::cases::{Encoded, NO_BIN, Span};
use super::encoding::Encoding;
use super::options::Endings;
use crate::Progress;
use crate::log::times::NO_DELAY;
use crate::log::{Censoring, Log};
use crate::words::{count, thousands};

impl Encoding {
    /// Puts the active events of `log` in this encoding's terms, and remarks on whatever in it the model cannot use.
    pub fn encode(&self, log: &Log, progress: &dyn Progress) -> Encoded {
        let log = log.active();
        let encoded = self.encode_with(log, if self.timing.is_some() { log.delays() } else { Vec::new() });
        let unseen = encoded.symbols.iter().filter(|&&symbol| symbol == self.shape().unseen()).count();
        if unseen > 0 {
            let (unseen, all) = (thousands(unseen), count(log.event_count(), "event"));
            progress.remark(&format!("The model has never seen the type of {unseen} of the {all}."));
        }
        let cut_off = encoded.spans.iter().filter(|span| span.censoring != Censoring::default()).count();
        if self.endings == Endings::Auto && cut_off > 0 {
            let cases = count(cut_off, "case");
            progress.remark(&format!("{cases} may reach beyond the log, so a start or an ending is not scored. Scoring with ⟨endings=all⟩ takes all as whole."));
        }
        if self.timing.is_some() && log.clock().is_none() {
            progress.remark("The model has delays but this log has no times, so only the order of events counts.");
        }
        encoded
    }

    /// The same, given the log's `delays` in its own unit.
    pub(super) fn encode_with(&self, log: &Log, delays: Vec<i64>) -> Encoded {
        let symbols = self.events.encode(log, self.others.unwrap_or(self.events.unseen()));
        let delays = log.delays_in(delays, self.timing.as_ref().map(|timing| timing.unit));
        let bin = |&delay: &i64| match &self.timing {
            Some(timing) if delay != NO_DELAY => timing.bins.index(delay) as u8,
            _ => NO_BIN,
        };
        let bins = delays.par_iter().with_min_len(1 << 16).map(bin).collect();
        let censoring =
            if self.endings == Endings::Auto || log.known_censoring.is_some() { log.censoring() } else { &[] };
        let spans = (log.cases().enumerate())
            .map(|(case, events)| {
                let mut censoring = censoring.get(case).copied().unwrap_or(self.endings.unjudged());
                // An event that was never seen is no more expected in the middle of a case, so it is always scored.
                censoring.open_start = censoring.open_start && symbols[events.start] != self.shape().unseen();
                Span::new(events, censoring)
            })
            .collect();
        Encoded { symbols, delays, bins, spans }
    }
}
