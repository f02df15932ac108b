//! When some files changed. History is read once, and after that only its new commits.

use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Commits;
use crate::files::{BlobId, CommitId, Step};
use crate::store::MemoryCache;

/// The changes to the files under some paths, up to one commit.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Timeline {
    /// How many steps history has.
    length: usize,
    /// The edits of each file, oldest first.
    pub files: FxHashMap<Arc<str>, Vec<TimelineEdit>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TimelineEdit {
    /// The place of `step` in history, counted from its start.
    pub position: usize,
    pub step: Step,
    pub old: Option<BlobId>,
    pub new: Option<BlobId>,
}

/// A value that one thread reads from git while the others wait.
type Slot<T> = Arc<Mutex<Option<Arc<T>>>>;

/// The keys hold whether the clone is shallow, since it can be deepened without HEAD moving.
#[derive(Default)]
pub(super) struct TimelineCache {
    steps: MemoryCache<(CommitId, bool), Slot<Vec<Step>>, 4>,
    timelines: MemoryCache<(CommitId, bool, String), Slot<Timeline>, 64>,
}

impl Commits {
    /// Every change that led to `head`, oldest first.
    pub(crate) fn steps(&self, head: &CommitId) -> Result<Arc<Vec<Step>>> {
        let key = (head.clone(), self.git.is_shallow());
        fill(&self.cache.timelines.steps.get_or_insert(key), || {
            (self.git.steps(head, None)?).context("git cannot read all of the history")
        })
    }

    pub(crate) fn timeline(&self, head: &CommitId, paths: &[&str]) -> Result<Arc<Timeline>> {
        let (question, is_shallow) = (format!("timeline {paths:?}"), self.git.is_shallow());
        self.timeline_once(head, question.clone(), || {
            let stored = |commit: &CommitId| self.key(&format!("{question} {commit}"));
            if !is_shallow && let Some(timeline) = self.store.get(stored(head)) {
                return Ok(timeline);
            }
            // A commit that an earlier run saw may have been pruned since, which git calls an error.
            let extend_latest = || {
                let latest: CommitId = self.store.get(self.key(&question))?;
                let steps = self.git.steps(head, Some(&latest)).ok()??;
                Some((
                    self.store.get::<Timeline>(stored(&latest))?,
                    Arc::new(steps),
                ))
            };
            let (mut timeline, steps) = match (!is_shallow).then(extend_latest).flatten() {
                Some(known) => known,
                None => (Timeline::default(), self.steps(head)?),
            };
            for (at, change) in self.git.changes_under(&steps, paths)? {
                timeline
                    .files
                    .entry(change.path)
                    .or_default()
                    .push(TimelineEdit {
                        position: timeline.length + at,
                        step: steps[at].clone(),
                        old: change.old,
                        new: change.new,
                    });
            }
            timeline.length += steps.len();
            if !is_shallow {
                self.store.put(stored(head), &timeline);
                self.store.put(self.key(&question), head);
            }
            Ok(timeline)
        })
    }

    pub(super) fn timeline_once(
        &self,
        head: &CommitId,
        question: String,
        read: impl FnOnce() -> Result<Timeline>,
    ) -> Result<Arc<Timeline>> {
        let key = (head.clone(), self.git.is_shallow(), question);
        fill(&self.cache.timelines.timelines.get_or_insert(key), read)
    }
}

fn fill<T>(slot: &Slot<T>, read: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    let mut slot = slot.lock();
    match &*slot {
        Some(value) => Ok(value.clone()),
        None => Ok(slot.insert(Arc::new(read()?)).clone()),
    }
}
