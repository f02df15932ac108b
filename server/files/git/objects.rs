//! Reads git's objects through one long-lived `git cat-file --batch`.

use std::fmt;
use std::io::{self, BufRead, Read};
use std::sync::Arc;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Git;
use super::fetch::Batch;
use super::process::Process;
use crate::files::{NOTE_LIMIT, ReadError, paths};

/// A full hexadecimal object id, which git can never take for an option.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct ObjectId(Arc<str>);
pub(crate) type CommitId = ObjectId;
pub(crate) type BlobId = ObjectId;

impl ObjectId {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let valid =
            matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        valid.then(|| Self(text.into()))
    }

    /// Stands for an object that is not known. Git has none of this id.
    pub(crate) fn unknown() -> Self {
        Self("0".repeat(40).into())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The prefix that people read.
    pub(crate) fn short(&self) -> &str {
        &self.0[..8]
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The object of each name in a folder, and whether it is a submodule.
type Entries = FxHashMap<Vec<u8>, (ObjectId, bool)>;

/// The folders of the commit that was read last. Git unpacks every folder on a path again for each
/// file, so that reading all the files of a wide folder would take quadratic time.
#[derive(Default)]
pub(super) struct Folders {
    commit: Option<CommitId>,
    reads: usize,
    listed: FxHashMap<(CommitId, String), Arc<Entries>>,
}

impl Folders {
    /// Counts a read, and says whether there have been enough to make listing folders pay.
    fn is_busy(&mut self, commit: &CommitId) -> bool {
        const FEW: usize = 32;
        if self.commit.as_ref() != Some(commit) {
            *self = Self {
                commit: Some(commit.clone()),
                ..Self::default()
            };
        }
        self.reads += 1;
        self.reads > FEW
    }
}

impl Git {
    /// The commit that a user's `revision` names.
    pub(crate) fn resolve(&self, revision: &str) -> Result<CommitId> {
        match self.object(&format!("{revision}^{{commit}}"), "commit", NOTE_LIMIT) {
            Ok((id, _)) => Ok(id),
            Err(ReadError::Io(cause)) => bail!("cannot look up `{revision}`: {cause}"),
            Err(_) => bail!(
                "no commit `{revision}` in this repository; check the name, or fetch it with \
                 `git fetch` (`fetch-depth: 0` in GitHub Actions)"
            ),
        }
    }

    /// The content of a blob of at most `limit` bytes. Prefer [`Git::blob_of`] if its path is known.
    pub(crate) fn blob(&self, id: &BlobId, limit: u64) -> Result<Vec<u8>, ReadError> {
        self.by_id(id, "blob", limit, Batch::Nothing)
    }

    /// The content of a blob that is, or was, the file at `path`.
    pub(crate) fn blob_of(
        &self,
        path: &str,
        id: &BlobId,
        limit: u64,
    ) -> Result<Vec<u8>, ReadError> {
        if let Some(checkout) = self.nested_checkout(path)
            && let Ok(blob) = checkout.git.blob(id, limit)
        {
            return Ok(blob);
        }
        self.as_stored(
            path,
            self.by_id(id, "blob", limit, Batch::History(path, None))?,
        )
    }

    /// The content of one of [`Git::sparse_files`].
    pub(crate) fn sparse_file(
        &self,
        path: &str,
        id: &BlobId,
        limit: u64,
    ) -> Result<Vec<u8>, ReadError> {
        self.as_stored(path, self.by_id(id, "blob", limit, Batch::Sparse(path))?)
    }

    /// The content that `path` has in `commit`.
    pub(crate) fn file_at(
        &self,
        commit: &CommitId,
        path: &str,
        limit: u64,
    ) -> Result<Vec<u8>, ReadError> {
        Ok(self.blob_at(commit, path, limit)?.1)
    }

    /// The id and content that `path` has in `commit`. `NotFound` means that it has no such file.
    /// A file in a submodule that is checked out is read from there.
    pub(crate) fn blob_at(
        &self,
        commit: &CommitId,
        path: &str,
        limit: u64,
    ) -> Result<(BlobId, Vec<u8>), ReadError> {
        let path = paths::normalize(path).ok_or(ReadError::Outside)?;
        let from_top = paths::child(&self.prefix, &path);
        let batch = Batch::History(&path, Some(commit));
        if let Some(checkout) = self.nested_checkout(&path)
            && let Some(pinned) = self.gitlink_at(commit, &checkout.folder)?
        {
            return match checkout.git.blob_at(&pinned, checkout.inner(&path), limit) {
                Err(ReadError::Absent) => Err(ReadError::Io(checkout.lacks_history())),
                outcome => outcome,
            };
        }
        let (id, blob) = self.by_path(commit, &from_top, "blob", limit, batch)?;
        Ok((id, self.as_stored(&path, blob)?))
    }

    /// The commit that `commit` records for a submodule at `folder`.
    pub(crate) fn gitlink_at(
        &self,
        commit: &CommitId,
        folder: &str,
    ) -> Result<Option<CommitId>, ReadError> {
        match self.entry_at(commit, &paths::child(&self.prefix, folder)) {
            Ok((id, is_gitlink)) => Ok(is_gitlink.then_some(id)),
            Err(ReadError::NotFound) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// What a folder's tree lists under a name, and whether that is a submodule.
    fn entry_at(&self, commit: &CommitId, from_top: &str) -> Result<(ObjectId, bool), ReadError> {
        let key = (commit.clone(), paths::parent(from_top).to_owned());
        let known = self.folders.lock().listed.get(&key).cloned();
        let entries = match known {
            Some(entries) => entries,
            None => {
                let (_, tree) = self.by_path(commit, &key.1, "tree", u64::MAX, Batch::Nothing)?;
                let entries = Arc::new(tree_entries(&tree, commit.as_str().len() / 2));
                self.folders.lock().listed.insert(key, entries.clone());
                entries
            }
        };
        let entry = entries.get(paths::file_name(from_top).as_bytes());
        entry.cloned().ok_or(ReadError::NotFound)
    }

    fn by_id(
        &self,
        id: &ObjectId,
        kind: &str,
        limit: u64,
        batch: Batch<'_>,
    ) -> Result<Vec<u8>, ReadError> {
        self.or_fetched(id, batch, || Ok(self.object(id.as_str(), kind, limit)?.1))
    }

    /// Git has one answer for a path that a commit lacks and for an object that the clone lacks, so
    /// after a miss the folder's tree has to tell which it is.
    fn by_path(
        &self,
        commit: &CommitId,
        from_top: &str,
        kind: &str,
        limit: u64,
        batch: Batch<'_>,
    ) -> Result<(ObjectId, Vec<u8>), ReadError> {
        if !self.folders.lock().is_busy(commit) {
            match self.object(&format!("{commit}:{from_top}"), kind, limit) {
                Err(ReadError::Absent) => {}
                outcome => return outcome,
            }
        }
        let id = if from_top.is_empty() {
            root_tree(&self.object(commit.as_str(), "commit", u64::MAX)?.1)
        } else {
            let (id, is_gitlink) = self.entry_at(commit, from_top)?;
            (!is_gitlink).then_some(id)
        };
        let id = id.ok_or(ReadError::NotFound)?;
        let content = self.by_id(&id, kind, limit, batch)?;
        Ok((id, content))
    }

    /// `Absent` if git has nothing of this name, and `NotFound` if it is of another kind.
    fn object(&self, name: &str, kind: &str, limit: u64) -> Result<(ObjectId, Vec<u8>), ReadError> {
        if name.contains(['\n', '\r', '\0']) {
            return Err(ReadError::Absent);
        }
        let mut slot = self.objects.lock();
        // The process is put back only after a whole answer, so it is never out of step.
        let start = || self.spawn_offline(["cat-file", "--batch"]);
        let mut reader = slot.take().map_or_else(start, Ok)?;
        let Ok(header) = read_header(&mut reader, name) else {
            return Err(why_stopped(reader));
        };
        let Some((id, found_kind, size)) = header else {
            *slot = Some(reader);
            return Err(ReadError::Absent);
        };
        if size > limit && found_kind == kind {
            return Err(ReadError::TooLarge { limit });
        }
        let mut content = vec![0; size as usize + 1];
        reader.output.read_exact(&mut content)?;
        content.pop();
        *slot = Some(reader);
        if found_kind == kind {
            Ok((id, content))
        } else {
            Err(ReadError::NotFound)
        }
    }
}

fn why_stopped(reader: Process) -> ReadError {
    match reader.finish() {
        // Some versions of git exit when they may not fetch an object.
        Err(error) if error.to_string().contains("promisor remote") => ReadError::Absent,
        Err(error) => error.into(),
        Ok(()) => ReadError::Io("git stopped answering".to_owned()),
    }
}

/// Asks for an object, and returns its id, kind and size. Its content comes next.
fn read_header(reader: &mut Process, name: &str) -> io::Result<Option<(ObjectId, String, u64)>> {
    reader.ask(format!("{name}\n").as_bytes())?;
    let mut header = String::new();
    if reader.output.read_line(&mut header)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let words: Vec<_> = header.split_whitespace().collect();
    let [id, kind, size] = words[..] else {
        return Ok(None);
    };
    Ok(ObjectId::parse(id)
        .zip(size.parse().ok())
        .map(|(id, size)| (id, kind.to_owned(), size)))
}

fn root_tree(commit: &[u8]) -> Option<ObjectId> {
    let commit = String::from_utf8_lossy(commit);
    ObjectId::parse(commit.lines().next()?.strip_prefix("tree ")?)
}

/// An entry is `MODE NAME`, a NUL and the id.
fn tree_entries(mut tree: &[u8], id_bytes: usize) -> Entries {
    let next = || {
        let (label, rest) = tree.split_at(memchr::memchr(0, tree)?);
        let (id, rest) = rest[1..].split_at_checked(id_bytes)?;
        let (mode, name) = label.split_at(memchr::memchr(b' ', label)?);
        tree = rest;
        let id = ObjectId::parse(&super::hexadecimal(id))?;
        Some((name[1..].to_vec(), (id, mode == b"160000")))
    };
    std::iter::from_fn(next).collect()
}
