use super::*;
use crate::Silent;
use crate::formats::{ReadOptions, read_from};
use crate::models::automaton::cells::Cells;
use crate::models::automaton::corpus::Token;
use crate::models::training::Training;
use crate::models::{Endings, LearnOptions};

fn training(text: &str) -> Training {
    let log = read_from("sample", text.as_bytes(), &ReadOptions::default(), &Silent).unwrap();
    Training::new(&log, &LearnOptions { endings: Endings::None, ..LearnOptions::default() }, None, &Silent).unwrap()
}

/// The paper's two prefix trees hang below the symbols x and y. The first is red, and the second is merged into it.
#[test]
fn example_3_of_the_paper() {
    let strings = [("x a", 10), ("x a a", 10), ("x a b", 20), ("x b", 10), ("y a a", 20), ("y b b", 20)];
    let training = training(&strings.map(|(string, times)| format!("{string}\n").repeat(times)).concat());
    let cells = Cells::fit(&training.cases());
    let corpus = Corpus::new(&training.cases(), &cells);
    let mut frontier = Frontier::new(&corpus, StateCounts::new(&corpus));
    let [x, y] = [2, 3].map(crate::log::Symbol::new).map(|symbol| frontier.routes.get(0, Token::new(symbol, 0)));
    frontier.colour(x);

    let mut tester = Tester::new(&corpus, PAPER_LEVELS);
    tester.root.recount(&corpus, frontier.edge(y).suffixes.iter().copied());
    let mut test = frontier.states[1].compare(&tester.root);
    test += tester.below(&frontier, y, 1);
    assert!((test.statistic - 38.19).abs() < 0.005, "{test:?}");
    assert_eq!(test.freedom, 2);
    assert!((test.ln_p().exp() / 5.093e-9 - 1.0).abs() < 1e-3);
}

/// The sweep must find what testing each threshold on its own finds.
#[test]
fn the_sweep_agrees_with_separate_tests() {
    use rand::RngExt;
    let mut random = crate::stats::seeded(5, 0);
    let rows: Vec<(u32, [bool; 2])> = (0..300)
        .map(|_| {
            let delay = random.random_range(0..12);
            (
                delay,
                [
                    random.random_bool(if delay < 7 { 0.4 } else { 0.6 }),
                    random.random_bool(if delay < 4 { 0.3 } else { 0.5 }),
                ],
            )
        })
        .collect();
    let letter = |is_b: bool| if is_b { 'b' } else { 'a' };
    let text: String =
        rows.iter().map(|(delay, [one, two])| format!("3 x {delay} {} 0 {} 0\n", letter(*one), letter(*two))).collect();
    let training = training(&format!("300 3\n{text}"));
    let cells = Cells::fit(&training.cases());
    let corpus = Corpus::new(&training.cases(), &cells);
    let frontier = Frontier::new(&corpus, StateCounts::new(&corpus));
    let found = Tester::new(&corpus, PAPER_LEVELS).best_split(&frontier, 0).unwrap();

    let separately = |cut: u32| {
        let mut test = crate::stats::GTest::default();
        for prefix in [&[][..], &[false], &[true]] {
            let count = |later: bool, next: bool| {
                let fits = |(delay, path): &&(u32, [bool; 2])| {
                    (*delay >= cut) == later && path.starts_with(prefix) && path[prefix.len()] == next
                };
                rows.iter().filter(fits).count() as u32
            };
            if prefix.is_empty()
                || [false, true].iter().all(|&later| count(later, false) + count(later, true) >= ENOUGH)
            {
                test += crate::stats::GTest::of([false, true].map(|next| (count(false, next), count(true, next))));
            }
        }
        test.ln_p()
    };
    let best = (1..12).min_by(|&one, &other| separately(one).total_cmp(&separately(other))).unwrap();
    assert_eq!((cells.least_delay(found.first_cell), found.tried), (best.into(), 11));
    assert!((found.ln_p - separately(best)).abs() < 1e-9);
}
