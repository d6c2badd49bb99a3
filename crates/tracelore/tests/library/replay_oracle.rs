//! The replay against a naive interpreter that keeps all tokens in one list, on random rules and logs.

use proptest::prelude::*;

use crate::support::{links, rows, seeded_cases, with_rules};

const RELATIONS: [&str; 2] = ["p", "q"];
const FIELDS: [&str; 2] = ["x", "y"];

/// A relation, and the field that is its key.
type Fact = (usize, usize);

#[derive(Clone, Debug)]
enum Guard {
    Holds(Fact, bool),
    SameFields(bool),
    StoredIsY(Fact),
}

#[derive(Clone, Debug)]
enum Step {
    Need { verb: &'static str, fact: Fact, every: bool, optional: bool },
    Make { replaces: bool, fact: Fact, lifetime: Option<u32> },
    Drop(Fact),
    DropAll(usize),
}

#[derive(Clone, Debug)]
struct Rule {
    trigger: usize,
    guard: Guard,
    acts: bool,
    steps: Vec<Step>,
}

/// A time, a type, and the two fields. The value 0 is absent.
type Record = (u32, usize, [u8; 2]);

fn rule() -> impl Strategy<Value = Rule> {
    let fact = || (0..2_usize, 0..2_usize);
    let guard = prop_oneof![
        (fact(), any::<bool>()).prop_map(|(fact, wanted)| Guard::Holds(fact, wanted)),
        any::<bool>().prop_map(Guard::SameFields),
        fact().prop_map(Guard::StoredIsY),
    ];
    let step = prop_oneof![
        5 => (prop::sample::select(&["take", "read", "after"][..]), fact(), any::<[bool; 2]>())
            .prop_map(|(verb, fact, [every, optional])| Step::Need { verb, fact, every, optional }),
        6 => (prop::bool::weighted(0.3), fact(), prop::option::of(0..12_u32))
            .prop_map(|(replaces, fact, lifetime)| Step::Make { replaces, fact, lifetime }),
        1 => fact().prop_map(Step::Drop),
        1 => (0..2_usize).prop_map(Step::DropAll),
    ];
    (0..3_usize, guard, prop::bool::weighted(0.85), prop::collection::vec(step, 1..5))
        .prop_map(|(trigger, guard, acts, steps)| Rule { trigger, guard, acts, steps })
}

fn rule_file(rules: &[Rule]) -> String {
    let fact = |(relation, field): Fact| format!("{}({})", RELATIONS[relation], FIELDS[field]);
    let mut text = "every record may have x, y\nrecord t0, t1, t2, first, never\ncase is \"c\"\n".to_owned();
    text += "when first\ndo first\nwhen never\nput p(x) with x as v\nput q(x) with x as v\n";
    for rule in rules {
        text += &format!("when t{}\n", rule.trigger);
        text += &match rule.guard {
            Guard::Holds(which, wanted) => {
                format!("if {} is {}\n", fact(which), if wanted { "present" } else { "missing" })
            }
            Guard::SameFields(wanted) => format!("if x is {} y\n", if wanted { "" } else { "not" }),
            Guard::StoredIsY(which) => format!("peek {} giving v\nif v is y\n", fact(which)),
        };
        text += if rule.acts { "do act\n" } else { "" };
        for step in &rule.steps {
            text += &match *step {
                Step::Need { verb, fact: which, every, optional } => {
                    let maybe = if optional && verb != "after" { "maybe" } else { "" };
                    format!("{maybe} {verb} {} {}\n", if every { "every" } else { "" }, fact(which))
                }
                Step::Make { replaces, fact: which, lifetime } => {
                    let lifetime = lifetime.map_or(String::new(), |seconds| format!("for {seconds} s"));
                    format!("{} {} with x as v {lifetime}\n", if replaces { "put" } else { "add" }, fact(which))
                }
                Step::Drop(which) => format!("drop {}\n", fact(which)),
                Step::DropAll(relation) => format!("drop all {}\n", RELATIONS[relation]),
            };
        }
    }
    text
}

struct Token {
    key: (usize, u8),
    line: Option<usize>,
    expires: u32,
    value: u8,
}

#[derive(Default)]
struct World {
    tokens: Vec<Token>,
    /// Each token that is gone and why, latest last.
    gone: Vec<((usize, u8), &'static str)>,
    links: Vec<String>,
    gaps: Vec<String>,
}

impl World {
    fn remove(&mut self, why: &'static str, mut goes: impl FnMut(&Token) -> bool) {
        self.gone.extend(self.tokens.extract_if(.., |token| goes(token)).map(|token| (token.key, why)));
    }

