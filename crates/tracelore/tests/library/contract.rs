//! What every kind of generative model promises, on every sort of log.

use rand::RngExt;
use tracelore::models::{Endings, HmmOptions, LearnOptions, Learner, LstmOptions, Method, SampleOptions};
use tracelore::{Log, Model, Silent};

use crate::support::*;

fn learners() -> Vec<Learner> {
    let automata = Method::NAMES.iter().map(|name| automaton(name.parse().unwrap()));
    let hmms = [
        HmmOptions { states: "2..3".parse().ok(), folds: 3, restarts: 3, ..HmmOptions::default() },
        HmmOptions {
            states: "9".parse().ok(),
            restarts: 1,
            iterations: 20,
            pseudo_count: 0.0,
            ..HmmOptions::default()
        },
        HmmOptions { states: "3".parse().ok(), restarts: 2, emits_on_transitions: true, ..HmmOptions::default() },
    ];
    let lstm = Learner::Lstm(LstmOptions { hidden: 16, layers: 2, epochs: 30, ..LstmOptions::default() });
    automata.chain([None, Some(0), Some(3)].map(chain)).chain(hmms.map(Learner::Hmm)).chain([lstm]).collect()
}

fn logs() -> Vec<Log> {
    let mut random = random(1);
    let one_case: String = (0..400)
        .map(|time| format!("x,{},{}\n", ["a", "b", "c"][(time + random.random_range(0..2)) % 3], time * time))
        .collect();
    let texts = [
        ORDERS,
        &format!("case,event,time\n{one_case}"),
        "case,event,time\nx,a,5\nx,b,5\ny,a,5\n",
        "case,event\nx,a\n",
        "4 2\n2 a b\n0\n1 a\n3 a b b\n",
        "2 2\n2 a 3 b 10\n1 a 7\n",
    ];
    texts.map(read).into()
}

fn for_all(check: impl Fn(&Learner, &Log, &Model)) {
    for learner in learners() {
        for (index, log) in logs().iter().enumerate() {
            println!("{learner:?} on log {index}");
            check(&learner, log, &learn(log, &learner));
        }
    }
}

/// Every way that a string can go on from `a b`, scored through the public interface, adds up to one.
#[test]
fn probabilities_sum_to_one() {
    let mut random = random(3);
    let mut row = |_| {
        format!(
            "3 a {} b {} {} 12\n",
            random.random_range(0..20),
            random.random_range(0..20),
            ["a", "b"][random.random_range(0..2)]
        )
    };
    let log = read(format!("61 2\n2 a 1 b 19\n{}", (0..60).map(&mut row).collect::<String>()));
    for learner in learners() {
        let is_paper = matches!(&learner, Learner::Automaton(options) if options.method == Method::RtiPlus);
        let options = LearnOptions { bins: "0,5,10".parse().unwrap(), ..LearnOptions::default() };
        let model = Model::learn(&log, &learner, &options, &Silent).unwrap();
        // The paper's model gives each delay a probability, and the others each bin.
        let delays: Vec<i32> = if is_paper { (0..20).collect() } else { vec![0, 5, 10] };
        for prefix in ["a 1 b 7", "b 30 b 0", "new 2 a 2"] {
            let longer = ["a", "b", "new"]
                .iter()
                .flat_map(|event| delays.iter().map(move |delay| format!("3 {prefix} {event} {delay}\n")));
            let test = read(format!("1 3\n2 {prefix}\n{}", longer.collect::<String>()));
            let run = model.run(&test, &Silent);
            let going_on: f64 = (1..test.case_count())
                .map(|case| run.event_terms(case)[2])
                .map(|terms| (terms.event + terms.delay).exp())
                .sum();
            let stopping = if is_paper { 0.0 } else { run.case_terms()[0].ending.exp() };
            assert!((going_on + stopping - 1.0).abs() < 1e-9, "{learner:?} after {prefix}: {going_on} + {stopping}");
        }
    }
}

