//! Two sides move to objectives and shoot at each other. Time is in tenths of a second.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::io::{self, Write};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const SIDES: [&str; 2] = ["blue", "red"];
const PLACES: [&str; 8] = ["bridge", "ridge", "ford", "depot", "crossroads", "farm", "quarry", "airstrip"];
const ODDITIES: [Oddity; 4] = [Oddity::Hesitates, Oddity::FiresBlind, Oddity::Replans, Oddity::DropsOrders];
const ODD_ONE_IN: usize = 20;
/// A blast can do damage for this long.
const BLAST_WINDOW: u64 = 100;
const DAMAGE_TO_DESTROY: usize = 3;

/// A way of behaving that is planted in a few units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Oddity {
    /// Takes minutes to act on an order.
    Hesitates,
    /// Fires at units that it has not detected.
    FiresBlind,
    /// Plans its path over and over.
    Replans,
    /// Gets a new order before it has moved.
    DropsOrders,
}

/// What really happened.
#[derive(Default)]
pub struct Truth {
    /// The lines of each cause and its effect.
    pub edges: Vec<(u32, u32)>,
    pub odd_units: Vec<(String, Oddity)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Deed {
    Order(usize),
    Path,
    Position,
    Halt { arrives: bool },
    Detect(usize),
    Fire { target: usize, seen: bool },
    Lose(usize),
    Blast { target: usize, shot: u32 },
    Damage,
}

#[derive(Default)]
struct Unit {
    name: String,
    oddity: Option<Oddity>,
    missions_left: u32,
    /// The rest of its mission, each deed with the wait before it.
    plan: VecDeque<(u64, Deed)>,
    goal: usize,
    /// The lines of its latest order, path and detection.
    order: u32,
    path: u32,
    detection: u32,
    blasts: Vec<(u64, u32)>,
    damage: Vec<u32>,
}

struct Exercise<'a> {
    random: Xoshiro256PlusPlus,
    units: Vec<Unit>,
    queue: BinaryHeap<Reverse<(u64, usize, Deed)>>,
    now: u64,
    line: u32,
    truth: Truth,
    out: &'a mut dyn Write,
}

/// Writes the exercise of `units` units, of which there are two at least, as JSON Lines.
pub fn simulate(units: usize, seed: u64, out: &mut dyn Write) -> io::Result<Truth> {
    let (random, truth) = (Xoshiro256PlusPlus::seed_from_u64(seed), Truth::default());
    let mut exercise = Exercise { random, units: Vec::new(), queue: BinaryHeap::new(), now: 0, line: 0, truth, out };
    for index in 0..units.max(2) {
        let name = format!("{}-{}", SIDES[index % 2], index / 2 + 1);
        let oddity =
            (index % ODD_ONE_IN == 4 + index / ODD_ONE_IN % 2).then(|| ODDITIES[index / ODD_ONE_IN % ODDITIES.len()]);
        exercise.truth.odd_units.extend(oddity.map(|oddity| (name.clone(), oddity)));
        let missions_left = exercise.random.random_range(if oddity.is_some() { 6..10 } else { 1..9 });
        exercise.units.push(Unit { name, oddity, missions_left, ..Unit::default() });
    }
    (0..exercise.units.len()).for_each(|unit| exercise.go_on(unit));
    while let Some(Reverse((now, unit, deed))) = exercise.queue.pop() {
        exercise.now = now;
        exercise.act(unit, deed)?;
    }
    Ok(exercise.truth)
}

