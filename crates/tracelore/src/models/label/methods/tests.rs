//! Gradients against finite differences, and lattices against enumeration.

use rand::RngExt;

use super::linear::{SpreadWeights, WeightLayout};
use super::training::Training;
use super::*;
use crate::Silent;
use crate::formats::{ReadOptions, read_from};
use crate::models::label::Templates;
use crate::models::label::examples::Examples;
use crate::models::label::features::Sheet;
use crate::stats::seeded;

const PLAIN: &str = "U0:%x[0,0]\nU1:%x[-1,1]/%x[0,1]\nU:%x[1,0]\nU:%x[-1,0]\nB";
const VARYING: &str = "U0:%x[0,0]\nU1:%x[1,1]\nB\nB1:%x[0,1]\nB2:%x[-1,0]";

/// Runs `check` on random cases of up to `longest` events, in two blocks.
fn with_course(templates: &str, labels: usize, longest: usize, check: impl Fn(&Course)) {
    let (mut random, mut text) = (seeded(1, 0), String::new());
    for _ in 0..24 {
        for _ in 0..random.random_range(1..=longest) {
            let [event, mark, label] = [9, 3, labels].map(|kinds| random.random_range(0..kinds));
            text += &format!("e{event} m{mark} l{label}\n");
        }
        text += "\n";
    }
    let log = read_from("a.conll", text.as_bytes(), &ReadOptions::default().for_labelling(), &Silent).unwrap();
    let examples = Examples::of(&log, None, &Silent).unwrap();
    let (fields, templates) = Templates::parse("", templates).unwrap().resolve(&log, "2").unwrap();
    let sheet = Sheet::read(&log, fields).unwrap();
    let features = Features::fit(&sheet, &examples.truth, &examples.stretches, templates, [1, 1]);
    let blocks: Vec<Block> =
        examples.stretches.chunks(12).map(|part| features.extractor(&sheet).block(part, &examples.truth)).collect();
    let optimiser = Lbfgs { l1: 0.0, l2: 1.0, iterations: 1, tolerance: 0.0, floor: 1.0 };
    let (labels, options) = (examples.labels.len(), &LabelOptions::default());
    check(&Course { features: &features, blocks: &blocks, labels, optimiser, options, progress: &Silent });
}

fn random_weights(layout: &WeightLayout, seed: u64) -> Vec<f64> {
    let mut random = seeded(seed, 0);
    layout.cells.iter().map(|_| random.random_range(-1.5..1.5)).collect()
}

fn assert_gradient(
    layout: &WeightLayout,
    blocks: &[Block],
    loss: impl Fn(SpreadWeights, usize, &mut [f64]) -> f64 + Sync,
) {
    let (mut objective, mut weights) = (Training::objective(layout, blocks, loss), random_weights(layout, 2));
    let (mut gradient, mut unused) = (weights.clone(), weights.clone());
    objective(&weights, &mut gradient);
    assert!(gradient.iter().any(|slope| slope.abs() > 0.1));
    for at in 0..weights.len() {
        let [high, low, _] = [1e-4, -2e-4, 1e-4].map(|step| {
            weights[at] += step;
            objective(&weights, &mut unused)
        });
        assert!(((high - low) / 2e-4 - gradient[at]).abs() < 1e-5, "{} {}", (high - low) / 2e-4, gradient[at]);
    }
}

#[test]
fn the_gradients_of_the_windows_the_memm_and_the_crf_are_their_slopes() {
    for (templates, labels) in [(PLAIN, 3), (PLAIN, 11), (VARYING, 4), ("U:%x[0,0]", 3)] {
        with_course(templates, labels, 6, |course| {
            let (rows, blocks) = (course.rows(), course.blocks);
            for lagged in [false, true] {
                assert_gradient(&local::layout(course, lagged, true), blocks, |view, at, sums| {
                    local::loss(view, rows, &blocks[at], (&blocks[at].truth, lagged), sums)
                });
            }
            let layout = local::layout(course, false, false);
            assert_gradient(&layout, blocks, |view, at, sums| chain::loss(view, rows, &blocks[at], sums));
        });
    }
}

/// By Fisher's identity, the gradient that an M-step starts from is that of the likelihood itself.
#[test]
fn the_gradients_of_the_iohmm_are_the_slopes_of_its_likelihood() {
    with_course(VARYING, 4, 6, |course| {
        let (rows, blocks) = (Rows::new(course.features, 3), course.blocks);
        let [moves, outputs] = iohmm::tables(course, rows).map(|table| {
            let weights = random_weights(&table.layout, 3);
            Linear::new(table.layout, &weights)
        });
        let layouts = iohmm::tables(course, rows).map(|table| table.layout);
        assert_gradient(&layouts[0], blocks, |view, at, sums| {
            let (expected, _) = iohmm::infer([view, outputs.view()], rows, &blocks[at]);
            iohmm::move_loss(view, rows, &blocks[at], &expected, sums);
            -expected.log_likelihood
        });
        assert_gradient(&layouts[1], blocks, |view, at, sums| {
            let (expected, _) = iohmm::infer([moves.view(), view], rows, &blocks[at]);
            iohmm::output_loss(view, rows, &blocks[at], &expected, sums);
            -expected.log_likelihood
        });
    });
}

#[test]
fn confidences_are_the_sums_over_every_way_to_label_a_case() {
    for (templates, is_local) in [(PLAIN, false), (PLAIN, true), (VARYING, false), (VARYING, true)] {
        with_course(templates, 3, 5, |course| {
            let (rows, block, layout) = (course.rows(), &course.blocks[0], local::layout(course, false, true));
            let weights = random_weights(&layout, 4);
            let linear = Linear::new(layout, &weights);
            let table: foldhash::HashMap<_, _> =
                linear.entries().map(|(row, label, weight)| ((row, label), weight)).collect();
            let weight = |event: usize, earlier: usize, label: usize| {
                let used = block.unary.of(event).chain(rows.after(block, event, earlier));
                used.filter_map(|row| table.get(&(row, label))).sum::<f64>().exp()
            };
            let found = chain::decode(linear.view(), rows, block, is_local, false).probabilities;
            for run in &block.runs {
                let mut sums = vec![[0.0; 3]; run.len()];
                for code in 0..3_usize.pow(run.len() as u32) {
                    let label = |at: usize| code / 3_usize.pow(at as u32) % 3;
                    let step = |at: usize| {
                        let of = |next| weight(run.start + at, at.checked_sub(1).map_or(3, label), next);
                        of(label(at)) / if is_local { (0..3).map(of).sum() } else { 1.0 }
                    };
                    let whole: f64 = (0..run.len()).map(step).product();
                    sums.iter_mut().enumerate().for_each(|(at, sums)| sums[label(at)] += whole);
                }
                for (event, sums) in run.clone().zip(sums) {
                    let total: f64 = sums.iter().sum();
                    assert!(sums.iter().zip(found.row(event)).all(|(sum, found)| (sum / total - found).abs() < 1e-9));
                }
            }
        });
    }
}