#[test]
fn unseen_input_scores_finitely_and_events_add_up_to_their_case() {
    for_all(|_, _, model| {
        for other in logs()
            .into_iter()
            .chain([read("case,event,time\nx,never,0\nx,a,9000000000000\nx,never,9000000000000.001\n")])
        {
            let run = model.run(&other, &Silent);
            let quick = run.log_probabilities();
            assert_eq!(run.states().len(), other.event_count());
            for (case, terms) in run.case_terms().into_iter().enumerate().take(10) {
                assert!(terms.total().is_finite() && terms.total() <= 1e-12, "{terms:?}");
                let events = run.event_terms(case);
                assert!(
                    events.is_empty()
                        || (events.iter().map(|terms| terms.total()).sum::<f64>() - terms.total()).abs() < 1e-6
                );
                assert!((quick[case] - terms.total()).abs() < 1e-6, "{} {terms:?}", quick[case]);
            }
        }
    });
}

#[test]
fn predictions_are_the_probabilities_that_scores_use() {
    for_all(|_, log, model| {
        let (run, case) = (model.run(log, &Silent), log.case_count() / 2);
        for (seen, (event, terms)) in log.case_events(case).zip(run.event_terms(case)).enumerate().skip(1).take(20) {
            let predictions = run.predictions(case, seen, usize::MAX);
            let predicted = predictions.iter().find(|next| next.event == Some(log.event_name(event))).unwrap();
            assert!((predicted.probability.ln() - terms.event).abs() < 1e-9);
            assert!(predicted.delay.is_none_or(|delay| delay.is_sorted()));
        }
    });
}

#[test]
fn a_saved_model_scores_exactly_as_the_one_in_memory() {
    for_all(|_, log, model| {
        let loaded = Model::from_json("model", json(model).as_bytes()).unwrap();
        assert_eq!(scores(&loaded, log), scores(model, log));
        assert_eq!((json(&loaded), rows(loaded.table())), (json(model), rows(model.table())));
    });
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let pools = [1, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for_all(|learner, log, _| {
        let [one, five] = pools.each_ref().map(|pool| {
            pool.install(|| {
                let model = learn(log, learner);
                (json(&model), scores(&model, log), outline(&model.sample(&SampleOptions::default(), &Silent).unwrap()))
            })
        });
        assert_eq!(one, five);
    });
}

#[test]
fn samples_occur_as_often_as_they_are_scored() {
    let log = read("a b\n".repeat(60) + &"a\n".repeat(30) + &"b b a\n".repeat(10));
    for learner in learners() {
        let Ok(model) =
            Model::learn(&log, &learner, &LearnOptions { endings: Endings::All, ..LearnOptions::default() }, &Silent)
        else {
            assert!(matches!(learner, Learner::Automaton(options) if options.method == Method::RtiPlus));
            continue;
        };
        let drawn =
            outline(&model.sample(&SampleOptions { cases: 20_000, ..SampleOptions::default() }, &Silent).unwrap());
        for string in ["a b", "a", "b b a"] {
            let share = drawn.iter().filter(|case| case.ends_with(&format!(": {string}"))).count() as f64 / 20_000.0;
            assert!((share - scores(&model, &read(string))[0].exp()).abs() < 0.015, "{learner:?} {string}");
        }
    }
}

#[test]
fn a_finer_log_is_converted_to_the_models_unit() {
    let log = read(ORDERS);
    let finer = read(ORDERS.replace(",web\n", ".125,web\n").replace(",app\n", ".125,app\n"));
    assert_ne!(finer.clock(), log.clock());
    for learner in learners() {
        let model = learn(&log, &learner);
        assert_eq!(scores(&model, &finer), scores(&model, &log));
    }
}

#[test]
fn only_positive_cases_are_learned_from() {
    for learner in learners() {
        let [labelled, positive] =
            ["3 3\n1 2 a b\n0 2 c c\n1 1 a\n", "2 2\n1 2 a b\n1 1 a\n"].map(|text| json(&learn(&read(text), &learner)));
        assert_eq!(labelled, positive);
    }
}
