//! Lays the edits to another repository's notes along the history of this one.
//!
//! A submodule's notes change in the commits that update it. Any other checkout has no tie to this
//! history, so each of its edits follows the last step here that is older.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Commits, Timeline, TimelineEdit};
use crate::files::{BlobChange, BlobId, CommitId, OtherCheckout, Step, paths};
use crate::notes::is_page;

/// From `step` on, the notes are those of `commit` in the other repository.
#[derive(Clone, Serialize, Deserialize)]
struct Update {
    position: usize,
    step: Step,
    commit: CommitId,
}

impl Commits {
    /// The edits to the pages of a submodule.
    pub(crate) fn submodule_timeline(
        &self,
        head: &CommitId,
        checkout: &OtherCheckout,
    ) -> Result<Arc<Timeline>> {
        self.other_timeline(head, checkout, "", || {
            self.submodule_updates(head, checkout)
        })
    }

    /// The edits to the pages in `folder` of a checkout that this repository does not record.
    pub(crate) fn dated_timeline(
        &self,
        head: &CommitId,
        checkout: &OtherCheckout,
        folder: &str,
    ) -> Result<Arc<Timeline>> {
        let Some(theirs) = checkout.git.head() else {
            return Ok(Arc::default());
        };
        let inner = Some(checkout.inner(folder))
            .filter(|it| !it.is_empty())
            .unwrap_or(".");
        let work = || self.dated_updates(head, checkout, &theirs, inner);
        self.other_timeline(head, checkout, inner, || {
            match self.git.is_shallow() || checkout.git.is_shallow() {
                true => work(),
                false => self.remember(head, &format!("updates {theirs} {inner}"), work),
            }
        })
    }

    fn other_timeline(
        &self,
        head: &CommitId,
        checkout: &OtherCheckout,
        inner: &str,
        updates: impl FnOnce() -> Result<Vec<Update>>,
    ) -> Result<Arc<Timeline>> {
        let state = (
            &checkout.folder,
            inner,
            checkout.git.head(),
            checkout.git.is_shallow(),
        );
        self.timeline_once(head, format!("other {state:?}"), || {
            lay_out(checkout, updates()?)
        })
    }

    /// Follows the submodule back through the folders that it has had.
    fn submodule_updates(&self, head: &CommitId, checkout: &OtherCheckout) -> Result<Vec<Update>> {
        let (mut updates, mut next) = (
            Vec::<Update>::new(),
            Some(Arc::<str>::from(&*checkout.folder)),
        );
        while let Some(folder) = next.take() {
            let limit = updates.last().map_or(usize::MAX, |it| it.position);
            let timeline = self.timeline(head, &[&folder])?;
            let edits = timeline.files.get(&folder).into_iter().flatten().rev();
            for edit in edits.filter(|it| it.position < limit) {
                let Some(commit) = edit.new.clone() else {
                    continue;
                };
                updates.push(Update {
                    position: edit.position,
                    step: edit.step.clone(),
                    commit,
                });
                if let (None, Some(parent)) = (&edit.old, &edit.step.parent) {
                    let mut removed = self
                        .git
                        .removed_gitlinks(parent, &edit.step.commit)?
                        .into_iter();
                    next = removed
                        .find(|it| checkout.git.resolve(it.1.as_str()).is_ok())
                        .map(|it| it.0);
                }
                if next.is_some() {
                    break;
                }
            }
        }
        updates.reverse();
        Ok(updates)
    }

    fn dated_updates(
        &self,
        head: &CommitId,
        checkout: &OtherCheckout,
        theirs: &CommitId,
        inner: &str,
    ) -> Result<Vec<Update>> {
        let steps = self.steps(head)?;
        let times: rustc_hash::FxHashMap<_, _> =
            self.git.commit_times(head, &[])?.into_iter().collect();
        let is_older = |position: usize, time: i64| {
            let step = steps.get(position);
            step.and_then(|it| times.get(&it.commit))
                .is_some_and(|&own| own < time)
        };
        let update = |position: usize, commit: CommitId, is_exact: bool| {
            let own = &steps[position];
            // The edit is no part of that step, so it is never a look at what the step changed.
            let parent = (is_exact || own.parent.is_some()).then(|| own.commit.clone());
            let step = Step {
                commit: own.commit.clone(),
                parent,
                branch: None,
            };
            Update {
                position,
                step,
                commit,
            }
        };
        let mut updates = Vec::new();
        if checkout.git.is_shallow() {
            updates.push(update(0, CommitId::unknown(), false));
        }
        let mut position = 0;
        for (commit, time) in checkout
            .git
            .commit_times(theirs, &["--first-parent", "--", inner])?
        {
            while is_older(position + 1, time) {
                position += 1;
            }
            updates.pop_if(|it| it.position == position && it.commit != CommitId::unknown());
            updates.push(update(position, commit, is_older(position, time)));
        }
        Ok(updates)
    }
}

/// Where the checkout lacks some commits, as a shallow one does, a page that differs across them may have
/// been edited at each. Those versions have a blob that cannot be read.
fn lay_out(checkout: &OtherCheckout, updates: Vec<Update>) -> Result<Timeline> {
    let (git, mut timeline) = (&checkout.git, Timeline::default());
    let (mut known, mut pending) = (None, Vec::new());
    for update in &updates {
        pending.push(update);
        if git.resolve(update.commit.as_str()).is_err() {
            continue;
        }
        let added = |(path, blob)| BlobChange {
            path,
            old: None,
            new: Some(blob),
        };
        let changes = match known.replace(&update.commit) {
            Some(earlier) => git.blob_changes(earlier, &update.commit)?,
            None => git
                .files_under(&update.commit, "")?
                .into_iter()
                .map(added)
                .collect(),
        };
        for change in changes.into_iter().filter(|it| is_page(&it.path)) {
            let path = paths::child(&checkout.folder, &change.path);
            let edits = timeline.files.entry(path.into()).or_default();
            for (at, Update { position, step, .. }) in pending.iter().enumerate() {
                let unknown = || Some(BlobId::unknown());
                edits.push(TimelineEdit {
                    position: *position,
                    step: step.clone(),
                    old: if at == 0 {
                        change.old.clone()
                    } else {
                        unknown()
                    },
                    new: if at + 1 == pending.len() {
                        change.new.clone()
                    } else {
                        unknown()
                    },
                });
            }
        }
        pending.clear();
    }
    anyhow::ensure!(pending.is_empty(), checkout.lacks_history());
    Ok(timeline)
}
