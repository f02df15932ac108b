//! Which notes a list has, and their order when no query gives one.

use std::cmp::Reverse;

use anyhow::Result;

use crate::notes::{Kind, Note, NoteSet, Status};

/// In force, then recurring, then blocking, then the newest.
pub(crate) fn by_weight<'a>(notes: &NoteSet, note: &'a Note) -> impl Ord + use<'a> {
    Reverse((
        notes.governs(note),
        note.times_happened(),
        note.is_blocking(),
        note.date.as_deref(),
    ))
}

#[derive(Debug, Default)]
pub(crate) struct Filter {
    kind: Option<Kind>,
    status: Option<Status>,
    tag: Option<String>,
}

impl Filter {
    pub(crate) fn new(kind: Option<&str>, status: Option<&str>, tag: Option<&str>) -> Result<Self> {
        Ok(Self {
            kind: kind.map(str::parse).transpose()?,
            status: status.map(str::parse).transpose()?,
            tag: tag.map(|tag| tag.trim_start_matches('#').to_lowercase()),
        })
    }

    pub(crate) fn passes(&self, notes: &NoteSet, note: &Note) -> bool {
        self.kind.is_none_or(|kind| note.kind == kind)
            && self
                .status
                .is_none_or(|status| notes.status(note) == status)
            && self
                .tag
                .as_ref()
                .is_none_or(|tag| note.tags.iter().any(|it| it.to_lowercase() == *tag))
    }
}
