//! Groups findings by the one thing that caused them, most important first.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::api::some_of;
use crate::govern::{Code, Finding, Severity};
use crate::syntax::Span;

/// Within a severity, what can hide a broken rule comes first, and what only needs tidying last.
const IMPORTANCE: [Code; 10] = [
    Code::Violation,
    Code::InvalidNote,
    Code::Unchecked,
    Code::NeedsReview,
    Code::BrokenAnchor,
    Code::AmbiguousAnchor,
    Code::Unconfirmed,
    Code::StaleCitation,
    Code::Undetermined,
    Code::MovedAnchor,
];

pub(crate) struct Cause<'a> {
    key: Key<'a>,
    /// The most severe first. Never empty.
    pub findings: Vec<&'a Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    /// A symbol or file that has changed under several notes.
    Changed(&'a str, Option<&'a str>),
    /// The rest of a note's drift that fails nothing, and its scopes apart from its anchors.
    Aged(Option<&'a str>, Severity, bool),
    /// A rule, by where it is written.
    Rule(&'a str, Span, Severity),
    /// A retired note, for all that cite it.
    Retired(Option<&'a str>),
    /// Where renamed code is now, however each note spells it.
    Moved(&'a str, Option<&'a str>),
    /// A name that has gone or has become ambiguous, by what is said of it.
    Name(&'a str),
    Alone(usize),
}

/// `findings` are sorted, the most severe first.
pub(crate) fn causes<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Cause<'a>> {
    let findings: Vec<_> = findings.into_iter().collect();
    let mut notes_on: FxHashMap<Key, usize> = FxHashMap::default();
    for changed in findings.iter().filter_map(|it| changed_code(it)) {
        *notes_on.entry(changed).or_default() += 1;
    }
    let (mut causes, mut places) = (Vec::new(), FxHashMap::default());
    for (index, finding) in findings.into_iter().enumerate() {
        let shared = changed_code(finding).filter(|it| notes_on[it] > 1);
        let key = shared.or_else(|| key_of(finding));
        let key = key.unwrap_or(Key::Alone(index));
        let at = *places.entry((finding.code, key)).or_insert_with(|| {
            let findings = Vec::new();
            causes.push(Cause { key, findings });
            causes.len() - 1
        });
        causes[at].findings.push(finding);
    }
    causes.sort_by_key(|cause| {
        let first = cause.findings[0];
        let rank = IMPORTANCE.iter().position(|it| *it == first.code);
        let rank = rank.unwrap_or(IMPORTANCE.len());
        (Reverse(first.severity), rank, Reverse(cause.findings.len()))
    });
    causes
}

fn changed_code(finding: &Finding) -> Option<Key<'_>> {
    // A file that has left a scope is reported in the note, with its path as the matched text.
    let is_in_code = finding.anchor.is_some() && finding.matched.is_empty();
    (finding.code == Code::NeedsReview && is_in_code)
        .then(|| Key::Changed(&finding.path, finding.symbol.as_deref()))
}

fn key_of(finding: &Finding) -> Option<Key<'_>> {
    let (note, related) = (finding.note_key.as_deref(), finding.related.first());
    match finding.code {
        Code::NeedsReview if finding.severity >= Severity::Warning => None,
        Code::NeedsReview | Code::Unconfirmed => {
            related.map(|_| Key::Aged(note, finding.severity, finding.anchor.is_some()))
        }
        Code::Violation | Code::Undetermined => {
            related.map(|rule| Key::Rule(&rule.path, rule.span, finding.severity))
        }
        Code::StaleCitation => Some(Key::Retired(note)),
        Code::MovedAnchor => related.map(|now| Key::Moved(&now.path, finding.symbol.as_deref())),
        Code::BrokenAnchor | Code::AmbiguousAnchor => Some(Key::Name(&finding.message)),
        _ => None,
    }
}

impl Cause<'_> {
    /// Several notes may see the same change, which is given once.
    pub(super) fn diffs(&self) -> Vec<&str> {
        let mut seen = FxHashSet::default();
        let diffs = self.findings.iter().filter_map(|it| it.diff.as_deref());
        diffs.filter(|it| seen.insert(*it)).collect()
    }

    /// What stands for it in a report: each violation that fails the check, or else one finding that
    /// names up to `listed` of the others. None that fails goes unnamed.
    pub(crate) fn folded(&self, listed: usize) -> Vec<Finding> {
        let (first, others) = (self.findings[0], &self.findings[1..]);
        let fails = |it: &Finding| it.severity >= Severity::Warning;
        if others.is_empty() || (matches!(self.key, Key::Rule(..)) && fails(first)) {
            return self.findings.iter().copied().cloned().collect();
        }
        let place = |it: &Finding| format!("{}:{}", it.path, it.line);
        let mut folded = first.clone();
        let (word, mut others): (_, Vec<_>) = match self.key {
            Key::Changed(..) => {
                let notes = self.findings.iter().filter_map(|it| it.note.as_deref());
                folded.help = shlex::try_join(notes).ok().map(|notes| {
                    format!("if the notes still hold, run `precedent confirm {notes}`; if not, change the code or the notes")
                });
                (
                    "for ",
                    others.iter().filter_map(|it| it.note.clone()).collect(),
                )
            }
            Key::Aged(..) => {
                folded = first.at_anchor().unwrap_or(folded);
                let label = |it: &&Finding| match &it.symbol {
                    Some(name) => format!("`{name}`"),
                    None if it.anchor.is_some() && !it.matched.is_empty() => it.matched.clone(),
                    None => it.path.to_string(),
                };
                ("", others.iter().map(label).collect())
            }
            _ => ("at ", others.iter().map(|it| place(it)).collect()),
        };
        others.dedup();
        let failing = self.findings[1..].iter().filter(|it| fails(it));
        // A shallow clone leaves a whole scope unconfirmed, for one reason.
        let failing = failing.filter(|it| it.code != Code::Unconfirmed).count();
        folded.message += &format!(" (also {word}{})", some_of(&others, listed.max(failing)));
        vec![folded]
    }
}
