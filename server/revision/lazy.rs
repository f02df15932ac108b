//! Reads files and symbols from any revision in the same way.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use regex::{NoExpand, Regex};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{CodeVersion, Commits, Extent, FileVersion, IndexedRevision, Location};
use crate::files::{BlobId, Change, CommitId, ReadError, SOURCE_LIMIT, Text, paths};
use crate::store::content_hash;
use crate::syntax::{Language, extract};

#[derive(Clone)]
pub(crate) struct Revision {
    /// It has the facts of the files that are still as they were, and the way to git.
    pub(super) indexed: Arc<IndexedRevision>,
    content: Content,
}

#[derive(Clone, PartialEq)]
enum Content {
    Indexed,
    Commit(CommitId),
    /// The one file of which a review record names the text.
    Blob(BlobId),
    /// What there was before the first commit.
    Empty,
}

impl IndexedRevision {
    pub(crate) fn revision(self: &Arc<Self>) -> Revision {
        Revision {
            indexed: self.clone(),
            content: Content::Indexed,
        }
    }
}

impl Revision {
    /// Another commit of the same repository; `None` is the empty revision.
    pub(crate) fn at(&self, commit: Option<&CommitId>) -> Self {
        self.with(commit.cloned().map_or(Content::Empty, Content::Commit))
    }

    /// A revision in which whichever file is asked for has this text.
    pub(crate) fn of_blob(&self, blob: &BlobId) -> Self {
        self.with(Content::Blob(blob.clone()))
    }

