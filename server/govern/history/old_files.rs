//! Files as git has them.

use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::files::{BlobId, CommitId, Git, ReadError, SOURCE_LIMIT, Text};
use crate::govern::print::Print;
use crate::govern::{AnchorKind, Governance};
use crate::graph::FileId;
use crate::syntax::FileFacts;

/// A file as git has it.
pub(crate) struct OldFile {
    pub blob: BlobId,
    /// `None` for a file with no grammar.
    pub facts: Option<Arc<FileFacts>>,
    whole: Print,
}

impl OldFile {
    /// Of the symbol `name`, or with no name of the file.
    pub(crate) fn print(&self, name: Option<&str>, kind: AnchorKind) -> Option<Print> {
        match name {
            Some(_) => Print::of(self.facts.as_ref()?, name, kind),
            None => Some(self.whole),
        }
    }
}

impl Governance {
    /// A file of a commit; `None` if the commit has no such file.
    pub(in crate::govern) fn old_file(
        &self,
        commit: &CommitId,
        path: &str,
    ) -> Result<Option<Arc<OldFile>>> {
        let git = self.git().context("this is not a git repository")?;
        self.memo()
            .old_files
            .try_get_or((commit.clone(), path.into()), || {
                match git.blob_at(commit, path, SOURCE_LIMIT) {
                    Ok((blob, bytes)) => Ok(Some(Arc::new(self.read_old(path, blob, &bytes)))),
                    // A partial clone knows the name, but has not fetched the content.
                    Err(ReadError::NotFound)
                        if is_partial(git) && !list(git, commit, [path])?.is_empty() =>
                    {
                        bail!(
                            "this partial clone lacks {path} as it was in {}",
                            commit.short()
                        )
                    }
                    Err(ReadError::NotFound | ReadError::Outside) => Ok(None),
                    Err(error) => bail!("{path} in {}: {error}", commit.short()),
                }
            })
    }

    pub(in crate::govern) fn old_blob(&self, blob: &BlobId, path: &str) -> Option<Arc<OldFile>> {
        let read = || {
            let bytes = self
                .git()
                .ok_or(ReadError::NotFound)?
                .blob_of(path, blob, SOURCE_LIMIT)?;
            Ok::<_, ReadError>(Some(Arc::new(self.read_old(path, blob.clone(), &bytes))))
        };
        self.memo()
            .old_files
            .try_get_or((blob.clone(), path.into()), read)
            .ok()?
    }

    fn read_old(&self, path: &str, blob: BlobId, bytes: &[u8]) -> OldFile {
        let facts = self.facts_of(path, bytes);
        let whole = match &facts {
            Some(facts) => Print::of_file(facts.fingerprint),
            None => Print::of_bytes(bytes),
        };
        OldFile { blob, facts, whole }
    }

    /// `None` for a file with no grammar, or past a limit.
    pub(in crate::govern) fn facts_of(&self, path: &str, bytes: &[u8]) -> Option<Arc<FileFacts>> {
        let (graph, text) = (self.graph(), Text::decode(bytes).ok()?.text);
        let is_same = |&file: &FileId| {
            graph.source_file(file).hash == *blake3::hash(text.as_bytes()).as_bytes()
        };
        match graph.file(path).filter(is_same) {
            Some(file) => Some(graph.facts(file).clone()),
            None => self.inputs.host.facts_of(path, &text),
        }
    }

    pub(in crate::govern) fn old_text(&self, blob: &BlobId) -> Option<Arc<str>> {
        let bytes = self.git()?.blob(blob, SOURCE_LIMIT).ok()?;
        Some(Text::decode(&bytes).ok()?.text)
    }

    /// The files of a commit at or under a path, sorted.
    pub(in crate::govern) fn old_paths(
        &self,
        commit: &CommitId,
        under: &str,
    ) -> Result<Vec<Arc<str>>> {
        let git = self.git().context("this is not a git repository")?;
        self.stored(commit, &format!("paths {under:?}"), || {
            let mut paths = list(git, commit, Some(under).filter(|it| !it.is_empty()))?;
            paths.sort_unstable();
            Ok(paths.into_iter().map(Arc::from).collect())
        })
    }
}

/// The files of a commit under some paths.
pub(crate) fn list<'a>(
    git: &Git,
    commit: &'a CommitId,
    under: impl IntoIterator<Item = &'a str>,
) -> Result<Vec<String>> {
    let options = ["ls-tree", "-r", "-z", "--name-only", commit.as_str(), "--"];
    let output = git.run(options.into_iter().chain(under))?;
    Ok(String::from_utf8_lossy(&output)
        .split_terminator('\0')
        .map(str::to_owned)
        .collect())
}

fn is_partial(git: &Git) -> bool {
    let packs = git
        .common_dir()
        .join("objects/pack")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    packs
        .into_iter()
        .any(|pack| pack.path().extension().is_some_and(|it| it == "promisor"))
}