    fn play(&mut self, rules: &[Rule], line: usize, (time, kind, fields): Record) {
        self.remove("expired", |token| token.expires < time);
        let key = |(relation, field): Fact| (relation, fields[field]);
        let oldest = |fact: Fact| self.tokens.iter().find(|token| token.key == key(fact));
        let passes = |rule: &&Rule| match rule.guard {
            Guard::Holds(fact, wanted) => oldest(fact).is_some() == wanted,
            Guard::SameFields(wanted) => (fields[0] != 0 && fields[0] == fields[1]) == wanted,
            Guard::StoredIsY(fact) => oldest(fact).is_some_and(|token| token.value != 0 && token.value == fields[1]),
        };
        let Some(rule) = rules.iter().filter(|rule| rule.trigger == kind).find(passes) else { return };
        for step in &rule.steps {
            match *step {
                Step::Need { verb, fact, every, optional } => {
                    let key = key(fact);
                    let name = format!("{}({})", RELATIONS[key.0], ["?", "a", "b"][usize::from(key.1)]);
                    let found: Vec<_> =
                        self.tokens.iter().filter(|token| token.key == key).map(|token| token.line).collect();
                    let mut used = if every { found.len() } else { found.len().min(1) };
                    let certainty = if used < found.len() { "ambiguous" } else { "certain" };
                    let kind = if verb == "after" { "continuity" } else { "cause" };
                    for cause in found[..used].iter().flatten().filter(|&&cause| rule.acts && cause != line) {
                        self.links.push(format!("{cause} {line} {kind} {name} {certainty}"));
                    }
                    if found.is_empty() && rule.acts && !optional && verb != "after" {
                        let fate = self.gone.iter().rfind(|gone| gone.0 == key).map_or("never produced", |gone| gone.1);
                        self.gaps.push(format!("{line} {name} {fate}"));
                    }
                    self.remove("consumed", |token| {
                        let goes = verb == "take" && token.key == key && used > 0;
                        used -= usize::from(goes);
                        goes
                    });
                }
                Step::Make { replaces, fact, lifetime } if key(fact).1 != 0 => {
                    self.remove("cancelled", |token| replaces && token.key == key(fact));
                    let expires = lifetime.map_or(u32::MAX, |seconds| time + seconds);
                    self.tokens.push(Token {
                        key: key(fact),
                        line: rule.acts.then_some(line),
                        expires,
                        value: fields[0],
                    });
                }
                Step::Make { .. } => {}
                Step::Drop(fact) => self.remove("cancelled", |token| token.key == key(fact)),
                Step::DropAll(relation) => self.remove("cancelled", |token| token.key.0 == relation),
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded_cases(600))]

    #[test]
    fn the_replay_agrees_with_a_naive_interpreter(
        rules in prop::collection::vec(rule(), 3..9),
        records in prop::collection::vec((0..40_u32, 0..3_usize, [0..3_u8, 0..3_u8]), 1..70),
    ) {
        let mut text = "time,event,x,y\n0,first,,\n".to_owned();
        for (time, kind, fields) in &records {
            let [x, y] = fields.map(|value| ["", "a", "b"][usize::from(value)]);
            text += &format!("{time},t{kind},{x},{y}\n");
        }
        let mut in_order: Vec<(usize, Record)> = (3..).zip(records).collect();
        in_order.sort_by_key(|(_, record)| record.0);
        let mut world = World::default();
        in_order.into_iter().for_each(|(line, record)| world.play(&rules, line, record));

        let log = with_rules(&rule_file(&rules), &text).unwrap();
        world.links.sort();
        prop_assert_eq!(links(&log), world.links);
        let gaps = rows(log.causal_graph().unwrap().gap_table());
        prop_assert_eq!(gaps.iter().map(|row| format!("{} {} {}", row[0], row[3], row[4])).collect::<Vec<_>>(), world.gaps);
    }
}
