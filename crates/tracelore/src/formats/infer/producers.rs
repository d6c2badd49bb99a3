//! The fields of well-known programs, whose names are not the usual ones or would mislead.

use super::Header;
use super::details::Detail::{self, Duration, Failure, Priority, Status};

/// What one program's fields mean.
pub struct Producer {
    /// The fields that it is known by.
    signs: &'static [&'static str],
    pub case: Option<&'static str>,
    /// The parts of the event's name. Any that a file lacks are left out.
    pub event: &'static [&'static str],
    /// Whether those are a request's method, path and status.
    pub is_request: bool,
    pub time: &'static str,
    pub details: &'static [(&'static str, Detail)],
    /// What to call a last column that its header leaves out.
    pub unnamed_column: Option<&'static str>,
}

const BLANK: Producer = Producer {
    signs: &[],
    case: None,
    event: &[],
    is_request: false,
    time: "time",
    details: &[],
    unnamed_column: None,
};
const WEB_SERVER: Producer = Producer { event: &["cs-method", "cs-uri-stem", "sc-status"], is_request: true, ..BLANK };

const PRODUCERS: &[Producer] = &[
    // Spans, as the readers of traces give them.
    Producer {
        signs: &["trace_id", "span_id", "operation", "start_time", "duration_s"],
        case: Some("trace_id"),
        event: &["operation"],
        time: "start_time",
        ..BLANK
    },
    // OpenTelemetry's log records, likewise.
    Producer {
        signs: &["log_time", "message"],
        case: Some("trace_id"),
        event: &["message"],
        time: "log_time",
        ..BLANK
    },
    // journalctl -o json
    Producer {
        signs: &["__REALTIME_TIMESTAMP", "MESSAGE"],
        event: &["MESSAGE"],
        time: "__REALTIME_TIMESTAMP",
        details: &[("PRIORITY", Priority)],
        ..BLANK
    },
    // Docker's json-file driver
    Producer { signs: &["log", "stream", "time"], event: &["log"], ..BLANK },
    // AWS CloudTrail
    Producer {
        signs: &["eventVersion", "eventName", "eventTime"],
        event: &["eventName"],
        time: "eventTime",
        details: &[("errorCode", Failure)],
        ..BLANK
    },
    // The Kubernetes audit log
    Producer {
        signs: &["auditID", "verb", "stageTimestamp"],
        event: &["verb", "objectRef.resource"],
        time: "stageTimestamp",
        details: &[("responseStatus.code", Status)],
        ..BLANK
    },
    // CloudFront counts seconds, as W3C's draft has it, and IIS milliseconds.
    Producer { signs: &["x-edge-location", "cs-uri-stem"], details: &[("time-taken", Duration(1.0))], ..WEB_SERVER },
    Producer { signs: &["cs-uri-stem"], details: &[("time-taken", Duration(1e3))], ..WEB_SERVER },
    // Zeek's conn.log and http.log
    Producer {
        signs: &["ts", "uid", "conn_state"],
        event: &["conn_state"],
        time: "ts",
        details: &[("duration", Duration(1.0))],
        ..BLANK
    },
    Producer {
        signs: &["ts", "uid", "method", "uri"],
        event: &["method", "uri", "status_code"],
        time: "ts",
        ..WEB_SERVER
    },
    // Windows' Event Viewer
    Producer {
        signs: &["Date and Time", "Source", "Event ID", "Task Category"],
        event: &["Source", "Event ID"],
        time: "Date and Time",
        unnamed_column: Some("Message"),
        ..BLANK
    },
];

impl Header<'_> {
    /// The program that writes these fields, if it is a known one.
    pub fn producer(&self) -> Option<&'static Producer> {
        PRODUCERS.iter().find(|producer| !self.is_own() && producer.signs.iter().all(|sign| self.has(sign)))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|other| other == name)
    }
}
