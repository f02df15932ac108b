//! The one interface through which files are listed and read.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use super::git::{FETCH_ADVICE, is_lfs_pointer};

/// The largest source file that is read, in bytes.
pub const SOURCE_LIMIT: u64 = 4 << 20;
/// The largest note, review record or config file that is read, in bytes.
pub(crate) const NOTE_LIMIT: u64 = 1 << 20;

/// A tree of files. No method reads outside the tree, through `..` or a symlink.
pub trait Source: Send + Sync {
    /// Every file that is not ignored, sorted.
    fn list(&self) -> Arc<[Arc<str>]>;

    /// Every file at any depth under `folder`, sorted, even if git ignores it. For note folders.
    fn list_folder(&self, folder: &str) -> Vec<Arc<str>>;

    /// The bytes of a file of at most `limit` bytes, ignored or not. A file in Git LFS gives its pointer.
    fn bytes(&self, path: &str, limit: u64) -> Result<Vec<u8>, ReadError>;

    /// The repositories inside this one, whose files are not listed: each path, and where it is on disk.
    fn nested_clones(&self) -> Vec<(Arc<str>, PathBuf)> {
        Vec::new()
    }

    /// The folders that are workspaces of their own. Their files are listed only if a rule of this
    /// one reaches them, and even then their notes, and what cites those, are their own.
    fn nested_workspaces(&self) -> &[Arc<str>] {
        &[]
    }

    fn is_in_nested_workspace(&self, path: &str) -> bool {
        (self.nested_workspaces().iter()).any(|it| super::paths::is_under(path, it))
    }

    /// Whether [`Source::list`] has `path`.
    fn contains(&self, path: &str) -> bool {
        is_listed(&self.list(), path)
    }

    /// The text of a listed file. This is the way to read a path that a user or a note names.
    fn read(&self, path: &str) -> Result<Arc<str>, ReadError> {
        if !self.contains(path) {
            return Err(ReadError::NotFound);
        }
        Ok(self.read_even_ignored(path, SOURCE_LIMIT)?.text)
    }

    /// The text of a note, review record or config file, which may be ignored by git.
    fn read_even_ignored(&self, path: &str, limit: u64) -> Result<Text, ReadError> {
        Text::decode(&self.bytes(path, limit)?)
    }
}

pub(super) fn is_listed(files: &[Arc<str>], path: &str) -> bool {
    files.binary_search_by(|file| (**file).cmp(path)).is_ok()
}

/// A decoded file, without its byte order mark and with its line ends as they were.
#[derive(Clone, Debug)]
pub struct Text {
    pub text: Arc<str>,
    /// Some bytes were not valid and were replaced.
    pub lossy: bool,
}

impl Text {
    /// Decodes UTF-8, or what a byte order mark names. Like git, takes an early NUL for binary.
    pub fn decode(bytes: &[u8]) -> Result<Self, ReadError> {
        if is_lfs_pointer(bytes) {
            return Err(ReadError::InLfs);
        }
        let (text, _, lossy) = encoding_rs::UTF_8.decode(bytes);
        if text.as_bytes()[..text.len().min(8000)].contains(&0) {
            return Err(ReadError::Binary);
        }
        Ok(Self {
            text: text.into(),
            lossy,
        })
    }
}

/// Why a file could not be read. The message is written to follow `path: `.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    NotFound,
    Outside,
    Binary,
    /// Only some clones have its content, so none reads it.
    InLfs,
    /// Git knows the file, but this clone does not have its content.
    Absent,
    TooLarge {
        limit: u64,
    },
    Io(String),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound => f.write_str("no such file, or it is ignored"),
            Self::Outside => f.write_str("leads outside the workspace's files"),
            Self::Binary => f.write_str("binary, not text"),
            Self::InLfs => f.write_str("stored in Git LFS"),
            Self::Absent => write!(f, "not in this clone; {FETCH_ADVICE}"),
            Self::TooLarge { limit } => write!(f, "larger than the limit of {} MiB", limit >> 20),
            Self::Io(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for ReadError {}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::NotFound,
            _ => Self::Io(error.to_string()),
        }
    }
}

impl From<anyhow::Error> for ReadError {
    fn from(error: anyhow::Error) -> Self {
        Self::Io(format!("{error:#}"))
    }
}

/// The end of an error about `text`, for a slip that cannot be seen. Empty if it has none.
pub(crate) fn no_break_space_hint(text: &str) -> &'static str {
    if text.contains('\u{a0}') {
        "; replace its no-break spaces with plain ones"
    } else {
        ""
    }
}
