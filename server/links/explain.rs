//! Says why a note is linked to some code, and finds the sentence of the note that bears on it.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::words::{Lexicon, PassageTerms, Query, texts_of};
use super::{Clue, Link};
use crate::govern::{AnchorKind, Governing};
use crate::graph::Graph;
use crate::notes::{Form, Note, Passage, Role, sentence_ends, shorten};
use crate::search::code::Term;
use crate::search::phrases::terms;
use crate::text::one_line;

const SHARED_WORDS: usize = 4;
const SENTENCE_CHARACTERS: usize = 240;
const QUOTE_CHARACTERS: usize = 72;
/// How many of the best passages are cut into sentences.
const PASSAGES: usize = 3;
/// A shorter sentence is a label.
const SHORTEST_SENTENCE: usize = 16;

/// The words of the code that was ranked.
pub(super) struct Comparison {
    pub lexicon: Arc<Lexicon>,
    pub query: Query,
    /// Each symbol or file, with its own words.
    pub parts: Vec<(String, Query)>,
}

pub(crate) struct Explanation {
    /// As inline Markdown.
    pub reason: String,
    /// `None` if no sentence says more of this code than the summary does.
    pub sentence: Option<Sentence>,
    /// The symbol or file that gave a clue, or else is most like the note.
    pub on: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Sentence {
    /// As inline Markdown.
    pub text: String,
    /// Where its passage starts in the note.
    pub line: u32,
}

impl Link {
    pub(crate) fn explain(&self, graph: &Graph) -> Explanation {
        let closest = self.anchors.first();
        // A dozen notes may cover one folder, and each says all that there is to say in its summary.
        let is_plain_scope = self.is_scope();
        let comparison = self.comparison.as_deref().filter(|_| !is_plain_scope);
        let passages = comparison.map(|it| it.lexicon.terms_of(&self.note));
        let passages = passages.as_deref().unwrap_or_default();
        let shared = comparison
            .map(|it| it.shared_with(&self.note, passages))
            .unwrap_or_default();
        let mut reasons = Vec::from_iter(closest.map(|it| reason_of_anchor(it, graph)));
        reasons.extend(self.clues.iter().take(2).map(Clue::reason));
        if (reasons.is_empty() || (self.is_indirect() && !self.is_strong)) && !shared.is_empty() {
            reasons.push(format!("shares the words {}", best_words(&shared)));
        }
        if reasons.is_empty() {
            reasons.push("cited in this file, or by its commits".to_owned());
        }
        let named = closest.filter(|it| it.kind != AnchorKind::Citation && !is_plain_scope);
        let named = named
            .map(|it| &*it.anchor)
            .or(self.clues.iter().find_map(Clue::name));
        Explanation {
            reason: reasons.join("; "),
            sentence: best_sentence(&self.note, named, &shared, passages),
            on: self.comparison.as_ref().and_then(|it| match self.clue_in {
                Some(at) if !self.clues.is_empty() => Some(it.parts[at].0.clone()),
                _ => it.most_alike(&shared),
            }),
        }
    }
}

fn reason_of_anchor(anchor: &Governing, graph: &Graph) -> String {
    let written = &anchor.anchor;
    if let Some(callee) = anchor.symbol.filter(|_| anchor.indirect) {
        return format!(
            "indirect, through `{}`",
            graph.symbol(callee).qualified_name()
        );
    }
    match anchor.kind {
        _ if anchor.in_prose => format!("mentions `{written}`"),
        AnchorKind::Citation => "cited in the code".to_owned(),
        AnchorKind::Package => format!("governs the package `{written}`"),
        _ => format!("anchored to `{written}`"),
    }
}

impl Clue {
    pub(super) fn reason(&self) -> String {
        let quote = |text: &str| one_line(text, QUOTE_CHARACTERS).replace('`', "'");
        match self {
            Self::Package(package) => format!("names the package `{package}`"),
            Self::FileKind(glob) => format!("names files like `{glob}`"),
            Self::Idiom(line) => format!("shows the line `{}`", quote(line)),
            Self::Commit {
                id,
                subject,
                is_cited,
            } => {
                let verb = if *is_cited { "cited" } else { "edited" };
                format!("{verb} by commit {}, \"{}\"", id.short(), quote(subject))
            }
        }
    }

    /// What the note itself writes of it.
    fn name(&self) -> Option<&str> {
        match self {
            Self::Package(package) => package.rsplit(['.', '/']).next(),
            Self::FileKind(glob) => Some(glob),
            Self::Idiom(_) | Self::Commit { .. } => None,
        }
    }
}

/// A term that the code and the note share.
struct Shared<'n> {
    gain: f32,
    count: f32,
    /// As the note first writes it.
    written: &'n str,
}

type SharedTerms<'n> = FxHashMap<Term, Shared<'n>>;

