//! Where files have gone, and where a note has come from.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::origins::Origin;
use crate::files::{Change, Side, paths};
use crate::govern::print::Print;
use crate::govern::{AnchorKind, Governance};
use crate::notes::Note;

/// How files were renamed, added and removed between two states.
#[derive(Default)]
pub(crate) struct Renames {
    moved: FxHashMap<Arc<str>, Arc<str>>,
    pub added: Vec<Arc<str>>,
    removed: Vec<Arc<str>>,
}

impl Governance {
    /// Where git says that a file has gone since a note last changed.
    pub(in crate::govern) fn renamed_file(&self, note: &Note, path: &Arc<str>) -> Option<Arc<str>> {
        let mut path = path.clone();
        if let (Origin::Commit(origin), Some(head)) = (self.origin(note), self.head()) {
            let ask =
                || {
                    Renames::of(self.git().and_then(|git| {
                        git.changes(Some(&origin), &Side::Commit(head.clone())).ok()
                    }))
                };
            let committed = self
                .memo()
                .renames
                .get_or((origin.clone(), head.clone()), ask);
            path = committed.moved.get(&path).cloned().unwrap_or(path);
        }
        if !self.source().contains(&path) {
            path = self.uncommitted_renames().moved.get(&path)?.clone();
        }
        self.source().contains(&path).then_some(path)
    }

    /// The path at which HEAD has a note that has been moved since.
    pub(super) fn moved_from(&self, note: &Note) -> Option<Arc<str>> {
        let head = self.head().filter(|_| !note.is_external())?;
        self.known.moved_notes.get_or(note.path.clone(), || {
            let renames = self.uncommitted_renames();
            if let Some((old, _)) = renames.moved.iter().find(|it| **it.1 == *note.path) {
                return Some(old.clone());
            }
            // Until it is staged, git sees a moved file as one deleted and one untracked.
            let removed = || {
                renames
                    .removed
                    .iter()
                    .filter(|it| extension(it) == extension(&note.path))
            };
            let print = Print::of_bytes(note.text.as_bytes());
            let has_its_text = |old: &&Arc<str>| {
                let file = self.old_file(head, old).ok().flatten();
                file.is_some_and(|it| it.print(None, AnchorKind::File) == Some(print))
            };
            let has_its_name =
                |old: &&Arc<str>| paths::file_name(old) == paths::file_name(&note.path);
            removed()
                .find(has_its_text)
                .or_else(|| removed().find(has_its_name))
                .cloned()
        })
    }

    /// Asks git again only when HEAD or the list of files has changed.
    pub(in crate::govern) fn uncommitted_renames(&self) -> Arc<Renames> {
        let Some(head) = self.head() else {
            return Arc::default();
        };
        let files = self.source().list();
        let mut last = self.memo().uncommitted_renames.lock();
        if let Some((commit, listed, renames)) = &*last
            && commit == head
            && Arc::ptr_eq(listed, &files)
        {
            return renames.clone();
        }
        let renames = Renames::of(self.git_changes(Some(head)).ok());
        *last = Some((head.clone(), files, renames.clone()));
        renames
    }
}

impl Renames {
    /// Whether the file is no longer at this path.
    pub(crate) fn has_left(&self, path: &Arc<str>) -> bool {
        self.moved.contains_key(path) || self.removed.binary_search(path).is_ok()
    }

    /// `changes` are sorted by path.
    fn of(changes: Option<Vec<Change>>) -> Arc<Self> {
        let mut renames = Self::default();
        for change in changes.into_iter().flatten() {
            match (change.old, change.new) {
                (Some(old), Some(new)) if old != new => drop(renames.moved.insert(old, new)),
                (None, new) => renames.added.extend(new),
                (old, None) => renames.removed.extend(old),
                _ => {}
            }
        }
        Arc::new(renames)
    }
}

pub(crate) fn extension(path: &str) -> Option<&str> {
    Some(paths::file_name(path).rsplit_once('.')?.1)
}
