//! Which revision `check` judges, and which revisions a finding must be new in comparison with.

use std::env;

use anyhow::Result;

use super::Check;
use crate::files::CommitId;
use crate::govern::{Finding, Relaxation};
use crate::workspace::{Comparison, Snapshot};

pub(super) struct Revisions {
    /// Git's index or a commit. `None` is the work tree.
    pub judged: Option<Snapshot>,
    /// Empty if every finding counts. `None` is what there was before the first commit.
    bases: Vec<Option<CommitId>>,
}

impl Check {
    /// Whether no other revision is judged or compared with, even at the bidding of pre-commit.
    pub(super) fn is_of_work_tree_alone(&self) -> bool {
        let names_another = self.base.is_some() || self.staged || self.at.is_some();
        !names_another && env::var_os("PRE_COMMIT").is_none()
    }

    /// Lets the stage at which pre-commit runs decide what is judged. Its hooks have the same
    /// arguments at every stage, and it describes a push only in the environment.
    pub(super) fn for_pre_commit_stage(mut self) -> Self {
        let variable = |name: &str| env::var(name).ok().filter(|it| !it.is_empty());
        let has_chosen = self.staged || self.at.is_some() || self.rule.is_some();
        if has_chosen || variable("PRE_COMMIT").is_none() {
            return self;
        }
        // A first push of the whole history has no range.
        self.at = variable("PRE_COMMIT_TO_REF").or_else(|| variable("PRE_COMMIT_LOCAL_BRANCH"));
        // Git sets this for the hooks of a commit or a merge.
        self.staged = self.at.is_none() && variable("GIT_INDEX_FILE").is_some();
        if self.staged || self.at.is_some() {
            self.base.take_if(|base| base == "HEAD");
        }
        if self.at.is_some() && self.base.is_none() {
            self.base = variable("PRE_COMMIT_FROM_REF");
            self.remote = variable("PRE_COMMIT_REMOTE_NAME");
        }
        self
    }
}

impl Revisions {
    pub(super) fn of(request: &Check, work_tree: &Snapshot) -> Result<Self> {
        let judged = match &request.at {
            Some(revision) => Some(work_tree.at(revision)?),
            None => request.staged.then(|| work_tree.staged()).transpose()?,
        };
        let git = || work_tree.require_git();
        let bases = match (&request.base, &request.at) {
            (Some(base), Some(tip)) => git()?.fork_points(base, tip, request.remote.as_deref())?,
            (Some(base), None) => vec![git()?.merge_base(base)?],
            (None, _) if request.staged => git()?.next_parents(),
            (None, _) => Vec::new(),
        };
        let mut bases: Vec<_> = bases.into_iter().map(Some).collect();
        if request.staged && bases.is_empty() {
            bases.push(None);
        }
        Ok(Self { judged, bases })
    }

    /// A merge answers only for what none of its parents had.
    pub(super) fn findings(&self, work_tree: &Snapshot) -> Result<(Vec<Finding>, Vec<Relaxation>)> {
        let judged = self.judged.as_ref().unwrap_or(work_tree);
        let since = |base: &Option<CommitId>| {
            let comparison = Comparison::since(base.as_ref(), work_tree, judged);
            anyhow::Ok((comparison.findings()?, comparison.relaxations()?))
        };
        let Some((first, others)) = self.bases.split_first() else {
            return Ok((judged.governance().findings().to_vec(), Vec::new()));
        };
        let (mut findings, mut relaxations) = since(first)?;
        for base in others {
            let (new_findings, new_relaxations) = since(base)?;
            findings.retain_mut(|finding| {
                let same = new_findings.iter().find(|it| it.is_same(finding));
                // Drift is milder on the side that reworded the note.
                same.map(|it| finding.severity = finding.severity.min(it.severity))
                    .is_some()
            });
            relaxations.retain(|it| new_relaxations.contains(it));
        }
        Finding::sort(&mut findings);
        Ok((findings, relaxations))
    }
}
