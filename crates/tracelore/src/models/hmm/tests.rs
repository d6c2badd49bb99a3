use rand::RngExt;

use super::baum_welch::Fit;
use super::corpus::{CaseRows, Corpus};
use super::parameters::Parameters;
use super::*;
use crate::Silent;
use crate::formats::{ReadOptions, read_from};
use crate::models::LearnOptions;
use crate::models::training::Training;
use crate::stats::seeded;

#[test]
fn the_objective_never_falls() {
    let random = &mut seeded(1, 0);
    let mut row = |index: usize| {
        format!(
            "{},{},{}\n",
            index % 40,
            ["a", "b", "c"][(index / 120 + random.random_range(0..2)) % 3],
            index + random.random_range(0..90)
        )
    };
    let text = format!("case,event,time\n{}", (0..900).map(&mut row).collect::<String>());
    let log = read_from("log", text.as_bytes(), &ReadOptions::default(), &Silent).unwrap();
    let training = Training::new(&log, &LearnOptions::default(), None, &Silent).unwrap();
    for (tolerance, pseudo_count, inertia) in [(0.0, 0.0, 0.0), (1e-9, 0.0, 0.0), (1e-9, 0.5, 0.0), (1e-9, 0.02, 0.6)] {
        for emits_on_transitions in [false, true] {
            let options = HmmOptions { tolerance, pseudo_count, inertia, iterations: 150, ..HmmOptions::default() };
            let layout = LatticeLayout { shape: training.encoding.shape(), emits_on_transitions };
            let rows = CaseRows::new(&training.cases(), layout);
            let (corpus, blank) = (Corpus::new(&rows), Parameters::blank(layout.shape, 4, emits_on_transitions));
            let mut fit = Fit::new(&corpus, None, &options, blank.clone().combine(&blank, |_, _| random.random()));
            let first = fit.objective;
            for iteration in 1..=150 {
                let before = fit.objective;
                fit = fit.run(iteration, &Silent).unwrap();
                assert!(
                    fit.objective >= before - 1e-12 && fit.parameters.is_sound(layout.shape),
                    "{options:?} at {iteration}"
                );
            }
            assert!(fit.objective > first + 0.1);
        }
    }
}
