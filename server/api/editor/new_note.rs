//! Starts a note from the editor, and finds where to begin writing in it.

use anyhow::{Context, Result};

use super::subject::symbol_meant;
use crate::api::Question;
use crate::api::notes::NewNote;
use crate::govern::Target;
use crate::syntax::Span;
use crate::workspace::Snapshot;

/// What a new note is anchored to.
pub(crate) enum Anchored {
    Symbol(String),
    File(String),
}

impl Anchored {
    /// The definition that a cursor means, or else its file, if that is code.
    pub(crate) fn at(snapshot: &Snapshot, path: &str, offset: u32) -> Option<Self> {
        snapshot.graph().file(path)?;
        Some(match symbol_meant(snapshot, path, offset) {
            Some(symbol) => Self::Symbol(Target::of_symbol(symbol).address()),
            None => Self::File(path.to_owned()),
        })
    }

    fn name(&self) -> &str {
        let (Self::Symbol(address) | Self::File(address)) = self;
        address.split_once('#').map_or(address, |(_, name)| name)
    }
}

/// Writes a note from its template, and gives its path. With no title it is named after its code.
pub(crate) fn create_note(
    snapshot: &Snapshot,
    title: Option<String>,
    kind: Option<String>,
    code: Option<Anchored>,
) -> Result<String> {
    let named_after = || Some(format!("Decision on {}", code.as_ref()?.name()));
    let mut note = NewNote {
        title: title.or_else(named_after).context("a note needs a title")?,
        kind,
        ..NewNote::default()
    };
    match code {
        Some(Anchored::Symbol(symbol)) => note.symbols.push(symbol),
        Some(Anchored::File(path)) => note.applies_to.push(path),
        None => {}
    }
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
