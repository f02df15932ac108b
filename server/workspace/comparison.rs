//! A snapshot beside an older revision, which is indexed only if an answer needs that.

use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::Snapshot;
use crate::files::{CommitId, Edits};
use crate::govern::{DiffCheck, Finding, Relaxation, Verdict};
use crate::revision::Diff;
use crate::store::try_once;

pub(crate) struct Comparison<'a> {
    pub diff: Arc<Diff>,
    new: &'a Snapshot,
    old: Old<'a>,
    indexed: OnceLock<Snapshot>,
}

enum Old<'a> {
    Snapshot(&'a Snapshot),
    /// The diff's commit, reached from this snapshot of the work tree.
    Commit(&'a Snapshot),
    /// The new snapshot, with these files as the diff's commit has them.
    Reverted(Vec<Arc<str>>),
}

impl<'a> Comparison<'a> {
    /// From `base`, or else from HEAD, to `new`, which is `work_tree` or was made from it.
    pub(crate) fn since(
        base: Option<&CommitId>,
        work_tree: &'a Snapshot,
        new: &'a Snapshot,
    ) -> Self {
        let diff = match base.filter(|&it| Some(it) != new.head()) {
            Some(_) => Arc::new(Diff::new(
                new.indexed().revision().at(base),
                new.indexed().clone(),
            )),
            None => new.governance().uncommitted.clone(),
        };
        Self::new(diff, new, Old::Commit(work_tree))
    }

    /// From HEAD to `new`, in the files `edited` alone.
    pub(crate) fn since_head_in(edited: &[Arc<str>], new: &'a Snapshot) -> Self {
        let head = new.indexed().revision().at(new.head());
        let diff = Diff::of_edit(head, new.indexed().clone(), edited);
        Self::new(Arc::new(diff), new, Old::Reverted(edited.to_vec()))
    }

    /// `after` is `before` with the files `edited` replaced.
    pub(crate) fn of_edit(before: &'a Snapshot, after: &'a Snapshot, edited: &[Arc<str>]) -> Self {
        let diff = Diff::of_edit(before.indexed().revision(), after.indexed().clone(), edited);
        Self::new(Arc::new(diff), after, Old::Snapshot(before))
    }

    /// The findings that the old revision does not have.
    pub(crate) fn findings(&self) -> Result<Vec<Finding>> {
        self.check(|check| check.findings())
    }

    pub(crate) fn relaxations(&self) -> Result<Vec<Relaxation>> {
        self.check(|check| check.relaxations())
    }

    pub(crate) fn verdict(&self) -> Result<Verdict> {
        self.check(|check| check.verdict())
    }

    pub(crate) fn old(&self) -> Result<&Snapshot> {
        let old = &self.diff.old;
        let revert = |paths: &[Arc<str>]| {
            let text = |path: &Arc<str>| anyhow::Ok((path.clone(), old.text(path)?));
            Ok(self
                .new
                .with_edits(paths.iter().map(text).collect::<Result<Edits>>()?))
        };
        match (&self.old, old.commit()) {
            (Old::Snapshot(snapshot), _) => Ok(snapshot),
            (Old::Commit(work_tree), Some(commit)) => {
                try_once(&self.indexed, || work_tree.at_commit(commit))
            }
            (Old::Commit(_), None) => try_once(&self.indexed, || revert(&self.new.source().list())),
            (Old::Reverted(paths), _) => try_once(&self.indexed, || revert(paths)),
        }
    }

    fn new(diff: Arc<Diff>, new: &'a Snapshot, old: Old<'a>) -> Self {
        let indexed = OnceLock::new();
        Self {
            diff,
            new,
            old,
            indexed,
        }
    }

    fn check<T>(&self, ask: impl FnOnce(DiffCheck<'_>) -> T) -> T {
        ask(DiffCheck {
            diff: &self.diff,
            new: self.new.governance(),
            old: &|| Ok(self.old()?.governance()),
        })
    }
}
