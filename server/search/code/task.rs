//! Reads a task as people write them: prose with identifiers, paths and links in it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::terms::{Term, Vocabulary};
use crate::search::words;

pub(crate) const STOP_WORDS: &str = include_str!("stop_words.txt");
/// A word this far into the task counts half: a title says more than the discussion under it.
const HALF_WEIGHT_AT: f32 = 25.0;
const MOST_WORDS: usize = 300;
const LONGEST_PARAPHRASE: usize = 3;

static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"https?://\S+").expect("a valid pattern"));
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(`)?(\w+(?:(?:\.|::|#|->)\w+)*)(\(\)|\(\S)?").expect("a valid pattern")
});

pub(crate) struct Task {
    /// What is written as only code is: quoted, called, qualified, or of several joined words.
    /// Each has `.` between its parts.
    pub(super) names: BTreeSet<String>,
    /// The words, the identifiers, and the identifiers that neighbouring words would spell.
    pub(super) terms: BTreeMap<Term, f32>,
}

impl Task {
    pub(crate) fn parse(text: &str) -> Self {
        let text = LINK.replace_all(text, " ");
        let mut vocabulary = Vocabulary::default();
        let mut task = Self {
            names: BTreeSet::new(),
            terms: BTreeMap::new(),
        };
        let mut run: Vec<(Term, bool)> = Vec::new();
        let is_one_word = !text.trim().contains(char::is_whitespace);
        for (position, found) in NAME.captures_iter(&text).take(MOST_WORDS).enumerate() {
            let weight = 1.0 / (1.0 + position as f32 / HALF_WEIGHT_AT);
            let name = found[2]
                .replace("::", ".")
                .replace("->", ".")
                .replace('#', ".");
            let is_marked = is_one_word
                || found.get(1).is_some()
                || found.get(3).is_some_and(|call| call.as_str() == "()");
            let is_code = is_marked || words::parts(&name).nth(1).is_some();
            for word in words::parts(&name) {
                let is_telling = is_marked || is_telling(word);
                run.push((vocabulary.term(word), is_telling));
                task.add_ending(&run, weight);
            }
            for identifier in name.split('.') {
                let parts = vocabulary.parts(identifier);
                if parts.len() > 1 {
                    task.add(Term::compound(&parts), weight);
                }
            }
            if is_code {
                task.names.insert(name);
            }
        }
        task
    }

    /// How many of the task's terms a text has.
    pub(crate) fn terms_in(&self, text: &str) -> usize {
        let terms = Vocabulary::default().parts(text);
        self.terms
            .keys()
            .filter(|term| terms.contains(term))
            .count()
    }

    /// Adds the last word of `run`, and each short phrase that ends in it.
    fn add_ending(&mut self, run: &[(Term, bool)], weight: f32) {
        for length in 1..=run.len().min(LONGEST_PARAPHRASE) {
            let phrase = &run[run.len() - length..];
            let parts: Vec<Term> = phrase.iter().map(|&(term, _)| term).collect();
            if phrase.iter().any(|&(_, is_telling)| is_telling) {
                self.add(
                    if length == 1 {
                        parts[0]
                    } else {
                        Term::compound(&parts)
                    },
                    weight,
                );
            }
        }
    }

    fn add(&mut self, term: Term, weight: f32) {
        let known = self.terms.entry(term).or_default();
        *known = known.hypot(weight).min(1.5);
    }
}

fn is_telling(word: &str) -> bool {
    word.len() > 1
        && !word.bytes().all(|byte| byte.is_ascii_digit())
        && !STOP_WORDS
            .split_ascii_whitespace()
            .any(|stop| stop.eq_ignore_ascii_case(word))
}
