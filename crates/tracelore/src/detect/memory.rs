//! The scorer with a long memory: an LSTM, for events that are odd only given something far back in their case.

use foldhash::HashMap;

use super::encoded::{EncodedLog, Recall, Vocabulary};
use crate::log::Symbol;
use crate::models::cases::{Cases, Encoded, Span};
use crate::models::encoding::Encoding;
use crate::models::lstm::{Predictor, SavedNetwork};
use crate::models::{Endings, LstmOptions};
use crate::stats::thinned;
use crate::{Error, Progress, Result};

/// Each network learns from a sample of about this many events.
const SAMPLED_EVENTS: usize = 500_000;

/// The oddest step of a case so far, and the surprise of all its steps.
#[derive(Clone, Default)]
struct Oddest {
    recall: Recall,
    surprise: f64,
    total: f64,
}

/// Only the order of events: delays have views of their own.
fn encoding(vocabulary: &Vocabulary) -> Encoding {
    Encoding {
        events: vocabulary.events.clone(),
        timing: None,
        endings: Endings::Auto,
        mean_length: 0.0,
        reading: None,
        others: None,
    }
}

fn encoded(judged: &EncodedLog) -> Encoded {
    let spans =
        (0..judged.log.case_count()).map(|case| Span::new(judged.events(case), judged.trace(case).censoring)).collect();
    let symbols = judged.steps.iter().map(|step| step.symbol).collect();
    Encoded { symbols, delays: Vec::new(), bins: Vec::new(), spans }
}

fn recalls(predictor: &Predictor, cases: &Cases) -> impl Iterator<Item = Recall> + use<> {
    let found = predictor.gather(cases, |oddest: &mut Oddest, _, outlook| {
        let surprise = -outlook.ln_probabilities()[0];
        oddest.total += surprise;
        if surprise > oddest.surprise {
            let (expected, chance) = Symbol::all()
                .zip(outlook.outcomes())
                .fold((Symbol::default(), 0.0), |best, next| if next.1 > best.1 { next } else { best });
            oddest.surprise = surprise;
            oddest.recall =
                Recall { at: outlook.position as u32, expected, percent: (100.0 * chance) as u8, millinats: 0 };
        }
    });
    // A case that is long and hard to predict has many chances to look odd somewhere.
    found.into_iter().map(|Oddest { recall, surprise, total }| Recall {
        millinats: (1000.0 * (surprise - (total - surprise).ln_1p())) as i32,
        ..recall
    })
}

/// Has each half of the cases of `judged` judged by a network that learned from the other. Returns one of the two.
pub(super) fn learn(
    judged: &mut EncodedLog,
    vocabulary: &Vocabulary,
    seed: u64,
    progress: &dyn Progress,
) -> Result<SavedNetwork> {
    let (encoding, encoded, count) = (encoding(vocabulary), encoded(judged), judged.log.case_count());
    let halves: [Vec<usize>; 2] = <(_, _)>::into((0..count).partition(thinned(2, 1)));
    let cases = halves
        .each_ref()
        .map(|half| Cases::all(&encoding, &encoded).with_spans(half.iter().map(|&case| encoded.spans[case])));
    if cases.iter().any(|half| half.event_count() == 0) {
        return Err(Error::Unsuitable("there are too few cases for an LSTM; drop --lstm".to_owned()));
    }
    let fit =
        |half: &Cases| Predictor::learn(&half.sample(SAMPLED_EVENTS, seed), &LstmOptions::default(), seed, progress);
    let predictors = [fit(&cases[1])?, fit(&cases[0])?];
    let mut all = vec![Recall::default(); count];
    for ((half, cases), predictor) in halves.iter().zip(&cases).zip(&predictors) {
        half.iter().zip(recalls(predictor, cases)).for_each(|(&case, recall)| all[case] = recall);
    }
    // Cases that are the same must get the same verdict, whichever halves they fell in.
    let mut firsts = HashMap::default();
    judged.recalls = (0..count).map(|case| all[*firsts.entry(judged.trace(case)).or_insert(case)]).collect();
    Ok(predictors[0].save())
}

/// None if `network` does not fit `vocabulary`.
pub(super) fn load(network: &SavedNetwork, vocabulary: &Vocabulary) -> Option<Predictor> {
    Predictor::load(network, encoding(vocabulary).shape())
}

/// Has the cases of `judged` judged by the network of a baseline.
pub(super) fn apply(judged: &mut EncodedLog, vocabulary: &Vocabulary, predictor: &Predictor) {
    judged.recalls = recalls(predictor, &Cases::all(&encoding(vocabulary), &encoded(judged))).collect();
}
