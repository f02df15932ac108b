//! Finds the sentence or two that say what a note decides, for a note that has no `summary`.

use std::sync::LazyLock;

use regex::Regex;

use super::Reader;
use super::markdown::Block;
use super::text::{one_line, squash};

const MAX_CHARACTERS: usize = 280;
const CORRECTION: &str = "**Corrected ";

/// The headings under which a note comes to the point, best first.
const HEADINGS: &[&str] = &[
    "decisionoutcome",
    "decision",
    "decisions",
    "tldr",
    "summary",
    "what",
    "proposal",
    "solution",
    "rule",
    "rootcause",
    "entscheidung",
    "décision",
    "decisión",
    "decisão",
    "決定",
    "决策",
    "决定",
];

/// The headings under which the note commands keep their lists.
const ASIDES: &[&str] = &["recurrences", "links"];

/// A comment, a picture, a typed link, or a link of which only the words are kept.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?s)<!--.*?-->|!\[[^\]]*\]\([^)]*\)|[A-Za-z_-]+::(?:[ ,]*\[\[[^\]]*\]\])+|\[\[(?:[^\]|]*\|)?([^\]]*)\]\]|\[([^\]]*)\]\([^)]*\)";
    Regex::new(pattern).expect("a valid pattern")
});

impl Reader<'_> {
    pub(super) fn read_summary(&mut self) {
        if self.note.summary.is_empty() {
            self.note.summary = self.point().unwrap_or_default();
        }
        // Without its latest correction, a summary would mislead.
        let blocks = self
            .outline
            .blocks
            .iter()
            .map(|it| &self.text.all[it.range.clone()]);
        if let Some(correction) = blocks.rev().find(|it| it.starts_with(CORRECTION)) {
            let correction = shorten(&plain(correction), MAX_CHARACTERS);
            self.note.summary = one_line(&format!("{} {correction}", self.note.summary));
        }
    }

    fn point(&self) -> Option<String> {
        let sections = &self.outline.sections;
        let headings: Vec<String> = sections
            .iter()
            .map(|it| squash(&it.heading.value))
            .collect();
        let to_the_point = HEADINGS.iter().filter_map(|&wanted| {
            let at = headings
                .iter()
                .position(|it| it.trim_start_matches(char::is_numeric) == wanted)?;
            Some(sections[at].body.range())
        });
        let mut places = to_the_point.chain(std::iter::once(self.note.span.range()));
        places.find_map(|place| self.opening(self.outline.blocks_in(place)))
    }

    /// The first block of prose, with the list that it introduces, if it does.
    fn opening(&self, blocks: &[Block]) -> Option<String> {
        let sections = self.outline.sections.iter();
        let asides = sections
            .filter(|it| it.level > 1 && ASIDES.contains(&squash(&it.heading.value).as_str()));
        let asides: Vec<_> = asides.map(|section| section.body.range()).collect();
        let prose = blocks
            .iter()
            .filter(|it| !self.metadata_blocks.contains(&it.range.start))
            .filter(|it| asides.iter().all(|aside| !aside.contains(&it.range.start)));
        let mut prose = prose
            .map(|block| (block.is_item, plain(&self.text.all[block.range.clone()])))
            .filter(|(_, words)| {
                words.contains(char::is_alphanumeric) && !words.starts_with(CORRECTION)
            });
        let opening = shorten(&prose.next()?.1, MAX_CHARACTERS);
        if !opening.trim_end_matches('*').ends_with(':') && !opening.ends_with(" because") {
            return Some(opening);
        }
        let whole = first_sentence(&opening);
        if whole.len() < opening.len() {
            return Some(whole.to_owned());
        }
        let items = prose.take_while(|(is_item, _)| *is_item);
        Some(with_items(&opening, items.map(|(_, item)| item)))
    }
}

/// The words that introduce a list, with the start of as many of its items as fit.
fn with_items(opening: &str, items: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = Vec::new();
    let mut length = opening.len();
    for item in items {
        let item = first_sentence(&item).trim_end_matches(['.', ';', ',']);
        length += item.len();
        if length > MAX_CHARACTERS {
            shown.push("…".to_owned());
            break;
        }
        shown.push(item.to_owned());
    }
    match shown.last().map(String::as_str) {
        None => format!("{opening} …"),
        Some("…") => format!("{opening} {}", shown.join("; ")),
        Some(_) => format!("{opening} {}.", shown.join("; ")),
    }
}

fn first_sentence(words: &str) -> &str {
    &words[..sentence_ends(words).next().unwrap_or(words.len())]
}

/// Inline Markdown on one line, without links, pictures or comments.
pub(in crate::notes) fn plain(markdown: &str) -> String {
    one_line(&MARKUP.replace_all(markdown, "$1$2").replace("\n>", "\n"))
}

/// The first two sentences, or as much of them as fits.
pub(crate) fn shorten(words: &str, max_characters: usize) -> String {
    let limit = words
        .char_indices()
        .nth(max_characters)
        .map_or(words.len(), |(at, _)| at);
    let ends = sentence_ends(words).take_while(|&end| end <= limit).take(2);
    if let Some(end) = ends.last() {
        return words[..end].to_owned();
    }
    let cut = words[..limit]
        .rsplit_once(' ')
        .map_or(&words[..limit], |(cut, _)| cut);
    let unclosed = if cut.matches('`').count() % 2 == 1 {
        "`"
    } else {
        ""
    };
    format!("{}{unclosed}…", cut.trim_end_matches([',', ';', ':']))
}

pub(crate) fn sentence_ends(words: &str) -> impl Iterator<Item = usize> {
    let mut in_code = false;
    let inner = words.char_indices().filter_map(move |(at, character)| {
        in_code ^= character == '`';
        let end = at + character.len_utf8();
        let is_end = matches!(character, '.' | '!' | '?')
            && !in_code
            && words[end..]
                .strip_prefix(' ')
                .is_some_and(|next| !next.starts_with(char::is_lowercase))
            && !["e.g.", "i.e.", "vs.", "cf."]
                .iter()
                .any(|it| words[..end].ends_with(it));
        (is_end || (character == '。' && end < words.len())).then_some(end)
    });
    inner.chain(std::iter::once(words.len()))
}
