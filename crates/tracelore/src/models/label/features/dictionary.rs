//! The features that some templates gave in training, numbered.

use std::collections::hash_map::Entry;
use std::sync::OnceLock;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::NONE;
use super::coding::Coded;
use super::templates::Template;
use crate::models::label::examples::{Stretch, event_count};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::models::label) struct Dictionary {
    families: Vec<Family>,
    /// For each family, the number of the feature with each key.
    #[serde(skip)]
    numbers: OnceLock<Vec<HashMap<u64, u32>>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Family {
    template: Template,
    /// Features × fields: the ids that make each feature.
    values: Vec<u32>,
}

/// Events × placements: the feature found at each, or `NONE`.
pub(in crate::models::label) struct Ids {
    pub width: usize,
    ids: Vec<u32>,
}

impl Ids {
    #[inline]
    pub fn slots(&self, event: usize) -> &[u32] {
        &self.ids[event * self.width..][..self.width]
    }

    #[inline]
    pub fn of(&self, event: usize) -> impl Iterator<Item = usize> + Clone {
        self.slots(event).iter().filter(|&&id| id != NONE).map(|&id| id as usize)
    }
}

/// One number for several ids. Two different lists share one only by a chance of about one in 2⁶⁴.
#[inline]
fn key(ids: impl Iterator<Item = u32>) -> u64 {
    ids.fold(0_u64, |key, id| key.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) ^ u64::from(id))
}

/// The ids that `template` finds at these `offsets` from `event`.
#[inline]
fn found(
    template: &Template,
    offsets: &[i32],
    coded: &[Coded],
    stretch: &Stretch,
    event: usize,
) -> impl Iterator<Item = u32> {
    template.fields.iter().zip(offsets).map(move |(&field, &offset)| coded[field].at(stretch, event, offset))
}

impl Family {
    fn fit(template: Template, coded: &[Coded], stretches: &[Stretch], fewest: u32) -> Self {
        let (mut counts, mut values) = (HashMap::<u64, u32>::default(), Vec::new());
        for (offsets, stretch) in
            template.placements.iter().flat_map(|offsets| stretches.iter().map(move |one| (offsets, one)))
        {
            for event in stretch.events.clone() {
                let ids = || found(&template, offsets, coded, stretch, event);
                let count = match counts.entry(key(ids())) {
                    Entry::Occupied(count) => count.into_mut(),
                    Entry::Vacant(_) if ids().any(|id| id == NONE) => continue,
                    Entry::Vacant(place) => place.insert(0),
                };
                *count += 1;
                if *count == fewest {
                    values.extend(ids());
                }
            }
        }
        Self { template, values }
    }

    fn len(&self) -> usize {
        self.values.len().checked_div(self.template.fields.len()).unwrap_or(1)
    }

    fn features(&self) -> impl Iterator<Item = &[u32]> {
        let width = self.template.fields.len();
        (0..self.len()).map(move |feature| &self.values[feature * width..][..width])
    }
}

impl Dictionary {
    pub(super) fn fit(templates: Vec<Template>, coded: &[Coded], stretches: &[Stretch], fewest: u32) -> Self {
        let families = templates.into_par_iter().map(|template| Family::fit(template, coded, stretches, fewest));
        Self { families: families.collect(), numbers: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        self.families.iter().map(Family::len).sum()
    }

    /// Whether every event has the same features.
    pub fn is_constant(&self) -> bool {
        self.families.iter().all(|family| family.template.fields.is_empty())
    }

    /// The features that every event has.
    pub fn constants(&self) -> impl Iterator<Item = usize> {
        let firsts = self.sizes().scan(0, |next, size| Some(std::mem::replace(next, *next + size)));
        firsts.zip(&self.families).filter(|(_, family)| family.template.fields.is_empty()).map(|(feature, _)| feature)
    }

    /// The number of features in each family, which are numbered in this order.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.families.iter().map(Family::len)
    }

    pub(super) fn ids(&self, coded: &[Coded], stretches: &[Stretch]) -> Ids {
        let numbers = self.numbers.get_or_init(|| {
            let mut next = 0..;
            let keys = |family: &Family| family.features().map(|ids| key(ids.iter().copied())).zip(&mut next).collect();
            self.families.iter().map(keys).collect()
        });
        let families = self.families.iter().zip(numbers);
        let slots = families.flat_map(|(family, numbers)| {
            family.template.placements.iter().map(move |offsets| (&family.template, offsets, numbers))
        });
        let width = slots.clone().count();
        let mut ids = vec![NONE; event_count(stretches) * width];
        for (slot, (template, offsets, numbers)) in slots.enumerate() {
            let mut cells = ids.iter_mut().skip(slot).step_by(width);
            for stretch in stretches {
                for (event, cell) in stretch.events.clone().zip(&mut cells) {
                    *cell = numbers.get(&key(found(template, offsets, coded, stretch, event))).copied().unwrap_or(NONE);
                }
            }
        }
        Ids { width, ids }
    }

    /// The name of each feature, given that of each field's ids.
    pub(super) fn names(&self, value: impl Fn(usize, u32) -> String) -> Vec<String> {
        let name = |Template { texts, fields, .. }: &Template, ids: &[u32]| {
            let values = fields.iter().zip(ids).map(|(&field, &id)| value(field, id)).chain([String::new()]);
            texts.iter().zip(values).map(|(text, value)| text.clone() + &value).collect()
        };
        self.families.iter().flat_map(|family| family.features().map(|ids| name(&family.template, ids))).collect()
    }

    pub(super) fn is_sound(&self, field_count: usize) -> bool {
        self.families.iter().all(|family| family.template.is_sound(field_count))
    }
}
