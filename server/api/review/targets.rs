//! The files, folders and symbols that a review is asked about.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::api::{lookup, some_of};
use crate::files::{ReadError, paths};
use crate::graph::{Graph, SymbolId};
use crate::revision::FileChange;
use crate::syntax::{Language, Modifiers};
use crate::workspace::Snapshot;

/// The most symbols of one name that are reviewed together.
const CANDIDATES: usize = 5;

#[derive(Default)]
pub(crate) struct Targets {
    pub files: Vec<Arc<str>>,
    pub symbols: Vec<SymbolId>,
}

impl Targets {
    /// Reads each target as a file, a folder or else a symbol. `is_changed` knows removed files.
    pub(crate) fn resolve(
        snapshot: &Snapshot,
        written: &[String],
        is_changed: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let mut targets = Self::default();
        let listed = snapshot.source().list();
        for target in written {
            ensure!(
                !target.trim().is_empty(),
                "a target is empty; write a path or a symbol"
            );
            let path = snapshot
                .locate(target)
                .with_context(|| format!("{target}: {}", ReadError::Outside));
            if let Ok(path) = &path
                && (snapshot.source().contains(path) || (path.contains('.') && is_changed(path)))
            {
                targets.files.push(path.as_str().into());
                continue;
            }
            let inside = listed.iter().filter(|file| {
                path.as_ref()
                    .is_ok_and(|folder| paths::is_under(file, folder))
            });
            let inside: Vec<_> = inside.cloned().collect();
            // A word that names both a folder and a symbol, such as `checkout`, means both.
            let has_symbols = !lookup::candidates(snapshot, target).is_empty();
            if has_symbols || (inside.is_empty() && !looks_like_path(target)) {
                targets
                    .symbols
                    .extend(lookup::at_most(snapshot, target, CANDIDATES)?.concat());
            } else if inside.is_empty() {
                targets.files.push(future_file(snapshot, path?)?);
            }
            targets.files.extend(inside);
        }
        Ok(Self::new(snapshot.graph(), targets.files, targets.symbols))
    }

    /// A file stands for its symbols too, and a type for its members.
    pub(crate) fn new(graph: &Graph, mut files: Vec<Arc<str>>, mut symbols: Vec<SymbolId>) -> Self {
        files.sort();
        files.dedup();
        let types = symbols
            .iter()
            .filter(|&&it| graph.symbol(it).kind().is_type());
        let members: Vec<_> = types.flat_map(|&it| graph.members(it)).collect();
        let in_files = (files.iter().filter_map(|path| graph.file(path)))
            .flat_map(|file| graph.symbols(file))
            .filter(|it| !it.definition.modifiers.has(Modifiers::LOCAL))
            .map(|it| it.id);
        symbols.extend(in_files.chain(members));
        symbols.sort_unstable();
        symbols.dedup();
        Self { files, symbols }
    }

    /// The named files and those of the named symbols, sorted.
    pub(crate) fn paths(&self, snapshot: &Snapshot) -> Vec<Arc<str>> {
        let of_symbols = self
            .symbols
            .iter()
            .map(|it| &snapshot.graph().source_file(it.file).path);
        let mut paths: Vec<_> = self.files.iter().chain(of_symbols).cloned().collect();
        paths.sort();
        paths.dedup();
        paths
    }

    pub(crate) fn has_file(&self, path: &Arc<str>) -> bool {
        self.files.binary_search(path).is_ok()
    }

    /// The part of `changes` that lies in these targets.
    pub(crate) fn narrow(
        &self,
        snapshot: &Snapshot,
        mut changes: Vec<FileChange>,
    ) -> Vec<FileChange> {
        let graph = snapshot.graph();
        let is_named = |symbol| {
            let mut outward = std::iter::successors(symbol, |&it| graph.symbol(it).parent());
            outward.any(|it| self.symbols.binary_search(&it).is_ok())
        };
        changes.retain_mut(|file| {
            if !self.has_file(&file.path) {
                file.symbols.retain(|it| is_named(it.symbol));
                file.top_level_changed = false;
            }
            self.has_file(&file.path) || !file.symbols.is_empty()
        });
        changes
    }
}

fn looks_like_path(target: &str) -> bool {
    let is_source = Language::of_path(target).is_some();
    (target.contains('/') || is_source) && !target.contains(['#', ':'])
}

/// A file yet to be written, if a note is waiting to govern it; else the path is a slip.
fn future_file(snapshot: &Snapshot, path: String) -> Result<Arc<str>> {
    let listed = snapshot.source().list();
    let distance = |file: &str| strsim::damerau_levenshtein(file, &path);
    let namesake = listed.iter().find(|it| it.ends_with(&format!("/{path}")));
    let near = listed
        .iter()
        .filter(|it| it.len().abs_diff(path.len()) <= 2 && distance(it) <= 2);
    if let Some(meant) = namesake.or_else(|| near.min_by_key(|it| distance(it))) {
        bail!("{path}: {}; the nearest is {meant}", ReadError::NotFound);
    }
    let is_awaited = !snapshot.is_ignored(&path)
        && !snapshot
            .governance()
            .anchors
            .governing_file(&path)
            .is_empty();
    ensure!(is_awaited, "{path}: {}", ReadError::NotFound);
    Ok(path.into())
}

/// The targets as written, but from the root where they are absolute.
pub(super) fn named_in_words(snapshot: &Snapshot, targets: &[String]) -> String {
    let shown = |target: &String| match snapshot.locate(target) {
        Some(path) if path.is_empty() => "the workspace".to_owned(),
        Some(path) if Path::new(target).is_absolute() => path,
        _ => target.clone(),
    };
    some_of(&targets.iter().map(shown).collect::<Vec<_>>(), 3)
}
