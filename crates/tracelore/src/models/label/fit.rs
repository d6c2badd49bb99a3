//! One method's features and weights: fitting them to some stretches, and applying them to others.

use rayon::prelude::*;

use super::examples::{Examples, Stretch, are_chunk_tags, event_count};
use super::features::{Features, Reach, Sheet, Template, grouped, usual_fields};
use super::methods::{Course, LAGS, Rows, Weights};
use super::{LabelMethod, LabelOptions};
use crate::log::Log;
use crate::models::lstm::piece_length;
use crate::secrets::Masker;
use crate::stats::Lbfgs;
use crate::{Error, Progress, Result};

/// A longer stretch is learned from in pieces, which costs one transition each and lets threads share it.
const LONGEST_LESSON: usize = 4096;
/// A lattice or a network holds about this many numbers at a time, so a very long case is labelled in pieces.
const HELD_NUMBERS: usize = 1 << 22;
/// With less loss than this for each event, the labels are all but certain.
const SLIGHT_LOSS: f64 = 0.05;
const MAX_ROWS: usize = 1 << 26;

/// A labelled log, ready for any method.
pub(super) struct TrainingSet {
    pub examples: Examples,
    pub sheet: Sheet,
    /// Whether secrets in the sheet were masked.
    pub is_masked: bool,
    /// The user's unary and paired templates.
    templates: Option<[Vec<Template>; 2]>,
}

/// What can be chosen on held-out events.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Settings {
    pub reach: Reach,
    pub c2: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Fit {
    pub method: LabelMethod,
    pub features: Features,
    pub weights: Weights,
    /// The penalised loss that training reached, for the methods that minimise one.
    pub objective: Option<f64>,
}

/// How many events can be worked on at once.
fn room(method: LabelMethod, features: &Features, labels: usize) -> usize {
    let numbers = match method {
        LabelMethod::Lstm => 512,
        LabelMethod::Iohmm => 8 * (labels + 8),
        _ if features.paired.is_constant() => labels + 8,
        _ => labels * (labels + 8),
    };
    HELD_NUMBERS / numbers
}

impl TrainingSet {
    pub fn of(log: &Log, options: &LabelOptions, progress: &dyn Progress) -> Result<Self> {
        options.check()?;
        let log = log.active();
        let examples = Examples::of(log, options.column.as_deref(), progress)?;
        let (mut sheet, templates) = match &options.templates {
            None => (usual_fields(log, &examples, progress)?, None),
            Some(templates) => {
                let (fields, templates) = templates.resolve(log, &examples.column)?;
                (Sheet::read(log, fields)?, Some(templates))
            }
        };
        let masker = Masker::of_names();
        if !options.keep_secrets && sheet.has_secrets() {
            sheet.mask(&masker);
            masker.remark(progress);
        }
        Ok(Self { examples, sheet, templates, is_masked: masker.count() > 0 })
    }

    /// The unary and the paired templates of `method`, and how often a feature of each must occur.
    fn templates(&self, method: LabelMethod, reach: Reach) -> ([Vec<Template>; 2], [u32; 2]) {
        let fields = &self.sheet.fields;
        let constant = |name: &str| Template::of(&[], fields, name);
        let [unary, paired] =
            self.templates.clone().unwrap_or_else(|| [reach.templates(fields), vec![constant("transition")]]);
        let own = Reach { context: 0, combines: false }.templates(fields);
        match method {
            LabelMethod::Window => ([unary, Vec::new()], [1, 1]),
            LabelMethod::RecurrentWindow => {
                ([unary, (1..=LAGS).map(|lag| constant(&format!("label[-{lag}]"))).collect()], [1, 1])
            }
            LabelMethod::Hmm => ([own, vec![constant("transition")]], [1, 1]),
            LabelMethod::Memm | LabelMethod::Crf => ([unary, paired], [1, 1]),
            LabelMethod::Iohmm => ([unary, own], [1, 2]),
            // Values seen once stand in for those that were never seen.
            LabelMethod::Lstm => ([own, Vec::new()], [2, 1]),
        }
    }

