//! What a comment and a commit message have in common: sentences, and the signs that they name a
//! harm, give a reason, and can be read alone.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use crate::notes::{one_line, sentence_ends};

/// A pattern over ASCII words, in either case.
pub(super) struct Sign(&'static str, OnceLock<Regex>);

impl Sign {
    pub(crate) const fn new(pattern: &'static str) -> Self {
        Self(pattern, OnceLock::new())
    }

    pub(crate) fn regex(&self) -> &Regex {
        self.1.get_or_init(|| {
            let pattern = self.0.replace(r"\b", r"(?-u:\b)");
            let pattern = pattern.replace(r"\w", r"(?-u:\w)");
            Regex::new(&format!("(?i){pattern}")).expect("a valid pattern")
        })
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    /// `points` if `text` has it.
    pub(crate) fn worth(&self, points: i32, text: &str) -> i32 {
        points * i32::from(self.is_in(text))
    }
}

/// Failures that are costly, and that tests tend to miss.
pub(super) static DISASTER: Sign = Sign::new(
    r"\b(deadlock\w*|races?|racy|racing|thread.safe\w*|leak\w*|corrupt\w*|security|attack\w*|vulnerab\w*|(sql|header|command) injection|denial of service|undefined behaviou?r|data loss|(infinite|endless)(ly)? (loop|recurs)\w*|forever|indefinitely|unbounded|crash\w*|segfault\w*|panic\w*|hang(s|ing)?|stall(s|ed)?|overflow\w*|out[ -]of[ -](bounds|memory)|use[ -]after[ -]free|double[ -](free|close)\w*|dangling|starv\w+|reference cycles?|quadratic)\b",
);
static FAULT: Sign = Sign::new(
    r"\b(incorrect\w*|wrong\w*|mistaken\w*|erroneous\w*|accidental\w*|spurious\w*|silently|unexpected\w*|inconsisten\w+|premature\w*|regress\w*|broken?|breaks|break(ing|age)|(would|will|could|can|may|might|to) (\w+ )?(break|fail|miss|block|throw|raise)|fail(s|ed|ing)|bugs?|buggy|(does not|doesn't|did not|didn't|won't) work|lost|loses?|losing|stale|twice|(?-i:[A-Z]\w+(Error|Exception)))\b",
);
/// What would follow if the code were different.
pub(super) static CONSEQUENCE: Sign = Sign::new(
    r"\b(or else|would(n't)?|otherwise,? (\S+ ){0,6}(will|won't|can|could|may|might|risks?|we'll)|(could|can|may|might|will) (otherwise|cause|lead|result|end up)|cause[sd]|causing|this means|(leads?|led|leading) to|result(s|ed|ing)? in)\b|[a-z,] \(?otherwise\b",
);
pub(super) static CAUSE: Sign = Sign::new(
    r"\b(because|since|so (that|we|it|the)|in order to|to (avoid|prevent|ensure)|this (avoids|prevents|ensures)|as (it|this|that|they))\b|[:;] (it|that|this|they)\b",
);
/// A name from the code, which makes a text specific.
pub(super) static NAME: Sign =
    Sign::new(r"`|\w\(|\w::\w|[a-z]_[a-z]|(?-i:[a-z]\.[A-Z])|(?-i:[a-z][A-Z])");
/// The writer is unsure, or means to come back.
pub(super) static DOUBT: Sign = Sign::new(
    r"\b(todo|fixme|xxx|hack\w*|kludge|for now|temporarily|maybe|perhaps|probably|hopefully|not sure|for some reason)\b|\?([ )]|$)",
);
/// The opening of a sentence that only continues another.
pub(super) static CONTINUATION: Sign = Sign::new(
    r"^([-.(\d]|(but|and|or|so|then|also|otherwise|else|however|conversely|first|second|instead|now|additionally|finally|next|again|still|thus|therefore|ok|they|these|that)\b)",
);

/// How bad the worst failure is that `text` names: 0 if it names none.
pub(super) fn harm(text: &str) -> i32 {
    DISASTER.worth(3, text).max(FAULT.worth(2, text))
}

/// A text that was dashed off, with no capital or no full stop, seldom reads well as a note.
pub(super) fn haste(text: &str) -> i32 {
    2 * i32::from(capitalised(text) != text) + i32::from(text.ends_with(char::is_alphabetic))
}

/// The first letters of each word that could name a topic.
pub(super) fn topics(text: &str) -> BTreeSet<String> {
    const STEM: usize = 4;
    const COMMON: [&str; 8] = [
        "afte", "fixe", "issu", "when", "with", "from", "that", "this",
    ];
    text.split(|it: char| !it.is_alphabetic())
        .filter(|word| word.len() >= STEM)
        .map(|word| word.to_lowercase().chars().take(STEM).collect::<String>())
        .filter(|stem| !COMMON.contains(&stem.as_str()))
        .collect()
}

pub(super) fn sentences(text: &str) -> Vec<&str> {
    let mut start = 0;
    sentence_ends(text)
        .map(|end| text[std::mem::replace(&mut start, end)..end].trim())
        .collect()
}

/// Wrapped lines as one, with the full stops that the end of a line stood for.
pub(super) fn unwrapped(lines: &str) -> String {
    static UNSTOPPED: LazyLock<Regex> = LazyLock::new(|| {
        let next = r"\n\s*[A-Z]|(This|The|We|It|If|Do|Don't|Use|See|Note|Otherwise|[A-Z][a-z]+(ly|ing)),? ";
        Regex::new(&format!(r"([a-zA-Z0-9`)]) *\n({next})")).expect("a valid pattern")
    });
    one_line(&UNSTOPPED.replace_all(&lines.replace('’', "'"), "$1. $2"))
}

pub(super) fn capitalised(text: &str) -> String {
    let first = text.split(' ').next().unwrap_or_default();
    let is_word = first
        .chars()
        .all(|it| it.is_ascii_lowercase() || it == '\'');
    let mut text = text.to_owned();
    if is_word && !first.is_empty() {
        text[..1].make_ascii_uppercase();
    }
    text
}
