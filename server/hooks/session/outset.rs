//! How a workspace stood when a conversation began, so that the agent is not blamed for it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::concerns::{self, Concern};
use super::history::{Position, Work};
use crate::files::Edits;
use crate::hooks::conversation::Conversation;
use crate::workspace::{Comparison, Snapshot};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Outset {
    /// `None` with no git, or before the first commit.
    position: Option<Position>,
    /// The states of the concerns that uncommitted work had already.
    known: Vec<String>,
    /// The files of notes, by path.
    notes: BTreeMap<String, NoteFile>,
}

#[derive(Serialize, Deserialize)]
struct NoteFile {
    is_blocking: bool,
    /// The text of a blocking note that git could not give back.
    uncommitted: Option<String>,
}

impl Outset {
    /// Does nothing if the conversation has begun before, and is only resumed or compacted.
    pub(super) fn record(conversation: &Conversation, snapshot: &Snapshot) -> Result<()> {
        let key = key(snapshot.root());
        if conversation.recall::<Self>(&key).is_some() {
            return Ok(());
        }
        let position = snapshot.git().zip(snapshot.head());
        let position = position.map(|(git, head)| Position::now(git, head));
        let outset = Self {
            position: position.transpose()?,
            known: (Self::for_unseen(conversation, snapshot)?.concerns(snapshot)?)
                .iter()
                .map(Concern::state)
                .collect(),
            notes: note_files(snapshot),
        };
        if let Some((git, position)) = snapshot.git().zip(outset.position.as_ref()) {
            conversation.keep(&self::key(git.common_dir()), position);
        }
        conversation.keep(&key, &outset);
        Ok(())
    }

    pub(super) fn recall(conversation: &Conversation, snapshot: &Snapshot) -> Result<Self> {
        let recorded = conversation.recall(&key(snapshot.root()));
        recorded.map_or_else(|| Self::for_unseen(conversation, snapshot), Ok)
    }

    /// For a workspace that the conversation did not begin in, all uncommitted work counts. In a
    /// worktree of the repository that it began in, new commits count too.
    fn for_unseen(conversation: &Conversation, snapshot: &Snapshot) -> Result<Self> {
        let position = snapshot.git().zip(snapshot.head()).map(|(git, head)| {
            let shared = conversation.recall::<Position>(&key(git.common_dir()));
            shared.map_or_else(|| Position::now(git, head), |it| Ok(it.in_worktree(head)))
        });
        Ok(Self {
            position: position.transpose()?,
            ..Self::default()
        })
    }

    /// What has come about since, and should not pass unseen.
    pub(super) fn concerns(&self, snapshot: &Snapshot) -> Result<Vec<Concern>> {
        let mut found = self.in_notes_beyond_git(snapshot)?;
        let (Some(position), Some(git), Some(head)) =
            (&self.position, snapshot.git(), snapshot.head())
        else {
            found.extend(concerns::all(snapshot));
            return Ok(self.unknown(found));
        };
        for Work { left_on, bases } in position.work_since(git, head)? {
            let Some((branch, commit)) = left_on else {
                found.extend(self.unknown(concerns::since(&bases, snapshot, snapshot)?));
                continue;
            };
            let there = concerns::since(&bases, snapshot, &snapshot.at_commit(&commit)?)?;
            let there = self.unknown(there).into_iter();
            found.extend(there.map(|it| it.on_branch(&branch)));
        }
        Ok(found)
    }

    /// Each known state accounts for one concern.
    fn unknown(&self, mut concerns: Vec<Concern>) -> Vec<Concern> {
        let mut known: Vec<&String> = self.known.iter().collect();
        concerns.retain(|concern| {
            let state = concern.state();
            let at = known.iter().position(|it| **it == state);
            at.map(|at| known.swap_remove(at)).is_none()
        });
        concerns
    }

    /// The weakening that no comparison of commits shows: that of a note which was not committed,
    /// and a config under which a note is no longer read.
    fn in_notes_beyond_git(&self, snapshot: &Snapshot) -> Result<Vec<Concern>> {
        let notes = snapshot.notes();
        let is_passed_over =
            |path: &str| notes.in_file(path).is_empty() && snapshot.root().join(path).is_file();
        let mut found: Vec<_> = (self.notes.iter())
            .filter(|(path, file)| file.is_blocking && is_passed_over(path))
            .map(|(path, _)| Concern::unread_note(path))
            .collect();

        let mut earlier: Edits = (self.notes.iter())
            .filter_map(|(path, file)| Some((path.as_str(), file.uncommitted.as_deref()?)))
            .map(|(path, text)| (path.into(), Some(text.into())))
            .collect();
        if earlier.is_empty() {
            return Ok(found);
        }
        let added = notes.iter().filter(|it| !self.notes.contains_key(&it.path));
        earlier.extend(added.map(|it| (it.path.as_str().into(), None)));
        let paths: Vec<Arc<str>> = earlier.keys().cloned().collect();
        let before = snapshot.with_edits(earlier);
        let verdict = Comparison::of_edit(&before, snapshot, &paths).verdict()?;
        found.extend(verdict.weakened.iter().filter_map(Concern::of_relaxation));
        Ok(found)
    }
}

fn note_files(snapshot: &Snapshot) -> BTreeMap<String, NoteFile> {
    let (notes, now) = (snapshot.notes(), snapshot.indexed().revision());
    let committed = now.at(snapshot.head());
    let file = |path: &String| {
        let is_blocking = notes.in_file(path).iter().any(|it| it.is_blocking());
        let text = is_blocking.then(|| now.text(path).ok().flatten()).flatten();
        let is_committed = |text: &Arc<str>| {
            let old = committed.text(path).ok().flatten();
            old.is_some_and(|old| old.lines().eq(text.lines()))
        };
        NoteFile {
            is_blocking,
            uncommitted: text.filter(|it| !is_committed(it)).map(|it| it.to_string()),
        }
    };
    let files = notes.iter().map(|it| (it.path.clone(), file(&it.path)));
    files.collect()
}

fn key(folder: &Path) -> String {
    format!("outset of {}", folder.display())
}
