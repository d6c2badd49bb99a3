//! Event types from masked messages.
//!
//! Masking hides most values. A word such as a user's name shows itself as one only by varying among messages that
//! are otherwise the same. Two or three such words are left apart, since "started" and "stopped" are not values.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use crate::log::Symbol;
use crate::log::names::{Names, Strings};
use crate::words::WILDCARD;

/// This many different words in one place make it a value, or one fewer after a key such as `user=`.
const VARIED: usize = 4;
/// A template keeps this many words at least, and this share of them.
const FEWEST_FIXED: usize = 2;
const FIXED_SHARE: f64 = 0.5;
/// A word in no more kinds of message than this is rare.
const RARE: usize = 2;

const OUTCOMES: &str = "ok success successful successfully succeeded pass passed fail fails failed failure error errors \
    warn warning fatal critical timeout aborted cancelled canceled denied refused rejected killed crashed unstable \
    unhealthy unavailable unreachable";

type Words<'a> = Vec<&'a str>;

/// Each word keeps the space or the `=` that ends it.
fn words(message: &str) -> Words<'_> {
    message.split_inclusive([' ', '=']).collect()
}

fn is_wild(word: &str) -> bool {
    word.trim_end_matches([' ', '=']) == WILDCARD
}

fn wild(word: &str) -> &'static str {
    match word.as_bytes().last() {
        Some(b' ') => "<*> ",
        Some(b'=') => "<*>=",
        _ => WILDCARD,
    }
}

/// Whether `word` says how something went, so that it is never a mere value. A number is one only if masking kept it.
fn is_outcome(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| OUTCOMES.split(' ').collect());
    let word = word.trim_matches(|letter: char| !letter.is_alphanumeric());
    WORDS.contains(&*word.to_ascii_lowercase())
        || word.ends_with("Exception")
        || word.ends_with("Error")
        || (word.len() == 3 && word.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether most of `words` are such as "refunded", which a few names also are.
fn are_participles<'a>(words: impl ExactSizeIterator<Item = &'a str>) -> bool {
    let (count, letters) =
        (words.len(), words.map(|word| word.trim_end_matches(|letter: char| !letter.is_alphabetic())));
    2 * letters.filter(|word| word.ends_with("ed") || word.ends_with("ED")).count() > count
}

/// `word` as a wildcard, unless it is an outcome.
fn hidden_word(word: &str) -> &str {
    if is_outcome(word) { word } else { wild(word) }
}

/// Whether enough of `template` is left to say what it is about.
fn is_telling(template: &[&str], original: &[&str]) -> bool {
    let fixed =
        |words: &[&str]| words.iter().filter(|word| !is_wild(word) && word.contains(char::is_alphabetic)).count();
    fixed(template) >= FEWEST_FIXED && fixed(template) as f64 >= FIXED_SHARE * fixed(original) as f64
}

/// Joins the `templates` that `blur` makes the same, wherever their `originals` are `enough`.
fn join<'a>(
    templates: &mut [Words<'a>],
    blur: impl Fn(&[&'a str]) -> Words<'a>,
    enough: impl Fn(&[&'a str], &HashSet<&[&'a str]>) -> bool,
) {
    let blurred: Vec<Words> = templates.iter().map(|template| blur(template)).collect();
    let mut originals: HashMap<&[&str], HashSet<&[&str]>> = HashMap::default();
    blurred
        .iter()
        .zip(&*templates)
        .for_each(|(blurred, template)| _ = originals.entry(blurred).or_default().insert(template));
    let joins: HashSet<&[&str]> = originals
        .iter()
        .filter(|(blurred, originals)| enough(blurred, originals))
        .map(|(&blurred, _)| blurred)
        .collect();
    let joins: Vec<bool> = blurred
        .iter()
        .zip(&*templates)
        .map(|(blurred, own)| joins.contains(&blurred[..]) && is_telling(blurred, own))
        .collect();
    for ((template, blurred), _) in templates.iter_mut().zip(blurred).zip(joins).filter(|(_, joins)| *joins) {
        *template = blurred;
    }
}

/// Turns messages that all have the same number of words into their templates.
fn generalise<'a>(templates: &mut [Words<'a>], kinds_with: &HashMap<&str, usize>) {
    // Words that vary together, such as a user and a host, never differ in just one place.
    let hide_rare = |words: &[&'a str]| {
        let hidden = |(at, word): (usize, &&'a str)| {
            if at > 0 && kinds_with.get(word).is_some_and(|&kinds| kinds <= RARE) { hidden_word(word) } else { *word }
        };
        words.iter().enumerate().map(hidden).collect()
    };
    join(templates, hide_rare, |_, originals| originals.len() >= 2 * VARIED);
    for at in (0..2).flat_map(|_| 0..templates[0].len()).collect::<Vec<_>>() {
        let hide = |words: &[&'a str]| [&words[..at], &[hidden_word(words[at])], &words[at + 1..]].concat();
        join(templates, hide, |blurred, originals| {
            let follows_key = at > 0 && blurred[at - 1].trim_end().ends_with(['=', ':']);
            let has_value = originals.iter().any(|words| is_wild(words[at]));
            let varies = originals.len() >= VARIED - usize::from(follows_key)
                || (originals.len() > 1 && has_value && blurred.len() > 3);
            varies && !are_participles(originals.iter().map(|words| words[at]))
        });
    }
}

/// The template of each of the distinct `messages`: the closest of the `known` ones that fits, or else a new one.
pub fn mine(messages: &Strings, known: &[String]) -> Vec<String> {
    let (mut found, mut by_length) =
        (vec![String::new(); messages.len()], BTreeMap::<usize, (Vec<usize>, Vec<Words>)>::new());
    let exact: HashSet<&str> = known.iter().map(String::as_str).collect();
    let mut known: Vec<(Words, &String)> = known
        .iter()
        .filter(|template| template.contains(WILDCARD))
        .map(|template| (words(template), template))
        .collect();
    known.sort_by_cached_key(|(words, _)| (words.len(), words.iter().filter(|word| is_wild(word)).count()));
    let mut kinds_with = HashMap::default();
    for (index, message) in messages.iter().enumerate() {
        let own = words(message);
        let [from, to] = [0, 1].map(|more| known.partition_point(|(other, _)| other.len() < own.len() + more));
        let fits =
            |(other, _): &&(Words, _)| other.iter().zip(&own).all(|(other, own)| other == own || *other == wild(own));
        match exact.get(message).copied().or_else(|| Some(known[from..to].iter().find(fits)?.1.as_str())) {
            Some(template) => template.clone_into(&mut found[index]),
            None => {
                own.iter().for_each(|&word| *kinds_with.entry(word).or_default() += 1);
                let (indices, templates) = by_length.entry(own.len()).or_default();
                indices.push(index);
                templates.push(own);
            }
        }
    }
    for (indices, mut templates) in by_length.into_values() {
        generalise(&mut templates, &kinds_with);
        indices.into_iter().zip(templates).for_each(|(index, template)| found[index] = template.concat());
    }
    found
}

/// Renumbers `events` by their `templates`, and returns the distinct ones.
pub fn rename(events: &mut [Symbol], templates: &[String]) -> Names {
    let mut names = Names::default();
    let mut numbers = vec![None; templates.len()];
    for event in events {
        *event = *numbers[*event].get_or_insert_with(|| Symbol::new(names.intern(&templates[*event]) as usize));
    }
    names
}
