//! Everything known about a workspace at one moment. Never changes, so it is read without locks.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::buffer::BufferView;
use super::context::{Progress, WorkspaceContext};
use super::extractor::Version;
use super::memo::Memos;
use super::scanner::{Reading, Scanner};
use crate::files::{CommitId, Config, Git, NOTE_LIMIT, Side, Source, paths};
use crate::govern::{Governance, GovernanceCache};
use crate::graph::{self, Changes, Graph, Manifests};
use crate::notes::{NoteSet, Settings};
use crate::revision::{Checkout, CommitCache, Commits, IndexedRevision};
use crate::store::Store;
use crate::syntax::FileFacts;

pub(crate) struct Snapshot {
    pub(super) context: Arc<WorkspaceContext>,
    pub(super) checkout: Checkout,
    source: Arc<dyn Source>,
    /// The source files, and the data files that the snapshot before this one needed.
    inherited: Graph,
    graph: OnceLock<Graph>,
    /// The data files that a question needs.
    pub(super) asked_data: Vec<Arc<str>>,
    pub(super) notes: OnceLock<NoteSet>,
    indexed: OnceLock<Arc<IndexedRevision>>,
    governance: OnceLock<Governance>,
    /// The paths of an edit that is only proposed.
    pub(super) proposed: Vec<Arc<str>>,
    skipped: Arc<BTreeMap<Arc<str>, Arc<str>>>,
    pub(super) buffers: Arc<BTreeMap<Arc<str>, BufferView>>,
    pub(super) overruled: Vec<Arc<str>>,
    memos: Memos,
}

impl Scanner {
    pub(super) fn checkout(&self) -> Checkout {
        Checkout {
            disk: self.disk.clone(),
            config: self.config.clone(),
            head: self.git().and_then(|git| git.head()),
            side: Side::WorkTree,
            changes: Arc::default(),
        }
    }
}

/// The scan behind a one-shot snapshot, kept until the answer is out.
#[derive(Default)]
struct UnsavedScan(Mutex<Option<Scanner>>);

impl Snapshot {
    /// Scans the workspace that holds `start`. Call [`Snapshot::save`] once the answer is out.
    pub(crate) fn open(start: &Path) -> Result<Self> {
        Self::open_with(start, Reading::Keep, false, None)
    }

    /// Like [`Snapshot::open`], but never indexes more than a few files; see [`Graph::is_complete`].
    pub(crate) fn open_quickly(start: &Path) -> Result<Self> {
        Self::open_with(start, Reading::Defer, false, None)
    }

    /// `afresh` empties the cache first. `report` hears of progress if reading takes a while.
    pub(crate) fn open_with(
        start: &Path,
        reading: Reading,
        afresh: bool,
        report: Option<&(dyn Fn(Progress) + Sync)>,
    ) -> Result<Self> {
        let context = WorkspaceContext::open(start)?;
        if afresh {
            context.store.clear();
        }
        let mut scanner = Scanner::restore(context.clone(), false);
        scanner.scan();
        scanner.config.require_valid()?;
        context.reporting(report, || scanner.read_pending(reading));
        let snapshot = Self::first(context, &scanner);
        *snapshot.shared::<UnsavedScan>().0.lock() = Some(scanner);
        Ok(snapshot)
    }

    /// A snapshot from [`Snapshot::open_with`], after its pending files have been read too.
    pub(crate) fn after_reading(
        self,
        reading: Reading,
        report: Option<&(dyn Fn(Progress) + Sync)>,
    ) -> Self {
        let scan = self.shared::<UnsavedScan>();
        let mut scanner = scan.0.lock();
        let Some(scanner) = scanner.as_mut() else {
            return self;
        };
        let read = (self.context).reporting(report, || scanner.read_pending(reading));
        if read.is_empty() {
            return self;
        }
        Self {
            notes: self.notes,
            ..Self::first(self.context, scanner)
        }
    }

    /// Writes what was learnt to the cache, for the next command.
    pub(crate) fn save(&self) {
        if let Some(commits) = self.indexed.get().and_then(|it| it.commits.as_ref()) {
            commits.save();
        }
        match self.shared::<UnsavedScan>().0.lock().take() {
            Some(mut scanner) => scanner.save(),
            None => self.store().flush(),
        }
    }

    /// The workspace as the disk has it now, for a command that has written to it.
    pub(crate) fn reopened(&self) -> Result<Self> {
        self.save();
        Self::open(&self.context.start)
    }

    /// The canonical folder that all paths are relative to.
    pub(crate) fn root(&self) -> &Path {
        &self.context.root
    }

    pub(crate) fn config(&self) -> &Config {
        &self.checkout.config
    }

