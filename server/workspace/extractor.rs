//! Turns a file's text into a version of it for the graph, through the cache.

use std::sync::Arc;

use super::context::WorkspaceContext;
use super::scanner::Reading;
use crate::files::{ReadError, SOURCE_LIMIT, Source, Text};
use crate::graph::{FactsLoader, SourceFile};
use crate::store::{content_hash, facts_key};
use crate::syntax::{FileFacts, Language, may_have_remarks};

/// What a path holds, as far as the graph cares.
#[derive(Clone)]
pub(super) enum Version {
    Code(Arc<SourceFile>),
    /// Code that cannot be indexed, and why.
    Skipped(Arc<str>),
    /// No file, or one in no supported language.
    NoCode,
}

impl WorkspaceContext {
    /// The version of `path` in any source.
    pub(crate) fn version_in(&self, source: &dyn Source, path: &Arc<str>) -> Version {
        self.version(path, Reading::Keep, || source.read(path))
    }

    /// The version of a file that the walk listed, which needs no check of where its path leads.
    pub(crate) fn version_on_disk(&self, path: &Arc<str>, reading: Reading) -> Version {
        self.version(path, reading, || {
            let disk = self.disk.lock().clone();
            Ok(Text::decode(&disk.read_listed(path, SOURCE_LIMIT)?)?.text)
        })
    }

    fn version(
        &self,
        path: &Arc<str>,
        reading: Reading,
        read: impl FnOnce() -> Result<Arc<str>, ReadError>,
    ) -> Version {
        if !Language::may_claim(path) {
            return Version::NoCode;
        }
        let text = match read() {
            Ok(text) => text,
            Err(ReadError::NotFound) => return Version::NoCode,
            Err(_) if Language::of_path(path).is_none() => return Version::NoCode,
            Err(error) => return Version::Skipped(error.to_string().into()),
        };
        let Some(language) = Language::of_file(path, &text) else {
            return Version::NoCode;
        };
        let hash = content_hash(&text);
        if reading == Reading::Skim && !may_have_remarks(&text) {
            return Version::Code(Arc::new(SourceFile::skimmed(path.clone(), language, hash)));
        }
        match self.store.facts(language, &hash, &text) {
            Ok(facts) => Version::Code(Arc::new(SourceFile::loaded(path.clone(), hash, facts))),
            Err(reason) => Version::Skipped(reason),
        }
    }
}

impl FactsLoader for WorkspaceContext {
    fn load(&self, file: &SourceFile) -> Option<Arc<FileFacts>> {
        let is_pending = file.is_unseen();
        if !is_pending && let Some(facts) = self.store.get(facts_key(file.language, &file.hash)) {
            return Some(Arc::new(facts));
        }
        let current = match self.version_on_disk(&file.path, Reading::Keep) {
            Version::Code(current) => Some(current),
            Version::Skipped(_) | Version::NoCode => None,
        };
        if !is_pending
            && current
                .as_ref()
                .is_none_or(|current| current.hash != file.hash)
        {
            self.changed_since_scan.lock().push(file.path.clone());
        }
        current?.loaded_facts().cloned()
    }
}
