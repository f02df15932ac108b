//! Fetches what a partial clone lacks, from the clone's own remote.
//!
//! Git alone would make one round trip for each object. Here the first miss also brings the
//! objects that are likely to be read next.

use std::io::BufRead;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::{CommitId, Git, ObjectId};
use crate::files::{ReadError, paths};

pub(crate) const ADVICE: &str =
    "in a partial clone, `precedent check --base HEAD` lets git fetch it";
/// One batch looks back over this many commits to a folder.
const HISTORY_DEPTH: &str = "--max-count=1000";

static IS_ALLOWED: AtomicBool = AtomicBool::new(false);

/// Lets git fetch for the rest of this process. A server or a hook must never call it.
pub(crate) fn allow_fetching() {
    IS_ALLOWED.store(true, Relaxed);
}

/// What to fetch along with a missing object.
#[derive(Clone, Copy)]
pub(super) enum Batch<'a> {
    Nothing,
    /// The files outside the sparse checkout that have the extension of this path.
    Sparse(&'a str),
    /// The earlier versions of the files that have the folder and the extension of this path.
    History(&'a str, Option<&'a CommitId>),
}

#[derive(Default)]
pub(super) struct Fetches {
    tried: FxHashSet<ObjectId>,
    /// Why a batch failed. The remote is not asked again.
    failure: Option<String>,
}

impl Git {
    pub(super) fn may_fetch(&self) -> bool {
        IS_ALLOWED.load(Relaxed) && self.settings().promisor.is_some()
    }

    /// In a clone without trees, fetches those of HEAD's history, which git would do one by one.
    pub(crate) fn fetch_trees(&self) -> Result<()> {
        if self.may_fetch() && self.settings().is_treeless {
            self.fetch(&self.missing(&["--filter=tree:1", "HEAD"])?)?;
        }
        Ok(())
    }

    /// Runs `read`, and if the object `id` is absent, again after fetching.
    pub(super) fn or_fetched<T>(
        &self,
        id: &ObjectId,
        batch: Batch<'_>,
        read: impl Fn() -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let present = || Some(read()).filter(|it| !matches!(it, Err(ReadError::Absent)));
        if !self.may_fetch() {
            return read();
        }
        // Held while reading too, or two threads that miss the same object would both fetch it.
        let mut fetches = self.fetches.lock();
        if let Some(outcome) = present() {
            return outcome;
        }
        if let Some(cause) = &fetches.failure {
            return Err(ReadError::Io(format!("cannot be fetched: {cause}")));
        }
        if !fetches.tried.insert(id.clone()) {
            return Err(ReadError::Absent);
        }
        if let Err(error) = self.missing_of(batch).and_then(|ids| self.fetch(&ids)) {
            fetches.failure = Some(format!("{error:#}"));
            return Err(error.context("cannot be fetched").into());
        }
        present().unwrap_or_else(|| {
            // The blob of a review record may never have been pushed, so this is no lasting failure.
            (self.fetch(std::slice::from_ref(id))).context("cannot be fetched")?;
            read()
        })
    }

    fn missing_of(&self, batch: Batch<'_>) -> Result<Vec<ObjectId>> {
        match batch {
            Batch::Nothing => Ok(Vec::new()),
            Batch::Sparse(path) => {
                let files = self.sparse_files()?;
                let alike = files
                    .iter()
                    .filter(|(other, _)| ending(other) == ending(path));
                let alike: FxHashSet<_> = alike.map(|(_, blob)| blob).collect();
                let mut ids = self.missing(&["--no-walk", "HEAD"])?;
                ids.retain(|id| alike.contains(id));
                Ok(ids)
            }
            Batch::History(path, commit) => {
                let name = format!("*{}", escaped(ending(path)));
                let glob = format!(
                    ":(glob){}",
                    paths::child(&escaped(paths::parent(path)), &name)
                );
                let commit = commit.map_or("HEAD", ObjectId::as_str);
                self.missing(&["--full-history", HISTORY_DEPTH, "HEAD", commit, "--", &glob])
            }
        }
    }

    /// The absent ones among the objects that these arguments of `rev-list` select.
    fn missing(&self, selection: &[&str]) -> Result<Vec<ObjectId>> {
        let options = [
            "--no-literal-pathspecs",
            "rev-list",
            "--objects",
            "--missing=print",
            "--quiet",
        ];
        let selection = selection.iter().copied();
        let rows = self.run(options.into_iter().chain(selection))?;
        let absent = |row: String| ObjectId::parse(row.strip_prefix('?')?);
        Ok(rows
            .lines()
            .map_while(Result::ok)
            .filter_map(absent)
            .collect())
    }

    fn fetch(&self, ids: &[ObjectId]) -> Result<()> {
        let Some(remote) = self
            .settings()
            .promisor
            .as_ref()
            .filter(|_| !ids.is_empty())
        else {
            return Ok(());
        };
        let options = [
            "-c",
            "fetch.negotiationAlgorithm=noop",
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-write-fetch-head",
            "--recurse-submodules=no",
            "--filter=blob:none",
            "--stdin",
            "--",
            remote,
        ];
        let wanted: String = ids.iter().map(|id| format!("{id}\n")).collect();
        self.run_with_input(options, wanted.as_bytes()).map(drop)
    }
}

/// The extension with its dot; empty if there is none.
fn ending(path: &str) -> &str {
    let name = paths::file_name(path);
    &name[name.rfind('.').unwrap_or(name.len())..]
}

fn escaped(text: &str) -> String {
    let escape = |char: char| {
        ['\\', char]
            .into_iter()
            .skip(usize::from(!"*?[\\".contains(char)))
    };
    text.chars().flat_map(escape).collect()
}