    /// The files of this snapshot. Those on disk are read when asked for.
    pub(crate) fn source(&self) -> &Arc<dyn Source> {
        &self.source
    }

    pub(crate) fn graph(&self) -> &Graph {
        self.graph
            .get_or_init(|| self.with_needed_data(&self.inherited))
    }

    /// The graph for a question about source files alone, for which no note need be read.
    pub(crate) fn source_graph(&self) -> &Graph {
        self.graph.get().unwrap_or(&self.inherited)
    }

    pub(crate) fn notes(&self) -> &NoteSet {
        self.notes.get_or_init(|| {
            NoteSet::load_through(self.store(), &*self.source, &self.note_settings())
        })
    }

    /// Which notes govern which code, and what is wrong.
    pub(crate) fn governance(&self) -> &Governance {
        let cache = || self.shared::<GovernanceCache>();
        (self.governance).get_or_init(|| Governance::new(self.indexed().clone(), &cache()))
    }

    /// Its code and notes, from which any other revision can be reached.
    pub(crate) fn indexed(&self) -> &Arc<IndexedRevision> {
        self.indexed.get_or_init(|| {
            let commits = self.git().map(|git| Commits {
                git: git.clone(),
                store: self.store().clone(),
                cache: self.shared::<CommitCache>(),
                workspace: format!(
                    "{:?}",
                    (
                        paths::relative(git.top(), self.root()),
                        &self.config().exclude
                    )
                ),
            });
            let half_typed = self.unsaved().filter(|path| self.is_half_typed(path));
            Arc::new(IndexedRevision {
                graph: self.graph().clone(),
                notes: self.notes().clone(),
                source: self.source.clone(),
                checkout: self.checkout.clone(),
                overlaid: self.unsaved().chain(&self.proposed).cloned().collect(),
                half_typed: half_typed.cloned().collect(),
                store: self.store().clone(),
                scans: Default::default(),
                commits,
            })
        })
    }

    pub(super) fn note_settings(&self) -> Settings {
        Settings::new(self.root(), &self.config().notes, &self.config().shared)
            .for_repository(|| self.checkout.repository_name())
    }

    pub(crate) fn git(&self) -> Option<&Arc<Git>> {
        self.checkout.git()
    }

    /// Git, for a question that cannot be answered without it.
    pub(crate) fn require_git(&self) -> Result<&Arc<Git>> {
        self.git()
            .with_context(|| format!("{} is not in a git repository", self.root().display()))
    }

    /// The commit that was checked out; for a snapshot of a past commit, that one.
    pub(crate) fn head(&self) -> Option<&CommitId> {
        self.checkout.head.as_ref()
    }

    pub(crate) fn store(&self) -> &Arc<Store> {
        &self.context.store
    }

    /// The source files that are not in the graph, each with the reason.
    pub(crate) fn skipped(&self) -> &BTreeMap<Arc<str>, Arc<str>> {
        &self.skipped
    }

