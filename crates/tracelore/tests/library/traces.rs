//! One trace in every format: a request that calls a store, which fails, and then a cache.

use tracelore::Log;
use tracelore::formats::ReadOptions;
use tracelore::log::Severity;

use crate::support::*;

pub const OTLP: &str = r#"{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"shop"}}]},"scopeSpans":[{"spans":[
{"traceId":"t1","spanId":"c","parentSpanId":"a","name":"cache","startTimeUnixNano":"1700000000500000000","endTimeUnixNano":1700000000750000000},
{"traceId":"t1","spanId":"b","parentSpanId":"a","name":"store","startTimeUnixNano":"1700000000125000000","endTimeUnixNano":"1700000000250000000","status":{"code":2}},
{"traceId":"t1","spanId":"a","name":"request","startTimeUnixNano":"1700000000000000000","endTimeUnixNano":"1700000001000000000","attributes":[{"key":"event","value":{"intValue":"3"}}]}]}]}]}"#;
pub const JAEGER: &str = r#"{"data":[{"traceID":"t1","spans":[
{"traceID":"t1","spanID":"a","operationName":"request","references":null,"startTime":1700000000000000,"duration":1000000,"processID":"p"},
{"traceID":"t1","spanID":"b","operationName":"store","references":[{"refType":"CHILD_OF","spanID":"a"}],"startTime":1700000000125000,"duration":125000,"tags":[{"key":"error","value":true}],"processID":"p"},
{"traceID":"t1","spanID":"c","operationName":"cache","references":[{"refType":"FOLLOWS_FROM","spanID":"b"},{"refType":"CHILD_OF","spanID":"a"}],"startTime":1700000000500000,"duration":250000,"processID":"p"}
],"processes":{"p":{"serviceName":"shop"}}}]}"#;
pub const ZIPKIN: &str = r#"[[{"traceId":"t1","id":"a","name":"request","timestamp":1700000000000000,"duration":1000000,"localEndpoint":{"serviceName":"shop"}},
{"traceId":"t1","id":"b","parentId":"a","name":"store","timestamp":1700000000125000,"duration":125000,"tags":{"error":""}},
{"traceId":"t1","id":"c","parentId":"a","name":"cache","timestamp":1700000000500000,"duration":250000}]]"#;
pub const CHROME: &str = r#"[{"name":"request","ph":"B","ts":0,"pid":1,"tid":2},{"name":"cache","ph":"X","ts":500000,"dur":250000,"pid":1,"tid":2},
{"name":"store","ph":"X","ts":125000,"dur":125000,"pid":1,"tid":2},{"ph":"C","name":"heap","ts":1,"pid":1},{"ph":"E","ts":1e6,"pid":1,"tid":2},"#;
pub const TABLE: &str = "TraceID,SpanID,ParentID,OperationName,Start,End,StatusCode
t1,a,root,request,2024-01-01T00:00:00Z,2024-01-01T00:00:01Z,Ok
t1,b,a,store,2024-01-01T00:00:00.125Z,2024-01-01T00:00:00.25Z,Error
t1,c,a,cache,2024-01-01T00:00:00.5Z,2024-01-01T00:00:00.75Z,Unset
";

fn linked(text: &str) -> Log {
    try_read(text, &ReadOptions { infers_links: true, ..ReadOptions::default() }).unwrap()
}

fn links(log: &Log) -> Vec<[&str; 2]> {
    log.causal_graph()
        .unwrap()
        .links()
        .iter()
        .map(|link| [link.cause, link.effect].map(|end| log.event_name(end)))
        .collect()
}

#[test]
fn every_format_gives_the_same_spans() {
    for text in [OTLP, JAEGER, ZIPKIN, CHROME, TABLE] {
        let log = linked(text);
        assert!(outline(&log)[0].ends_with(": request store+0.125 cache+0.375"), "{text}");
        assert_eq!([0, 1, 2].map(|event| log.duration(event)), [1.0, 0.125, 0.25].map(Some), "{text}");
        assert_eq!(links(&log), [["request", "store"], ["request", "cache"]], "{text}");
        assert_eq!([0, 1, 2].map(|event| log.severity(event) == Some(Severity::Error)), [false, text != CHROME, false]);
    }
}

#[test]
fn a_log_line_joins_the_span_that_it_names() {
    let folder = tempfile::tempdir().unwrap();
    let lines = "trace_id,span_id,time,message\nt1,b,2024-01-01T00:00:00.2Z,ERROR disk 7 is full\n";
    std::fs::write(folder.path().join("lines.csv"), lines).unwrap();
    std::fs::write(folder.path().join("spans.csv"), TABLE).unwrap();
    let options = ReadOptions { infers_links: true, ..ReadOptions::default() };
    let log = tracelore::formats::read(&[folder.path()], &options, &tracelore::Silent).unwrap();
    assert!(log.case_count() == 1 && links(&log).contains(&["store", "ERROR disk <*> is full"]));
}

#[test]
fn spans_that_are_their_own_ancestors_make_no_cycle() {
    assert_eq!(links(&linked(&TABLE.replace("root", "c"))).len(), 2);
}

#[test]
fn a_document_that_was_cut_short_is_refused() {
    for text in [OTLP, JAEGER, ZIPKIN] {
        let refusal = try_read(&text[..text.len() - 30], &ReadOptions::default()).unwrap_err();
        assert!(refusal.to_string().contains("cut short"), "{refusal}");
    }
}

#[test]
fn a_document_under_a_comment_is_not_taken_for_text() {
    for above in ["// exported today", "```json"] {
        let refusal =
            try_read(format!("{above}\n{{\n \"resourceSpans\": []\n}}\n"), &ReadOptions::default()).unwrap_err();
        assert!(refusal.to_string().contains("line 1: this line stands above JSON"), "{refusal}");
    }
}
