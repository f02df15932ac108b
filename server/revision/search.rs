//! Finds a symbol by name in any revision.
//!
//! A commit has no index. Today's graph speaks for the files that are as they were, and a scan of their
//! text for the others.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::definitions::{MAX_FILES, ScannedFiles, Sightings};
use super::{CodeVersion, Extent, Location, Revision};
use crate::files::{BlobId, CommitId};
use crate::graph::{Address, FileId, Symbol, is_test_path};
use crate::store::MemoryCache;
use crate::syntax::{Language, Modifiers};

#[derive(Default)]
pub(crate) struct Scans {
    /// For a commit, its test files or its other files that the indexed revision has replaced.
    replaced: MemoryCache<(CommitId, bool), Arc<ScannedFiles>>,
    today: MemoryCache<Arc<str>, Sightings>,
}

/// How hard to look in an old commit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    /// For the many words in prose that only look like code: no local symbols, and no test code that
    /// is gone, since tests are often half of the code.
    Quick,
    Thorough,
}

impl Revision {
    /// Hands `choose` the symbols that `address` names here. Their ids belong to no graph.
    pub(crate) fn find<T>(
        &self,
        address: Address<'_>,
        effort: Effort,
        choose: impl FnOnce(Vec<Symbol<'_>>) -> T,
    ) -> Result<T> {
        // A route's prefixes take a whole graph, so its handler is taken to be today's.
        let graph = &self.indexed.graph;
        let handlers = address.is_route().then(|| graph.find_address(address));
        if let Some(&[handler]) = handlers.as_deref() {
            let handler = graph.symbol(handler);
            let (path, name) = (Some(handler.path), &handler.qualified_name());
            return self.find(Address { path, name }, effort, choose);
        }
        let mut paths = match address.path.filter(|path| self.may_have(path)) {
            Some(path) => vec![path.into()],
            None => self.files_defining(address, effort)?,
        };
        paths.retain(|path| address.allows(path));
        let mut files = Vec::new();
        for path in paths {
            // Each part of a qualified name is in the file's text or its path.
            let is_elsewhere = |text: Arc<str>| {
                parts_of(address)
                    .take(2)
                    .any(|it| !text.contains(it) && !path.contains(it))
            };
            if self.commit().is_some()
                && address.line().is_none()
                && self.text(&path)?.is_none_or(is_elsewhere)
            {
                continue;
            }
            files.extend(
                self.file(&path)?
                    .and_then(|file| Some((path, file.facts.clone()?))),
            );
        }
        let symbols = (0..).zip(&files);
        let symbols =
            symbols.flat_map(|(id, (path, facts))| Symbol::all_in(FileId(id), path, facts));
        Ok(choose(address.select(symbols.collect())))
    }

    /// The symbol that `address` names, if there is only one.
    pub(crate) fn find_one(&self, address: Address<'_>) -> Result<Option<CodeVersion>> {
        let only = |symbols: Vec<Symbol<'_>>| match &Symbol::by_overloads(symbols)[..] {
            [group] => Some(Location::of_symbol(
                group[0].path.into(),
                group[0].qualified_name(),
            )),
            _ => None,
        };
        let question = || format!("one {:?} {}", address.path, address.name);
        let location = self.remember(question, || self.find(address, Effort::Thorough, only))?;
        location.map_or(Ok(None), |it| self.code(&it, Extent::Whole))
    }

    /// The files in which `address` may name something, sorted.
    pub(crate) fn files_defining(
        &self,
        address: Address<'_>,
        effort: Effort,
    ) -> Result<Vec<Arc<str>>> {
        let (graph, name) = (&self.indexed.graph, address.last_name());
        let mut today = match effort {
            Effort::Quick => graph.find_address(Address {
                path: None,
                ..address
            }),
            Effort::Thorough => graph.named(name),
        };
        today.retain(|&it| {
            effort == Effort::Thorough
                || !graph.symbol(it).definition.modifiers.has(Modifiers::LOCAL)
        });
        let mut files: Vec<_> = today
            .iter()
            .map(|it| graph.source_file(it.file).path.clone())
            .collect();
        files.dedup();
        let Some(commit) = self.commit() else {
            return Ok(files);
        };
        // Lines that today's file still has, and that name nothing there, named nothing then.
        let has_changed = |path: &Arc<str>, then: &Sightings| {
            let scan = || Sightings::of(&self.indexed.source.read(path).unwrap_or_default());
            let now = self.indexed.scans.today.get_or(path.clone(), scan);
            parts_of(address)
                .take(2)
                .any(|it| !then.are_all_in(&now, it))
                && !self.indexed.is_excluded(path)
        };
        files.truncate(MAX_FILES);
        for tests in [false, true]
            .into_iter()
            .filter(|&tests| !tests || effort == Effort::Thorough)
        {
            let scan = || {
                self.commits()?
                    .scan(self.replaced_files(commit, tests)?)
                    .map(Arc::new)
            };
            let scanned = self
                .indexed
                .scans
                .replaced
                .try_get_or((commit.clone(), tests), scan)?;
            files.extend(scanned.defining(name, has_changed));
        }
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }

    /// Whether the text of a file seems to define `name`, or cannot be read. Nothing is parsed.
    pub(crate) fn may_define(&self, path: &str, name: &str) -> bool {
        let scan = || {
            let Some(text) = self.text(path)? else {
                return Ok(false);
            };
            Ok(text.contains(name) && Sightings::of(&text).has(name))
        };
        self.remember(|| format!("may define {path} {name}"), scan)
            .unwrap_or(true)
    }

    /// The files of `commit` that the indexed revision does not have as they were.
    fn replaced_files(&self, commit: &CommitId, tests: bool) -> Result<Vec<(Arc<str>, BlobId)>> {
        let (indexed, commits) = (&self.indexed, self.commits()?);
        let head = indexed.head().context("there is no commit")?;
        let committed = commits.git.blob_changes(commit, head)?;
        let mut files: Vec<_> = committed
            .iter()
            .filter_map(|it| Some((it.path.clone(), it.old.clone()?)))
            .collect();
        let uncommitted = indexed.changes_since(Some(head))?.into_iter();
        for path in uncommitted.filter_map(|it| it.old) {
            if Language::may_claim(&path)
                && let Some((Some(blob), _)) = self.bytes(&path)?
            {
                files.push((path, blob));
            }
        }
        files.retain(|(path, _)| {
            Language::of_path(path).is_some_and(|it| is_test_path(path, it)) == tests
        });
        Ok(files)
    }
}

/// The words of a qualified name, from the last.
fn parts_of(address: Address<'_>) -> impl Iterator<Item = &str> {
    let words = address
        .name
        .rsplit(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|it| !it.is_empty())
}
