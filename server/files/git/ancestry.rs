//! The commits that a change is compared with: parents and merge bases.

use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::{CommitId, Git, ObjectId, process};

impl Git {
    /// The commits that a merge in progress joins to `HEAD`.
    pub(crate) fn merge_heads(&self) -> Vec<CommitId> {
        match fs::read_to_string(self.dir.join("MERGE_HEAD")) {
            Ok(heads) => heads.lines().filter_map(ObjectId::parse).collect(),
            // Git runs `pre-merge-commit` before it writes that file, with a variable for each head.
            Err(_) => env::vars_os()
                .filter_map(|(name, _)| ObjectId::parse(name.to_str()?.strip_prefix("GITHEAD_")?))
                .filter(|head| self.resolve(head.as_str()).is_ok())
                .collect(),
        }
    }

    /// The parents that the next commit will have.
    pub(crate) fn next_parents(&self) -> Vec<CommitId> {
        self.head().into_iter().chain(self.merge_heads()).collect()
    }

    /// The commit at which `HEAD` forked from `revision`. During a merge, the answer is the one that
    /// its commit will get, so that what the merge brings in from `revision` is no change.
    pub(crate) fn merge_base(&self, revision: &str) -> Result<CommitId> {
        self.common_ancestor(revision, "HEAD", &self.merge_heads())
    }

    /// The commit at which `tip` forked from `revision`. With a `remote`, the latest commits of `tip`
    /// that either of them has: several, if it has merged another of the remote's branches.
    pub(crate) fn fork_points(
        &self,
        revision: &str,
        tip: &str,
        remote: Option<&str>,
    ) -> Result<Vec<CommitId>> {
        if let Some(remote) = remote {
            let (base, tip) = (self.resolve(revision)?, self.resolve(tip)?);
            let branches = format!("--remotes={remote}");
            let range = [tip.as_str(), "--not", base.as_str(), &branches];
            let listed = self.run(["rev-list", "--boundary"].into_iter().chain(range))?;
            let listed = String::from_utf8(listed)?;
            let boundary: Vec<_> = listed
                .lines()
                .filter_map(|it| ObjectId::parse(it.strip_prefix('-')?))
                .collect();
            if !boundary.is_empty() {
                return self.independent(boundary);
            }
        }
        Ok(vec![self.common_ancestor(revision, tip, &[])?])
    }

    fn common_ancestor(&self, revision: &str, tip: &str, merged: &[CommitId]) -> Result<CommitId> {
        let commits = [self.resolve(revision)?, self.resolve(tip)?];
        let found = self.nearest_ancestor(commits.iter().chain(merged))?;
        found.with_context(|| {
            format!(
                "{tip} and `{revision}` share no history here; in a shallow clone, run \
                 `git fetch --unshallow` (`fetch-depth: 0` in GitHub Actions)"
            )
        })
    }

    /// Of the first commit and a merge of the others. `None` if they share no history.
    pub(super) fn nearest_ancestor<'c>(
        &self,
        commits: impl IntoIterator<Item = &'c CommitId>,
    ) -> Result<Option<CommitId>> {
        let commits = commits.into_iter().map(ObjectId::as_str);
        let output = self.output(["merge-base"].into_iter().chain(commits), &[])?;
        // Status 1 means that there is none.
        ensure!(
            matches!(output.status.code(), Some(0 | 1)),
            process::failure(&output.stderr)
        );
        Ok(ObjectId::parse(
            String::from_utf8_lossy(&output.stdout).trim(),
        ))
    }
}