    pub(crate) fn unread(&self) -> graph::Unread<'_> {
        graph::Unread {
            graph: self.graph(),
            source: &**self.source(),
        }
    }

    /// Whether a file at `path` is, or would be, ignored.
    pub(crate) fn is_ignored(&self, path: &str) -> bool {
        self.checkout.disk.hides(path)
    }

    /// The workspace path that a user means: absolute, from the root, or failing that from the
    /// folder they started in. `None` if it is outside. It need not exist.
    pub(crate) fn locate(&self, written: &str) -> Option<String> {
        if Path::new(written).is_absolute() {
            return paths::relative(self.root(), Path::new(written));
        }
        let start = paths::relative(self.root(), &self.context.start).unwrap_or_default();
        let from_start = paths::normalize(&paths::child(&start, written));
        let exists = |path: &String| self.root().join(path).exists();
        let from_root = paths::normalize(written);
        (from_root.clone().filter(exists))
            .or(from_start.clone().filter(exists))
            .or(from_root)
            .or(from_start)
    }

    /// The facts of any text as a file at `path`, through the cache.
    pub(crate) fn facts_of(&self, path: &str, text: &str) -> Option<Arc<FileFacts>> {
        self.indexed().revision().parse(path, text.as_bytes()).facts
    }

    /// The one `T` of this snapshot, made on first use. If `make` uses rayon, do not let that first
    /// use be inside a parallel loop, where it could wait for itself.
    pub(crate) fn memo<T: Send + Sync + 'static>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        self.memos.get_or_init(make)
    }

    /// The one `T` that all snapshots of this workspace share, derived ones included. Key what it
    /// holds by content, such as [`graph::SourceFile::hash`], and drop what is no longer used.
    pub(crate) fn shared<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        self.context.shared.get_or_init(T::default)
    }

    pub(super) fn first(context: Arc<WorkspaceContext>, scanner: &Scanner) -> Self {
        let source: Arc<dyn Source> = scanner.disk.clone();
        let (mut files, mut skipped) = (Vec::new(), BTreeMap::new());
        for (path, version) in scanner.versions() {
            match version {
                Version::Code(file) => files.push(file.clone()),
                Version::Skipped(reason) => drop(skipped.insert(path.clone(), reason.clone())),
                Version::NoCode => {}
            }
        }
        Self {
            inherited: Graph::new(files, manifests(&source), context.clone()),
            graph: OnceLock::new(),
            asked_data: Vec::new(),
            checkout: scanner.checkout(),
            notes: OnceLock::new(),
            indexed: OnceLock::new(),
            governance: OnceLock::new(),
            proposed: Vec::new(),
            skipped: Arc::new(skipped),
            buffers: Arc::default(),
            overruled: Vec::new(),

            memos: Memos::default(),
            context,
            source,
        }
    }

    /// The snapshot of `source`, which differs from this one's only at the paths of `versions`.
    pub(super) fn successor(
        &self,
        checkout: Checkout,
        source: Arc<dyn Source>,
        versions: Vec<(Arc<str>, Version)>,
    ) -> Self {
        let changed: Vec<_> = versions.iter().map(|(path, _)| path.clone()).collect();
        let mut skipped = self.skipped.clone();
        let (graph, mut changes) = (self.source_graph(), Changes::default());
        for (path, version) in versions {
            if let Version::Skipped(reason) = &version {
                Arc::make_mut(&mut skipped).insert(path.clone(), reason.clone());
            } else if skipped.contains_key(&path) {
                Arc::make_mut(&mut skipped).remove(&path);
            }
            let old = graph.file(&path).map(|file| graph.source_file(file));
            let data = old.and_then(|_| self.read_data(&*source, &path));
            let version = data.map_or(version, Version::Code);
            match version {
                Version::Code(file)
                    if old.is_some_and(|old| old.hash == file.hash && old.summary.is_some()) => {}
                Version::Code(file) => changes.written.push(file),
                Version::Skipped(_) | Version::NoCode => changes.removed.extend(old.map(|_| path)),
            }
        }
        changes.manifests = changed
            .iter()
            .any(|path| graph::is_manifest(path))
            .then(|| manifests(&source));
        let is_same =
            changes.written.is_empty() && changes.removed.is_empty() && changes.manifests.is_none();
        let notes = self
            .notes
            .get()
            .filter(|_| *checkout.config == *self.config())
            .filter(|it| {
                !it.layout().has_shared()
                    || checkout.repository_name() == self.checkout.repository_name()
            });
        let notes = notes.map(|notes| notes.updated(&*source, changed.iter().map(|path| &**path)));
        Self {
            context: self.context.clone(),
            inherited: if is_same {
                graph.clone()
            } else {
                graph.update(changes)
            },
            graph: OnceLock::new(),
            asked_data: Vec::new(),
            notes: notes.map_or_else(OnceLock::new, OnceLock::from),
            buffers: self.buffers.clone(),
            indexed: OnceLock::new(),
            governance: OnceLock::new(),
            proposed: self.proposed.clone(),
            overruled: self.overruled.clone(),
            memos: Memos::default(),
            checkout,
            source,
            skipped,
        }
    }

    /// Lets each unsaved note whose header is half-typed say what it did in `earlier`.
    pub(super) fn keep_last_good_notes(&mut self, earlier: &Self) {
        let unsaved: Vec<_> = self.unsaved().cloned().collect();
        if let Some((notes, earlier)) = self.notes.get_mut().zip(earlier.notes.get()) {
            for path in unsaved {
                notes.keep_last_good(&path, earlier);
            }
        }
    }

    /// Reads every note again, for a change that came with no path.
    pub(super) fn reload_notes(&mut self) {
        if let Some(notes) = self.notes.take() {
            self.notes = notes.reloaded(&*self.source, &self.note_settings()).into();
        }
    }
}

fn manifests(source: &Arc<dyn Source>) -> Manifests {
    let paths = source
        .list()
        .iter()
        .filter(|path| graph::is_manifest(path))
        .cloned()
        .collect();
    let source = source.clone();
    let read = move |path: &str| {
        Some(
            source
                .read_even_ignored(path, NOTE_LIMIT)
                .ok()?
                .text
                .to_string(),
        )
    };
    Manifests {
        paths,
        read: Arc::new(read),
    }
}
