//! The features that are used without templates.

use super::coding::{are_measurements, distinct};
use super::sheet::{Field, Sheet, Values};
use super::templates::Template;
use crate::log::Log;
use crate::models::label::examples::{Examples, event_count};
use crate::words::quoted;
use crate::{Progress, Result};

/// With fewer labelled events than this, there is no telling whether a column is an id.
const FEWEST_EVENTS: usize = 20;

/// How much the default features see.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::models::label) struct Reach {
    /// The number of events on each side.
    pub context: usize,
    /// Whether there are features for pairs and triples of values.
    pub combines: bool,
}

/// Whether a column names its rows or counts them. It would fit the labelled events, and say nothing of others.
fn is_id(values: &Values, examples: &Examples) -> bool {
    let (distinct, events) = (distinct(values, &examples.stretches), event_count(&examples.stretches));
    let number = |id: u32| values.numbers[id as usize];
    let ascends = || {
        let mut pairs =
            examples.stretches.iter().flat_map(|stretch| values.ids[stretch.case.clone()].windows(2).take(1000));
        distinct.len() == events && pairs.all(|pair| number(pair[0]) < number(pair[1]))
    };
    events >= FEWEST_EVENTS
        && if are_measurements(values, &distinct, events) { ascends() } else { 10 * distinct.len() > 9 * events }
}

/// The event, its delay, and its attributes but for the label and any ids.
pub(in crate::models::label) fn usual_fields(log: &Log, examples: &Examples, progress: &dyn Progress) -> Result<Sheet> {
    // The line and the file that `convert` writes say where an event stood, and nothing about it.
    let is_used = |name: &&str| ![&*examples.column, "line", "file"].contains(name);
    let attributes = log.attribute_names().filter(is_used).map(|name| Field::Attribute(name.to_owned()));
    let all = Sheet::read(
        log,
        [Field::Event].into_iter().chain(log.clock().map(|_| Field::Delay)).chain(attributes).collect(),
    )?;
    let (ids, kept): (Vec<_>, Vec<_>) = (all.fields.into_iter().zip(all.values))
        .partition(|(field, values)| matches!(field, Field::Attribute(_)) && is_id(values, examples));
    if !ids.is_empty() {
        let names: Vec<String> = ids.iter().map(|(field, _)| quoted(&field.to_string())).collect();
        progress.remark(&format!("Not used, since nearly every event has its own value: {}.", names.join(", ")));
    }
    let (fields, values) = kept.into_iter().unzip();
    Ok(Sheet { fields, values })
}

impl Reach {
    /// The unary templates over `fields`, the first of which is the event.
    pub fn templates(self, fields: &[Field]) -> Vec<Template> {
        let (context, near) = (self.context as i32, self.context.min(2) as i32);
        let mut all: Vec<Vec<(usize, i32)>> = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            // A wide table would otherwise have thousands of templates.
            let reach = if index == 0 || fields.len() <= 6 { context } else { near.min(1) };
            all.extend((-reach..=reach).map(|offset| vec![(index, offset)]));
            if !self.combines {
                continue;
            }
            let lengths = if index == 0 { 2..=3 } else { 2..=if fields.len() <= 6 { 2 } else { 0 } };
            for length in lengths {
                let starts = (1 - length).max(-near)..=0.min(near + 1 - length);
                all.extend(starts.map(|start| (start..start + length).map(|offset| (index, offset)).collect()));
            }
            all.extend((index > 0).then(|| vec![(0, 0), (index, 0)]));
            // The next delay is how long this event lasted.
            all.extend((*field == Field::Delay && near > 0).then(|| vec![(0, 0), (index, 1)]));
        }
        [Template::of(&[], fields, "bias")]
            .into_iter()
            .chain(all.iter().map(|cells| Template::of(cells, fields, "")))
            .collect()
    }
}