    pub(crate) fn commit(&self) -> Option<&CommitId> {
        match &self.content {
            Content::Commit(commit) => Some(commit),
            _ => None,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.content == Content::Empty
    }

    /// The answer to a question about this revision. For a commit, it is worked out only once.
    pub(crate) fn remember<T: Serialize + DeserializeOwned>(
        &self,
        question: impl FnOnce() -> String,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        match &self.content {
            Content::Commit(id) | Content::Blob(id) => {
                self.commits()?.remember(id, &question(), work)
            }
            Content::Indexed | Content::Empty => work(),
        }
    }

    /// False only if there is surely no file at `path`.
    pub(crate) fn may_have(&self, path: &str) -> bool {
        let look = || Ok(self.bytes(path)?.is_some());
        self.remember(|| format!("has {path}"), look)
            .unwrap_or(true)
    }

    /// Fails if git should have the file at `path` but cannot give it, as in a partial clone.
    pub(crate) fn require_readable(&self, path: &str) -> Result<()> {
        let (Some(commit), Err(error)) = (self.commit(), self.file(path)) else {
            return Ok(());
        };
        match self.commits()?.git.blob_at(commit, path, SOURCE_LIMIT) {
            Err(ReadError::TooLarge { .. }) => Ok(()),
            _ => Err(error),
        }
    }

    pub(crate) fn text(&self, path: &str) -> Result<Option<Arc<str>>> {
        let decode = |(_, bytes): (_, Vec<u8>)| Ok(Text::decode(&bytes)?.text);
        self.bytes(path)?.map(decode).transpose()
    }

    pub(crate) fn file(&self, path: &str) -> Result<Option<Arc<FileVersion>>> {
        let read = || {
            let version = |(blob, bytes): (_, Vec<u8>)| {
                let version = self.parse(path, &bytes);
                Arc::new(FileVersion { blob, ..version })
            };
            Ok(self.bytes(path)?.map(version))
        };
        let graph = &self.indexed.graph;
        match (&self.content, graph.file(path)) {
            (Content::Indexed, Some(file)) => Ok(Some(Arc::new(FileVersion::of_facts(
                graph.facts(file).clone(),
            )))),
            (Content::Commit(id) | Content::Blob(id), _) => {
                (self.commits()?.cache.files).try_get_or((id.clone(), path.into()), read)
            }
            _ => read(),
        }
    }

    /// [`Self::file`], but a data file that no note looks into is compared as text, and never parsed.
    pub(crate) fn file_to_compare(&self, path: &str) -> Result<Option<Arc<FileVersion>>> {
        if Language::of_data(path).is_none() || self.indexed.graph.file(path).is_some() {
            return self.file(path);
        }
        Ok(self
            .bytes(path)?
            .map(|(_, bytes)| Arc::new(FileVersion::of_bytes(&bytes))))
    }

    pub(crate) fn code(&self, location: &Location, extent: Extent) -> Result<Option<CodeVersion>> {
        self.remember(
            || format!("code {extent:?} {location:?}"),
            || Ok((self.file(&location.path)?).and_then(|file| file.code(location, extent))),
        )
    }

    /// The files at or under a path, sorted.
    pub(crate) fn files_under(&self, path: &str) -> Result<Vec<Arc<str>>> {
        let mut files = match &self.content {
            Content::Indexed => self.indexed.source.list().to_vec(),
            Content::Commit(commit) => {
                let folder = if path.is_empty() { "." } else { path };
                let files = self.commits()?.git.files_under(commit, folder)?;
                files.into_keys().collect()
            }
            Content::Blob(_) | Content::Empty => Vec::new(),
        };
        files.retain(|file| path.is_empty() || paths::is_within(file, path));
        files.sort_unstable();
        Ok(files)
    }

    /// Where a file of this revision is in the indexed one, if git can follow it there.
    pub(crate) fn renamed(&self, path: &Arc<str>) -> Result<Option<Arc<str>>> {
        let follow = |changes: &[Change], path: Arc<str>| {
            let mut renames = changes.iter().filter_map(|it| it.rename());
            renames
                .find(|it| *it.0 == path)
                .map_or(path.clone(), |it| it.1.clone())
        };
        let (indexed, mut path) = (&self.indexed, path.clone());
        if let Some((commit, head)) = self.commit().zip(indexed.head()) {
            path = follow(&self.commits()?.renames(commit, head)?, path);
        }
        if !indexed.source.contains(&path) {
            path = follow(&indexed.changes_since(indexed.head())?, path);
        }
        Ok(indexed.source.contains(&path).then_some(path))
    }

    /// Whether two versions are the same code, but for its name wherever that is written. A
    /// recursive function repeats its name, and so does a class with constructors.
    pub(crate) fn is_same_code(
        &self,
        old: &CodeVersion,
        new: &CodeVersion,
        extent: Extent,
    ) -> bool {
        let renamed = || {
            let (old_name, path) = (old.location.last_name()?, &old.location.path);
            let new_name = new.location.last_name().filter(|it| *it != old_name)?;
            let text = self.of_blob(old.blob.as_ref()?).text(path).ok()??;
            let word = Regex::new(&format!(r"(?-u:\b){}(?-u:\b)", regex::escape(old_name))).ok()?;
            let text = word.replace_all(&text, NoExpand(new_name));
            let facts = extract(Language::of_file(path, &text)?, &text).ok()?;
            FileVersion::of_facts(Arc::new(facts)).code(&new.location, extent)
        };
        old.fingerprints.matches(new.fingerprints)
            || renamed().is_some_and(|it| it.fingerprints == new.fingerprints)
    }

    /// Any bytes as the file at `path`. A file past a limit is compared as if it had no grammar.
    pub(crate) fn parse(&self, path: &str, bytes: &[u8]) -> FileVersion {
        let graph = &self.indexed.graph;
        let facts = || {
            let text = Text::decode(bytes).ok()?.text;
            let hash = content_hash(&text);
            match graph
                .file(path)
                .filter(|&it| graph.source_file(it).hash == hash)
            {
                Some(file) => Some(graph.facts(file).clone()),
                None => self
                    .indexed
                    .store
                    .facts(
                        Language::of_data(path).or(Language::of_file(path, &text))?,
                        &hash,
                        &text,
                    )
                    .ok(),
            }
        };
        facts().map_or_else(|| FileVersion::of_bytes(bytes), FileVersion::of_facts)
    }

    fn with(&self, content: Content) -> Self {
        let indexed = self.indexed.clone();
        Self { indexed, content }
    }

    pub(super) fn commits(&self) -> Result<&Commits> {
        self.indexed.require_commits()
    }

    pub(super) fn bytes(&self, path: &str) -> Result<Option<(Option<BlobId>, Vec<u8>)>> {
        let IndexedRevision { source, notes, .. } = &*self.indexed;
        let read = match &self.content {
            Content::Indexed if source.contains(path) || notes.is_note_path(path) => {
                source.bytes(path, SOURCE_LIMIT).map(|bytes| (None, bytes))
            }
            Content::Indexed | Content::Empty => return Ok(None),
            Content::Commit(commit) => (self.commits()?.git.blob_at(commit, path, SOURCE_LIMIT))
                .map(|(blob, bytes)| (Some(blob), bytes)),
            Content::Blob(blob) => {
                let bytes = self.commits()?.git.blob_of(path, blob, SOURCE_LIMIT);
                let bytes = bytes.with_context(|| format!("git does not have {path} as it was"))?;
                Ok((Some(blob.clone()), bytes))
            }
        };
        match (read, self.commit()) {
            (Ok(file), _) => Ok(Some(file)),
            (Err(ReadError::NotFound | ReadError::Outside), _) => Ok(None),
            (Err(error), Some(commit)) => bail!("{path} in {}: {error}", commit.short()),
            (Err(error), None) => bail!("{path}: {error}"),
        }
    }
}
