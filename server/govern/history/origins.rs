//! When each note last changed, and the paths that it has had since.

use std::hash::BuildHasher;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::old_files::list;
use crate::files::{Change, Commit, CommitId, Git, NOTE_LIMIT};
use crate::govern::Governance;
use crate::govern::anchors::catalog::folder_of;
use crate::notes::Note;
use crate::syntax::Language;

/// By the path of each committed note.
pub(crate) type Histories = FxHashMap<String, History>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct History {
    /// The last commit that changed the note; `None` where a shallow clone hides it.
    origin: Option<CommitId>,
    /// The paths that it has left in or since that commit, the latest first.
    former_paths: Vec<Arc<str>>,
}

pub(crate) enum Origin {
    Commit(CommitId),
    Uncommitted,
    /// Says why.
    Unknown(&'static str),
}

impl Governance {
    /// The last commit that changed a note.
    pub(in crate::govern) fn origin(&self, note: &Note) -> Origin {
        match self
            .history(note)
            .map(|history| history.map(|it| it.origin))
        {
            Ok(Some(Some(commit))) => Origin::Commit(commit),
            Ok(Some(None)) => Origin::Unknown("the clone is shallow"),
            Ok(None) => Origin::Uncommitted,
            Err(why) => Origin::Unknown(why),
        }
    }

    /// Where a note has been moved from, the latest first, unless another note is there now.
    pub(in crate::govern) fn former_paths(&self, note: &Note) -> Vec<Arc<str>> {
        let mut paths = self
            .history(note)
            .ok()
            .flatten()
            .unwrap_or_default()
            .former_paths;
        paths.retain(|path| self.notes().in_file(path).is_empty());
        paths
    }

    /// A note as `base` has it, perhaps at a former path.
    pub(in crate::govern) fn note_in<'a>(
        &self,
        base: &'a Self,
        note: &Note,
    ) -> Option<&'a Arc<Note>> {
        let at = |path: Arc<str>| base.notes().get(&note.key.replacen(&note.path, &path, 1));
        (base.notes().get(&note.key)).or_else(|| self.former_paths(note).into_iter().find_map(at))
    }

    pub(in crate::govern) fn is_shallow(&self) -> bool {
        let has_file = || {
            self.git()
                .is_some_and(|git| git.common_dir().join("shallow").exists())
        };
        *self.known.is_shallow.get_or_init(has_file)
    }

    /// `None` for a note that was never committed.
    fn history(&self, note: &Note) -> Result<Option<History>, &'static str> {
        if let Some(history) = self.history_at(&note.path)? {
            return Ok(Some(history));
        }
        let Some(old) = self.moved_from(note) else {
            return Ok(None);
        };
        let mut history = self.history_at(&old)?;
        history
            .iter_mut()
            .for_each(|it| it.former_paths.insert(0, old.clone()));
        Ok(history)
    }

    fn history_at(&self, path: &str) -> Result<Option<History>, &'static str> {
        let git = self.git().ok_or("this is not a git repository")?;
        let Some(head) = self.head() else {
            return Ok(None);
        };
        let catalog = self.catalog();
        // A note that has just moved may have been the last in its folder.
        let is_unlisted =
            |it: &&str| !catalog.folders.contains(*it) && self.notes().in_file(path).is_empty();
        let left = Some(folder_of(path)).filter(is_unlisted);
        let hash = catalog
            .folders_hash
            .get_or_init(|| FxBuildHasher.hash_one(&catalog.folders));
        let key = (
            head.clone(),
            FxBuildHasher.hash_one((hash, left)),
            self.is_shallow(),
        );
        let cell = self.memo().histories.get_or_insert(key);
        let histories = cell.get_or_init(|| {
            let folders: Vec<_> = catalog
                .folders
                .iter()
                .map(String::as_str)
                .chain(left)
                .collect();
            let walk = || walk_log(git, head, &folders);
            // A shallow clone can be deepened without HEAD moving.
            match self.is_shallow() {
                true => walk().ok(),
                false => self
                    .stored(head, &format!("histories {folders:?}"), walk)
                    .ok(),
            }
        });
        Ok(histories
            .as_ref()
            .ok_or("git cannot read the history")?
            .get(path)
            .cloned())
    }
}

/// Finds the origins of all notes in one walk, which ends at the oldest of them.
fn walk_log(git: &Git, head: &CommitId, folders: &[&str]) -> Result<Histories> {
    let mut histories = Histories::default();
    let is_note = |path: &String| Language::of_path(path).is_none();
    let notes = list(git, head, folders.iter().copied())?
        .into_iter()
        .filter(is_note);
    // From the name that a note has at this point of the walk, to its name today.
    let mut wanted: FxHashMap<String, String> = notes.map(|path| (path.clone(), path)).collect();
    if wanted.is_empty() {
        return Ok(histories);
    }
    git.log(head, folders, |commit| {
        let is_cut = commit.parents.is_empty() && git.is_shallow_boundary(&commit.id);
        for change in &commit.changes {
            let Some(today) = change.new.as_deref().and_then(|path| wanted.remove(path)) else {
                continue;
            };
            let history = histories.entry(today.clone()).or_default();
            history
                .former_paths
                .extend(change.rename().map(|(old, _)| old.clone()));
            match only_moved(git, &commit, change) {
                Some(old) => drop(wanted.insert(old.to_owned(), today)),
                None => history.origin = (!is_cut).then(|| commit.id.clone()),
            }
        }
        if wanted.is_empty() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    // The log lists no files for a merge, so it misses a note that only a merge added.
    for (path, today) in wanted {
        let last = git.run(["rev-list", "-1", head.as_str(), "--", &path])?;
        histories.entry(today).or_default().origin =
            CommitId::parse(String::from_utf8_lossy(&last).trim());
    }
    Ok(histories)
}

/// The old path of a note that a commit renamed without changing it, which is no review.
fn only_moved<'a>(git: &Git, commit: &Commit, change: &'a Change) -> Option<&'a str> {
    let (old, new) = change.rename()?;
    let before = git.blob_at(commit.parents.first()?, old, NOTE_LIMIT).ok()?;
    let after = git.blob_at(&commit.id, new, NOTE_LIMIT).ok()?;
    (before.0 == after.0).then_some(old)
}