impl Comparison {
    fn shared_with<'n>(&self, note: &'n Note, passages: &[PassageTerms]) -> SharedTerms<'n> {
        let mut shared = SharedTerms::default();
        for (text, passage) in texts_of(note).zip(passages) {
            for (term, written) in passage.all.iter().filter(|it| self.query.has(it.0)) {
                let new = || Shared {
                    gain: self.lexicon.gain(&self.query, *term),
                    count: 0.0,
                    written: whole_words(text, written),
                };
                shared.entry(*term).or_insert_with(new).count += 1.0;
            }
        }
        shared
    }

    fn most_alike(&self, shared: &SharedTerms) -> Option<String> {
        let likeness = |query: &Query| {
            let own = shared.iter().filter(|(term, _)| query.has(**term));
            own.map(|(_, it)| it.worth()).sum::<f32>()
        };
        let parts = self
            .parts
            .iter()
            .rev()
            .map(|(label, query)| (likeness(query), label));
        Some(parts.max_by(|a, b| a.0.total_cmp(&b.0))?.1.clone())
    }
}

impl Shared<'_> {
    fn worth(&self) -> f32 {
        self.gain * (self.count / 2.0).ln_1p()
    }
}

/// A part of `text`, widened to the words that it lies in: `OCRmyPDF` for its `PDF`.
fn whole_words<'t>(text: &'t str, part: &Range<usize>) -> &'t str {
    let is_in_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let after = text[part.end..].trim_start_matches(is_in_word);
    &text[text[..part.start].trim_end_matches(is_in_word).len()..text.len() - after.len()]
}

/// The few shared words that count most, none of them part of another.
fn best_words(shared: &SharedTerms) -> String {
    let mut all: Vec<_> = shared.values().collect();
    all.sort_by(|a, b| {
        b.worth()
            .total_cmp(&a.worth())
            .then(a.written.cmp(b.written))
    });
    let mut best: Vec<&str> = Vec::new();
    for word in all.iter().map(|it| it.written.trim_matches(['-', '_'])) {
        let overlaps = |other: &&str| {
            let [word, other] = [word, other].map(str::to_lowercase);
            word.contains(&other)
                || other.contains(&word)
                || !terms(&word).is_disjoint(&terms(&other))
        };
        if !word.contains('`') && !best.iter().any(overlaps) {
            best.push(word);
        }
        if best.len() == SHARED_WORDS {
            break;
        }
    }
    let quoted: Vec<_> = best.iter().map(|it| format!("`{it}`")).collect();
    quoted.join(", ")
}

/// The sentence of a note that has a name, unless its summary says as much.
pub(crate) fn sentence_naming(note: &Note, name: &str) -> Option<Sentence> {
    best_sentence(note, Some(name), &SharedTerms::default(), &[])
}

/// The sentence that has the name, or else the most of the shared words. A decision goes before its
/// context, and a rejected option is never quoted.
fn best_sentence(
    note: &Note,
    name: Option<&str>,
    shared: &SharedTerms,
    passage_terms: &[PassageTerms],
) -> Option<Sentence> {
    if name.is_none() && shared.is_empty() {
        return None;
    }
    let name = name.map(|it| it.rsplit('#').next().unwrap_or(it).to_lowercase());
    let score = |text: &str, own: &FxHashSet<Term>, role: Role| {
        let has_name = name
            .as_ref()
            .is_some_and(|it| text.to_lowercase().contains(it));
        let gain: f32 = own.iter().filter_map(|it| Some(shared.get(it)?.gain)).sum();
        let standing = match role {
            Role::Decision => 1.0,
            Role::Consequence | Role::Other => 0.5,
            _ => 0.35,
        };
        standing * (f32::from(has_name) * 100.0 + gain / (8.0 + own.len() as f32).sqrt())
    };
    let no_terms = FxHashSet::default();
    let is_quotable =
        |it: &Passage| it.form == Form::Prose && !matches!(it.role, Role::Rejected | Role::Title);
    let passages = note
        .passages
        .iter()
        .enumerate()
        .filter(|it| is_quotable(it.1));
    let mut passages: Vec<_> = passages
        .map(|(at, it)| {
            let own = passage_terms.get(at).map_or(&no_terms, |it| &it.distinct);
            (score(note.slice(it.span), own, it.role), it)
        })
        .collect();
    passages.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut best: Option<(f32, String, &Passage)> = None;
    for &(_, passage) in passages.iter().take(PASSAGES).filter(|it| it.0 > 0.0) {
        let (words, mut start) = (note.words(passage), 0);
        for end in sentence_ends(&words) {
            let sentence = words[std::mem::replace(&mut start, end)..end].trim();
            let score = score(sentence, &terms(sentence), passage.role);
            if sentence.len() >= SHORTEST_SENTENCE && score > best.as_ref().map_or(0.0, |it| it.0) {
                best = Some((score, sentence.to_owned(), passage));
            }
        }
    }
    let (_, text, passage) = best.filter(|it| !is_in_summary(note, &it.1))?;
    let above = &note.text[..passage.span.start as usize];
    Some(Sentence {
        text: shorten(&text, SENTENCE_CHARACTERS),
        line: above.matches('\n').count() as u32 + 1,
    })
}

/// A summary may be cut short, or worded a little apart from its source.
fn is_in_summary(note: &Note, sentence: &str) -> bool {
    let (summary, own) = (terms(&note.summary), terms(sentence));
    own.intersection(&summary).count() * 3 >= own.len().min(summary.len()).max(1) * 2
}
