//! A syntax tree that follows edits to its text, at a cost that depends little on the text's size.

mod excerpt;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use tree_sitter::{InputEdit, Point};

use self::excerpt::Excerpt;
use super::flatten::{self, Flat, flatten};
use super::grammar::Grammar;
use super::lower::{self, Lowered, lower_again};
use super::markup::Regions;
use super::parse::{parse, parse_well_formed, repaired};
use super::tree::Tree;
use super::{FileFacts, Language, Span, SyntaxError};

#[derive(Clone)]
pub(crate) struct Parsed {
    language: Language,
    /// The text as the parser saw it, after its repairs.
    seen: Vec<u8>,
    tree: tree_sitter::Tree,
    flat: Arc<Flat>,
    extracted: Option<Extracted>,
}

/// The version whose facts were last asked for.
#[derive(Clone)]
struct Extracted {
    text: Arc<str>,
    flat: Arc<Flat>,
    lowered: Lowered,
}

impl Parsed {
    pub(crate) fn new(language: Language, text: &str) -> Result<Self, SyntaxError> {
        let text = &*code_of(language, text);
        let seen = repaired(language, text)?.into_owned();
        let tree = parse(language, &seen, None)?;
        let flat = flatten(Grammar::of(language), &tree, text, None)?.into();
        Ok(Self {
            language,
            seen,
            tree,
            flat,
            extracted: None,
        })
    }

    /// Whether `text` plainly has a syntax error where the text last seen had none. Far quicker than
    /// [`Self::update`], which alone can say that it has not.
    pub(crate) fn is_broken_by(&self, text: &str) -> bool {
        let text = &*code_of(self.language, text);
        let excerpt = repaired(self.language, text).ok().and_then(|seen| {
            let edit = difference(&self.seen, &seen);
            Excerpt::around(&edit, &Tree::new(&self.flat, ""), &self.seen, &seen)
        });
        let is_well_formed = |text: &[u8]| parse_well_formed(self.language, text).is_some();
        excerpt.is_some_and(|it| !is_well_formed(&it.after) && is_well_formed(&it.before))
    }

    /// Edits the tree by how `text` differs from the text last seen, and parses incrementally.
    pub(crate) fn update(&mut self, text: &str) -> Result<(), SyntaxError> {
        let text = &*code_of(self.language, text);
        let seen = repaired(self.language, text)?.into_owned();
        let (edit, mut edited) = (difference(&self.seen, &seen), self.tree.clone());
        edited.edit(&edit);
        let tree = parse(self.language, &seen, Some(&edited))?;
        let widen = |so_far: Range<usize>, more: tree_sitter::Range| {
            so_far.start.min(more.start_byte)..so_far.end.max(more.end_byte)
        };
        let changed = edited
            .changed_ranges(&tree)
            .fold(edit.start_byte..edit.new_end_byte, widen);
        let earlier = flatten::Earlier {
            flat: &self.flat,
            edit,
            changed,
        };
        self.flat = flatten(Grammar::of(self.language), &tree, text, Some(earlier))?.into();
        (self.tree, self.seen) = (tree, seen);
        Ok(())
    }

    /// `whole` must be the text last seen. The facts may have names that the text no longer has.
    pub(crate) fn facts(&mut self, whole: &Arc<str>) -> FileFacts {
        let regions = Regions::of(self.language, whole);
        let text = &regions
            .as_ref()
            .map_or_else(|| whole.clone(), |it| it.code.as_str().into());
        let tree = Tree::new(&self.flat, text);
        let earlier = self.extracted.as_ref().and_then(|old| {
            let edit = difference(old.text.as_bytes(), text.as_bytes());
            lower::Earlier::new(&old.lowered, &Tree::new(&old.flat, &old.text), &edit, &tree)
        });
        let (mut facts, lowered) = lower_again(self.language, &tree, earlier);
        regions.inspect(|it| it.complete(&mut facts, whole));
        self.extracted = Some(Extracted {
            text: text.clone(),
            flat: self.flat.clone(),
            lowered,
        });
        facts
    }

    pub(crate) fn language(&self) -> Language {
        self.language
    }

    /// The `syntax_errors` that [`Self::facts`] would have.
    pub(crate) fn error_count(&self) -> u32 {
        self.flat.errors
    }

    pub(crate) fn tree(&self) -> &tree_sitter::Tree {
        &self.tree
    }

    /// In Rust, a run of line comments is one.
    pub(crate) fn comments(&self) -> Vec<Span> {
        let comments = self.flat.nodes.iter().filter(|node| node.is_comment);
        comments.map(|node| node.span).collect()
    }
}

fn code_of(language: Language, text: &str) -> Cow<'_, str> {
    Regions::of(language, text).map_or(text.into(), |it| it.code.into())
}

/// The one edit that turns `old` into `new`.
fn difference(old: &[u8], new: &[u8]) -> InputEdit {
    const CHUNK: usize = 256;
    let start = CHUNK * count_equal(old.chunks_exact(CHUNK), new.chunks_exact(CHUNK));
    let start = start + count_equal(old[start..].iter(), new[start..].iter());
    let (old_rest, new_rest) = (&old[start..], &new[start..]);
    let kept = CHUNK * count_equal(old_rest.rchunks_exact(CHUNK), new_rest.rchunks_exact(CHUNK));
    let kept = kept
        + count_equal(
            old_rest.iter().rev().skip(kept),
            new_rest.iter().rev().skip(kept),
        );
    let (old_end, new_end) = (old.len() - kept, new.len() - kept);
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position: end_of(&old[..start]),
        old_end_position: end_of(&old[..old_end]),
        new_end_position: end_of(&new[..new_end]),
    }
}

fn end_of(text: &[u8]) -> Point {
    let line_start = memchr::memrchr(b'\n', text).map_or(0, |at| at + 1);
    Point::new(
        memchr::memchr_iter(b'\n', text).count(),
        text.len() - line_start,
    )
}

fn count_equal<T: PartialEq>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}

#[cfg(test)]
mod tests;
