//! Labellers, on tasks whose answers are known.

use rand::RngExt;
use tracelore::formats::ReadOptions;
use tracelore::log::Value;
use tracelore::models::{AnyModel, LabelMethod, LabelOptions, Labeller, Templates};
use tracelore::{Log, Silent};

use crate::support::*;

fn labelled(text: &str) -> Log {
    try_read(text, &ReadOptions::default().for_labelling()).unwrap()
}

fn by(method: LabelMethod) -> LabelOptions {
    LabelOptions { method, ..LabelOptions::default() }
}

fn methods() -> impl Iterator<Item = LabelMethod> {
    LabelMethod::NAMES.iter().map(|name| name.parse().unwrap())
}

fn accuracy(train: &Log, options: &LabelOptions, test: &Log) -> f64 {
    Labeller::learn(train, options, &Silent).unwrap().label(test, &Silent).unwrap().accuracy().unwrap().0
}

fn saved(labeller: &Labeller) -> Vec<u8> {
    let mut json = Vec::new();
    AnyModel::Labeller(labeller.clone()).write_json(&mut json).unwrap();
    json
}

/// Missions that pass through three phases, which the events, the delays and a speed each hint at.
fn missions(cases: usize, seed: u64) -> String {
    let (mut random, mut text) = (random(seed), "case,event,time,speed,id,label\n".to_owned());
    for case in 0..cases {
        let mut time = 0;
        for (phase, name) in ["climb", "cruise", "land"].into_iter().enumerate() {
            for _ in 0..random.random_range(4..14) {
                let event = if random.random_bool(0.5) { phase } else { random.random_range(0..4) };
                time += random.random_range(1..[10, 60, 10][phase]);
                let (speed, id) =
                    ([200.0, 300.0, 100.0][phase] + random.random_range(-90.0..90.0), random.random::<u32>());
                text += &format!("m{case},e{event},{time},{speed:.2},x{id},{name}\n");
            }
        }
    }
    text
}

#[test]
fn every_method_learns_phases_and_is_the_same_saved_and_on_any_threads() {
    let (train, test) = (labelled(&missions(40, 1)), labelled(&missions(60, 2)));
    let pools = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for method in methods() {
        let [one, three] =
            pools.each_ref().map(|pool| pool.install(|| Labeller::learn(&train, &by(method), &Silent).unwrap()));
        assert!(saved(&one) == saved(&three), "{method}");
        let right = one.label(&test, &Silent).unwrap().accuracy().unwrap().0;
        assert!(right > 0.88, "{method}: {right}");
        let AnyModel::Labeller(loaded) = AnyModel::from_json("", &saved(&one)).unwrap() else { panic!() };
        let probabilities = one.probabilities(&test, &Silent).unwrap();
        assert!(probabilities == loaded.probabilities(&test, &Silent).unwrap(), "{method}");
        assert!(probabilities.iter().all(|row| (row.iter().sum::<f64>() - 1.0).abs() < 1e-6), "{method}");
        assert!(rows(AnyModel::Labeller(one).table()).iter().all(|row| !row[0].contains("id[")));
    }
}

/// Lafferty, McCallum and Pereira's example. The second letter tells the words apart, but a MEMM has by then
/// shared out its probability, and a label with one way out must pass on all that it has.
#[test]
fn the_crf_escapes_the_label_bias_that_traps_the_memm() {
    let log = labelled(&("r r1\ni i1\nb b\n\n".repeat(120) + &"r r2\no o2\nb b\n\n".repeat(80)));
    let templates = Some(Templates::parse("", "U:%x[0,0]\nB:%x[0,0]\nB").unwrap());
    let first_of_rob = |method| {
        let labeller =
            Labeller::learn(&log, &LabelOptions { templates: templates.clone(), c2: Some(0.1), ..by(method) }, &Silent)
                .unwrap();
        let (label, confidence) = labeller.label(&log, &Silent).unwrap().of(log.event_count() - 3);
        (label.to_owned(), confidence)
    };
    let (crf, memm) = (first_of_rob(LabelMethod::Crf), first_of_rob(LabelMethod::Memm));
    assert!(crf.0 == "r2" && crf.1 > 0.95, "{crf:?}");
    assert!(memm.0 == "r1" && (memm.1 - 0.6).abs() < 0.02, "{memm:?}");
}

