//! The files that a graph is built from, whose facts load when first needed.

use std::sync::{Arc, OnceLock};

use super::table::Table;
use crate::syntax::{FileFacts, Language, Summary};

/// Gives a file's facts when they are first needed. `None` reads as an empty file.
pub(crate) trait FactsLoader: Send + Sync {
    fn load(&self, file: &SourceFile) -> Option<Arc<FileFacts>>;
}

/// One version of a source file, shared by every graph that has that version.
pub(crate) struct SourceFile {
    pub path: Arc<str>,
    pub language: Language,
    /// The blake3 of the content; zero until the file has been read or skimmed.
    pub hash: [u8; 32],
    /// `None` while the file is pending: imports reach it, but searches by name do not.
    pub summary: Option<Arc<Summary>>,
    facts: OnceLock<Arc<FileFacts>>,
    table: OnceLock<Table>,
    interface: OnceLock<u64>,
}

impl SourceFile {
    pub(crate) fn loaded(path: Arc<str>, hash: [u8; 32], facts: Arc<FileFacts>) -> Self {
        let known = Self::summarised(path, facts.language, hash, Arc::new(Summary::of(&facts)));
        Self {
            facts: facts.into(),
            ..known
        }
    }

    /// A file whose facts are in the cache.
    pub(crate) fn summarised(
        path: Arc<str>,
        language: Language,
        hash: [u8; 32],
        summary: Arc<Summary>,
    ) -> Self {
        Self {
            hash,
            summary: Some(summary),
            ..Self::pending(path, language)
        }
    }

    /// A pending file of which only this is known: its hash, and that it has no remarks.
    pub(crate) fn skimmed(path: Arc<str>, language: Language, hash: [u8; 32]) -> Self {
        Self {
            hash,
            ..Self::pending(path, language)
        }
    }

    /// Whether it has been neither indexed nor skimmed.
    pub(crate) fn is_unseen(&self) -> bool {
        self.hash == [0; 32]
    }

    /// False only if its facts are known to have no remarks, so that they need not be loaded.
    pub(crate) fn may_have_remarks(&self) -> bool {
        (self.summary.as_ref()).map_or(self.is_unseen(), |it| it.has_remarks)
    }

    /// A file that has not been read yet.
    pub(crate) fn pending(path: Arc<str>, language: Language) -> Self {
        let (facts, table, interface) = Default::default();
        Self {
            path,
            language,
            hash: [0; 32],
            summary: None,
            facts,
            table,
            interface,
        }
    }

    /// The facts, if they are in memory.
    pub(crate) fn loaded_facts(&self) -> Option<&Arc<FileFacts>> {
        self.facts.get()
    }

    pub(super) fn facts(&self, loader: &dyn FactsLoader) -> &Arc<FileFacts> {
        self.facts.get_or_init(|| {
            loader
                .load(self)
                .unwrap_or_else(|| Arc::new(FileFacts::empty(self.language)))
        })
    }

    pub(super) fn table(&self, loader: &dyn FactsLoader) -> &Table {
        self.table.get_or_init(|| Table::of(self.facts(loader)))
    }

    /// Whether other files are known to see the same in both versions.
    pub(super) fn looks_like(&self, other: &SourceFile) -> bool {
        let interface = |file: &SourceFile| {
            file.loaded_facts()
                .map(|facts| *file.interface.get_or_init(|| facts.interface()))
        };
        interface(self).is_some_and(|own| interface(other) == Some(own))
    }
}

/// Gives the text of module configuration, such as `tsconfig.json`, by path from the root. The
/// path may name an ignored file, or none.
pub(crate) type ManifestReader = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Manifests {
    /// Every listed file for which [`is_manifest`](super::is_manifest) holds.
    pub paths: Vec<Arc<str>>,
    pub read: ManifestReader,
}

/// What differs between a graph and its successor.
#[derive(Default)]
pub(crate) struct Changes {
    /// New files, and new versions of files.
    pub written: Vec<Arc<SourceFile>>,
    pub removed: Vec<Arc<str>>,
    /// All manifests, if any was added, changed or removed.
    pub manifests: Option<Manifests>,
    /// The loader for the successor, if it reads from another source.
    pub loader: Option<Arc<dyn FactsLoader>>,
}
