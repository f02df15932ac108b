//! Starts a note from the editor, and finds where to begin writing in it.

use anyhow::{Context, Result};

use crate::api::Question;
use crate::api::notes::NewNote;
use crate::syntax::Span;
use crate::workspace::Snapshot;

/// Writes a note from its template, and gives its path. With no title it is named after `symbol`.
pub(crate) fn create_note(
    snapshot: &Snapshot,
    title: Option<String>,
    kind: Option<String>,
    symbol: Option<String>,
) -> Result<String> {
    let named_after = || {
        Some(format!(
            "Decision on {}",
            symbol
                .as_ref()?
                .split_once('#')
                .map_or(symbol.as_deref()?, |(_, name)| name)
        ))
    };
    let title = title.or_else(named_after).context("a note needs a title")?;
    let note = NewNote {
        title,
        kind,
        symbols: Vec::from_iter(symbol),
        ..NewNote::default()
    };
    Ok(note.answer(snapshot)?.path)
}

/// What the writer replaces first in a new note: a made-up title, or else the template's first prompt.
pub(crate) fn first_blank(snapshot: &Snapshot, path: &str, is_titled: bool) -> Span {
    let Some(note) = snapshot.notes().in_file(path).first() else {
        return Span::default();
    };
    let prompt = || {
        let (opening, _) = note.markup().comment_marks();
        let start = note.body_start as usize + note.body().find(&format!("\n{opening}"))? + 1;
        Some(Span::new(
            start,
            start + note.text[start..].lines().next()?.len(),
        ))
    };
    prompt().filter(|_| is_titled).unwrap_or(note.title.span)
}
