//! Reads git's objects through one long-lived `git cat-file --batch`.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::Git;
use crate::files::{NOTE_LIMIT, ReadError, paths};

/// A full hexadecimal object id, which git can never take for an option.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectId(Arc<str>);
pub(crate) type CommitId = ObjectId;
pub(crate) type BlobId = ObjectId;

impl ObjectId {
    pub fn parse(text: &str) -> Option<Self> {
        let valid =
            matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        valid.then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The prefix that people read.
    pub fn short(&self) -> &str {
        &self.0[..8]
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Git {
    /// The commit that a user's `revision` names.
    pub fn resolve(&self, revision: &str) -> Result<CommitId> {
        match self.object(&format!("{revision}^{{commit}}"), "commit", NOTE_LIMIT) {
            Ok((id, _)) => Ok(id),
            Err(ReadError::Io(cause)) => bail!("cannot look up `{revision}`: {cause}"),
            Err(_) => bail!(
                "no commit `{revision}` in this repository; check the name, or fetch it with \
                 `git fetch` (`fetch-depth: 0` in GitHub Actions)"
            ),
        }
    }

    /// The content of a blob of at most `limit` bytes.
    pub fn blob(&self, id: &BlobId, limit: u64) -> Result<Vec<u8>, ReadError> {
        Ok(self.object(id.as_str(), "blob", limit)?.1)
    }

    /// The content that `path` has in `commit`.
    pub fn file_at(&self, commit: &CommitId, path: &str, limit: u64) -> Result<Vec<u8>, ReadError> {
        Ok(self.blob_at(commit, path, limit)?.1)
    }

    /// The id and content that `path` has in `commit`.
    pub fn blob_at(
        &self,
        commit: &CommitId,
        path: &str,
        limit: u64,
    ) -> Result<(BlobId, Vec<u8>), ReadError> {
        let path = paths::normalize(path).ok_or(ReadError::Outside)?;
        self.object(&format!("{commit}:./{path}"), "blob", limit)
    }

    fn object(&self, name: &str, kind: &str, limit: u64) -> Result<(ObjectId, Vec<u8>), ReadError> {
        if name.contains(['\n', '\r', '\0']) {
            return Err(ReadError::NotFound);
        }
        let mut slot = self.objects.lock();
        // A reader is put back only after a whole answer, so it is never out of step.
        let mut reader = slot
            .take()
            .map_or_else(|| Reader::start(self), Ok)
            .map_err(stopped)?;
        let Some((id, found_kind, size)) = reader.ask(name).map_err(stopped)? else {
            *slot = Some(reader);
            return Err(ReadError::NotFound);
        };
        if size > limit {
            return Err(ReadError::TooLarge { limit });
        }
        let content = reader.content(size).map_err(stopped)?;
        *slot = Some(reader);
        if found_kind == kind {
            Ok((id, content))
        } else {
            Err(ReadError::NotFound)
        }
    }
}

fn stopped(error: io::Error) -> ReadError {
    ReadError::Io(format!(
        "git does not answer ({error}); see what `git status` says"
    ))
}

pub(super) struct Reader {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Reader {
    fn start(git: &Git) -> io::Result<Self> {
        let mut process = git.command().args(["cat-file", "--batch"]).spawn()?;
        let answers = BufReader::new(process.stdout.take().expect("stdout is piped"));
        Ok(Self { process, answers })
    }

    /// The id, kind and size of the object, whose content comes next.
    fn ask(&mut self, name: &str) -> io::Result<Option<(ObjectId, String, u64)>> {
        let questions = self.process.stdin.as_mut().expect("stdin is piped");
        questions.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        if self.answers.read_line(&mut header)? == 0 {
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

    fn content(&mut self, size: u64) -> io::Result<Vec<u8>> {
        let mut content = vec![0; size as usize + 1];
        self.answers.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
