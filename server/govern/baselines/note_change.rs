//! What an edit did to a note: whether it changed the words, and which anchors came and went.
//!
//! Markup, line breaks, letter case, link targets, tags and the spelling of anchors are not words.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::notes::{MentionKind, Note};
use crate::syntax::Span;

/// The first group is a word; the rest skips link targets, tags, list numbers and fence lines.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let skipped =
        r"\]\([^)\n]*\)|https?://\S+|</?[a-z][^>\n]*>|^[ \t>]*(?:[0-9]+[.)] |```.*|~~~.*)";
    Regex::new(&format!(r"(?m){skipped}|([\p{{Alphabetic}}\p{{N}}]+)")).expect("valid")
});

/// A field with fewer words than this is a label, such as a status or a date.
const MIN_SENTENCE: usize = 4;

#[derive(Default, Serialize, Deserialize)]
pub(in crate::govern) struct NoteChange {
    pub is_creation: bool,
    pub words_changed: bool,
    /// The mentions whose passage was reworded by more than a typo's repair.
    pub reworded_mentions: Vec<String>,
    /// The mentions that became declared anchors.
    pub promoted: Vec<String>,
    pub added: Vec<WrittenAnchor>,
    pub dropped: Vec<WrittenAnchor>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::govern) struct WrittenAnchor {
    pub key: String,
    pub is_path: bool,
    pub in_prose: bool,
    /// For an added anchor, the dropped one that stood in its place.
    pub replaces: Option<String>,
}

struct Word {
    text: String,
    /// The index of its passage; `None` in the frontmatter.
    passage: Option<usize>,
    is_mention: bool,
}

impl NoteChange {
    pub(super) fn creation() -> Self {
        Self {
            is_creation: true,
            ..Self::default()
        }
    }

    pub(crate) fn between(old: &Note, new: &Note) -> Self {
        let mut change = Self::in_anchors(old, new);
        change.compare_words(old, new);
        change
    }

    /// As if the words were the same.
    pub(crate) fn in_anchors(old: &Note, new: &Note) -> Self {
        let mut change = Self::default();
        change.compare_anchors(&anchors(old), &anchors(new));
        change
    }

    fn compare_words(&mut self, old: &Note, new: &Note) {
        let (old_words, new_words) = (words(old), words(new));
        let texts = |words: &'_ [Word]| words.iter().map(|it| it.text.clone()).collect::<Vec<_>>();
        let mut reworded = [FxHashSet::default(), FxHashSet::default()];
        for edit in capture_diff_slices(Algorithm::Patience, &texts(&old_words), &texts(&new_words))
        {
            let (tag, removed, added) = edit.as_tag_tuple();
            let sides = [&old_words[removed], &new_words[added]];
            if tag == DiffTag::Equal || sides.iter().copied().flatten().all(|it| it.is_mention) {
                continue;
            }
            self.words_changed = true;
            if !is_typo(sides[0], sides[1]) {
                for (passages, words) in reworded.iter_mut().zip(sides) {
                    passages.extend(words.iter().filter_map(|it| it.passage));
                }
            }
        }
        for (note, passages) in [old, new].into_iter().zip(reworded) {
            for passage in passages.into_iter().map(|at| &note.passages[at]) {
                let named = mentions_in(note, passage.span);
                self.reworded_mentions
                    .extend(named.map(|it| it.0.to_owned()));
            }
        }
    }

