//! History as a list of changes, in which a merged branch counts as one.

use std::io::BufRead;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use regex::Regex;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{BlobId, CommitId, Git, ObjectId};

/// The subjects that git and GitHub give a merge that brings a branch up to date: a pull, or a merge
/// of a long-lived branch.
static CATCH_UP: LazyLock<Regex> = LazyLock::new(|| {
    let branch = r"branch '([^']*/)?(main|master|trunk|develop)'";
    let subjects = format!(
        r"^Merge ((remote-tracking )?{branch}|branch '[^']+' of |pull request #\d+ from \S+/develop$)"
    );
    Regex::new(&subjects).expect("valid")
});

const DIFF_TREE: [&str; 9] = [
    "diff-tree",
    "--stdin",
    "-r",
    "-z",
    "--raw",
    "--root",
    "--no-renames",
    "--relative",
    "--ignore-submodules=none",
];

/// One change in history: a commit, or the merge of a branch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub commit: CommitId,
    pub parent: Option<CommitId>,
    /// For a merge, the last commit of the branch.
    pub branch: Option<CommitId>,
}

/// A regular file that differs between two commits. It has no `old` if added, no `new` if deleted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BlobChange {
    pub path: Arc<str>,
    pub old: Option<BlobId>,
    pub new: Option<BlobId>,
}

impl Git {
    /// The changes that led to `head`, oldest first. A merge that only catches up is no change, and
    /// both of its sides are followed instead.
    ///
    /// With `known`, only the changes after that commit, or `None` if they do not all follow from it.
    pub(crate) fn steps(
        &self,
        head: &CommitId,
        known: Option<&CommitId>,
    ) -> Result<Option<Vec<Step>>> {
        self.fetch_trees()?;
        let excluded = known.map(|commit| format!("^{commit}"));
        let options = ["log", "--date-order", "--format=%H %P%x00%s", head.as_str()];
        let log = self.run(options.into_iter().chain(excluded.as_deref()).chain(["--"]))?;
        let mut wanted = FxHashSet::from_iter([head.clone()]);
        let mut steps = Vec::new();
        for line in String::from_utf8_lossy(&log).lines() {
            let (ids, subject) = line.split_once('\0').unwrap_or((line, ""));
            let mut ids = ids.split(' ').filter_map(ObjectId::parse);
            let Some(commit) = ids.next().filter(|it| wanted.remove(it)) else {
                continue;
            };
            let (parent, branch) = (ids.next(), ids.next());
            wanted.extend(parent.clone());
            if branch.is_some() && CATCH_UP.is_match(subject) {
                wanted.extend(branch);
            } else {
                steps.push(Step {
                    commit,
                    parent,
                    branch,
                });
            }
        }
        steps.reverse();
        Ok(wanted.iter().eq(known).then_some(steps))
    }

    /// The commits that `git log` lists from `head` with these options, oldest first, each with the
    /// time at which it was committed.
    pub(crate) fn commit_times(
        &self,
        head: &CommitId,
        options: &[&str],
    ) -> Result<Vec<(CommitId, i64)>> {
        let command = ["log", "--reverse", "--format=%H %ct", head.as_str()];
        let log = String::from_utf8(self.run(command.iter().chain(options).copied())?)?;
        let commit = |line: &str| {
            let (id, time) = line.split_once(' ')?;
            Some((ObjectId::parse(id)?, time.parse().ok()?))
        };
        Ok(log.lines().filter_map(commit).collect())
    }

    /// What each of `steps` changed under some files and folders, with the step's position.
    /// A submodule that is among `paths` counts as a file, whose blob is its commit.
    pub(crate) fn changes_under(
        &self,
        steps: &[Step],
        paths: &[&str],
    ) -> Result<Vec<(usize, BlobChange)>> {
        let line = |step: &Step| match &step.parent {
            Some(parent) => format!("{} {parent}\n", step.commit),
            None => format!("{}\n", step.commit),
        };
        let input: String = steps.iter().map(line).collect();
        let pathspecs = paths.iter().map(|it| if it.is_empty() { "." } else { it });
        let arguments = DIFF_TREE.into_iter().chain(["--"]).chain(pathspecs);
        let output = self.run_with_input(arguments, input.as_bytes())?;
        let (mut output, mut position, mut found) = (&output[..], 0, Vec::new());
        while !output.is_empty() {
            let commit = read_field(&mut output)?;
            let is_named = |step: &Step| step.commit.as_str() == commit;
            position += (steps[position..].iter().position(is_named))
                .context("git listed a commit that it was not asked about")?;
            found.extend(
                read_changes(&mut output, paths)?
                    .into_iter()
                    .map(|it| (position, it)),
            );
        }
        Ok(found)
    }

    /// The files that differ between two commits, by path. One process answers every call.
    pub(crate) fn blob_changes(&self, old: &CommitId, new: &CommitId) -> Result<Vec<BlobChange>> {
        let mut slot = self.tree_differ.lock();
        // The process is put back only after a whole answer, so it is never out of step.
        let start = || self.spawn(DIFF_TREE.into_iter().chain(["--no-commit-id"]));
        let mut process = slot.take().map_or_else(start, Ok)?;
        // Git echoes a line that names no commit, which marks the end of its answer.
        process.ask(format!("{new} {old}\nend\n").as_bytes())?;
        let changes = read_changes(&mut process.output, &[])?;
        let mut end = String::new();
        process.output.read_line(&mut end)?;
        anyhow::ensure!(
            end.trim() == "end",
            "git cannot compare {} with {}",
            old.short(),
            new.short()
        );
        *slot = Some(process);
        Ok(changes)
    }
}

/// Reads rows of `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS` and a path, up to anything else.
fn read_changes(output: &mut impl BufRead, submodules: &[&str]) -> Result<Vec<BlobChange>> {
    let mut changes = Vec::new();
    while output.fill_buf()?.starts_with(b":") {
        let (row, path) = (read_field(output)?, read_field(output)?);
        let fields: Vec<&str> = row[1..].split(' ').collect();
        let blob = |side: usize| {
            let mode = *fields.get(side)?;
            let is_file =
                mode.starts_with("100") || (mode == "160000" && submodules.contains(&&*path));
            ObjectId::parse(fields.get(side + 2)?).filter(|_| is_file)
        };
        let (old, new, path) = (blob(0), blob(1), path.into());
        changes.extend((old != new).then_some(BlobChange { path, old, new }));
    }
    Ok(changes)
}

fn read_field(output: &mut impl BufRead) -> Result<String> {
    let mut field = Vec::new();
    output.read_until(0, &mut field)?;
    field.pop();
    Ok(String::from_utf8_lossy(&field).into_owned())
}
