//! `note suggest`: declared anchors for the notes that have none, from their strongest inferred links.

use std::sync::Arc;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::api::{Answer, Page, counted};
use crate::links::{Suggestion, suggestions};
use crate::notes::Note;
use crate::transaction::Transaction;
use crate::workspace::Snapshot;

/// Propose anchors for notes, from the code that they are most surely about
#[derive(Debug, clap::Args)]
pub(crate) struct Suggest {
    /// By default, every note in force that declares no anchor
    #[arg(value_name = "NOTE")]
    pub notes: Vec<String>,
    /// Add the anchors to the notes
    #[arg(long)]
    pub write: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Suggested {
    pub notes: Vec<ForNote>,
    /// The notes for which nothing is sure enough.
    pub without_suggestions: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct ForNote {
    id: String,
    title: String,
    path: String,
    pub anchors: Vec<Suggestion>,
    pub written: bool,
    /// Why they could not be written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl Suggest {
    pub(crate) fn answer(self, snapshot: &Snapshot) -> Result<Suggested> {
        let notes = self.notes(snapshot)?;
        let mut answer = Suggested {
            notes: Vec::new(),
            without_suggestions: Vec::new(),
        };
        for (note, anchors) in notes.iter().zip(suggestions(snapshot, &notes)) {
            if anchors.is_empty() {
                answer.without_suggestions.push(note.path.clone());
                continue;
            }
            // One note that cannot take anchors, as in a format with no metadata, stops no other.
            let outcome = self.write.then(|| add_anchors(snapshot, note, &anchors));
            answer.notes.push(ForNote {
                id: note.id.clone(),
                title: note.title.value.clone(),
                path: note.path.clone(),
                anchors,
                written: matches!(outcome, Some(Ok(()))),
                problem: outcome.and_then(Result::err).map(|it| format!("{it:#}")),
            });
        }
        Ok(answer)
    }

    fn notes(&self, snapshot: &Snapshot) -> Result<Vec<Arc<Note>>> {
        let all = snapshot.notes();
        let mut named: Vec<Arc<Note>> = Vec::new();
        for name in &self.notes {
            let note = all.named(name)?;
            ensure!(
                all.governs(note),
                "{} is {}, so it governs no code",
                note.path,
                all.status(note)
            );
            named.extend(
                named
                    .iter()
                    .all(|it| it.key != note.key)
                    .then(|| note.clone()),
            );
        }
        if named.is_empty() {
            let unanchored =
                |it: &&Arc<Note>| all.governs(it) && !it.declares_anchors() && !it.read_only;
            named.extend(all.iter().filter(unanchored).cloned());
        }
        Ok(named)
    }
}

pub(crate) fn add_anchors(snapshot: &Snapshot, note: &Note, anchors: &[Suggestion]) -> Result<()> {
    let mut transaction = Transaction::begin(snapshot)?;
    let note = transaction.edit(&note.key, |draft, _| {
        (anchors.iter()).try_for_each(|it| draft.add(it.key, &it.value.as_str().into()))
    })?;
    transaction.finish(&note).map(drop)
}

impl Answer for Suggested {
    fn render(&self, page: &mut Page) {
        let item = |note: &ForNote| {
            let anchors = note.anchors.iter();
            let anchors = anchors.map(|it| format!("\n  {}: {} ({})", it.key, it.value, it.reason));
            let problem = note
                .problem
                .iter()
                .map(|it| format!("\n  not written: {it}"));
            format!(
                "{}: {}{}",
                note.path,
                note.title,
                String::from_iter(anchors.chain(problem))
            )
        };
        let written = self.notes.iter().filter(|it| it.written).count();
        page.line(match (self.notes.len(), written) {
            (0, _) => "no anchor is sure enough to propose".to_owned(),
            (count, 0) if !self.has_findings() => {
                format!(
                    "anchors for {}; `--write` adds them",
                    counted(count, "note")
                )
            }
            _ => format!("added anchors to {}", counted(written, "note")),
        });
        page.items(self.notes.iter().map(item));
        page.list("Nothing to propose for", &self.without_suggestions);
    }

    fn has_findings(&self) -> bool {
        self.notes.iter().any(|it| it.problem.is_some())
    }
}
