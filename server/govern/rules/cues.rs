//! What a file's text must hold to match a pattern in any spelling. Most files can then go unparsed.

use std::sync::LazyLock;

use regex::Regex;

use super::matcher::EXPANDO;
use crate::syntax::Language;

/// No import gives these another name, so they stand just where the pattern has them.
const LITERALS: [&str; 7] = ["None", "True", "False", "null", "nil", "true", "false"];
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+").expect("valid"));

/// A word of a pattern. A file that renames it still has it, in the import.
pub(super) struct Cue {
    pub word: String,
    /// It is no member of something, and so may be imported.
    pub is_free: bool,
    /// The comma or operator before a literal.
    sign: String,
    is_called: bool,
}

impl Cue {
    /// The cues of `pattern` among the words of its `names`, the longest first.
    pub(super) fn all(pattern: &str, names: &[String], language: Language) -> Vec<Self> {
        let is_open = pattern.contains(&EXPANDO.to_string().repeat(3));
        let cue = |(at, word): (usize, &str)| {
            let (before, after) = (pattern[..at].trim_end(), &pattern[at + word.len()..]);
            let is_literal = LITERALS.contains(&word) || word.starts_with(char::is_numeric);
            let operator = &before[before.trim_end_matches(['=', '<', '>', '!']).len()..];
            let sign = match before.ends_with(',') {
                _ if !is_literal => "",
                true if !is_open => ",",
                _ => operator,
            };
            Self {
                word: word.to_owned(),
                is_free: !is_literal && !before.ends_with('.'),
                sign: sign.to_owned(),
                is_called: after.starts_with('(') && !language.dialect().scoping.bare_calls,
            }
        };
        let words = WORD.find_iter(pattern).map(|it| (it.start(), it.as_str()));
        let written = words.filter(|(_, word)| {
            !word.starts_with(EXPANDO) && names.iter().any(|it| has_word(it, word))
        });
        let mut cues: Vec<_> = written.map(cue).collect();
        cues.sort_by_key(|it| std::cmp::Reverse(it.word.len()));
        cues
    }

    /// A line break or a comment beside the word could hide anything, and so counts.
    pub(super) fn is_in(&self, text: &str) -> bool {
        places_of(text, &self.word).any(|at| {
            let before = text[..at].trim_end_matches([' ', '\t']);
            let after = text[at + self.word.len()..].trim_start_matches([' ', '\t']);
            let has_sign = self.sign.is_empty()
                || before.ends_with(&self.sign)
                || before.ends_with(['\n', '/']);
            let is_prose = after.starts_with(char::is_alphabetic)
                && !after.starts_with("as ")
                && !after.starts_with("from");
            has_sign && !(self.is_called && is_prose)
        })
    }
}

/// Where `word` stands in `text` as no part of a longer name.
pub(super) fn places_of<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || it == '_';
    memchr::memmem::find_iter(text.as_bytes(), word).filter(move |&at| {
        word.is_empty()
            || !(text[..at].ends_with(is_in_name)
                || text[at + word.len()..].starts_with(is_in_name))
    })
}

pub(super) fn has_word(text: &str, word: &str) -> bool {
    places_of(text, word).next().is_some()
}