    /// Learns from `stretches`, until ten iterations gain less than the share `tolerance`.
    pub fn fit(
        &self,
        stretches: &[Stretch],
        options: &LabelOptions,
        Settings { reach, c2 }: Settings,
        tolerance: f64,
        progress: &dyn Progress,
    ) -> Result<Fit> {
        let (method, labels, truth) = (options.method, self.examples.labels.len(), &self.examples.truth);
        let (templates, fewest) = self.templates(method, reach);
        let features = Features::fit(&self.sheet, truth, stretches, templates, fewest);
        Error::check_limit(Rows::new(&features, labels).len(), MAX_ROWS, "features", "use fewer templates")?;
        let longest = if method == LabelMethod::Lstm {
            piece_length(event_count(stretches))
        } else {
            LONGEST_LESSON.min(room(method, &features, labels))
        };
        let pieces: Vec<Stretch> = stretches.iter().flat_map(|stretch| stretch.pieces(longest)).collect();
        let extractor = features.extractor(&self.sheet);
        let blocks: Vec<_> =
            grouped(&pieces, longest).into_par_iter().map(|group| extractor.block(group, truth)).collect();
        let optimiser = Lbfgs {
            l1: options.c1,
            l2: c2,
            iterations: options.iterations,
            tolerance,
            floor: SLIGHT_LOSS * event_count(stretches) as f64,
        };
        let (weights, objective) =
            Weights::learn(&Course { features: &features, blocks: &blocks, labels, optimiser, options, progress })?;
        Ok(Fit { method, features, weights, objective })
    }
}

impl Fit {
    /// What `judge(event, label, probabilities)` makes of each event of `stretches` in turn.
    pub fn apply<T: Send>(
        &self,
        sheet: &Sheet,
        labels: &[String],
        stretches: &[Stretch],
        judge: impl Fn(usize, usize, &[f64]) -> T + Sync,
        progress: &dyn Progress,
    ) -> Result<Vec<T>> {
        let (room, extractor) = (room(self.method, &self.features, labels.len()), self.features.extractor(sheet));
        let pieces: Vec<Stretch> = stretches.iter().flat_map(|stretch| stretch.pieces(room)).collect();
        // A piece is labelled together with some of the events around it.
        let widen = |Stretch { case, events }: &Stretch| Stretch {
            events: events.start.saturating_sub(room / 8).max(case.start)..(events.end + room / 8).min(case.end),
            case: case.clone(),
        };
        // The likeliest label of each event makes the fewest mistakes, but tags must also fit together as chunks.
        let wants_path = are_chunk_tags(labels);
        let label = |group: &[Stretch]| {
            let wider: Vec<Stretch> = group.iter().map(widen).collect();
            let block = extractor.block(&wider, &[]);
            let (outcome, mut judged) =
                (self.weights.decode(self.method, &self.features, &block, wants_path), Vec::new());
            for ((piece, wider), run) in group.iter().zip(&wider).zip(&block.runs) {
                judged.extend(piece.events.clone().map(|event| {
                    let (label, probabilities) = outcome.of(run.start + event - wider.events.start);
                    judge(event, label, probabilities)
                }));
            }
            progress.step(judged.len() as u64).map(|()| judged)
        };
        let all: Vec<Vec<T>> = grouped(&pieces, room).into_par_iter().map(label).collect::<Result<_>>()?;
        Ok(all.into_iter().flatten().collect())
    }

    /// The sum of `score(true label, label, probabilities)` over the events of labelled stretches.
    pub fn test(
        &self,
        training: &TrainingSet,
        stretches: &[Stretch],
        score: impl Fn(usize, usize, &[f64]) -> f64 + Sync,
        progress: &dyn Progress,
    ) -> Result<f64> {
        let Examples { labels, truth, .. } = &training.examples;
        // The rest of a long case would cost far more than it could change.
        let near = |Stretch { case, events }: &Stretch| Stretch {
            case: case.start.max(events.start.saturating_sub(128))..case.end.min(events.end + 128),
            events: events.clone(),
        };
        let judge = |event: usize, label, probabilities: &[f64]| score(truth[event].into(), label, probabilities);
        let stretches: Vec<Stretch> = stretches.iter().map(near).collect();
        Ok(self.apply(&training.sheet, labels, &stretches, judge, progress)?.into_iter().sum())
    }
}