impl Exercise<'_> {
    /// A wait of roughly this many seconds.
    fn about(&mut self, seconds: f64) -> u64 {
        let spread: f64 = (0..4).map(|_| self.random.random_range(-0.25..0.25)).sum();
        (10.0 * seconds * spread.exp()).ceil() as u64
    }

    fn plan(&mut self, unit: usize, seconds: f64, deed: Deed) {
        let wait = self.about(seconds);
        self.units[unit].plan.push_back((wait, deed));
    }

    fn shows(&mut self, unit: usize, oddity: Oddity) -> bool {
        self.units[unit].oddity == Some(oddity) && self.random.random_bool(0.6)
    }

    fn plan_mission(&mut self, unit: usize) {
        let goal = self.random.random_range(0..PLACES.len());
        self.plan(unit, 90.0, Deed::Order(goal));
        let mut wait = if self.shows(unit, Oddity::Hesitates) { 160.0 } else { 4.0 };
        loop {
            let paths =
                if self.shows(unit, Oddity::Replans) { 14 } else { 1 + usize::from(self.random.random_bool(0.25)) };
            (0..paths).for_each(|_| self.plan(unit, std::mem::replace(&mut wait, 6.0), Deed::Path));
            if self.shows(unit, Oddity::DropsOrders) {
                return;
            }
            self.plan(unit, 30.0, Deed::Position);
            let arrives = self.random.random_bool(0.35);
            self.plan(unit, 30.0, Deed::Halt { arrives });
            let seen = !self.shows(unit, Oddity::FiresBlind);
            if self.random.random_bool(if seen { 0.2 } else { 0.4 }) {
                self.plan_engagement(unit, seen);
            }
            if arrives {
                return;
            }
        }
    }

    fn plan_engagement(&mut self, unit: usize, seen: bool) {
        let target = 2 * self.random.random_range(0..self.units.len() / 2) + 1 - unit % 2;
        if seen {
            self.plan(unit, 12.0, Deed::Detect(target));
        }
        (0..self.random.random_range(1..=4)).for_each(|_| self.plan(unit, 7.0, Deed::Fire { target, seen }));
        if seen {
            self.plan(unit, 15.0, Deed::Lose(target));
        }
    }

    /// Queues the next deed of `unit`, if it has one.
    fn go_on(&mut self, unit: usize) {
        if self.units[unit].plan.is_empty() && self.units[unit].missions_left > 0 {
            self.units[unit].missions_left -= 1;
            self.plan_mission(unit);
        }
        self.queue.extend(self.units[unit].plan.pop_front().map(|(wait, deed)| Reverse((self.now + wait, unit, deed))));
    }

    fn say(&mut self, unit: usize, event: &str, fields: &str, causes: &[u32]) -> io::Result<u32> {
        let (time, name, side) = (self.now as f64 / 10.0, &self.units[unit].name, SIDES[unit % 2]);
        writeln!(self.out, r#"{{"time":{time},"event":"{event}","unit":"{name}","side":"{side}"{fields}}}"#)?;
        self.line += 1;
        self.truth.edges.extend(causes.iter().map(|&cause| (cause, self.line)));
        Ok(self.line)
    }

    fn at(&self, target: usize) -> String {
        format!(r#","target":"{}""#, self.units[target].name)
    }

    fn act(&mut self, unit: usize, deed: Deed) -> io::Result<()> {
        let Unit { order, path, detection, goal, .. } = self.units[unit];
        match deed {
            Deed::Blast { target, shot } => return self.explode(unit, target, shot),
            _ if self.units[unit].damage.len() >= DAMAGE_TO_DESTROY => return Ok(()),
            Deed::Damage => return self.suffer(unit),
            Deed::Order(goal) => {
                self.units[unit].order = self.say(unit, "order", &format!(r#","goal":"{}""#, PLACES[goal]), &[])?;
                self.units[unit].goal = goal;
            }
            Deed::Path => self.units[unit].path = self.say(unit, "path", "", &[order])?,
            Deed::Position => {
                let [x, y] = [(); 2].map(|()| self.random.random_range(0..9000));
                self.say(unit, "position", &format!(r#","x":{x},"y":{y}"#), &[])?;
            }
            Deed::Halt { arrives: true } => {
                _ = self.say(unit, "halt", &format!(r#","place":"{}""#, PLACES[goal]), &[order, path])?
            }
            Deed::Halt { arrives: false } => {
                let place = format!(r#","place":"waypoint-{}""#, self.random.random_range(1..100));
                self.say(unit, "halt", &place, &[path])?;
            }
            Deed::Detect(target) => self.units[unit].detection = self.say(unit, "detect", &self.at(target), &[])?,
            Deed::Lose(target) => _ = self.say(unit, "lost", &self.at(target), &[detection])?,
            Deed::Fire { target, seen } => {
                let fields = format!(r#"{},"shot":{}"#, self.at(target), self.line + 1);
                let shot = self.say(unit, "fire", &fields, seen.then_some(detection).as_slice())?;
                let flight = self.about(3.0);
                self.queue.push(Reverse((self.now + flight, unit, Deed::Blast { target, shot })));
            }
        }
        self.go_on(unit);
        Ok(())
    }

    fn explode(&mut self, unit: usize, target: usize, shot: u32) -> io::Result<()> {
        let blast = self.say(unit, "blast", &format!(r#"{},"shot":{shot}"#, self.at(target)), &[shot])?;
        self.units[target].blasts.push((self.now, blast));
        // Odd units are spared, so that each has time to show its oddity.
        if self.units[target].oddity.is_none() && self.random.random_bool(0.2) {
            self.queue.push(Reverse((self.now + 3, target, Deed::Damage)));
        }
        Ok(())
    }

    fn suffer(&mut self, unit: usize) -> io::Result<()> {
        let blasts = std::mem::take(&mut self.units[unit].blasts).into_iter();
        let recent: Vec<u32> =
            blasts.filter(|(when, _)| self.now - when <= BLAST_WINDOW).map(|(_, line)| line).collect();
        if !recent.is_empty() {
            let line = self.say(unit, "damage", "", &recent)?;
            self.units[unit].damage.push(line);
            if self.units[unit].damage.len() == DAMAGE_TO_DESTROY {
                self.say(unit, "destroyed", "", &self.units[unit].damage.clone())?;
            }
        }
        Ok(())
    }
}
