use quick_xml::events::Event;
use tracelore::debrief::{DebriefOptions, debrief};
use tracelore::detect::Baseline;
use tracelore::models::Method;
use tracelore::{Log, Silent, report};

use crate::support::*;

const HOSTILE: &str = "</svg></script><img src=x>\"\\N&lt;\x1b[2J";

fn hostile_log() -> Log {
    let row = |case: &str, event: &str| format!("{}\n", serde_json::json!({"case": case, "event": event, HOSTILE: 1}));
    let usual: String = (0..40).map(|case| row(&case.to_string(), HOSTILE) + &row(&case.to_string(), "b")).collect();
    read(usual + &row(HOSTILE, "b") + &row(HOSTILE, HOSTILE))
}

#[test]
fn names_stay_text_in_the_page_and_the_summary() {
    let log = hostile_log();
    let debrief = debrief(&log, Baseline::Itself, &DebriefOptions::default(), &Silent).unwrap();
    let page = report::page(&debrief, &[]);
    assert!(page.contains("img src=x") && !page.contains("<img") && page.matches("</script").count() == 4);
    assert_eq!(page.matches("<svg").count(), page.matches("</svg>").count());
    assert!(debrief.to_string().contains("img src=x") && !debrief.to_string().contains('\x1b'));
}

#[test]
fn drawings_are_well_formed_whatever_the_names() {
    for learner in [automaton(Method::default()), chain(Some(1))] {
        let graph = learn(&hostile_log(), &learner).graph();
        let svg = report::svg(&graph);
        let mut reader = quick_xml::Reader::from_str(&svg);
        let mut nodes = 0;
        loop {
            match reader.read_event().unwrap() {
                Event::Start(tag) | Event::Empty(tag) => {
                    assert!(["svg", "style", "g", "title", "rect", "text", "path"].contains(&tag.name().as_ref()));
                    nodes += usize::from(tag.name().as_ref() == "title");
                }
                Event::Eof => break,
                _ => {}
            }
        }
        assert_eq!(nodes, graph.nodes.len());
        assert!(!svg.contains("NaN") && !svg.contains('\x1b'));
        assert!(report::dot(&graph).contains(r#"<img src=x>\"\\N&amp;lt;\\u{1b}[2J"#));
    }
}

#[test]
fn the_smallest_logs_get_a_page() {
    for text in ["a", "case,event,time\nx,a,1\n", "2 1\n0\n1 a\n", "case,event,time\nx,a,1\nx,a,1\n"] {
        let log = read(text);
        let page = report::page(&debrief(&log, Baseline::Itself, &DebriefOptions::default(), &Silent).unwrap(), &[]);
        assert!(page.contains("Nothing is unusual") && !page.contains("NaN\""), "{text}");
    }
}

#[test]
fn rare_types_are_folded_for_the_drawings() {
    let rows: String = (0..70_000).map(|at| format!("{at},open\n{at},odd{at}\n")).collect();
    let log = read(format!("case,event\n{rows}"));
    let debrief = debrief(&log, Baseline::Itself, &DebriefOptions::default(), &Silent).unwrap();
    let graph = debrief.chain.graph();
    let folded = graph.edges.iter().find(|edge| graph.nodes[edge.to].label == "(rare events)").unwrap();
    assert_eq!((folded.weight, debrief.summary.event_types), (70_000.0 - 198.0, 70_001));
}
