//! `note new`: a note from its kind's template, with the keys that were given.

use std::str::FromStr;
use std::sync::Arc;

use anyhow::Result;

use super::Change;
use super::link::link;
use super::set::value_of;
use crate::api::Question;
use crate::notes::edit::{Blank, Draft};
use crate::notes::vocabulary::SUPERSEDES;
use crate::notes::{Note, today};
use crate::transaction::{Recorded, Transaction};
use crate::workspace::Snapshot;

/// Write a new note, with the next free id
#[derive(Debug, Default, clap::Args)]
pub(crate) struct NewNote {
    pub title: String,
    /// decision (the default), incident, pattern, entity, architecture, invariant or watchlist
    #[arg(long)]
    pub kind: Option<String>,
    /// accepted (the default), proposed, or another status
    #[arg(long)]
    pub status: Option<String>,
    /// The point, in a sentence or two
    #[arg(long)]
    pub summary: Option<String>,
    /// Markdown, in place of the template's sections
    #[arg(long, alias = "body", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// A symbol that it governs; repeat for more
    #[arg(long = "symbol", alias = "symbols", value_name = "SYMBOL")]
    pub symbols: Vec<String>,
    /// A file, folder or glob that it governs; repeat for more
    #[arg(long, value_name = "PATH")]
    pub applies_to: Vec<String>,
    /// A sentence that must stay true, or `{rule: ..., forbid_import: ...}`; repeat for more
    #[arg(long = "invariant", alias = "invariants", value_name = "TEXT")]
    pub invariants: Vec<String>,
    /// The severity of its invariants: blocking, warning (the default) or advisory
    #[arg(long)]
    pub enforcement: Option<String>,
    /// A word to filter by; repeat for more
    #[arg(long = "tag", alias = "tags", value_name = "TAG")]
    pub tags: Vec<String>,
    /// A note whose place it takes; repeat for more
    #[arg(long, value_name = "NOTE")]
    pub supersedes: Vec<String>,
    /// In place of the next free id
    #[arg(long)]
    pub id: Option<String>,
    /// In place of the usual folder
    #[arg(long)]
    pub folder: Option<String>,
}

impl Question for NewNote {
    type Answer = Recorded;
    const WRITES: bool = true;

    fn answer(self, snapshot: &Snapshot) -> Result<Recorded> {
        Change::New(Box::new(self)).make(snapshot)
    }
}

impl NewNote {
    pub(super) fn stage(
        self,
        transaction: &mut Transaction,
        snapshot: &Snapshot,
    ) -> Result<Arc<Note>> {
        let graph = snapshot.graph();
        let first_symbol = self.symbols.first().and_then(|name| graph.find(name).pop());
        let near = first_symbol
            .map(|id| graph.path(id.file))
            .or(self.applies_to.first().map(String::as_str));
        let mut draft = Draft::create(
            &transaction.notes,
            Blank {
                title: &self.title,
                kind: parsed_or_default(self.kind.as_deref())?,
                status: parsed_or_default(self.status.as_deref())?,
                date: today(),
                id: self.id.as_deref(),
                folder: self.folder.as_deref(),
                near: near.unwrap_or_default(),
                summary: self.summary.as_deref(),
                body: self.text.as_deref(),
                has_rules: self.invariants.iter().any(|it| it.starts_with('{')),
            },
        )?;
        let enforcement = Vec::from_iter(self.enforcement);
        let keys = [
            ("tags", &self.tags),
            ("applies_to", &self.applies_to),
            ("symbols", &self.symbols),
            ("enforcement", &enforcement),
            ("invariants", &self.invariants),
        ];
        for (key, values) in keys.into_iter().filter(|(_, values)| !values.is_empty()) {
            draft.set(key, &value_of(snapshot, draft.note(), key, values)?)?;
        }
        let mut note = transaction.stage(&draft)?;
        for old in &self.supersedes {
            note = link(transaction, &note.key.clone(), SUPERSEDES, old)?;
        }
        Ok(note)
    }
}

fn parsed_or_default<T: FromStr + Default>(word: Option<&str>) -> Result<T, T::Err> {
    word.map_or_else(|| Ok(T::default()), str::parse)
}
