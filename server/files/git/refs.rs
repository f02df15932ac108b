//! Where branches stand, where `HEAD` has been, and how commits descend from each other.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{CommitId, Git, ObjectId};

/// One move of `HEAD`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ReflogEntry {
    pub commit: CommitId,
    time: String,
    /// What git says was done, such as `commit (amend)` or `checkout`.
    pub action: String,
    pub detail: String,
}

impl Git {
    /// The last moves of `HEAD`, newest first. Empty if git keeps no reflog.
    pub(crate) fn reflog(&self, limit: usize) -> Result<Vec<ReflogEntry>> {
        let limit = format!("--max-count={limit}");
        let format = "--format=%H %gd %gs";
        let rows = self.run(["log", "-g", "--date=unix", format, &limit, "HEAD", "--"])?;
        let entry = |row: &str| {
            let (commit, rest) = row.split_once(' ')?;
            let (time, subject) = rest.split_once(' ')?;
            let (action, detail) = subject.split_once(": ").unwrap_or((subject, ""));
            Some(ReflogEntry {
                commit: ObjectId::parse(commit)?,
                time: time.to_owned(),
                action: action.to_owned(),
                detail: detail.to_owned(),
            })
        };
        let rows = String::from_utf8_lossy(&rows);
        Ok(rows.lines().filter_map(entry).collect())
    }

    /// What every branch, remote branch and tag points at.
    pub(crate) fn tips(&self) -> Result<Vec<ObjectId>> {
        let args = ["rev-parse", "--branches", "--remotes", "--tags"];
        Ok(ids(&self.run(args)?))
    }

    /// The name of a local branch that ends at `commit`.
    pub(crate) fn branch_at(&self, commit: &CommitId) -> Result<Option<String>> {
        let (at, format) = (format!("--points-at={commit}"), "--format=%(refname:short)");
        let names = self.run(["for-each-ref", &at, format, "refs/heads"])?;
        let names = String::from_utf8_lossy(&names);
        Ok(names.lines().next().map(str::to_owned))
    }

    /// The commits that `heads` reach and `known` do not, each with its parents and after them.
    pub(crate) fn commits_beyond(
        &self,
        heads: &[CommitId],
        known: &[ObjectId],
    ) -> Result<Vec<(CommitId, Vec<CommitId>)>> {
        let rows = self.rev_list(&["--parents", "--topo-order", "--reverse"], heads, known)?;
        let commit = |row: &[u8]| {
            let row = ids(row);
            let (commit, parents) = row.split_first()?;
            Some((commit.clone(), parents.to_vec()))
        };
        let rows = rows.split(|&byte| byte == b'\n');
        Ok(rows.filter_map(commit).collect())
    }

    /// Those of [`Git::commits_beyond`] that no remote branch has, and that were committed `since`.
    pub(crate) fn unpublished_beyond(
        &self,
        heads: &[CommitId],
        known: &[ObjectId],
        since: u64,
    ) -> Result<Vec<CommitId>> {
        Ok(ids(&self.rev_list(
            &[&format!("--max-age={since}"), "--not", "--remotes"],
            heads,
            known,
        )?))
    }

    /// Those of `commits` that are no ancestor of another.
    pub(crate) fn independent(&self, commits: Vec<CommitId>) -> Result<Vec<CommitId>> {
        if commits.len() < 2 {
            return Ok(commits);
        }
        let args = ["merge-base", "--independent"].into_iter();
        let found = self.run(args.chain(commits.iter().map(ObjectId::as_str)))?;
        Ok(ids(&found))
    }

    /// The commit at which two histories part. `None` if they share none.
    pub(crate) fn fork_point(&self, one: &CommitId, other: &CommitId) -> Result<Option<CommitId>> {
        self.nearest_ancestor([one, other])
    }

    fn rev_list(
        &self,
        options: &[&str],
        heads: &[CommitId],
        known: &[ObjectId],
    ) -> Result<Vec<u8>> {
        let wanted = heads.iter().map(|id| format!("{id}\n"));
        let input: String = wanted
            .chain(known.iter().map(|id| format!("^{id}\n")))
            .collect();
        // A branch that has been deleted may have taken its commits along.
        let args = ["rev-list", "--ignore-missing", "--stdin"].iter();
        self.run_with_input(args.chain(options).copied(), input.as_bytes())
    }
}

fn ids(output: &[u8]) -> Vec<ObjectId> {
    let output = String::from_utf8_lossy(output);
    output
        .split_whitespace()
        .filter_map(ObjectId::parse)
        .collect()
}
