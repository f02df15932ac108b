//! One snapshot's view of what governs what.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::anchors::catalog::{Catalog, EntryId};
use super::anchors::governing::Links;
use super::drift::record::Record;
use super::history::past::Definers;
use super::memo::{Shared, Table};
use super::{Anchor, Citation, FileChange, Finding, Memo};
use crate::files::{BlobId, Change, CommitId, Git, Side, Source};
use crate::graph::{FileId, Graph, SymbolId};
use crate::notes::{Note, NoteSet};
use crate::store::Store;
use crate::syntax::{FileFacts, Name};

/// Everything that the answers depend on, review records aside: those are read from `source`.
#[derive(Clone)]
pub(crate) struct Inputs {
    /// Canonical.
    pub root: PathBuf,
    pub graph: Graph,
    pub notes: NoteSet,
    pub source: Arc<dyn Source>,
    pub git: Option<Arc<Git>>,
    /// HEAD, or the commit that `source` shows; `None` with no git or no commit.
    pub head: Option<CommitId>,
    /// What `source` shows under its overlay.
    pub side: Side,
    /// The paths that open buffers or a proposed edit replace.
    pub overlaid: Vec<Arc<str>>,
    /// The buffers for which `source` gives the last text that parsed, not what the editor has.
    pub half_typed: Vec<Arc<str>>,
    pub memo: Arc<Memo>,
    pub host: Arc<dyn Host>,
}

/// What the workspace already keeps, and shares.
pub(crate) trait Host: Send + Sync {
    fn store(&self) -> &Store;
    /// The patterns by which the config leaves files out.
    fn exclusions(&self) -> &[String];
    /// Whether a file at `path` is left out even if git tracks it.
    fn is_ignored(&self, path: &str) -> bool;
    /// The facts of any text as a file at `path`, through the cache.
    fn facts_of(&self, path: &str, text: &str) -> Option<Arc<FileFacts>>;
    /// The paths that mark a folder as someone else's, and are or hold a file added since `base`.
    fn added_markers(&self, base: &CommitId) -> Vec<String>;
    /// What git says differs between `base` and the disk, asked once for each state of the disk.
    fn disk_changes(&self, base: Option<&CommitId>) -> anyhow::Result<Vec<Change>>;
}

/// Costs nothing to make; each answer is worked out when first asked for, and remembered.
pub(crate) struct Governance {
    pub(super) inputs: Inputs,
    pub(super) known: Known,
}

/// The answers given so far.
#[derive(Default)]
pub(super) struct Known {
    catalog: OnceLock<Arc<Catalog>>,
    pub anchors: Table<EntryId, Option<Arc<Anchor>>>,
    pub lost: OnceLock<Vec<EntryId>>,
    pub folded_names: OnceLock<Vec<(FileId, Arc<[Name]>)>>,
    pub links: Table<String, Arc<Links>>,
    pub records: Table<String, Arc<Record>>,
    pub moved_notes: Table<String, Option<Arc<str>>>,
    pub record_files: OnceLock<Vec<Arc<str>>>,
    pub file_changes: Table<String, Option<Arc<FileChange>>>,
    pub changes: Table<Option<CommitId>, Arc<[FileChange]>>,
    pub citations: OnceLock<Vec<Citation>>,
    pub findings: OnceLock<Vec<Finding>>,
    pub is_shallow: OnceLock<bool>,
    pub definers: Table<CommitId, Shared<Result<Definers, String>>, 64>,
    pub defined_names: Table<BlobId, Arc<[(Name, u8)]>>,
}

impl Governance {
    pub(crate) fn new(inputs: Inputs) -> Self {
        let known = Known::default();
        Self { inputs, known }
    }

    pub(crate) fn head(&self) -> Option<&CommitId> {
        self.inputs.head.as_ref()
    }

    pub(super) fn graph(&self) -> &Graph {
        &self.inputs.graph
    }

    pub(super) fn notes(&self) -> &NoteSet {
        &self.inputs.notes
    }

    pub(super) fn source(&self) -> &dyn Source {
        &*self.inputs.source
    }

    pub(super) fn memo(&self) -> &Memo {
        &self.inputs.memo
    }

    pub(super) fn git(&self) -> Option<&Git> {
        self.inputs.git.as_deref()
    }

    pub(super) fn catalog(&self) -> &Catalog {
        let build = || self.memo().catalog(self.notes(), self.source().list());
        self.known.catalog.get_or_init(build)
    }

    /// The files that differ between `base` and what the source shows under its overlay.
    pub(super) fn git_changes(&self, base: Option<&CommitId>) -> anyhow::Result<Vec<Change>> {
        match (self.git(), &self.inputs.side) {
            (None, _) => Ok(Vec::new()),
            (Some(_), Side::WorkTree) => self.inputs.host.disk_changes(base),
            (Some(git), side) => git.changes(base, side),
        }
    }

    /// The shortest name that means this note alone in the file `from`.
    pub(super) fn short_name(&self, note: &Note, from: &str) -> String {
        let is_unique = |name: &String| {
            self.notes()
                .resolve(name, from)
                .found()
                .is_some_and(|it| it.key == note.key)
        };
        let names = [note.id.clone(), note.label()]
            .into_iter()
            .filter(is_unique);
        names
            .min_by_key(String::len)
            .unwrap_or_else(|| note.key.clone())
    }

    /// A symbol, the definitions around it and the types that those are members of.
    pub(super) fn enclosing(&self, symbol: SymbolId) -> impl Iterator<Item = SymbolId> + '_ {
        let graph = self.graph();
        let outer = |&inner: &SymbolId| graph.owner(inner).or_else(|| graph.symbol(inner).parent());
        // A type can be extended from inside one of its own methods, which closes a loop.
        std::iter::successors(Some(symbol), outer).take(32)
    }
}
