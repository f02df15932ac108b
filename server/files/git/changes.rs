//! Which files differ between a commit and a later state, renames followed.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::{CommitId, Git, fields};

/// The later of two states being compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Commit(CommitId),
    Staged,
    /// The disk, untracked files included.
    WorkTree,
}

/// One file added (no `old`), deleted (no `new`), changed or renamed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Change {
    pub old: Option<Arc<str>>,
    pub new: Option<Arc<str>>,
}

impl Change {
    /// Where the file is now, or was until it was deleted.
    pub(crate) fn path(&self) -> &Arc<str> {
        self.new
            .as_ref()
            .or(self.old.as_ref())
            .expect("a change has a path")
    }

    /// The old path and the new, of those that it has.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Arc<str>> {
        self.old.iter().chain(&self.new)
    }

    /// Whether the file was added, deleted or moved.
    pub(crate) fn alters_listing(&self) -> bool {
        self.old != self.new
    }

    /// The old and the new path, if they differ.
    pub(crate) fn rename(&self) -> Option<(&Arc<str>, &Arc<str>)> {
        self.old
            .as_ref()
            .zip(self.new.as_ref())
            .filter(|(old, new)| old != new)
    }

    /// Amends git's `changes` for a file that is replaced in memory, where it `exists` or not.
    /// `existed` tells whether the base has it, and is asked only if git did not list it.
    pub(crate) fn overlay(
        changes: &mut Vec<Self>,
        path: &Arc<str>,
        exists: bool,
        existed: impl FnOnce() -> bool,
    ) {
        let known = changes.iter().position(|change| change.path() == path);
        let moved_away = |change: &&mut Self| exists && change.old.as_ref() == Some(path);
        let old = match known {
            Some(known) => changes.remove(known).old,
            // It is back, so what took its text is a new file.
            None => changes
                .iter_mut()
                .find(moved_away)
                .and_then(|change| change.old.take())
                .or_else(|| existed().then(|| path.clone())),
        };
        let new = exists.then(|| path.clone());
        changes.extend((old.is_some() || new.is_some()).then_some(Self { old, new }));
    }

    /// Reads `OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`. Only a regular file counts as being there.
    fn parse_raw(raw: &str, path: impl FnMut() -> Option<Arc<str>>) -> Option<Self> {
        let Self { old, new } = Self::parse(raw.rsplit(' ').next()?, path)?;
        let mut is_file = raw.split(' ').map(|mode| mode.starts_with("100"));
        let (was_file, is_file) = (is_file.next()?, is_file.next()?);
        let (old, new) = (old.filter(|_| was_file), new.filter(|_| is_file));
        (old.is_some() || new.is_some()).then_some(Self { old, new })
    }

    /// Reads the paths that follow a status such as `M` or `R087`.
    pub(super) fn parse(status: &str, mut path: impl FnMut() -> Option<Arc<str>>) -> Option<Self> {
        let first = Some(path()?);
        Some(match status.chars().next()? {
            'A' => Self {
                old: None,
                new: first,
            },
            'D' => Self {
                old: first,
                new: None,
            },
            'R' => Self {
                old: first,
                new: Some(path()?),
            },
            'C' => Self {
                old: None,
                new: Some(path()?),
            },
            _ => Self {
                old: first.clone(),
                new: first,
            },
        })
    }
}

impl Git {
    /// The files that differ between `from` and `to`, sorted by path. `None` is the empty
    /// repository, as before the first commit.
    pub(crate) fn changes(&self, from: Option<&CommitId>, to: &Side) -> Result<Vec<Change>> {
        let empty_tree;
        let from = match from {
            Some(commit) => commit.as_str(),
            None => {
                empty_tree =
                    String::from_utf8(self.run(["hash-object", "-t", "tree", "--stdin"])?)?;
                empty_tree.trim()
            }
        };
        let mut changes = match to {
            Side::Commit(to) => self.diff("diff-tree", &["-r", from, to.as_str()])?.0,
            Side::Staged => self.diff("diff-index", &["--cached", from])?.0,
            Side::WorkTree => self.work_tree_changes(from)?,
        };
        changes.sort_by(|a, b| a.path().cmp(b.path()));
        Ok(changes)
    }

    fn work_tree_changes(&self, from: &str) -> Result<Vec<Change>> {
        let (tracked, untracked) = std::thread::scope(|scope| {
            let untracked =
                scope.spawn(|| self.run(["ls-files", "--others", "--exclude-standard", "-z"]));
            (
                self.diff("diff-index", &["--numstat", from]),
                untracked.join().expect("running git does not panic"),
            )
        });
        // A file that was only touched is in the raw list, but has no line counts.
        let (mut changes, counted) = tracked?;
        changes.retain(|change| change.old != change.new || counted.contains(&**change.path()));
        let untracked = untracked?;
        let in_base: FxHashSet<_> = changes
            .iter()
            .filter_map(|change| change.old.clone())
            .collect();
        for path in fields(&untracked)
            .filter(|path| !path.ends_with('/'))
            .map(Arc::<str>::from)
        {
            // A file that is only gone from the staging area is listed as both deleted and untracked.
            if in_base.contains(&path) {
                Change::overlay(&mut changes, &path, true, || true);
            } else {
                changes.push(Change {
                    old: None,
                    new: Some(path),
                });
            }
        }
        Ok(changes)
    }

    /// The changes that a plumbing diff lists, and the paths that it gives line counts for.
    fn diff(&self, command: &str, args: &[&str]) -> Result<(Vec<Change>, FxHashSet<String>)> {
        let options = [
            command,
            "--raw",
            "-z",
            "-M",
            "--relative",
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-submodules",
        ];
        let output = self.run(options.iter().chain(args).chain(&["--"]).copied())?;
        let (mut changes, mut counted) = (Vec::new(), FxHashSet::default());
        let mut fields = fields(&output);
        while let Some(field) = fields.next() {
            if let Some(raw) = field.strip_prefix(':') {
                changes.extend(Change::parse_raw(raw, || fields.next().map(Arc::from)));
            } else if let Some(path) = field.splitn(3, '\t').nth(2) {
                counted.insert(path.to_owned());
            }
        }
        Ok((changes, counted))
    }
}
