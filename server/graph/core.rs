//! The code graph of one snapshot, and how one graph follows from another.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::frameworks::Linked;
use super::hierarchy::Hierarchy;
use super::index::{FileIds, KeyIndex};
use super::links::Links;
use super::modules::Layout;
use super::table::Table;
use super::{Changes, FactsLoader, FileId, Manifests, SourceFile};
use crate::syntax::{FileFacts, Key, Language, Name};

/// Immutable and cheap to clone. Edges are resolved when first asked for, and remembered.
#[derive(Clone)]
pub(crate) struct Graph(Arc<Inner>);

struct Inner {
    /// In path order.
    files: Vec<Arc<SourceFile>>,
    pending: usize,
    loader: Arc<dyn FactsLoader>,
    layout: Arc<Layout>,
    definitions: KeyIndex,
    uses: KeyIndex,
    links: Vec<Mutex<Option<Arc<Links>>>>,
    hierarchy: Arc<Hierarchy>,
    linked: Linked,
}

impl Graph {
    pub(crate) fn new(
        mut files: Vec<Arc<SourceFile>>,
        manifests: Manifests,
        loader: Arc<dyn FactsLoader>,
    ) -> Self {
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Self(Arc::new(Inner {
            pending: files.iter().filter(|file| file.summary.is_none()).count(),
            loader,
            layout: Arc::new(Layout::new(
                files.iter().map(|file| file.path.clone()).collect(),
                manifests,
            )),
            definitions: KeyIndex::new(|summary| &summary.defines),
            uses: KeyIndex::new(|summary| &summary.uses),
            links: files.iter().map(|_| Mutex::default()).collect(),
            hierarchy: Arc::default(),
            linked: Linked::default(),
            files,
        }))
    }

    /// The graph after some changes, keeping every resolved edge that they cannot affect.
    pub(crate) fn update(&self, changes: Changes) -> Self {
        let loader = changes.loader.unwrap_or_else(|| self.0.loader.clone());
        let ids: Option<Vec<FileId>> = changes
            .written
            .iter()
            .map(|new| {
                self.file(&new.path)
                    .filter(|&old| self.source_file(old).language == new.language)
            })
            .collect();
        let keeps_layout = changes.manifests.is_none()
            && changes.removed.iter().all(|path| self.file(path).is_none());
        if let Some(ids) = ids.filter(|_| keeps_layout) {
            return self.with_versions(&ids, changes.written, loader);
        }
        // Any import may now lead elsewhere. Nothing is resolved again until it is asked for.
        let mut files: BTreeMap<Arc<str>, Arc<SourceFile>> = self
            .0
            .files
            .iter()
            .map(|it| (it.path.clone(), it.clone()))
            .collect();
        for path in &changes.removed {
            files.remove(path);
        }
        files.extend(
            changes
                .written
                .into_iter()
                .map(|file| (file.path.clone(), file)),
        );
        let manifests = changes
            .manifests
            .unwrap_or_else(|| self.0.layout.manifests.clone());
        Self::new(files.into_values().collect(), manifests, loader)
    }

    fn with_versions(
        &self,
        ids: &[FileId],
        versions: Vec<Arc<SourceFile>>,
        loader: Arc<dyn FactsLoader>,
    ) -> Self {
        let mut files = self.0.files.clone();
        let mut links: Vec<Option<Arc<Links>>> =
            self.0.links.iter().map(|it| it.lock().clone()).collect();
        let (mut pending, mut reshaped, mut keys) =
            (self.0.pending, FxHashSet::default(), FxHashSet::default());
        for (&id, new) in ids.iter().zip(versions) {
            let old = std::mem::replace(&mut files[id.0 as usize], new.clone());
            links[id.0 as usize] = None;
            pending =
                pending + usize::from(new.summary.is_none()) - usize::from(old.summary.is_none());
            if !old.looks_like(&new) {
                reshaped.insert(id);
            }
            keys.extend(keys_only_in(&old, &new).chain(keys_only_in(&new, &old)));
        }
        let is_same_outside = reshaped.is_empty() && keys.is_empty();
        if !is_same_outside {
            links
                .iter_mut()
                .for_each(|it| _ = it.take_if(|links| links.depends_on(&reshaped, &keys)));
        }
        let edited: Vec<_> = ids.iter().map(|it| &*files[it.0 as usize]).collect();
        let linked = is_same_outside.then(|| self.0.linked.after(&edited));
        Self(Arc::new(Inner {
            linked: linked.unwrap_or_default(),
            files,
            pending,
            loader,
            layout: self.0.layout.clone(),
            definitions: self.0.definitions.after(ids),
            uses: self.0.uses.after(ids),
            links: links.into_iter().map(Mutex::new).collect(),
            hierarchy: if is_same_outside {
                self.0.hierarchy.clone()
            } else {
                Arc::default()
            },
        }))
    }

    /// False while some files are pending.
    pub(crate) fn is_complete(&self) -> bool {
        self.0.pending == 0
    }

    /// In path order.
    pub(crate) fn files(&self) -> impl ExactSizeIterator<Item = FileId> + use<> {
        (0..self.0.files.len() as u32).map(FileId)
    }

    pub(crate) fn file(&self, path: &str) -> Option<FileId> {
        self.0.layout.file(path)
    }

    pub(crate) fn source_file(&self, file: FileId) -> &Arc<SourceFile> {
        &self.0.files[file.0 as usize]
    }

    pub(crate) fn path(&self, file: FileId) -> &str {
        &self.source_file(file).path
    }

    pub(crate) fn facts(&self, file: FileId) -> &Arc<FileFacts> {
        self.source_file(file).facts(&*self.0.loader)
    }

    pub(super) fn table(&self, file: FileId) -> &Table {
        self.source_file(file).table(&*self.0.loader)
    }

    pub(super) fn files_defining(&self, key: Key) -> FileIds {
        self.0.definitions.files(&self.0.files, key)
    }

    /// The languages of [`Self::files_defining`], one by one.
    pub(super) fn languages_defining(&self, key: Key) -> impl Iterator<Item = Language> {
        let files = self.0.definitions.find(&self.0.files, key);
        files.map(|file| self.source_file(file).language)
    }

    pub(super) fn files_using(&self, key: Key) -> FileIds {
        self.0.uses.files(&self.0.files, key)
    }

    /// How many files use a name, whatever they mean by it.
    pub(crate) fn count_users(&self, name: Name) -> usize {
        self.files_using(Key::name(name)).len()
    }

    /// The files with an import that has the last part of this path.
    pub(crate) fn files_that_may_import(&self, path: &str) -> impl Iterator<Item = FileId> {
        let last = Key::path_parts(path).last();
        last.into_iter().flat_map(|key| self.files_using(key))
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.0.layout
    }

    pub(super) fn links(&self, file: FileId) -> &Mutex<Option<Arc<Links>>> {
        &self.0.links[file.0 as usize]
    }

    pub(super) fn linked(&self) -> &Linked {
        &self.0.linked
    }

    pub(super) fn hierarchy(&self) -> &Hierarchy {
        &self.0.hierarchy
    }
}

fn keys_only_in<'a>(file: &'a SourceFile, other: &'a SourceFile) -> impl Iterator<Item = Key> + 'a {
    let keys = file
        .summary
        .iter()
        .flat_map(|summary| summary.defines.iter());
    keys.filter(|&key| {
        other
            .summary
            .as_ref()
            .is_none_or(|summary| !summary.defines.has(key))
    })
}
