//! `notes`: every note, or those of one kind, status or tag.

use anyhow::Result;
use serde::Serialize;

use super::card::Card;
use super::filter::Filter;
use crate::api::{Answer, Page, Question, counted};
use crate::files::Writer;
use crate::transaction::index;
use crate::workspace::{Reading, Snapshot};

/// List the notes
#[derive(Debug, Default, clap::Args)]
pub(crate) struct Notes {
    /// Only notes of this kind
    #[arg(long)]
    pub kind: Option<String>,
    /// Only notes with this status
    #[arg(long)]
    pub status: Option<String>,
    /// Only notes with this tag
    #[arg(long)]
    pub tag: Option<String>,
    /// Write an index of all notes to docs/notes/index.md; the note commands then keep it current
    #[arg(long, conflicts_with_all = ["kind", "status", "tag"])]
    pub index: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct NotesAnswer {
    notes: Vec<Card>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<&'static str>,
}

impl Question for Notes {
    type Answer = NotesAnswer;
    const BUDGET: usize = usize::MAX;
    const READING: Reading = Reading::Defer;

    fn answer(self, snapshot: &Snapshot) -> Result<NotesAnswer> {
        let filter = Filter::new(
            self.kind.as_deref(),
            self.status.as_deref(),
            self.tag.as_deref(),
        )?;
        let notes = snapshot.notes();
        if self.index {
            index::write(&Writer::lock(snapshot.root())?, notes)?;
        }
        let mut listed: Vec<_> = notes
            .iter()
            .filter(|note| filter.passes(notes, note))
            .collect();
        listed.sort_by_key(|note| !(note.is_recurring() && notes.governs(note)));
        Ok(NotesAnswer {
            notes: listed
                .into_iter()
                .map(|note| Card::new(notes, note))
                .collect(),
            index: self.index.then_some(index::PATH),
        })
    }
}

impl Answer for NotesAnswer {
    fn render(&self, page: &mut Page) {
        match self.index {
            Some(path) => page.line(format!(
                "{path} lists {}",
                counted(self.notes.len(), "note")
            )),
            None if self.notes.is_empty() => {
                page.line("no notes; `precedent note new TITLE` writes one")
            }
            None => page.items(self.notes.iter().map(Card::headline)),
        }
    }
}
