//! How a workspace stood when a conversation began, so that the agent is not blamed for it.

use std::collections::{BTreeMap, BTreeSet};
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
    /// The files of the symbols that blocking notes name.
    anchored: BTreeSet<String>,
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
            anchored: anchored_files(snapshot),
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
        let mut found = self.left_out(snapshot);
        let work = match (&self.position, snapshot.git(), snapshot.head()) {
            (Some(position), Some(git), Some(head)) => position.work_since(git, head)?,
            _ => Vec::new(),
        };
        found.extend(self.weakened_beyond_git(snapshot, &work)?);
        if work.is_empty() {
            found.extend(concerns::all(snapshot));
            return Ok(self.unknown(found));
        }
        for Work { left_on, bases } in work {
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

    /// The files that are still there, and no longer read. Commits are compared under today's
    /// config, so neither side of a comparison has them.
    fn left_out(&self, snapshot: &Snapshot) -> Vec<Concern> {
        let blocking = self.notes.iter().filter(|(_, file)| file.is_blocking);
        let notes = blocking.map(|(path, _)| path);
        let notes = notes.filter(|path| snapshot.notes().in_file(path).is_empty());
        let code = self.anchored.iter();
        let code = code.filter(|path| !snapshot.source().contains(path));
        (notes.chain(code))
            .filter(|path| snapshot.root().join(path).is_file())
            .map(|path| Concern::left_out(path))
            .collect()
    }

    /// The weakening that git does not show: that of a note which was not committed, or which git
    /// has been told to take for unchanged.
    fn weakened_beyond_git(&self, snapshot: &Snapshot, work: &[Work]) -> Result<Vec<Concern>> {
        let is_on_a_branch = |path: &str, text: &str| {
            let mut left = work.iter().filter_map(|it| it.left_on.as_ref());
            left.any(|(_, commit)| {
                let there = snapshot.indexed().revision().at(Some(commit)).text(path);
                matches!(there, Ok(Some(there)) if there.lines().eq(text.lines()))
            })
        };
        let (notes, mut earlier) = (snapshot.notes(), Edits::new());
        for (path, file) in self.notes.iter().filter(|(_, file)| file.is_blocking) {
            let text = match &file.uncommitted {
                Some(text) if is_on_a_branch(path, text) => None,
                Some(text) => Some(Arc::from(text.as_str())),
                None => text_before_hidden_change(snapshot, path)?,
            };
            earlier.extend(text.map(|text| (Arc::from(path.as_str()), Some(text))));
        }
        if earlier.is_empty() {
            return Ok(Vec::new());
        }
        let added = notes.iter().filter(|it| !self.notes.contains_key(&it.path));
        earlier.extend(added.map(|it| (it.path.as_str().into(), None)));
        let paths: Vec<Arc<str>> = earlier.keys().cloned().collect();
        let before = snapshot.with_edits(earlier);
        let verdict = Comparison::of_edit(&before, snapshot, &paths).verdict()?;
        let weakened = verdict.weakened.iter();
        Ok(weakened.filter_map(Concern::of_relaxation).collect())
    }
}

/// A file's text at HEAD and on disk, if they differ in more than their line ends.
fn versions(snapshot: &Snapshot, path: &str) -> Option<[Option<Arc<str>>; 2]> {
    let now = snapshot.indexed().revision();
    let texts = [now.at(snapshot.head()), now].map(|it| it.text(path).ok().flatten());
    let is_same = matches!(&texts, [Some(old), Some(new)] if old.lines().eq(new.lines()));
    (!is_same).then_some(texts)
}

fn text_before_hidden_change(snapshot: &Snapshot, path: &str) -> Result<Option<Arc<str>>> {
    let Some([committed, _]) = versions(snapshot, path) else {
        return Ok(None);
    };
    let listed = snapshot.governance().uncommitted.touched()?;
    let is_listed = listed.iter().any(|it| it.old.as_deref() == Some(path));
    Ok(committed.filter(|_| !is_listed))
}

fn anchored_files(snapshot: &Snapshot) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    for note in snapshot.notes().iter().filter(|it| it.is_blocking()) {
        for anchor in snapshot.governance().drift.tracked_anchors(note) {
            let symbols = anchor.targets.iter().filter(|it| it.name.is_some());
            files.extend(symbols.map(|it| it.path.to_string()));
        }
    }
    files
}

fn note_files(snapshot: &Snapshot) -> BTreeMap<String, NoteFile> {
    let notes = snapshot.notes();
    let file = |path: &String| {
        let is_blocking = notes.in_file(path).iter().any(|it| it.is_blocking());
        let versions = is_blocking.then(|| versions(snapshot, path)).flatten();
        NoteFile {
            is_blocking,
            uncommitted: versions.and_then(|[_, now]| now).map(|it| it.to_string()),
        }
    };
    let files = notes.iter().map(|it| (it.path.clone(), file(&it.path)));
    files.collect()
}

fn key(folder: &Path) -> String {
    format!("outset of {}", folder.display())
}
