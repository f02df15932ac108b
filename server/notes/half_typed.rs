//! Keeps a note in force while its frontmatter is half-typed in an editor.

use std::sync::Arc;

use super::{Located, Note, NoteSet};
use crate::syntax::Span;

impl NoteSet {
    /// If the header at `path` cannot be read, its note goes on saying what it did in `earlier`.
    /// It keeps its error. For unsaved text only: a saved file is taken as it is.
    pub fn keep_last_good(&mut self, path: &str, earlier: &Self) {
        if let ([typed], [good]) = (self.in_file(path), earlier.in_file(path))
            && typed.has_broken_header
            && !Arc::ptr_eq(typed, good)
        {
            let note = Arc::new(with_meaning_of(good, typed));
            self.replace_file(path, Some([note].into()));
        }
    }
}

/// The text and the prose of `typed`, with the metadata of `good`.
fn with_meaning_of(good: &Note, typed: &Note) -> Note {
    let mut note = Note {
        text: typed.text.clone(),
        span: typed.span,
        body_start: typed.body_start,
        title: Located {
            value: good.title.value.clone(),
            ..typed.title.clone()
        },
        mentions: typed.mentions.clone(),
        sections: typed.sections.clone(),
        passages: typed.passages.clone(),
        fields: typed.fields.clone(),
        verify_blocks: typed.verify_blocks.clone(),
        problems: typed.problems.clone(),
        has_broken_header: true,
        ..good.clone()
    };
    // The old places are not those of the new text.
    let unplace = |written: &mut Located| (written.span, written.line) = (Span::default(), 1);
    (note.applies_to.iter_mut().chain(&mut note.symbols)).for_each(unplace);
    (note.packages.iter_mut().chain(&mut note.not_anchors)).for_each(unplace);
    (note.relations.iter_mut()).for_each(|relation| unplace(&mut relation.target));
    for invariant in &mut note.invariants {
        unplace(&mut invariant.text);
        (invariant
            .applies_to
            .iter_mut()
            .chain(&mut invariant.symbols))
        .for_each(unplace);
        for rule in &mut invariant.rules {
            unplace(&mut rule.key);
            rule.values
                .iter_mut()
                .chain(&mut rule.objects)
                .for_each(unplace);
        }
        let modifiers = &mut invariant.modifiers;
        (modifiers
            .bad_examples
            .iter_mut()
            .chain(&mut modifiers.good_examples))
        .for_each(unplace);
    }
    note
}
