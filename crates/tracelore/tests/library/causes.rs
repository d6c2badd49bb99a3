use std::collections::{BTreeSet, HashSet};

use rand::RngExt;
use rand::seq::SliceRandom;
use tracelore::debrief::{DebriefOptions, episodes};
use tracelore::formats::ReadOptions;
use tracelore::log::{EventId, LinkKind};
use tracelore::report::GraphExport;
use tracelore::{Log, Model, Silent};

use crate::support::*;

fn line(log: &Log, action: EventId) -> u32 {
    log.origin(action).unwrap().1
}

fn causal_edges(log: &Log) -> BTreeSet<(u32, u32)> {
    let graph = log.causal_graph().unwrap();
    let causal = graph.links().iter().filter(|link| link.kind == LinkKind::Cause);
    causal.map(|link| (line(log, link.cause), line(log, link.effect))).collect()
}

#[test]
fn the_exercise_pack_finds_the_true_causes_with_no_flag() {
    for seed in 0..3 {
        let (text, truth) = exercise(120, seed);
        assert_eq!(causal_edges(&read(text)), truth.edges.into_iter().collect());
    }
}

#[test]
fn the_example_log_is_the_simulators() {
    assert!(exercise(80, 0).0 == include_str!("../../../../examples/exercise.jsonl"));
}

#[test]
fn records_out_of_time_order_give_the_same_graph() {
    let (text, truth) = exercise(60, 1);
    let lines: Vec<(u32, &str)> = (1..).zip(text.lines()).collect();
    // Ties keep their order, since nothing else says which came first.
    let mut moments: Vec<_> =
        lines.chunk_by(|one, other| one.1.split(',').next() == other.1.split(',').next()).collect();
    moments.shuffle(&mut random(1));
    let shuffled = moments.concat();
    let log = read(shuffled.iter().map(|(_, text)| *text).collect::<Vec<_>>().join("\n"));
    let earlier = |line: u32| shuffled[line as usize - 1].0;
    let found: BTreeSet<_> =
        causal_edges(&log).into_iter().map(|(cause, effect)| (earlier(cause), earlier(effect))).collect();
    assert_eq!(found, truth.edges.into_iter().collect());
}

#[test]
fn a_lost_line_leaves_gaps_only_where_it_was_the_cause() {
    let ((text, truth), mut random) = (exercise(300, 2), random(2));
    let lost: HashSet<u32> = (1..=text.lines().count() as u32).filter(|_| random.random_bool(0.01)).collect();
    let kept: Vec<&str> =
        (1..).zip(text.lines()).map(|(line, text)| if lost.contains(&line) { "" } else { text }).collect();
    let gap_lines = |log: &Log| -> HashSet<u32> {
        log.causal_graph().unwrap().gaps().iter().map(|gap| line(log, gap.action)).collect()
    };
    let log = read(kept.join("\n"));
    let new_gaps = &gap_lines(&log) - &gap_lines(&read(&text));
    let orphans: HashSet<u32> =
        truth.edges.iter().filter(|(cause, _)| lost.contains(cause)).map(|edge| edge.1).collect();
    assert!(new_gaps.len() > 50 && new_gaps.is_subset(&orphans));
    let found = causal_edges(&log);
    let from_gaps: Vec<_> =
        truth.edges.iter().filter(|(cause, effect)| new_gaps.contains(cause) && !lost.contains(effect)).collect();
    assert!(from_gaps.len() > 20 && from_gaps.iter().all(|edge| found.contains(edge)));
}

#[test]
fn facts_that_a_rule_ends_are_gone() {
    let log = read(
        "time,event,unit,goal,place,target,shot\n1,order,a,hill,,,\n2,path,a,,,,\n3,halt,a,,hill,,\n4,path,a,,,,\n\
         5,detect,a,,,b,\n6,lost,a,,,b,\n7,fire,a,,,b,1\n8,blast,a,,,b,1\n18.1,damage,b,,,,\n",
    );
    let gaps: Vec<String> =
        rows(log.causal_graph().unwrap().gap_table()).iter().map(|row| row[..5].join("|")).collect();
    assert_eq!(
        gaps,
        [
            "5|a|pathfind|order(a)|consumed",
            "8|a|start_firing|detection(a, b)|consumed",
            "10|b|damaged|blast(b)|expired"
        ]
    );
    assert!(log.notes().contains(&"Facts left open at the end: 1 path, 1 halt, 1 shot, 1 damage.".to_owned()));
}

#[test]
fn models_skip_passive_actions_and_remember_their_rules() {
    let rules =
        "every record has who\nrecord go, hit\ncase is who\nwhen go\ndo move\nwhen hit\ndo struck\nmark passive";
    let text = "time,event,who\n1,go,a\n3,hit,a\n4,noise,a\n7,go,a\n8,hit,b\n";
    let log = with_rules(rules, text).unwrap();
    assert_eq!(outline(log.active()), ["a: move move+6", "b:"]);
    assert_eq!(
        learn(&log, &chain(Some(1))).run(&log, &Silent).states().iter().position(|&state| state == u32::MAX),
        Some(1)
    );
    assert_eq!(outline(&log), ["a: move struck+2 move+4", "b: struck"]);
    assert!(log.notes().contains(&"Left out, since no rule matched them: 1 noise.".to_owned()));
    let model = Model::from_json("model", json(&learn(&log, &chain(Some(1)))).as_bytes()).unwrap();
    assert_eq!(outline(&try_read(text, &model.read_options(ReadOptions::default())).unwrap()), outline(&log));
}

#[test]
fn episodes_fold_the_graph_to_a_quarter_and_hide_nothing_that_matters() {
    let log = read(exercise(150, 3).0);
    let (graph, folded) = (log.causal_graph().unwrap(), episodes(&log, &DebriefOptions::default(), &Silent).unwrap());
    let actions = &log;
    assert!(4 * folded.all.len() <= actions.event_count(), "{} of {}", folded.all.len(), actions.event_count());
    assert!(folded.all.iter().flat_map(|episode| episode.actions.clone()).eq(0..actions.event_count()));
    let home = |action: u32| folded.all.partition_point(|episode| episode.actions.end <= action as usize) as u32;
    let edges: HashSet<_> = folded.edges.iter().map(|&(cause, effect, _)| (cause, effect)).collect();
    let crossing = graph.links().iter().filter(|link| actions.case_of(link.cause) != actions.case_of(link.effect));
    assert!(
        crossing.clone().count() > 50
            && crossing.clone().all(|link| edges.contains(&(home(link.cause.into()), home(link.effect.into()))))
    );
    for action in
        (0..actions.event_count()).filter(|&action| log.marks(action).key_moment || !graph.gaps_of(action).is_empty())
    {
        assert_eq!(folded.all[home(action as u32) as usize].actions.len(), 1);
    }
}

#[test]
fn the_graph_is_written_as_json() {
    let log = read("time,event,unit,goal\n1,order,\"a\"\"\\\",hill\n2,path,\"a\"\"\\\",\n3,path,b,\n");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.json");
    GraphExport { graph: log.causal_graph().unwrap(), episodes: None }.write(&path, None).unwrap();
    let graph: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(graph["nodes"][1]["case"], "a\"\\");
    assert_eq!([&graph["edges"][0]["effect_id"], &graph["gaps"][0]["line"], &graph["nodes"][2]["time"]], [1, 4, 3]);
}