#[test]
fn the_iohmm_recovers_a_known_model() {
    // The chance of being in state 1 after each input and state, and of the label y in each state.
    const MOVES: [[f64; 2]; 3] = [[0.95, 0.05], [0.02, 0.98], [0.1, 0.1]];
    const OUTPUTS: [[f64; 2]; 3] = [[0.1, 0.9], [0.15, 0.8], [0.9, 0.3]];
    let draw = |cases: usize, seed: u64| {
        let (mut random, mut text, mut truth) = (random(seed), String::new(), Vec::new());
        for _ in 0..cases {
            let (mut state, mut belief) = (0, 0.0);
            for _ in 0..20 {
                let input = [0, 0, 1, 1, 1, 2][random.random_range(0..6)];
                state = usize::from(random.random_bool(MOVES[input][state]));
                belief = (1.0 - belief) * MOVES[input][0] + belief * MOVES[input][1];
                truth.push((1.0 - belief) * OUTPUTS[input][0] + belief * OUTPUTS[input][1]);
                text += &format!("i{input} {}\n", if random.random_bool(OUTPUTS[input][state]) { "y" } else { "n" });
            }
            text += "\n";
        }
        (labelled(&text), truth)
    };
    let ((train, _), (test, truth)) = (draw(700, 1), draw(100, 2));
    let error = |method| {
        let labeller = Labeller::learn(&train, &LabelOptions { context: Some(0), ..by(method) }, &Silent).unwrap();
        let found = labeller.probabilities(&test, &Silent).unwrap();
        found.iter().zip(&truth).map(|(found, truth)| (found[1] - truth).abs()).sum::<f64>() / truth.len() as f64
    };
    let (iohmm, window) = (error(LabelMethod::Iohmm), error(LabelMethod::Window));
    assert!(iohmm < 0.02 && window > 0.15, "{iohmm} {window}");
}

#[test]
fn the_counted_hmm_has_the_shares_that_it_was_given() {
    // After the start, x comes in three cases of four. It emits a in two of three, and y in one of two.
    let log = labelled(&("a x\n\n".repeat(4000) + &"b x\n\n".repeat(2000) + &"a y\n\nb y\n\n".repeat(1000)));
    let labeller = Labeller::learn(&log, &by(LabelMethod::Hmm), &Silent).unwrap();
    let found = labeller.probabilities(&labelled("a ?\n\nb ?\n"), &Silent).unwrap();
    assert!((found[0][0] - 0.8).abs() < 0.001 && (found[1][0] - 2.0 / 3.0).abs() < 0.001, "{found:?}");
}

#[test]
fn an_l1_penalty_drops_most_weights_and_keeps_the_accuracy() {
    let (train, test) = (labelled(&missions(40, 1)), labelled(&missions(60, 2)));
    let [dense, sparse] =
        [0.0, 0.5].map(|c1| LabelOptions { c1, c2: Some(0.1), context: Some(2), ..LabelOptions::default() });
    let size = |options| rows(AnyModel::Labeller(Labeller::learn(&train, options, &Silent).unwrap()).table()).len();
    assert!(2 * size(&sparse) < size(&dense));
    assert!(accuracy(&train, &sparse, &test) > accuracy(&train, &dense, &test) - 0.02);
}

#[test]
fn a_few_labelled_cases_label_the_rest() {
    let whole = missions(60, 3);
    let blank = |line: &str| {
        let is_kept = ["case", "m0,", "m1,", "m2,", "m3,", "m4,", "m5,"].iter().any(|start| line.starts_with(start));
        format!("{}\n", if is_kept { line } else { &line[..=line.rfind(',').unwrap()] })
    };
    let partly = labelled(&whole.lines().map(blank).collect::<String>());
    assert!(accuracy(&partly, &LabelOptions::default(), &labelled(&whole)) > 0.85);
}

