//! Tells the commits that a conversation made from those that it found, fetched or merged.
//!
//! Its work is whatever differs from the newest commits that are not its own. That holds after an
//! amend, a rebase, a reset or a merge, and on every branch that it committed to.

use std::collections::BTreeSet;
use std::time::UNIX_EPOCH;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::files::{CommitId, Git, ReflogEntry};

/// Git can write the same entry twice in a second, so a place in the reflog is known by several.
const MARK_LENGTH: usize = 4;
const MOST_MOVES: usize = 5_000;

/// Where git stood when the conversation began.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Position {
    head: CommitId,
    /// Every commit that these reach is older than the conversation.
    tips: Vec<CommitId>,
    /// The newest entries of the reflog.
    mark: Vec<ReflogEntry>,
    /// In seconds since 1970.
    time: u64,
}

/// What the conversation did on one branch.
pub(super) struct Work {
    /// The name and last commit of a branch that it has left. `None` is the work tree.
    pub left_on: Option<(String, CommitId)>,
    /// The commits of others that the work rests on. None is an ancestor of another.
    pub bases: Vec<CommitId>,
}

/// A stay on one branch: the commit that was found there, and the one that it was left at.
struct Visit {
    found: CommitId,
    left: CommitId,
}

impl Position {
    pub(super) fn now(git: &Git, head: &CommitId) -> Result<Self> {
        Ok(Self {
            head: head.clone(),
            tips: [git.tips()?, git.merge_heads(), vec![head.clone()]].concat(),
            mark: git.reflog(MARK_LENGTH)?,
            time: UNIX_EPOCH.elapsed()?.as_secs(),
        })
    }

    /// The position of another worktree of the same repository, which is now at `head`.
    pub(super) fn in_worktree(self, head: &CommitId) -> Self {
        Self {
            head: head.clone(),
            mark: Vec::new(),
            ..self
        }
    }

    /// The work tree comes first.
    pub(super) fn work_since(&self, git: &Git, head: &CommitId) -> Result<Vec<Work>> {
        let reflog = git.reflog(MOST_MOVES)?;
        let made = reflog.iter().filter(|it| makes_a_commit(it));
        let made: BTreeSet<_> = made.map(|it| &it.commit).collect();
        let is_made_here = |commit: &CommitId| reflog.is_empty() || made.contains(commit);
        let (current, earlier) = self.visits(&reflog);

        let heads = [vec![head.clone(), current.found], git.merge_heads()].concat();
        let mut work = vec![Work {
            left_on: None,
            bases: self.bases(git, heads, &is_made_here)?,
        }];
        for Visit { found, left } in earlier {
            // A branch that was merged is judged as it is now, and one that was deleted not at all.
            if found == left || git.fork_point(&left, head)?.as_ref() == Some(&left) {
                continue;
            }
            if let Some(branch) = git.branch_at(&left)? {
                work.push(Work {
                    bases: self.bases(git, vec![left.clone(), found], &is_made_here)?,
                    left_on: Some((branch, left)),
                });
            }
        }
        Ok(work)
    }

    /// The visit that still goes on, and the others. Without the mark, all is taken for one.
    fn visits(&self, reflog: &[ReflogEntry]) -> (Visit, Vec<Visit>) {
        let mark = (0..reflog.len()).find(|&at| reflog[at..].starts_with(&self.mark));
        let moves = reflog[..mark.unwrap_or(0)].iter().rev();
        let (mut current, mut earlier) = (Visit::at(&self.head), Vec::<Visit>::new());
        for ReflogEntry { commit, action, .. } in moves {
            if action == "checkout" && *commit != current.left {
                let resumed = earlier.iter().position(|it| it.left == *commit);
                let next = resumed.map_or_else(|| Visit::at(commit), |at| earlier.remove(at));
                earlier.push(std::mem::replace(&mut current, next));
            }
            current.left = commit.clone();
        }
        (current, earlier)
    }

    /// The newest commits that `heads` reach and that hold none of the conversation's work. A new
    /// commit is the conversation's if it was made here, or made meanwhile and no remote has it.
    fn bases(
        &self,
        git: &Git,
        mut heads: Vec<CommitId>,
        is_made_here: &impl Fn(&CommitId) -> bool,
    ) -> Result<Vec<CommitId>> {
        let mut holding_work = BTreeSet::new();
        if !heads.iter().all(|it| self.tips.contains(it)) {
            holding_work.extend(git.unpublished_beyond(&heads, &self.tips, self.time)?);
            for (commit, parents) in git.commits_beyond(&heads, &self.tips)? {
                let holds_work = is_made_here(&commit)
                    || holding_work.contains(&commit)
                    || parents.iter().any(|it| holding_work.contains(it));
                if holds_work {
                    holding_work.insert(commit);
                    heads.extend(parents);
                }
            }
        }
        heads.retain(|it| !holding_work.contains(it));
        heads.sort();
        heads.dedup();
        // A branch with no history in common is compared with where the conversation began.
        if heads.is_empty() {
            heads.push(self.head.clone());
        }
        git.independent(heads)
    }
}

impl Visit {
    fn at(commit: &CommitId) -> Self {
        Self {
            found: commit.clone(),
            left: commit.clone(),
        }
    }
}

/// False where `HEAD` only went to a commit that was there already.
fn makes_a_commit(ReflogEntry { action, detail, .. }: &ReflogEntry) -> bool {
    let steps = ["pick", "reword", "edit", "squash", "fixup", "continue"];
    let is_step = |step: &&str| action.ends_with(&format!("({step})"));
    action.starts_with("commit")
        || ["cherry-pick", "revert", "am"].contains(&action.as_str())
        || steps.iter().any(is_step)
        || detail.starts_with("Merge made")
}