    fn compare_anchors(&mut self, old: &[WrittenAnchor], new: &[WrittenAnchor]) {
        let keys =
            |anchors: &[WrittenAnchor]| anchors.iter().map(|it| it.key.clone()).collect::<Vec<_>>();
        let (old_keys, new_keys) = (keys(old), keys(new));
        let had = FxHashSet::from_iter(&old_keys);
        let in_prose_now = FxHashMap::from_iter(new.iter().map(|it| (&it.key, it.in_prose)));
        // The prose may keep the old spelling of an anchor that the header has repaired.
        let is_dropped = |old: &&WrittenAnchor| {
            (in_prose_now.get(&old.key)).is_none_or(|&in_prose| in_prose && !old.in_prose)
        };
        for edit in capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
            let dropped = old[edit.old_range()].iter().filter(is_dropped);
            let mut replaced = dropped.clone();
            for added in new[edit.new_range()]
                .iter()
                .filter(|it| !had.contains(&it.key))
            {
                let replaces = replaced.next().map(|it| it.key.clone());
                self.added.push(WrittenAnchor {
                    replaces,
                    ..added.clone()
                });
            }
            self.dropped.extend(dropped.cloned());
        }
        let was_prose = FxHashSet::from_iter(old.iter().filter(|it| it.in_prose).map(|it| &it.key));
        let promoted = new
            .iter()
            .filter(|it| !it.in_prose && was_prose.contains(&it.key));
        self.promoted = promoted.map(|it| it.key.clone()).collect();
    }
}

/// In the order written, each spelling once.
fn anchors(note: &Note) -> Vec<WrittenAnchor> {
    let symbols = note.all_symbols().map(|it| (it, false, false));
    let paths = note
        .all_applies_to()
        .filter(|it| !it.value.starts_with('!'));
    let mentions =
        (note.mentions.iter()).map(|it| (&it.target, it.kind == MentionKind::File, true));
    let mut seen = FxHashSet::default();
    (symbols
        .chain(paths.map(|it| (it, true, false)))
        .chain(mentions))
    .filter(|(written, ..)| seen.insert(&written.value))
    .map(|(written, is_path, in_prose)| WrittenAnchor {
        key: written.value.clone(),
        replaces: None,
        is_path,
        in_prose,
    })
    .collect()
}

fn words(note: &Note) -> Vec<Word> {
    let is_sentence = |text: &&str| text.split_whitespace().count() >= MIN_SENTENCE;
    let fields = note
        .fields
        .iter()
        .filter_map(|it| it.value.as_str())
        .filter(is_sentence);
    let invariants = note.invariants.iter().map(|it| it.text.value.as_str());
    let title = Some(&note.title)
        .filter(|it| it.span.start < note.body_start && it.span.end > it.span.start);
    let mut words = Vec::new();
    for text in title
        .map(|it| it.value.as_str())
        .into_iter()
        .chain(fields)
        .chain(invariants)
    {
        words.extend(words_in(text).map(|range| Word {
            text: text[range].to_lowercase(),
            passage: None,
            is_mention: false,
        }));
    }
    for (at, passage) in note.passages.iter().enumerate() {
        let (text, start) = (note.slice(passage.span), passage.span.start);
        let mentions: Vec<Span> = mentions_in(note, passage.span).map(|it| it.1).collect();
        words.extend(words_in(text).map(|range| {
            Word {
                is_mention: mentions
                    .iter()
                    .any(|it| it.touches(start + range.start as u32)),
                text: text[range].to_lowercase(),
                passage: Some(at),
            }
        }));
    }
    words
}

fn words_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    WORD.captures_iter(text)
        .filter_map(|it| Some(it.get(1)?.range()))
}

fn mentions_in(note: &Note, passage: Span) -> impl Iterator<Item = (&str, Span)> {
    let inside = note
        .mentions
        .iter()
        .filter(move |it| passage.contains(it.target.span));
    inside.map(|it| (it.target.value.as_str(), it.target.span))
}

/// Whether each word only became a near spelling of itself, or was split or joined.
fn is_typo(old: &[Word], new: &[Word]) -> bool {
    let joined = |words: &[Word]| words.iter().map(|it| it.text.as_str()).collect::<String>();
    let is_near = |(old, new): (&Word, &Word)| {
        let (old, new) = (&old.text, &new.text);
        let allowed = if old.chars().count() > 7 { 2 } else { 1 };
        old.len() > 2
            && !old.contains(char::is_numeric)
            && strsim::damerau_levenshtein(old, new) <= allowed
    };
    joined(old) == joined(new) || (old.len() == new.len() && old.iter().zip(new).all(is_near))
}
