//! Turns prose in any language, and code, into terms on which the two can be compared.
//!
//! `citation keys`, `citationKey` and `CITATION_KEY` all give the stems of two words and their pair.

use std::cell::RefCell;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::code::{STOP_WORDS, Term, Vocabulary};
use super::words::parts;

/// A longer line is generated, and its start says enough.
const LONGEST_LINE: usize = 2_000;
/// Each thread remembers this many stems.
const KNOWN_WORDS: usize = 100_000;

static STOP_TERMS: LazyLock<FxHashSet<Term>> = LazyLock::new(|| {
    let mut vocabulary = Vocabulary::default();
    let words = STOP_WORDS.split_whitespace();
    words.map(|word| vocabulary.term(word)).collect()
});

thread_local! {
    static VOCABULARY: RefCell<Vocabulary> = RefCell::default();
}

/// Visits each word, each pair of neighbours and each whole identifier, with its text as written.
pub(crate) fn for_each_term<'t>(text: &'t str, mut visit: impl FnMut(Term, &'t str)) {
    VOCABULARY.with_borrow_mut(|vocabulary| {
        if vocabulary.len() > KNOWN_WORDS {
            *vocabulary = Vocabulary::default();
        }
        for line in text.lines() {
            let mut rest = &line[..line.floor_char_boundary(LONGEST_LINE)];
            while !rest.is_empty() {
                let (before, after) = around_url(rest);
                read_scripts(before, vocabulary, &mut visit);
                rest = after;
            }
        }
    });
}

/// The terms of a text, each once.
pub(crate) fn terms(text: &str) -> FxHashSet<Term> {
    let mut terms = FxHashSet::default();
    for_each_term(text, |term, _| {
        terms.insert(term);
    });
    terms
}

/// The term of a word or a whole identifier, however it is cased or joined.
pub(crate) fn whole_term(name: &str) -> Term {
    let joined: String = parts(name).collect();
    VOCABULARY.with_borrow_mut(|vocabulary| vocabulary.term(&joined))
}

/// The text before the first URL, and the text after it.
fn around_url(text: &str) -> (&str, &str) {
    let Some((before, url)) = text.split_once("://") else {
        return (text, "");
    };
    let end = url.find([' ', '\t', ')', '>', '"', '\'', '[']);
    (
        before.trim_end_matches(|it: char| it.is_ascii_alphabetic()),
        &url[end.unwrap_or(url.len())..],
    )
}

/// Scripts that put no space around a word are read two characters at a time.
fn read_scripts<'t>(
    text: &'t str,
    vocabulary: &mut Vocabulary,
    visit: &mut impl FnMut(Term, &'t str),
) {
    if text.is_ascii() {
        return read_words(text, vocabulary, visit);
    }
    for spaced in text.split(is_unspaced).filter(|it| !it.is_empty()) {
        read_words(spaced, vocabulary, visit);
    }
    for ((start, first), (at, second)) in text.char_indices().zip(text.char_indices().skip(1)) {
        if is_unspaced(first) && is_unspaced(second) {
            let pair = &text[start..at + second.len_utf8()];
            visit(Term::verbatim(pair), pair);
        }
    }
}

/// Thai, kana, Han and Hangul, whose particles are joined even to a Latin word.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{0e00}'..='\u{0e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

fn read_words<'t>(
    text: &'t str,
    vocabulary: &mut Vocabulary,
    visit: &mut impl FnMut(Term, &'t str),
) {
    let start_of = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    // The last word that can start a pair, with where it starts and ends.
    let mut previous: Option<(Term, usize, usize)> = None;
    let mut joined = String::new();
    for identifier in text.split(|it: char| !it.is_alphanumeric() && !matches!(it, '_' | '-')) {
        let (mut count, mut is_telling) = (0, false);
        joined.clear();
        for part in parts(identifier) {
            joined.push_str(part);
            count += 1;
            let is_word = part.len() > 1 && !part.starts_with(|it: char| it.is_ascii_digit());
            let term = is_word.then(|| vocabulary.term(part));
            let Some(term) = term.filter(|it| !STOP_TERMS.contains(it)) else {
                previous = None;
                continue;
            };
            let (start, end) = (start_of(part), start_of(part) + part.len());
            visit(term, part);
            if let Some((first, from, _)) = previous.filter(|&(_, _, to)| start - to <= 1) {
                visit(Term::compound(&[first, term]), &text[from..end]);
            }
            (previous, is_telling) = (Some((term, start, end)), true);
        }
        if count > 1 && is_telling {
            visit(vocabulary.term(&joined), identifier);
        }
    }
}
