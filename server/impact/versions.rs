//! The two sides of a diff, and the way from a place in the old code to its place today.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::paths;
use crate::graph::{Edge, FileId, Graph, SymbolId};
use crate::revision::{Diff, FileChange, OldSymbol};
use crate::store::MemoryCache;
use crate::syntax::Span;

pub(super) struct Versions<'a> {
    pub after: &'a Graph,
    diff: &'a Diff,
    /// Every file that differs, whichever of them are being judged.
    all: &'a [FileChange],
    by_old_path: FxHashMap<&'a str, &'a FileChange>,
    by_path: FxHashMap<&'a str, &'a FileChange>,
    /// The last parts of the names of the symbols that came, and of those that went.
    added: FxHashSet<&'a str>,
    removed: FxHashSet<&'a str>,
    /// By whether it is the old one, and the path.
    texts: MemoryCache<(bool, String), Option<Arc<str>>>,
}

impl<'a> Versions<'a> {
    pub(super) fn of(diff: &'a Diff) -> Result<Self> {
        let all = diff.files()?;
        let last = |name: &'a String| name.rsplit('.').next().unwrap_or(name);
        let changes = || {
            all.iter().flat_map(|it| &it.symbols).filter(|it| {
                it.symbol.is_none() || it.old.as_ref().is_none_or(|old| old.name != it.name)
            })
        };
        Ok(Self {
            after: &diff.new.graph,
            diff,
            all,
            by_old_path: all
                .iter()
                .filter_map(|it| Some((it.old_path.as_deref()?, it)))
                .collect(),
            by_path: all.iter().map(|it| (&*it.path, it)).collect(),
            added: changes()
                .filter(|it| it.symbol.is_some())
                .map(|it| last(&it.name))
                .collect(),
            removed: changes()
                .filter_map(|it| Some(last(&it.old.as_ref()?.name)))
                .collect(),
            texts: MemoryCache::default(),
        })
    }

    pub(super) fn before(&self) -> &'a Graph {
        self.diff.old_graph(self.all)
    }

    pub(super) fn old_text(&self, path: &str) -> Option<Arc<str>> {
        self.texts.get_or((true, path.to_owned()), || {
            self.diff.old.text(path).ok().flatten()
        })
    }

    pub(super) fn new_text(&self, path: &str) -> Option<Arc<str>> {
        self.texts.get_or((false, path.to_owned()), || {
            self.diff.new.source.read(path).ok()
        })
    }

    /// Whether the old graph has another version of the file at an old path.
    pub(super) fn is_restored(&self, old_path: &str) -> bool {
        self.by_old_path.contains_key(old_path)
    }

    /// Whether a path is new. The old graph has such a file too, but it is no old code.
    pub(super) fn is_added(&self, path: &str) -> bool {
        self.by_path.contains_key(path) && !self.is_restored(path)
    }

    pub(super) fn has_added(&self, name: &str) -> bool {
        self.added.contains(name)
    }

    pub(super) fn has_removed(&self, name: &str) -> bool {
        self.removed.contains(name)
    }

    pub(super) fn old_id(&self, old: &OldSymbol) -> Option<SymbolId> {
        let file = self
            .is_restored(&old.path)
            .then(|| self.before().file(&old.path))??;
        Some(SymbolId {
            file,
            index: old.index,
        })
    }

    /// A file of today's graph in the old one.
    pub(super) fn old_file(&self, file: FileId) -> Option<FileId> {
        let path = self.after.path(file);
        let old_path = self.by_path.get(path).and_then(|it| it.old_path.as_deref());
        self.before().file(old_path.unwrap_or(path))
    }

    /// A file of the old graph in today's.
    pub(super) fn file_today(&self, old: FileId) -> Option<FileId> {
        let path = self.before().path(old);
        self.after
            .file(self.by_old_path.get(path).map_or(path, |it| &it.path))
    }

    /// An old edge with its start moved to today's graph. Its target stays in the old one.
    pub(super) fn edge_today(&self, old: &Edge, file: FileId, span: Span) -> Edge {
        Edge {
            file,
            span,
            line: self.after.facts(file).line(span.start),
            from: self.after.symbol_at(file, span.start),
            ..*old
        }
    }

    /// The nearest folder above a path that holds a file with one of these endings.
    pub(super) fn folder_with<'p>(&self, path: &'p str, endings: &[String]) -> Option<&'p str> {
        let files = self.diff.new.source.list();
        let marks = files
            .iter()
            .filter(|file| endings.iter().any(|it| file.ends_with(it)));
        let folders: FxHashSet<_> = marks.map(|it| paths::parent(it)).collect();
        paths::folders_above(path).find(|it| folders.contains(it))
    }
}
