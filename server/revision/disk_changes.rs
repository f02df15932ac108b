//! Git's view of the disk against a base, kept from one snapshot to the next.
//!
//! Asking git costs two processes and a `stat` of every file. After files are only edited, the
//! answer is the last one plus those files, so git is not asked. An edit may have been an undo, so
//! the list can have a file that no longer differs; its readers compare the content anyway.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::files::{Change, CommitId, Git, Side, paths};

/// Past this many edits that git has not seen, asking it is cheaper than comparing each.
const MAX_ASSUMED: usize = 64;

#[derive(Default)]
pub(crate) struct DiskChanges {
    known: ByBase<Known>,
    in_submodules: ByBase<Vec<Change>>,
}

type ByBase<T> = Mutex<FxHashMap<Option<CommitId>, T>>;

#[derive(Clone)]
struct Known {
    changes: Vec<Change>,
    assumed: usize,
}

impl DiskChanges {
    /// `head` is the commit that is checked out.
    pub(crate) fn since(
        &self,
        git: &Git,
        base: Option<&CommitId>,
        head: Option<&CommitId>,
    ) -> Result<Vec<Change>> {
        // If the disk is as HEAD has it, to compare two commits spares a look at every file.
        let clean_head = match head.filter(|_| base.is_some() && base != head) {
            Some(head) => self
                .since(git, Some(head), Some(head))?
                .is_empty()
                .then_some(head),
            None => None,
        };
        // Held while git runs, so that askers on other threads wait for its answer.
        let mut known = self.known.lock();
        if let Some(known) = known.get(&base.cloned()) {
            return Ok(known.changes.clone());
        }
        let side = clean_head.cloned().map_or(Side::WorkTree, Side::Commit);
        let changes = git.changes(base, &side)?;
        known.insert(
            base.cloned(),
            Known {
                changes: changes.clone(),
                assumed: 0,
            },
        );
        Ok(changes)
    }

    /// The answer of `ask`, which holds until a note changes where the walk does not go.
    pub(super) fn in_submodules(
        &self,
        base: Option<&CommitId>,
        ask: impl FnOnce() -> Result<Vec<Change>>,
    ) -> Result<Vec<Change>> {
        let mut known = self.in_submodules.lock();
        if let Some(changes) = known.get(&base.cloned()) {
            return Ok(changes.clone());
        }
        Ok(known.entry(base.cloned()).or_insert(ask()?).clone())
    }

    /// What is known once the files `edited` have changed, while none was added or removed and
    /// nothing of git's own changed.
    pub(crate) fn after(&self, edited: &[Arc<str>]) -> Self {
        let steers_git = |path: &Arc<str>| paths::file_name(path).starts_with(".git");
        if edited.len() > MAX_ASSUMED || edited.iter().any(steers_git) {
            return Self::default();
        }
        let mut known = self.known.lock().clone();
        known.retain(|_, Known { changes, assumed }| {
            for path in edited {
                if let Err(place) = changes.binary_search_by(|change| change.path().cmp(path)) {
                    changes.insert(
                        place,
                        Change {
                            old: Some(path.clone()),
                            new: Some(path.clone()),
                        },
                    );
                    *assumed += 1;
                }
            }
            *assumed <= MAX_ASSUMED
        });
        Self {
            known: Mutex::new(known),
            in_submodules: Mutex::new(self.in_submodules.lock().clone()),
        }
    }
}