#[test]
fn a_threshold_between_quantiles_is_found_in_rows_that_have_no_event() {
    let readings = |seed| {
        let mut random = random(seed);
        let row = |heat: f64| format!("{heat:.3},{}\n", if heat > 93.0 { "fault" } else { "fine" });
        let text =
            "heat,state\n".to_owned() + &(0..2000).map(|_| row(random.random_range(0.0..100.0))).collect::<String>();
        try_read(text, &ReadOptions { label: Some("state".to_owned()), ..ReadOptions::default().for_labelling() })
            .unwrap()
    };
    let options = LabelOptions { column: Some("state".to_owned()), ..LabelOptions::default() };
    assert!(accuracy(&readings(1), &options, &readings(2)) > 0.995);
}

#[test]
fn all_methods_are_compared_and_a_long_memory_wins_where_it_is_needed() {
    let (mut random, mut text) = (random(1), String::new());
    for _ in 0..200 {
        let cue = random.random_range(0..2);
        text += &format!("cue{cue} wait\n{}ask answer{cue}\n\n", "tick wait\n".repeat(random.random_range(9..12)));
    }
    let trials = Labeller::compare(&labelled(&text), &LabelOptions::default(), &Silent).unwrap().trials;
    assert_eq!(trials.len(), methods().count());
    let of = |method| trials.iter().find(|trial| trial.method == method).unwrap().accuracy;
    assert!(of(LabelMethod::Lstm) == 1.0 && of(LabelMethod::Hmm) < 0.98, "{trials:?}");
}

#[test]
fn chunks_are_counted_as_conll_counts_them() {
    let train = labelled(&"a B-X\nb I-X\nc O\nd B-Y\n\n".repeat(20));
    let labeller = Labeller::learn(&train, &LabelOptions::default(), &Silent).unwrap();
    // Two chunks are found. Of the three that are wanted, only the last is one of them.
    let test = labelled("a B-X\nb B-X\nc O\nd I-Y\n");
    assert_eq!(labeller.label(&test, &Silent).unwrap().chunk_f1(), Some(0.4));
}

#[test]
fn conll_files_read_alike_however_they_part_fields_and_cases() {
    let wanted = ["1: He #", "2: ran"];
    for text in [
        "He P B\n# # O\n\nran V O\n",
        "-DOCSTART- -X- O\r\n\r\nHe\tP\tB\r\n#\t#\tO\r\n \r\n\r\nran\tV\tO",
        "<>\nHe  P B\n# # O\n<end>\n<>\nran V O\n",
    ] {
        let log = labelled(text);
        assert_eq!(outline(&log), wanted);
        assert_eq!(log.attributes(1).collect::<Vec<_>>(), [(0, Value::Text("#")), (1, Value::Text("O"))]);
    }
}

#[test]
fn mistakes_name_their_cause() {
    let log = labelled("case,event,speed,label\n1,a,3,x\n1,b,4,y\n");
    let learn = |log: &Log, templates: &str| {
        let templates = Some(Templates::parse("my.template", templates)?);
        Labeller::learn(log, &LabelOptions { templates, ..LabelOptions::default() }, &Silent)
    };
    for (templates, wanted) in [
        ("U:%x[0,0]\nX:%x[0,0]", "line 2: \"X:%x[0,0]\" is no template"),
        ("U:%x[0]", "%x[ROW,COLUMN]"),
        ("U:%t[0,0]", "only macro"),
        ("# none\nB", "must be a U template"),
        ("U:%x[0,label]", "holds the labels"),
        ("U:%x[0,sped]", "name one of event, speed"),
    ] {
        let message = learn(&log, templates).unwrap_err().to_string();
        assert!(message.contains(wanted), "{message}");
    }
    let one_label = learn(&labelled("case,event,label\n1,a,x\n1,b,\n"), "U:%x[0,0]").unwrap_err().to_string();
    assert!(one_label.contains("label ordinary events too"), "{one_label}");
    let (labeller, lacking) = (learn(&log, "U:%x[0,speed]").unwrap(), labelled("case,event\n1,a\n"));
    assert!(labeller.label(&lacking, &Silent).err().unwrap().to_string().contains("the column \"speed\""));
}
